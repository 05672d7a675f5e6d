//! Which lexical values hold objects at the moment.
//!
//! The holders are `@owned` and `@guaranteed` arguments, `move_value [lexical]`, open
//! `begin_borrow [lexical]` scopes and the contents of `alloc_stack [lexical]`. Holding ends at
//! any consuming use, and a slot holds nothing while it is being modified.
//!
//! A pass may give a lexical value itself to a callee that consumes a copy of it. So during such a
//! call the caller's holders do not count for the objects that it handed over.

use super::{Buffers, Frame, Machine};
use crate::scalar::{Address, ObjectId, Scalar};
use crate::world::split_arguments;
use outlive_ir::{
    Body, Convention, Inst, Op, OperandUse, Ownership, Type, Types, Value, ValueDef, operand_use,
};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    /// A lexical value.
    Value,
    /// The address of a lexical stack slot.
    Slot,
}

/// What kind of holder a value of a body with ownership is.
pub(super) fn holder(body: &Body, value: Value) -> Option<Holder> {
    match body.def(value) {
        ValueDef::Param(block) if block == body.entry() && !body.is_eager_move(value) => {
            let ownership = body.declared_ownership(value);
            matches!(ownership, Ownership::Owned | Ownership::Guaranteed).then_some(Holder::Value)
        }
        ValueDef::Result(inst) => match body[inst].op {
            Op::MoveValue { lexical: true } | Op::BeginBorrow { lexical: true } => {
                Some(Holder::Value)
            }
            Op::AllocStack { lexical: true, .. } => Some(Holder::Slot),
            _ => None,
        },
        _ => None,
    }
}

/// Whether the operand at `index` of `inst` is a holder whose lifetime ends there.
pub(super) fn ends_holder(types: &Types, body: &Body, inst: Inst, index: usize) -> bool {
    let operand = body[inst].args[index];
    match holder(body, operand) {
        None => false,
        Some(Holder::Slot) => matches!(body[inst].op, Op::DeallocStack),
        Some(Holder::Value) => {
            let used = operand_use(types, body, inst, index);
            match body.def_inst(operand).map(|def| &body[def].op) {
                Some(Op::BeginBorrow { .. }) => {
                    matches!(used, OperandUse::EndBorrow | OperandUse::GuaranteedPhi)
                }
                None if body.declared_ownership(operand) == Ownership::Guaranteed => false,
                _ => used.consumes_owned(),
            }
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Holders {
    open: Vec<(Range<usize>, Holder)>,
    /// The objects that calls in progress consume, each with the registers of the caller.
    handed_over: Vec<(Range<usize>, ObjectId)>,
}

impl Holders {
    pub fn clear(&mut self) {
        self.open.clear();
        self.handed_over.clear();
    }

    pub fn begin(&mut self, registers: Range<usize>, holder: Holder) {
        // A loop can define a value again without ever having ended it, if it never exits.
        self.end(registers.start);
        self.open.push((registers, holder));
    }

    /// Ends the call whose registers start at `base`.
    pub fn end_frame(&mut self, base: usize) {
        self.open.retain(|(registers, _)| registers.start < base);
        self.handed_over.retain(|(caller, _)| caller.end < base);
    }

    pub fn end(&mut self, register: usize) {
        self.open.retain(|(registers, _)| registers.start != register);
    }
}

impl Machine<'_> {
    /// Notes what lexical values hold, for the event that is about to start.
    pub(super) fn note_holders(&mut self) {
        let state = &mut *self.world.state;
        let held = &mut state.trace.held_lexically;
        let Holders { open, handed_over } = &self.buffers.holders;
        for (registers, holder) in open {
            let value = match (&self.buffers.registers[registers.clone()], holder) {
                (&[Scalar::Address(Address { object, .. })], Holder::Slot) => {
                    let slot = state.heap.whole(object);
                    if state.locks.is_being_modified(slot) { &[] } else { state.heap.peek(slot) }
                }
                (value, _) => value,
            };
            let is_kept = |object: &ObjectId| {
                !handed_over
                    .iter()
                    .any(|(by, given)| given == object && by.contains(&registers.start))
            };
            held.extend(value.iter().filter_map(|scalar| scalar.strong()).filter(is_kept));
        }
    }

    /// Notes what a defined `callee` consumes of the arguments in the scratch buffer.
    pub(super) fn note_handover(&mut self, frame: &Frame, callee: Type) {
        let Buffers { registers, scratch, holders, .. } = &mut *self.buffers;
        let (heap, Some(callee)) = (&self.world.state.heap, self.types.signature(callee)) else {
            return;
        };
        for (_, param, argument) in split_arguments(self.types, callee, scratch) {
            let consumed = match (param.convention, argument) {
                (Convention::Owned, _) => argument,
                (Convention::In, &[Scalar::Address(address)]) => {
                    let span = address.span(self.types.size(param.ty.object()));
                    if span.end <= heap[span.object].len { heap.peek(span) } else { &[] }
                }
                _ => continue,
            };
            let objects = consumed.iter().filter_map(|scalar| scalar.strong());
            holders.handed_over.extend(objects.map(|object| (frame.base..registers.len(), object)));
        }
    }
}
