//! The fast way to look at memory during an event, which is most of what the world does.
//!
//! It deals with what nearly all objects consist of: integers and references to known, living
//! objects, unlocked and as expected. It stops at anything else, which is for `observe` to judge.

use super::World;
use crate::heap::Heap;
use crate::scalar::{ObjectId, Scalar};
use crate::state::{Seen, State};
use cranelift_entity::EntityRef;

/// A scalar of one of the reached objects.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// Into [`State::reached`].
    pub index: usize,
    pub offset: u32,
}

impl World<'_> {
    /// Looks at the reached objects from `first` on, transitively. Gives the scalar at which it
    /// gave up, or a cursor past the last object.
    #[inline]
    pub(super) fn glance(&mut self, first: usize) -> Cursor {
        let State { heap, reached, trace, locks, .. } = &mut *self.state;
        let mut walk = Walk { heap, reached, number: self.walk };
        let Some(guide) = &mut self.guide else {
            let record = |seen| {
                trace.seen.push(seen);
                true
            };
            return walk.run(first, |object| locks.concern(object), record);
        };
        let (expected, mut next) = (guide.trace.seen.as_slice(), guide.next_seen);
        let compare = |seen| {
            let agrees = expected.get(next) == Some(&seen);
            next += usize::from(agrees);
            agrees
        };
        // What was hidden from the original run is not as expected, so locks need no test.
        let end = walk.run(first, |_| false, compare);
        guide.next_seen = next;
        end
    }
}

struct Walk<'a> {
    heap: &'a mut Heap,
    reached: &'a mut Vec<ObjectId>,
    number: u32,
}

impl Walk<'_> {
    #[inline(always)]
    fn run(
        &mut self,
        mut index: usize,
        is_locked: impl Fn(ObjectId) -> bool,
        mut note: impl FnMut(Seen) -> bool,
    ) -> Cursor {
        let (objects, scalars) = self.heap.tables();
        while let Some(&object) = self.reached.get(index).filter(|&&object| !is_locked(object)) {
            for (offset, scalar) in (0..).zip(&scalars[objects[object.index()].scalars()]) {
                let is_noted = match *scalar {
                    Scalar::Int(bits) => note(Seen::Int(bits)),
                    Scalar::Null => note(Seen::Null),
                    Scalar::Ref(id) => {
                        let field = &mut objects[id.index()];
                        let label = field.label.filter(|_| field.is_alive());
                        let is_noted = label.is_some_and(|label| note(Seen::Object(label)));
                        if is_noted
                            && std::mem::replace(&mut field.walk, self.number) != self.number
                        {
                            self.reached.push(id);
                        }
                        is_noted
                    }
                    _ => false,
                };
                if !is_noted {
                    return Cursor { index, offset };
                }
            }
            index += 1;
        }
        Cursor { index, offset: 0 }
    }
}
