//! Calls between code that disagrees on which values are passed in memory.

use super::{Entry, Machine};
use crate::exact::memory::word;
use crate::exact::stop::{Result, undefined};
use crate::exact::types::{Environment, Layout, Ty};
use outlive_ir::syntax::{FunctionType, Type};

/// Lets a call pass in memory what the callee takes in registers, or the reverse. Clients must do so
/// with the library's resilient types, which its embedded variant does not have. A specialization
/// does the reverse.
pub(in crate::exact) struct Adapter<'a> {
    entry: Entry<'a>,
    parameters: &'a [Conversion<'a>],
    result: Conversion<'a>,
}

#[derive(Clone, Copy)]
struct Conversion<'a> {
    ty: Ty,
    layout: &'a Layout<'a>,
    /// Whether it is in memory for the caller, and for the callee.
    is_indirect: (bool, bool),
}

pub(super) fn is_indirect(ty: &Type) -> bool {
    ty.attributes().any(|it| it.starts_with("@in") || it == "@out")
}

impl<'a> Machine<'a> {
    /// `entry`, of type `actual`, for calls that take it to be of type `declared`.
    pub(super) fn adapt(
        &mut self,
        entry: Entry<'a>,
        declared: &'a FunctionType,
        actual: &'a FunctionType,
        types: &[Ty],
    ) -> Result<Entry<'a>> {
        let parameters =
            declared.parameters.iter().zip(&actual.parameters).map(|(a, b)| (&a.ty, &b.ty));
        let pairs: Vec<_> = parameters.chain([(&declared.result, &actual.result)]).collect();
        if pairs.iter().all(|(a, b)| is_indirect(a) == is_indirect(b)) {
            return Ok(entry);
        }
        let environment = self.types.enter(actual, types, &Environment::default())?;
        let mut conversions = Vec::new();
        for (outer, inner) in pairs {
            let ty = self.types.resolve(inner, &environment)?;
            conversions.push(Conversion {
                ty,
                layout: self.types.layout(ty)?,
                is_indirect: (is_indirect(outer), is_indirect(inner)),
            });
        }
        let (&result, parameters) = conversions.split_last().expect("the result was added");
        Ok(Entry::Adapter(self.arena.alloc(Adapter {
            entry,
            parameters: self.arena.alloc_slice_copy(parameters),
            result,
        })))
    }

    pub(super) fn run_adapted(
        &mut self,
        adapter: &Adapter<'a>,
        mut given: &[u8],
    ) -> Result<Vec<u8>> {
        let mut next = |size: u32| match given.split_off(..size.next_multiple_of(8) as usize) {
            Some(bytes) => Ok(bytes),
            None => undefined("a function is called with too few arguments"),
        };
        let (mut arguments, mut scratches) = (Vec::new(), Vec::new());
        let result = adapter.result;
        let out = match result.is_indirect {
            (true, _) => word(next(8)?),
            (false, true) => *scratches.push_mut(self.scratch(result.ty)?),
            (false, false) => 0,
        };
        if result.is_indirect.1 {
            arguments.extend(out.to_le_bytes());
        }
        for &Conversion { ty, layout, is_indirect } in adapter.parameters {
            let bytes = next(if is_indirect.0 { 8 } else { layout.size })?;
            match is_indirect {
                (true, false) => {
                    self.check(word(bytes), layout)?;
                    arguments.extend(self.memory.view(word(bytes), layout.size as usize)?.0);
                }
                (false, true) => {
                    let address = *scratches.push_mut(self.scratch(ty)?);
                    self.memory.write(address, &bytes[..layout.size as usize])?;
                    arguments.extend(address.to_le_bytes());
                }
                _ => arguments.extend(bytes),
            }
            arguments.resize(arguments.len().next_multiple_of(8), 0);
        }
        let mut returned = self.run_on_bytes(adapter.entry, &arguments, result.layout.size)?;
        match result.is_indirect {
            (true, false) => self.memory.write(out, &returned)?,
            (false, true) => returned = self.memory.view(out, returned.len())?.0.to_vec(),
            _ => {}
        }
        scratches.into_iter().for_each(|address| self.free(address));
        Ok(returned)
    }
}
