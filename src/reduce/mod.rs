//! Shrinking a failing program on the IR.
//!
//! Small named edits propose simpler programs. An edit need only be right most of the time: the
//! verifier weeds out what it breaks, and the caller's predicate what no longer fails. No edit adds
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
    /// How many candidates the predicate gets at once.
    pub batch: usize,
    /// How many it gets in all.
    pub max_candidates: usize,
}

/// Says which of some verified programs is the first that still fails.
pub(crate) type Predicate<'a, E> = dyn FnMut(&[Module]) -> Result<Option<usize>, E> + 'a;

/// A position in the list of all edits: a phase, and an index among its edits.
type Cursor = (usize, usize);

/// The smallest failing program that the edits lead to from `program`, whose function `entry`
/// keeps its name. The result depends only on the arguments and the predicate's answers.
pub(crate) fn reduce<E>(
    program: &Module,
    entry: &str,
    limits: Limits,
    first_failing: &mut Predicate<E>,
) -> Result<Module, E> {
    let mut search = Search { best: program.clone(), entry, offered: FxHashSet::default() };
    let mut budget = limits.max_candidates;
    let (mut cursor, mut progressed) = ((0, 0), false);
    while budget > 0 {
        let batch = search.candidates(&mut cursor, limits.batch.clamp(1, budget));
        if batch.is_empty() {
            if !std::mem::take(&mut progressed) {
                break;
            }
            cursor = (0, 0);
            continue;
        }
        let (origins, mut programs): (Vec<(Cursor, u64)>, Vec<Module>) = batch.into_iter().unzip();
        let found = first_failing(&programs)?;
        budget -= found.map_or(programs.len(), |index| index + 1);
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
    /// Digests of the candidates that the predicate has seen.
    offered: FxHashSet<u64>,
}

impl Search<'_> {
    /// Up to `count` new, valid and smaller programs, from the edits at and after `cursor`.
    fn candidates(&mut self, cursor: &mut Cursor, count: usize) -> Vec<((Cursor, u64), Module)> {
        let mut batch = Vec::new();
        let Some(entry) = self.best.find(self.entry) else { return batch };
        let (size, roots) = (Size::of(&self.best), functions::roots(&self.best, entry));
        while let Some(phase) = PHASES.get(cursor.0) {
            for edit in phase(&self.best, entry).iter().skip(cursor.1) {
                let origin = *cursor;
                cursor.1 += 1;
                let Some(edited) = edit.apply(&self.best, entry) else { continue };
                let candidate = functions::keep_reachable(edited, &roots);
                if verify_module(&candidate).is_err() || Size::of(&candidate) >= size {
                    continue;
                }
                let digest = FxBuildHasher.hash_one(candidate.to_string());
                if self.offered.insert(digest) {
                    batch.push(((origin, digest), candidate));
                    if batch.len() == count {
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
