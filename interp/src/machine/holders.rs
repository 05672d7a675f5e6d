//! Which lexical values hold objects at the moment.
//!
//! The holders are `@owned` and `@guaranteed` arguments, `move_value [lexical]`, open
//! `begin_borrow [lexical]` scopes and the contents of `alloc_stack [lexical]`. Holding ends at
//! any consuming use, and a slot holds nothing while it is being modified.

use super::plan::Holder;
use super::{Frame, Machine};
use crate::scalar::{Address, Scalar};
use outlive_ir::{Inst, Op, OperandUse, Ownership, Types, Value, operand_use};
use std::ops::Range;

#[derive(Debug, Default)]
pub(super) struct Holders(Vec<(Range<usize>, Holder)>);

impl Holders {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn begin(&mut self, frame: &Frame, value: Value) {
        let holder = frame.plan.holder(frame.body, value);
        if holder != Holder::No && !frame.range(value).is_empty() {
            // A loop can define a value again without ever having ended it, if it never exits.
            self.end(frame.at(value));
            self.0.push((frame.range(value), holder));
        }
    }

    /// Ends the holders whose lifetime `inst` is about to end.
    #[inline]
    pub fn end_consumed(&mut self, types: &Types, frame: &Frame, inst: Inst) {
        let body = frame.body;
        for (index, &operand) in body[inst].args.iter().enumerate() {
            let ends = match frame.plan.holder(body, operand) {
                Holder::No => false,
                Holder::Slot => matches!(body[inst].op, Op::DeallocStack),
                Holder::Value => {
                    let used = operand_use(types, body, inst, index);
                    match body.def_inst(operand).map(|def| &body[def].op) {
                        Some(Op::BeginBorrow { .. }) => {
                            matches!(used, OperandUse::EndBorrow | OperandUse::GuaranteedPhi)
                        }
                        None if body.declared_ownership(operand) == Ownership::Guaranteed => false,
                        _ => used.consumes_owned(),
                    }
                }
            };
            if ends {
                self.end(frame.at(operand));
            }
        }
    }

    /// Ends the holders in every register from `base` up.
    pub fn end_frame(&mut self, base: usize) {
        self.0.retain(|(registers, _)| registers.start < base);
    }

    fn end(&mut self, register: usize) {
        self.0.retain(|(registers, _)| registers.start != register);
    }
}

impl Machine<'_> {
    /// Notes what lexical values hold, for the event that is about to start.
    pub(super) fn note_holders(&mut self) {
        let state = &mut *self.world.state;
        let held = &mut state.trace.held_lexically;
        for (registers, holder) in &self.buffers.holders.0 {
            match (&self.buffers.registers[registers.clone()], holder) {
                (&[Scalar::Address(Address { object, .. })], Holder::Slot) => {
                    let slot = state.heap.whole(object);
                    if !state.locks.is_being_modified(slot) {
                        held.extend(state.heap.peek(slot).iter().filter_map(|s| s.strong()));
                    }
                }
                (value, _) => held.extend(value.iter().filter_map(|scalar| scalar.strong())),
            }
        }
    }
}
