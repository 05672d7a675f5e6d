//! Lifting a function: its names, blocks and edges.

use super::cursor::Cursor;
use super::items::Header;
use super::lexer::{Kind, Name, Token};
use super::{Lifter, Problem, Read, Symbol};
use crate::llvm::lower::Spelling;
use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Inst, Op, Ownership, Type, Value, result_types, sign_extend};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::collections::hash_map::Entry;

/// How many instructions a function may be lifted to, for each of its tokens.
const MAX_GROWTH: usize = 16;

pub(super) fn lift<'t, 's>(
    lifter: &mut Lifter<'_, 't, 's>,
    header: &Header<'t, 's>,
    cursor: Cursor<'t, 's>,
) -> Read<Body> {
    if header.is_variadic {
        return Err(cursor.unsupported("a variadic function"));
    }
    let tokens = cursor.rest.len();
    let body = Body::with_capacity(false, tokens / 4);
    let mut function = FunctionLifter {
        lifter,
        cursor,
        line: cursor.line,
        result: header.result,
        label: body.entry(),
        block: body.entry(),
        body,
        most_instructions: tokens * MAX_GROWTH,
        order: Vec::with_capacity(tokens / 24),
        values: FxHashMap::with_capacity_and_hasher(tokens / 10, FxBuildHasher),
        labels: FxHashMap::with_capacity_and_hasher(tokens / 24, FxBuildHasher),
        next_number: 0,
        forward: Vec::new(),
        constants: FxHashMap::with_capacity_and_hasher(24, FxBuildHasher),
        hoisted: Vec::with_capacity(64),
        slots: Vec::new(),
        phis: Vec::new(),
        exits: Vec::with_capacity(tokens / 24),
        diamond: None,
    };
    for &(ty, name) in &header.params {
        let ty = function.lifter.ty(ty);
        let param = function.body.add_param(function.block, ty, Ownership::None);
        function.define(name, param)?;
    }
    function.blocks()?;
    function.finish()
}

pub(super) struct Phi {
    pub line: u32,
    pub block: Block,
    pub incoming: Vec<(Block, Value)>,
}

/// A use of a name whose definition comes later in the text.
struct Forward<'s> {
    token: Token<'s>,
    placeholder: Value,
}

pub(super) struct FunctionLifter<'f, 'a, 't, 's> {
    pub lifter: &'f mut Lifter<'a, 't, 's>,
    pub cursor: Cursor<'t, 's>,
    /// The line on which the current instruction starts.
    pub line: u32,
    pub result: Spelling,
    pub body: Body,
    /// The block that the current LLVM block starts with.
    pub label: Block,
    /// The block being filled, which differs from `label` after a `select` of objects.
    pub block: Block,
    pub most_instructions: usize,
    order: Vec<Block>,
    values: FxHashMap<Name<'s>, Value>,
    /// Each label's block, and the first mention of one that is not defined yet.
    labels: FxHashMap<Name<'s>, (Block, Option<Token<'s>>)>,
    /// The number that LLVM gives to the next value or block without a name.
    next_number: u64,
    forward: Vec<Forward<'s>>,
    constants: FxHashMap<(Op, Type), Value>,
    hoisted: Vec<Inst>,
    pub slots: Vec<Value>,
    pub phis: Vec<Phi>,
    /// Each LLVM block with its terminator.
    exits: Vec<(Block, Inst)>,
    /// The condition of the last `select` of objects, and the branches that pass its operands.
    pub diamond: Option<(Value, [Inst; 2])>,
}

/// Building.
impl FunctionLifter<'_, '_, '_, '_> {
    pub(super) fn unsupported(&self, construct: impl Into<String>) -> Problem {
        Problem::unsupported(self.line, construct)
    }

    pub(super) fn emit(&mut self, op: Op, args: &[Value], declared: Option<Type>) -> Read<Inst> {
        let operands: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.body.ty(arg)).collect();
        let results = result_types(&self.lifter.decls, &op, &operands, declared)
            .map_err(|error| Problem::syntax(self.line, error.to_string()))?;
        Ok(self.append(op, args, &results))
    }

    /// [`Self::emit`], for operands that are known to fit.
    pub(super) fn append(&mut self, op: Op, args: &[Value], results: &[Type]) -> Inst {
        let inst = self.body.create(op, args, results);
        self.body[inst].line = self.line;
        self.body.insert(self.block, self.body.insts(self.block).len(), inst);
        inst
    }

    pub(super) fn compute(
        &mut self,
        op: Op,
        args: &[Value],
        declared: Option<Type>,
    ) -> Read<Value> {
        let inst = self.emit(op, args, declared)?;
        Ok(self.body.result(inst).expect("the operation has a result"))
    }

    /// The result of an operand-free instruction at the top of the entry block.
    pub(super) fn constant(&mut self, op: Op, ty: Type) -> Value {
        *self.constants.entry((op, ty)).or_insert_with_key(|(op, _)| {
            let inst = self.body.create(op.clone(), &[], &[ty]);
            self.body[inst].line = self.line;
            self.hoisted.push(inst);
            self.body.result(inst).expect("it was created with one")
        })
    }

    /// Continues in `block`, which follows the current one in the layout.
    pub(super) fn enter(&mut self, block: Block) {
        self.block = block;
        self.order.push(block);
    }
}

/// Names.
impl<'s> FunctionLifter<'_, '_, '_, 's> {
    fn name_or_number(&mut self, token: Option<Token<'s>>) -> Name<'s> {
        let name = token.map_or(Name::Number(self.next_number), Name::of);
        if let Name::Number(number) = name {
            self.next_number = number + 1;
        }
        name
    }

    pub(super) fn define(&mut self, token: Option<Token<'s>>, value: Value) -> Read {
        let name = self.name_or_number(token);
        match self.values.entry(name) {
            Entry::Vacant(vacant) => _ = vacant.insert(value),
            Entry::Occupied(taken) => {
                return Err(Problem::syntax(
                    self.line,
                    format!("`%{}` is defined twice", taken.key()),
                ));
            }
        }
        Ok(())
    }

    /// A mention of a block, after `label`.
    pub(super) fn block_name(&mut self) -> Read<Block> {
        let token = self.cursor.expect_kind(Kind::Local, "the name of a block")?;
        let entry = self.labels.entry(Name::of(token));
        Ok(entry.or_insert_with(|| (self.body.add_block(), Some(token))).0)
    }

    /// An operand that must have type `ty`.
    pub(super) fn operand(&mut self, ty: Type) -> Read<Value> {
        let token = self.cursor.peek();
        let value = match token.kind {
            Kind::Local => {
                self.cursor.take();
                self.local(token, ty)
            }
            _ => self.any_operand(ty)?,
        };
        if self.body.ty(value) == ty {
            return Ok(value);
        }
        self.require_type(token, value, ty).map(|()| value)
    }

    /// An operand that takes type `ty` if it is a constant or not defined yet.
    pub(super) fn any_operand(&mut self, ty: Type) -> Read<Value> {
        let mut casts = Vec::new();
        while self.cursor.eat("bitcast") {
            let inside = self.cursor.bracket("(")?;
            casts.push(std::mem::replace(&mut self.cursor, inside));
            if casts.len() > 8 || self.cursor.ty()? != Spelling::Pointer {
                return Err(self.unsupported("a constant `bitcast`"));
            }
        }
        let value = self.plain_operand(ty);
        self.cursor = casts.first().copied().unwrap_or(self.cursor);
        value
    }

    fn plain_operand(&mut self, ty: Type) -> Read<Value> {
        let (before, bits) = (self.cursor, self.lifter.decls.types.int_bits(ty));
        let token = self.cursor.take();
        let number = match (token.kind, token.text) {
            (Kind::Local, _) => return Ok(self.local(token, ty)),
            (Kind::Global, _) => {
                let index = self.item(token)?;
                let Symbol::Slot(id) = self.lifter.symbol(index).map_err(|p| self.at_use(p))?
                else {
                    return Err(self.unsupported("the address of a function"));
                };
                let ty = self.lifter.decls.globals[id].ty.address();
                return Ok(self.constant(Op::GlobalAddr(id), ty));
            }
            (_, "undef" | "poison") => return Ok(self.body.undef(ty)),
            (_, "null" | "zeroinitializer") if bits.is_none() => {
                return Ok(self.constant(Op::Enum(0), self.lifter.object));
            }
            (_, "zeroinitializer") => Some(0),
            (_, "true" | "false") if ty == Type::I1 => Some(i128::from(token.text == "true")),
            (Kind::Integer, digits) => digits.parse().ok(),
            (Kind::Word, word) if self.at_constant_expression(word) => {
                return Err(self.unsupported(format!("a constant `{word}`")));
            }
            _ => None,
        };
        match (number, bits) {
            (Some(number), Some(bits)) => {
                Ok(self.constant(Op::IntegerLiteral(sign_extend(number as u64, bits)), ty))
            }
            (_, Some(bits)) => Err(before.expected(&format!("a value of type `i{bits}`"))),
            _ => Err(before.expected("a pointer")),
        }
    }

    fn at_constant_expression(&self, word: &str) -> bool {
        let next = self.cursor.peek();
        let is_hexadecimal = word.starts_with("u0x") || word.starts_with("s0x");
        is_hexadecimal
            || next.text == "("
            || matches!(word, "getelementptr" | "icmp" | "add" | "sub")
    }

    /// Moves an item's unsupported construct to the line that uses the item.
    pub(super) fn at_use(&self, problem: Problem) -> Problem {
        match problem {
            Problem::Unsupported(unsupported) => self.unsupported(unsupported.construct),
            other => other,
        }
    }

    pub(super) fn item(&self, token: Token) -> Read<usize> {
        let found = self.lifter.items.by_name.get(&*token.name()).copied();
        found
            .ok_or_else(|| Problem::syntax(token.line, format!("`{}` is not declared", token.text)))
    }

    fn local(&mut self, token: Token<'s>, ty: Type) -> Value {
        self.values.get(&Name::of(token)).copied().unwrap_or_else(|| {
            let detached = self.body.create(Op::Unreachable, &[], &[ty]);
            let placeholder = self.body.result(detached).expect("it was created with one");
            self.forward.push(Forward { token, placeholder });
            placeholder
        })
    }

    pub(super) fn require_type(&self, token: Token, value: Value, wanted: Type) -> Read {
        let found = self.body.ty(value);
        let role = |ty: Type| match ty {
            _ if ty.is_address() => Some("an address"),
            _ if ty == self.lifter.object => Some("an object"),
            Type::RAW_POINTER => Some("a pool token"),
            _ => None,
        };
        let construct = match (role(found), role(wanted)) {
            _ if found == wanted => return Ok(()),
            (Some(found), Some(wanted)) if found != wanted => format!("{found} used as {wanted}"),
            (Some(_), Some(_)) => "memory accessed as another type".into(),
            _ => {
                let message = format!("`{}` does not have the type that is expected", token.text);
                return Err(Problem::syntax(token.line, message));
            }
        };
        Err(Problem::unsupported(token.line, construct))
    }
}

/// Blocks.
impl FunctionLifter<'_, '_, '_, '_> {
    fn blocks(&mut self) -> Read {
        while self.order.is_empty() || !self.cursor.rest.is_empty() {
            self.start_block()?;
            while self.body.terminator(self.block).is_none() {
                self.instruction()?;
            }
            self.exits.extend(self.body.terminator(self.block).map(|last| (self.label, last)));
            if self.cursor.peek().text == "uselistorder" {
                break;
            }
        }
        Ok(())
    }

    fn start_block(&mut self) -> Read {
        let token = (self.cursor.peek().kind == Kind::Label).then(|| self.cursor.take());
        let name = self.name_or_number(token);
        self.label = match self.labels.get(&name) {
            Some(&(block, Some(_))) => block,
            Some(_) => {
                let message = format!("the block `{name}` is defined twice");
                return Err(Problem::syntax(self.cursor.line, message));
            }
            None if self.order.is_empty() => self.body.entry(),
            None => self.body.add_block(),
        };
        self.labels.insert(name, (self.label, None));
        self.enter(self.label);
        Ok(())
    }

    fn finish(mut self) -> Read<Body> {
        let undefined = self.labels.values().filter_map(|label| label.1);
        if let Some(token) = undefined.min_by_key(|token| (token.line, token.text)) {
            return Err(Problem::syntax(token.line, format!("there is no block `{}`", token.text)));
        }
        self.pass_phi_arguments()?;
        let mut definitions: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
        for &Forward { token, placeholder } in &self.forward {
            let Some(&value) = self.values.get(&Name::of(token)) else {
                return Err(Problem::syntax(
                    token.line,
                    format!("`{}` is not defined", token.text),
                ));
            };
            self.require_type(token, value, self.body.ty(placeholder))?;
            definitions[placeholder] = Some(value);
        }
        if !self.forward.is_empty() {
            self.body.map_operands(|value| definitions[value].unwrap_or(value));
        }
        let entry = self.body.entry();
        self.hoisted.extend_from_slice(self.body.insts(entry));
        self.body.set_insts(entry, self.hoisted);
        self.body.set_blocks(self.order);
        Ok(self.body)
    }

    /// Turns phis into branch arguments. A conditional edge gets a block of its own for them.
    fn pass_phi_arguments(&mut self) -> Read {
        if self.phis.is_empty() {
            return Ok(());
        }
        let mut predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>> =
            SecondaryMap::with_capacity(self.body.block_slots());
        for &(label, last) in &self.exits {
            self.body[last].op.successors().iter().for_each(|&to| predecessors[to].push(label));
        }
        let mut arguments: FxHashMap<(Block, Block), SmallVec<[Value; 4]>> = FxHashMap::default();
        for phi in &mut self.phis {
            phi.incoming.sort_by_key(|&(from, _)| from);
            predecessors[phi.block].sort();
            if !phi.incoming.iter().map(|(from, _)| from).eq(&predecessors[phi.block]) {
                let message = "the phi's entries differ from its block's predecessors";
                return Err(Problem::invalid(phi.line, message));
            }
            phi.incoming.dedup_by_key(|&mut (from, _)| from);
            for &(from, value) in &phi.incoming {
                arguments.entry((from, phi.block)).or_default().push(value);
            }
        }
        for (label, last) in std::mem::take(&mut self.exits) {
            self.line = self.body[last].line;
            for position in 0..self.body[last].op.successors().len() {
                let target = self.body[last].op.successors()[position];
                let Some(values) = arguments.get(&(label, target)) else { continue };
                if let Op::Br(_) = self.body[last].op {
                    self.body[last].args = values.clone();
                } else {
                    let edge = self.body.add_block();
                    self.body[last].op.successors_mut()[position] = edge;
                    self.enter(edge);
                    self.emit(Op::Br(target), values, None)?;
                }
            }
        }
        Ok(())
    }
}
