//! What is known on one path: which objects may be used, and what keeps each alive.

use outlive_ir::Value;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::ops::{Index, IndexMut};

/// How many objects are tracked at once. A fixed number keeps generation linear.
pub(super) const REGISTERS: usize = 10;

/// What keeps an object alive apart from the counts held through it, shortest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cover {
    None,
    /// Somebody else's count, until anything may release.
    Fragile,
    /// The pool at this depth; the caller's is 0.
    Pool(Reverse<u32>),
    /// The caller's count.
    Caller,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Handle {
    pub root: Value,
    /// The root, or the result of a runtime call that forwards it.
    pub alias: Value,
    pub owned: u8,
    pub cover: Cover,
    /// For a borrowed phi, a bit for each register that it may be. Its cover needs them all.
    pub backers: u16,
    /// The path has tested it and found null.
    pub is_null: bool,
}

impl Handle {
    pub(super) fn covered(root: Value, cover: Cover) -> Handle {
        Handle { root, alias: root, owned: 0, cover, backers: 0, is_null: false }
    }

    pub(super) fn owned(root: Value) -> Handle {
        Handle { owned: 1, ..Handle::covered(root, Cover::None) }
    }

    /// Whether it stays usable without a count for as long as the open pools do.
    pub(super) fn is_durable(&self) -> bool {
        self.backers == 0 && self.cover > Cover::Fragile
    }

    /// Adds a cover that does not depend on other registers.
    pub(super) fn extend(&mut self, cover: Cover) {
        if self.backers != 0 || cover > self.cover {
            (self.cover, self.backers) = (cover, 0);
        }
    }
}

/// What the enclosing loops need intact at their back edges.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    /// A bit for each register that must keep its object.
    pub pinned: u16,
    /// A bit for each register that must also keep a count.
    pub counted: u16,
    /// How many pools must stay open.
    pub pools: usize,
}

#[derive(Debug, Default)]
pub(super) struct Scope {
    pub handles: [Option<Handle>; REGISTERS],
    /// The register chosen last.
    pub focus: usize,
    /// The tokens of the open pools.
    pub pools: SmallVec<[Value; 4]>,
    /// The integer computed last.
    pub number: Option<Value>,
    pub weak_local_is_live: bool,
}

// The derived form copies the pools one by one.
impl Clone for Scope {
    fn clone(&self) -> Scope {
        Scope { pools: SmallVec::from_slice(&self.pools), ..*self }
    }
}

impl Index<usize> for Scope {
    type Output = Handle;

    fn index(&self, register: usize) -> &Handle {
        self.handles[register].as_ref().expect("the register holds an object")
    }
}

impl IndexMut<usize> for Scope {
    fn index_mut(&mut self, register: usize) -> &mut Handle {
        self.handles[register].as_mut().expect("the register holds an object")
    }
}

impl Scope {
    /// Puts a handle into a vacant register.
    pub(super) fn adopt(&mut self, handle: Handle) -> usize {
        let vacant = self.handles.iter().position(Option::is_none);
        self.focus = vacant.expect("each statement starts by making room");
        self.handles[self.focus] = Some(handle);
        self.focus
    }

    pub(super) fn forget(&mut self, register: usize) {
        self.handles[register] = None;
        self.uncover(|handle| handle.backers & 1 << register != 0);
    }

    pub(super) fn owned(&self, register: usize) -> u8 {
        self.handles[register].map_or(0, |handle| handle.owned)
    }

    pub(super) fn root(&self, register: usize) -> Option<Value> {
        self.handles[register].map(|handle| handle.root)
    }

    #[inline]
    pub(super) fn is_usable(&self, register: usize) -> bool {
        self.handles[register].as_ref().is_some_and(|handle| {
            handle.owned > 0
                || (handle.cover != Cover::None
                    && (handle.backers == 0 || self.are_usable(handle.backers)))
        })
    }

    /// Of the registers that have a bit in `registers`.
    fn are_usable(&self, registers: u16) -> bool {
        (0..REGISTERS).all(|register| registers & 1 << register == 0 || self.is_usable(register))
    }

    /// The cover that autoreleasing gives here.
    pub(super) fn innermost_pool(&self) -> Cover {
        Cover::Pool(Reverse(self.pools.len() as u32))
    }

    /// Records that something may have been released.
    pub(super) fn expire(&mut self) {
        self.uncover(|handle| handle.cover == Cover::Fragile);
    }

    pub(super) fn pop_pool(&mut self) -> Option<Value> {
        let pool = self.innermost_pool();
        let token = self.pools.pop()?;
        self.uncover(|handle| handle.cover <= pool);
        Some(token)
    }

    /// Keeps what also holds in `other`, whose counts and pools are the same.
    pub(super) fn intersect(&mut self, other: &Scope) {
        for register in 0..REGISTERS {
            if let (Some(ours), Some(theirs)) =
                (&mut self.handles[register], other.handles[register])
            {
                ours.cover = ours.cover.min(theirs.cover);
                ours.backers |= theirs.backers;
                ours.is_null &= theirs.is_null;
                if ours.alias != theirs.alias {
                    ours.alias = ours.root;
                }
            }
        }
        if self.number != other.number {
            self.number = None;
        }
    }

    fn uncover(&mut self, affected: impl Fn(&Handle) -> bool) {
        for handle in self.handles.iter_mut().flatten().filter(|handle| affected(handle)) {
            (handle.cover, handle.backers) = (Cover::None, 0);
        }
    }
}
