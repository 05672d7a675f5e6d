//! The backward search from a load for the instructions that already have its value.

use super::MAX_INSTRUCTIONS_SEARCHED;
use crate::analysis::access_path::{MemberPath, member_path};
use crate::analysis::barriers::DynamicAccesses;
use crate::analysis::memory::{Behavior, Location, MemoryBehavior};
use crate::util::BitSet;
use outlive_ir::{Block, Body, Cfg, Inst, LoadKind, Op, Type, Types, Value};
use smallvec::{SmallVec, smallvec};

/// A load or store that has the wanted value, as the member at `path` of `value`.
pub(super) struct Source {
    pub(super) inst: Inst,
    pub(super) value: Value,
    pub(super) path: MemberPath,
}

/// A value that is known on every path to a load.
#[derive(Default)]
pub(super) struct Available {
    /// The last source on each path.
    pub(super) sources: SmallVec<[Source; 2]>,
    /// Whether the only source is earlier in the load's own block.
    pub(super) is_local: bool,
    /// Where control can leave the paths from the sources to the load. Only for an owned value.
    pub(super) exits: SmallVec<[Block; 2]>,
}

pub(super) enum Unavailable {
    /// Something writes a part of the location, so its members may fare better.
    Partly,
    Wholly,
}

/// What a search is for: `location`, of type `ty`, as the instruction at `index` of `block` sees it.
pub(super) struct Wanted {
    pub(super) block: Block,
    pub(super) index: usize,
    pub(super) location: Location,
    pub(super) ty: Type,
}

pub(super) struct Search<'a> {
    pub(super) types: &'a Types,
    pub(super) body: &'a Body,
    pub(super) cfg: &'a Cfg,
    pub(super) memory: &'a MemoryBehavior<'a>,
    pub(super) accesses: DynamicAccesses<'a>,
}

impl Search<'_> {
    pub(super) fn find(&self, wanted: &Wanted) -> Result<Available, Unavailable> {
        let Search { body, cfg, .. } = *self;
        let load = body.insts(wanted.block)[wanted.index];
        let is_take = body[load].op == Op::Load(LoadKind::Take);
        let is_owned = body.has_ownership && !self.types.is_trivial(wanted.ty);
        let mut available = Available::default();
        let mut budget = MAX_INSTRUCTIONS_SEARCHED;
        let mut live_in = BitSet::empty(body.block_slots());
        let mut live_out = live_in.clone();
        let mut work: SmallVec<[_; 8]> = smallvec![(wanted.block, wanted.index)];
        'blocks: while let Some((block, end)) = work.pop() {
            for &inst in body.insts(block)[..end].iter().rev() {
                budget = budget.checked_sub(1).ok_or(Unavailable::Wholly)?;
                // Around a loop, a value that nobody consumes is simply still there.
                if inst == load && !is_owned {
                    continue 'blocks;
                }
                if let Some(source) = self.inspect(inst, wanted, is_take)? {
                    available.is_local = (block, end) == (wanted.block, wanted.index);
                    available.sources.push(source);
                    continue 'blocks;
                }
            }
            if block == body.entry() {
                return Err(Unavailable::Wholly);
            }
            live_in.insert(block.as_u32() as usize);
            let sources = cfg
                .predecessors(block)
                .iter()
                .filter(|&&from| cfg.is_reachable(from) && live_out.insert(from.as_u32() as usize));
            work.extend(sources.map(|&from| (from, body.insts(from).len())));
        }
        if is_owned {
            let successors =
                live_out.iter().flat_map(|block| body.successors(Block::from_u32(block as u32)));
            available.exits.extend(
                successors.copied().filter(|next| !live_in.contains(next.as_u32() as usize)),
            );
        }
        // An exit needs a block of its own for a destroy. After a take it would find memory empty.
        let takes_destroy = |&exit: &Block| {
            cfg.predecessors(exit).len() == 1 && !self.accesses.is_open_on_entry(exit)
        };
        if !available.exits.iter().all(|exit| !is_take && takes_destroy(exit)) {
            return Err(Unavailable::Wholly);
        }
        Ok(available)
    }

    /// `inst` as a source, or none if the search can go on past it.
    fn inspect(
        &self,
        inst: Inst,
        wanted: &Wanted,
        is_take: bool,
    ) -> Result<Option<Source>, Unavailable> {
        let Search { body, memory, .. } = *self;
        let data = &body[inst];
        let accessed = match data.op {
            Op::Store(_) => Some((data.args[1], data.args[0])),
            Op::Load(LoadKind::Take) => None,
            Op::Load(_) | Op::LoadBorrow if !is_take => {
                body.result(inst).map(|value| (data.args[0], value))
            }
            _ => None,
        };
        let own = &wanted.location.path;
        if let Some((address, value)) = accessed
            && let Some(other) = memory.aliases().path(address).filter(|other| other.contains(own))
            && let Some(path) =
                member_path(self.types, body.ty(value), own.offset - other.offset, wanted.ty)
            && (path.is_empty() || !is_take)
        {
            return Ok(Some(Source { inst, value, path }));
        }
        // Forwarding a take also removes the store, so nothing may look at the memory in between.
        let is_obstacle = if is_take {
            memory.behavior(inst, &wanted.location) != Behavior::NONE
        } else {
            memory.may_change(inst, &wanted.location)
        };
        if !is_obstacle {
            return Ok(None);
        }
        let mut operands = data.args.iter().filter_map(|&arg| memory.aliases().path(arg));
        let is_partial = operands.any(|other| own.contains(other) && other.size < own.size);
        Err(if is_partial && !is_take { Unavailable::Partly } else { Unavailable::Wholly })
    }
}
