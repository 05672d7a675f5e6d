//! The instructions that the end of a lifetime must not be moved above.

use super::facts::Facts;
use super::liveness::Liveness;
use crate::util::BitSet;
use cranelift_entity::packed_option::PackedOption;
use outlive_ir::{
    Block, Body, Cfg, Definition, Effects, Enforcement, Inst, Module, Op, SparseCfg, Value,
};
use smallvec::SmallVec;
use std::cell::OnceCell;

/// Whether `inst` may be or contain an event, at which lifetimes are judged: a deinit barrier, or a
/// call that the outside world can observe.
pub(crate) fn is_event(module: &Module, body: &Body, inst: Inst) -> bool {
    let data = &body[inst];
    match data.op {
        Op::Apply | Op::TryApply(_) => match external_effects(module, body, inst) {
            Some(Effects::Listed { global, .. }) => {
                global.write || global.destroy || global.deinit_barrier
            }
            _ => true,
        },
        Op::LoadWeak { .. } | Op::StrongCopyUnowned => true,
        // A deinit is no event.
        Op::DestroyValue | Op::Release(_) | Op::DeallocPartialRef => false,
        Op::Load(_) | Op::LoadBorrow | Op::DestroyAddr => is_in_global(body, data.args[0]),
        Op::Store(_) | Op::StoreWeak { .. } | Op::Assign => is_in_global(body, data.args[1]),
        Op::CopyAddr { .. } => data.args.iter().any(|&address| is_in_global(body, address)),
        ref other => other.memory_effect().releases,
    }
}

/// `address` must be defined in a reachable block.
fn is_in_global(body: &Body, mut address: Value) -> bool {
    while let Some(def) = body.def_inst(address).map(|def| &body[def]) {
        match def.op {
            Op::GlobalAddr(_) => return true,
            Op::ElementAddr(_) | Op::IndexAddr | Op::BeginAccess { .. } => address = def.args[0],
            _ => break,
        }
    }
    false
}

/// Whether `inst` begins an access that a deinit could conflict with.
fn begins_dynamic_access(body: &Body, inst: Inst) -> bool {
    matches!(
        body[inst].op,
        Op::BeginAccess { enforcement: Enforcement::Dynamic | Enforcement::DynamicUntracked, .. }
    )
}

/// Whether `inst` ends such an access.
pub(crate) fn ends_dynamic_access(body: &Body, inst: Inst) -> bool {
    body[inst].op == Op::EndAccess
        && body.def_inst(body[inst].args[0]).is_some_and(|def| begins_dynamic_access(body, def))
}

/// The places at which some dynamic access may be open. No pass may add a release there: a later
/// one could make it the last, and the deinit could conflict with the access.
pub(crate) struct DynamicAccesses<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
    inside: OnceCell<BitSet>,
}

impl<'a> DynamicAccesses<'a> {
    pub(crate) fn new(body: &'a Body, cfg: &'a Cfg) -> DynamicAccesses<'a> {
        DynamicAccesses { body, cfg, inside: OnceCell::new() }
    }

    pub(crate) fn is_open_before(&self, inst: Inst) -> bool {
        let inside = self.inside.get_or_init(|| in_dynamic_accesses(self.body, self.cfg));
        inside.contains(inst.as_u32() as usize)
    }

    pub(crate) fn is_open_on_entry(&self, block: Block) -> bool {
        self.is_open_before(self.body.insts(block)[0])
    }
}

fn in_dynamic_accesses(body: &Body, cfg: &Cfg) -> BitSet {
    let mut inside = BitSet::empty(body.inst_slots());
    let mut open_on_entry = vec![0usize; body.block_slots()];
    for &block in cfg.reverse_postorder() {
        let mut open = open_on_entry[block.as_u32() as usize];
        for &inst in body.insts(block) {
            if open > 0 {
                inside.insert(inst.as_u32() as usize);
            }
            open += usize::from(begins_dynamic_access(body, inst));
            open = open.saturating_sub(usize::from(ends_dynamic_access(body, inst)));
        }
        for next in body.successors(block) {
            let known = &mut open_on_entry[next.as_u32() as usize];
            *known = open.max(*known);
        }
    }
    inside
}

/// The effects of the callee, if `inst` calls an external function.
pub(crate) fn external_effects<'a>(
    module: &'a Module,
    body: &Body,
    inst: Inst,
) -> Option<&'a Effects> {
    let callee = &module.functions[body.callee(inst)?];
    matches!(callee.definition, Definition::External).then_some(&callee.effects)
}

/// A kind of instruction, indexed for searching backwards.
pub(crate) struct Barriers<'a> {
    facts: &'a Facts<'a>,
    /// For each instruction, the last barrier in its block up to and including it.
    latest: Vec<PackedOption<Inst>>,
    /// The dead ends from which a barrier can be reached.
    dead_ends: BitSet,
    /// With the blocks that have a barrier in focus.
    graph: SparseCfg<'a>,
}

impl<'a> Barriers<'a> {
    pub(crate) fn new(facts: &'a Facts<'a>, is_barrier: impl Fn(Inst) -> bool) -> Barriers<'a> {
        let Facts { body, cfg, .. } = facts;
        let mut latest = vec![PackedOption::default(); body.inst_slots()];
        let mut work: SmallVec<[Block; 8]> = SmallVec::new();
        for &block in cfg.reverse_postorder() {
            let mut last = None;
            for &inst in body.insts(block) {
                last = if is_barrier(inst) { Some(inst) } else { last };
                latest[inst.as_u32() as usize] = last.into();
            }
            work.extend(last.map(|_| block));
        }
        let mut graph = SparseCfg::new(cfg);
        graph.focus_on(work.iter().copied());
        let mut dead_ends = BitSet::empty(body.block_slots());
        while let Some(block) = work.pop() {
            if cfg.is_dead_end(block) && dead_ends.insert(block.as_u32() as usize) {
                work.extend_from_slice(cfg.predecessors(block));
            }
        }
        Barriers { facts, latest, dead_ends, graph }
    }

    /// Whether there is a barrier in a dead end.
    pub(crate) fn is_in_some_dead_end(&self) -> bool {
        !self.dead_ends.is_empty()
    }

    /// What a value must stay alive for if it is still to reach the barriers in the dead ends that
    /// it enters unconsumed. `lifetime` is its range up to its consuming uses.
    pub(crate) fn in_dead_ends(&self, lifetime: &Liveness) -> SmallVec<[Inst; 4]> {
        let exits = lifetime.dead_end_exits();
        let exits = exits.filter(|block| self.dead_ends.contains(block.as_u32() as usize));
        exits.map(|block| self.facts.body.insts(block)[0]).collect()
    }

    /// On each path from the start of `needed` to one of `ends`, the last barrier that `counts`,
    /// unless `needed` outlasts it anyway.
    pub(crate) fn last_before(
        &self,
        ends: impl Iterator<Item = Inst>,
        needed: &Liveness<'a>,
        counts: impl Fn(Inst) -> bool,
    ) -> SmallVec<[Inst; 4]> {
        let facts = self.facts;
        let start = needed.start();
        let mut found = SmallVec::new();
        let mut visited = BitSet::empty(facts.body.block_slots());
        let mut work: SmallVec<[Inst; 8]> = ends.collect();
        while let Some(end) = work.pop() {
            let block = facts.block(end);
            let is_after_start =
                |&inst: &Inst| block != start.block || facts.position(inst) >= start.index;
            let latest = self.latest[end.as_u32() as usize].expand();
            let mut barriers = std::iter::successors(latest, |&inst| self.before(block, inst))
                .take_while(is_after_start)
                .take_while(|&inst| !needed.continues_after(inst));
            if let Some(barrier) = barriers.find(|&inst| counts(inst)) {
                found.push(barrier);
            } else if !self.is_entered_alive(block, needed) {
                let sources = self.predecessors(block, needed).iter().copied();
                let fresh = sources.filter(|&from| {
                    facts.cfg.is_reachable(from) && visited.insert(from.as_u32() as usize)
                });
                work.extend(fresh.filter_map(|from| facts.body.terminator(from)));
            }
        }
        found
    }

    /// The predecessors of `block`, past any regions that have neither a barrier nor a user.
    fn predecessors(&self, block: Block, needed: &Liveness<'a>) -> &'a [Block] {
        let cfg = self.facts.cfg;
        match [&self.graph, needed.graph()].map(|graph| graph.predecessors(block)) {
            [one @ &[a], other @ &[b]] => {
                if cfg.rank(a) > cfg.rank(b) {
                    one
                } else {
                    other
                }
            }
            _ => cfg.predecessors(block),
        }
    }

    /// Whether everything that leads to `block` is before the definition or in `needed` already.
    fn is_entered_alive(&self, block: Block, needed: &Liveness) -> bool {
        block == needed.start().block || needed.contains(self.facts.body.insts(block)[0])
    }

    fn before(&self, block: Block, inst: Inst) -> Option<Inst> {
        let previous = self.facts.body.insts(block)[self.facts.position(inst).checked_sub(1)?];
        self.latest[previous.as_u32() as usize].expand()
    }
}
