//! The stack slots of a function, as a tree, and which of them are allocated at one point.

use super::slot;
use crate::{Body, Value};

/// A stack slot, and the one that was innermost when it was allocated.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) address: Value,
    /// An index into the same list, which is smaller than this slot's.
    pub(super) outer: Option<usize>,
}

pub(super) struct Stack {
    /// All that have been allocated so far, on any path.
    pub(super) slots: Vec<Slot>,
    /// Those whose memory is accessed after their deallocation, once for each access.
    pub(super) stale: Vec<Value>,
    innermost: Option<usize>,
    /// By value: false for those of `slots` that are not allocated here.
    is_usable: Vec<bool>,
}

impl Stack {
    pub(super) fn new(body: &Body) -> Stack {
        let is_usable = vec![true; body.value_slots()];
        Stack { slots: Vec::new(), stale: Vec::new(), innermost: None, is_usable }
    }

    /// An index into `slots`, which stands for the whole state of the stack.
    pub(super) fn position(&self) -> Option<usize> {
        self.innermost
    }

    pub(super) fn innermost(&self) -> Option<Slot> {
        self.innermost.map(|index| self.slots[index])
    }

    pub(super) fn allocate(&mut self, address: Value) {
        let outer = self.innermost.replace(self.slots.len());
        self.slots.push(Slot { address, outer });
    }

    /// Goes to an earlier [position](Stack::position), on this path or another.
    #[inline]
    pub(super) fn move_to(&mut self, position: Option<usize>) {
        let (mut from, mut to) = (std::mem::replace(&mut self.innermost, position), position);
        while from != to {
            let is_left = from > to;
            let deeper = if is_left { &mut from } else { &mut to };
            let Some(Slot { address, outer }) = deeper.map(|index| self.slots[index]) else {
                break;
            };
            (self.is_usable[slot(address)], *deeper) = (!is_left, outer);
        }
    }

    /// Notes an access to the memory at `root`, which need not be a slot.
    #[inline]
    pub(super) fn access(&mut self, root: Value) {
        if !self.is_usable[slot(root)] {
            self.stale.push(root);
        }
    }
}
