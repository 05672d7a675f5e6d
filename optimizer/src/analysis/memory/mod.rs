//! What an instruction may do to the memory at an address.
//!
//! An instruction reaches memory *directly*, through an address operand, or *indirectly*, by
//! calling a function or running a deinit. [`alias`] judges the first and [`escape`] the second.
//! Memory that cannot change for a while ([`immutable`]) is then exempt from writes.

mod alias;
mod bugs;
mod calls;
mod escape;
mod immutable;
mod scope;

pub(crate) use alias::Aliases;
pub(crate) use bugs::BUGS;
pub(crate) use scope::scope_of;

use super::access_path::{AccessPath, Base};
use escape::Exposure;
use immutable::{Immutability, ImmutableScopes};
use outlive_ir::{AccessKind, Body, Cfg, Function, Inst, LoadKind, Module, Op, StoreKind, Value};
use std::cell::Cell;
use std::ops::BitOr;

/// What may happen to a piece of memory. Taking, destroying and freeing it count as writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Behavior {
    pub(crate) reads: bool,
    pub(crate) writes: bool,
}

impl Behavior {
    pub(crate) const NONE: Behavior = Behavior { reads: false, writes: false };
    const READ: Behavior = Behavior { reads: true, writes: false };
    const WRITE: Behavior = Behavior { reads: false, writes: true };
    const ANY: Behavior = Behavior { reads: true, writes: true };
}

impl BitOr for Behavior {
    type Output = Behavior;

    fn bitor(self, other: Behavior) -> Behavior {
        Behavior { reads: self.reads || other.reads, writes: self.writes || other.writes }
    }
}

/// An address, or a member of what it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) address: Value,
    pub(crate) path: AccessPath,
}

impl Location {
    /// The `size` scalars at `offset` within this location, which must be exact.
    pub(crate) fn part(&self, offset: u32, size: u32) -> Location {
        Location {
            path: AccessPath { offset: self.path.offset + offset, size, ..self.path },
            ..*self
        }
    }
}

/// An instruction, and the address, offset and size of a location.
type Question = (Inst, Value, u32, u32);

const CACHE_ENTRIES: usize = 64;

/// The analysis of one body.
pub(crate) struct MemoryBehavior<'a> {
    module: &'a Module,
    body: &'a Body,
    aliases: Aliases<'a>,
    scopes: ImmutableScopes<'a>,
    /// Direct-mapped: a pass asks the same questions in bursts, and a miss costs only time.
    cache: [Cell<Option<(Question, Behavior)>>; CACHE_ENTRIES],
}

impl<'a> MemoryBehavior<'a> {
    /// Analyses `function`, which must have a body whose graph is `cfg`.
    pub(crate) fn new(module: &'a Module, function: &'a Function, cfg: &'a Cfg) -> Self {
        let body = function.body().expect("the function has a body");
        MemoryBehavior {
            module,
            body,
            aliases: Aliases::new(module, &function.signature, body, cfg),
            scopes: ImmutableScopes::new(module, &function.signature, body, cfg),
            cache: [const { Cell::new(None) }; CACHE_ENTRIES],
        }
    }

    pub(crate) fn aliases(&self) -> &Aliases<'a> {
        &self.aliases
    }

    /// All the memory at `address`; none if it is no address, or is in an unreachable block.
    #[inline]
    pub(crate) fn location(&self, address: Value) -> Option<Location> {
        self.aliases.path(address).map(|&path| Location { address, path })
    }

    /// Whether only instructions that are given its address can reach `location`.
    pub(crate) fn is_private(&self, location: &Location) -> bool {
        self.aliases.exposure(location.path.base) == Exposure::Private
    }

    /// Whether `inst` may change or free `location`, rather than just mark a scope on it.
    #[inline]
    pub(crate) fn may_change(&self, inst: Inst, location: &Location) -> bool {
        !is_access_marker(&self.body[inst].op) && self.behavior(inst, location).writes
    }

    /// What `inst`, with its callees and deinits, may do to `location`.
    #[inline]
    pub(crate) fn behavior(&self, inst: Inst, location: &Location) -> Behavior {
        if !concerns_memory(&self.body[inst].op) {
            return Behavior::NONE;
        }
        let question = (inst, location.address, location.path.offset, location.path.size);
        let hash = inst.as_u32() as usize + location.address.as_u32() as usize * 17;
        let entry = &self.cache[hash % CACHE_ENTRIES];
        match entry.get() {
            Some((asked, answer)) if asked == question => answer,
            _ => {
                let answer = self.compute(inst, location);
                entry.set(Some((question, answer)));
                answer
            }
        }
    }

    fn compute(&self, inst: Inst, location: &Location) -> Behavior {
        let mut direct = self.direct(inst, &location.path);
        let mut indirect = self.indirect(inst, location.path.base);
        if direct.writes || indirect.writes {
            match self.scopes.immutability(inst, location) {
                Immutability::Mutable => {}
                Immutability::OnceInitialized => {
                    direct.writes &= !bugs::LET_NEVER_INITIALIZED.is_active();
                    indirect.writes = false;
                }
                Immutability::Frozen => (direct.writes, indirect.writes) = (false, false),
            }
        }
        direct | indirect
    }

    /// What `inst` does to `path` through its address operands.
    fn direct(&self, inst: Inst, path: &AccessPath) -> Behavior {
        let body = self.body;
        let data = &body[inst];
        let through = |address: Value, behavior: Behavior| {
            let may_alias =
                self.aliases.path(address).is_some_and(|own| self.aliases.may_alias(own, path));
            if may_alias { behavior } else { Behavior::NONE }
        };
        let operand = |index: usize, behavior| through(data.args[index], behavior);
        let opener = || body.def_inst(data.args[0]).map(|def| &body[def]);
        match data.op {
            Op::Load(LoadKind::Take) if !bugs::TAKE_ONLY_READS.is_active() => {
                operand(0, Behavior::ANY)
            }
            Op::Load(_) | Op::DebugValue => operand(0, Behavior::READ),
            Op::Store(StoreKind::Assign) => operand(1, Behavior::ANY),
            Op::Store(_) | Op::StoreBorrow => operand(1, Behavior::WRITE),
            Op::CopyAddr { take, init } => {
                let writes = take && !bugs::COPY_ADDR_NEVER_TAKES.is_active();
                operand(0, Behavior { reads: true, writes })
                    | operand(1, Behavior { reads: !init, writes: true })
            }
            // Markers touch nothing, but no other access may be moved across them.
            Op::BeginAccess { kind, .. } => operand(0, access_behavior(kind)),
            Op::EndAccess => match opener().map(|begin| &begin.op) {
                Some(&Op::BeginAccess { kind, .. }) => operand(0, access_behavior(kind)),
                _ => operand(0, Behavior::ANY),
            },
            Op::EndBorrow => match opener() {
                Some(load) if load.op == Op::LoadBorrow => through(load.args[0], Behavior::READ),
                _ => operand(0, Behavior::WRITE),
            },
            Op::Apply | Op::TryApply(_) if bugs::CALL_IGNORES_ADDRESSES.is_active() => {
                Behavior::NONE
            }
            Op::Apply | Op::TryApply(_) => calls::arguments(self.module, body, inst)
                .map(|argument| through(argument.value, argument.on_pointee()))
                .fold(Behavior::NONE, BitOr::bitor),
            _ => {
                let effect = data.op.memory_effect();
                let behavior = Behavior { reads: effect.reads, writes: effect.writes };
                data.args
                    .iter()
                    .map(|&arg| through(arg, behavior))
                    .fold(Behavior::NONE, BitOr::bitor)
            }
        }
    }

    /// What the callees and deinits of `inst` do to `base` without being given its address.
    fn indirect(&self, inst: Inst, base: Base) -> Behavior {
        let data = &self.body[inst];
        let exposure = self.aliases.exposure(base);
        let holds = |value| self.aliases.may_hold(value, exposure);
        let is_counted =
            |index: usize| !self.module.types().is_trivial(self.body.ty(data.args[index]).object());
        let released = |index: usize| {
            let reaches = exposure == Exposure::Escaped || holds(data.args[index]);
            if is_counted(index) && reaches { Behavior::ANY } else { Behavior::NONE }
        };
        match data.op {
            _ if exposure == Exposure::Private => Behavior::NONE,
            Op::Apply | Op::TryApply(_) if exposure == Exposure::Escaped => {
                calls::on_escaped(self.module, self.body, inst, matches!(base, Base::Global(_)))
            }
            Op::Apply | Op::TryApply(_) => calls::arguments(self.module, self.body, inst)
                .filter(|argument| holds(argument.value))
                .map(|argument| argument.on_objects())
                .fold(Behavior::NONE, BitOr::bitor),
            Op::Store(StoreKind::Assign) | Op::Assign | Op::CopyAddr { init: false, .. } => {
                if bugs::ASSIGN_RUNS_NO_DEINIT.is_active() {
                    Behavior::NONE
                } else {
                    released(1)
                }
            }
            Op::DestroyValue | Op::Release(_) if bugs::RELEASE_TOUCHES_NOTHING.is_active() => {
                Behavior::NONE
            }
            Op::DestroyValue | Op::Release(_) | Op::DestroyAddr => released(0),
            Op::DeallocRef | Op::DeallocPartialRef | Op::DeallocBox => released(0),
            Op::Load(_) | Op::LoadBorrow | Op::LoadWeak { .. } | Op::FixLifetime => Behavior::NONE,
            Op::Store(_) | Op::StoreBorrow | Op::StoreWeak { .. } | Op::CopyAddr { .. } => {
                Behavior::NONE
            }
            Op::BeginAccess { .. } | Op::EndAccess | Op::DeallocStack => Behavior::NONE,
            // The operands of any other instruction have escaped.
            _ if exposure == Exposure::Escaped => {
                let effect = data.op.memory_effect();
                Behavior {
                    reads: effect.reads || effect.releases,
                    writes: effect.writes || effect.releases,
                }
            }
            _ => Behavior::NONE,
        }
    }
}

/// Whether there is any memory to which the instruction may do something.
#[inline]
pub(crate) fn concerns_memory(op: &Op) -> bool {
    matches!(op, Op::EndBorrow | Op::DebugValue) || op.memory_effect() != Default::default()
}

#[inline]
pub(crate) fn is_access_marker(op: &Op) -> bool {
    matches!(op, Op::BeginAccess { .. } | Op::EndAccess)
}

fn access_behavior(kind: AccessKind) -> Behavior {
    match kind {
        AccessKind::Read => Behavior::READ,
        AccessKind::Init => Behavior::WRITE,
        AccessKind::Modify | AccessKind::Deinit => Behavior::ANY,
    }
}
