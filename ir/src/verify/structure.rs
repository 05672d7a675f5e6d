//! Blocks, edges and dominance.

use super::{Checked, Context, Violation, require, slot};
use crate::{Body, Op};

/// What must hold before a control-flow graph can be built.
pub(super) fn check_blocks(body: &Body) -> Checked {
    let malformed = |message| Err(Violation::new(None, "block", message));
    if body.blocks().is_empty() {
        return malformed("the function has no blocks");
    }
    let mut listed = vec![false; body.block_slots()];
    for &block in body.blocks() {
        if std::mem::replace(&mut listed[slot(block)], true) {
            return malformed("a block is listed twice");
        }
    }
    for &block in body.blocks() {
        let Some((&last, others)) = body.insts(block).split_last() else {
            return malformed("a block is empty");
        };
        let op = &body[last].op;
        require(op.is_terminator(), last, "terminator", "the block does not end in a terminator")?;
        if let Some(&early) = others.iter().find(|&&inst| body[inst].op.is_terminator()) {
            return Err(Violation::new(early, "terminator", "instructions follow the terminator"));
        }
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
    for last in body.blocks().iter().filter_map(|&block| body.terminator(block)) {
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
        if body.has_ownership && op.successors().len() > 1 {
            let split = op.successors().iter().all(|&to| cx.cfg.predecessors(to).len() == 1);
            require(split, last, "critical-edge", "a destination has another predecessor")?;
        }
    }
    Ok(())
}

/// Every operand is defined, and on every path to its user.
pub(super) fn check_definitions(cx: &Context) -> Checked {
    let body = cx.body;
    let mut defined = vec![false; body.value_slots()];
    body.undefs().iter().for_each(|&undef| defined[slot(undef)] = true);
    for &block in body.blocks() {
        body.params(block).iter().for_each(|&param| defined[slot(param)] = true);
        for (index, &inst) in body.insts(block).iter().enumerate() {
            let once = body.block_of(inst) == Some(block) && cx.dominators.position(inst) == index;
            require(once, inst, "block", "the instruction is in two places")?;
            body[inst].results().for_each(|result| defined[slot(result)] = true);
        }
    }
    for &block in body.blocks() {
        let reachable = cx.cfg.is_reachable(block);
        for &inst in body.insts(block) {
            for &arg in &body[inst].args {
                let exists = defined.get(slot(arg)) == Some(&true);
                require(exists, inst, "undefined-value", "an operand has no definition")?;
                if reachable && !cx.dominators.is_available(body, arg, inst) {
                    let message = "an operand is not defined on every path to its use";
                    return Err(Violation::about(arg, inst, "dominance", message));
                }
            }
        }
    }
    Ok(())
}
