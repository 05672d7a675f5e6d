//! The range from a value's definition to a chosen set of instructions.

use super::facts::Facts;
use outlive_ir::{Block, Inst, LeftOut, SparseCfg, Value};
use smallvec::SmallVec;

#[derive(Clone, Copy, Default)]
struct Mark {
    live_in: bool,
    live_out: bool,
    /// One more than the position of the last instruction in the range; 0 if there is none.
    end: u32,
    is_listed: bool,
}

/// A place just outside a live range: in front of the instruction at `index` of `block`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub(crate) block: Block,
    pub(crate) index: usize,
}

pub(crate) type Points = SmallVec<[Point; 4]>;

/// A live range. It is reused from value to value, at the cost of the blocks in the range alone,
/// without the regions that [`SparseCfg`] leaves out.
pub(crate) struct Liveness<'a> {
    facts: &'a Facts<'a>,
    graph: SparseCfg<'a>,
    /// If the graph is sparse: the instructions that the range was extended to, and the blocks
    /// within the range that have no marks.
    users: Vec<Inst>,
    left_out: LeftOut<'a>,
    marks: Vec<Mark>,
    blocks: SmallVec<[Block; 16]>,
    /// The point just after the definition.
    start: Point,
}

impl<'a> Liveness<'a> {
    pub(crate) fn new(facts: &'a Facts<'a>) -> Liveness<'a> {
        let marks = vec![Mark::default(); facts.body.block_slots()];
        let start = Point { block: facts.body.entry(), index: 0 };
        let (graph, left_out) = (SparseCfg::new(facts.cfg), LeftOut::default());
        Liveness {
            facts,
            graph,
            users: Vec::new(),
            left_out,
            marks,
            blocks: SmallVec::new(),
            start,
        }
    }

    /// Starts again, with a range that holds only the definition of `value`.
    pub(crate) fn reset(&mut self, value: Value) {
        let body = self.facts.body;
        let block = body.def_block(value).expect("the value is defined in a block");
        let index = body.def_inst(value).map_or(0, |def| self.facts.position(def) + 1);
        self.start = Point { block, index };
        self.users.clear();
        self.start_afresh();
    }

    /// The point just after the definition.
    pub(crate) fn start(&self) -> Point {
        self.start
    }

    /// Whether the definition dominates `inst`.
    pub(crate) fn can_reach(&self, inst: Inst) -> bool {
        let block = self.facts.block(inst);
        !self.is_before_start(block, self.facts.position(inst))
            && self.facts.dominators.dominates(self.start.block, block)
    }

    /// Extends the range to `insts`. Fails, and needs a reset, unless it can reach them all.
    pub(crate) fn extend(&mut self, insts: impl IntoIterator<Item = Inst>) -> Option<()> {
        if !self.graph.is_sparse() {
            return insts.into_iter().try_for_each(|inst| self.add(inst));
        }
        // A new user may lie in a region that was left out.
        self.users.extend(insts);
        self.start_afresh();
        (0..self.users.len()).try_for_each(|index| self.add(self.users[index]))?;
        let entered = self.blocks.iter().copied().filter(|&block| self.mark(block).live_in);
        self.left_out = self.graph.left_out_before(entered);
        Some(())
    }

    /// The graph in which the definition and the users are in focus.
    pub(crate) fn graph(&self) -> &SparseCfg<'a> {
        &self.graph
    }

    /// Whether the value is live when `inst` starts.
    pub(crate) fn contains(&self, inst: Inst) -> bool {
        self.reaches(self.facts.block(inst), self.facts.position(inst))
    }

    /// Whether the value is live when `inst`, which does not define it, has run.
    pub(crate) fn continues_after(&self, inst: Inst) -> bool {
        let (block, index) = (self.facts.block(inst), self.facts.position(inst));
        !self.is_before_start(block, index) && self.reaches(block, index + 1)
    }

    /// The blocks that control enters when it leaves the range along an edge.
    pub(crate) fn exits(&self) -> impl Iterator<Item = Block> {
        let live_out = self.blocks.iter().filter(|&&block| self.mark(block).live_out);
        let successors = live_out.flat_map(|&block| self.graph.successors(block));
        successors.copied().filter(|&next| !self.mark(next).live_in)
    }

    /// The dead ends that a value enters alive and is never consumed in, if this is the range up
    /// to its consuming uses.
    pub(crate) fn dead_end_exits(&self) -> impl Iterator<Item = Block> {
        self.exits().filter(|&block| self.facts.cfg.is_dead_end(block))
    }

    /// Where the value must be destroyed if it is to live for exactly this range. Nothing is needed
    /// in a dead end, or after an instruction that `consumes` it. Fails on a critical edge.
    pub(crate) fn boundary(&self, consumes: impl Fn(Inst) -> bool) -> Option<Points> {
        let Facts { body, cfg, .. } = self.facts;
        let mut entered: SmallVec<[Block; 4]> = self.exits().collect();
        let mut points = Points::new();
        for &block in self.blocks.iter().filter(|&&block| !self.mark(block).live_out) {
            let (insts, index) = (body.insts(block), self.mark(block).end as usize);
            let is_used = self.start != Point { block, index };
            if is_used && consumes(insts[index - 1]) {
                continue;
            }
            if index < insts.len() {
                points.push(Point { block, index });
            } else {
                entered.extend_from_slice(body.successors(block));
            }
        }
        for block in entered {
            if cfg.predecessors(block).len() > 1 && !cfg.is_dead_end(block) {
                return None;
            }
            points.push(Point { block, index: 0 });
        }
        points.retain(|point| !cfg.is_dead_end(point.block));
        Some(points)
    }

    fn start_afresh(&mut self) {
        for block in self.blocks.drain(..) {
            self.marks[block.as_u32() as usize] = Mark::default();
        }
        let Point { block, index } = self.start;
        self.mark_mut(block).end = index as u32;
        self.graph.focus_on(self.users.iter().map(|&inst| self.facts.block(inst)).chain([block]));
        self.left_out = LeftOut::default();
    }

    fn add(&mut self, inst: Inst) -> Option<()> {
        self.can_reach(inst).then_some(())?;
        let (block, index) = (self.facts.block(inst), self.facts.position(inst));
        let mark = self.mark_mut(block);
        mark.end = mark.end.max(index as u32 + 1);
        self.make_live_in(block);
        Some(())
    }

    fn reaches(&self, block: Block, index: usize) -> bool {
        let mark = self.mark(block);
        !self.is_before_start(block, index)
            && (mark.live_out || index < mark.end as usize || self.left_out.contains(block))
    }

    fn is_before_start(&self, block: Block, index: usize) -> bool {
        block == self.start.block && index < self.start.index
    }

    fn make_live_in(&mut self, block: Block) {
        let cfg = self.facts.cfg;
        let mut work: SmallVec<[Block; 16]> = smallvec::smallvec![block];
        while let Some(block) = work.pop() {
            if block == self.start.block
                || std::mem::replace(&mut self.mark_mut(block).live_in, true)
            {
                continue;
            }
            for &from in
                self.graph.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from))
            {
                self.mark_mut(from).live_out = true;
                work.push(from);
            }
        }
    }

    fn mark(&self, block: Block) -> Mark {
        self.marks[block.as_u32() as usize]
    }

    fn mark_mut(&mut self, block: Block) -> &mut Mark {
        let mark = &mut self.marks[block.as_u32() as usize];
        if !std::mem::replace(&mut mark.is_listed, true) {
            self.blocks.push(block);
        }
        mark
    }
}
