//! Blocks, edges and dominance.

use super::{Checked, Context, Violation, require, slot};
use crate::{Block, Body, Inst, InstData, Op, Value};
use cranelift_entity::packed_option::PackedOption;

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

/// The block of each value that a walk in reverse postorder has passed.
pub(super) struct Definitions(Vec<PackedOption<Block>>);

impl Definitions {
    /// Unreachable blocks have no order, so their values count as defined from the start.
    pub(super) fn new(cx: &Context, unreachable: impl Iterator<Item = Block>) -> Definitions {
        let body = cx.body;
        let mut definitions = Definitions(vec![None.into(); body.value_slots()]);
        definitions.add(body.undefs().iter().copied(), body.entry());
        unreachable.for_each(|block| definitions.add(values_of(body, block), block));
        definitions
    }

    #[inline]
    pub(super) fn add(&mut self, mut values: impl Iterator<Item = Value>, block: Block) {
        // There is seldom a second one, and the loop is vectorized for many.
        let Some(first) = values.next() else { return };
        self.0[slot(first)] = block.into();
        values.for_each(|value| self.0[slot(value)] = block.into());
    }

    /// The operand is defined, and on every path to its user.
    #[inline]
    pub(super) fn check(
        &self,
        cx: &Context,
        operand: Value,
        user: Inst,
        block: Block,
        is_reachable: bool,
    ) -> Checked {
        match self.0.get(slot(operand)).and_then(|home| home.expand()) {
            Some(home) if !is_reachable || cx.dominators.dominates(home, block) => Ok(()),
            _ => Err(unavailable(cx.body, operand, user)),
        }
    }
}

fn values_of(body: &Body, block: Block) -> impl Iterator<Item = Value> {
    let results = body.insts(block).iter().flat_map(|&inst| body[inst].results());
    body.params(block).iter().copied().chain(results)
}

#[cold]
fn unavailable(body: &Body, operand: Value, user: Inst) -> Box<Violation> {
    if body.blocks().iter().any(|&block| values_of(body, block).any(|value| value == operand)) {
        let message = "an operand is not defined on every path to its use";
        return Violation::about(operand, user, "dominance", message);
    }
    Violation::new(user, "undefined-value", "an operand has no definition")
}
