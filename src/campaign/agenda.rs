//! What a running campaign's workers do next, and what becomes of their results.
//!
//! All of it happens under one lock, so nothing here waits for a disk or a tool.

use super::batch::{Batch, Hit};
use super::record::{Hits, Record};
use crate::error::Error;
use crate::finding::example::Example;
use crate::pipeline::Checker;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

/// Of a timed campaign, for reductions that only arrive at a signature which it has already. Those
/// that find a new one are not counted.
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
    Reduce(Reduction),
}

pub(super) struct Reduction {
    /// An index into the record's hits.
    hits: usize,
    pub program: u64,
    pub case: String,
    /// When to give up, counted from the start of this run.
    pub deadline: Option<Duration>,
    is_first: bool,
}

pub(super) struct Agenda {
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
    /// Batches that wait for earlier ones, by first position.
    early: BTreeMap<u64, Batch>,
    /// Indices into the record's hits.
    to_reduce: VecDeque<usize>,
    /// See [`REPEAT_SHARE`].
    repeat_time: Duration,
}

impl Agenda {
    pub fn new(record: Record, limits: Limits) -> Agenda {
        let is_pending = |&at: &usize| limits.reduce && record.hits[at].is_reducible();
        Agenda {
            to_reduce: (0..record.hits.len()).filter(is_pending).collect(),
            next_position: record.tally.programs,
            record,
            revision: 0,
            reducing: 0,
            hung: false,
            error: None,
            limits,
            early: BTreeMap::new(),
            repeat_time: Duration::ZERO,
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
        let is_first =
            |&at: &usize| all[..at].iter().all(|hits| hits.look.group != all[at].look.group);
        let first = self.to_reduce.iter().position(is_first).filter(|_| is_before(overtime));
        // A frequent fault must not keep the others waiting.
        let reduced_in_group = |at: usize| {
            let group = &all[self.to_reduce[at]].look.group;
            all.iter().filter(|hits| hits.look.group == *group).filter_map(Hits::reduced).count()
        };
        let further = || (0..self.to_reduce.len()).min_by_key(|&at| reduced_in_group(at));
        let due = first.or_else(|| may_repeat.then(further).flatten());
        if let Some(hits) = due.and_then(|at| self.to_reduce.remove(at)) {
            self.reducing += 1;
            return Some(Task::Reduce(Reduction {
                hits,
                program: all[hits].first_program,
                case: all[hits].example.as_ref().map_or("", Example::case).to_owned(),
                deadline: if first.is_some() { overtime } else { time },
                is_first: first.is_some(),
            }));
        }
        (has_programs && is_before(time)).then(|| {
            let start = self.next_position;
            self.next_position = end.min(start.saturating_add(stride));
            Task::Check(start..self.next_position)
        })
    }

    /// Folds batches into the record in program order, so that threads change no result. Says
    /// whether that gave a new example.
    pub fn checked(&mut self, start: u64, batch: Batch, checker: &mut Checker) -> bool {
        let revision = self.revision;
        self.early.insert(start, batch);
        while let Some(batch) = self.early.remove(&self.record.tally.programs) {
            self.record.tally.add(&batch.tally);
            batch.hits.into_iter().for_each(|hit| self.add(hit, checker));
        }
        self.revision != revision
    }

    fn add(&mut self, hit: Hit, checker: &mut Checker) {
        let all = &mut self.record.hits;
        if let Some(same) = all.iter_mut().find(|hits| hits.look == hit.look) {
            same.count += hit.count;
            return;
        }
        let is_novel = hit.look.is_novel(all.iter().map(|hits| &hits.look));
        let example = is_novel.then(|| Example::new(checker, &hit.failing));
        let hits = Hits { look: hit.look, count: hit.count, first_program: hit.index, example };
        self.to_reduce.extend((self.limits.reduce && hits.is_reducible()).then_some(all.len()));
        all.push(hits);
        self.revision += u64::from(is_novel);
    }

    /// A fault that did not show again, as with a flaky tool, keeps its unreduced case. A reduction
    /// that ran out of time is worth keeping only if the fault has no better example.
    pub fn reduced(&mut self, reduction: &Reduction, took: Duration, example: Option<Example>) {
        self.reducing -= 1;
        let earlier = self.record.hits.iter().filter_map(Hits::reduced);
        let is_new = |new: &Example| earlier.clone().all(|old| old.signature != new.signature);
        if !example.as_ref().is_some_and(is_new) {
            self.repeat_time += took;
        }
        let is_kept = |example: &Example| reduction.is_first || example.reduction_seconds.is_some();
        if let Some(example) = example.filter(is_kept) {
            self.record.hits[reduction.hits].example = Some(example);
            self.revision += 1;
        }
    }

    /// Forgets the batches that wait for one that will never come, and gives the positions that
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
    use crate::folder;

    const HOUR: Duration = Duration::from_secs(3600);

    /// A campaign of an hour, with some unreduced examples of one fault.
    fn agenda(examples: usize) -> Agenda {
        let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1");
        let mut hits = folder::read(fixture.as_ref()).unwrap().campaigns.remove(0).hits.remove(0);
        hits.example.as_mut().unwrap().reduction_seconds = None;
        let campaign = Campaign::new();
        let settings = campaign.settings(&Compiler::open(&campaign.choice).unwrap());
        let record = Record { hits: vec![hits; examples], ..Record::new(settings, String::new()) };
        let (end, time) = (u64::MAX, Some(HOUR));
        Agenda::new(record, Limits { jobs: 1, end, time, reduce: true, stop_at_first_fault: false })
    }

    fn deadlines(mut agenda: Agenda, elapsed: Duration) -> Vec<Option<Duration>> {
        let next = || match agenda.next_task(elapsed, 1)? {
            Task::Reduce(reduction) => Some(reduction.deadline),
            Task::Check(_) => Some(None),
        };
        std::iter::from_fn(next).take(3).collect()
    }

    #[test]
    fn only_a_reduction_that_finds_nothing_new_uses_up_the_time_for_repeats() {
        for (edit, goes_on) in [("removes load", false), ("removes store", true)] {
            let mut agenda = agenda(3);
            for edit in ["removes load", edit] {
                let Some(Task::Reduce(reduction)) = agenda.next_task(HOUR / 2, 1) else {
                    panic!("a reduction is due");
                };
                let mut example = agenda.record.hits[0].example.clone().unwrap();
                (example.signature.edit, example.reduction_seconds) = (edit.into(), Some(1.0));
                agenda.reduced(&reduction, HOUR / 10, Some(example));
            }
            assert_eq!(matches!(agenda.next_task(HOUR / 2, 1), Some(Task::Reduce(_))), goes_on);
        }
    }

    #[test]
    fn only_a_first_reduction_overruns_and_by_a_tenth_at_most() {
        let overtime = HOUR + HOUR / 10;
        assert_eq!(deadlines(agenda(2), HOUR / 2), [Some(overtime), Some(HOUR), None]);
        assert_eq!(deadlines(agenda(2), HOUR), [Some(overtime)]);
        assert_eq!(deadlines(agenda(2), overtime), []);
    }
}
