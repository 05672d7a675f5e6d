//! The built-in inputs of a compute shader.
//!
//! One invocation is run. Its global id comes from the input, cut down so that it can index small
//! arrays, and the other built-ins are derived from that.

use super::function::{FunctionLifter, Values};
use super::{Gap, Lifting, literal};
use outlive_ir::{IntOp, Op, Type, Value};
use rspirv::dr::Operand;
use rspirv::spirv::{self, BuiltIn, Decoration, ExecutionMode, Word};

/// How many invocations there are along each axis, at least. A power of two.
const INVOCATIONS: i64 = 8;

impl FunctionLifter<'_, '_> {
    pub(super) fn builtin(&self, variable: Word) -> Lifting<BuiltIn> {
        use BuiltIn::*;
        match self.lifter.binary.decoration(variable, None, Decoration::BuiltIn) {
            Some(&Operand::BuiltIn(
                builtin @ (GlobalInvocationId | LocalInvocationId | LocalInvocationIndex
                | WorkgroupId | NumWorkgroups),
            )) => Ok(builtin),
            Some(other) => Err(Gap::Operand(format!("BuiltIn {other}"))),
            None => Err(Gap::Operand("OpVariable Input".into())),
        }
    }

    pub(super) fn builtin_value(
        &mut self,
        variable: Word,
        ty: Type,
        entry_point: Word,
    ) -> Lifting<Value> {
        let (builtin, size) = (self.builtin(variable)?, self.local_size(entry_point)?);
        let mut lanes = Values::new();
        for (axis, size) in ["x", "y", "z"].into_iter().zip(size) {
            let global = self.lifter.public_global(&format!("invocation_{axis}"), Type::I32)?;
            let address = self.value_of(Op::GlobalAddr(global), &[])?;
            let input = self.load_from(address)?;
            let id = self.with(IntOp::And, input, INVOCATIONS - 1)?;
            lanes.push(match builtin {
                BuiltIn::GlobalInvocationId => id,
                BuiltIn::WorkgroupId => self.with(IntOp::UDiv, id, size)?,
                BuiltIn::NumWorkgroups => {
                    self.integer(Type::I32, (INVOCATIONS + size - 1) / size)?
                }
                _ => self.with(IntOp::URem, id, size)?,
            });
        }
        if builtin != BuiltIn::LocalInvocationIndex {
            return self.typed(Op::Aggregate, &lanes, ty);
        }
        [1, 0].into_iter().try_fold(lanes[2], |index, axis| {
            let scaled = self.with(IntOp::Mul, index, size[axis])?;
            self.int(IntOp::Add, &[scaled, lanes[axis]])
        })
    }

    fn local_size(&mut self, entry_point: Word) -> Lifting<[i64; 3]> {
        let mut size = [1; 3];
        for instruction in self.lifter.binary.declarations() {
            self.lifter.spend(1)?;
            let extents = match (instruction.class.opcode, &instruction.operands[..]) {
                (
                    spirv::Op::ExecutionMode | spirv::Op::ExecutionModeId,
                    [
                        Operand::IdRef(function),
                        Operand::ExecutionMode(
                            ExecutionMode::LocalSize | ExecutionMode::LocalSizeId,
                        ),
                        extents @ ..,
                    ],
                ) if *function == entry_point => extents,
                _ => continue,
            };
            for (slot, extent) in size.iter_mut().zip(extents) {
                let extent = match *extent {
                    Operand::IdRef(id) => {
                        self.lifter.known_integer(id).ok_or(Gap::Instruction)? as u32
                    }
                    _ => literal(Some(extent))?,
                };
                *slot = extent.max(1).into();
            }
        }
        Ok(size)
    }
}
