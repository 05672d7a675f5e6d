//! Run-time flags for elements whose initialization depends on the path.

use super::Checked;
use crate::analysis::memory_uses::{Change, REFERENCE};
use crate::planted::Bug;
use crate::util::{Cursor, Rewriter};
use outlive_ir::{Body, Inst, Op, StoreKind, Type, Value};

pub(super) static FLAG_SURVIVES_LOOP: Bug = Bug {
    name: "flag-survives-loop",
    reference: REFERENCE,
    passes: &["definite-init"],
    description: "a flag is cleared on entry to the function, not each time its variable is declared",
};

/// One `Builtin.Int1` stack slot for each element that is tested.
pub(super) struct Flags {
    /// By memory, then by element; empty for a memory without flags.
    slots: Vec<Vec<Option<Value>>>,
    /// The `alloc_stack` instructions, which are in no block until [`Flags::maintain`].
    allocations: Vec<Inst>,
}

impl Flags {
    pub(super) fn new(memories: usize) -> Flags {
        Flags { slots: vec![Vec::new(); memories], allocations: Vec::new() }
    }

    /// The address of an element's flag.
    pub(super) fn slot(&mut self, body: &mut Body, memory: usize, element: usize) -> Value {
        let slots = &mut self.slots[memory];
        slots.resize(slots.len().max(element + 1), None);
        *slots[element].get_or_insert_with(|| {
            let op = Op::AllocStack { lexical: false, dynamic_lifetime: false };
            let allocation = body.create(op, &[], &[Type::I1.address()]);
            self.allocations.push(allocation);
            body.result(allocation).expect("an allocation has a result")
        })
    }

    /// Allocates the flags around the whole function, and keeps them up to date.
    pub(super) fn maintain(self, rewriter: &mut Rewriter, memories: &[Checked]) {
        if self.allocations.is_empty() {
            return;
        }
        let body = &mut *rewriter.body;
        let (entry, first) = (body.entry(), body.insts(body.entry())[0]);
        body.set_insts(entry, [&self.allocations, body.insts(entry)].concat());
        let terminators = body.blocks().iter().filter_map(|&block| body.terminator(block));
        let leaves = |op: &Op| op.successors().is_empty() && *op != Op::Unreachable;
        for exit in terminators.filter(|&inst| leaves(&body[inst].op)).collect::<Vec<_>>() {
            for &allocation in self.allocations.iter().rev() {
                let slot = rewriter.body.result(allocation);
                rewriter.before(exit).inst(Op::DeallocStack, slot.as_slice());
            }
        }

        for (Checked { memory, events, .. }, slots) in memories.iter().zip(&self.slots) {
            if slots.is_empty() {
                continue;
            }
            let start = if FLAG_SURVIVES_LOOP.is_active() { first } else { memory.inst };
            set(rewriter.before(start), slots.iter(), false);
            for event in events.iter().filter(|event| event.change != Change::Keep) {
                let slots = slots.iter().take(event.elements.end).skip(event.elements.start);
                set(rewriter.after(event.inst), slots, event.change == Change::Fill);
            }
            let body = &mut *rewriter.body;
            if let Some(allocation) = body.def_inst(body[memory.inst].args[0])
                && let Op::AllocStack { dynamic_lifetime, .. } = &mut body[allocation].op
            {
                *dynamic_lifetime = true;
            }
        }
    }
}

fn set<'a>(mut cursor: Cursor, slots: impl Iterator<Item = &'a Option<Value>>, to: bool) {
    let mut literal = None;
    for &slot in slots.flatten() {
        let op = Op::IntegerLiteral(-i64::from(to));
        let literal = *literal.get_or_insert_with(|| cursor.typed(op, &[], Type::I1));
        cursor.inst(Op::Store(StoreKind::Trivial), &[literal, slot]);
    }
}
