//! The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy.

use crate::{Block, Body, Cfg, Inst, Value, ValueDef};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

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

    /// The preorder numbers of its blocks.
    pub(crate) fn numbers(self) -> Range<u32> {
        self.first..self.first + self.size
    }

    /// The same, without that of its root.
    pub(crate) fn descendants(self) -> Range<u32> {
        self.first + self.size.min(1)..self.first + self.size
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub(crate) parent: Option<Block>,
    pub(crate) subtree: Subtree,
}

/// A reachable block while the tree is built, at its rank in reverse postorder.
#[derive(Clone, Copy)]
struct Ranked {
    parent: u32,
    subtree: Subtree,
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
        let mut positions = vec![UNKNOWN; body.inst_slots()];
        for &block in body.blocks() {
            for (index, inst) in body.insts(block).iter().enumerate() {
                positions[inst.as_u32() as usize] = index as u32;
            }
        }
        Dominators { nodes: build_tree(cfg), positions }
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

/// Each block's place in the tree.
pub(crate) fn build_tree(cfg: &Cfg) -> Vec<Node> {
    let order = cfg.reverse_postorder();
    let unknown = Ranked { parent: UNKNOWN, subtree: Subtree::default(), next_child: 0 };
    let mut ranked: SmallVec<[Ranked; 32]> = smallvec![unknown; order.len()];
    let ranked = ranked.as_mut_slice();
    ranked[0].parent = 0;
    // The first sweep cannot follow back edges. They matter only in a loop with several entries,
    // and following them costs the loop's length for each one, so a quick test comes first.
    let mut back_edges = SmallVec::<[(usize, usize); 8]>::new();
    sweep(cfg, ranked, |from, to| back_edges.push((from, to)));
    number_subtrees(ranked);
    let agrees = |&(from, to): &(usize, usize)| {
        ranked[ranked[to].parent as usize].subtree.contains(ranked[from].subtree)
    };
    if !back_edges.iter().all(agrees) {
        while sweep(cfg, ranked, |_, _| {}) {}
        number_subtrees(ranked);
    }
    let mut nodes = vec![Node::default(); cfg.block_slots()];
    for (rank, (block, &Ranked { parent, subtree, .. })) in order.iter().zip(&*ranked).enumerate() {
        let parent = (rank > 0).then_some(order[parent as usize]);
        nodes[block.as_u32() as usize] = Node { parent, subtree };
    }
    nodes
}

/// Improves each block's immediate dominator, and says whether any changed. An edge from a block
/// that has none yet goes to `postpone`.
#[inline]
fn sweep(cfg: &Cfg, ranked: &mut [Ranked], mut postpone: impl FnMut(usize, usize)) -> bool {
    let mut changed = false;
    for (rank, &block) in cfg.reverse_postorder().iter().enumerate().skip(1) {
        let mut common = UNKNOWN;
        // Last to first, so that many early exits to one block climb the tree only once.
        for from in cfg.predecessors(block).iter().rev().filter_map(|&from| cfg.rank(from)) {
            if ranked[from].parent == UNKNOWN {
                postpone(from, rank);
            } else {
                common = common_ancestor(ranked, from as u32, common);
            }
        }
        changed |= std::mem::replace(&mut ranked[rank].parent, common) != common;
    }
    changed
}

fn number_subtrees(ranked: &mut [Ranked]) {
    ranked.iter_mut().for_each(|node| node.subtree.size = 1);
    for rank in (1..ranked.len()).rev() {
        ranked[ranked[rank].parent as usize].subtree.size += ranked[rank].subtree.size;
    }
    ranked[0].next_child = 1;
    for rank in 1..ranked.len() {
        let parent = ranked[rank].parent as usize;
        let first = ranked[parent].next_child;
        ranked[parent].next_child += ranked[rank].subtree.size;
        (ranked[rank].subtree.first, ranked[rank].next_child) = (first, first + 1);
    }
}

#[inline]
fn common_ancestor(ranked: &[Ranked], mut a: u32, mut b: u32) -> u32 {
    while a != b && b != UNKNOWN {
        if a > b { a = ranked[a as usize].parent } else { b = ranked[b as usize].parent }
    }
    a
}

#[cfg(test)]
mod tests {
    use crate::test_graphs::{random_graphs, reached};

    #[test]
    fn a_block_dominates_those_that_cannot_be_reached_without_it() {
        for (seed, body) in random_graphs().enumerate() {
            let reachable = body.cfg().reverse_postorder();
            for &a in reachable {
                let onward = |at| if at == a { Vec::new() } else { body.successors(at).to_vec() };
                let without = reached(&[body.entry()], onward);
                for &b in reachable {
                    let dominates = a == b || !without.contains(&b);
                    assert_eq!(body.dominators().dominates(a, b), dominates, "{seed}");
                }
            }
        }
    }
}
