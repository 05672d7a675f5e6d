//! Whether one optimized run refines one original run.

use super::Fault;
use super::lifetimes::{Alignment, EarlyDeath};
use crate::heap::{Kind, Maker, Object};
use crate::machine::is_counted_at;
use crate::scalar::{Address, ObjectId};
use crate::setup::Setup;
use crate::state::{Event, EventKind, Mismatch, Place, State, Trace, Unheld};
use crate::stop::{MemoryError, Stop};
use crate::{Input, Verdict};
use outlive_ir::{Contract, Module, Stage};
use std::fmt;

pub(super) enum Refinement {
    Holds,
    Fails(Defect),
    /// The input proves nothing, for this reason.
    Unknown(Stop),
    /// The original ran well, and the optimized run went where it cannot be held against that.
    SetAside(SetAside),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum SetAside {
    Unsupported(&'static str),
    TooManyWays,
    Uniqueness,
    /// The runs differ visibly, but no more than the rounding of floats can explain.
    Rounding,
    Precision,
    SpecialFloats,
    Views,
    Reconvergence,
    NoNeighbours,
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SetAside::Unsupported(construct) => write!(f, "the optimized run needs {construct}"),
            SetAside::TooManyWays => f.write_str("there are too many branches on undefined values"),
            SetAside::Uniqueness => f.write_str("a uniqueness check gets another answer"),
            SetAside::Rounding => f.write_str("rounding may explain a difference"),
            SetAside::Precision => f.write_str("a result has RelaxedPrecision that it did not have"),
            SetAside::SpecialFloats => f.write_str(
                "a legal rearrangement may explain a difference in a NaN, an infinity or a signed zero",
            ),
            SetAside::Views => f.write_str(
                "the original loads and then stores the same bytes through two variables that are not both Aliased",
            ),
            SetAside::Reconvergence => f.write_str(
                "a subgroup operation depends on whether demoted invocations take part, or on where invocations reconverge after a loop without MaximallyReconvergesKHR",
            ),
            SetAside::NoNeighbours => f.write_str(
                "no other invocation could be run to see who shares a derivative or a subgroup operation",
            ),
        }
    }
}

/// What is wrong with an optimized run. Objects are those of that run.
#[derive(Clone, Copy, Debug)]
pub(super) enum Defect {
    Memory(MemoryError, Option<ObjectId>),
    /// The pass accepted a raw program which reads this uninitialized object of the original run.
    AcceptedUnsetRead(ObjectId),
    Mismatch(Mismatch),
    /// It stops short of an event that the original reaches.
    Stops(Stop),
    /// It goes on where the original fails a check.
    MissedFailure,
    /// It returns with another number of autorelease pools open.
    OpenPools,
    Leak(ObjectId),
    EarlyDeath(EarlyDeath),
    /// This object dies inside a dynamic access, in which the original does not release it.
    DeathInAccess(ObjectId),
    Unheld(Unheld),
}

impl Defect {
    pub fn fault(&self, input: Input) -> Fault {
        let (verdict, kind) = match self {
            Defect::Memory(error, _) => (Verdict::MemoryError, error.kind()),
            Defect::AcceptedUnsetRead(_) => (Verdict::MemoryError, "accepted-uninitialized-read"),
            Defect::Mismatch(Mismatch { value, .. }) => match value {
                None => (Verdict::ResultMismatch, "different-event"),
                Some((Place::Memory(_) | Place::Resource(_), ..)) => {
                    (Verdict::ResultMismatch, "different-memory")
                }
                Some(_) => (Verdict::ResultMismatch, "different-value"),
            },
            Defect::Stops(Stop::Exhausted) => (Verdict::ResultMismatch, "endless"),
            Defect::Stops(_) => (Verdict::ResultMismatch, "stops-early"),
            Defect::MissedFailure => (Verdict::ResultMismatch, "missed-failure"),
            Defect::OpenPools => (Verdict::ResultMismatch, "open-pools"),
            Defect::Leak(_) => (Verdict::Leak, "leak"),
            Defect::EarlyDeath(_) => (Verdict::LifetimeShortened, "early-death"),
            Defect::DeathInAccess(_) => (Verdict::LifetimeShortened, "death-in-access"),
            Defect::Unheld(_) => (Verdict::LifetimeShortened, "no-longer-held"),
        };
        Fault { verdict, kind, input }
    }
}

/// What an original run alone decides: that it misbehaves, or has nothing to compare.
pub(super) fn disqualify(run: &State, setup: &Setup, optimized: &Module) -> Option<Refinement> {
    let stop = run.trace.stop?;
    match stop {
        Stop::Memory(MemoryError::UnsetRead | MemoryError::TakenRead, Some(id))
            if setup.original.stage == Stage::Raw && optimized.stage != Stage::Raw =>
        {
            Some(match run.heap[id].is_tracked() {
                true => Refinement::Fails(Defect::AcceptedUnsetRead(id)),
                false => Refinement::Unknown(stop),
            })
        }
        _ if setup.failed_check(&run.trace) => None,
        Stop::Unreachable | Stop::Trap | Stop::DeadUnowned | Stop::Exhausted
            if run.trace.calls > 0 =>
        {
            None
        }
        _ => Some(Refinement::Unknown(stop)),
    }
}

/// A counted field that a deinit found unset. Hand-written SIL often releases an object that it
/// never initialized, so this is an error only where the original has none.
pub(super) fn unset_field_destroyed(run: &State, setup: &Setup) -> Option<ObjectId> {
    let is_counted = |&&Address { object, offset, .. }: &&Address| {
        let mut fields =
            run.heap[object].ty.into_iter().flat_map(|ty| setup.types().instance_members(ty));
        fields.any(|field| {
            let within = offset.wrapping_sub(field.offset);
            within < setup.types().size(field.ty) && is_counted_at(setup.types(), field.ty, within)
        })
    };
    run.heap.unset_destroyed.iter().find(is_counted).map(|address| address.object)
}

/// The objects that are alive after teardown.
pub(super) fn survivors(run: &State) -> impl Iterator<Item = (ObjectId, &Object)> {
    run.heap.objects().filter(|(_, object)| object.kind != Kind::Slot && object.is_alive())
}

/// The two runs on one input.
#[derive(Clone, Copy)]
pub(super) struct Runs<'a> {
    pub setup: &'a Setup<'a>,
    pub before: &'a State,
    pub after: &'a State,
}

impl Runs<'_> {
    pub fn refinement(self, contract: Contract) -> Refinement {
        let (before, after) = (&self.before.trace.device, &self.after.trace.device);
        let Trace { mismatch, events, .. } = &self.after.trace;
        let first_difference = mismatch.map_or(events.len(), |it| it.event as usize);
        match self.refinement_but_for_rounding(contract) {
            Refinement::Fails(_) if !before.has_close_calls_of(after, first_difference) => {
                Refinement::SetAside(match before.has_telling_numbers {
                    true => SetAside::SpecialFloats,
                    false => SetAside::Rounding,
                })
            }
            Refinement::Fails(_) if before.views.has_doubtful_load => {
                Refinement::SetAside(SetAside::Views)
            }
            Refinement::Holds if after.agrees_doubtfully => {
                Refinement::SetAside(SetAside::SpecialFloats)
            }
            Refinement::Holds if after.is_less_precise => Refinement::SetAside(SetAside::Precision),
            Refinement::Holds if after.agrees_loosely => Refinement::SetAside(SetAside::Rounding),
            refinement => refinement,
        }
    }

    fn refinement_but_for_rounding(self, contract: Contract) -> Refinement {
        if self.end_alike() {
            return Refinement::Holds;
        }
        let alignment = Alignment::new(self);
        let rules = self.setup.rules();
        let divergence = alignment.first_divergence(|alive| {
            rules.may_prolong_weak_targets || (!alive && contract != Contract::Strict)
        });
        let bad_death = (alignment.early_death(contract, divergence, |_| true))
            .map(Defect::EarlyDeath)
            .or_else(|| alignment.death_in_access(divergence).map(Defect::DeathInAccess))
            .or_else(|| {
                let is_compared =
                    |it: &Unheld| divergence.is_none_or(|last| it.event as usize <= last);
                // No pass can free earlier what a later call or the caller gets to release.
                let may_die = |it: &Unheld| {
                    let Object { died_at, orphaned_in, .. } = self.after.heap[it.object];
                    let is_returned =
                        self.both_returned() && died_at as usize >= self.after.trace.events.len();
                    orphaned_in == 0 && !is_returned
                };
                let unheld = self.after.trace.unheld.iter();
                let unheld = unheld.map(|(&object, &event)| Unheld { object, event });
                unheld
                    .filter(is_compared)
                    .filter(may_die)
                    .min_by_key(|it| it.event)
                    .map(Defect::Unheld)
            });
        let is_illegal = |load: usize| {
            let EventKind::WeakLoad { target, .. } = self.after.trace.events[load].kind else {
                return false;
            };
            alignment.early_death(contract, divergence, |object| Some(object) == target).is_some()
        };
        let defect = match divergence {
            Some(_) if rules.needs_no_guide => self.memory_error().or_else(|| self.any_leak()),
            // What follows a legal divergence says nothing, whatever went wrong before it.
            Some(load) if !is_illegal(load) => bad_death,
            _ => self
                .memory_error()
                .or_else(|| self.mismatch())
                .or_else(|| self.open_pools())
                .or_else(|| self.leak())
                .or(bad_death),
        };
        match (defect, self.after.trace.stop) {
            (Some(defect), _) => Refinement::Fails(defect),
            (None, Some(Stop::Unsupported(construct))) => {
                Refinement::SetAside(SetAside::Unsupported(construct))
            }
            (None, Some(Stop::Compared))
                if self.before.trace.stop.is_none()
                    || self.setup.failed_check(&self.before.trace) =>
            {
                Refinement::SetAside(SetAside::Uniqueness)
            }
            (None, _) => Refinement::Holds,
        }
    }

    /// The common case: the same events and the same objects, each dying when it did before.
    fn end_alike(self) -> bool {
        let (before, after) = (self.before, self.after);
        let same_event = |(was, is): (&Event, &Event)| was.kind == is.kind;
        let fate = |(_, it): (_, &Object)| (it.kind, it.label, it.died_at, it.killed_in);
        self.both_returned()
            && after.trace.mismatch.is_none()
            && after.trace.unheld.is_empty()
            && after.heap.unset_destroyed.is_empty()
            && before.pools.len() == after.pools.len()
            && before.trace.events.len() == after.trace.events.len()
            && before.trace.events.iter().zip(&after.trace.events).all(same_event)
            && before.heap.objects().map(fate).eq(after.heap.objects().map(fate))
    }

    fn memory_error(self) -> Option<Defect> {
        if let Some(Stop::Memory(error, object)) = self.after.trace.stop {
            return Some(Defect::Memory(error, object));
        }
        let object = unset_field_destroyed(self.after, self.setup)?;
        // An original that never returned might have been about to do the same.
        let excused = self.before.trace.stop.is_some()
            || unset_field_destroyed(self.before, self.setup).is_some();
        (!excused).then_some(Defect::Memory(MemoryError::UnsetDestroyed, Some(object)))
    }

    fn mismatch(self) -> Option<Defect> {
        let must_fail = self.setup.failed_check(&self.before.trace);
        match (self.after.trace.mismatch, self.after.trace.stop) {
            (Some(mismatch), _) => Some(Defect::Mismatch(mismatch)),
            _ if self.after.trace.past_failure.is_some() => Some(Defect::MissedFailure),
            (None, None | Some(Stop::Compared | Stop::Unsupported(_))) => None,
            (None, Some(Stop::Trap | Stop::DeadUnowned)) if must_fail => None,
            _ if must_fail => Some(Defect::MissedFailure),
            (None, Some(Stop::Exhausted)) if self.is_only_slower() => None,
            (None, Some(stop)) => Some(Defect::Stops(stop)),
        }
    }

    /// Our limits cut both runs short, and the optimized one was still making the original's calls.
    fn is_only_slower(self) -> bool {
        let after = &self.after.trace;
        self.before.trace.stop == Some(Stop::Exhausted)
            && after.steps_at_last_call > after.steps / 2
    }

    fn open_pools(self) -> Option<Defect> {
        let differ = self.before.pools.len() != self.after.pools.len();
        (differ && self.both_returned()).then_some(Defect::OpenPools)
    }

    fn both_returned(self) -> bool {
        let returned = |run: &State| {
            run.trace.stop.is_none()
                && run.trace.events.last().is_some_and(|e| e.kind == EventKind::Return)
        };
        returned(self.before) && returned(self.after)
    }

    fn leak(self) -> Option<Defect> {
        if !self.both_returned() {
            return None;
        }
        let (before, after) = (&self.before.heap, &self.after.heap);
        let died_before = |label: u32| !before[before.labelled[label as usize]].is_alive();
        let named = survivors(self.after).find(|(_, object)| object.label.is_some_and(died_before));
        let unnamed = |run| survivors(run).filter(|(_, object)| object.label.is_none());
        let more = || unnamed(self.after).count() > unnamed(self.before).count();
        // The program's own objects tell more than those that they happen to hold.
        let own = |(_, object): &(ObjectId, &Object)| matches!(object.maker, Maker::Program { .. });
        let extra = unnamed(self.after).max_by_key(own).filter(|_| more());
        debug_assert_eq!(before.labelled.len(), after.labelled.len());
        named.or(extra).map(|(id, _)| Defect::Leak(id))
    }

    /// A leak in a run that went its own way, so that its objects correspond to nothing.
    fn any_leak(self) -> Option<Defect> {
        let clean = self.both_returned() && survivors(self.before).next().is_none();
        survivors(self.after).next().filter(|_| clean).map(|(id, _)| Defect::Leak(id))
    }
}
