//! The commonest instructions on one scalar, with their registers worked out beforehand.
//!
//! A shortcut covers only the ordinary case. For an undefined operand, a locked address or any
//! error it does nothing, and leaves the instruction to [`Machine::execute`](super::Machine).

use super::plan::Plan;
use crate::scalar::{Address, Scalar};
use crate::state::State;
use cranelift_entity::EntityRef;
use outlive_ir::{Body, InstData, IntOp, IntResult, LoadKind, Op, StoreKind, Value, truncate};

/// A run of fewer steps would spend more on the table than it saves.
pub(super) const WORTH_IT_AFTER: u64 = 1_000;

/// Registers count from the start of the frame.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shortcut {
    None,
    Literal { to: u32, bits: u64 },
    Int { op: IntOp, to: u32, a: u32, b: u32, bits: u8, result_bits: u8 },
    Load { to: u32, address: u32 },
    Store { from: u32, address: u32 },
}

impl Shortcut {
    pub fn table(plan: &Plan, body: &Body) -> Vec<Shortcut> {
        let mut table = vec![Shortcut::None; body.inst_slots()];
        body.all_insts().for_each(|inst| table[inst.index()] = Shortcut::of(plan, &body[inst]));
        table
    }

    #[inline]
    fn of(plan: &Plan, data: &InstData) -> Shortcut {
        let at = |value: Value| plan.of(value).offset;
        let is_scalar = |value: Value| plan.of(value).size == 1;
        match (&data.op, data.args.as_slice(), data.results().next()) {
            (&Op::IntegerLiteral(value), _, Some(to)) => {
                Shortcut::Literal { to: at(to), bits: truncate(value as u64, plan.of(to).bits) }
            }
            (&Op::Int(op), &[a, b], Some(to)) if is_scalar(to) => {
                let (bits, result_bits) = (plan.of(a).bits, plan.of(to).bits);
                Shortcut::Int { op, to: at(to), a: at(a), b: at(b), bits, result_bits }
            }
            (Op::Load(LoadKind::Plain | LoadKind::Trivial), &[address], Some(to))
                if is_scalar(to) =>
            {
                Shortcut::Load { to: at(to), address: at(address) }
            }
            (
                Op::Store(StoreKind::Plain | StoreKind::Trivial | StoreKind::Init),
                &[from, address],
                _,
            ) if is_scalar(from) => Shortcut::Store { from: at(from), address: at(address) },
            _ => Shortcut::None,
        }
    }

    /// Executes the instruction, in a run without a log. None if it did nothing.
    #[inline(always)]
    pub fn take(&self, registers: &mut [Scalar], state: &mut State) -> Option<()> {
        match *self {
            Shortcut::None => return None,
            Shortcut::Literal { to, bits } => registers[to as usize] = Scalar::Int(bits),
            Shortcut::Int { op, to, a, b, bits, result_bits } => {
                let (&Scalar::Int(a), &Scalar::Int(b)) =
                    (&registers[a as usize], &registers[b as usize])
                else {
                    return None;
                };
                let IntResult::Value(value) = op.evaluate(bits, [a, b, 0]) else { return None };
                registers[to as usize] = Scalar::Int(truncate(value, result_bits));
            }
            Shortcut::Load { to, address } => {
                let value = cell(&registers[address as usize], state)?;
                match *value {
                    Scalar::Int(bits) => registers[to as usize] = Scalar::Int(bits),
                    Scalar::Unset | Scalar::Taken => return None,
                    other => registers[to as usize] = other,
                }
            }
            Shortcut::Store { from, address } => {
                let target = cell(&registers[address as usize], state)?;
                // An integer was written in two parts, and reading it in one would stall.
                match registers[from as usize] {
                    Scalar::Int(bits) => *target = Scalar::Int(bits),
                    other => *target = other,
                }
            }
        }
        Some(())
    }
}

/// The scalar at `address`, if its object is alive and has no lock.
#[inline(always)]
fn cell<'a>(address: &Scalar, state: &'a mut State) -> Option<&'a mut Scalar> {
    let &Scalar::Address(Address { object: id, offset, .. }) = address else { return None };
    let (objects, scalars) = state.heap.tables();
    let object = &objects[id.index()];
    let is_free = object.is_alive() && offset < object.len && !state.locks.concern(id);
    is_free.then(|| &mut scalars[object.scalars().start + offset as usize])
}
