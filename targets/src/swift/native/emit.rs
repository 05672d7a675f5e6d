//! Writing the driver's functions, in lowered form, into a module whose types are still growing.

use outlive_ir::{
    Block, Body, Convention, Counted, Effects, FuncId, Function, Global, GlobalEffects, GlobalId,
    IntOp, LoadKind, Module, Op, Ownership, Param, Signature, StoreKind, Type, Value, result_types,
};
use rustc_hash::FxHashMap;

/// A module under construction, and a cursor in the function being written.
pub(super) struct Emitter {
    pub(super) module: Module,
    functions: FxHashMap<String, FuncId>,
    globals: FxHashMap<String, GlobalId>,
    body: Body,
    block: Block,
}

impl Emitter {
    pub(super) fn new(module: Module) -> Emitter {
        let body = Body::new(false);
        let (functions, globals) = Default::default();
        Emitter { module, functions, globals, block: body.entry(), body }
    }

    /// The function `name`, whose code `write` gives from its arguments the first time. The code
    /// may call the function itself, and ends by returning what `write` gives.
    pub(super) fn function(
        &mut self,
        name: String,
        signature: Signature,
        write: impl FnOnce(&mut Emitter, &[Value]) -> Option<Value>,
    ) -> FuncId {
        if let Some(&known) = self.functions.get(&name) {
            return known;
        }
        let id = self.declare(name, signature);
        self.define(id, write);
        id
    }

    pub(super) fn declare(&mut self, name: String, signature: Signature) -> FuncId {
        let id = self.module.add(Function::external(&name, signature, self.module.types()));
        self.functions.insert(name, id);
        id
    }

    pub(super) fn define(
        &mut self,
        id: FuncId,
        write: impl FnOnce(&mut Emitter, &[Value]) -> Option<Value>,
    ) {
        let Function { name, signature, .. } = (*self.module.functions[id]).clone();
        let mut body = Body::new(false);
        let entry = body.entry();
        let add_argument = |param: &Param| body.add_param(entry, param.ty, Ownership::None);
        let arguments: Vec<Value> = signature.params.iter().map(add_argument).collect();
        let outer_body = std::mem::replace(&mut self.body, body);
        let outer_block = std::mem::replace(&mut self.block, entry);
        let result = write(self, &arguments);
        let result = result.unwrap_or_else(|| self.typed(Op::Aggregate, &[], Type::UNIT));
        self.inst(Op::Return, &[result]);
        self.block = outer_block;
        let body = std::mem::replace(&mut self.body, outer_body);
        *self.module.function_mut(id) = Function::defined(name, signature, body);
    }

    /// A function of `runtime.c`. To the interpreter it is an event that touches nothing.
    pub(super) fn primitive(&mut self, name: &str, params: &[Type]) -> FuncId {
        self.primitive_giving(name, params, Type::UNIT)
    }

    pub(super) fn primitive_giving(&mut self, name: &str, params: &[Type], result: Type) -> FuncId {
        let name = format!("outlive_{name}");
        if let Some(&known) = self.functions.get(&name) {
            return known;
        }
        let id = self.declare(name, self.signature(params, result));
        let mut global = GlobalEffects::default();
        (global.write, global.deinit_barrier) = (true, true);
        self.module.function_mut(id).effects = Effects::Listed { params: Vec::new(), global };
        id
    }

    /// A signature that borrows its arguments.
    pub(super) fn signature(&self, params: &[Type], result: Type) -> Signature {
        let param = |&ty: &Type| match self.module.types().is_trivial(ty) {
            true => Param::new(Convention::Unowned, ty),
            false => Param::new(Convention::Guaranteed, ty),
        };
        Signature::new(params.iter().map(param).collect(), result)
    }

    /// The address of the driver's own variable `name`.
    pub(super) fn variable(&mut self, name: &str, ty: Type) -> Value {
        let id = *self.globals.entry(name.into()).or_insert_with(|| {
            self.module.decls_mut().globals.push(Global::new(format!("outlive_{name}"), ty))
        });
        self.value(Op::GlobalAddr(id), &[])
    }

    pub(super) fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    pub(super) fn inst(&mut self, op: Op, args: &[Value]) {
        self.append(op, args, None);
    }

    pub(super) fn value(&mut self, op: Op, args: &[Value]) -> Value {
        self.append(op, args, None).expect("the instruction has a result")
    }

    pub(super) fn typed(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.append(op, args, Some(ty)).expect("the instruction has a result")
    }

    pub(super) fn int(&mut self, value: i64) -> Value {
        self.typed(Op::IntegerLiteral(value), &[], Type::I64)
    }

    pub(super) fn with_constant(&mut self, op: IntOp, left: Value, right: i64) -> Value {
        let right = self.int(right);
        self.value(Op::Int(op), &[left, right])
    }

    pub(super) fn load(&mut self, address: Value) -> Value {
        self.value(Op::Load(LoadKind::Plain), &[address])
    }

    pub(super) fn store(&mut self, value: Value, address: Value) {
        self.inst(Op::Store(StoreKind::Plain), &[value, address]);
    }

    pub(super) fn retain(&mut self, value: Value) {
        self.count(Op::Retain(Counted::Value), value);
    }

    pub(super) fn release(&mut self, value: Value) {
        self.count(Op::Release(Counted::Value), value);
    }

    pub(super) fn call(&mut self, callee: FuncId, args: &[Value]) -> Value {
        let callee = self.reference(callee);
        self.value(Op::Apply, &[&[callee], args].concat())
    }

    /// Calls a function that may throw. `after` gets the result, or the error.
    pub(super) fn try_call(
        &mut self,
        callee: FuncId,
        args: &[Value],
        mut after: impl FnMut(&mut Emitter, Result<Value, Value>),
    ) {
        let Signature { result, error, .. } = self.module.functions[callee].signature;
        let Some(error) = error else {
            let result = self.call(callee, args);
            return after(self, Ok(result));
        };
        let branch = |e: &mut Emitter, to: &[Block]| {
            e.body.add_param(to[0], result, Ownership::None);
            e.body.add_param(to[1], error, Ownership::None);
            (Op::TryApply([to[0], to[1]]), [&[e.reference(callee)], args].concat())
        };
        self.choose((2, None), branch, |e, index| {
            let value = e.body.params(e.block)[0];
            after(e, if index == 0 { Ok(value) } else { Err(value) });
            None
        });
    }

    /// Throws what `error` gives if `condition` holds.
    pub(super) fn throw_if(&mut self, condition: Value, error: impl FnOnce(&mut Emitter) -> Value) {
        let [throws, goes_on] = [self.body.add_block(), self.body.add_block()];
        self.inst(Op::CondBr([throws, goes_on]), &[condition]);
        self.block = throws;
        let error = error(self);
        self.inst(Op::Throw, &[error]);
        self.block = goes_on;
    }

    pub(super) fn reference(&mut self, function: FuncId) -> Value {
        let ty = self.type_of(function);
        self.typed(Op::FunctionRef(function), &[], ty)
    }

    pub(super) fn type_of(&mut self, function: FuncId) -> Type {
        let signature = self.module.functions[function].signature.clone();
        self.module.decls_mut().types.function(signature)
    }

    /// Ends the block with the terminator that `branch` makes for `arms` new blocks, and has `arm`
    /// fill each. They meet again, with a value if `result` names a type.
    pub(super) fn choose(
        &mut self,
        (arms, result): (usize, Option<Type>),
        branch: impl FnOnce(&mut Emitter, &[Block]) -> (Op, Vec<Value>),
        mut arm: impl FnMut(&mut Emitter, usize) -> Option<Value>,
    ) -> Option<Value> {
        let blocks: Vec<Block> = (0..arms).map(|_| self.body.add_block()).collect();
        let (op, args) = branch(self, &blocks);
        self.inst(op, &args);
        let mut ends = Vec::new();
        for (index, block) in blocks.into_iter().enumerate() {
            self.block = block;
            let value = arm(self, index);
            ends.push((self.block, value));
        }
        let join = self.body.add_block();
        for (block, value) in ends {
            self.block = block;
            self.inst(Op::Br(join), value.as_slice());
        }
        self.block = join;
        result.map(|ty| self.body.add_param(join, ty, Ownership::None))
    }

    /// [`Emitter::choose`] on a condition; `arm` learns whether it holds.
    pub(super) fn either(
        &mut self,
        condition: Value,
        result: Option<Type>,
        mut arm: impl FnMut(&mut Emitter, bool) -> Option<Value>,
    ) -> Option<Value> {
        let branch = |_: &mut Emitter, to: &[Block]| (Op::CondBr([to[0], to[1]]), vec![condition]);
        self.choose((2, result), branch, |emitter, index| arm(emitter, index == 0))
    }

    pub(super) fn when(&mut self, condition: Value, mut then: impl FnMut(&mut Emitter)) {
        self.either(condition, None, |emitter, holds| {
            holds.then(|| then(emitter));
            None
        });
    }

    fn count(&mut self, op: Op, value: Value) {
        if !self.module.types().is_trivial(self.ty(value)) {
            self.inst(op, &[value]);
        }
    }

    fn append(&mut self, op: Op, args: &[Value], declared: Option<Type>) -> Option<Value> {
        let operands: Vec<Type> = args.iter().map(|&arg| self.ty(arg)).collect();
        let results = result_types(&self.module.decls, &op, &operands, declared);
        let inst = self.body.create(op, args, &results.expect("the driver is well typed"));
        self.body.insert(self.block, self.body.insts(self.block).len(), inst);
        self.body.result(inst)
    }
}
