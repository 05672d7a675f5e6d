//! Programs that go through a tool together, once for each step of a pipeline.

use crate::{Outcome, Target, TargetError};
use outlive_ir::{Definition, Module, text};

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
}

/// One run of `batch` on all of its `programs`, as [`Target::optimize`] gives it.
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
    Ok(outcomes)
}

/// The batch of a target that has nothing to prepare.
pub(crate) struct Unprepared<'a, T: ?Sized> {
    target: &'a T,
    programs: &'a [Module],
    /// Each program's latest output, once a pass has changed it.
    latest: Vec<Option<Module>>,
}

impl<'a, T: ?Sized> Unprepared<'a, T> {
    pub(crate) fn new(target: &'a T, programs: &'a [Module]) -> Self {
        Unprepared { target, programs, latest: vec![None; programs.len()] }
    }
}

impl<T: Target + ?Sized> Batch for Unprepared<'_, T> {
    fn optimize(
        &mut self,
        positions: &[usize],
        passes: &[&str],
        receive: &mut dyn FnMut(usize, Outcome),
    ) -> Result<(), TargetError> {
        let programs: Vec<Module> = positions.iter().map(|&at| self.programs[at].clone()).collect();
        let outcomes = self.target.optimize(&programs, passes)?;
        for (&position, mut outcome) in positions.iter().zip(outcomes) {
            if let Outcome::Optimized { module, changed, .. } = &mut outcome {
                if let Some(latest) = &self.latest[position] {
                    *changed = !same_code(latest, module);
                }
                if *changed {
                    self.latest[position] = Some(module.clone());
                }
            }
            receive(position, outcome);
        }
        Ok(())
    }
}

/// Whether two modules that one reader made define the same functions.
pub(crate) fn same_code(old: &Module, new: &Module) -> bool {
    fn code(module: &Module) -> impl Iterator<Item = String> {
        module.functions.iter().filter_map(|(id, function)| match &function.definition {
            Definition::Body(_) => Some(text::print_function(module, id)),
            Definition::Unsupported(unsupported) => Some(unsupported.digest.to_string()),
            _ => None,
        })
    }
    code(old).eq(code(new))
}
