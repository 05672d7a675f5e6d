//! What a running campaign's workers do next, and what becomes of their results.
//!
//! All of it happens under one lock, so nothing here waits for a disk or a tool.

use super::stretch::{Hit, Stretch};
use crate::error::Error;
use crate::finding::example::Example;
use crate::finding::signature::{Group, Signature};
use crate::judge::Judge;
use crate::record::{Fingerprint, Hits, Record, Selection};
use crate::replay::Reduced;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::time::Duration;

/// Reducing duplicates of existing findings may use at most this much of a campaign's time.
const REPEAT_SHARE: f64 = 0.05;
/// How far past its time a campaign may go to reduce a fault's first example, which gives the
/// fault its signature: this long, or a tenth of the time if that is longer.
const MIN_OVERRUN: Duration = Duration::from_secs(15);

/// How much a campaign is to do.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub jobs: usize,
    /// The shard's position at which to stop.
    pub end: u64,
    pub time: Option<Duration>,
    pub reduce: bool,
    pub stop_at_first_fault: bool,
}

impl Limits {
    fn overtime(&self) -> Option<Duration> {
        self.time.map(|time| time.saturating_add(MIN_OVERRUN.max(time / 10)))
    }
}

pub(super) enum Task {
    Check(Range<u64>),
    Reduce(Box<Reduction>),
}

pub(super) struct Reduction {
    /// An index into the record's hits.
    hits: usize,
    pub program: u64,
    pub example: Example,
    /// When to give up, counted from the start of this run.
    pub deadline: Option<Duration>,
    is_first: bool,
}

pub(super) struct Scheduler {
    pub record: Record,
    /// Counts the changes to the record's examples.
    pub revision: u64,
    /// How many reductions are under way.
    pub reducing: usize,
    /// A worker is stuck for good, which ends the campaign.
    pub hung: bool,
    pub error: Option<Error>,
    limits: Limits,
    next_position: u64,
    /// Stretches that wait for earlier ones, by first position.
    early: BTreeMap<u64, Stretch>,
    selection: Selection,
    /// Of the first entry with each fingerprint, in the record's hits.
    positions: BTreeMap<Fingerprint, usize>,
    /// The positions of the examples to reduce that are the first of their groups, or the first
    /// that show natively.
    first_examples: VecDeque<usize>,
    groups: BTreeMap<Group, Queue>,
    /// Those of the reduced examples.
    signatures: BTreeSet<Signature>,
    /// See [`REPEAT_SHARE`].
    repeat_time: Duration,
}

/// A group's reductions after the first.
#[derive(Default)]
struct Queue {
    waiting: VecDeque<usize>,
    /// How many have been handed out.
    served: usize,
    has_native_hit: bool,
}

impl Scheduler {
    pub fn new(record: Record, limits: Limits) -> Scheduler {
        let mut scheduler = Scheduler {
            next_position: record.tally.programs,
            signatures: record
                .hits
                .iter()
                .filter_map(Hits::reduced)
                .map(|it| it.signature.clone())
                .collect(),
            record,
            revision: 0,
            reducing: 0,
            hung: false,
            error: None,
            limits,
            early: BTreeMap::new(),
            selection: Selection::default(),
            positions: BTreeMap::new(),
            first_examples: VecDeque::new(),
            groups: BTreeMap::new(),
            repeat_time: Duration::ZERO,
        };
        for at in 0..scheduler.record.hits.len() {
            let Hits { fingerprint, first_program, .. } = scheduler.record.hits[at].clone();
            scheduler.selects(&fingerprint, first_program);
            scheduler.enqueue(at);
        }
        scheduler
    }

    fn selects(&mut self, fingerprint: &Fingerprint, program: u64) -> bool {
        let Record { settings, sample_size, .. } = &self.record;
        self.selection.selects(fingerprint, (settings.seed, program), sample_size.unwrap_or(0))
    }

    /// Takes note of the entry at this position of the record's hits.
    fn enqueue(&mut self, at: usize) {
        let hits = &self.record.hits[at];
        let looks_new = *self.positions.entry(hits.fingerprint.clone()).or_insert(at) == at;
        let Fingerprint { group, shows_natively, .. } = &hits.fingerprint;
        let is_first =
            self.groups.get(group).is_none_or(|it| *shows_natively && !it.has_native_hit);
        let further = self.groups.entry(group.clone()).or_default();
        further.has_native_hit |= shows_natively;
        match self.limits.reduce && hits.is_reducible() {
            true if is_first => self.first_examples.push_back(at),
            true if looks_new => further.waiting.push_front(at),
            true => further.waiting.push_back(at),
            false => {}
        }
    }

    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// A reduction that is due, or else up to `stride` programs.
    pub fn next_task(&mut self, elapsed: Duration, stride: u64) -> Option<Task> {
        if self.error.is_some() || self.hung {
            return None;
        }
        let Limits { jobs, end, time, stop_at_first_fault, .. } = self.limits;
        let is_before = |deadline: Option<Duration>| deadline.is_none_or(|limit| elapsed < limit);
        let has_programs =
            self.next_position < end && (!stop_at_first_fault || self.record.hits.is_empty());
        let budget = elapsed.mul_f64(REPEAT_SHARE * jobs as f64);
        let may_repeat =
            is_before(time) && (time.is_none() || !has_programs || self.repeat_time < budget);

        let (all, overtime) = (&self.record.hits, self.limits.overtime());
        let first = is_before(overtime).then(|| self.first_examples.pop_front()).flatten();
        // A frequent fault must not keep the others waiting.
        let further = || {
            let queues = self.groups.values_mut().filter(|queue| !queue.waiting.is_empty());
            let queue = queues.min_by_key(|queue| queue.served)?;
            queue.served += 1;
            queue.waiting.pop_front()
        };
        if let Some(hits) = first.or_else(|| may_repeat.then(further).flatten()) {
            let example = all[hits].example.clone()?;
            self.reducing += 1;
            return Some(Task::Reduce(Box::new(Reduction {
                hits,
                program: all[hits].first_program,
                example,
                deadline: if first.is_some() { overtime } else { time },
                is_first: first.is_some(),
            })));
        }
        (has_programs && is_before(time)).then(|| {
            let start = self.next_position;
            self.next_position = end.min(start.saturating_add(stride));
            Task::Check(start..self.next_position)
        })
    }

    /// Folds stretches into the record in program order, so that threads change no result. Says
    /// whether that gave a new example.
    pub fn checked(&mut self, start: u64, stretch: Stretch, judge: &mut Judge) -> bool {
        let revision = self.revision;
        self.early.insert(start, stretch);
        while let Some(stretch) = self.early.remove(&self.record.tally.programs) {
            self.record.tally.add(&stretch.tally);
            stretch.hits.into_iter().for_each(|hit| self.add(hit, judge));
        }
        self.revision != revision
    }

    fn add(&mut self, Hit { index, fingerprint, is_leading, evidence }: Hit, judge: &mut Judge) {
        let is_selected = self.selects(&fingerprint, index);
        let example = evidence.filter(|_| is_selected).map(|it| it.into_example(judge));
        let leading = u64::from(is_leading);
        if let (None, Some(&at)) = (&example, self.positions.get(&fingerprint)) {
            let same = &mut self.record.hits[at];
            (same.count, same.leading) = (same.count + 1, same.leading + leading);
            return;
        }
        self.revision += u64::from(example.is_some());
        self.record.hits.push(Hits {
            fingerprint,
            leading,
            count: 1,
            first_program: index,
            example,
        });
        self.enqueue(self.record.hits.len() - 1);
    }

    /// A fault that did not show again, as with a flaky tool, keeps its unreduced case. A reduction
    /// that ran out of time is worth keeping only if the fault has no better example.
    pub fn reduced(&mut self, reduction: &Reduction, took: Duration, result: Reduced) {
        self.reducing -= 1;
        let stored = &mut self.record.hits[reduction.hits].example;
        let mut is_repeat = true;
        match result {
            Reduced::Done(example) if reduction.is_first || example.reduction_seconds.is_some() => {
                is_repeat =
                    !self.signatures.insert(example.signature.clone()) && !reduction.is_first;
                *stored = Some(*example);
            }
            Reduced::NoFault => stored.iter_mut().for_each(|example| example.is_flaky = true),
            Reduced::Done(_) | Reduced::Interrupted { .. } => {}
        }
        self.revision += 1;
        self.repeat_time += if is_repeat { took } else { Duration::ZERO };
    }

    /// Forgets the stretches that wait for one that will never come, and gives the positions that
    /// were handed out and are not in the record.
    pub fn take_unfinished(&mut self) -> Range<u64> {
        self.early.clear();
        self.record.tally.programs..self.next_position
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Campaign;
    use crate::compiler::Compiler;
    use crate::record::State;

    const HOUR: Duration = Duration::from_secs(3600);

    /// A campaign of an hour, with some unreduced examples of one fault.
    fn scheduler(examples: usize) -> Scheduler {
        let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1");
        let mut hits = State::read(fixture.as_ref()).unwrap().campaigns.remove(0).hits.remove(0);
        hits.example.as_mut().unwrap().reduction_seconds = None;
        let campaign = Campaign::new();
        let settings = campaign.settings(&Compiler::open(&campaign.choice).unwrap());
        let mut record = Record::new(settings, String::new(), 0);
        record.hits = vec![hits; examples];
        let (end, time) = (u64::MAX, Some(HOUR));
        Scheduler::new(
            record,
            Limits { jobs: 1, end, time, reduce: true, stop_at_first_fault: false },
        )
    }

    fn deadlines(mut scheduler: Scheduler, elapsed: Duration) -> Vec<Option<Duration>> {
        let next = || match scheduler.next_task(elapsed, 1)? {
            Task::Reduce(reduction) => Some(reduction.deadline),
            Task::Check(_) => Some(None),
        };
        std::iter::from_fn(next).take(3).collect()
    }

    #[test]
    fn only_a_reduction_that_finds_nothing_new_uses_up_the_time_for_repeats() {
        for (edit, goes_on) in [("removes load", false), ("removes store", true)] {
            let mut scheduler = scheduler(3);
            for edit in ["removes load", edit] {
                let Some(Task::Reduce(reduction)) = scheduler.next_task(HOUR / 2, 1) else {
                    panic!("a reduction is due");
                };
                let mut example = scheduler.record.hits[0].example.clone().unwrap();
                (example.signature.edit, example.reduction_seconds) = (edit.into(), Some(1.0));
                scheduler.reduced(&reduction, HOUR / 10, Reduced::Done(Box::new(example)));
            }
            assert_eq!(matches!(scheduler.next_task(HOUR / 2, 1), Some(Task::Reduce(_))), goes_on);
        }
    }

    #[test]
    fn a_hit_that_looks_new_is_reduced_before_the_repeats_in_its_group() {
        let Scheduler { mut record, limits, .. } = scheduler(4);
        record.hits[3].fingerprint.kind = "another-kind".into();
        let mut scheduler = Scheduler::new(record, limits);
        let next = || match scheduler.next_task(HOUR / 2, 1)? {
            Task::Reduce(reduction) => Some(reduction.hits),
            Task::Check(_) => None,
        };
        assert_eq!(Vec::from_iter(std::iter::from_fn(next)), [0, 3, 1, 2]);
    }

    #[test]
    fn the_first_hit_that_shows_natively_is_reduced_like_a_first_one() {
        let Scheduler { mut record, limits, .. } = scheduler(3);
        record.hits[1..].iter_mut().for_each(|hits| hits.fingerprint.shows_natively = true);
        assert_eq!(deadlines(Scheduler::new(record, limits), HOUR), [Some(HOUR + HOUR / 10); 2]);
    }

    #[test]
    fn only_a_first_reduction_overruns_and_by_a_tenth_at_most() {
        let overtime = HOUR + HOUR / 10;
        assert_eq!(deadlines(scheduler(2), HOUR / 2), [Some(overtime), Some(HOUR), None]);
        assert_eq!(deadlines(scheduler(2), HOUR), [Some(overtime)]);
        assert_eq!(deadlines(scheduler(2), overtime), []);
    }
}
