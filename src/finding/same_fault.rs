//! Decides for the reducer whether a smaller program is a case of the same fault.

use super::shrink::Failing;
use super::signature::Group;
use crate::compiler::{self, Stage, Step, panics};
use crate::error::{Error, Result};
use crate::pipeline::{Checker, ENTRY, Symptom};
use crate::reduce::Judge;
use outlive_interp::Input;
use outlive_ir::Module;
use outlive_targets::{Outcome, Target};
use std::time::{Duration, Instant};

/// In instructions. No generated program comes near it.
const LONG_RUN: u64 = 10_000;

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
    /// Cutting a loop's exit often keeps the fault, but nobody could run that case to see it.
    must_end: bool,
    /// A real compiler takes on trust much that our definite initialization checks, such as that
    /// nothing reads a variable after its value was taken. Raw SIL that breaks that is no case.
    must_initialize: bool,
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
        let is_raw = program.stage == outlive_ir::Stage::Raw;
        SameFault {
            group: failing.group(checker),
            failing_tool: tool.filter(|_| gave_nothing),
            must_end: !is_endless(checker, program, input),
            must_initialize: tool.is_some() && is_raw && initializes_before_use(program),
            deadline: Instant::now() + tool.map_or(OWN_PATIENCE, |_| TOOL_PATIENCE),
            checker,
            pipeline,
            input,
            stop,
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

    fn admits(&mut self, candidate: &Module) -> bool {
        !(self.must_end && is_endless(self.checker, candidate, self.input))
            && (!self.must_initialize || initializes_before_use(candidate))
    }

    fn gives_up(&self) -> bool {
        (self.stop)() || Instant::now() > self.deadline
    }
}

fn is_endless(checker: &mut Checker, program: &Module, input: Input) -> bool {
    let run = checker.oracle.run(program, ENTRY, input, false);
    run.is_ok_and(|run| !run.returned && run.steps > LONG_RUN)
}

fn initializes_before_use(program: &Module) -> bool {
    let passes = outlive_optimizer::passes().iter();
    let mut ours = passes.filter(|pass| pass.name() == "definite-init");
    ours.all(|pass| panics::catch(|| pass.run(&mut program.clone()).is_ok()) == Ok(true))
}
