//! Shrinks a failing case's pipeline, program and input, and keeps its fault.

use super::case::Case;
use super::features::{Features, features};
use super::same_fault::SameFault;
use super::signature::{Group, Signature};
use crate::error::Result;
use crate::judge::{Conclusion, Failure, Judge};
use crate::reduce::{Limits, Predicate, reduce};
use outlive_interp::{Effort, Input, Verdict};
use outlive_ir::verify::{completed, is_complete};
use outlive_ir::{Module, text};
use outlive_targets::{ENTRY, PassInfo};

/// A real compiler takes about as long over this many instructions as it takes to start.
const BATCH_INSTRUCTIONS: usize = 1_500;

/// A program, the pipeline that it fails, and how.
pub(crate) struct Failing {
    pub program: Module,
    steps: Vec<PassInfo>,
    pub failure: Failure,
}

impl Failing {
    pub fn new(mut program: Module, pipeline: &[&PassInfo], failure: Failure) -> Failing {
        // An edit may make the label untrue.
        program.is_legal.take_if(|_| !failure.symptom.is_misjudgement());
        Failing { program, steps: pipeline.iter().copied().cloned().collect(), failure }
    }

    /// Earlier passes may have made what the guilty one needs, so its own input counts too.
    pub fn features(&self) -> Features {
        let mut features = &features(&self.program) | &features(self.failure.before());
        // So that a known loss of a marker hides no early death.
        features.extend((self.failure.symptom.kind() == "no-longer-held").then(|| "unheld".into()));
        features
    }

    pub fn pipeline(&self) -> Vec<&PassInfo> {
        self.steps.iter().collect()
    }

    pub fn signature(&self, judge: &Judge) -> Signature {
        Signature::of(judge.compiler.name(), &self.pipeline(), &self.failure)
    }

    pub fn case(&self, judge: &Judge) -> Case {
        Case::new(judge, self.program.clone(), &self.pipeline(), &self.failure)
    }

    pub fn group(&self, judge: &Judge) -> Group {
        Group::of(judge.compiler.name(), &self.pipeline(), &self.failure)
    }

    fn is_end_to_end(&self) -> bool {
        self.failure.guilty.len() > 1
    }

    /// Drops the passes that each fault which shows only end to end can do without. Until then it is
    /// not known which passes are guilty. The cases share the runs of a real compiler.
    pub fn blame(cases: &mut [Failing], judge: &mut Judge) -> Result<()> {
        cases.iter_mut().try_for_each(|case| case.enter_pipeline(judge))?;
        let unclear = cases.iter_mut().filter(|case| case.is_end_to_end());
        drop_passes(unclear.map(|case| (case.failure.symptom.input(), case)).collect(), judge)
    }

    /// If a pipeline such as `O` is guilty, moves to those of its passes that change the program.
    fn enter_pipeline(&mut self, judge: &mut Judge) -> Result<()> {
        let Some(mut steps) = judge.compiler.spell_out(&self.steps[..self.failure.guilty.end])?
        else {
            return Ok(());
        };
        let (programs, input) =
            (std::slice::from_ref(&self.program), [self.failure.symptom.input()]);
        for _ in 0..2 {
            let conclusion = judge.check_from(programs, &input, &Vec::from_iter(&steps))?.pop();
            let Some(failure) = conclusion.and_then(Conclusion::failure) else { break };
            let (last, mut counts) = (failure.guilty.end - 1, judge.counts.iter().enumerate());
            (self.steps, self.failure) = (steps.clone(), failure);
            steps.retain(|_| {
                counts.next().is_some_and(|(at, it)| at == last || at < last && it.changed > 0)
            });
        }
        Ok(())
    }

    /// Shrinks all there is to shrink. The effort is bounded by a count of candidates, so as a rule
    /// the result does not depend on the machine. Once `stop` says so, the smallest program so far
    /// must do. After an error, such as Ctrl-C, that is kept too, but only [`Failing::case`] holds.
    pub fn shrink(&mut self, judge: &mut Judge, stop: &dyn Fn() -> bool) -> Result<()> {
        let input = self.failure.symptom.input();
        let usual = std::mem::replace(&mut judge.first_input, input);
        let result = self.shrink_on(input, judge, stop);
        judge.first_input = usual;
        result.and_then(|()| self.simplify_input(judge))
    }

    fn shrink_on(
        &mut self,
        input: Option<Input>,
        judge: &mut Judge,
        stop: &dyn Fn() -> bool,
    ) -> Result<()> {
        drop_passes(vec![(input, self)], judge)?;
        self.skip_to_guilty_pass(judge)?;
        self.shrink_program(judge, stop)?;
        drop_passes(vec![(input, self)], judge)?;
        self.undo_restart(judge)
    }

    /// Swift runs the earlier passes again on a function that it has inlined into. So a pass that
    /// is needed although it changed nothing may have acted later, and be the guilty one.
    fn undo_restart(&mut self, judge: &mut Judge) -> Result<()> {
        let earlier = self.failure.guilty.start;
        if earlier == 0 || self.is_end_to_end() || !judge.compiler.is_external() {
            return Ok(());
        }
        judge.check_one(&self.program, &self.pipeline())?;
        if judge.counts.iter().take(earlier).any(|it| it.changed > 0) {
            return Ok(());
        }
        let mut steps = self.steps.clone();
        steps.rotate_left(earlier);
        let failure = judge.check_one(&self.program, &Vec::from_iter(&steps))?.failure();
        let is_same = |it: &Failure| it.symptom.kind() == self.failure.symptom.kind();
        if let Some(failure) = failure.filter(is_same) {
            steps.truncate(failure.guilty.end);
            (self.steps, self.failure) = (steps, failure);
        }
        Ok(())
    }

    /// Moves to `program` and `pipeline` if they show the same fault.
    fn adopt(&mut self, judge: &mut Judge, program: Module, steps: Vec<PassInfo>) -> Result<()> {
        let pipeline: Vec<&PassInfo> = steps.iter().collect();
        if let Some(failure) = judge.check_one(&program, &pipeline)?.failure() {
            self.replace_if_same(judge, Failing { program, steps, failure });
        }
        Ok(())
    }

    fn replace_if_same(&mut self, judge: &Judge, candidate: Failing) {
        let (old, new) = (self.group(judge), candidate.group(judge));
        let fewer_to_blame = self.is_end_to_end() && new.passes.len() < old.passes.len();
        if old == new || (fewer_to_blame && old.verdict == new.verdict) {
            *self = candidate;
        }
    }

    /// The pipeline without the step at `index`, if that has one which is not known to be needed.
    fn without_step(&self, index: usize) -> Option<Vec<PassInfo>> {
        let is_the_guilty_one = self.failure.guilty == (index..index + 1);
        (self.steps.len() > 1 && index < self.steps.len() && !is_the_guilty_one)
            .then(|| [&self.steps[..index], &self.steps[index + 1..]].concat())
    }

    /// Starts from what the earlier passes made. A real compiler's intermediate program may break
    /// the conventions that its passes assume of their input, so this is for our own alone, and for
    /// a program that is kept as its compiler printed it.
    fn skip_to_guilty_pass(&mut self, judge: &mut Judge) -> Result<()> {
        let has_sources = self.program.source.is_some() && self.failure.before().source.is_some();
        if (has_sources || !judge.compiler.is_external()) && self.failure.guilty.start > 0 {
            let guilty = self.steps[self.failure.guilty.clone()].to_vec();
            self.adopt(judge, self.failure.before().clone(), guilty)?;
        }
        Ok(())
    }

    fn shrink_program(&mut self, judge: &mut Judge, stop: &dyn Fn() -> bool) -> Result<()> {
        if self.program.source.is_some() {
            return self.shrink_source(judge, stop);
        }
        if !judge.compiler.is_external() {
            return self.shrink_module(judge, stop, false);
        }
        // Most edits leave lifetimes open, so it is much quicker to end those afterwards.
        self.complete(judge)?;
        let start = self.program.clone();
        self.shrink_module(judge, stop, false)?;
        self.complete(judge)?;
        if is_complete(&start) && !is_complete(&self.program) {
            self.adopt(judge, start, self.steps.clone())?;
            self.shrink_module(judge, stop, true)?;
        }
        Ok(())
    }

    /// Ends the lifetimes that are left open, if the fault does without them.
    fn complete(&mut self, judge: &mut Judge) -> Result<()> {
        match (!is_complete(&self.program)).then(|| completed(&self.program)).flatten() {
            Some(program) => self.adopt(judge, as_saved(program), self.steps.clone()),
            None => Ok(()),
        }
    }

    fn shrink_module(
        &mut self,
        judge: &mut Judge,
        stop: &dyn Fn() -> bool,
        stays_complete: bool,
    ) -> Result<()> {
        let limits = limits(judge, &self.failure);
        let mut predicate = SameFault::new(self, judge, stop);
        predicate.stays_complete = stays_complete;
        let reduced = reduce(&self.program, ENTRY, limits, &mut predicate);
        let so_far = predicate.smallest;
        let result =
            reduced.and_then(|smallest| self.adopt(judge, as_saved(smallest), self.steps.clone()));
        if let (Err(_), Some(smallest)) = (&result, so_far) {
            self.program = smallest;
        }
        result
    }

    /// The target makes the edits, since the IR does not hold all that the text says.
    fn shrink_source(&mut self, judge: &mut Judge, stop: &dyn Fn() -> bool) -> Result<()> {
        let (compiler, mut left) = (judge.compiler, 0..limits(judge, &self.failure).max_candidates);
        let (mut predicate, mut result) = (SameFault::new(self, judge, stop), Ok(()));
        let search = compiler.shrink_source(&self.program, &mut |candidate| {
            left.next().filter(|_| !predicate.gives_up())?;
            let answers = predicate.still_fail(std::slice::from_ref(&candidate));
            let fails = answers.map_err(|error| result = Err(error)).ok()?.contains(&true);
            if fails {
                predicate.smallest = Some(candidate);
            }
            Some(fails)
        });
        if let Some(smallest) = predicate.smallest {
            self.program = smallest;
        }
        result.and(search.map_err(Into::into))?;
        self.adopt(judge, self.program.clone(), self.steps.clone())
    }

    /// Low numbers are the plainest inputs.
    fn simplify_input(&mut self, judge: &mut Judge) -> Result<()> {
        if self.failure.symptom.input().is_some_and(|input| input != Input::default()) {
            let usual = (judge.effort, judge.first_input);
            (judge.effort, judge.first_input) = (Effort::Thorough, None);
            self.adopt(judge, self.program.clone(), self.steps.clone())?;
            (judge.effort, judge.first_input) = usual;
        }
        Ok(())
    }
}

/// What is saved is text, so a fault is confirmed on what that text reads back as.
fn as_saved(program: Module) -> Module {
    let is_legal = program.is_legal;
    let mut saved = text::parse(&text::print(&program)).unwrap_or(program);
    saved.is_legal = is_legal;
    saved
}

/// Leaves out each step that a case can do without, last first. Each has an input to try first.
fn drop_passes(mut cases: Vec<(Option<Input>, &mut Failing)>, judge: &mut Judge) -> Result<()> {
    cases.iter_mut().for_each(|(_, case)| case.steps.truncate(case.failure.guilty.end));
    let longest = cases.iter().map(|(_, case)| case.steps.len()).max().unwrap_or(0);
    for index in (0..longest).rev() {
        let shorter = |at: usize| Some((at, cases[at].1.without_step(index)?));
        let mut tries: Vec<(usize, Vec<PassInfo>)> = (0..cases.len()).filter_map(shorter).collect();
        let names = |steps: &[PassInfo]| Vec::from_iter(steps.iter().map(|step| step.name.clone()));
        tries.sort_by_cached_key(|(_, steps)| names(steps));
        for alike in tries.chunk_by(|a, b| names(&a.1) == names(&b.1)) {
            let pipeline: Vec<&PassInfo> = alike[0].1.iter().collect();
            let programs = Vec::from_iter(alike.iter().map(|&(at, _)| cases[at].1.program.clone()));
            let inputs = Vec::from_iter(alike.iter().map(|&(at, _)| cases[at].0));
            let conclusions = judge.check_from(&programs, &inputs, &pipeline)?;
            for ((&(at, _), program), conclusion) in alike.iter().zip(programs).zip(conclusions) {
                if let Some(failure) = conclusion.failure() {
                    cases[at].1.replace_if_same(judge, Failing::new(program, &pipeline, failure));
                }
            }
        }
    }
    Ok(())
}

fn limits(judge: &Judge, failure: &Failure) -> Limits {
    let (batch_instructions, max_candidates) = match failure.symptom.verdict() {
        // Each candidate that still hangs takes the whole time limit.
        Verdict::Timeout => (1, 12),
        _ if !judge.compiler.is_external() => (1, 5_000),
        _ if judge.compiler.batch_size() == 1 => (1, 3_000),
        _ => (BATCH_INSTRUCTIONS, 3_000),
    };
    Limits { batch_instructions, max_candidates }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::{Choice, Compiler, names};

    #[test]
    #[ignore = "needs sil-opt"]
    fn a_pass_that_the_inliner_runs_again_takes_the_blame_for_what_it_does_then() {
        let text = "sil_stage canonical
            import Builtin
            import Swift
            final class Node {
              init()
            }
            sil @make : $@convention(thin) () -> @owned Node
            sil [ossa] @take : $@convention(thin) (@in Node) -> () {
            bb0(%0 : $*Node):
              %1 = load [take] %0 : $*Node
              destroy_value %1 : $Node
              %2 = tuple ()
              return %2 : $()
            }
            sil [ossa] @test : $@convention(thin) () -> () {
            bb0:
              %make = function_ref @make : $@convention(thin) () -> @owned Node
              %take = function_ref @take : $@convention(thin) (@in Node) -> ()
              %first = apply %make() : $@convention(thin) () -> @owned Node
              %slot = alloc_stack [lexical] $Node
              store %first to [init] %slot : $*Node
              %second = apply %make() : $@convention(thin) () -> @owned Node
              destroy_value %second : $Node
              %unit = apply %take(%slot) : $@convention(thin) (@in Node) -> ()
              dealloc_stack %slot : $*Node
              return %unit : $()
            }";
        let choice = Choice { target: "swift".into(), ..Choice::default() };
        let (compiler, program) = (Compiler::open(&choice).unwrap(), text::parse(text).unwrap());
        let mut judge = Judge::new(&compiler, None);
        let [forwarder, inliner] = ["redundant-load-elimination", "early-inline"].map(String::from);
        let steps = compiler.pipeline(&[forwarder.clone(), inliner.clone()]).unwrap();
        let pipeline = Vec::from_iter(&steps);
        let failure = judge.check_one(&program, &pipeline).unwrap().failure().unwrap();
        let mut failing = Failing::new(program, &pipeline, failure);
        failing.shrink(&mut judge, &|| true).unwrap();
        assert_eq!(names(&failing.pipeline()), [inliner, forwarder]);
        assert_eq!(failing.failure.guilty, 1..2);
    }

    #[test]
    #[ignore = "needs sil-opt"]
    fn cases_that_are_blamed_together_each_keep_their_own_passes() {
        let choice = Choice { target: "swift".into(), ..Choice::default() };
        let compiler = Compiler::open(&choice).unwrap();
        let mut judge = Judge { keeps_holders: false, ..Judge::new(&compiler, None) };
        let (mut cases, mut guilty) = (Vec::new(), Vec::new());
        let (slot, copy) =
            ("value-forwarded-out-of-lexical-slot", "lexical-value-given-up-for-inout-copy");
        for name in [slot, copy, slot] {
            let root = env!("CARGO_MANIFEST_DIR");
            let path = format!("{root}/corpus/known/swift/{name}.sil");
            let Case { header, program, .. } =
                Case::parse(&std::fs::read_to_string(&path).unwrap(), path.as_ref()).unwrap();
            let padded = [&["dead-store-elimination".into()], &header.passes[..]].concat();
            let steps = compiler.pipeline(&padded).unwrap();
            let pipeline = Vec::from_iter(&steps);
            let failure = judge.check_one(&program, &pipeline).unwrap().failure().unwrap();
            assert_eq!(failure.guilty, 0..3);
            cases.push(Failing::new(program, &pipeline, failure));
            guilty.push(header.passes);
        }
        Failing::blame(&mut cases, &mut judge).unwrap();
        assert_eq!(Vec::from_iter(cases.iter().map(|case| names(&case.pipeline()))), guilty);
    }
}
