//! The control-flow graph of a body.

use crate::sparse_cfg::Chains;
use crate::{Block, Body, Op};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::OnceLock;

const UNREACHABLE: u32 = u32::MAX;

#[derive(Clone, Debug)]
struct Node {
    /// Its parts of [`Cfg::edges`].
    successors: Range<u32>,
    predecessors: Range<u32>,
    rank: u32,
    dead_end: bool,
}

/// Predecessors, block order and dead ends.
#[derive(Clone, Debug)]
pub struct Cfg {
    nodes: Vec<Node>,
    /// Each edge's target, then each edge's source.
    edges: Vec<Block>,
    reverse_postorder: Vec<Block>,
    chains: OnceLock<Box<Chains>>,
}

impl Cfg {
    /// Computes the graph.
    pub fn new(body: &Body) -> Cfg {
        let blank =
            Node { successors: 0..0, predecessors: 0..0, rank: UNREACHABLE, dead_end: true };
        let mut cfg = Cfg {
            nodes: vec![blank; body.block_slots()],
            edges: Vec::with_capacity(4 * body.blocks().len()),
            reverse_postorder: Vec::with_capacity(body.blocks().len()),
            chains: OnceLock::new(),
        };
        let exits = cfg.list_successors(body);
        cfg.list_predecessors(body);
        cfg.order_blocks(body.entry());
        cfg.find_dead_ends(exits);
        cfg
    }

    /// The blocks that branch to `block`, once for each edge, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.part(&self.node(block).predecessors)
    }

    /// [`Body::successors`], without a look at the terminator.
    #[inline]
    #[doc(hidden)]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.part(&self.node(block).successors)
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

    pub(crate) fn block_slots(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn chains(&self) -> &Chains {
        self.chains.get_or_init(|| Box::new(Chains::new(self)))
    }

    #[inline]
    fn node(&self, block: Block) -> &Node {
        &self.nodes[block.as_u32() as usize]
    }

    fn node_mut(&mut self, block: Block) -> &mut Node {
        &mut self.nodes[block.as_u32() as usize]
    }

    #[inline]
    fn part(&self, edges: &Range<u32>) -> &[Block] {
        &self.edges[edges.start as usize..edges.end as usize]
    }

    /// Also counts each block's predecessors. Gives the blocks that leave the function.
    fn list_successors(&mut self, body: &Body) -> SmallVec<[Block; 16]> {
        let mut exits = SmallVec::new();
        for &block in body.blocks() {
            let Some(op) = body.insts(block).last().map(|&last| &body[last].op) else { continue };
            let start = self.edges.len() as u32;
            for &to in op.successors() {
                self.edges.push(to);
                self.node_mut(to).predecessors.end += 1;
            }
            self.node_mut(block).successors = start..self.edges.len() as u32;
            if op.successors().is_empty() && op.is_terminator() && !matches!(op, Op::Unreachable) {
                exits.push(block);
            }
        }
        exits
    }

    fn list_predecessors(&mut self, body: &Body) {
        let mut total = self.edges.len() as u32;
        for Node { predecessors, .. } in &mut self.nodes {
            total += std::mem::replace(predecessors, total..total).end;
        }
        self.edges.extend_from_within(..);
        for &from in body.blocks() {
            for edge in self.node(from).successors.clone() {
                let end =
                    &mut self.nodes[self.edges[edge as usize].as_u32() as usize].predecessors.end;
                self.edges[*end as usize] = from;
                *end += 1;
            }
        }
    }

    fn order_blocks(&mut self, entry: Block) {
        // Successors are visited last to first, so that the first one comes first in the order.
        let mut path: SmallVec<[(Block, Range<u32>); 16]> = SmallVec::new();
        let (mut block, mut unvisited) = (entry, self.node(entry).successors.clone());
        self.node_mut(entry).rank = 0;
        loop {
            if let Some(edge) = unvisited.next_back() {
                let next = self.edges[edge as usize];
                if std::mem::replace(&mut self.node_mut(next).rank, 0) == UNREACHABLE {
                    path.push((block, unvisited));
                    (block, unvisited) = (next, self.node(next).successors.clone());
                }
            } else {
                self.reverse_postorder.push(block);
                let Some(previous) = path.pop() else { break };
                (block, unvisited) = previous;
            }
        }
        self.reverse_postorder.reverse();
        for (rank, block) in self.reverse_postorder.iter().enumerate() {
            self.nodes[block.as_u32() as usize].rank = rank as u32;
        }
    }

    fn find_dead_ends(&mut self, mut leaving: SmallVec<[Block; 16]>) {
        leaving.iter().for_each(|&exit| self.node_mut(exit).dead_end = false);
        while let Some(block) = leaving.pop() {
            for edge in self.node(block).predecessors.clone() {
                let from = self.edges[edge as usize];
                if std::mem::replace(&mut self.node_mut(from).dead_end, false) {
                    leaving.push(from);
                }
            }
        }
    }
}
