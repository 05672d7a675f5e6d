//! Typed indices into the IR's tables.

use cranelift_entity::entity_impl;

/// A basic block of a [`Body`](crate::Body).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "bb");

/// An instruction of a [`Body`](crate::Body).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// An SSA value of a [`Body`](crate::Body).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// A function of a [`Module`](crate::Module).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FuncId(u32);
entity_impl!(FuncId, "function");

/// A global variable of a module's [`Decls`](crate::Decls).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// The results of one instruction, which are numbered consecutively.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueRange {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl ValueRange {
    /// The value at `index`, if there are that many.
    #[inline]
    pub fn get(self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| Value(self.start + index as u32))
    }
}

impl Iterator for ValueRange {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        let value = (self.start != self.end).then_some(Value(self.start))?;
        self.start += 1;
        Some(value)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = (self.end - self.start) as usize;
        (len, Some(len))
    }
}

impl ExactSizeIterator for ValueRange {}
