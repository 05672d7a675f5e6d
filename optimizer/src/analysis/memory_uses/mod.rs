//! The uses of a piece of memory, element by element.
//!
//! A [`Memory`] numbers its elements, [`MemoryUses`] says which of them each instruction accesses
//! and how, and [`Flow`] follows their state along the control flow.

pub(crate) mod bugs;
mod collect;
mod flow;
mod memory;
#[cfg(test)]
mod tests;

pub(crate) use collect::{MemoryUse, MemoryUses, Release, Released, UseKind};
pub(crate) use flow::{Change, Event, Flow, Presence, State};
pub(crate) use memory::{Container, Memory, Role};

use outlive_ir::{Body, Op, Value};
use smallvec::SmallVec;

/// Member indices, outermost first.
pub(crate) type Path = SmallVec<[u32; 4]>;

/// The address that `address` is a part of, and the members that lead from there to it.
pub(crate) fn trace_address(body: &Body, mut address: Value) -> (Value, Path) {
    let mut path = Path::new();
    while let Some(inst) = body.def_inst(address) {
        match body[inst].op {
            Op::ElementAddr(index) => path.push(index),
            Op::BeginAccess { .. } => {}
            _ => break,
        }
        address = body[inst].args[0];
    }
    path.reverse();
    (address, path)
}
