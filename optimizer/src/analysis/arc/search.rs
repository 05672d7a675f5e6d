//! The backward search for what an operation depends on.

use super::bugs::{
    FUSES_ACROSS_POOLS, LOOP_REPEATS_DEPENDENCE, POOL_IS_NO_BOUNDARY, POST_DOMINANCE_UNCHECKED,
};
use super::{ArcAnalysis, ArcClass};
use outlive_ir::{Block, Inst, Value, ValueDef};
use smallvec::SmallVec;

/// A search gives up after this many instructions, which keeps passes linear.
const SEARCH_LIMIT: usize = 200;

/// What an operation on an object must not be moved or merged across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dependence {
    /// Anything that needs the object alive.
    NeedsPositiveCount,
    /// The start or end of an autorelease pool.
    PoolBoundary,
    /// Anything that can retain or release the object.
    CanChangeCount,
    /// For fusing into `retainAutorelease`: a retain of the object, or a pool boundary.
    RetainAutorelease,
    /// For fusing into `retainAutoreleaseReturnValue`: a retain of the object, or an interruption.
    RetainAutoreleaseRv,
    /// Anything that interrupts the hand-over of a returned object.
    RetainRv,
}

/// Where the paths that lead to an instruction end when followed backwards.
#[derive(Debug, Default)]
pub(crate) struct Dependencies {
    /// The nearest dependence on each path that has one.
    pub insts: SmallVec<[Inst; 2]>,
    /// Some path has none back to the function's entry, or to the block that has the value as an
    /// argument.
    pub reaches_entry: bool,
    /// Some dependence can run without the start running next, or the start twice in a row.
    pub not_post_dominated: bool,
}

impl Dependencies {
    /// The dependences, if each run of the start pairs up with exactly one run of one of them.
    pub(crate) fn partners(&self) -> Option<&[Inst]> {
        (!self.reaches_entry && !self.not_post_dominated && !self.insts.is_empty())
            .then_some(&self.insts)
    }

    /// The one instruction that the start pairs up with.
    pub(crate) fn partner(&self) -> Option<Inst> {
        self.partners().filter(|partners| partners.len() == 1).map(|partners| partners[0])
    }
}

impl ArcAnalysis<'_> {
    /// Whether `inst` is a dependence of this kind for an operation on `root`.
    pub(crate) fn depends(&self, kind: Dependence, inst: Inst, root: Value) -> bool {
        let class = self.class(inst);
        let retains_it = || class.is_retain() && self.root(self.operand(inst)) == root;
        match kind {
            Dependence::NeedsPositiveCount => self.can_use(inst, root),
            Dependence::PoolBoundary => {
                class.is_pool_boundary() && !POOL_IS_NO_BOUNDARY.is_active()
            }
            Dependence::CanChangeCount => self.can_alter_count(inst, root),
            Dependence::RetainAutorelease => {
                retains_it() || (class.is_pool_boundary() && !FUSES_ACROSS_POOLS.is_active())
            }
            Dependence::RetainAutoreleaseRv => retains_it() || class.interrupts_return_value(),
            Dependence::RetainRv => class.interrupts_return_value(),
        }
    }

    /// The dependences of this kind in front of `start`, an operation on `root`.
    pub(crate) fn find(&self, kind: Dependence, start: Inst, root: Value) -> Dependencies {
        self.search(start, root, |inst| self.depends(kind, inst, root))
    }

    /// Walks up from `start`, and stops each path at a barrier or at the definition of `root`.
    pub(crate) fn search(
        &self,
        start: Inst,
        root: Value,
        is_barrier: impl Fn(Inst) -> bool,
    ) -> Dependencies {
        let mut found = Dependencies::default();
        let Some(home) = self.body.block_of(start) else { return found };
        let mut work: SmallVec<[(Block, usize); 8]> =
            smallvec::smallvec![(home, self.position(start))];
        // Blocks that were entered from their end, and blocks that were left through their top.
        let mut entered: SmallVec<[Block; 8]> = SmallVec::new();
        let mut crossed: SmallVec<[Block; 8]> = SmallVec::new();
        let mut budget = SEARCH_LIMIT;
        while let Some((block, end)) = work.pop() {
            let mut above = self.body.insts(block)[..end].iter().rev();
            let stop = above.find(|&&inst| {
                budget = budget.saturating_sub(1);
                budget == 0
                    || inst == start
                    || self.body.def(root) == ValueDef::Result(inst)
                    || (self.class(inst) != ArcClass::None && is_barrier(inst))
            });
            match stop {
                Some(&inst) if budget == 0 || inst == start => {
                    found.not_post_dominated = true;
                    return found;
                }
                Some(&inst) if !found.insts.contains(&inst) => found.insts.push(inst),
                Some(_) => {}
                None if block == self.body.entry()
                    || self.body.def(root) == ValueDef::Param(block) =>
                {
                    found.reaches_entry = true;
                }
                None => {
                    crossed.push(block);
                    for &from in self.cfg.predecessors(block) {
                        if self.cfg.is_reachable(from) && !entered.contains(&from) {
                            entered.push(from);
                            work.push((from, self.body.insts(from).len()));
                        }
                    }
                }
            }
        }
        // It is not enough for a successor to have been visited: if the search stopped inside it,
        // going there runs a dependence a second time, as the back edge of a loop does.
        let leads_on = |next: &Block| {
            crossed.contains(next)
                || (LOOP_REPEATS_DEPENDENCE.is_active() && entered.contains(next))
        };
        let stays_inside =
            entered.iter().all(|&block| self.body.successors(block).iter().all(leads_on));
        found.not_post_dominated = !stays_inside && !POST_DOMINANCE_UNCHECKED.is_active();
        found
    }
}
