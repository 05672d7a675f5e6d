//! A view of the control-flow graph that leaves out the parts in which nothing of interest happens.
//!
//! An analysis that follows one value at a time through the blocks costs values times blocks. But
//! most blocks between a value's definition and its uses lie in *regions*: parts of the graph that
//! control enters only from one block and leaves only for one other, such as a whole `if` or loop.
//! To a value that a region does not mention, the region is as good as an edge.
//!
//! A region lies between a block and one that it dominates if the same edges leave the dominator
//! subtrees of both. Such blocks form *chains*, with a region between each and the next.

use crate::dominators::{Node, Subtree, build_tree};
use crate::{Block, Cfg};
use std::ops::Range;

/// In a graph of up to this many blocks, walking through a region costs less than finding it.
const MAX_DENSE_BLOCKS: usize = 48;

/// The graph with an edge in place of each run of regions that has none of the *focus* blocks.
///
/// A walk that starts at a focus block never comes to a block that is left out. No region holds a
/// dead end, a way out of the function, or the target of an edge from an unreachable block.
pub struct SparseCfg<'a> {
    cfg: &'a Cfg,
    /// None if the graph is shown as it is.
    chains: Option<&'a Chains>,
    /// The focus blocks' preorder numbers in the dominator tree, sorted.
    focus: Vec<u32>,
}

impl<'a> SparseCfg<'a> {
    /// A view that is ready for [`SparseCfg::focus_on`].
    #[inline]
    pub fn new(cfg: &'a Cfg) -> SparseCfg<'a> {
        let is_large = cfg.reverse_postorder().len() > MAX_DENSE_BLOCKS;
        SparseCfg { cfg, chains: is_large.then(|| cfg.chains()), focus: Vec::new() }
    }

    /// Whether it may leave out any blocks.
    #[inline]
    pub fn is_sparse(&self) -> bool {
        self.chains.is_some()
    }

    /// Makes `blocks` the ones that must not be left out.
    #[inline]
    pub fn focus_on(&mut self, blocks: impl IntoIterator<Item = Block>) {
        let Some(chains) = self.chains else { return };
        let reachable = blocks.into_iter().filter(|&block| self.cfg.is_reachable(block));
        self.focus.clear();
        self.focus.extend(reachable.map(|block| chains.link(block).subtree.numbers().start));
        self.focus.sort_unstable();
        self.focus.dedup();
    }

    /// [`Cfg::predecessors`], or else the block in front of the regions that are left out.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &'a [Block] {
        let skipped = self.chains.and_then(|chains| self.skip_backwards(chains, block));
        skipped.map_or_else(|| self.cfg.predecessors(block), std::slice::from_ref)
    }

    /// [`Cfg::successors`], or else the block behind the regions that are left out.
    #[inline]
    pub fn successors(&self, block: Block) -> &'a [Block] {
        let skipped = self.chains.and_then(|chains| self.skip_forwards(chains, block));
        skipped.map_or_else(|| self.cfg.successors(block), std::slice::from_ref)
    }

    /// The blocks that are left out between each of `blocks` and its predecessor.
    pub fn left_out_before(&self, blocks: impl IntoIterator<Item = Block>) -> LeftOut<'a> {
        let Some(chains) = self.chains else { return LeftOut::default() };
        let mut numbers = Vec::new();
        for block in blocks {
            if let Some(&from) = self.skip_backwards(chains, block) {
                let outer = chains.link(from).subtree.descendants();
                let inner = chains.link(block).subtree.numbers();
                numbers.extend([outer.start..inner.start, inner.end..outer.end]);
            }
        }
        numbers.retain(|range| !range.is_empty());
        numbers.sort_unstable_by_key(|range| range.start);
        LeftOut { chains: self.chains, numbers }
    }

    fn skip_backwards(&self, chains: &'a Chains, block: Block) -> Option<&'a Block> {
        let link = chains.link(block);
        let earlier = &chains.blocks[link.chain.start as usize..link.index as usize];
        let own = self.count(link.subtree.numbers());
        let has_more = |&from: &Block| self.count(chains.link(from).subtree.descendants()) > own;
        earlier.get(earlier.partition_point(has_more))
    }

    fn skip_forwards(&self, chains: &'a Chains, block: Block) -> Option<&'a Block> {
        let link = chains.link(block);
        let later = chains.blocks.get(link.index as usize + 1..link.chain.end as usize)?;
        let own = self.count(link.subtree.descendants());
        let has_all = |&to: &Block| self.count(chains.link(to).subtree.numbers()) == own;
        later[..later.partition_point(has_all)].last()
    }

    /// How many focus blocks have one of these preorder numbers.
    fn count(&self, numbers: Range<u32>) -> usize {
        let below = |bound: u32| self.focus.partition_point(|&number| number < bound);
        below(numbers.end) - below(numbers.start)
    }
}

/// Some of the blocks that a [`SparseCfg`] leaves out.
#[derive(Default)]
pub struct LeftOut<'a> {
    chains: Option<&'a Chains>,
    /// Their preorder numbers, sorted.
    numbers: Vec<Range<u32>>,
}

impl LeftOut<'_> {
    /// Whether `block` is one of them.
    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        self.chains.is_some_and(|chains| {
            // An unreachable block has the entry's number, and that is never left out.
            let number = chains.link(block).subtree.numbers().start;
            let index = self.numbers.partition_point(|range| range.end <= number);
            self.numbers.get(index).is_some_and(|range| range.contains(&number))
        })
    }
}

/// The chains of a graph. Each reachable block is in one, perhaps alone.
#[derive(Clone, Debug)]
pub(crate) struct Chains {
    /// Chain by chain, each block after those that dominate it.
    blocks: Vec<Block>,
    links: Vec<Link>,
}

/// A block's place in the dominator tree, and in [`Chains::blocks`].
#[derive(Clone, Debug, Default)]
struct Link {
    subtree: Subtree,
    chain: Range<u32>,
    index: u32,
}

impl Chains {
    pub(crate) fn new(cfg: &Cfg) -> Chains {
        let tree = build_tree(cfg);
        let exits = summarize_exits(cfg, &tree);
        let subtree = |block: Block| tree[slot(block)].subtree;
        let mut blocks = cfg.reverse_postorder().to_vec();
        blocks.sort_unstable_by_key(|&block| (exits[slot(block)], subtree(block).numbers().start));
        let is_linked = |&from: &Block, &to: &Block| {
            exits[slot(from)] == exits[slot(to)] && subtree(from).contains(subtree(to))
        };
        let mut links = vec![Link::default(); tree.len()];
        let mut chain = 0..0;
        for members in blocks.chunk_by(is_linked) {
            chain = chain.end..chain.end + members.len() as u32;
            for (index, &block) in chain.clone().zip(members) {
                links[slot(block)] = Link { subtree: subtree(block), chain: chain.clone(), index };
            }
        }
        Chains { blocks, links }
    }

    fn link(&self, block: Block) -> &Link {
        &self.links[slot(block)]
    }
}

/// The edges that leave a block's dominator subtree, or lead back to the block.
///
/// The two figures are no hash. An edge that leaves only the inner of two nested subtrees has a
/// deeper target than any that leaves only the outer one, so equal figures mean the same edges.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Exits {
    count: i64,
    /// The sum of their targets' depths in the tree.
    depths: i64,
}

impl Exits {
    fn add(&mut self, count: i64, depths: i64) {
        self.count += count;
        self.depths += depths;
    }
}

fn summarize_exits(cfg: &Cfg, tree: &[Node]) -> Vec<Exits> {
    let mut depths = vec![0; tree.len()];
    let mut exits = vec![Exits::default(); tree.len()];
    for &block in cfg.reverse_postorder() {
        // An edge to the outside, at depth 0, keeps its source out of every region.
        if cfg.successors(block).is_empty() || cfg.is_dead_end(block) {
            exits[slot(block)].add(1, 0);
        }
        let Some(parent) = tree[slot(block)].parent else { continue };
        let depth = depths[slot(parent)] + 1;
        depths[slot(block)] = depth;
        for &from in cfg.predecessors(block) {
            if cfg.is_reachable(from) {
                // It leaves each subtree from that of `from` up to, but not, that of `parent`.
                exits[slot(from)].add(1, depth);
                exits[slot(parent)].add(-1, -depth);
            } else {
                exits[slot(parent)].add(1, 0);
            }
        }
    }
    for &block in cfg.reverse_postorder().iter().rev() {
        if let Some(parent) = tree[slot(block)].parent {
            let Exits { count, depths } = exits[slot(block)];
            exits[slot(parent)].add(count, depths);
        }
    }
    exits
}

fn slot(block: Block) -> usize {
    block.as_u32() as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_graphs::{graph, random_graphs, reached};

    fn view<'a>(cfg: &'a Cfg, focus: &[Block]) -> SparseCfg<'a> {
        let mut view = SparseCfg { cfg, chains: Some(cfg.chains()), focus: Vec::new() };
        view.focus_on(focus.iter().copied());
        view
    }

    #[test]
    fn only_closed_regions_without_a_focus_block_are_left_out() {
        let mut left_out = 0;
        for (seed, body) in random_graphs().enumerate() {
            let (cfg, blocks) = (body.cfg(), body.blocks());
            let focus = [0, seed, seed / 7].map(|index| blocks[index % blocks.len()]);
            let view = view(cfg, &focus);
            let around = |block| [view.predecessors(block), view.successors(block)].concat();
            for from in reached(&focus, around) {
                let (shown, real) = (view.successors(from), cfg.successors(from));
                assert!(shown.iter().all(|&to| view.predecessors(to).contains(&from)), "{seed}");
                let sources = view.predecessors(from);
                assert!(sources.iter().all(|&it| view.successors(it).contains(&from)), "{seed}");
                if shown == real {
                    continue;
                }
                let to = shown[0];
                let onward = |at| if at == to { Vec::new() } else { cfg.successors(at).to_vec() };
                let mut inside = reached(real, onward);
                inside.retain(|&block| block != to);
                left_out += inside.len();
                let listed = view.left_out_before([to]);
                assert!(
                    blocks.iter().all(|it| listed.contains(*it) == inside.contains(it)),
                    "{seed}"
                );
                for block in &inside {
                    assert!(*block != from && !focus.contains(block), "{seed}");
                    assert!(reached(&[*block], onward).contains(&to), "{seed}");
                }
                let mut entering = inside.iter().chain([&to]).flat_map(|&it| cfg.predecessors(it));
                assert!(entering.all(|it| *it == from || inside.contains(it)), "{seed}");
            }
        }
        assert!(left_out > 1000, "{left_out}");
    }

    #[test]
    fn a_long_run_of_branches_and_loops_is_one_edge() {
        let mut edges = Vec::new();
        for at in (0..6000).step_by(6) {
            let diamond = [vec![at + 1, at + 2], vec![at + 3], vec![at + 3]];
            let repeat = [vec![at + 4], vec![at + 6, at + 5], vec![at + 4]];
            edges.extend(diamond.into_iter().chain(repeat));
        }
        edges.push(Vec::new());
        let body = graph(&edges);
        let [first, middle, last] = [0, 3000, 6000].map(|index| body.blocks()[index]);
        let mut view = SparseCfg::new(body.cfg());
        view.focus_on([first, middle, last]);
        assert_eq!([first, middle].map(|block| view.successors(block)), [[middle], [last]]);
        assert_eq!([middle, last].map(|block| view.predecessors(block)), [[first], [middle]]);
    }
}
