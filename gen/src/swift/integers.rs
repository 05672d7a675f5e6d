//! Arithmetic and conditions, which are defined for every input.

use super::function::Generator;
use super::pool::{Role, Set};
use outlive_ir::{IntOp, Op, Type, Types, Value};

impl Generator<'_, '_> {
    pub(super) fn literal(&mut self, value: i64) -> Value {
        self.emit_typed(Op::IntegerLiteral(value), &[], Type::I64)
    }

    pub(super) fn random_literal(&mut self) -> Value {
        let value = self.choices.integer(64);
        self.literal(value)
    }

    /// An integer that is likely to depend on the input.
    pub(super) fn integer(&mut self) -> Value {
        match self.pick(self.pool.values_of(Type::I64)) {
            Some(id) => self.pool[id].value,
            None => self.ask_outside(Type::I64).unwrap_or_else(|| self.random_literal()),
        }
    }

    pub(super) fn binary(&mut self, op: IntOp, left: Value, right: Value) -> Value {
        self.builder.value(Op::Int(op), &[left, right])
    }

    pub(super) fn with_literal(&mut self, op: IntOp, left: Value, right: i64) -> Value {
        let right = self.literal(right);
        self.binary(op, left, right)
    }

    pub(super) fn arithmetic(&mut self) -> Option<()> {
        use IntOp::*;
        let left = self.integer();
        let right = if self.choices.flip() { self.integer() } else { self.random_literal() };
        let result = match self.choices.below(12) {
            0 => {
                let op = self.choices.pick(&[Shl, LShr, AShr]);
                let count = self.with_literal(And, right, 63);
                self.binary(op, left, count)
            }
            1 => {
                let op = self.choices.pick(&[SDiv, UDiv, SRem, URem]);
                let small = self.with_literal(And, right, 14);
                let divisor = self.with_literal(Or, small, 1);
                self.binary(op, left, divisor)
            }
            2 => {
                let ty = self.choices.pick(&[Type::I8, Type::I16, Type::I32]);
                let narrow = self.emit_typed(Op::Int(Trunc), &[left], ty);
                let op = self.choices.pick(&[ZExt, SExt]);
                self.emit_typed(Op::Int(op), &[narrow], Type::I64)
            }
            3 => self.checked_arithmetic(left, right),
            _ => {
                let op = self.choices.pick(&[Add, Add, Sub, Mul, Xor, Xor, And, Or]);
                self.binary(op, left, right)
            }
        };
        let id = self.add_value(result, Role::Plain, Set::EMPTY);
        self.unobserved |= id;
        Some(())
    }

    fn checked_arithmetic(&mut self, left: Value, right: Value) -> Value {
        use IntOp::*;
        let op = self.choices.pick(&[SAddOverflow, SSubOverflow, SMulOverflow]);
        let traps = self.choices.flip();
        // Only the extreme inputs trap, so that the others reach the rest of the program.
        let right = if traps { self.with_literal(And, right, 3) } else { right };
        let report = self.builder.int(Type::I1, traps.into());
        let checked = self.prelude.named.checked;
        let pair = self.emit_typed(Op::Int(op), &[left, right, report], checked);
        if traps {
            let overflowed = self.builder.value(Op::Extract(1), &[pair]);
            self.emit(Op::CondFail, &[overflowed]);
        }
        self.builder.value(Op::Extract(0), &[pair])
    }

    /// A condition that goes either way on ordinary inputs.
    pub(super) fn condition(&mut self) -> Value {
        use IntOp::*;
        let special = match self.choices.below(10) {
            0 => self.is_case(),
            1 => self.are_identical(),
            _ => None,
        };
        special.unwrap_or_else(|| {
            let left = self.integer();
            match self.choices.below(6) {
                0..=2 => self.emit_typed(Op::Int(Trunc), &[left], Type::I1),
                3 => {
                    let bit = self.with_literal(And, left, 2);
                    self.with_literal(Eq, bit, 0)
                }
                _ => {
                    let op = self.choices.pick(&[Slt, Sle, Sgt, Sge, Ult, Ugt, Ne]);
                    match self.integer() {
                        right if right != left => self.binary(op, left, right),
                        _ => self.with_literal(op, left, 2),
                    }
                }
            }
        })
    }

    /// A condition that is false on most inputs.
    pub(super) fn rare_condition(&mut self) -> Value {
        let (value, wanted) = (self.integer(), self.choices.below(4));
        let value =
            if self.choices.flip() { self.with_literal(IntOp::And, value, 3) } else { value };
        self.with_literal(IntOp::Eq, value, wanted as i64)
    }

    fn is_case(&mut self) -> Option<Value> {
        let id = self.pick(self.values_where(Types::is_enum))?;
        let case = self.choices.below(self.types.members(self.pool[id].ty).len()) as u32;
        let [yes, no] = [1, 0].map(|bit| self.builder.int(Type::I1, bit));
        Some(self.builder.value(Op::SelectEnum([case].into()), &[self.pool[id].value, yes, no]))
    }

    fn are_identical(&mut self) -> Option<Value> {
        let nodes = self.pool.values_of(self.prelude.named.node);
        let first = self.pick(nodes)?;
        let [left, right] = [first, self.pick(nodes - first)?]
            .map(|id| self.builder.value(Op::RefToRawPointer, &[self.pool[id].value]));
        Some(self.binary(IntOp::Eq, left, right))
    }
}
