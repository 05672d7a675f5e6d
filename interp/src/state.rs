//! Everything that one run changes, and what it leaves for the oracle to compare.

use crate::heap::{Heap, Kind};
use crate::locks::{LockKind, Locks, Scopes};
use crate::log::{Action, Site};
use crate::scalar::{Address, ObjectId, Scalar};
use crate::stop::Stop;
use crate::world::{Device, Location, Real};
use std::collections::BTreeMap;
use std::ops::Range;

/// A run ends at this many branches on undefined values, since a loop may exit by one.
pub(crate) const MAX_CHOICES: usize = 10;

/// A run notes this many accesses to globals. In one that makes more, none is a barrier.
pub(crate) const MAX_ACCESSES: u32 = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EventKind {
    /// With a hash of the callee's name.
    Call(u64),
    WeakLoad {
        target: Option<ObjectId>,
        alive: bool,
    },
    /// A call that only marks where lifetimes must last. Passes may merge and move such calls.
    QuietCall(u64),
    /// An access to one scalar of a global, which marks the same.
    GlobalAccess {
        slot: ObjectId,
        offset: u32,
        writes: bool,
    },
    Return,
}

impl EventKind {
    /// Whether a pass may delete it, so that runs cannot be lined up by it.
    #[inline]
    pub fn is_optional(self) -> bool {
        !matches!(self, EventKind::Call(_) | EventKind::Return)
    }

    /// Whether it is a deinit barrier and no more, so that a pass may also reorder it.
    #[inline]
    pub fn is_only_barrier(self) -> bool {
        matches!(self, EventKind::QuietCall(_) | EventKind::GlobalAccess { .. })
    }
}

/// Something that the outside world can observe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub kind: EventKind,
    pub site: Site,
    /// How many objects had a label when it started.
    pub labels: u32,
    /// Where its part of [`Trace::seen`] starts.
    pub seen: u32,
    /// Where its part of [`Trace::held_lexically`] ends.
    pub held_end: u32,
}

/// One scalar as the outside world sees it, in terms that two runs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seen {
    /// Locked, uninitialized or undefined: the optimized program may have anything there.
    Hidden,
    Int(u64),
    Real(Real),
    Null,
    Object(u32),
    Weak(u32),
    Pointer(u32, u32),
    Function(u64),
    /// Not a scalar: whether the world was free to make a write that it had chosen.
    Writable(bool),
}

/// Where the outside world looked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Argument(u32),
    /// An operand of a shader's event, by what it is.
    Operand(&'static str),
    Result,
    /// Whether the function threw.
    Thrown,
    Memory(Address),
    /// A place in a shader's resource.
    Resource(Location),
}

/// The first point at which the optimized run strayed from the original.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch {
    /// The index of the event in the optimized run.
    pub event: u32,
    /// The index of the event that the original run had in its place.
    pub original: u32,
    /// Where a value differs, what it was and what it is; none if the events themselves differ.
    pub value: Option<(Place, Seen, Seen)>,
}

/// The answer of an `is_unique` or `begin_cow_mutation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UniquenessCheck {
    /// How many calls came before it.
    pub calls: u32,
    pub is_unique: bool,
}

/// A `fix_lifetime`: its operand holds `object` at these events. They start where the operand got
/// its value, which may have been from a weak load.
#[derive(Clone, Debug)]
pub(crate) struct Pin {
    pub object: ObjectId,
    pub events: Range<u32>,
}

/// An object of the optimized run that no lexical value holds at an event, as one did before.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unheld {
    pub object: ObjectId,
    pub event: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub events: Vec<Event>,
    pub seen: Vec<Seen>,
    /// The part of `seen` that was an argument or the result, with its event.
    pub passed: Vec<(u32, Seen)>,
    /// For each event in turn, the objects that lexical values held when it started.
    pub held_lexically: Vec<ObjectId>,
    /// Once an original run has ended, the label of each of those.
    pub held_labels: Vec<u32>,
    /// For each object that is [`Unheld`] at some event, the first such event.
    pub unheld: BTreeMap<ObjectId, u32>,
    pub pins: Vec<Pin>,
    /// How many events are calls.
    pub calls: u32,
    /// How many are accesses to globals.
    pub accesses: u32,
    /// The first event of an optimized run that comes after the original has failed a check.
    pub past_failure: Option<u32>,
    /// Whether the run ended at a check that a pass may delete.
    pub is_check_dead: bool,
    pub uniqueness: Vec<UniquenessCheck>,
    pub mismatch: Option<Mismatch>,
    /// Why the run ended, unless it returned and was torn down.
    pub stop: Option<Stop>,
    /// A quiet call wanted memory that was locked or uninitialized.
    pub quiet_call_blocked: bool,
    /// For each branch on an undefined value, the way taken and the number of ways.
    pub choices: Vec<(u32, u32)>,
    pub device: Device,
    pub steps: u64,
    pub steps_at_last_call: u64,
}

impl Trace {
    /// An event's part of [`Trace::held_lexically`].
    pub fn held_range(&self, event: usize) -> Range<usize> {
        let start = event.checked_sub(1).map_or(0, |previous| self.events[previous].held_end);
        start as usize..self.events[event].held_end as usize
    }

    pub fn held_at(&self, event: usize) -> &[ObjectId] {
        &self.held_lexically[self.held_range(event)]
    }

    /// What has been noted for the event that is about to start.
    pub fn held_now(&self) -> &[ObjectId] {
        &self.held_lexically[self.events.last().map_or(0, |last| last.held_end as usize)..]
    }
}

/// A run's state. The oracle keeps a few and reuses their buffers.
#[derive(Debug, Default)]
pub(crate) struct State {
    pub heap: Heap,
    pub locks: Locks,
    pub trace: Trace,
    /// The entry function's arguments, one after the other.
    pub arguments: Vec<Scalar>,
    /// The slot of each of the setup's globals.
    pub globals: Vec<ObjectId>,
    /// Counts that the caller holds until teardown.
    pub held: Vec<ObjectId>,
    /// Counts that the outside world holds, and may drop in any call.
    pub kept: Vec<ObjectId>,
    /// Counts that the caller holds of what only it can reach.
    pub private: Vec<ObjectId>,
    /// Slots whose content the caller owns after the return.
    pub returned_slots: Vec<ObjectId>,
    /// Autoreleased objects, oldest first.
    pub pooled: Vec<ObjectId>,
    /// Each open pool's token, and the length of `pooled` when it was opened.
    pub pools: Vec<(u64, usize)>,
    /// The objects that quiet calls have made, by the hash of what they read.
    pub memo: Vec<(u64, ObjectId)>,
    /// The objects that the outside world has reached in the current event.
    pub reached: Vec<ObjectId>,
    /// Those to which it has seen a weak or unowned reference.
    pub weakly_reached: Vec<ObjectId>,
    /// Counts that the outside world drops at the end of the current call.
    pub dropped: Vec<ObjectId>,
    /// Room for a value that the outside world is making.
    pub made: Vec<Scalar>,
}

impl State {
    /// Becomes a copy of `input`, a state in which nothing has run yet.
    pub fn reset_to(&mut self, input: &State) {
        self.heap.reset_to(&input.heap);
        self.locks.clear();
        self.arguments.clone_from(&input.arguments);
        self.globals.clone_from(&input.globals);
        self.held.clone_from(&input.held);
        self.kept.clone_from(&input.kept);
        self.returned_slots.clone_from(&input.returned_slots);
        self.private.clone_from(&input.private);
        self.pooled.clear();
        self.pools.clear();
        self.memo.clear();
        self.reached.clear();
        self.dropped.clear();
        self.made.clear();
        let trace = &mut self.trace;
        trace.events.clear();
        trace.seen.clear();
        trace.passed.clear();
        trace.held_lexically.clear();
        trace.held_labels.clear();
        trace.pins.clear();
        trace.choices.clear();
        trace.device.clear();
        trace.uniqueness.clear();
        (trace.calls, trace.steps, trace.quiet_call_blocked) = (0, 0, false);
        (trace.accesses, trace.past_failure, trace.is_check_dead) = (0, None, false);
        trace.unheld.clear();
        (trace.mismatch, trace.stop, trace.steps_at_last_call) = (None, None, 0);
    }

    /// A global, an object or an `@inout` argument from which a value has been taken, and none put back.
    pub fn left_empty(&self) -> Option<ObjectId> {
        let mut emptied = self.heap.holes.iter().map(|hole| hole.object);
        emptied.find(|&id| {
            self.heap[id].kind != Kind::Slot
                || self.globals.contains(&id)
                || self.returned_slots.contains(&id)
        })
    }

    /// Hands one count of the object, if there is one, to the innermost autorelease pool.
    #[inline]
    pub fn add_to_pool(&mut self, object: Option<ObjectId>) {
        if let Some(object) = object {
            self.heap[object].pooled += 1;
            self.pooled.push(object);
        }
    }

    /// [`Locks::open`], paid for. Every access searches the locks, and a loop that never ends its
    /// scopes would make that take hours within the fuel.
    #[inline]
    pub fn lock(&mut self, address: Address, len: u32, kind: LockKind, owner: usize) -> Address {
        self.trace.steps += self.locks.count() as u64 / 4;
        self.locks.open(address, len, kind, owner)
    }

    /// Makes the latest lock, which is on `address`, a dynamic access.
    pub fn enforce_dynamically(&mut self, address: Address, is_tracked: bool) {
        let object = &self.heap[address.object];
        let bit = |number: usize| 1 << (number % Scopes::BITS as usize);
        let scope = match object.kind {
            Kind::Slot if self.globals.contains(&address.object) => {
                bit(address.object.as_u32() as usize)
            }
            // No deinit can reach the stack or an indirect argument.
            Kind::Slot => 0,
            _ => bit(object.ty.map_or(0, |ty| 3 * ty.index()) + address.offset as usize),
        };
        self.locks.enforce_dynamically(scope, is_tracked);
        self.heap.scopes |= scope;
    }

    /// Ends the access scope or the borrow that the register `owner` opened.
    #[inline]
    pub fn unlock(&mut self, owner: usize) {
        self.locks.close(owner);
        if self.heap.scopes != 0 {
            self.heap.scopes = self.locks.dynamic_scopes();
        }
    }

    /// Starts an event, after its lexical holders have been noted.
    #[inline(always)]
    pub fn push_event(&mut self, kind: EventKind) {
        self.heap.log.record(Action::Event(self.heap.clock));
        self.trace.events.push(Event {
            kind,
            site: self.heap.log.site,
            labels: self.heap.labelled.len() as u32,
            seen: self.trace.seen.len() as u32,
            held_end: self.trace.held_lexically.len() as u32,
        });
        if matches!(kind, EventKind::Call(_)) {
            self.trace.calls += 1;
            self.trace.steps_at_last_call = self.trace.steps;
        }
        self.heap.clock += 1;
    }
}
