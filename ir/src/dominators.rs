//! The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy.

use crate::{Block, Body, Cfg, Inst, Value, ValueDef};

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: Option<Block>,
    /// The node's preorder number; its subtree follows it directly.
    first: u32,
    /// Blocks in its subtree; 0 for an unreachable block.
    size: u32,
}

/// Which blocks and instructions dominate which. Unreachable blocks take no part.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    positions: Vec<u32>,
}

impl Dominators {
    /// Computes the tree.
    pub fn new(body: &Body, cfg: &Cfg) -> Dominators {
        let order = cfg.reverse_postorder();
        let parents = immediate_dominators(cfg);
        let slot = |rank: usize| order[rank].as_u32() as usize;
        let mut nodes = vec![Node::default(); body.block_slots()];
        for rank in (0..order.len()).rev() {
            nodes[slot(rank)].size += 1;
            if rank > 0 {
                nodes[slot(rank)].parent = Some(order[parents[rank]]);
                nodes[slot(parents[rank])].size += nodes[slot(rank)].size;
            }
        }
        let mut next_child = vec![1; order.len()];
        for rank in 1..order.len() {
            let first = next_child[parents[rank]];
            next_child[parents[rank]] += nodes[slot(rank)].size;
            next_child[rank] = first + 1;
            nodes[slot(rank)].first = first;
        }
        let mut positions = vec![0; body.inst_slots()];
        for &block in body.blocks() {
            for (index, inst) in body.insts(block).iter().enumerate() {
                positions[inst.as_u32() as usize] = index as u32;
            }
        }
        Dominators { nodes, positions }
    }

    /// The immediate dominator of `block`.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block.as_u32() as usize].parent
    }

    /// Whether every path to `b` goes through `a`. A reachable block dominates itself.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (a, b) = (self.nodes[a.as_u32() as usize], self.nodes[b.as_u32() as usize]);
        b.size > 0 && b.first.wrapping_sub(a.first) < a.size
    }

    /// The index of `inst` in its block when this table was computed.
    #[inline]
    #[doc(hidden)]
    pub fn position(&self, inst: Inst) -> usize {
        self.positions[inst.as_u32() as usize] as usize
    }

    /// Whether every path to `b` has executed `a` before.
    #[inline]
    pub fn precedes(&self, body: &Body, a: Inst, b: Inst) -> bool {
        match (body.block_of(a), body.block_of(b)) {
            (Some(x), Some(y)) if x == y => self.position(a) < self.position(b),
            (Some(x), Some(y)) => self.dominates(x, y),
            _ => false,
        }
    }

    /// Whether `value` is defined on every path to `user`.
    #[inline]
    pub fn is_available(&self, body: &Body, value: Value, user: Inst) -> bool {
        match body.def(value) {
            ValueDef::Result(def) => self.precedes(body, def, user),
            ValueDef::Param(block) => {
                body.block_of(user).is_some_and(|at| self.dominates(block, at))
            }
            ValueDef::Undef => true,
        }
    }
}

/// Each reachable block's immediate dominator, both as ranks in reverse postorder.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let order = cfg.reverse_postorder();
    let mut parents = vec![UNKNOWN; order.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let ranks = cfg.predecessors(block).iter().filter_map(|&from| cfg.rank(from));
            let common = ranks.filter(|&from| parents[from] != UNKNOWN).reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = parents[a] } else { b = parents[b] }
                }
                a
            });
            let parent = common.unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], parent) != parent;
        }
    }
    parents
}
