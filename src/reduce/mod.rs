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

use edits::{Edit, PHASES};
use outlive_ir::verify::verify_module;
use outlive_ir::{Module, text};
use rustc_hash::FxHashSet;
use size::Size;
use std::rc::Rc;

/// Bounds on the effort of one reduction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// A batch of candidates is full once it has this many instructions. It should cost about as
    /// much as starting the predicate.
    pub batch_instructions: usize,
    /// How many candidates are judged in all.
    pub max_candidates: usize,
}

/// By how much batches may grow while none of their candidates fails.
const MAX_GROWTH: usize = 4;

/// Tells the programs that show a fault from those that do not. It gets only verified ones.
pub(crate) trait Predicate {
    type Error;

    /// Whether each of `candidates` still fails. The answers may end with any one that does.
    fn still_fail(&mut self, candidates: &[Module]) -> Result<Vec<bool>, Self::Error>;

    /// Learns which program is now the smallest to fail.
    fn adopted(&mut self, _program: &Module) {}

    /// A quick test of whether a program would do as a case, if it failed.
    fn admits(&mut self, _candidate: &Module) -> bool {
        true
    }

    /// Whether the smallest program so far must do.
    fn gives_up(&self) -> bool {
        false
    }
}

/// The smallest failing program that the edits lead to from `program`, whose function `entry`
/// keeps its name. The result depends only on the arguments and the predicate's answers.
///
/// Starting a real compiler costs as much as dozens of candidates, so each batch should gain many
/// edits. Those that keep the fault one by one mostly keep it together. The next batch therefore
/// starts with a *chain* that adds them one after another, and tries new edits on the chain's end.
pub(crate) fn reduce<J: Predicate>(
    program: &Module,
    entry: &str,
    limits: Limits,
    predicate: &mut J,
) -> Result<Module, J::Error> {
    let mut search = Search {
        best: Rc::new(program.clone()),
        entry,
        promising: Vec::new(),
        cursor: Cursor::default(),
        progressed: false,
        offered: FxHashSet::default(),
        limits,
    };
    while search.limits.max_candidates > 0 && !predicate.gives_up() {
        let (start, mut batch) = (search.cursor, search.chain(predicate));
        let links = batch.len();
        search.add_new_edits(&mut batch, predicate);
        if batch.is_empty() || predicate.gives_up() {
            break;
        }
        let (derivations, programs): (Vec<Derivation>, Vec<Module>) = batch.into_iter().unzip();
        let answers = predicate.still_fail(&programs)?;
        search.limits.max_candidates = search.limits.max_candidates.saturating_sub(answers.len());
        let found = search.learn(derivations, links, &answers, start);
        let grown =
            (2 * search.limits.batch_instructions).min(MAX_GROWTH * limits.batch_instructions);
        search.limits.batch_instructions = found.map_or(grown, |_| limits.batch_instructions);
        if let Some(index) = found {
            (search.best, search.progressed) = (Rc::new(programs[index].clone()), true);
            predicate.adopted(&search.best);
        }
    }
    Ok(Rc::unwrap_or_clone(search.best))
}

/// A position in the list of all edits.
#[derive(Clone, Copy, Default)]
struct Cursor {
    phase: usize,
    index: usize,
}

/// How a candidate came about.
struct Derivation {
    base: Rc<Module>,
    edit: Edit,
    origin: Cursor,
    /// Of the candidate.
    digest: u64,
}

type Candidates = Vec<(Derivation, Module)>;

struct Search<'a> {
    best: Rc<Module>,
    entry: &'a str,
    /// Edits that kept the fault in a larger program, and that `best` lacks.
    promising: Vec<Derivation>,
    /// The next edit to try.
    cursor: Cursor,
    /// Whether `best` has changed since the cursor was at the start.
    progressed: bool,
    /// Digests of the candidates that the predicate has seen.
    offered: FxHashSet<u64>,
    /// The size of the next batch, and how many candidates are left.
    limits: Limits,
}

impl Search<'_> {
    /// `best` with the first of the promising edits, with the first two, and so on.
    fn chain(&mut self, predicate: &mut impl Predicate) -> Candidates {
        let (mut chain, mut base) = (Candidates::new(), Rc::clone(&self.best));
        for Derivation { base: old, edit, origin, .. } in std::mem::take(&mut self.promising) {
            let phase = PHASES[origin.phase];
            let edit = base.find(self.entry).and_then(|id| edit.carry(&old, &base, id, phase));
            let link =
                edit.and_then(|edit| self.offer(&base, Size::of(&base), edit, origin, predicate));
            if let Some(link) = link {
                base = Rc::new(link.1.clone());
                chain.push(link);
            }
        }
        chain
    }

    /// Fills `batch` from the edits at and after the cursor, each made on the end of its chain.
    fn add_new_edits(&mut self, batch: &mut Candidates, predicate: &mut impl Predicate) {
        let base = batch.last().map_or(Rc::clone(&self.best), |(_, end)| Rc::new(end.clone()));
        let Some(entry) = base.find(self.entry) else { return };
        let (size, mut instructions) = (Size::of(&base), 0);
        loop {
            if self.cursor.phase == PHASES.len() {
                if !std::mem::take(&mut self.progressed) {
                    return;
                }
                self.cursor = Cursor::default();
            }
            let edits = PHASES[self.cursor.phase](&base, entry);
            for edit in edits.into_iter().skip(self.cursor.index) {
                if predicate.gives_up() {
                    return;
                }
                let origin = self.cursor;
                self.cursor.index += 1;
                let Some(candidate) = self.offer(&base, size, edit, origin, predicate) else {
                    continue;
                };
                instructions += candidate.1.instruction_count();
                batch.push(candidate);
                if instructions >= self.limits.batch_instructions
                    || batch.len() >= self.limits.max_candidates
                {
                    return;
                }
            }
            self.cursor = Cursor { phase: self.cursor.phase + 1, index: 0 };
        }
    }

    /// What `edit` makes of `base`, if that is new, valid and under `size`.
    fn offer(
        &mut self,
        base: &Rc<Module>,
        size: Size,
        edit: Edit,
        origin: Cursor,
        predicate: &mut impl Predicate,
    ) -> Option<(Derivation, Module)> {
        let entry = base.find(self.entry)?;
        let edited = edit.apply(base, entry)?;
        let candidate = functions::keep_reachable(edited, &functions::roots(base, entry));
        if verify_module(&candidate).is_err() || Size::of(&candidate) >= size {
            return None;
        }
        let digest = text::digest(&candidate);
        (self.offered.insert(digest) && predicate.admits(&candidate))
            .then(|| (Derivation { base: Rc::clone(base), edit, origin, digest }, candidate))
    }

    /// Takes in the answers for a batch that began with a chain of `links` and with the cursor at
    /// `start`, and gives the candidate to go on from.
    fn learn(
        &mut self,
        mut derivations: Vec<Derivation>,
        links: usize,
        answers: &[bool],
        start: Cursor,
    ) -> Option<usize> {
        let unjudged = derivations.split_off(answers.len());
        unjudged.iter().for_each(|derivation| _ = self.offered.remove(&derivation.digest));
        let failing = |range: std::ops::Range<usize>| range.filter(|&at| answers[at]);
        let last_link = failing(0..links.min(answers.len())).next_back();
        let Some(first) = failing(links..answers.len()).next() else {
            let broken = last_link.map_or(0, |link| link + 1);
            if broken < links {
                // That link lost the fault, so what was built on it says nothing.
                self.promising.extend(derivations.into_iter().take(links).skip(broken + 1));
                (self.cursor, self.progressed) = (start, true);
            }
            return last_link;
        };
        // An edit that has been made leaves the list, and those after it move up.
        if !unjudged.is_empty() {
            self.cursor = derivations[answers.len() - 1].origin;
        } else {
            let moves_up = |&at: &usize| derivations[at].origin.phase == self.cursor.phase;
            let made = failing(links..answers.len()).filter(moves_up).count();
            self.cursor.index = self.cursor.index.saturating_sub(made);
        }
        let later = derivations.into_iter().zip(answers).skip(first + 1);
        self.promising.extend(later.filter(|(_, fails)| **fails).map(|(derivation, _)| derivation));
        Some(first)
    }
}

#[cfg(test)]
mod tests;
