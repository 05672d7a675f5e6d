//! What a target yields: the code before a pass, the pass, and the code after it.

use crate::{Source, Target, TargetError};
use outlive_ir::{Claim, Module};
use std::ops::Range;
use std::path::Path;

/// What to run, and on what.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// What the passes get.
    pub subject: Subject<'a>,
    /// Passes and audits, in order.
    pub passes: &'a [&'a str],
    /// Which snapshots are wanted.
    pub watch: Watch<'a>,
}

/// What passes are run on.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Verified programs whose entry point is `@test`. A crash or a hang costs only the guilty one.
    Programs(&'a [Module]),
    /// A user's file as it stands, which is program number 0.
    File(&'a Path),
}

/// Which snapshots a run yields.
#[derive(Clone, Copy)]
pub enum Watch<'a> {
    /// One for each pass and audit, for as long as the sink wants the program.
    EachPass,
    /// One for each program, across all the passes. Audits are left out.
    End,
    /// As [`Watch::End`], but all that matters is an early program on which the tool stops with an
    /// outcome like this. A target may then spare itself the others.
    FirstFailure(&'a dyn Fn(&Outcome) -> bool),
}

/// What some passes made of one program. The code before them is [`Sink::before`].
#[derive(Debug)]
pub struct Snapshot {
    /// The program's position.
    pub program: usize,
    /// Positions in [`Run::passes`].
    pub passes: Range<usize>,
    /// The one function that the outcome is about, if it is not about the whole program.
    pub function: Option<String>,
    /// The code after them, or why there is none.
    pub outcome: Outcome,
}

impl Snapshot {
    /// The outcome of `passes` for the whole of a program.
    pub fn new(program: usize, passes: Range<usize>, outcome: Outcome) -> Snapshot {
        Snapshot { program, passes, function: None, outcome }
    }
}

/// Takes a run's snapshots as they come, so that a large batch need not hold all of its outputs.
pub trait Sink {
    /// Takes a file's own program, before any snapshot of it.
    fn read(&mut self, original: Module);

    /// The code that the next pass gets. None once no more snapshots of `program` are wanted.
    fn before(&self, program: usize) -> Option<&Module>;

    /// The functions of `program` to audit, by name, each as a program with that entry point.
    fn audited(&self, _program: usize) -> Vec<(String, Module)> {
        Vec::new()
    }

    /// Takes the next snapshot. Those of one program come in the order of their passes.
    fn take(&mut self, snapshot: Snapshot);
}

/// What became of one program.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// The passes ran, and their output was read back.
    Optimized {
        /// The output. Functions and globals have the names that they have in the input.
        module: Module,
        /// Whether it differs from the code before, as the tool prints that.
        changed: bool,
        /// The tool's own text. Always present for a single program.
        output: Option<Source>,
    },
    /// The passes ran, and there was nothing new to read back.
    Unchanged,
    /// What an audit says about a function.
    Claims(Vec<Claim>),
    /// The tool declined the program with a diagnostic, which is not a fault.
    Refused(String),
    /// The tool's own verifier rejects the output, with this message.
    InvalidIr(String),
    /// The tool died, or printed something unreadable. The first line of the message names the
    /// cause without mentioning the program, so that equal crashes read the same.
    Crash(String),
    /// The tool hung.
    Timeout,
}

impl Outcome {
    /// The first line of a [`Outcome::Crash`] in which the tool did not stop.
    pub const UNREADABLE: &str = "printed something unreadable";

    /// The outcome of a run that succeeded, but whose output is of no use.
    pub(crate) fn unreadable(why: impl std::fmt::Display) -> Outcome {
        Outcome::Crash(format!("{}\n{why}", Outcome::UNREADABLE))
    }

    /// Whether the first line of an [`Outcome::Crash`] has the tool's own words, rather than ours.
    pub fn states_cause(headline: &str) -> bool {
        headline != Outcome::UNREADABLE && !crate::process::is_bare_ending(headline)
    }

    /// Whether the passes ran to their end.
    pub fn has_code(&self) -> bool {
        matches!(self, Outcome::Optimized { .. } | Outcome::Unchanged)
    }
}

/// Yields the snapshots of the audit at `position` of a run on so many `programs`. `analyze` gives
/// an outcome for each of up to `batch_size` functions.
pub fn audit(
    (programs, batch_size): (usize, usize),
    position: usize,
    sink: &mut dyn Sink,
    mut analyze: impl FnMut(&[Module]) -> Result<Vec<Outcome>, TargetError>,
) -> Result<(), TargetError> {
    let (mut places, mut functions) = (Vec::new(), Vec::new());
    for program in 0..programs {
        for (name, function) in sink.audited(program) {
            places.push((program, Some(name)));
            functions.push(function);
        }
    }
    let mut places = places.into_iter();
    for batch in functions.chunks(batch_size) {
        for (outcome, (program, function)) in analyze(batch)?.into_iter().zip(&mut places) {
            sink.take(Snapshot { program, passes: position..position + 1, function, outcome });
        }
    }
    Ok(())
}

/// Keeps the snapshots of a run that nothing judges.
struct Collector {
    programs: Vec<Module>,
    snapshots: Vec<Snapshot>,
}

impl Sink for Collector {
    fn read(&mut self, original: Module) {
        self.programs.push(original);
    }

    fn before(&self, program: usize) -> Option<&Module> {
        self.programs.get(program)
    }

    fn audited(&self, program: usize) -> Vec<(String, Module)> {
        vec![(crate::ENTRY.to_owned(), self.programs[program].clone())]
    }

    fn take(&mut self, snapshot: Snapshot) {
        self.snapshots.push(snapshot);
    }
}

impl dyn Target + '_ {
    /// The programs of `run`, and its snapshots. The sink never moves on from the originals.
    pub fn collect(&self, run: Run) -> Result<(Vec<Module>, Vec<Snapshot>), TargetError> {
        let programs = match run.subject {
            Subject::Programs(programs) => programs.to_vec(),
            Subject::File(_) => Vec::new(),
        };
        let mut collector = Collector { programs, snapshots: Vec::new() };
        self.snapshots(run, &mut collector)?;
        Ok((collector.programs, collector.snapshots))
    }

    /// What `passes` make of each program in the end, which is never [`Outcome::Unchanged`].
    pub fn optimize(
        &self,
        programs: &[Module],
        passes: &[&str],
    ) -> Result<Vec<Outcome>, TargetError> {
        let run = Run { subject: Subject::Programs(programs), passes, watch: Watch::End };
        let (programs, snapshots) = self.collect(run)?;
        Ok(snapshots
            .into_iter()
            .zip(&programs)
            .map(|(it, program)| it.spelled_out(program))
            .collect())
    }

    /// A file's own program, and what `passes` make of it in the end.
    pub fn optimize_file(
        &self,
        path: &Path,
        passes: &[&str],
    ) -> Result<(Module, Outcome), TargetError> {
        let run = Run { subject: Subject::File(path), passes, watch: Watch::End };
        let (mut programs, mut snapshots) = self.collect(run)?;
        let outcome = snapshots.remove(0).spelled_out(&programs[0]);
        Ok((programs.remove(0), outcome))
    }
}

impl Snapshot {
    fn spelled_out(self, before: &Module) -> Outcome {
        match self.outcome {
            Outcome::Unchanged => {
                Outcome::Optimized { module: before.clone(), changed: false, output: None }
            }
            other => other,
        }
    }
}
