//! Recovers merge blocks and continue targets, which the IR does not record.
//!
//! The blocks must be laid out as glslang lays them out: a construct is a contiguous run that
//! starts with its header, and a loop ends with the one block that branches back. A selection
//! then reaches as far as its branches do. Where two constructs would share a merge block, which
//! SPIR-V forbids, the inner one gets a new block that only passes control on.

use super::Refusal;
use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Inst, Op};
use smallvec::{SmallVec, smallvec};

/// Bounds the recursion.
const MAX_NESTING: usize = 200;
const UNSTRUCTURED: Refusal = Refusal("control flow is not structured");

/// A block of the SPIR-V function.
#[derive(Default)]
pub(super) struct Node {
    /// The block whose instructions and terminator it holds. Without a terminator that fits its
    /// edges it branches along the only one, or is `OpUnreachable`.
    pub(super) code: Option<Block>,
    /// The block whose arguments give its phis their types.
    pub(super) phis: Option<Block>,
    /// Whether its phis *are* those arguments, rather than new values on their way there.
    pub(super) owns_phis: bool,
    /// In the order of the terminator's successors.
    pub(super) edges: SmallVec<[Edge; 2]>,
    pub(super) header: Option<Header>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) target: usize,
    /// The `br` whose operands the target's phis take; without one they take this node's own.
    pub(super) arguments: Option<Inst>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Header {
    Selection { merge: usize },
    Loop { merge: usize, continue_target: usize },
}

/// The nodes of a function, and the order in which to write them.
pub(super) struct Structure {
    pub(super) nodes: Vec<Node>,
    pub(super) order: Vec<usize>,
}

/// A run of nodes, and where control may go on leaving it.
#[derive(Clone, Copy)]
struct Region {
    end: usize,
    /// Only the region's own level may branch there.
    follow: Option<usize>,
    /// The innermost loop's merge block and continue target.
    loop_exits: Option<[usize; 2]>,
    switch_merge: Option<usize>,
    depth: usize,
}

impl Region {
    fn is_exit(&self, node: usize) -> bool {
        self.switch_merge == Some(node) || self.loop_exits.is_some_and(|all| all.contains(&node))
    }
}

struct Recovery<'a> {
    body: &'a Body,
    nodes: Vec<Node>,
    order: Vec<usize>,
    predecessors: Vec<usize>,
    latches: Vec<Option<usize>>,
}

pub(super) fn recover(body: &Body) -> Result<Structure, Refusal> {
    let nodes = graph(body)?;
    let end = nodes.len();
    let (mut predecessors, mut latches) = (vec![0; end], vec![None; end]);
    for (from, node) in nodes.iter().enumerate() {
        for &Edge { target, .. } in &node.edges {
            predecessors[target] += 1;
            if target <= from && latches[target].replace(from).is_some_and(|other| other != from) {
                return Err(Refusal("a loop has several back edges"));
            }
        }
    }
    let mut recovery = Recovery { body, nodes, order: Vec::new(), predecessors, latches };
    recovery
        .region(0, Region { end, follow: None, loop_exits: None, switch_merge: None, depth: 0 })?;
    cut_stray_continues(&mut recovery.nodes);
    Ok(Structure { nodes: recovery.nodes, order: recovery.order })
}

/// Drops the edges to a continue target from blocks that not even a merge instruction leads to.
/// They are never taken, and the validator of 2023.1 rejects them.
fn cut_stray_continues(nodes: &mut [Node]) {
    let (mut is_reached, mut is_continue) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    let mut work = vec![0];
    while let Some(node) = work.pop() {
        if std::mem::replace(&mut is_reached[node], true) {
            continue;
        }
        work.extend(nodes[node].edges.iter().map(|edge| edge.target));
        match nodes[node].header {
            Some(Header::Selection { merge }) => work.push(merge),
            Some(Header::Loop { merge, continue_target }) => {
                is_continue[continue_target] = continue_target != node;
                work.extend([merge, continue_target]);
            }
            None => {}
        }
    }
    for (node, _) in nodes.iter_mut().zip(is_reached).filter(|&(_, is_reached)| !is_reached) {
        node.edges.retain(|edge| !is_continue[edge.target]);
    }
}

/// One node for each block, except those that directly follow a conditional branch only to carry
/// the arguments of one of its edges.
fn graph(body: &Body) -> Result<Vec<Node>, Refusal> {
    let cfg = body.cfg();
    let mut carriers: SecondaryMap<Block, Option<(Inst, Block)>> = SecondaryMap::new();
    for (position, &block) in body.blocks().iter().enumerate() {
        let terminator = body.terminator(block).ok_or(Refusal("a block has no terminator"))?;
        let successors = body.successors(block);
        let candidates = match body[terminator].op {
            Op::CondBr(_) => successors,
            // A case must be a block of its own; only the default may go straight to the merge.
            Op::SwitchValue(_) if successors.len() > 1 => {
                &successors[body[terminator].args.len() - 1..]
            }
            _ => &[],
        };
        for &step in
            body.blocks()[position + 1..].iter().take_while(|step| candidates.contains(step))
        {
            if let (&[br], [], [_]) = (body.insts(step), body.params(step), cfg.predecessors(step))
                && let Op::Br(target) = body[br].op
                && !body[br].args.is_empty()
                // A phi has one operand for each predecessor, not for each edge.
                && !successors.iter().any(|&other| carriers[other].is_some_and(|c| c.1 == target))
            {
                carriers[step] = Some((br, target));
            } else {
                break;
            }
        }
    }

    let kept = || body.blocks().iter().copied().filter(|&block| carriers[block].is_none());
    let mut numbers = SecondaryMap::new();
    kept().enumerate().for_each(|(number, block)| numbers[block] = number);
    let node = |block| {
        let edge = |&successor: &Block| match carriers[successor] {
            Some((br, target)) => Edge { target: numbers[target], arguments: Some(br) },
            None => Edge { target: numbers[successor], arguments: body.terminator(block) },
        };
        let phis = (block != body.entry()).then_some(block);
        let edges = body.successors(block).iter().map(edge).collect();
        Node { code: Some(block), phis, owns_phis: true, edges, header: None }
    };
    Ok(kept().map(node).collect())
}

impl Recovery<'_> {
    fn region(&mut self, start: usize, region: Region) -> Result<(), Refusal> {
        if region.depth > MAX_NESTING {
            return Err(Refusal("control flow is nested too deeply"));
        }
        let mut at = start;
        while at < region.end {
            at = match self.latches[at] {
                Some(latch) => self.lay_out_loop(at, latch, region)?,
                None => self.lay_out(at, at, region)?,
            };
        }
        Ok(())
    }

    fn targets(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.nodes[node].edges.iter().map(|edge| edge.target)
    }

    fn is_switch(&self, node: usize) -> bool {
        let terminator = self.nodes[node].code.and_then(|block| self.body.terminator(block));
        terminator.is_some_and(|inst| matches!(self.body[inst].op, Op::SwitchValue(_)))
    }

    /// A conditional break or continue needs no merge block.
    fn is_selection(&self, node: usize, region: Region) -> bool {
        let forks = self.nodes[node].edges.len() > 1;
        self.is_switch(node) || (forks && !self.targets(node).any(|to| region.is_exit(to)))
    }

    /// Lays out `node`, which stands at the position `at`, with any selection that it heads.
    /// Gives the position that follows.
    fn lay_out(&mut self, node: usize, at: usize, region: Region) -> Result<usize, Refusal> {
        self.order.push(node);
        if self.is_selection(node, region) {
            return self.lay_out_selection(node, at, region);
        }
        let is_legal =
            |to| (at < to && to < region.end) || region.follow == Some(to) || region.is_exit(to);
        if self.targets(node).all(is_legal) { Ok(at + 1) } else { Err(UNSTRUCTURED) }
    }

    fn lay_out_selection(
        &mut self,
        node: usize,
        at: usize,
        outer: Region,
    ) -> Result<usize, Refusal> {
        let is_switch = self.is_switch(node);
        let outer = Region { switch_merge: outer.switch_merge.filter(|_| !is_switch), ..outer };
        let mut end = self.reach(node, at, outer)?;
        if end < outer.end && self.predecessors[end] == 1 && self.targets(node).any(|to| to == end)
        {
            end = self.abandoned_merge(end, outer).unwrap_or(end);
        }
        let merge = match end < outer.end {
            true => end,
            false => self.add_merge((at + 1..end).chain([node]), outer.follow),
        };
        self.nodes[node].header = Some(Header::Selection { merge });

        let arms = self.targets(node).filter(|&to| at < to && to < end);
        let mut bounds: SmallVec<[usize; 6]> = arms.chain([at + 1, end]).collect();
        bounds.sort_unstable();
        for pair in bounds.windows(2) {
            // Unreachable blocks in front of the first arm may run into it.
            let is_arm = self.targets(node).any(|to| to == pair[0]);
            let falls_through = pair[1] < end && (is_switch || !is_arm);
            let arm = Region {
                end: pair[1],
                follow: Some(if falls_through { pair[1] } else { merge }),
                switch_merge: if is_switch { Some(merge) } else { outer.switch_merge },
                depth: outer.depth + 1,
                ..outer
            };
            self.region(pair[0], arm)?;
        }
        self.order.extend((merge != end).then_some(merge));
        Ok(end)
    }

    /// The first position that no branch of the selection headed by `node` passes, exits aside.
    fn reach(&self, node: usize, at: usize, outer: Region) -> Result<usize, Refusal> {
        let (mut end, mut from, mut next) = (at + 1, node, at + 1);
        loop {
            for to in self.targets(from).filter(|&to| !outer.is_exit(to)) {
                end = match to {
                    _ if at < to && to < outer.end => end.max(to),
                    _ if outer.follow == Some(to) => outer.end,
                    _ => return Err(UNSTRUCTURED),
                };
            }
            if next >= end {
                return Ok(end);
            }
            (from, next) = (next, next + 1);
        }
    }

    /// If the code from `arm` on jumps away on every path, the unreachable block behind it.
    fn abandoned_merge(&self, arm: usize, outer: Region) -> Option<usize> {
        let (mut at, mut end) = (arm, arm + 1);
        while at < end && end < outer.end {
            let reached = self.targets(at).filter(|&to| !outer.is_exit(to)).chain(self.latches[at]);
            for to in reached {
                end = if to < arm { outer.end } else { end.max(to + 1) };
            }
            at += 1;
        }
        (end < outer.end && self.predecessors[end] == 0).then_some(end)
    }

    fn lay_out_loop(
        &mut self,
        header: usize,
        latch: usize,
        outer: Region,
    ) -> Result<usize, Refusal> {
        let (inside, end) = (header..=latch, latch + 1);
        if end > outer.end || self.is_switch(latch) {
            return Err(UNSTRUCTURED);
        }
        let targets = inside.clone().flat_map(|node| self.targets(node));
        let leaving: SmallVec<[usize; 4]> = targets.filter(|to| !inside.contains(to)).collect();
        let exit = leaving.first().copied();
        let is_legal =
            |to| (end <= to && to < outer.end) || outer.follow == Some(to) || outer.is_exit(to);
        if leaving.iter().any(|&other| Some(other) != exit) || !exit.is_none_or(is_legal) {
            return Err(UNSTRUCTURED);
        }
        let next_is_merge =
            end < outer.end && exit.map_or(self.predecessors[end] == 0, |exit| exit == end);
        let merge = if next_is_merge { end } else { self.add_merge(inside, exit) };

        if header < latch {
            let loop_exits = Some([merge, latch]);
            let depth = outer.depth + 1;
            let body = Region { end: latch, follow: None, loop_exits, switch_merge: None, depth };
            // One block cannot head both a loop and a selection.
            let first = if self.is_selection(header, body) { self.split(header) } else { header };
            self.order.extend((first != header).then_some(header));
            let rest = self.lay_out(first, header, body)?;
            self.region(rest, body)?;
        }
        self.nodes[header].header = Some(Header::Loop { merge, continue_target: latch });
        self.order.push(latch);
        self.order.extend((!next_is_merge).then_some(merge));
        Ok(end)
    }

    /// Moves everything but the phis of `node` to a new node.
    fn split(&mut self, node: usize) -> usize {
        let rest = self.nodes.len();
        let onward = smallvec![Edge { target: rest, arguments: None }];
        let edges = std::mem::replace(&mut self.nodes[node].edges, onward);
        let code = self.nodes[node].code.take();
        self.nodes.push(Node { code, edges, ..Node::default() });
        rest
    }

    /// A new node through which the edges from `inside` to `target` go from now on.
    fn add_merge(&mut self, inside: impl Iterator<Item = usize>, target: Option<usize>) -> usize {
        let merge = self.nodes.len();
        for node in inside {
            let edges = self.nodes[node].edges.iter_mut();
            edges.filter(|edge| Some(edge.target) == target).for_each(|edge| edge.target = merge);
        }
        let phis = target.and_then(|target| self.nodes[target].phis);
        let edges = target.map(|target| Edge { target, arguments: None }).into_iter().collect();
        self.nodes.push(Node { phis, edges, ..Node::default() });
        merge
    }
}
