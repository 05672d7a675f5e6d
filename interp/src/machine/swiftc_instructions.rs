//! The instructions that only compiler-written code has: enums in memory, existentials, tail
//! elements, vectors and floating point.

use super::{Frame, Machine, result};
use crate::heap::Kind;
use crate::scalar::{Address, Scalar};
use crate::stop::{RunResult, Stop};
use outlive_ir::{InstData, IntResult, Intrinsic, Op, Type, Value, truncate};

/// The most scalars behind the fields of one object.
const MAX_TAIL: u64 = 1 << 16;

/// No one value may be picked for such a result, since a pass may pick another.
const OPEN_RESULT: Stop = Stop::Unsupported("a builtin whose result is left open");

impl Machine<'_> {
    pub(super) fn execute_swiftc_instruction(
        &mut self,
        frame: &Frame,
        data: &InstData,
    ) -> RunResult {
        let args = data.args.as_slice();
        let subject = args.first().map_or(Type::UNIT, |&arg| frame.body.ty(arg));
        match data.op {
            Op::Intrinsic(intrinsic) => self.intrinsic(frame, intrinsic, data)?,
            Op::Assume if self.get(frame, args[0]) == Scalar::Int(0) => {
                return Err(Stop::Unreachable);
            }
            Op::Assume => {}
            Op::EnumDataAddr { case, init } => {
                if !init && self.tag_at(frame, args[0])?.is_some_and(|tag| tag != case) {
                    return Err(Stop::Undefined("the payload of another enum case is extracted"));
                }
                let offset = self.types.members(subject)[case as usize].offset;
                self.project(frame, data, self.get(frame, args[0]), offset);
            }
            Op::EnumTag => {
                let tag = self.tag_at(frame, args[0])?;
                self.set(frame, data, tag.map_or(Scalar::Undef, |tag| Scalar::Int(tag.into())));
            }
            Op::InjectEnumAddr(case) => {
                let span = self.span_of(frame, args[0], true)?;
                let memory = self.world.state.heap.write(span)?;
                if !self.types.is_nullable_reference(subject) {
                    let payload = self.types.size(self.types.members(subject)[case as usize].ty);
                    memory[0] = Scalar::Int(case.into());
                    memory[1 + payload as usize..].fill(Scalar::Int(0));
                } else if case == 0 {
                    memory[0] = Scalar::Null;
                }
            }
            Op::InitExistential => {
                let span = self.span_of(frame, args[0], true)?;
                let len = self.types.size(frame.body.ty(result(data)).object());
                let cell = self.new_memory(Kind::Box, None, len)?;
                self.world.state.heap.write(span)?.fill(Scalar::Ref(cell));
                self.project(frame, data, Scalar::Ref(cell), 0);
            }
            Op::ExistentialContent => {
                let span = self.span_of(frame, args[0], false)?;
                let cell = self.world.state.heap.read(span)?[0];
                self.project(frame, data, cell, 0);
            }
            Op::AllocRefWithTail(element) => {
                let class = frame.body.ty(result(data));
                let Scalar::Int(count @ ..=MAX_TAIL) = self.get(frame, args[0]) else {
                    return Err(Stop::Exhausted);
                };
                let tail = (count * u64::from(self.types.size(element))).min(MAX_TAIL) as u32;
                let known = self.world.setup.original_type(self.program.module, class);
                let object =
                    self.new_memory(Kind::Instance, known, self.types.instance_size(class) + tail)?;
                self.set(frame, data, Scalar::Ref(object));
            }
            Op::RefTailAddr => {
                self.project(
                    frame,
                    data,
                    self.get(frame, args[0]),
                    self.types.instance_size(subject),
                );
            }
            _ => return Err(Stop::Unsupported("an instruction that has no model")),
        }
        Ok(())
    }

    fn project(&mut self, frame: &Frame, data: &InstData, base: Scalar, offset: u32) {
        let address = match base {
            Scalar::Ref(object) => Scalar::Address(Address::new(object, offset)),
            Scalar::Address(address) => Scalar::Address(address.plus(offset)),
            _ => Scalar::Undef,
        };
        self.set(frame, data, address);
    }

    /// The case of the enum at `address`, unless that is undefined.
    fn tag_at(&mut self, frame: &Frame, address: Value) -> RunResult<Option<u32>> {
        let span = self.checked_span(self.get(frame, address), 1, false)?;
        Ok(self.world.state.heap.read(span)?[0].enum_case())
    }

    fn intrinsic(&mut self, frame: &Frame, intrinsic: Intrinsic, data: &InstData) -> RunResult {
        let (args, target) = (data.args.as_slice(), frame.range(result(data)));
        let lane_of = |machine: &Self, index: Value| match machine.get(frame, index) {
            Scalar::Int(lane) if lane < frame.range(args[0]).len() as u64 => Ok(lane as usize),
            _ => Err(OPEN_RESULT),
        };
        match intrinsic {
            Intrinsic::Zero => self.buffers.registers[target].fill(Scalar::Int(0)),
            Intrinsic::ExtractLane => {
                self.copy(frame, args[0], lane_of(self, args[1])? as u32, result(data))
            }
            Intrinsic::InsertLane => {
                let register = target.start + lane_of(self, args[2])?;
                self.copy(frame, args[0], 0, result(data));
                self.buffers.registers[register] = self.get(frame, args[1]);
            }
            _ => {
                let width =
                    |value| self.types.lanes(frame.body.ty(value)).map_or(64, |(_, bits)| bits);
                let (from, to) = (width(args[0]), width(result(data)));
                let registers = &mut self.buffers.registers;
                for (lane, register) in target.enumerate() {
                    let mut operands = [0; 3];
                    for (operand, &arg) in operands.iter_mut().zip(args) {
                        let Scalar::Int(bits) = registers[frame.at(arg) + lane] else {
                            return Err(OPEN_RESULT);
                        };
                        *operand = bits;
                    }
                    let IntResult::Value(bits) = intrinsic.evaluate(from, to, operands) else {
                        return Err(OPEN_RESULT);
                    };
                    registers[register] = Scalar::Int(truncate(bits, to));
                }
            }
        }
        Ok(())
    }
}
