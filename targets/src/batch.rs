//! Programs that go through a tool together, once for each step of a pipeline.

use crate::{Outcome, TargetError};
use outlive_ir::Module;
use outlive_ir::text::code_digest;

/// Programs that have been written in a tool's language, to be optimized more than once.
pub trait Batch {
    /// Runs `passes` on the programs at `positions`, as they were before any pass.
    ///
    /// They must ascend, and `receive` gets each in turn with its outcome. That is
    /// [`Outcome::Unchanged`] if the tool gave the same code as in the program's previous run or,
    /// in its first, as it was given. A batch of one program never says so.
    fn optimize(
        &mut self,
        positions: &[usize],
        passes: &[&str],
        receive: &mut dyn FnMut(usize, Outcome),
    ) -> Result<(), TargetError>;

    /// Why the program at `position` is not one that the tool need get right, although it was run.
    /// That matters only if the program shows a fault, so a large batch does not look until asked.
    fn late_refusal(&self, _position: usize) -> Option<String> {
        None
    }
}

impl Batch for Box<dyn Batch + '_> {
    fn optimize(
        &mut self,
        positions: &[usize],
        passes: &[&str],
        receive: &mut dyn FnMut(usize, Outcome),
    ) -> Result<(), TargetError> {
        self.as_mut().optimize(positions, passes, receive)
    }

    fn late_refusal(&self, position: usize) -> Option<String> {
        self.as_ref().late_refusal(position)
    }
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

/// One run of `batch` on all of its `programs`, as [`crate::Target::optimize`] gives it.
pub(crate) fn optimize_all(
    mut batch: impl Batch,
    programs: &[Module],
    passes: &[&str],
) -> Result<Vec<Outcome>, TargetError> {
    let mut outcomes = Vec::with_capacity(programs.len());
    batch.optimize(&Vec::from_iter(0..programs.len()), passes, &mut |position, outcome| {
        outcomes.push(match outcome {
            Outcome::Unchanged => {
                let module = programs[position].clone();
                Outcome::Optimized { module, changed: false, output: None }
            }
            other => other,
        });
    })?;
    let or_refused = |(at, outcome)| batch.late_refusal(at).map_or(outcome, Outcome::Refused);
    Ok(outcomes.into_iter().enumerate().map(or_refused).collect())
}

/// Whether two modules define the same functions, whatever their order and numbering.
pub(crate) fn same_code(old: &Module, new: &Module) -> bool {
    old.instruction_count() == new.instruction_count() && code_digest(old) == code_digest(new)
}
