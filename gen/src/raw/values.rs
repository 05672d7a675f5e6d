//! Making, loading, storing and discarding SSA values.

use super::{Role, Writer};
use outlive_ir::{IntOp, LoadKind, Op, StoreKind, Type, TypeKind, Value};
use smallvec::SmallVec;

impl Writer<'_, '_, '_> {
    /// A new owned value of a loadable type.
    pub(super) fn value(&mut self, ty: Type) -> Value {
        let types = self.catalog.types();
        match *types.kind(ty) {
            TypeKind::Int(_) => self.integer(),
            TypeKind::Class { .. } => self.object(),
            TypeKind::Optional(_) if self.choices().chance(20) => {
                self.emit().typed(Op::Enum(0), &[], ty)
            }
            TypeKind::Optional(inner) => {
                let payload = self.value(inner);
                self.emit().typed(Op::Enum(1), &[payload], ty)
            }
            _ => {
                let members = types.members(ty).iter().map(|member| self.value(member.ty));
                let members: SmallVec<[Value; 4]> = members.collect();
                self.emit().typed(Op::Aggregate, &members, ty)
            }
        }
    }

    pub(super) fn integer(&mut self) -> Value {
        if self.choices().chance(70) {
            return self.program.choices.pick(&self.integers);
        }
        let literal = self.choices().integer(64);
        self.emit().int(Type::I64, literal)
    }

    /// A copy of the argument, or an object with no other owner, whose early death shows.
    fn object(&mut self) -> Value {
        if self.choices().chance(65) {
            let argument = self.argument(3);
            return self.emit().value(Op::CopyValue, &[argument]);
        }
        let (class, number) = (self.catalog.object, self.integer());
        let mut emit = self.emit();
        let object = emit.typed(Op::AllocRef, &[], class);
        let borrow = emit.value(Op::BeginBorrow { lexical: false }, &[object]);
        let field = emit.value(Op::RefElementAddr { field: 0, immutable: false }, &[borrow]);
        emit.inst(Op::Store(StoreKind::Trivial), &[number, field]);
        emit.inst(Op::EndBorrow, &[borrow]);
        object
    }

    pub(super) fn condition(&mut self) -> Value {
        if self.choices().chance(25) {
            return self.argument(0);
        }
        let (left, right) = (self.program.choices.pick(&self.integers), self.integer());
        let comparison = self.choices().pick(&[IntOp::Slt, IntOp::Sgt, IntOp::Ule, IntOp::Ne]);
        self.emit().value(Op::Int(comparison), &[left, right])
    }

    pub(super) fn is_trivial(&self, value_or_address: Value) -> bool {
        self.catalog.types().is_trivial(self.body.ty(value_or_address).object())
    }

    /// Loads with `kind`, or as the type demands.
    pub(super) fn load(&mut self, kind: LoadKind, address: Value) -> Value {
        let op = match self.catalog.types().kind(self.body.ty(address)) {
            TypeKind::Weak(_) => Op::LoadWeak { take: kind == LoadKind::Take },
            _ if self.is_trivial(address) => Op::Load(LoadKind::Trivial),
            _ => Op::Load(kind),
        };
        self.emit().value(op, &[address])
    }

    /// Stores a new value with `store`, which is `assign` or a `store`, or as the type demands.
    pub(super) fn fill(&mut self, store: Op, address: Value) {
        let ty = self.body.ty(address).object();
        let (op, ty) = match (self.catalog.types().kind(ty), store) {
            (&TypeKind::Weak(optional), store) => {
                (Op::StoreWeak { init: store == Op::Store(StoreKind::Init) }, optional)
            }
            (_, Op::Store(_)) if self.is_trivial(address) => (Op::Store(StoreKind::Trivial), ty),
            (_, store) => (store, ty),
        };
        let (borrows, value) = (matches!(op, Op::StoreWeak { .. }), self.value(ty));
        self.emit().inst(op, &[value, address]);
        if borrows {
            self.discard(value);
        }
    }

    /// Shows an owned value to the outside world, and is done with it.
    pub(super) fn observe(&mut self, value: Value) {
        if self.body.ty(value) == Type::I64 {
            self.integers.push(value);
        }
        self.call(Role::Observe, value);
        self.discard(value);
    }

    pub(super) fn discard(&mut self, value: Value) {
        if !self.is_trivial(value) {
            self.emit().inst(Op::DestroyValue, &[value]);
        }
    }

    pub(super) fn stack_slot(&mut self, ty: Type, lexical: bool) -> Value {
        self.emit().typed(Op::AllocStack { lexical, dynamic_lifetime: false }, &[], ty)
    }
}
