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

    /// Drops the passes that each fault which shows only end to end can do without. Until then it is
    /// not known which passes are guilty. The cases share the runs of a real compiler.
    pub fn blame(cases: &mut [Failing], checker: &mut Checker) -> Result<()> {
        let unclear = cases.iter_mut().filter(|case| case.is_end_to_end());
        drop_passes(unclear.map(|case| (case.failure.symptom.input(), case)).collect(), checker)
    }

    /// Shrinks all there is to shrink. The effort is bounded by a count of candidates, so as a rule
    /// the result does not depend on the machine. Once `stop` says so, the smallest program so far
    /// must do.
    pub fn shrink(&mut self, checker: &mut Checker, stop: &dyn Fn() -> bool) -> Result<()> {
        let input = self.failure.symptom.input();
        let usual = std::mem::replace(&mut checker.first_input, input);
        let result = self.shrink_on(input, checker, stop);
        checker.first_input = usual;
        result.and_then(|()| self.simplify_input(checker))
    }

    fn shrink_on(
        &mut self,
        input: Option<Input>,
        checker: &mut Checker,
        stop: &dyn Fn() -> bool,
    ) -> Result<()> {
        drop_passes(vec![(input, self)], checker)?;
        self.skip_to_guilty_pass(checker)?;
        self.shrink_program(checker, stop)?;
        drop_passes(vec![(input, self)], checker)
    }

    /// Moves to `program` and `pipeline` if they show the same fault.
    fn adopt(&mut self, checker: &mut Checker, program: Module, steps: Vec<Step>) -> Result<()> {
        let pipeline: Vec<&Step> = steps.iter().collect();
        if let Some(failure) = checker.check_one(&program, &pipeline)?.failure() {
            self.replace_if_same(checker, Failing { program, steps, failure });
        }
        Ok(())
    }

    fn replace_if_same(&mut self, checker: &Checker, candidate: Failing) {
        let (old, new) = (self.group(checker), candidate.group(checker));
        let fewer_to_blame = self.is_end_to_end() && new.passes.len() < old.passes.len();
        if old == new || (fewer_to_blame && old.verdict == new.verdict) {
            *self = candidate;
        }
    }

    /// The pipeline without the step at `index`, if that has one which is not known to be needed.
    fn without_step(&self, index: usize) -> Option<Vec<Step>> {
        let is_the_guilty_one = self.failure.guilty == (index..index + 1);
        (self.steps.len() > 1 && index < self.steps.len() && !is_the_guilty_one)
            .then(|| [&self.steps[..index], &self.steps[index + 1..]].concat())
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
        self.adopt(checker, saved, self.steps.clone())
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

/// Leaves out each step that a case can do without, last first. Each has an input to try first.
fn drop_passes(mut cases: Vec<(Option<Input>, &mut Failing)>, checker: &mut Checker) -> Result<()> {
    cases.iter_mut().for_each(|(_, case)| case.steps.truncate(case.failure.guilty.end));
    let longest = cases.iter().map(|(_, case)| case.steps.len()).max().unwrap_or(0);
    for index in (0..longest).rev() {
        let shorter = |at: usize| Some((at, cases[at].1.without_step(index)?));
        let mut tries: Vec<(usize, Vec<Step>)> = (0..cases.len()).filter_map(shorter).collect();
        let names = |steps: &[Step]| Vec::from_iter(steps.iter().map(|step| step.name.clone()));
        tries.sort_by_cached_key(|(_, steps)| names(steps));
        for alike in tries.chunk_by(|a, b| names(&a.1) == names(&b.1)) {
            let pipeline: Vec<&Step> = alike[0].1.iter().collect();
            let programs = Vec::from_iter(alike.iter().map(|&(at, _)| cases[at].1.program.clone()));
            let inputs = alike.iter().map(|&(at, _)| cases[at].0);
            let conclusions = checker.check_from(&programs, inputs, &pipeline)?;
            for ((&(at, _), program), conclusion) in alike.iter().zip(programs).zip(conclusions) {
                if let Some(failure) = conclusion.failure() {
                    cases[at].1.replace_if_same(checker, Failing::new(program, &pipeline, failure));
                }
            }
        }
    }
    Ok(())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::{Choice, Compiler, names};
    use crate::replay;

    #[test]
    #[ignore = "needs sil-opt"]
    fn cases_that_are_blamed_together_each_keep_their_own_passes() {
        let choice = Choice { target: "swift".into(), ..Choice::default() };
        let compiler = Compiler::open(&choice).unwrap();
        let mut checker = Checker::new(&compiler, None);
        let (mut cases, mut guilty) = (Vec::new(), Vec::new());
        for name in ["tuple-copy", "inout-copy", "tuple-copy"] {
            let root = env!("CARGO_MANIFEST_DIR");
            let path = format!("{root}/corpus/known/swift/lexical-value-given-up-for-{name}.sil");
            let Case { header, program, .. } = replay::read(path.as_ref()).unwrap();
            let padded = [&["dead-store-elimination".into()], &header.passes[..]].concat();
            let steps = compiler.pipeline(&padded).unwrap();
            let pipeline = Vec::from_iter(&steps);
            let failure = checker.check_one(&program, &pipeline).unwrap().failure().unwrap();
            assert_eq!(failure.guilty, 0..3);
            cases.push(Failing::new(program, &pipeline, failure));
            guilty.push(header.passes);
        }
        Failing::blame(&mut cases, &mut checker).unwrap();
        assert_eq!(Vec::from_iter(cases.iter().map(|case| names(&case.pipeline()))), guilty);
    }
}
