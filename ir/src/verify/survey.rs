//! Flat lists of what the flow checks need, gathered while each instruction is checked.
//!
//! Random code defeats the branch predictor, so every further walk over the instructions would
//! cost nearly as much as the first. The flow checks walk these lists instead.

use super::operands::use_in_function;
use super::places::{Access, Place, Places, for_each_access};
use super::{Context, slot};
use crate::{Block, Inst, InstData, Op, OperandUse, Ownerships, Type, Value};
use std::ops::Range;

const END: u32 = u32::MAX;

/// An operand that is counted or an address, in ownership form.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) value: Value,
    pub(super) block: Block,
    pub(super) inst: Inst,
    pub(super) index: u32,
    pub(super) role: OperandUse,
    /// The next use of the same value.
    next: u32,
}

/// What an instruction does to the memory at one address.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) inst: Inst,
    pub(super) address: Value,
    pub(super) place: Place,
    pub(super) access: Access,
}

/// Something that a reachable block does to memory.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Touch(Touch),
    /// An instruction that may open or close a scope, or requires all to be closed.
    Scope(Inst),
}

pub(super) struct Survey {
    pub(super) ownerships: Ownerships,
    pub(super) places: Places,
    /// Those of one instruction are adjacent.
    pub(super) operands: Vec<Operand>,
    /// The values that are counted or addresses, each with its block, in ownership form.
    pub(super) definitions: Vec<(Value, Block)>,
    first_use: Vec<u32>,
    steps: Vec<Step>,
    steps_by_block: Vec<Range<u32>>,
}

impl Survey {
    pub(super) fn new(cx: &Context) -> Survey {
        let body = cx.body;
        let room = if body.has_ownership { body.inst_slots() } else { 0 };
        Survey {
            ownerships: Ownerships::unknown(body),
            places: Places::new(body),
            operands: Vec::with_capacity(room + room / 4),
            definitions: Vec::with_capacity(room),
            first_use: Vec::new(),
            steps: Vec::with_capacity(body.inst_slots()),
            steps_by_block: vec![0..0; body.block_slots()],
        }
    }

    pub(super) fn begin_block(&mut self, cx: &Context, block: Block) {
        self.steps_by_block[slot(block)].start = self.steps.len() as u32;
        if cx.body.has_ownership {
            self.ownerships.define_params(cx.body, block);
            self.definitions.extend(cx.body.params(block).iter().map(|&param| (param, block)));
        }
    }

    pub(super) fn end_block(&mut self, block: Block) {
        self.steps_by_block[slot(block)].end = self.steps.len() as u32;
    }

    /// Notes who owns the operands and results of a well-typed instruction.
    #[inline]
    pub(super) fn note_ownership(
        &mut self,
        cx: &Context,
        block: Block,
        inst: Inst,
        data: &InstData,
        operands: &[Type],
    ) {
        let body = cx.body;
        for (index, (&value, &ty)) in data.args.iter().zip(operands).enumerate() {
            if ty.is_address() || !cx.types.is_trivial(ty) {
                let role = use_in_function(cx, data, index);
                self.operands.push(Operand {
                    value,
                    block,
                    inst,
                    index: index as u32,
                    role,
                    next: END,
                });
            }
        }
        for result in data.results() {
            if !cx.types.is_trivial(body.ty(result)) {
                self.ownerships.define_result(cx.types, body, data, result);
                self.definitions.push((result, block));
            } else if matches!(data.op, Op::AllocStack { .. } | Op::StoreBorrow) {
                self.definitions.push((result, block));
            }
        }
    }

    /// Notes what a reachable, well-typed instruction does to memory.
    #[inline]
    pub(super) fn note_memory(
        &mut self,
        cx: &Context,
        inst: Inst,
        data: &InstData,
        takes_address: bool,
    ) {
        if takes_address {
            for_each_access(cx, data, |address, access| {
                let place = self.places.of(cx, address);
                self.steps.push(Step::Touch(Touch { inst, address, place, access }));
            });
        }
        self.places.define(cx, data);
        let concerns_scopes = matches!(
            data.op,
            Op::AllocStack { .. }
                | Op::DeallocStack
                | Op::BeginAccess { .. }
                | Op::EndAccess
                | Op::StoreBorrow
                | Op::LoadBorrow
                | Op::EndBorrow
                | Op::Br(_)
                | Op::Return
                | Op::Throw
        );
        if concerns_scopes {
            self.steps.push(Step::Scope(inst));
        }
    }

    /// Chains each value's uses, once all are noted.
    pub(super) fn link_uses(&mut self, cx: &Context) {
        self.first_use = vec![END; cx.body.value_slots()];
        for (position, operand) in self.operands.iter_mut().enumerate().rev() {
            let first = &mut self.first_use[slot(operand.value)];
            operand.next = std::mem::replace(first, position as u32);
        }
    }

    /// The uses of a value that is counted or an address.
    #[inline]
    pub(super) fn uses(&self, value: Value) -> impl Iterator<Item = &Operand> + Clone {
        let at = |position: u32| self.operands.get(position as usize);
        std::iter::successors(at(self.first_use[slot(value)]), move |operand| at(operand.next))
    }

    #[inline]
    pub(super) fn steps(&self, block: Block) -> &[Step] {
        let Range { start, end } = self.steps_by_block[slot(block)];
        &self.steps[start as usize..end as usize]
    }

    #[inline]
    pub(super) fn touches(&self, block: Block) -> impl Iterator<Item = &Touch> {
        self.steps(block).iter().filter_map(Step::touch)
    }

    pub(super) fn all_touches(&self) -> impl Iterator<Item = &Touch> {
        self.steps.iter().filter_map(Step::touch)
    }
}

impl Step {
    #[inline]
    fn touch(&self) -> Option<&Touch> {
        match self {
            Step::Touch(touch) => Some(touch),
            Step::Scope(_) => None,
        }
    }
}
