//! `dead-store-elimination`: removes a store that is overwritten or deallocated on every path
//! before anything reads it. A store of an aggregate loses just its dead members.
//!
//! Only stores that transfer no ownership can be dead: any other is read by whatever destroys it.

use super::{MAX_DEPTH, MAX_INSTRUCTIONS_SEARCHED, MAX_MEMBERS};
use crate::analysis::access_path::{AccessPath, Base, MemberPath};
use crate::analysis::memory::{Location, MemoryBehavior, concerns_memory, is_access_marker};
use crate::util::{Subject, for_each_body};
use crate::{Diagnostic, Pass};
use outlive_ir::{
    Block, Body, Contract, Form, Inst, Module, Op, Stage, StoreKind, Type, Types, ValueDef,
};
use smallvec::{SmallVec, smallvec};

pub(super) struct DeadStoreElimination;

impl Pass for DeadStoreElimination {
    fn name(&self) -> &str {
        "dead-store-elimination"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn forms(&self) -> &[Form] {
        super::FORMS
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(module.stage != Stage::Raw && for_each_body(module, eliminate_stores))
    }
}

/// One bit for each scalar of a store. The last bit stands for all the scalars from there on.
type Scalars = u64;

fn scalars(start: u32, end: u32) -> Scalars {
    let below = |count: u32| Scalars::MAX.checked_shl(count).map_or(Scalars::MAX, |rest| !rest);
    if start < end { below(end) & !below(start.min(Scalars::BITS - 1)) } else { 0 }
}

fn is_candidate(op: &Op) -> bool {
    matches!(op, Op::Store(StoreKind::Plain | StoreKind::Trivial))
}

fn eliminate_stores(subject: &mut Subject) {
    let (module, body) = (subject.module, subject.original);
    if !body.all_insts().any(|inst| is_candidate(&body[inst].op)) {
        return;
    }
    let types = module.types();
    let cfg = body.cfg();
    let memory = MemoryBehavior::new(module, subject.function, cfg);
    let mut search = Search { body, memory: &memory, entered: vec![(None, 0); body.block_slots()] };
    let mut reduced = Vec::new();
    for &block in cfg.reverse_postorder() {
        for (index, &store) in body.insts(block).iter().enumerate() {
            if is_candidate(&body[store].op)
                && let Some(location) = memory.location(body[store].args[1])
                && location.path.size > 0
            {
                let live = search.live_scalars(block, index, &location);
                let ty = body.ty(location.address).object();
                let can_split =
                    location.path.is_exact && (!body.has_ownership || types.is_trivial(ty));
                let mut kept = Vec::new();
                if live == 0
                    || (can_split
                        && live_members(types, ty, 0, live, &mut MemberPath::new(), &mut kept))
                {
                    reduced.push((store, kept));
                }
            }
        }
    }
    if reduced.is_empty() {
        return;
    }
    let mut rewriter = subject.rewrite();
    for (store, kept) in reduced {
        let data = &body[store];
        let mut cursor = rewriter.before(store);
        for path in kept {
            let value = cursor.extract(data.args[0], &path);
            let address = path
                .iter()
                .fold(data.args[1], |outer, &index| cursor.value(Op::ElementAddr(index), &[outer]));
            cursor.inst(data.op.clone(), &[value, address]);
        }
        rewriter.remove(store);
    }
    rewriter.finish();
}

/// Adds to `kept` the members that cover the `live` scalars of the `ty` at `offset` and `path`.
/// Returns whether that leaves anything out.
fn live_members(
    types: &Types,
    ty: Type,
    offset: u32,
    live: Scalars,
    path: &mut MemberPath,
    kept: &mut Vec<MemberPath>,
) -> bool {
    let own = scalars(offset, offset + types.size(ty));
    if own != 0 && live & own == 0 {
        return true;
    }
    let members = types.members(ty);
    let mut drops = false;
    let before = kept.len();
    if live & own != own
        && types.is_aggregate(ty)
        && members.len() <= MAX_MEMBERS
        && path.len() < MAX_DEPTH
    {
        for (member, index) in members.iter().zip(0..) {
            path.push(index);
            drops |= live_members(types, member.ty, offset + member.offset, live, path, kept);
            path.pop();
        }
    }
    if !drops {
        kept.truncate(before);
        kept.push(path.clone());
    }
    drops
}

struct Search<'a> {
    body: &'a Body,
    memory: &'a MemoryBehavior<'a>,
    /// For each block, the last store whose search entered it, and with which scalars.
    entered: Vec<(Option<Inst>, Scalars)>,
}

impl Search<'_> {
    /// The scalars of the store at `index` of `block` that may be read.
    fn live_scalars(&mut self, block: Block, index: usize, location: &Location) -> Scalars {
        let body = self.body;
        let store = Some(body.insts(block)[index]);
        let all = scalars(0, location.path.size);
        // Past its definition, in the next round of a loop, the base names other storage.
        let rebinding = match location.path.base {
            Base::Member { object: value, .. } | Base::Unknown(value) => body.def(value),
            _ => ValueDef::Undef,
        };
        let mut live = 0;
        let mut budget = MAX_INSTRUCTIONS_SEARCHED;
        let mut work: SmallVec<[_; 8]> = smallvec![(block, index + 1, all)];
        'paths: while let Some((block, start, mut pending)) = work.pop() {
            for &inst in &body.insts(block)[start..] {
                if budget == 0 {
                    return all;
                }
                budget -= 1;
                if rebinding == ValueDef::Result(inst) {
                    live |= pending;
                } else if concerns_memory(&body[inst].op) {
                    live |= pending & self.read_by(inst, location);
                    pending &= !self.overwritten_by(inst, &location.path);
                }
                pending &= !live;
                if pending == 0 {
                    continue 'paths;
                }
            }
            if body.successors(block).is_empty() && !matches!(location.path.base, Base::Stack(_)) {
                live |= pending;
            }
            for &next in body.successors(block) {
                if rebinding == ValueDef::Param(next) {
                    live |= pending;
                }
                let entered = &mut self.entered[next.as_u32() as usize];
                let seen = if entered.0 == store { entered.1 } else { 0 };
                *entered = (store, seen | pending);
                if pending & !seen != 0 {
                    work.push((next, 0, pending & !seen));
                }
            }
        }
        live
    }

    fn read_by(&self, inst: Inst, location: &Location) -> Scalars {
        let data = &self.body[inst];
        if is_access_marker(&data.op) || !self.memory.behavior(inst, location).reads {
            return 0;
        }
        let own = &location.path;
        match data.op {
            Op::Load(_) | Op::LoadBorrow if own.is_exact => {
                let other = self.memory.aliases().path(data.args[0]);
                other
                    .filter(|other| other.base == own.base)
                    .map_or(Scalars::MAX, |other| shared_scalars(own, other))
            }
            _ => Scalars::MAX,
        }
    }

    fn overwritten_by(&self, inst: Inst, own: &AccessPath) -> Scalars {
        let data = &self.body[inst];
        let address = match data.op {
            Op::Store(_) | Op::CopyAddr { .. } => data.args[1],
            Op::DeallocStack => data.args[0],
            _ => return 0,
        };
        match self.memory.aliases().path(address) {
            Some(other) if other.contains(own) => Scalars::MAX,
            Some(other)
                if other.base == own.base
                    && other.is_exact
                    && own.is_exact
                    && own.size <= Scalars::BITS =>
            {
                shared_scalars(own, other)
            }
            _ => 0,
        }
    }
}

/// The scalars of `own` that lie in `other`, which has the same base.
fn shared_scalars(own: &AccessPath, other: &AccessPath) -> Scalars {
    let relative = |offset: u32| offset.saturating_sub(own.offset).min(own.size);
    scalars(relative(other.offset), relative(other.scalars().end))
}
