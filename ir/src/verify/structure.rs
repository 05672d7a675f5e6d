//! Blocks and edges.

use super::{Checked, Context, Violation, require, slot};
use crate::{Block, Body, Inst, InstData, Op};
use smallvec::{SmallVec, smallvec};

/// What must hold before a control-flow graph can be built.
pub(super) fn check_blocks(body: &Body) -> Checked {
    let malformed = |message| Err(Violation::new(None, "block", message));
    if body.blocks().is_empty() {
        return malformed("the function has no blocks");
    }
    let mut listed: SmallVec<[bool; 64]> = smallvec![false; body.block_slots()];
    let listed = listed.as_mut_slice();
    for &block in body.blocks() {
        if std::mem::replace(&mut listed[slot(block)], true) {
            return malformed("a block is listed twice");
        }
    }
    for &block in body.blocks() {
        let Some(&last) = body.insts(block).last() else {
            return malformed("a block is empty");
        };
        let op = &body[last].op;
        require(op.is_terminator(), last, "terminator", "the block does not end in a terminator")?;
        for &target in op.successors() {
            let exists = listed.get(slot(target)) == Some(&true);
            require(exists, last, "edge", "the destination is no block of this function")?;
            require(target != body.entry(), last, "edge", "the entry block is branched to")?;
        }
    }
    Ok(())
}

/// Swift's restrictions on the shape of the graph.
pub(super) fn check_edges(cx: &Context) -> Checked {
    if !cx.is_swift() {
        return Ok(());
    }
    let body = cx.body;
    let (mut returns, mut throws) = (false, false);
    for &block in body.blocks() {
        let targets = cx.cfg.successors(block);
        let Some(&last) = body.insts(block).last().filter(|_| targets.len() != 1) else { continue };
        let op = &body[last].op;
        match op {
            Op::Return => {
                let first = !std::mem::replace(&mut returns, true);
                require(first, last, "several-returns", "the function has a second `return`")?;
            }
            Op::Throw => {
                let first = !std::mem::replace(&mut throws, true);
                require(first, last, "several-returns", "the function has a second `throw`")?;
            }
            Op::CondBr([a, b]) => require(a != b, last, "edge", "both destinations are the same")?,
            _ => {}
        }
        if body.has_ownership && targets.len() > 1 {
            let split = targets.iter().all(|&to| cx.cfg.predecessors(to).len() == 1);
            require(split, last, "critical-edge", "a destination has another predecessor")?;
        }
    }
    Ok(())
}

/// An instruction is in one place, and ends its block if it is a terminator.
#[inline]
pub(super) fn check_position(
    cx: &Context,
    block: Block,
    inst: Inst,
    data: &InstData,
    position: usize,
    is_last: bool,
) -> Checked {
    let is_early = !is_last && data.op.is_terminator();
    require(!is_early, inst, "terminator", "instructions follow the terminator")?;
    let once = cx.body.block_of(inst) == Some(block) && cx.dominators.position(inst) == position;
    require(once, inst, "block", "the instruction is in two places")
}
