//! Symbolic objects, slots and pools on one path.

use super::{Checked, require};
use outlive_ir::Value;
use smallvec::SmallVec;
use std::cmp::Reverse;

/// More counts through one value than this mean that a loop does not balance them.
const MAX_COUNT: i8 = 64;

/// A symbolic object. Two of them may be the same object at run time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Name(u32);

impl Name {
    /// Null, which may be used and counted freely.
    pub(super) const NULL: Name = Name(0);
}

/// What keeps an object alive apart from the counts held through its name, shortest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cover {
    None,
    /// Like `Borrowed`, but the caller may release it as soon as the function returns.
    Argument,
    /// Somebody else's count, until anything may release.
    Borrowed,
    /// The pool at this depth; the caller's is 0.
    Pool(Reverse<u32>),
    /// The count that the outermost caller holds for the whole call.
    Caller,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Object {
    /// Negative between a store and the retain that pays for it.
    count: i8,
    cover: Cover,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    /// Uninitialized, or dangling since its content was released.
    Vacant,
    /// Null, which makes it a strong and a weak slot alike.
    Null,
    /// It owns a count of its content, which was last loaded under this name.
    Owning(Option<Name>),
    Weak,
}

impl Slot {
    pub(super) fn is_strong(self) -> bool {
        matches!(self, Slot::Null | Slot::Owning(_))
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    /// The names of the values that were live at the start of the block.
    pub live: SmallVec<[Name; 8]>,
    pub slots: SmallVec<[Slot; 6]>,
    /// The tokens of the open pools.
    pub pools: SmallVec<[Value; 4]>,
    /// By name, from 1.
    objects: SmallVec<[Object; 8]>,
}

// The derived form goes element by element, which made it a large part of the check.
impl Clone for State {
    fn clone(&self) -> State {
        State {
            live: SmallVec::from_slice(&self.live),
            slots: SmallVec::from_slice(&self.slots),
            pools: SmallVec::from_slice(&self.pools),
            objects: SmallVec::from_slice(&self.objects),
        }
    }
}

impl State {
    pub(super) fn new(slots: impl Iterator<Item = Slot>) -> State {
        let (live, pools, objects) = Default::default();
        State { live, slots: slots.collect(), pools, objects }
    }

    pub(super) fn create(&mut self, count: i8, cover: Cover) -> Name {
        self.objects.push(Object { count, cover });
        Name(self.objects.len() as u32)
    }

    fn object(&self, name: Name) -> Option<Object> {
        self.objects.get((name.0 as usize).wrapping_sub(1)).copied()
    }

    fn object_mut(&mut self, name: Name) -> Option<&mut Object> {
        self.objects.get_mut((name.0 as usize).wrapping_sub(1))
    }

    pub(super) fn innermost_pool(&self) -> Cover {
        Cover::Pool(Reverse(self.pools.len() as u32))
    }

    pub(super) fn require_covered(&self, name: Name) -> Checked {
        let covered = |object: Object| object.count > 0 || object.cover != Cover::None;
        require(self.object(name).is_none_or(covered), "nothing keeps a used object alive")
    }

    pub(super) fn cover(&mut self, name: Name, cover: Cover) {
        if let Some(object) = self.object_mut(name) {
            object.cover = object.cover.max(cover);
        }
    }

    pub(super) fn retain(&mut self, name: Name) -> Checked {
        self.object_mut(name).map_or(Ok(()), |object| {
            object.count += 1;
            require(object.count < MAX_COUNT, "counts pile up")
        })
    }

    /// Passes on a count.
    pub(super) fn give_up(&mut self, name: Name) -> Checked {
        self.object_mut(name).map_or(Ok(()), |object| {
            object.count -= 1;
            require(object.count >= 0, "a count is given up that the value does not hold")
        })
    }

    pub(super) fn release(&mut self, name: Name) -> Checked {
        let is_uncounted = self.object(name).is_some_and(|object| object.count == 0);
        match self.slots.iter_mut().find(|slot| **slot == Slot::Owning(Some(name))) {
            Some(slot) if is_uncounted => *slot = Slot::Vacant,
            _ => self.give_up(name)?,
        }
        self.expire()
    }

    /// Records that anything may have been released.
    pub(super) fn expire(&mut self) -> Checked {
        self.uncover_up_to(Cover::Borrowed)
    }

    fn uncover_up_to(&mut self, longest: Cover) -> Checked {
        for object in &mut self.objects {
            require(object.count >= 0, "a slot holds an object without a count")?;
            if object.cover <= longest {
                object.cover = Cover::None;
            }
        }
        Ok(())
    }

    pub(super) fn pop_pool(&mut self, token: Option<Value>) -> Checked {
        let pool = self.innermost_pool();
        require(self.pools.pop() == token, "pools do not nest")?;
        self.uncover_up_to(pool)
    }

    pub(super) fn load(&mut self, slot: usize) -> Checked<Name> {
        match self.slots[slot] {
            Slot::Null => Ok(Name::NULL),
            Slot::Owning(_) => {
                let name = self.create(0, Cover::Borrowed);
                self.slots[slot] = Slot::Owning(Some(name));
                Ok(name)
            }
            _ => Err("a slot is loaded that holds no strong reference"),
        }
    }

    /// Moves a count into a slot. That of its old content goes to the value that loaded it.
    pub(super) fn store(&mut self, name: Name, slot: usize) -> Checked {
        match self.slots[slot] {
            Slot::Vacant | Slot::Null => {}
            Slot::Owning(Some(old)) => self.retain(old).and_then(|()| self.expire())?,
            _ => return Err("a store drops the old content of its slot"),
        }
        self.require_covered(name)?;
        if let Some(object) = self.object_mut(name) {
            object.count -= 1;
        }
        self.slots[slot] = if name == Name::NULL { Slot::Null } else { Slot::Owning(None) };
        Ok(())
    }

    pub(super) fn store_strong(&mut self, name: Name, slot: usize) -> Checked {
        require(self.slots[slot].is_strong(), "a slot is loaded that holds no strong reference")?;
        self.slots[slot] = if name == Name::NULL { Slot::Null } else { Slot::Owning(None) };
        self.expire()
    }

    pub(super) fn access_weak(&mut self, slot: usize, initializes: bool, becomes: Slot) -> Checked {
        let expected = if initializes { Slot::Vacant } else { Slot::Weak };
        let was = std::mem::replace(&mut self.slots[slot], becomes);
        require(was == expected || was == Slot::Null, "a weak slot is used outside its lifetime")
    }

    pub(super) fn leave(&self, result: Name) -> Checked {
        let lasts = self.object(result).is_none_or(|object| object.cover >= Cover::Borrowed);
        require(lasts, "nothing keeps the result alive")?;
        require(self.pools.is_empty(), "a pool is left open")?;
        require(self.objects.iter().all(|object| object.count == 0), "counts do not balance")
    }

    /// The state in a successor that has these live names, numbered in order of appearance so that
    /// equal states compare equal.
    pub(super) fn at_edge(
        &self,
        live: impl Iterator<Item = Name>,
        null: Option<Name>,
    ) -> Checked<State> {
        let (slots, pools) = (SmallVec::from_slice(&self.slots), SmallVec::from_slice(&self.pools));
        let mut next = State { live: SmallVec::new(), slots, pools, objects: SmallVec::new() };
        let mut renamed: SmallVec<[Option<Name>; 16]> =
            smallvec::smallvec![None; self.objects.len() + 1];
        renamed[0] = Some(Name::NULL);
        renamed[null.unwrap_or(Name::NULL).0 as usize] = Some(Name::NULL);
        for name in live {
            next.live.push(*renamed[name.0 as usize].get_or_insert_with(|| {
                let object = self.objects[name.0 as usize - 1];
                next.objects.push(object);
                Name(next.objects.len() as u32)
            }));
        }
        let mut forgotten = self.objects.iter().zip(&renamed[1..]).filter(|pair| pair.1.is_none());
        require(forgotten.all(|(object, _)| object.count == 0), "counts do not balance")?;
        for slot in &mut next.slots {
            if let Slot::Owning(loaded @ Some(_)) = slot {
                *loaded = loaded.and_then(|name| renamed[name.0 as usize]);
            }
        }
        Ok(next)
    }
}
