//! The control-flow graph of a body.

use crate::{Block, Body, Op};
use smallvec::SmallVec;

const UNREACHABLE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// Where its part of [`Cfg::predecessors`] starts and ends.
    start: u32,
    end: u32,
    rank: u32,
    dead_end: bool,
}

/// Predecessors, block order and dead ends.
#[derive(Clone, Debug)]
pub struct Cfg {
    nodes: Vec<Node>,
    predecessors: Vec<Block>,
    reverse_postorder: Vec<Block>,
}

impl Cfg {
    /// Computes the graph.
    pub fn new(body: &Body) -> Cfg {
        let blank = Node { start: 0, end: 0, rank: UNREACHABLE, dead_end: true };
        let mut cfg = Cfg {
            nodes: vec![blank; body.block_slots()],
            predecessors: Vec::new(),
            reverse_postorder: Vec::with_capacity(body.blocks().len()),
        };
        cfg.list_predecessors(body);
        cfg.order_blocks(body);
        cfg.find_dead_ends(body);
        cfg
    }

    /// The blocks that branch to `block`, once for each edge, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let node = self.node(block);
        &self.predecessors[node.start as usize..node.end as usize]
    }

    /// The reachable blocks, each before its successors except along back edges.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The index of `block` in [`Cfg::reverse_postorder`], if it is reachable.
    #[inline]
    pub fn rank(&self, block: Block) -> Option<usize> {
        let rank = self.node(block).rank;
        (rank != UNREACHABLE).then_some(rank as usize)
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank(block).is_some()
    }

    /// Whether no path from `block` leaves the function.
    #[inline]
    pub fn is_dead_end(&self, block: Block) -> bool {
        self.node(block).dead_end
    }

    #[inline]
    fn node(&self, block: Block) -> &Node {
        &self.nodes[block.as_u32() as usize]
    }

    fn node_mut(&mut self, block: Block) -> &mut Node {
        &mut self.nodes[block.as_u32() as usize]
    }

    fn list_predecessors(&mut self, body: &Body) {
        let mut edges: SmallVec<[(Block, Block); 32]> = SmallVec::new();
        for &from in body.blocks() {
            body.successors(from).iter().for_each(|&to| edges.push((from, to)));
        }
        edges.iter().for_each(|&(_, to)| self.node_mut(to).end += 1);
        let mut total = 0;
        for node in &mut self.nodes {
            node.start = total;
            total += std::mem::replace(&mut node.end, total);
        }
        self.predecessors = vec![body.entry(); edges.len()];
        for &(from, to) in &edges {
            let end = &mut self.nodes[to.as_u32() as usize].end;
            self.predecessors[*end as usize] = from;
            *end += 1;
        }
    }

    fn order_blocks(&mut self, body: &Body) {
        // Successors are visited last to first, so that the first one comes first in the order.
        let visit = |block| (block, body.successors(block).iter().rev());
        let mut stack: SmallVec<[_; 16]> = smallvec::smallvec![visit(body.entry())];
        self.node_mut(body.entry()).rank = 0;
        while let Some((block, successors)) = stack.last_mut() {
            if let Some(&next) = successors.find(|&&next| !self.is_reachable(next)) {
                self.node_mut(next).rank = 0;
                stack.push(visit(next));
            } else {
                self.reverse_postorder.push(*block);
                stack.pop();
            }
        }
        self.reverse_postorder.reverse();
        for (rank, block) in self.reverse_postorder.iter().enumerate() {
            self.nodes[block.as_u32() as usize].rank = rank as u32;
        }
    }

    fn find_dead_ends(&mut self, body: &Body) {
        let exits = |&block: &Block| {
            let op = body.terminator(block).map(|inst| &body[inst].op);
            op.is_some_and(|op| op.successors().is_empty() && !matches!(op, Op::Unreachable))
        };
        let mut work: SmallVec<[Block; 16]> = body.blocks().iter().copied().filter(exits).collect();
        while let Some(block) = work.pop() {
            if std::mem::replace(&mut self.node_mut(block).dead_end, false) {
                self.predecessors(block).iter().for_each(|&from| work.push(from));
            }
        }
    }
}
