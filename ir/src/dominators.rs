//! The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy.

use crate::{Block, Body, Cfg, Inst, Value, ValueDef};
use smallvec::{SmallVec, smallvec};

/// A block's part of the tree: a run of preorder numbers that starts with the block's own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Subtree {
    first: u32,
    /// 0 for an unreachable block.
    size: u32,
}

impl Subtree {
    /// Whether its root dominates that of `other`, which must be reachable.
    #[inline]
    pub(crate) fn contains(self, other: Subtree) -> bool {
        other.first.wrapping_sub(self.first) < self.size
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: Option<Block>,
    subtree: Subtree,
}

/// A reachable block while the tree is built, at its rank in reverse postorder.
#[derive(Clone, Copy)]
struct Ranked {
    parent: u32,
    size: u32,
    /// The preorder number of its next child.
    next_child: u32,
}

const UNKNOWN: u32 = u32::MAX;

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
        let mut ranked: SmallVec<[Ranked; 32]> =
            smallvec![Ranked { parent: UNKNOWN, size: 1, next_child: 1 }; order.len()];
        let ranked = ranked.as_mut_slice();
        find_parents(cfg, ranked);
        for rank in (1..ranked.len()).rev() {
            ranked[ranked[rank].parent as usize].size += ranked[rank].size;
        }
        let mut nodes = vec![Node::default(); body.block_slots()];
        nodes[order[0].as_u32() as usize].subtree.size = ranked[0].size;
        for (rank, block) in order.iter().enumerate().skip(1) {
            let (parent, size) = (ranked[rank].parent as usize, ranked[rank].size);
            let first = ranked[parent].next_child;
            ranked[parent].next_child += size;
            ranked[rank].next_child = first + 1;
            nodes[block.as_u32() as usize] =
                Node { parent: Some(order[parent]), subtree: Subtree { first, size } };
        }
        let mut positions = vec![UNKNOWN; body.inst_slots()];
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
        self.subtree(b).size > 0 && self.subtree(a).contains(self.subtree(b))
    }

    #[inline]
    pub(crate) fn subtree(&self, block: Block) -> Subtree {
        self.nodes[block.as_u32() as usize].subtree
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

/// Sets each block's immediate dominator.
fn find_parents(cfg: &Cfg, ranked: &mut [Ranked]) {
    ranked[0].parent = 0;
    loop {
        let (mut changed, mut loops) = (false, false);
        for (rank, &block) in cfg.reverse_postorder().iter().enumerate().skip(1) {
            let mut common = UNKNOWN;
            for from in cfg.predecessors(block).iter().filter_map(|&from| cfg.rank(from)) {
                loops |= from >= rank;
                if ranked[from].parent != UNKNOWN {
                    common = common_ancestor(ranked, from as u32, common);
                }
            }
            changed |= std::mem::replace(&mut ranked[rank].parent, common) != common;
        }
        // Without a loop, one sweep has seen every block after all its predecessors.
        if !(changed && loops) {
            return;
        }
    }
}

#[inline]
fn common_ancestor(ranked: &[Ranked], mut a: u32, mut b: u32) -> u32 {
    while a != b && b != UNKNOWN {
        if a > b { a = ranked[a as usize].parent } else { b = ranked[b as usize].parent }
    }
    a
}
