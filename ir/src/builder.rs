//! Inserting instructions, with their result types inferred.

use crate::typing::{Results, infer_results};
use crate::{Block, Body, Decls, Inst, Op, Type, Value};
use smallvec::SmallVec;

/// A cursor in a [`Body`].
///
/// # Panics
///
/// Its methods panic on operands of the wrong type, which is a bug in the calling pass or
/// generator. [`Body::create`] checks nothing.
#[derive(Debug)]
pub struct Builder<'a> {
    /// The declarations that the body's types belong to.
    pub decls: &'a Decls,
    /// The body being edited.
    pub body: &'a mut Body,
    block: Block,
    index: usize,
}

impl<'a> Builder<'a> {
    /// A cursor in front of the instruction at `index` of `block`.
    pub fn at(decls: &'a Decls, body: &'a mut Body, block: Block, index: usize) -> Builder<'a> {
        Builder { decls, body, block, index }
    }

    /// A cursor at the end of `block`.
    pub fn at_end(decls: &'a Decls, body: &'a mut Body, block: Block) -> Builder<'a> {
        let index = body.insts(block).len();
        Builder::at(decls, body, block, index)
    }

    /// A cursor in front of `inst`.
    pub fn before(decls: &'a Decls, body: &'a mut Body, inst: Inst) -> Builder<'a> {
        let (block, index) = body.position(inst).expect("the instruction is in a block");
        Builder::at(decls, body, block, index)
    }

    /// A cursor behind `inst`.
    pub fn after(decls: &'a Decls, body: &'a mut Body, inst: Inst) -> Builder<'a> {
        let mut builder = Builder::before(decls, body, inst);
        builder.index += 1;
        builder
    }

    /// The block that the cursor is in.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Moves the cursor to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
        self.index = self.body.insts(block).len();
    }

    /// Inserts an instruction whose result types follow from its operands.
    pub fn inst(&mut self, op: Op, args: &[Value]) -> Inst {
        self.insert(op, args, None)
    }

    /// [`Builder::inst`], for an instruction with one result.
    pub fn value(&mut self, op: Op, args: &[Value]) -> Value {
        let inst = self.insert(op, args, None);
        self.body.result(inst).expect("the instruction has a result")
    }

    /// Inserts an instruction that names its result type, such as a literal or an allocation.
    pub fn typed(&mut self, op: Op, args: &[Value], result: Type) -> Value {
        let inst = self.insert(op, args, Some(result));
        self.body.result(inst).expect("the instruction has a result")
    }

    /// Inserts an `integer_literal`, wrapping `value` to the type's width.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        let bits = self.decls.types.int_bits(ty).expect("an integer type");
        self.typed(Op::IntegerLiteral(crate::sign_extend(value as u64, bits)), &[], ty)
    }

    /// Inserts `tuple ()`.
    pub fn unit(&mut self) -> Value {
        self.typed(Op::Aggregate, &[], Type::UNIT)
    }

    /// Inserts an instruction with no result or one, and leaves its types to the verifier.
    #[doc(hidden)]
    pub fn unchecked(&mut self, op: Op, args: &[Value], result: Option<Type>) -> Option<Value> {
        let value = result.map(|_| Value::from_u32(self.body.value_slots() as u32));
        let inst = self.body.create(op, args, result.as_slice());
        self.place(inst);
        value
    }

    #[inline(always)]
    fn place(&mut self, inst: Inst) {
        self.body.insert(self.block, self.index, inst);
        self.index += 1;
    }

    fn insert(&mut self, op: Op, args: &[Value], declared: Option<Type>) -> Inst {
        let ty = |&value| self.body.ty(value);
        let (few, many): ([Type; 2], SmallVec<[Type; 8]>);
        let operands = match args {
            [] => &[][..],
            [first, ..] if args.len() <= 2 => {
                few = [ty(first), ty(&args[args.len() - 1])];
                &few[..args.len()]
            }
            _ => {
                many = args.iter().map(ty).collect();
                &many
            }
        };
        let results = infer_results(self.decls, &op, operands, declared);
        let inst = match results {
            Ok(Results::None) => self.body.create(op, args, &[]),
            Ok(Results::One(ty)) => self.body.create(op, args, &[ty]),
            Ok(several) => self.body.create(op, args, &several.types(&self.decls.types)),
            Err(error) => panic!("cannot build {op:?}: {error}"),
        };
        self.place(inst);
        inst
    }
}
