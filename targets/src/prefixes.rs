//! Snapshots from a tool that shows only the end of a pipeline, by running each prefix of it.
//!
//! The tool always gets the original program, since printing and reading an intermediate one loses
//! state that later passes depend on.

use crate::{Outcome, Run, Sink, Snapshot, Subject, Target, TargetError, Watch, snapshot};
use outlive_ir::Module;
use std::path::Path;

/// A tool that runs whole pipelines.
pub(crate) trait Driver: Target {
    /// Writes `programs` in the tool's language.
    fn prepare<'a>(&'a self, programs: &'a [Module]) -> Box<dyn Prepared + 'a>;

    /// Runs `passes` on a user's file as it stands, and gives the file's own program too.
    fn run_file(&self, path: &Path, passes: &[&str]) -> Result<(Module, Outcome), TargetError>;

    /// Once [`Driver::run_file`] has failed, leaves out each function on which a pass stops the
    /// tool. Gives none if the tool cannot do that, or does not say which function it is.
    fn run_rest_of_file(&self, _: &Path, _: &[&str]) -> Result<Option<Remainder>, TargetError> {
        Ok(None)
    }

    /// What the audit `name` says about each program's entry point.
    fn analyze(&self, _: &[Module], name: &str) -> Result<Vec<Outcome>, TargetError> {
        Err(TargetError::unknown_pass(self, name))
    }
}

/// Programs in a tool's language, to be optimized more than once.
pub(crate) trait Prepared {
    /// Runs `passes` on the programs at `positions`, as they were before any pass.
    ///
    /// They must ascend, and `receive` gets each in turn with its outcome. That is
    /// [`Outcome::Unchanged`] if the tool gave the same code as in the program's previous run or,
    /// in its first, as it was given. A single program never gets that.
    fn optimize(
        &mut self,
        positions: &[usize],
        passes: &[&str],
        receive: &mut dyn FnMut(usize, Outcome),
    ) -> Result<(), TargetError>;

    /// An early program on which the tool stops with an outcome that is `wanted`.
    fn find_failing(
        &mut self,
        passes: &[&str],
        wanted: &dyn Fn(&Outcome) -> bool,
    ) -> Result<Option<(usize, Outcome)>, TargetError>;
}

/// What passes made of a file, apart from the functions on which they stop the tool.
pub(crate) struct Remainder {
    /// Those functions by name, each with how the tool failed. A pass was kept from each.
    pub(crate) failures: Vec<(String, Outcome)>,
    /// The run without them.
    pub(crate) outcome: Outcome,
}

/// Whether the programs at `positions` are so many that a tool should skip verifying them on their
/// way in, which outlive has done. With fewer that saves next to nothing, and they come from the
/// reducer, whose edits may break a rule that only the compiler's verifier knows.
pub(crate) fn is_large(programs: &[Module], positions: &[usize]) -> bool {
    const INSTRUCTIONS: usize = 16_000;
    let mut total = 0;
    positions.iter().any(|&at| {
        total += programs[at].instruction_count();
        total >= INSTRUCTIONS
    })
}

/// [`Target::snapshots`], for a driver.
pub(crate) fn snapshots(
    driver: &impl Driver,
    run: Run,
    sink: &mut dyn Sink,
) -> Result<(), TargetError> {
    let audits = Vec::from_iter(driver.passes().into_iter().filter(|pass| pass.is_audit));
    let is_audit = |name: &str| audits.iter().any(|audit| audit.name == name);
    let prefix = |length: usize| {
        Vec::from_iter(run.passes[..length].iter().copied().filter(|it| !is_audit(it)))
    };
    let audit = |programs, position: usize, sink: &mut dyn Sink| {
        let analyze = |functions: &[Module]| driver.analyze(functions, run.passes[position]);
        snapshot::audit((programs, driver.batch_size()), position, sink, analyze)
    };
    let (all, whole) = (0..run.passes.len(), prefix(run.passes.len()));
    match (run.subject, run.watch) {
        (Subject::Programs(programs), Watch::EachPass) => {
            let mut prepared = driver.prepare(programs);
            for at in all {
                let wanted =
                    Vec::from_iter((0..programs.len()).filter(|&it| sink.before(it).is_some()));
                if is_audit(run.passes[at]) {
                    audit(programs.len(), at, sink)?;
                } else if !wanted.is_empty() {
                    let mut take = |it, outcome| sink.take(Snapshot::new(it, at..at + 1, outcome));
                    prepared.optimize(&wanted, &prefix(at + 1), &mut take)?;
                }
            }
        }
        (Subject::Programs(programs), Watch::End) => {
            let mut take = |it, outcome| sink.take(Snapshot::new(it, all.clone(), outcome));
            let positions = Vec::from_iter(0..programs.len());
            driver.prepare(programs).optimize(&positions, &whole, &mut take)?;
        }
        (Subject::Programs(programs), Watch::FirstFailure(wanted)) => {
            if let Some((program, outcome)) =
                driver.prepare(programs).find_failing(&whole, wanted)?
            {
                sink.take(Snapshot::new(program, all, outcome));
            }
        }
        (Subject::File(path), Watch::EachPass) => {
            let (original, outcome) = driver.run_file(path, &prefix(all.len().min(1)))?;
            sink.read(original);
            let mut first = Some(outcome);
            for at in all {
                let first = first.take();
                if is_audit(run.passes[at]) {
                    audit(1, at, sink)?;
                } else if sink.before(0).is_some() {
                    file_step(driver, path, (at, &prefix(at + 1)), first, sink)?;
                }
            }
        }
        (Subject::File(path), _) => {
            let (original, outcome) = driver.run_file(path, &whole)?;
            sink.read(original);
            sink.take(Snapshot::new(0, all, outcome));
        }
    }
    Ok(())
}

/// Yields the snapshots of the pass at position `at`, which ends `prefix`.
fn file_step(
    driver: &impl Driver,
    path: &Path,
    (at, prefix): (usize, &[&str]),
    known: Option<Outcome>,
    sink: &mut dyn Sink,
) -> Result<(), TargetError> {
    let mut outcome =
        known.map_or_else(|| Ok(driver.run_file(path, prefix)?.1), Ok::<_, TargetError>)?;
    let is_fault = !outcome.has_code() && !matches!(outcome, Outcome::Refused(_));
    if is_fault && let Some(rest) = driver.run_rest_of_file(path, prefix)? {
        for (name, outcome) in rest.failures {
            sink.take(Snapshot { function: Some(name), ..Snapshot::new(0, at..at + 1, outcome) });
        }
        outcome = rest.outcome;
    }
    sink.take(Snapshot::new(0, at..at + 1, outcome));
    Ok(())
}
