//! Memory that cannot change: constants, and whatever lies under an immutable scope.

use super::alias::convention_of;
use super::{Location, bugs, scope_of};
use crate::analysis::access_path::Base;
use crate::analysis::interior_uses::borrow_introducer;
use crate::util::BitSet;
use outlive_ir::{
    AccessKind, Body, Cfg, Convention, Enforcement, Inst, Module, Op, Signature, Value,
};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// Which writes to a location are ruled out during an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Immutability {
    /// None.
    Mutable,
    /// Those of callees and deinits: this is a `let` whose owner stays alive.
    OnceInitialized,
    /// All.
    Frozen,
}

pub(super) struct ImmutableScopes<'a> {
    module: &'a Module,
    signature: &'a Signature,
    body: &'a Body,
    cfg: &'a Cfg,
    /// The scopes asked about so far, by the instruction that opens them.
    extents: RefCell<FxHashMap<Inst, BitSet>>,
}

impl<'a> ImmutableScopes<'a> {
    pub(super) fn new(
        module: &'a Module,
        signature: &'a Signature,
        body: &'a Body,
        cfg: &'a Cfg,
    ) -> Self {
        ImmutableScopes { module, signature, body, cfg, extents: RefCell::default() }
    }

    pub(super) fn immutability(&self, inst: Inst, location: &Location) -> Immutability {
        let body = self.body;
        let mut address = location.address;
        while let Some(def) = body.def_inst(address) {
            match body[def].op {
                Op::BeginAccess { kind, enforcement } => {
                    let only_reads =
                        kind == AccessKind::Read || bugs::ANY_ACCESS_FREEZES.is_active();
                    if only_reads && enforcement != Enforcement::Unsafe && self.encloses(def, inst)
                    {
                        return Immutability::Frozen;
                    }
                }
                Op::RefElementAddr { field, immutable } => {
                    return self.of_field(inst, body[def].args[0], field, immutable);
                }
                Op::ElementAddr(_) | Op::IndexAddr => {}
                _ => break,
            }
            address = body[def].args[0];
        }
        match location.path.base {
            Base::Global(global) if self.module.decls.globals[global].is_let => {
                Immutability::OnceInitialized
            }
            Base::Argument(argument) if self.is_passed(argument, Convention::InGuaranteed) => {
                Immutability::Frozen
            }
            _ => Immutability::Mutable,
        }
    }

    fn of_field(&self, inst: Inst, object: Value, field: u32, immutable: bool) -> Immutability {
        let member = &self.module.types().members(self.body.ty(object))[field as usize];
        let while_borrowed = if member.is_let {
            Immutability::OnceInitialized
        } else if immutable || bugs::ANY_BORROW_FREEZES.is_active() {
            Immutability::Frozen
        } else {
            return Immutability::Mutable;
        };
        let introducer = borrow_introducer(self.body, object);
        let is_borrowed = match self.body.def_inst(introducer) {
            Some(def) => {
                matches!(self.body[def].op, Op::BeginBorrow { .. } | Op::LoadBorrow)
                    && self.encloses(def, inst)
            }
            None => self.is_passed(introducer, Convention::Guaranteed),
        };
        let stays_alive = is_borrowed || (member.is_let && bugs::LET_OUTLIVES_OWNER.is_active());
        if stays_alive { while_borrowed } else { Immutability::Mutable }
    }

    fn is_passed(&self, value: Value, convention: Convention) -> bool {
        convention_of(self.signature, self.body, value) == Some(convention)
    }

    fn encloses(&self, begin: Inst, inst: Inst) -> bool {
        let mut extents = self.extents.borrow_mut();
        let extent = extents.entry(begin).or_insert_with(|| scope_of(self.body, self.cfg, begin));
        extent.contains(inst.as_u32() as usize) || bugs::SCOPE_NEVER_ENDS.is_active()
    }
}
