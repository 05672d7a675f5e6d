//! Storage buffers, uniform blocks and push constants.
//!
//! A pass may delete the unused members of a block and renumber the rest, so the two sides of a
//! comparison cannot be matched member by member. Instead each scalar or vector member becomes a
//! public global of its own, named by binding and byte offset, with one array level for each array
//! around it. A deleted member is then just a global that one side lacks.

use super::function::{FunctionLifter, Values};
use super::memory::Index;
use super::types::RUNTIME_ARRAY_LENGTH;
use super::{Gap, Lifter, Lifting, MAX_DEPTH, id_at, literal};
use outlive_ir::{Global, GlobalId, Op, Type, Value};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{self, Decoration, StorageClass, Word};
use smallvec::SmallVec;

/// How many members are declared ahead of their use. Nested structs multiply without limit.
const MAX_DECLARED: usize = 4096;

pub(super) fn is_buffer(variable: &Instruction) -> bool {
    use StorageClass::{PushConstant, StorageBuffer, Uniform};
    matches!(
        variable.operands.first(),
        Some(Operand::StorageClass(StorageBuffer | Uniform | PushConstant))
    )
}

/// A pointer into a buffer, which becomes an address only when it is used.
#[derive(Clone)]
pub(super) struct BufferPointer {
    /// The descriptor set and binding; none for push constants.
    binding: Option<(u32, u32)>,
    /// The SPIR-V type of what it points to; for a lane, that of the vector.
    pointee: Word,
    /// In bytes, as if every array index were 0.
    offset: u32,
    /// The length of each array that it has entered, and the index there.
    arrays: SmallVec<[(u32, Index); 2]>,
    lane: Option<Index>,
}

impl Lifter<'_> {
    pub(super) fn buffer(&self, variable: &Instruction) -> Lifting<BufferPointer> {
        let id = variable.result_id.ok_or(Gap::Instruction)?;
        let number = |kind| literal(self.binary.decoration(id, None, kind)).ok();
        Ok(BufferPointer {
            binding: number(Decoration::DescriptorSet).zip(number(Decoration::Binding)),
            pointee: id_at(self.definition(self.type_id_of(id)?)?, 1)?,
            offset: 0,
            arrays: SmallVec::new(),
            lane: None,
        })
    }

    /// How many members, elements or lanes the pointee has.
    pub(super) fn buffer_members(&self, pointer: &BufferPointer) -> Lifting<u32> {
        let ty = self.definition(pointer.pointee)?;
        match ty.class.opcode {
            spirv::Op::TypeStruct => Ok(ty.operands.len() as u32),
            spirv::Op::TypeArray | spirv::Op::TypeRuntimeArray => self.array_length(ty),
            spirv::Op::TypeVector => literal(ty.operands.get(1)),
            _ => Err(Gap::operand(ty)),
        }
    }

    pub(super) fn buffer_member(
        &self,
        mut pointer: BufferPointer,
        index: Index,
    ) -> Lifting<BufferPointer> {
        let ty = self.definition(pointer.pointee)?;
        match (ty.class.opcode, index) {
            (spirv::Op::TypeStruct, Index::Constant(member)) => {
                let offset =
                    self.binary.decoration(pointer.pointee, Some(member), Decoration::Offset);
                pointer.offset = pointer.offset.saturating_add(literal(offset)?);
                pointer.pointee = id_at(ty, member as usize)?;
            }
            (spirv::Op::TypeArray | spirv::Op::TypeRuntimeArray, _)
                if pointer.arrays.len() < MAX_DEPTH =>
            {
                pointer.arrays.push((self.array_length(ty)?, index));
                pointer.pointee = id_at(ty, 0)?;
            }
            (spirv::Op::TypeVector, _) => pointer.lane = Some(index),
            _ => return Err(Gap::operand(ty)),
        }
        Ok(pointer)
    }

    /// Declares the members of every buffer, used or not: the oracle watches the globals of the
    /// original, and a pass might write to a member that the original leaves alone.
    pub(super) fn declare_buffers(&mut self) {
        let is_variable = |global: &&Instruction| global.class.opcode == spirv::Op::Variable;
        let buffers = self.binary.declarations().filter(is_variable).filter(|v| is_buffer(v));
        let mut work: Vec<_> =
            buffers.flat_map(|buffer| self.buffer(buffer)).map(|root| (root, 0)).collect();
        for _ in 0..MAX_DECLARED {
            let Some((pointer, depth)) = work.pop() else { break };
            let members = match self.definition(pointer.pointee).map(|ty| (ty.class.opcode, ty)) {
                Ok((spirv::Op::TypeStruct, ty)) => ty.operands.len().min(MAX_DECLARED) as u32,
                Ok((spirv::Op::TypeArray | spirv::Op::TypeRuntimeArray, _)) => 1,
                // A member outside the subset is reported where it is used.
                _ => {
                    _ = self.buffer_global(&pointer);
                    continue;
                }
            };
            let members = (0..members).rev().filter(|_| depth < MAX_DEPTH);
            let members = members
                .flat_map(|member| self.buffer_member(pointer.clone(), Index::Constant(member)));
            work.extend(members.map(|member| (member, depth + 1)));
        }
    }

    /// The global that holds the scalar or vector that `pointer` points to.
    fn buffer_global(&mut self, pointer: &BufferPointer) -> Lifting<GlobalId> {
        let mut ty = self.ty(pointer.pointee)?;
        for &(length, _) in pointer.arrays.iter().rev() {
            ty = self.array(ty, length)?;
        }
        let name = match pointer.binding {
            Some((set, binding)) => match self.buffer_names.get(binding as usize) {
                Some(name) => return self.public_global(name, ty),
                None => format!("set{set}_binding{binding}_offset{}", pointer.offset),
            },
            None => format!("push_constant_offset{}", pointer.offset),
        };
        self.public_global(&name, ty)
    }

    pub(super) fn public_global(&mut self, name: &str, ty: Type) -> Lifting<GlobalId> {
        let globals = &mut self.decls.globals;
        let global = self.buffers.get(name).copied().unwrap_or_else(|| {
            *self.buffers.entry(name.into()).or_insert(globals.push(Global::new(name, ty)))
        });
        if globals[global].ty != ty {
            return Err(Gap::Operand("a binding that two variables share".into()));
        }
        Ok(global)
    }
}

impl FunctionLifter<'_, '_> {
    pub(super) fn runtime_array_length(&mut self, instruction: &Instruction) -> Lifting<Value> {
        let ty = self.lifter.result_type(instruction)?;
        self.integer(ty, RUNTIME_ARRAY_LENGTH.into())
    }

    pub(super) fn load_from_buffer(&mut self, pointer: BufferPointer) -> Lifting<Value> {
        let ty = self.lifter.ty(pointer.pointee)?;
        if let Some(address) = self.buffer_address(&pointer)? {
            return self.load_from(address);
        }
        let mut members = Values::new();
        for index in 0..self.lifter.buffer_members(&pointer)? {
            let member = self.lifter.buffer_member(pointer.clone(), Index::Constant(index))?;
            members.push(self.load_from_buffer(member)?);
        }
        self.typed(Op::Aggregate, &members, ty)
    }

    pub(super) fn store_to_buffer(&mut self, value: Value, pointer: BufferPointer) -> Lifting<()> {
        if let Some(address) = self.buffer_address(&pointer)? {
            return self.store_to(value, address);
        }
        for (index, part) in (0..).zip(self.members(value)?) {
            let member = self.lifter.buffer_member(pointer.clone(), Index::Constant(index))?;
            self.store_to_buffer(part, member)?;
        }
        Ok(())
    }

    /// None for a struct or array, whose parts may lie in several globals.
    fn buffer_address(&mut self, pointer: &BufferPointer) -> Lifting<Option<Value>> {
        let opcode = self.lifter.definition(pointer.pointee)?.class.opcode;
        if matches!(opcode, spirv::Op::TypeStruct | spirv::Op::TypeArray) {
            return Ok(None);
        }
        let global = self.lifter.buffer_global(pointer)?;
        let start = self.value_of(Op::GlobalAddr(global), &[])?;
        let mut indices = pointer.arrays.iter().map(|array| array.1).chain(pointer.lane);
        indices.try_fold(start, |address, index| self.member_address(address, index)).map(Some)
    }
}
