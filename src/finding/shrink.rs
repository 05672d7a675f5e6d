//! Shrinks a failing case's pipeline, program and input, and keeps its fault.

use super::case::Case;
use super::same_fault::SameFault;
use super::signature::{Group, Signature};
use crate::compiler::Step;
use crate::error::Result;
use crate::pipeline::{Checker, ENTRY, Failure};
use crate::reduce::{Limits, reduce};
use outlive_interp::{Effort, Input, Verdict};
use outlive_ir::{Module, text};

/// A real compiler takes about as long over this many instructions as it takes to start.
const BATCH_INSTRUCTIONS: usize = 1_500;

/// A program, the pipeline that it fails, and how.
pub(crate) struct Failing {
    pub program: Module,
    steps: Vec<Step>,
    pub failure: Failure,
}

impl Failing {
    pub fn new(program: Module, pipeline: &[&Step], failure: Failure) -> Failing {
        Failing { program, steps: pipeline.iter().copied().cloned().collect(), failure }
    }

    pub fn pipeline(&self) -> Vec<&Step> {
        self.steps.iter().collect()
    }

    pub fn signature(&self, checker: &Checker) -> Signature {
        Signature::of(checker.compiler.name(), &self.pipeline(), &self.failure)
    }

    pub fn case(&self, checker: &Checker) -> Case {
        Case::new(checker, self.program.clone(), &self.pipeline(), &self.failure)
    }

    pub fn group(&self, checker: &Checker) -> Group {
        Group::of(checker.compiler.name(), &self.pipeline(), &self.failure)
    }

    fn is_end_to_end(&self) -> bool {
        self.failure.guilty.len() > 1
    }

    /// Drops the passes that a fault which shows only end to end can do without. Until then it is
    /// not known which passes are guilty.
    pub fn blame(&mut self, checker: &mut Checker) -> Result<()> {
        if self.is_end_to_end() {
            self.on_its_input(checker, Failing::drop_passes)?;
        }
        Ok(())
    }

    /// Shrinks all there is to shrink. The effort is bounded by a count of candidates, so as a rule
    /// the result does not depend on the machine. Once `stop` says so, the smallest program so far
    /// must do.
    pub fn shrink(&mut self, checker: &mut Checker, stop: &dyn Fn() -> bool) -> Result<()> {
        self.on_its_input(checker, |failing, checker| {
            failing.drop_passes(checker)?;
            failing.skip_to_guilty_pass(checker)?;
            failing.shrink_program(checker, stop)?;
            failing.drop_passes(checker)
        })?;
        self.simplify_input(checker)
    }

    fn on_its_input(
        &mut self,
        checker: &mut Checker,
        work: impl FnOnce(&mut Self, &mut Checker) -> Result<()>,
    ) -> Result<()> {
        let input = self.failure.symptom.input();
        let usual = std::mem::replace(&mut checker.first_input, input);
        let result = work(self, checker);
        checker.first_input = usual;
        result
    }

    /// Moves to `program` and `pipeline` if they show the same fault.
    fn adopt(&mut self, checker: &mut Checker, program: Module, steps: Vec<Step>) -> Result<bool> {
        let pipeline: Vec<&Step> = steps.iter().collect();
        let Some(failure) = checker.check_one(&program, &pipeline)?.failure() else {
            return Ok(false);
        };
        let candidate = Failing { program, steps, failure };
        let (old, new) = (self.group(checker), candidate.group(checker));
        let fewer_to_blame = self.is_end_to_end() && new.passes.len() < old.passes.len();
        let same = old == new || (fewer_to_blame && old.verdict == new.verdict);
        if same {
            *self = candidate;
        }
        Ok(same)
    }

    fn drop_passes(&mut self, checker: &mut Checker) -> Result<()> {
        self.steps.truncate(self.failure.guilty.end);
        for index in (0..self.steps.len()).rev() {
            let is_the_guilty_one = self.failure.guilty == (index..index + 1);
            if self.steps.len() > 1 && index < self.steps.len() && !is_the_guilty_one {
                let mut shorter = self.steps.clone();
                shorter.remove(index);
                self.adopt(checker, self.program.clone(), shorter)?;
            }
        }
        Ok(())
    }

    /// Starts from what the earlier passes made. A real compiler's intermediate program may break
    /// the conventions that its passes assume of their input, so this is for our own alone.
    fn skip_to_guilty_pass(&mut self, checker: &mut Checker) -> Result<()> {
        if checker.compiler.target().is_none() && self.failure.guilty.start > 0 {
            let guilty = self.steps[self.failure.guilty.clone()].to_vec();
            self.adopt(checker, self.failure.before.clone(), guilty)?;
        }
        Ok(())
    }

    fn shrink_program(&mut self, checker: &mut Checker, stop: &dyn Fn() -> bool) -> Result<()> {
        let limits = limits(checker, &self.failure);
        let smallest =
            reduce(&self.program, ENTRY, limits, &mut SameFault::new(self, checker, stop))?;
        // What is saved is text, so the fault is confirmed on what that text reads back as.
        let saved = text::parse(&text::print(&smallest)).unwrap_or(smallest);
        self.adopt(checker, saved, self.steps.clone()).map(drop)
    }

    /// Low numbers are the plainest inputs.
    fn simplify_input(&mut self, checker: &mut Checker) -> Result<()> {
        if self.failure.symptom.input().is_some_and(|input| input != Input::default()) {
            let usual = (checker.effort, checker.first_input);
            (checker.effort, checker.first_input) = (Effort::Thorough, None);
            self.adopt(checker, self.program.clone(), self.steps.clone())?;
            (checker.effort, checker.first_input) = usual;
        }
        Ok(())
    }
}

fn limits(checker: &Checker, failure: &Failure) -> Limits {
    let (batch_instructions, max_candidates) = match failure.symptom.verdict() {
        // Each candidate that still hangs takes the whole time limit.
        Verdict::Timeout => (1, 12),
        _ if checker.compiler.target().is_none() => (1, 5_000),
        _ if checker.compiler.batch_size() == 1 => (1, 3_000),
        _ => (BATCH_INSTRUCTIONS, 3_000),
    };
    Limits { batch_instructions, max_candidates }
}
