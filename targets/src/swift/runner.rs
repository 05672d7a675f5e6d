//! Many programs through one run of `sil-opt`.

use super::toolchain::Toolchain;
use super::{assumptions, failure};
use crate::prefixes::is_large;
use crate::process::{Attempt, Finished, Tool, bisect};
use crate::{Outcome, TargetError};
use outlive_ir::Module;
use outlive_ir::text::Batch;
use std::collections::BTreeSet;

/// Makes a result for each of the programs at some positions from the standard output of a run
/// that succeeded, or says why that is unreadable.
type Reader<'a, T> = dyn Fn(&Batch, &[usize], &str) -> Result<Vec<T>, String> + 'a;

/// For each program, what was read for it or how the tool failed on it.
type Results<T> = Vec<Result<T, Outcome>>;

/// Runs `sil-opt` as often as it takes to give each program a result or a failure of its own.
pub(super) struct Runner<'a, T> {
    pub(super) toolchain: &'a Toolchain,
    pub(super) programs: &'a [Module],
    pub(super) flags: &'a [&'a str],
    /// Further options for a run on several programs.
    pub(super) shortcuts: &'a [&'a str],
    pub(super) read: &'a Reader<'a, T>,
}

impl<T> Runner<'_, T> {
    pub(super) fn run(&self, positions: &[usize]) -> Result<Results<T>, TargetError> {
        let header = |&at: &usize| (self.programs[at].stage, self.programs[at].dialect);
        let violation =
            |&at: &usize| Some(assumptions::check(&self.programs[at]).err()?.to_string());
        let mut results = Vec::with_capacity(positions.len());
        for alike in positions.chunk_by(|a, b| header(a) == header(b)) {
            results.extend(self.run_except(alike, alike.iter().map(violation).collect())?);
        }
        Ok(results)
    }

    /// Runs the programs for which `refusals` has no message.
    fn run_except(
        &self,
        positions: &[usize],
        refusals: Vec<Option<String>>,
    ) -> Result<Results<T>, TargetError> {
        let others = positions.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none());
        let others: Vec<usize> = others.map(|(&position, _)| position).collect();
        let attempt = |group: &[&usize]| self.attempt(&Vec::from_iter(group.iter().map(|&&at| at)));
        let results = match is_large(self.programs, &others) {
            true => self.toolchain.crash_grouping.bisect(self.flags, &others, |_| 0, attempt)?,
            false => bisect(&others, attempt)?,
        };
        let mut others = results.into_iter();
        let merged = refusals.into_iter().filter_map(|refusal| match refusal {
            Some(message) => Some(Err(Outcome::Refused(message))),
            None => others.next(),
        });
        Ok(merged.collect())
    }

    fn attempt(&self, positions: &[usize]) -> Result<Attempt<Result<T, Outcome>>, TargetError> {
        let Runner { toolchain, programs, .. } = self;
        let batch = toolchain.print(positions.iter().map(|&at| &programs[at]));
        let flags = self.flags.iter().chain(self.shortcuts.iter().filter(|_| positions.len() > 1));
        let command = toolchain.optimizer(&Vec::from_iter(flags.copied()));
        let run = if positions.len() > 1 { Tool::run_batch } else { Tool::run };
        let finished = run(&toolchain.tool, command, batch.text().as_bytes())?;
        if finished.succeeded() {
            return self.read_results(&batch, positions, &finished);
        }
        let refusals = failure::refusals(&batch, &finished, positions.len());
        if refusals.iter().any(Option::is_some) {
            return self.run_except(positions, refusals).map(Attempt::Done);
        }
        let suspects = Vec::from_iter(failure::suspect(&batch, &finished));
        Ok(Attempt::Failed { result: Err(failure::outcome(&finished)), suspects })
    }

    fn read_results(
        &self,
        batch: &Batch,
        positions: &[usize],
        finished: &Finished,
    ) -> Result<Attempt<Result<T, Outcome>>, TargetError> {
        let mut results: Results<T> = match (self.read)(batch, positions, &finished.printed()) {
            Ok(results) => results.into_iter().map(Ok).collect(),
            Err(why) => {
                let result = Err(Outcome::unreadable(why));
                return Ok(Attempt::Failed { result, suspects: Vec::new() });
            }
        };
        let complaints = failure::lifetime_failures(finished).filter(|_| positions.len() > 1);
        let suspects: BTreeSet<usize> =
            complaints.filter_map(|line| batch.program_named_in(line)).collect();
        for suspect in suspects {
            results[suspect] = self.run(&[positions[suspect]])?.remove(0);
        }
        Ok(Attempt::Done(results))
    }
}
