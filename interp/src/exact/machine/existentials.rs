//! Existentials in memory, and boxes.

use super::Machine;
use crate::exact::memory::{SET, Storage, UNSET};
use crate::exact::stop::{Result, unsupported};
use crate::exact::types::{Container, EXISTENTIAL_TYPE, HEADER, Kind, Ty};

impl Machine<'_> {
    /// A box whose content is not initialized.
    pub fn new_box(&mut self, content: Ty) -> Result<u64> {
        let size = self.types.layout(content)?.size;
        self.allocate((HEADER + size).into(), Storage::Box, content)
    }

    /// Prepares the opaque existential of `size` bytes at `address` for a value, and says where that goes.
    pub fn init_opaque(&mut self, address: u64, size: u32, ty: Ty) -> Result<u64> {
        let layout = self.types.layout(ty)?;
        let (data, states) = self.memory.edit(address, size as usize)?;
        data.fill(0);
        data[EXISTENTIAL_TYPE as usize..][..8].copy_from_slice(&ty.bits().to_le_bytes());
        states.fill(SET);
        if layout.fits_inline() {
            states[..layout.size as usize].fill(UNSET);
            return Ok(address);
        }
        let boxed = self.new_box(ty)?;
        self.memory.set_word(address, boxed).map(|()| boxed + u64::from(HEADER))
    }

    /// The type and the address of the value in an opaque existential.
    pub fn open_opaque(&mut self, address: u64) -> Result<(Ty, u64)> {
        let ty = self.types.of_bits(self.memory.word(address + u64::from(EXISTENTIAL_TYPE))?)?;
        match self.types.layout(ty)?.fits_inline() {
            true => Ok((ty, address)),
            false => Ok((ty, self.memory.word(address)? + u64::from(HEADER))),
        }
    }

    /// The address of the value in an opaque existential, after giving it a box of its own if it shared one.
    pub fn open_opaque_to_modify(&mut self, address: u64) -> Result<u64> {
        let (ty, value) = self.open_opaque(address)?;
        if value == address || self.is_unique(value - u64::from(HEADER))? {
            return Ok(value);
        }
        let (boxed, layout) = (self.new_box(ty)?, self.types.layout(ty)?);
        self.copy_value(value, boxed + u64::from(HEADER), layout)?;
        self.memory.set_word(address, boxed)?;
        self.release(value - u64::from(HEADER)).map(|()| boxed + u64::from(HEADER))
    }

    /// The type and the address of what the value at `address` holds, if it is an existential.
    pub fn open(&mut self, address: u64, ty: Ty) -> Result<Option<(Ty, u64)>> {
        if let Kind::ExistentialMetatype(_) = self.types.kind(ty) {
            let instance = self.types.of_bits(self.memory.word(address)?)?;
            return Ok(Some((self.types.intern(Kind::Metatype(instance))?, address)));
        }
        let Some(container) = self.types.container(ty)? else { return Ok(None) };
        if container == Container::Opaque {
            return self.open_opaque(address).map(Some);
        }
        let reference = self.memory.word(address)?;
        let content =
            if container == Container::Class { address } else { reference + u64::from(HEADER) };
        Ok(Some((self.class_of(reference)?, content)))
    }

    /// The type and the address of the value inside any number of existentials.
    pub fn innermost(&mut self, mut address: u64, mut ty: Ty) -> Result<(Ty, u64)> {
        while let Some(inner) = self.open(address, ty)? {
            self.spend(1)?;
            (ty, address) = inner;
        }
        Ok((ty, address))
    }

    /// The most specific type of the value at `address`, which is no existential.
    pub fn dynamic_type(&mut self, address: u64, ty: Ty) -> Result<Ty> {
        match self.types.kind(ty) {
            Kind::Metatype(_) => {
                self.types.intern(Kind::Metatype(self.types.of_bits(self.memory.word(address)?)?))
            }
            _ if self.types.is_class(ty) => self.class_of(self.memory.word(address)?),
            _ => Ok(ty),
        }
    }

    /// Initializes the existential at `to` with a copy of the value of type `ty` at `from`.
    pub fn erase(&mut self, from: u64, ty: Ty, to: u64, existential: Ty) -> Result {
        let (layout, size) = (self.types.layout(ty)?, self.types.layout(existential)?.size);
        let content = match self.types.container(existential)? {
            Some(Container::Opaque) => self.init_opaque(to, size, ty)?,
            Some(Container::Error) => {
                let boxed = self.new_box(ty)?;
                self.memory.set_word(to, boxed).map(|()| boxed + u64::from(HEADER))?
            }
            _ if layout.size == 8 => self.memory.write(to, &vec![0; size as usize]).map(|()| to)?,
            _ => {
                return unsupported(format!(
                    "a value of `{}` as an object",
                    self.types.name(ty, false)
                ));
            }
        };
        self.copy_value(from, content, layout)
    }
}
