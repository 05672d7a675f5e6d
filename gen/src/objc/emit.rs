//! Single instructions, and their effect on the scope.

use super::Generator;
use super::prelude::External;
use super::scope::{Cover, REGISTERS};
use outlive_ir::{Builder, FuncId, GlobalId, LoadKind, Op, Runtime, StoreKind, Type, Value};
use smallvec::SmallVec;

/// The most registers that one statement fills.
const ROOM: usize = 3;

/// The most that a callee of the prelude or a helper takes.
const MAX_ARGUMENTS: usize = 2;

/// The operand-free instructions at the top of the entry block. There are a few dozen at most.
#[derive(Default)]
pub(super) struct Constants {
    count: usize,
    functions: SmallVec<[Option<Value>; 32]>,
    others: SmallVec<[(Op, Value); 16]>,
}

/// Instructions.
impl Generator<'_, '_> {
    pub(super) fn builder(&mut self) -> Builder<'_> {
        Builder::at_end(&self.prelude.empty.decls, &mut self.body, self.block)
    }

    fn constant(&mut self, op: Op, ty: Type) -> Value {
        let mut known = self.constants.others.iter();
        if let Some(&(_, value)) = known.find(|known| self.body.ty(known.1) == ty && known.0 == op)
        {
            return value;
        }
        let value = self.declare(op.clone(), ty);
        self.constants.others.push((op, value));
        value
    }

    fn declare(&mut self, op: Op, ty: Type) -> Value {
        let inst = self.body.create(op, &[], &[ty]);
        self.body.insert(self.body.entry(), self.constants.count, inst);
        self.constants.count += 1;
        self.body.result(inst).expect("it was created with one")
    }

    pub(super) fn null(&mut self) -> Value {
        self.constant(Op::Enum(0), self.prelude.object)
    }

    pub(super) fn literal(&mut self, value: usize) -> Value {
        self.constant(Op::IntegerLiteral(value as i64), Type::I64)
    }

    pub(super) fn boolean(&mut self, value: bool) -> Value {
        self.constant(Op::IntegerLiteral(-i64::from(value)), Type::I1)
    }

    pub(super) fn global(&mut self, globals: [GlobalId; 2]) -> Value {
        let global = self.choices.pick(&globals[..self.profile.globals]);
        self.constant(Op::GlobalAddr(global), self.prelude.object.address())
    }

    pub(super) fn local(&mut self) -> Value {
        let (op, object) =
            (Op::AllocStack { lexical: false, dynamic_lifetime: false }, self.prelude.object);
        self.builder().typed(op, &[], object)
    }

    pub(super) fn load(&mut self, slot: Value) -> Value {
        self.builder().value(Op::Load(LoadKind::Plain), &[slot])
    }

    pub(super) fn store(&mut self, value: Value, slot: Value) {
        self.builder().inst(Op::Store(StoreKind::Plain), &[value, slot]);
    }

    pub(super) fn apply(&mut self, callee: FuncId, ty: Type, args: &[Value]) -> Value {
        if self.constants.functions.len() <= callee.as_u32() as usize {
            self.constants.functions.resize(self.program.module.functions.len(), None);
        }
        let known = self.constants.functions[callee.as_u32() as usize];
        let reference = known.unwrap_or_else(|| self.declare(Op::FunctionRef(callee), ty));
        self.constants.functions[callee.as_u32() as usize] = Some(reference);
        let mut operands = [reference; 1 + MAX_ARGUMENTS];
        operands[1..].iter_mut().zip(args).for_each(|(operand, &arg)| *operand = arg);
        // Calls are most of a program, and the verifier will check their types.
        let result = self.program.module.functions[callee].signature.result;
        let inst = self.body.create(Op::Apply, &operands[..=args.len()], &[result]);
        self.body.insert(self.block, self.body.insts(self.block).len(), inst);
        self.body.result(inst).expect("it was created with one")
    }

    fn call_declared(&mut self, position: usize, args: &[Value]) -> Value {
        let (function, ty) = &self.prelude.callees[position];
        let module = &mut self.program.module;
        let id =
            *self.program.declared[position].get_or_insert_with(|| module.add(function.clone()));
        self.apply(id, *ty, args)
    }

    pub(super) fn external(&mut self, external: External, args: &[Value]) -> Value {
        if !matches!(external, External::Touch | External::Peek) {
            self.scope.expire();
        }
        self.call_declared(external as usize, args)
    }

    pub(super) fn runtime(&mut self, runtime: Runtime, args: &[Value]) -> Value {
        use Runtime::{Release, ReleaseImprecise, StoreStrong, UnsafeClaimRv};
        if matches!(runtime, Release | ReleaseImprecise | StoreStrong | UnsafeClaimRv) {
            self.scope.expire();
        }
        self.call_declared(self.prelude.position(runtime), args)
    }

    pub(super) fn release_value(&mut self, value: Value) {
        let imprecise = self.choices.chance(self.profile.imprecise);
        self.runtime(
            if imprecise { Runtime::ReleaseImprecise } else { Runtime::Release },
            &[value],
        );
    }

    pub(super) fn pop_pool(&mut self) {
        if let Some(token) = self.scope.pop_pool() {
            self.runtime(Runtime::PoolPop, &[token]);
        }
    }
}

/// Registers.
impl Generator<'_, '_> {
    fn register_where(&mut self, fits: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        if !(self.choices.chance(self.profile.focus) && fits(self, self.scope.focus)) {
            let fitting: SmallVec<[usize; REGISTERS]> =
                (0..REGISTERS).filter(|&register| fits(self, register)).collect();
            self.scope.focus = self.choices.choose(fitting.iter().copied())?;
        }
        Some(self.scope.focus)
    }

    /// A register whose object may be used.
    pub(super) fn usable(&mut self) -> Option<usize> {
        self.register_where(|this, register| this.scope.is_usable(register))
    }

    /// A register whose object may be retained once more.
    pub(super) fn retainable(&mut self) -> Option<usize> {
        self.usable().filter(|&register| self.scope.owned(register) < 4)
    }

    /// A register with a count that may be given up.
    pub(super) fn spare(&mut self) -> Option<usize> {
        self.register_where(Self::has_spare_count)
    }

    pub(super) fn has_spare_count(&self, register: usize) -> bool {
        self.scope.owned(register) > u8::from(self.limits.counted & 1 << register != 0)
    }

    /// One of the values that name a register's object.
    pub(super) fn name(&mut self, register: usize) -> Value {
        let handle = self.scope[register];
        if self.choices.chance(self.profile.forwarded) { handle.alias } else { handle.root }
    }

    /// An object that may be used, or null if there is none.
    pub(super) fn borrow(&mut self) -> Value {
        match self.usable() {
            Some(register) => self.name(register),
            None => self.null(),
        }
    }

    /// Calls a runtime function that returns its argument.
    pub(super) fn forward(&mut self, runtime: Runtime, register: usize) {
        let name = self.name(register);
        self.scope[register].alias = self.runtime(runtime, &[name]);
    }

    pub(super) fn retain(&mut self, register: usize) {
        self.forward(Runtime::Retain, register);
        self.scope[register].owned += 1;
    }

    pub(super) fn release(&mut self, register: usize) {
        let value = self.give_up(register);
        self.release_value(value);
    }

    pub(super) fn autorelease(&mut self, register: usize) {
        self.forward(Runtime::Autorelease, register);
        let pool = self.scope.innermost_pool();
        self.scope[register].owned -= 1;
        self.scope[register].extend(pool);
    }

    /// Takes a count from a register, for the caller to pass on.
    pub(super) fn give_up(&mut self, register: usize) -> Value {
        self.scope[register].owned -= 1;
        self.name(register)
    }

    /// A +1 object or null, for the caller to pass on.
    pub(super) fn surrender(&mut self) -> Value {
        if self.choices.chance(self.profile.nulls) { self.null() } else { self.surrender_object() }
    }

    /// [`Generator::surrender`], where a null would leave nothing to optimize.
    pub(super) fn surrender_object(&mut self) -> Value {
        if self.choices.chance(60)
            && let Some(register) = self.spare()
        {
            return self.give_up(register);
        }
        if self.choices.chance(75)
            && let Some(register) = self.usable()
        {
            self.retain(register);
            return self.give_up(register);
        }
        self.external(External::New, &[])
    }

    /// Gives up all of a register's counts and empties it.
    pub(super) fn evict(&mut self, register: usize) {
        while self.scope.owned(register) > 0 {
            self.release(register);
        }
        self.scope.forget(register);
    }

    /// Vacates enough registers for any one statement.
    pub(super) fn make_room(&mut self) {
        for register in 0..REGISTERS {
            let is_uncounted =
                self.scope.handles[register].as_ref().is_some_and(|it| it.owned == 0);
            if is_uncounted && !self.scope.is_usable(register) {
                self.scope.forget(register);
            }
        }
        while self.scope.handles.iter().filter(|handle| handle.is_none()).count() < ROOM {
            let (pinned, handles) = (self.limits.pinned, &self.scope.handles);
            let evictable = |&register: &usize| {
                let is_parameter = |cover, backers| cover == Cover::Caller && backers == 0;
                pinned & 1 << register == 0
                    && handles[register]
                        .is_some_and(|h| register > 0 || !is_parameter(h.cover, h.backers))
            };
            let register = self.choices.choose((0..REGISTERS).filter(evictable));
            self.evict(register.expect("loops pin only half of the registers"));
        }
    }
}
