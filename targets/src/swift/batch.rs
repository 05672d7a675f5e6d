//! Many programs through one run of `sil-opt`, which takes as long to start as to optimize sixty.

use super::toolchain::Toolchain;
use super::{failure, passes};
use crate::process::{Attempt, Finished, bisect};
use crate::sil_text::{outcome, unreadable};
use crate::{Outcome, TargetError};
use outlive_ir::Module;
use outlive_ir::text::Batch;

pub(super) fn optimize(
    toolchain: &Toolchain,
    programs: &[Module],
    passes: &[&str],
) -> Result<Vec<Outcome>, TargetError> {
    let results = run(toolchain, programs, &passes::flags(passes), &read_back)?;
    Ok(results.into_iter().map(|result| result.unwrap_or_else(|failure| failure)).collect())
}

/// Makes a result for each program of the standard output of a run that succeeded, or says why
/// that is unreadable.
pub(super) type Reader<'a, T> = dyn Fn(&Batch, &[&Module], &str) -> Result<Vec<T>, String> + 'a;

/// Runs `sil-opt` with `flags`, as often as it takes to give each program a result or a failure of
/// its own.
pub(super) fn run<T>(
    toolchain: &Toolchain,
    programs: &[Module],
    flags: &[&str],
    read: &Reader<T>,
) -> Result<Vec<Result<T, Outcome>>, TargetError> {
    let runner = Runner { toolchain, flags, read };
    let mut results = Vec::with_capacity(programs.len());
    for same_stage in programs.chunk_by(|a, b| (a.stage, a.dialect) == (b.stage, b.dialect)) {
        results.extend(runner.run(&same_stage.iter().collect::<Vec<_>>())?);
    }
    Ok(results)
}

struct Runner<'a, T> {
    toolchain: &'a Toolchain,
    flags: &'a [&'a str],
    read: &'a Reader<'a, T>,
}

impl<T> Runner<'_, T> {
    fn run(&self, programs: &[&Module]) -> Result<Vec<Result<T, Outcome>>, TargetError> {
        bisect(programs, |group| self.attempt(&group.iter().map(|&&m| m).collect::<Vec<_>>()))
    }

    fn attempt(&self, programs: &[&Module]) -> Result<Attempt<Result<T, Outcome>>, TargetError> {
        let batch = Batch::new(programs.iter().copied(), self.toolchain.syntax());
        let command = self.toolchain.optimizer(self.flags);
        let finished = self.toolchain.tool.run(command, batch.text().as_bytes())?;
        if finished.succeeded() {
            let output = String::from_utf8_lossy(&finished.stdout);
            return Ok(match (self.read)(&batch, programs, &output) {
                Ok(results) => Attempt::Done(results.into_iter().map(Ok).collect()),
                Err(why) => Attempt::Failed { result: Err(unreadable(&why)), suspects: Vec::new() },
            });
        }
        let refusals = refusals(&batch, &finished, programs.len());
        if refusals.iter().any(Option::is_some) {
            let others = programs.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none());
            let others: Vec<&Module> = others.map(|(&program, _)| program).collect();
            let mut others = self.run(&others)?.into_iter();
            let merged = refusals.into_iter().filter_map(|refusal| match refusal {
                Some(message) => Some(Err(Outcome::Refused(message))),
                None => others.next(),
            });
            return Ok(Attempt::Done(merged.collect()));
        }
        let suspect = failure::blame(&finished).find_map(|line| batch.program_named_in(line));
        let result = Err(failure::outcome(&finished));
        Ok(Attempt::Failed { result, suspects: Vec::from_iter(suspect) })
    }
}

/// For each program, the first error that the compiler reported in it.
fn refusals(batch: &Batch, finished: &Finished, programs: usize) -> Vec<Option<String>> {
    let mut refusals = vec![None; programs];
    let lines: Vec<&str> = batch.text().lines().collect();
    for diagnostic in failure::diagnostics(finished) {
        let mut above = lines.get(..diagnostic.line as usize).unwrap_or_default().iter().rev();
        let item = above.find(|line| !line.is_empty() && !line.starts_with([' ', 'b', '}']));
        let function = item.filter(|line| line.starts_with("sil "));
        if let Some(program) = function.and_then(|header| batch.program_named_in(header)) {
            refusals[program].get_or_insert_with(|| batch.without_suffixes(&diagnostic.message));
        }
    }
    refusals
}

fn read_back(batch: &Batch, programs: &[&Module], output: &str) -> Result<Vec<Outcome>, String> {
    let texts = batch.split_text(output).map_err(|error| error.to_string())?;
    let outcomes = texts.into_iter().zip(programs).map(|(text, program)| outcome(text, program));
    let outcomes: Vec<Outcome> = outcomes.collect();
    // Output that is cut short or garbled may spoil innocent programs, so those are run again.
    match outcomes.iter().find(|outcome| matches!(outcome, Outcome::Crash(_))) {
        Some(_) if programs.len() > 1 => Err(String::new()),
        _ => Ok(outcomes),
    }
}
