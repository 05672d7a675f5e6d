//! Shrinking a failing program on the IR.
//!
//! Small named edits propose simpler programs. An edit need only be right most of the time: the
//! verifier weeds out what it breaks, and the caller's judge what no longer fails. No edit adds
//! an `unreachable` or an `undef`, which would let the case slip to another fault.

mod blocks;
mod edits;
mod erase;
mod functions;
mod retype;
mod size;
mod values;

use edits::PHASES;
use outlive_ir::Module;
use outlive_ir::verify::verify_module;
use rustc_hash::{FxBuildHasher, FxHashSet};
use size::Size;
use std::hash::BuildHasher;

/// Bounds on the effort of one reduction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// A batch of candidates is full once it has this many instructions. All that follow the first
    /// one to fail are judged in vain, so a batch should cost about as much as starting the judge.
    pub batch_instructions: usize,
    /// How many candidates are judged in all.
    pub max_candidates: usize,
}

/// By how much batches may grow while none of their candidates fails.
const MAX_GROWTH: usize = 4;

/// Tells the programs that show a fault from those that do not. It gets only verified ones.
pub(crate) trait Judge {
    type Error;

    /// The position of the first of `candidates` that still fails.
    fn first_failing(&mut self, candidates: &[Module]) -> Result<Option<usize>, Self::Error>;

    /// A quick test of whether a program would do as a case, if it failed.
    fn admits(&mut self, _candidate: &Module) -> bool {
        true
    }

    /// Whether the smallest program so far must do.
    fn gives_up(&self) -> bool {
        false
    }
}

/// A position in the list of all edits: a phase, and an index among its edits.
type Cursor = (usize, usize);

/// The smallest failing program that the edits lead to from `program`, whose function `entry`
/// keeps its name. The result depends only on the arguments and the judge's answers.
pub(crate) fn reduce<J: Judge>(
    program: &Module,
    entry: &str,
    limits: Limits,
    judge: &mut J,
) -> Result<Module, J::Error> {
    let mut search = Search { best: program.clone(), entry, offered: FxHashSet::default(), limits };
    let (mut cursor, mut progressed) = ((0, 0), false);
    while search.limits.max_candidates > 0 && !judge.gives_up() {
        let batch = search.candidates(&mut cursor, judge);
        if batch.is_empty() {
            if !std::mem::take(&mut progressed) {
                break;
            }
            cursor = (0, 0);
            continue;
        }
        let (origins, mut programs): (Vec<(Cursor, u64)>, Vec<Module>) = batch.into_iter().unzip();
        let found = judge.first_failing(&programs)?;
        search.limits.max_candidates -= found.map_or(programs.len(), |index| index + 1);
        let grown =
            (2 * search.limits.batch_instructions).min(MAX_GROWTH * limits.batch_instructions);
        search.limits.batch_instructions = found.map_or(grown, |_| limits.batch_instructions);
        if let Some(index) = found {
            // The rest of the batch was never judged.
            for (_, digest) in &origins[index + 1..] {
                search.offered.remove(digest);
            }
            (search.best, cursor, progressed) =
                (programs.swap_remove(index), origins[index].0, true);
        }
    }
    Ok(search.best)
}

struct Search<'a> {
    best: Module,
    entry: &'a str,
    /// Digests of the candidates that the judge has seen.
    offered: FxHashSet<u64>,
    /// The size of the next batch, and how many candidates are left.
    limits: Limits,
}

impl Search<'_> {
    /// A batch of new, valid and smaller programs, from the edits at and after `cursor`.
    fn candidates(
        &mut self,
        cursor: &mut Cursor,
        judge: &mut impl Judge,
    ) -> Vec<((Cursor, u64), Module)> {
        let (mut batch, mut instructions) = (Vec::new(), 0);
        let Some(entry) = self.best.find(self.entry) else { return batch };
        let (size, roots) = (Size::of(&self.best), functions::roots(&self.best, entry));
        while let Some(phase) = PHASES.get(cursor.0) {
            for edit in phase(&self.best, entry).iter().skip(cursor.1) {
                if judge.gives_up() {
                    return Vec::new();
                }
                let origin = *cursor;
                cursor.1 += 1;
                let Some(edited) = edit.apply(&self.best, entry) else { continue };
                let candidate = functions::keep_reachable(edited, &roots);
                if verify_module(&candidate).is_err() || Size::of(&candidate) >= size {
                    continue;
                }
                let digest = FxBuildHasher.hash_one(candidate.to_string());
                if self.offered.insert(digest) && judge.admits(&candidate) {
                    instructions += candidate.instruction_count();
                    batch.push(((origin, digest), candidate));
                    if instructions >= self.limits.batch_instructions
                        || batch.len() == self.limits.max_candidates
                    {
                        return batch;
                    }
                }
            }
            *cursor = (cursor.0 + 1, 0);
        }
        batch
    }
}

#[cfg(test)]
mod tests;
