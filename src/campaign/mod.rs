//! A campaign: many generated programs through a compiler's passes.

pub(crate) mod batch;
pub(crate) mod plan;
pub(crate) mod record;
mod resume;
mod watch;
mod workers;

use crate::compiler::{Choice, Compiler};
use crate::error::Result;
use crate::report::Report;
use crate::{replay, threads};
use outlive_gen::Config;
use outlive_ir::{Contract, Form};
use outlive_optimizer::Pass;
use plan::{Menu, Schedule, Shard};
use record::{Record, Settings};
use std::path::{Path, PathBuf};
use std::time::Duration;
pub(crate) use workers::Progress;

/// How many programs a campaign checks unless it is given a limit.
pub(crate) const DEFAULT_PROGRAMS: u64 = 10_000;

/// What a worker takes at once from our own passes: enough to make the lock's cost vanish.
const INSTRUCTIONS_PER_STRIDE: usize = 128 * Config::DEFAULT_SIZE;

/// A fuzzing campaign on passes that run in this process.
///
/// ```
/// let report = outlive::Campaign::new().passes(["destroy-hoisting"]).programs(100).run()?;
/// assert_eq!(report.programs(), 100);
/// assert!(report.findings().is_empty());
/// # Ok::<(), outlive::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Campaign {
    pub(crate) choice: Choice,
    pub(crate) passes: Vec<String>,
    pub(crate) lifetimes: Option<Contract>,
    pub(crate) form: Option<Form>,
    pub(crate) seed: Option<u64>,
    pub(crate) size: usize,
    pub(crate) programs: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) jobs: usize,
    pub(crate) shard: Shard,
    pub(crate) known: Vec<PathBuf>,
    pub(crate) out: Out,
    pub(crate) reduce: bool,
    pub(crate) stop_at_first_fault: bool,
}

/// Where a campaign writes.
#[derive(Clone)]
pub(crate) enum Out {
    Nowhere,
    At(PathBuf),
    /// In a new folder inside this one.
    Under(PathBuf),
}

/// Is told how a campaign goes.
pub(crate) trait Observer {
    fn started(&mut self, _record: &Record, _folder: Option<&Path>) {}
    fn progressed(&mut self, _progress: Progress) {}
    fn note(&mut self, _message: &str) {}
}

impl Observer for () {}

impl Default for Campaign {
    fn default() -> Campaign {
        Campaign {
            choice: Choice::default(),
            passes: Vec::new(),
            lifetimes: None,
            form: None,
            seed: None,
            size: Config::DEFAULT_SIZE,
            programs: None,
            time: None,
            jobs: threads::all_cores(),
            shard: Shard::WHOLE,
            known: Vec::new(),
            out: Out::Nowhere,
            reduce: true,
            stop_at_first_fault: false,
        }
    }
}

impl Campaign {
    /// 10,000 programs from a random seed, on all cores, through pipelines drawn from outlive's own
    /// passes. It writes nothing.
    pub fn new() -> Campaign {
        Campaign::default()
    }

    /// Appends a pass of your own to the pipeline.
    pub fn pass(mut self, pass: &'static dyn Pass) -> Campaign {
        self.choice.own_passes.push(pass);
        self.passes([pass.name()])
    }

    /// Appends some of outlive's own passes or audits to the pipeline, by name.
    pub fn passes(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Campaign {
        self.passes.extend(names.into_iter().map(|name| name.as_ref().to_owned()));
        self
    }

    /// Fixes the programs, and with them the result.
    pub fn seed(self, seed: u64) -> Campaign {
        Campaign { seed: Some(seed), ..self }
    }

    /// Stops after this many programs.
    pub fn programs(self, programs: u64) -> Campaign {
        Campaign { programs: Some(programs), ..self }
    }

    /// Stops after this long.
    pub fn time(self, time: Duration) -> Campaign {
        Campaign { time: Some(time), ..self }
    }

    /// Sets the mean number of instructions in a program.
    pub fn size(self, size: usize) -> Campaign {
        Campaign { size, ..self }
    }

    /// Sets the number of threads.
    pub fn jobs(self, jobs: usize) -> Campaign {
        Campaign { jobs, ..self }
    }

    /// Writes the findings and the reports to this folder, or resumes the campaign that is in it.
    pub fn out(self, folder: impl Into<PathBuf>) -> Campaign {
        Campaign { out: Out::At(folder.into()), ..self }
    }

    /// Switches on these deliberate bugs of outlive's own passes.
    #[cfg(feature = "planted-bugs")]
    pub fn plant(mut self, bugs: impl IntoIterator<Item = impl AsRef<str>>) -> Campaign {
        self.choice.planted = bugs.into_iter().map(|name| name.as_ref().to_owned()).collect();
        self
    }

    /// Ends with the batch of programs in which the first fault shows.
    #[cfg(feature = "planted-bugs")]
    pub fn stop_at_first_fault(self) -> Campaign {
        Campaign { stop_at_first_fault: true, ..self }
    }

    /// Leaves the failing programs as they are.
    #[cfg(feature = "planted-bugs")]
    pub fn without_reduction(self) -> Campaign {
        Campaign { reduce: false, ..self }
    }

    /// Runs it. The faults that it finds are in the report; an error means that it could not run.
    pub fn run(&self) -> Result<Report> {
        self.run_observed(&mut ())
    }

    pub(crate) fn run_observed(&self, observer: &mut dyn Observer) -> Result<Report> {
        let compiler = Compiler::open(&self.choice)?;
        let menu = Menu::new(&compiler, &self.passes, self.form)?;
        let known =
            replay::known_signatures(&self.known, &compiler, &mut |note| observer.note(note))?;
        let fresh = Record::new(self.settings(&compiler), resume::build_of(&compiler));
        let (mut record, folder) = resume::open(&self.out, fresh, self.seed.is_some())?;
        record.known = known;

        let settings = record.settings.clone();
        let schedule = Schedule::new(menu, settings.seed, self.shard, compiler.batch_size());
        let programs = self.programs.or(self.time.is_none().then_some(DEFAULT_PROGRAMS));
        let end = programs.map_or(u64::MAX, |programs| schedule.share_of(programs));
        if let Some(folder) = &folder {
            resume::check_limit(&record, end, folder.path())?;
        }
        let spent = Duration::try_from_secs_f64(record.seconds - record.seconds_completed);
        let jobs = self.jobs.max(1);
        let stride = match compiler.target() {
            Some(_) => (compiler.batch_size() as u64).min(end.div_ceil(jobs as u64)),
            None => (INSTRUCTIONS_PER_STRIDE / self.size.max(1)) as u64,
        };
        let job = workers::Job {
            compiler,
            schedule,
            settings,
            lifetimes: self.lifetimes,
            jobs,
            stride: stride.max(1),
            end,
            time: self.time.map(|time| time.saturating_sub(spent.unwrap_or_default())),
            reduce: self.reduce,
            stop_at_first_fault: self.stop_at_first_fault,
        };
        observer.started(&record, folder.as_ref().map(|folder| folder.path()));
        let (record, folder) =
            workers::run(job, record, folder, &mut |progress| observer.progressed(progress))?;
        let mut report = Report::new(&[record], &[]);
        if let Some(mut folder) = folder {
            folder.write_report(&mut report)?;
        }
        Ok(report)
    }

    fn settings(&self, compiler: &Compiler) -> Settings {
        Settings {
            outlive_version: env!("CARGO_PKG_VERSION").to_owned(),
            target: compiler.name().to_owned(),
            tool: compiler.tool().map(str::to_owned),
            tool_version: compiler.version().to_owned(),
            passes: self.passes.clone(),
            lifetimes: self.lifetimes.map(|contract| contract.name().to_owned()),
            form: self.form.map(|form| form.name().to_owned()),
            size: self.size,
            planted: compiler.planted(),
            // Short enough to type, and exact in every reader of JSON.
            seed: self.seed.unwrap_or_else(|| rand::random::<u32>().into()),
            shard: self.shard,
        }
    }
}
