//! Variables, access chains, loads and stores.

use super::buffers::is_buffer;
use super::function::{FunctionLifter, Lifted};
use super::{Gap, Lifting, id_at};
use outlive_ir::{Global, GlobalId, LoadKind, Op, StoreKind, Value};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{StorageClass, Word};

/// One index of an access chain.
#[derive(Clone, Copy)]
pub(super) enum Index {
    /// Known to be in range.
    Constant(u32),
    Computed(Value),
}

fn is_input(variable: &Instruction) -> bool {
    variable.operands.first() == Some(&Operand::StorageClass(StorageClass::Input))
}

impl FunctionLifter<'_, '_> {
    pub(super) fn variable(&mut self, variable: &Instruction) -> Lifting<Lifted> {
        let address = match variable.operands.first() {
            Some(Operand::StorageClass(StorageClass::Function)) => {
                let ty = self.lifter.result_type(variable)?;
                self.in_entry_block(|this| {
                    let op = Op::AllocStack { lexical: false, dynamic_lifetime: false };
                    let slot = this.typed(op, &[], ty.object())?;
                    this.initialize(variable, slot).map(|()| slot)
                })?
            }
            Some(Operand::StorageClass(StorageClass::Private | StorageClass::Input)) => {
                let global = self.private_global(variable)?;
                self.value_of(Op::GlobalAddr(global), &[])?
            }
            _ if is_buffer(variable) => return self.lifter.buffer(variable).map(Lifted::Buffer),
            other => {
                let class = other.map(Operand::to_string).unwrap_or_default();
                return Err(Gap::Operand(format!("OpVariable {class}")));
            }
        };
        Ok(Lifted::Value(address))
    }

    fn private_global(&mut self, variable: &Instruction) -> Lifting<GlobalId> {
        let id = variable.result_id.ok_or(Gap::Instruction)?;
        if is_input(variable) {
            self.builtin(id)?;
        }
        if !self.lifter.variables.contains_key(&id) {
            let ty = self.lifter.result_type(variable)?.object();
            let mut global = Global::new(self.lifter.name_of(id, "variable"), ty);
            global.is_private = true;
            self.lifter.variables.insert(id, self.lifter.decls.globals.push(global));
        }
        Ok(*self.lifter.used_variables.entry(id).or_insert(self.lifter.variables[&id]))
    }

    fn initialize(&mut self, variable: &Instruction, address: Value) -> Lifting<()> {
        let Ok(initializer) = id_at(variable, 1) else { return Ok(()) };
        let value = self.value(initializer)?;
        self.store_to(value, address)
    }

    /// Gives the Private and Input variables the values that they start with.
    pub(super) fn initialize_variables(&mut self, entry_point: Word) -> Lifting<()> {
        for (id, global) in std::mem::take(&mut self.lifter.used_variables) {
            let variable = self.lifter.definition(id)?;
            let address = self.value_of(Op::GlobalAddr(global), &[])?;
            if is_input(variable) {
                let value = self.builtin_value(id, self.body.ty(address).object(), entry_point)?;
                self.store_to(value, address)?;
            } else {
                self.initialize(variable, address)?;
            }
        }
        Ok(())
    }

    pub(super) fn access_chain(&mut self, chain: &Instruction) -> Lifting<Lifted> {
        let mut pointer = self.lookup(id_at(chain, 0)?)?;
        for position in 1..chain.operands.len() {
            let id = id_at(chain, position)?;
            pointer = match pointer {
                Lifted::Buffer(pointer) => {
                    let index = self.index(id, self.lifter.buffer_members(&pointer)?)?;
                    Lifted::Buffer(self.lifter.buffer_member(pointer, index)?)
                }
                Lifted::Value(address) => {
                    let count = self.lifter.decls.types.members(self.body.ty(address)).len();
                    let index = self.index(id, count as u32)?;
                    Lifted::Value(self.member_address(address, index)?)
                }
            };
        }
        Ok(pointer)
    }

    /// An index into `count` members. One that is out of range is an error only once it is used.
    fn index(&mut self, id: Word, count: u32) -> Lifting<Index> {
        match self.lifter.known_integer(id).filter(|&index| index < count.into()) {
            Some(index) => Ok(Index::Constant(index as u32)),
            None => self.value(id).map(Index::Computed),
        }
    }

    pub(super) fn member_address(&mut self, address: Value, index: Index) -> Lifting<Value> {
        match index {
            Index::Constant(index) => self.value_of(Op::ElementAddr(index), &[address]),
            Index::Computed(index) => {
                let first = self.value_of(Op::ElementAddr(0), &[address])?;
                self.value_of(Op::IndexAddr, &[first, index])
            }
        }
    }

    pub(super) fn load(&mut self, load: &Instruction) -> Lifting<Value> {
        self.read(id_at(load, 0)?)
    }

    pub(super) fn store(&mut self, store: &Instruction) -> Lifting<()> {
        let value = self.operand(store, 1)?;
        self.write(value, id_at(store, 0)?)
    }

    pub(super) fn copy_memory(&mut self, copy: &Instruction) -> Lifting<()> {
        let (to, from) = (id_at(copy, 0)?, id_at(copy, 1)?);
        if let (Lifted::Value(to), Lifted::Value(from)) = (self.lookup(to)?, self.lookup(from)?) {
            return self
                .emit(Op::CopyAddr { take: false, init: false }, &[from, to], None)
                .map(drop);
        }
        let value = self.read(from)?;
        self.write(value, to)
    }

    fn read(&mut self, pointer: Word) -> Lifting<Value> {
        match self.lookup(pointer)? {
            Lifted::Value(address) => self.load_from(address),
            Lifted::Buffer(pointer) => self.load_from_buffer(pointer),
        }
    }

    fn write(&mut self, value: Value, pointer: Word) -> Lifting<()> {
        match self.lookup(pointer)? {
            Lifted::Value(address) => self.store_to(value, address),
            Lifted::Buffer(pointer) => self.store_to_buffer(value, pointer),
        }
    }

    pub(super) fn load_from(&mut self, address: Value) -> Lifting<Value> {
        self.value_of(Op::Load(LoadKind::Plain), &[address])
    }

    pub(super) fn store_to(&mut self, value: Value, address: Value) -> Lifting<()> {
        self.emit(Op::Store(StoreKind::Plain), &[value, address], None).map(drop)
    }
}
