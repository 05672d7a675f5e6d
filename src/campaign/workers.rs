//! Runs a campaign on several threads, and folds their batches into the record in program order.

use super::batch::{self, Batch};
use super::plan::Schedule;
use super::record::{Hits, Record, Settings};
use super::watch::Worker;
use crate::compiler::{self, Compiler, Pulse};
use crate::error::{Error, Result};
use crate::finding::case::Case;
use crate::finding::example::{CASE_FILE, Example};
use crate::folder::Folder;
use crate::pipeline::Checker;
use crate::replay;
use crate::threads::{self, lock};
use outlive_interp::Verdict;
use outlive_ir::Contract;
use outlive_targets::is_interrupted;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// At most this much work is done again after a `kill -9`.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// Of a timed campaign, for further examples of faults that it has reduced once.
const REDUCTION_SHARE: f64 = 0.25;

/// What stays fixed while a campaign runs.
pub(super) struct Job {
    pub compiler: Compiler,
    pub schedule: Schedule,
    pub settings: Settings,
    pub lifetimes: Option<Contract>,
    pub jobs: usize,
    /// Programs for a worker to take at once.
    pub stride: u64,
    /// The shard's position at which to stop.
    pub end: u64,
    pub time: Option<Duration>,
    pub reduce: bool,
    pub stop_at_first_fault: bool,
}

/// How far a campaign has come.
pub(crate) struct Progress {
    pub programs: u64,
    /// Of the work to do, from 0 to 1.
    pub fraction: f64,
    pub programs_per_second: f64,
    pub findings: usize,
    pub reducing: usize,
}

struct Shared {
    job: Job,
    started: Instant,
    /// What earlier runs of the campaign had done: programs and seconds.
    resumed_at: (u64, f64),
    state: Mutex<State>,
}

struct State {
    record: Record,
    folder: Option<Folder>,
    next_position: u64,
    /// Batches that wait for earlier ones, by first position.
    early: BTreeMap<u64, Batch>,
    /// Indices into the record's hits.
    to_reduce: VecDeque<usize>,
    reducing: usize,
    reduction_seconds: f64,
    saved: Instant,
    /// A worker is stuck in a pass for good, which ends the campaign.
    hung: bool,
    error: Option<Error>,
}

enum Task {
    Check(Range<u64>),
    Reduce { hits: usize, case: String, is_first: bool },
}

/// Continues `record` to the job's limit, or until the user interrupts.
pub(super) fn run(
    job: Job,
    record: Record,
    folder: Option<Folder>,
    show: &mut dyn FnMut(Progress),
) -> Result<(Record, Option<Folder>)> {
    let pending = (0..record.hits.len()).filter(|&at| job.reduce && record.hits[at].is_reducible());
    let (started, resumed_at) = (Instant::now(), (record.tally.programs, record.seconds));
    let mut state = State {
        to_reduce: pending.collect(),
        next_position: record.tally.programs,
        record,
        folder,
        early: BTreeMap::new(),
        reducing: 0,
        reduction_seconds: 0.0,
        saved: started,
        hung: false,
        error: None,
    };
    state.record.complete = false;
    state.save()?;
    let shared = Arc::new(Shared { job, started, resumed_at, state: Mutex::new(state) });

    // Nothing is sent: the channel closes when the last worker ends.
    let (alive, all_ended) = mpsc::channel::<()>();
    let mut workers = Vec::new();
    for _ in 0..shared.job.jobs {
        let pulse = Arc::new(Pulse::default());
        let (own, own_pulse, alive) = (Arc::clone(&shared), Arc::clone(&pulse), alive.clone());
        match threads::worker().spawn(move || own.work(own_pulse, alive)) {
            Ok(thread) => workers.push(Worker::new(thread, pulse)),
            Err(cause) => {
                lock(&shared.state).fail(Error::new(format!("cannot start a thread: {cause}")))
            }
        }
    }
    drop(alive);
    let time_limit = compiler::time_limit(shared.job.settings.size);
    let patience = time_limit.as_millis() / PROGRESS_INTERVAL.as_millis();
    while all_ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        show(shared.tick());
        let over = workers.iter_mut().map(|worker| worker.is_over(patience)).filter(|&over| over);
        let all_over = over.count() == workers.len();
        lock(&shared.state).hung |= workers.iter().any(|worker| worker.is_stuck(patience));
        if all_over {
            break;
        }
    }
    let (stuck, ended): (Vec<_>, Vec<_>) = workers.into_iter().partition(|w| w.is_stuck(patience));
    let panicked = ended.into_iter().any(Worker::panicked);
    if !stuck.is_empty()
        && let Err(error) = shared.find_hang()
    {
        lock(&shared.state).fail(error);
    }

    let mut state = lock(&shared.state);
    if panicked {
        state.fail(Error::new("a bug in outlive itself stopped the campaign"));
    }
    state.record.seconds = shared.seconds();
    if state.error.is_none() && !state.hung && !is_interrupted() {
        state.record.complete = true;
        state.record.seconds_completed = state.record.seconds;
    }
    let saved = state.save();
    state.error.take().map_or(saved, Err)?;
    Ok((state.record.clone(), state.folder.take()))
}

impl Shared {
    fn seconds(&self) -> f64 {
        self.resumed_at.1 + self.started.elapsed().as_secs_f64()
    }

    fn is_out_of_time(&self) -> bool {
        self.job.time.is_some_and(|time| self.started.elapsed() >= time)
    }

    fn tick(&self) -> Progress {
        let mut state = lock(&self.state);
        state.record.seconds = self.seconds();
        if state.saved.elapsed() >= SAVE_INTERVAL
            && let Err(error) = state.save()
        {
            state.fail(error);
        }
        let (programs, elapsed) = (state.record.tally.programs, self.started.elapsed());
        let of_time = self.job.time.map_or(0.0, |time| elapsed.div_duration_f64(time));
        Progress {
            programs,
            fraction: of_time.max(programs as f64 / self.job.end as f64).min(1.0),
            programs_per_second: (programs - self.resumed_at.0) as f64 / elapsed.as_secs_f64(),
            findings: state.folder.as_ref().map_or(0, Folder::finding_count),
            reducing: state.reducing,
        }
    }

    fn work(&self, pulse: Arc<Pulse>, _alive: mpsc::Sender<()>) {
        self.job.compiler.supervise(pulse);
        let mut checker = Checker::new(&self.job.compiler, self.job.lifetimes);
        while let Some(task) = self.next_task() {
            let result = match task {
                Task::Check(positions) => self.check(&mut checker, positions),
                Task::Reduce { hits, case, is_first } => self.reduce(hits, &case, is_first),
            };
            if let Err(error) = result
                && !error.is_interrupt()
            {
                lock(&self.state).fail(error);
            }
        }
    }

    fn next_task(&self) -> Option<Task> {
        let state = &mut *lock(&self.state);
        if state.error.is_some() || state.hung || is_interrupted() {
            return None;
        }
        let stop_early = self.job.stop_at_first_fault && !state.record.hits.is_empty();
        let has_programs = state.next_position < self.job.end && !stop_early;
        let budget = REDUCTION_SHARE * self.started.elapsed().as_secs_f64() * self.job.jobs as f64;
        let may_repeat = !self.is_out_of_time()
            && (self.job.time.is_none() || !has_programs || state.reduction_seconds < budget);
        let all = &state.record.hits;
        let is_first =
            |at: usize| all[..at].iter().all(|hits| hits.look.group != all[at].look.group);
        let urgent = state.to_reduce.iter().position(|&at| is_first(at));
        if let Some(hits) =
            urgent.or(may_repeat.then_some(0)).and_then(|at| state.to_reduce.remove(at))
        {
            state.reducing += 1;
            let case = all[hits].example.as_ref().map_or("", Example::case).to_owned();
            return Some(Task::Reduce { hits, case, is_first: urgent.is_some() });
        }
        if !has_programs || self.is_out_of_time() {
            return None;
        }
        let start = state.next_position;
        state.next_position = self.job.end.min(start + self.job.stride);
        Some(Task::Check(start..state.next_position))
    }

    fn check(&self, checker: &mut Checker, positions: Range<u64>) -> Result<()> {
        let start = positions.start;
        let batch = batch::run(checker, &self.job.schedule, &self.job.settings, positions)?;
        let state = &mut *lock(&self.state);
        state.early.insert(start, batch);
        let mut has_new_example = false;
        while let Some(batch) = state.early.remove(&state.record.tally.programs) {
            state.record.tally.add(&batch.tally);
            for hit in batch.hits {
                has_new_example |= state.add(hit, checker, self.job.reduce);
            }
        }
        if has_new_example { state.publish() } else { Ok(()) }
    }

    /// Goes through the stuck batch again, a program at a time and with a time limit on each.
    fn find_hang(&self) -> Result<()> {
        let mut checker = Checker::new(&self.job.compiler, self.job.lifetimes);
        let hangs = |state: &State| -> u64 {
            let hits = state.record.hits.iter();
            hits.filter(|hits| hits.look.group.verdict == Verdict::Timeout).map(|h| h.count).sum()
        };
        let (unfinished, hangs_before) = {
            let mut state = lock(&self.state);
            state.early.clear();
            (state.record.tally.programs..state.next_position, hangs(&state))
        };
        for position in unfinished {
            self.check(&mut checker, position..position + 1)?;
            if is_interrupted() || hangs(&lock(&self.state)) > hangs_before {
                break;
            }
        }
        Ok(())
    }

    /// Starts from the text on disk, so that a resumed campaign reduces just as this one would.
    fn reduce(&self, hits: usize, case: &str, is_first: bool) -> Result<()> {
        let started = Instant::now();
        let stop = || is_interrupted() || (!is_first && self.is_out_of_time());
        let reduced = Case::parse(case, Path::new(CASE_FILE))
            .and_then(|case| replay::reduce(&self.job.compiler, &case, &stop));
        let mut state = lock(&self.state);
        state.reducing -= 1;
        state.reduction_seconds += started.elapsed().as_secs_f64();
        // A fault that does not show again, as with a flaky tool, keeps its unreduced case.
        let Some(example) = reduced? else { return Ok(()) };
        state.record.hits[hits].example = Some(example);
        state.publish()
    }
}

impl State {
    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// Counts a hit, and says whether it became an example.
    fn add(&mut self, hit: batch::Hit, checker: &mut Checker, reduce: bool) -> bool {
        let all = &mut self.record.hits;
        if let Some(same) = all.iter_mut().find(|hits| hits.look == hit.look) {
            same.count += 1;
            return false;
        }
        let is_novel = hit.look.is_novel(all.iter().map(|hits| &hits.look));
        let example = is_novel.then(|| Example::new(checker, &hit.failing));
        let hits = Hits { look: hit.look, count: 1, first_program: hit.index, example };
        self.to_reduce.extend((reduce && hits.is_reducible()).then_some(all.len()));
        all.push(hits);
        is_novel
    }

    fn save(&mut self) -> Result<()> {
        self.saved = Instant::now();
        let records = std::slice::from_ref(&self.record);
        self.folder.as_ref().map_or(Ok(()), |folder| folder.save(records, &[]))
    }

    fn publish(&mut self) -> Result<()> {
        self.save()?;
        self.folder.as_mut().map_or(Ok(()), |folder| folder.write_cases(&self.record))
    }
}
