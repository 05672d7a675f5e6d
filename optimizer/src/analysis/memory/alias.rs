//! Whether two addresses may name the same memory.

use super::bugs;
use super::escape::{Escapes, Exposure};
use crate::analysis::access_path::{AccessPath, AccessPaths, Base};
use outlive_ir::{Body, Cfg, Convention, Module, Op, Signature, Type, Value, ValueDef};
use smallvec::{SmallVec, smallvec};

/// The most members to look through for one type inside another, before supposing it is there.
const MAX_MEMBERS_SEARCHED: usize = 64;

pub(crate) struct Aliases<'a> {
    module: &'a Module,
    signature: &'a Signature,
    body: &'a Body,
    paths: AccessPaths,
    escapes: Escapes,
}

impl<'a> Aliases<'a> {
    pub(super) fn new(
        module: &'a Module,
        signature: &'a Signature,
        body: &'a Body,
        cfg: &Cfg,
    ) -> Aliases<'a> {
        let paths = AccessPaths::new(module.types(), body, cfg);
        let escapes = Escapes::new(module, body, cfg, &paths);
        Aliases { module, signature, body, paths, escapes }
    }

    #[inline]
    pub(crate) fn path(&self, address: Value) -> Option<&AccessPath> {
        self.paths.of(address)
    }

    /// Whether the two may share a scalar.
    pub(crate) fn may_alias(&self, a: &AccessPath, b: &AccessPath) -> bool {
        match (a.base, b.base) {
            _ if a.base == b.base => a.overlaps(b),
            (Base::Unknown(_), other) | (other, Base::Unknown(_)) => {
                self.exposure(other) == Exposure::Escaped
            }
            (Base::Stack(_), _) | (_, Base::Stack(_)) => false,
            (Base::Argument(_), _) => self.argument_may_alias(a, b),
            (_, Base::Argument(_)) => self.argument_may_alias(b, a),
            (
                Base::Member { object, owner, index },
                Base::Member { object: other, owner: other_owner, index: other_index },
            ) => {
                (owner, index) == (other_owner, other_index)
                    && a.overlaps(b)
                    && self.may_be_one_object(object, other)
            }
            _ => false,
        }
    }

    pub(super) fn exposure(&self, base: Base) -> Exposure {
        match base {
            Base::Stack(storage) | Base::Argument(storage) if self.escapes.is_leaked(storage) => {
                Exposure::Escaped
            }
            Base::Stack(_) => Exposure::Private,
            Base::Argument(argument) if self.is_exclusive(argument) => Exposure::Private,
            Base::Member { object, .. } => self.escapes.exposure_of_object(object),
            _ => Exposure::Escaped,
        }
    }

    /// Whether `value`, or the memory at it, may reference a local object of this exposure.
    pub(super) fn may_hold(&self, value: Value, exposure: Exposure) -> bool {
        let holder = match self.path(value).map(|path| path.base) {
            Some(Base::Stack(slot)) => slot,
            Some(_) => return false,
            None => value,
        };
        exposure == Exposure::Local(self.escapes.class(holder))
    }

    /// `argument` is based on an indirect argument, and `other` on something else.
    fn argument_may_alias(&self, argument: &AccessPath, other: &AccessPath) -> bool {
        let is_shared = |base| match base {
            Base::Argument(argument) => !self.is_exclusive(argument),
            // The caller cannot point into an object that does not exist yet.
            Base::Member { object, .. } => !self.is_allocation(object),
            _ => true,
        };
        if !is_shared(argument.base) || !is_shared(other.base) {
            return false;
        }
        let (own, others) = (self.stored_type(argument.base), self.stored_type(other.base));
        if own == others {
            return argument.overlaps(other);
        }
        self.stores_inline(others, own)
            || (matches!(other.base, Base::Argument(_)) && self.stores_inline(own, others))
    }

    /// For two different values.
    fn may_be_one_object(&self, a: Value, b: Value) -> bool {
        let predates = |value| {
            self.is_allocation(value) || self.body.def(value) == ValueDef::Param(self.body.entry())
        };
        let are_distinct = self.escapes.class(a) != self.escapes.class(b)
            || (self.is_allocation(a) && predates(b))
            || (self.is_allocation(b) && predates(a));
        !are_distinct && !bugs::REFERENCES_NEVER_EQUAL.is_active()
    }

    fn is_allocation(&self, object: Value) -> bool {
        let def = self.body.def_inst(object);
        def.is_some_and(|def| matches!(self.body[def].op, Op::AllocRef | Op::AllocBox))
    }

    fn is_exclusive(&self, argument: Value) -> bool {
        match convention_of(self.signature, self.body, argument) {
            Some(Convention::In | Convention::Inout | Convention::Out) => true,
            Some(Convention::InoutAliasable) => bugs::ALIASABLE_IS_EXCLUSIVE.is_active(),
            _ => false,
        }
    }

    fn stored_type(&self, base: Base) -> Type {
        match base {
            Base::Stack(address) | Base::Argument(address) | Base::Unknown(address) => {
                self.body.ty(address).object()
            }
            Base::Global(global) => self.module.decls.globals[global].ty,
            Base::Member { owner, index, .. } => {
                self.module.types().members(owner)[index as usize].ty
            }
        }
    }

    /// Whether memory of type `outer` may have an `inner` inside it.
    fn stores_inline(&self, outer: Type, inner: Type) -> bool {
        let types = self.module.types();
        let mut found: SmallVec<[Type; 16]> = smallvec![outer];
        let mut next = 0;
        while let Some(&ty) = found.get(next) {
            next += 1;
            if ty == inner || found.len() > MAX_MEMBERS_SEARCHED {
                return true;
            }
            if types.is_aggregate(ty) || types.is_enum(ty) {
                found.extend(types.members(ty).iter().map(|member| member.ty));
            }
        }
        false
    }
}

/// How `value` is passed, if it is an argument of the function.
pub(super) fn convention_of(
    signature: &Signature,
    body: &Body,
    value: Value,
) -> Option<Convention> {
    let index = body.params(body.entry()).iter().position(|&param| param == value)?;
    Some(signature.params.get(index)?.convention)
}
