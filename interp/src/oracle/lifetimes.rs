//! Which events of two runs correspond, and whether an object dies too early for one.

use super::refine::Runs;
use crate::heap::{Kind, Maker, NEVER, Object};
use crate::scalar::ObjectId;
use crate::state::{Event, EventKind, State};
use outlive_ir::Contract;
use smallvec::SmallVec;

/// An object that dies before an event which it must outlive.
#[derive(Clone, Copy, Debug)]
pub(super) struct EarlyDeath {
    pub object: ObjectId,
    /// The same object in the original run.
    pub original: ObjectId,
    /// The event, in the optimized run.
    pub event: u32,
}

/// The earliest and the latest event of the original run that an optimized event can be.
///
/// Calls and the return correspond in order. Weak loads and barriers may be deleted, so between two
/// calls they correspond only as a subsequence, and a fault must hold under both readings.
type Partners = Option<[u32; 2]>;

pub(super) struct Alignment<'a> {
    runs: Runs<'a>,
    /// For each optimized event before the first mismatch.
    partners: SmallVec<[Partners; 32]>,
}

/// What a weak load read: whether anything, and if so its label or failing that its class.
fn target_of(run: &State, event: &Event) -> Option<(Option<u32>, Option<outlive_ir::Type>)> {
    let EventKind::WeakLoad { target: Some(target), .. } = event.kind else { return None };
    let object = &run.heap[target];
    Some((object.label.filter(|&label| label < event.labels), object.ty))
}

impl<'a> Alignment<'a> {
    pub fn new(runs: Runs<'a>) -> Alignment<'a> {
        let (before, trace) = (&runs.before.trace.events, &runs.after.trace);
        let after =
            &trace.events[..trace.mismatch.map_or(trace.events.len(), |m| m.event as usize)];
        let mut alignment = Alignment { runs, partners: SmallVec::new() };
        let mut original = 0;
        while alignment.partners.len() < after.len() && original < before.len() {
            let loads =
                |events: &[Event]| events.iter().take_while(|e| e.kind.is_optional()).count();
            let (theirs, ours) =
                (loads(&before[original..]), loads(&after[alignment.partners.len()..]));
            if ours > 0 {
                alignment.align_optional(original..original + theirs, ours);
            }
            original += theirs;
            if alignment.partners.len() < after.len() && original < before.len() {
                alignment.partners.push(Some([original as u32; 2]));
                original += 1;
            }
        }
        alignment
    }

    fn align_optional(&mut self, theirs: std::ops::Range<usize>, count: usize) {
        let (before, after) = (self.runs.before, self.runs.after);
        let ours = self.partners.len()..self.partners.len() + count;
        let same = |our: usize, their: usize| {
            let (our, their) = (&after.trace.events[our], &before.trace.events[their]);
            (our.kind == EventKind::Barrier) == (their.kind == EventKind::Barrier)
                && target_of(after, our) == target_of(before, their)
        };
        let mut forwards = theirs.clone();
        let earliest = ours.clone().map(|our| forwards.find(|&their| same(our, their)));
        self.partners.extend(earliest.map(|found| found.map(|their| [their as u32; 2])));
        let mut backwards = theirs;
        for our in ours.rev() {
            let latest = backwards.rfind(|&their| same(our, their));
            let both = self.partners[our].zip(latest);
            self.partners[our] = both.map(|([earliest, _], latest)| [earliest, latest as u32]);
        }
    }

    /// The first weak load that may have got another answer than in the original run, among those
    /// for which `is_legal`, given whether the object is alive now, allows that.
    pub fn first_divergence(&self, is_legal: impl Fn(bool) -> bool) -> Option<usize> {
        let (before, after) = (&self.runs.before.trace.events, &self.runs.after.trace.events);
        after.iter().zip(&self.partners).position(|(event, partners)| {
            let EventKind::WeakLoad { target: Some(_), alive } = event.kind else { return false };
            let differs = |&their: &u32| {
                !matches!(before[their as usize].kind, EventKind::WeakLoad { alive: was, .. } if was == alive)
            };
            is_legal(alive) && partners.map_or(!alive, |partners| partners.iter().any(differs))
        })
    }

    /// An object of the optimized run, among the `suspects`, that breaks `contract` at some event up
    /// to and including `last`.
    pub fn early_death(
        &self,
        contract: Contract,
        last: Option<usize>,
        suspects: impl Fn(ObjectId) -> bool,
    ) -> Option<EarlyDeath> {
        let (before, after) = (self.runs.before, self.runs.after);
        let partners = &self.partners[..last.map_or(self.partners.len(), |last| last + 1)];
        if contract == Contract::Any || partners.is_empty() || self.nothing_dies_earlier() {
            return None;
        }
        let needs = self.needs(contract, partners);
        let need = |id: ObjectId| needs[id.as_u32() as usize];
        let too_early = |(object, original): (ObjectId, ObjectId)| {
            let event = need(original).checked_sub(1)?;
            (after.heap[object].died_at <= event && suspects(object)).then_some(EarlyDeath {
                object,
                original,
                event,
            })
        };

        // Labels agree up to the last event compared, and beyond it if the runs ended alike.
        let complete = partners.len() == after.trace.events.len() && after.trace.stop.is_none();
        let labels = match complete {
            true => after.heap.labelled.len(),
            false => after.trace.events[partners.len() - 1].labels as usize,
        };
        let labelled = after.heap.labelled.iter().zip(&before.heap.labelled).take(labels);
        let counted = labelled.filter(|(id, _)| after.heap[**id].kind != Kind::Slot);
        counted.map(|(&ours, &theirs)| (ours, theirs)).find_map(too_early).or_else(|| {
            // An object that never escaped is known only by its class and by the calls between
            // which it was made. Pairing those off in order of death and need is the reading
            // that is kindest to the pass, which may also have deleted some.
            let ours = unexposed(after, labels, |id| after.heap[id].died_at);
            let theirs = unexposed(before, labels, need);
            ours.chunk_by(|a, b| a.0 == b.0).find_map(|group| {
                let peers = &theirs[theirs.partition_point(|peer| peer.0 < group[0].0)..];
                let peers = &peers[..peers.partition_point(|peer| peer.0 == group[0].0)];
                let pairs = group.iter().zip(peers).map(|(our, their)| (our.2, their.2));
                pairs.filter(|_| group.len() <= peers.len()).find_map(too_early)
            })
        })
    }

    /// The common case, which needs no correspondence.
    fn nothing_dies_earlier(&self) -> bool {
        let (before, after) = (self.runs.before, self.runs.after);
        let counted = |run: &'a State| {
            run.heap.objects().map(|(_, object)| object).filter(|object| object.kind != Kind::Slot)
        };
        let no_earlier =
            |(was, is): (&Object, &Object)| was.label == is.label && was.died_at <= is.died_at;
        self.partners.iter().enumerate().all(|(our, their)| *their == Some([our as u32; 2]))
            && counted(before).count() == counted(after).count()
            && counted(before).zip(counted(after)).all(no_earlier)
    }

    /// For each object of the original run, how many optimized events it must outlive.
    fn needs(&self, contract: Contract, partners: &[Partners]) -> Vec<u32> {
        let (before, after) = (self.runs.before, self.runs.after);
        let only_calls = self.runs.setup.rules().only_calls_are_barriers;
        let events = partners.iter().zip(&after.trace.events).enumerate();
        let events: SmallVec<[(u32, [u32; 2]); 32]> = events
            .filter(|(_, (_, event))| !(only_calls && event.kind.is_optional()))
            .filter_map(|(our, (partners, _))| Some((our as u32, (*partners)?)))
            .collect();
        let outliving = |until: u32| {
            let outlived = events.partition_point(|(_, [_, latest])| *latest < until);
            outlived.checked_sub(1).map_or(0, |last| events[last].0 + 1)
        };
        let until = |object: &Object| match contract {
            Contract::Strict => object.died_at,
            _ => object.pinned_until,
        };
        let mut needs: Vec<u32> = before.heap.objects().map(|(_, o)| outliving(until(o))).collect();
        for &(our, [earliest, latest]) in &events {
            let also_held = before.trace.held_at(latest as usize);
            for id in before.trace.held_at(earliest as usize) {
                if (earliest == latest || also_held.contains(id))
                    && before.heap[*id].died_at > latest
                {
                    let need = &mut needs[id.as_u32() as usize];
                    *need = (*need).max(our + 1);
                }
            }
        }
        needs
    }
}

type Origin = (u32, outlive_ir::Type);

/// The instances that the program made and has not exposed, sorted by origin and then by `key`.
fn unexposed(
    run: &State,
    labels: usize,
    key: impl Fn(ObjectId) -> u32,
) -> Vec<(Origin, u32, ObjectId)> {
    let hidden = run.heap.objects().filter(|(_, object)| {
        object.kind == Kind::Instance && object.label.unwrap_or(NEVER) as usize >= labels
    });
    let mut found: Vec<_> = hidden
        .filter_map(|(id, object)| match object.maker {
            Maker::Program { calls } => Some(((calls, object.ty?), key(id), id)),
            _ => None,
        })
        .collect();
    found.sort_unstable();
    found
}
