//! Decides for the reducer whether a smaller program is a case of the same fault.

use super::shrink::Failing;
use super::signature::Group;
use super::virtues::Virtues;
use crate::compiler::{self, Stage, Step};
use crate::error::{Error, Result};
use crate::pipeline::{Checker, Symptom};
use crate::reduce::Judge;
use outlive_interp::Input;
use outlive_ir::Module;
use outlive_targets::{Outcome, Target};
use std::time::{Duration, Instant};

/// Far more than a reduction takes, unless its candidates run until their fuel is spent or make
/// the tool hang.
const OWN_PATIENCE: Duration = Duration::from_secs(20);
const TOOL_PATIENCE: Duration = Duration::from_secs(240);

pub(super) struct SameFault<'a, 'c> {
    checker: &'a mut Checker<'c>,
    pipeline: Vec<&'a Step>,
    group: Group,
    input: Input,
    /// The tool, if the fault is that it fails in a pass.
    failing_tool: Option<&'c dyn Target>,
    /// Those of the smallest program so far, which a smaller one must have too.
    virtues: Virtues,
    deadline: Instant,
    stop: &'a dyn Fn() -> bool,
}

impl<'a, 'c> SameFault<'a, 'c> {
    pub fn new(
        failing: &'a Failing,
        checker: &'a mut Checker<'c>,
        stop: &'a dyn Fn() -> bool,
    ) -> SameFault<'a, 'c> {
        let Failing { program, failure, .. } = failing;
        let (tool, pipeline) = (checker.compiler.target(), failing.pipeline());
        let input = failure.symptom.input().unwrap_or_default();
        let gave_nothing = matches!(failure.symptom, Symptom::Compiler(..))
            && failure.output.is_none()
            && !pipeline.iter().any(|step| step.is_audit());
        SameFault {
            group: failing.group(checker),
            failing_tool: tool.filter(|_| gave_nothing),
            virtues: Virtues::of(checker, program, input),
            deadline: Instant::now() + tool.map_or(OWN_PATIENCE, |_| TOOL_PATIENCE),
            checker,
            pipeline,
            input,
            stop,
        }
    }

    fn first_to_fail(&mut self, candidates: &[Module]) -> Result<Option<usize>> {
        let Some(tool) = self.failing_tool else {
            return self.first_in_group(candidates);
        };
        // Every candidate that stops the tool costs a process, so the first must be the last.
        let passes = compiler::transforms(&self.pipeline);
        let is_wanted = |outcome: &Outcome| self.has_the_same_cause(outcome);
        match tool.find_failing(candidates, &passes, &is_wanted)? {
            // An earlier pass may fail with the same words.
            Some(index) if passes.len() > 1 => {
                Ok(self.first_in_group(&candidates[index..=index])?.map(|_| index))
            }
            found => Ok(found),
        }
    }

    fn first_in_group(&mut self, candidates: &[Module]) -> Result<Option<usize>> {
        let conclusions = self.checker.check(candidates, &self.pipeline)?;
        Ok(conclusions.into_iter().position(|conclusion| {
            let group = |failure| Group::of(&self.group.target, &self.pipeline, &failure);
            conclusion.failure().is_some_and(|failure| group(failure) == self.group)
        }))
    }

    fn has_the_same_cause(&self, outcome: &Outcome) -> bool {
        !matches!(outcome, Outcome::Optimized { .. })
            && matches!(Stage::from(outcome.clone()), Stage::Failed(verdict, message)
                if verdict == self.group.verdict
                    && Symptom::Compiler(verdict, message.clone()).kind() == self.group.cause)
    }
}

impl Judge for SameFault<'_, '_> {
    type Error = Error;

    fn first_failing(&mut self, candidates: &[Module]) -> Result<Option<usize>> {
        let found = self.first_to_fail(candidates)?;
        if let Some(index) = found {
            self.virtues = Virtues::of(self.checker, &candidates[index], self.input);
        }
        Ok(found)
    }

    fn admits(&mut self, candidate: &Module) -> bool {
        Virtues::of(self.checker, candidate, self.input).include(self.virtues)
    }

    fn gives_up(&self) -> bool {
        (self.stop)() || Instant::now() > self.deadline
    }
}
