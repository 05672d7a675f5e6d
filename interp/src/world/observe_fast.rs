//! The fast way to look at memory during an event, which is most of what the world does.
//!
//! It deals with what nearly all objects consist of: integers and references to known, living
//! objects, unlocked and as expected. It stops at anything else, which is for `observe` to judge.

use super::World;
use crate::heap::Object;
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
    #[inline(never)]
    pub(super) fn look_inside_fast(&mut self, first: usize) -> Cursor {
        let State { heap, reached, trace, locks, .. } = &mut *self.state;
        let mut walk = Walk { objects_and_scalars: heap.tables(), reached, number: self.walk };
        let Some(guide) = &mut self.guide else {
            let before = trace.seen.len();
            let record = |seen| {
                trace.seen.push(seen);
                true
            };
            let end = walk.run(first, |object| locks.concern(object), record);
            trace.steps += (trace.seen.len() - before) as u64;
            return end;
        };
        let (expected, mut next) = (guide.trace.seen.as_slice(), guide.next_seen);
        // What was hidden from the original run is not as expected, so locks need no test.
        let end = walk.run(first, |_| false, |seen| is_next(expected, &mut next, seen));
        trace.steps += (next - std::mem::replace(&mut guide.next_seen, next)) as u64;
        end
    }

    /// Looks at one scalar of an argument or the result, and queues its object. False if it gave up.
    #[inline(always)]
    pub(super) fn look_at_fast(&mut self, scalar: &Scalar) -> bool {
        let State { heap, reached, trace, .. } = &mut *self.state;
        let event = heap.clock - 1;
        let (objects, walk) = (heap.tables().0, self.walk);
        match &mut self.guide {
            Some(guide) => note_scalar(objects, reached, walk, scalar, |seen| {
                is_next(&guide.trace.seen, &mut guide.next_seen, seen)
            }),
            None => note_scalar(objects, reached, walk, scalar, |seen| {
                trace.seen.push(seen);
                trace.passed.push((event, seen));
                true
            }),
        }
    }
}

/// Moves `next` past `seen`, if that is what the original run saw.
#[inline(always)]
fn is_next(expected: &[Seen], next: &mut usize, seen: Seen) -> bool {
    let agrees = expected.get(*next) == Some(&seen);
    if agrees {
        *next += 1;
    }
    agrees
}

#[inline(always)]
fn note_scalar(
    objects: &mut [Object],
    reached: &mut Vec<ObjectId>,
    walk: u32,
    scalar: &Scalar,
    mut note: impl FnMut(Seen) -> bool,
) -> bool {
    match *scalar {
        Scalar::Int(bits) => note(Seen::Int(bits)),
        Scalar::Null => note(Seen::Null),
        Scalar::Ref(id) => {
            let object = &mut objects[id.index()];
            let label = object.label.filter(|_| object.is_alive());
            let is_noted = label.is_some_and(|label| note(Seen::Object(label)));
            if is_noted && std::mem::replace(&mut object.walk, walk) != walk {
                reached.push(id);
            }
            is_noted
        }
        _ => false,
    }
}

struct Walk<'a> {
    objects_and_scalars: (&'a mut [Object], &'a mut [Scalar]),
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
        let (objects, scalars) = &mut self.objects_and_scalars;
        while let Some(&object) = self.reached.get(index).filter(|&&object| !is_locked(object)) {
            for (offset, scalar) in (0..).zip(&scalars[objects[object.index()].scalars()]) {
                if !note_scalar(objects, self.reached, self.number, scalar, &mut note) {
                    return Cursor { index, offset };
                }
            }
            index += 1;
        }
        Cursor { index, offset: 0 }
    }
}
