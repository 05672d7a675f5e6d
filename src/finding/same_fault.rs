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
            && failure.symptom.kind() != Outcome::UNREADABLE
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

    /// Every candidate that stops the tool costs a process, so the first to do so is the last.
    fn up_to_first_stop(&mut self, tool: &dyn Target, candidates: &[Module]) -> Result<Vec<bool>> {
        let passes = compiler::transforms(&self.pipeline);
        let is_wanted = |outcome: &Outcome| self.has_the_same_cause(outcome);
        let found = match tool.find_failing(candidates, &passes, &is_wanted)? {
            // An earlier pass may fail with the same words.
            Some(at) if passes.len() > 1 => self.in_group(&candidates[at..=at])?[0].then_some(at),
            found => found,
        };
        let judged = found.map_or(candidates.len(), |at| at + 1);
        Ok((0..judged).map(|at| Some(at) == found).collect())
    }

    fn in_group(&mut self, candidates: &[Module]) -> Result<Vec<bool>> {
        let conclusions = self.checker.check(candidates, &self.pipeline)?.into_iter();
        let is_same =
            |failure| Group::of(&self.group.target, &self.pipeline, &failure) == self.group;
        Ok(conclusions.map(|conclusion| conclusion.failure().is_some_and(is_same)).collect())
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

    fn still_fail(&mut self, candidates: &[Module]) -> Result<Vec<bool>> {
        match self.failing_tool {
            Some(tool) => self.up_to_first_stop(tool, candidates),
            None => self.in_group(candidates),
        }
    }

    fn adopted(&mut self, program: &Module) {
        self.virtues = Virtues::of(self.checker, program, self.input);
    }

    fn admits(&mut self, candidate: &Module) -> bool {
        Virtues::of(self.checker, candidate, self.input).include(self.virtues)
    }

    fn gives_up(&self) -> bool {
        (self.stop)() || Instant::now() > self.deadline
    }
}
