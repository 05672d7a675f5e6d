//! Checks programs through a pipeline: after each pass, which names the guilty one, and end to end.

use crate::compiler::{self, Claims, Compiler, Stage, Step, panics};
use crate::error::Result;
use crate::pulse::{self, Activity};
use outlive_interp::{Effort, Fault, Input, Judgement, Options, Oracle, Verdict};
use outlive_ir::verify::{VerifyError, verify_changes};
use outlive_ir::{Claim, Contract, Module};
use outlive_targets::Source;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The entry point of generated programs and of cases.
pub(crate) const ENTRY: &str = "test";

/// How one program fared.
pub(crate) enum Conclusion {
    Passed,
    /// It is unsupported or inconclusive, for this reason.
    Unjudged(Verdict, String),
    /// A pass declined it with this diagnostic.
    Refused(String),
    Failed(Box<Failure>),
}

impl Conclusion {
    pub fn failure(self) -> Option<Failure> {
        match self {
            Conclusion::Failed(failure) => Some(*failure),
            _ => None,
        }
    }
}

/// A fault, with all that is needed to explain it.
pub(crate) struct Failure {
    pub symptom: Symptom,
    /// The steps between `before` and `after`: one, or all if the fault shows only end to end.
    pub guilty: Range<usize>,
    pub contract: Contract,
    pub before: Module,
    pub after: Option<Module>,
    /// The tool's own text of `after`.
    pub output: Option<Source>,
}

/// How a fault showed.
pub(crate) enum Symptom {
    Execution(Fault),
    Claim(Fault, Vec<Claim>),
    Verifier(VerifyError),
    /// The compiler's own verifier objected, or the compiler crashed or hung.
    Compiler(Verdict, String),
}

impl Symptom {
    pub fn verdict(&self) -> Verdict {
        match self {
            Symptom::Execution(fault) | Symptom::Claim(fault, _) => fault.verdict,
            Symptom::Verifier(_) => Verdict::InvalidIr,
            Symptom::Compiler(verdict, _) => *verdict,
        }
    }

    /// The kind of fault, the verifier's rule, or the first line of the compiler's message.
    pub fn kind(&self) -> &str {
        match self {
            Symptom::Execution(fault) | Symptom::Claim(fault, _) => fault.kind,
            Symptom::Verifier(error) => error.rule,
            Symptom::Compiler(_, message) => message.lines().next().unwrap_or_default(),
        }
    }

    /// The input that shows it, if it takes a run to show.
    pub fn input(&self) -> Option<Input> {
        match self {
            Symptom::Execution(fault) | Symptom::Claim(fault, _) => Some(fault.input),
            _ => None,
        }
    }
}

/// What one pass did to the programs that reached it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PassCounts {
    pub runs: u64,
    /// For an audit, the programs about which it claimed something.
    pub changed: u64,
    pub refused: u64,
}

impl std::ops::AddAssign for PassCounts {
    fn add_assign(&mut self, other: PassCounts) {
        self.runs += other.runs;
        self.changed += other.changed;
        self.refused += other.refused;
    }
}

/// One program on its way through the pipeline.
struct Trial<'a> {
    original: &'a Module,
    /// Tried before the usual ones.
    first_input: Option<Input>,
    /// The latest output that differed from its input, and was compared with it.
    current: Option<Module>,
    /// What a tool gave back, when a pass had changed nothing.
    read_back: Option<Module>,
    output: Option<Source>,
    comparisons: usize,
    audited: bool,
    is_concluded: bool,
    conclusion: Conclusion,
}

impl Trial<'_> {
    fn current(&self) -> &Module {
        self.current.as_ref().unwrap_or(self.original)
    }

    fn is_running(&self) -> bool {
        matches!(self.conclusion, Conclusion::Passed | Conclusion::Unjudged(..))
    }

    /// Notes a judgement, and gives its fault if it has one.
    fn note(&mut self, judgement: Judgement) -> Option<Fault> {
        if matches!(judgement.verdict, Verdict::Unsupported | Verdict::Inconclusive) {
            let reason = judgement.reason.unwrap_or_default();
            self.conclusion = Conclusion::Unjudged(judgement.verdict, reason);
        }
        judgement.fault
    }

    fn fail(&mut self, symptom: Symptom, step: usize, contract: Contract, after: Option<Module>) {
        let (before, output) = (self.current().clone(), self.output.take());
        let failure = Failure { symptom, guilty: step..step + 1, contract, before, after, output };
        self.conclusion = Conclusion::Failed(Box::new(failure));
    }
}

/// Holds the oracle's buffers, so each thread has its own.
pub(crate) struct Checker<'a> {
    pub compiler: &'a Compiler,
    pub oracle: Oracle,
    /// Replaces the contracts that the passes declare.
    pub lifetimes: Option<Contract>,
    pub effort: Effort,
    /// Tried before the usual ones.
    pub first_input: Option<Input>,
    /// For each step of the latest check.
    pub counts: Vec<PassCounts>,
}

impl<'a> Checker<'a> {
    pub fn new(compiler: &'a Compiler, lifetimes: Option<Contract>) -> Checker<'a> {
        let (oracle, effort, first_input) = (Oracle::new(), compiler.effort(), None);
        Checker { compiler, oracle, lifetimes, effort, first_input, counts: Vec::new() }
    }

    /// The contract that `pipeline` must keep as a whole.
    pub fn contract(&self, pipeline: &[&Step]) -> Contract {
        self.lifetimes.unwrap_or_else(|| compiler::weakest_contract(pipeline))
    }

    pub fn check_one(&mut self, program: &Module, pipeline: &[&Step]) -> Result<Conclusion> {
        Ok(self.check(std::slice::from_ref(program), pipeline)?.swap_remove(0))
    }

    /// Checks verified programs, and gives one conclusion for each.
    pub fn check(&mut self, programs: &[Module], pipeline: &[&Step]) -> Result<Vec<Conclusion>> {
        self.check_from(programs, std::iter::repeat(self.first_input), pipeline)
    }

    /// [`Checker::check`], with an input for each program to try first.
    pub fn check_from(
        &mut self,
        programs: &[Module],
        first_inputs: impl Iterator<Item = Option<Input>>,
        pipeline: &[&Step],
    ) -> Result<Vec<Conclusion>> {
        let start = |(original, first_input)| Trial {
            original,
            first_input,
            current: None,
            read_back: None,
            output: None,
            comparisons: 0,
            audited: false,
            is_concluded: false,
            conclusion: Conclusion::Passed,
        };
        let mut trials: Vec<Trial> = programs.iter().zip(first_inputs).map(start).collect();
        self.counts.clear();
        self.counts.resize(pipeline.len(), PassCounts::default());
        let compiler = self.compiler;
        let mut batch = compiler.target().map(|target| target.batch(programs));
        for (index, step) in pipeline.iter().enumerate() {
            let running = Vec::from_iter((0..trials.len()).filter(|&at| trials[at].is_running()));
            self.counts[index].runs = running.len() as u64;
            if running.is_empty() {
                break;
            } else if step.is_audit() {
                let programs =
                    Vec::from_iter(running.iter().map(|&at| trials[at].current().clone()));
                for (at, claims) in running.into_iter().zip(compiler.claims(step, &programs)?) {
                    self.audit(&mut trials[at], index, step, claims);
                }
            } else if let Some(batch) = &mut batch {
                // A tool gets the original program and all passes so far, since printing and reading
                // an intermediate program loses state that later passes depend on.
                let passes = compiler::transforms(&pipeline[..=index]);
                batch.optimize(&running, &passes, &mut |at, outcome| {
                    self.check_step(&mut trials[at], index, step, outcome.into());
                    if index + 1 == pipeline.len() {
                        self.conclude(&mut trials[at], pipeline);
                    }
                })?;
            } else {
                for at in running {
                    let stage = compiler.run_here(step, trials[at].current());
                    self.check_step(&mut trials[at], index, step, stage);
                }
            }
        }
        for (at, trial) in trials.iter_mut().enumerate() {
            self.conclude(trial, pipeline);
            if let (Conclusion::Failed(failure), Some(batch)) = (&trial.conclusion, &batch)
                && let Some(message) = batch.late_refusal(at)
            {
                self.counts[failure.guilty.start].refused += 1;
                trial.conclusion = Conclusion::Refused(message);
            }
        }
        Ok(trials.into_iter().map(|trial| trial.conclusion).collect())
    }

    /// Ends a trial, once. Doing that early spares a large batch from holding all of its outputs.
    fn conclude(&mut self, trial: &mut Trial, pipeline: &[&Step]) {
        if !std::mem::replace(&mut trial.is_concluded, true) {
            self.check_end_to_end(trial, pipeline);
            (trial.current, trial.read_back, trial.output) = (None, None, None);
        }
    }

    fn check_step(&mut self, trial: &mut Trial, index: usize, step: &Step, stage: Stage) {
        let contract = self.contract(&[step]);
        trial.output = None;
        let (module, changed) = match stage {
            Stage::Untouched => return,
            Stage::Refused(message) => {
                self.counts[index].refused += 1;
                trial.conclusion = Conclusion::Refused(message);
                return;
            }
            Stage::Failed(verdict, message) => {
                return trial.fail(Symptom::Compiler(verdict, message), index, contract, None);
            }
            Stage::Output { module, changed, text } => {
                trial.output = text;
                (module, changed)
            }
        };
        self.counts[index].changed += u64::from(changed);
        if let Some(symptom) = verify_output(trial.current(), &module) {
            // What makes the verifier panic cannot be printed either.
            let after = matches!(symptom, Symptom::Verifier(_)).then_some(module);
            return trial.fail(symptom, index, contract, after);
        }
        if !changed && self.compiler.target().is_some() {
            trial.read_back = Some(module);
            return;
        }
        let options = self.options(contract, trial.first_input);
        let judgement = self.compare_with(trial.current(), &module, &options);
        trial.comparisons += 1;
        match trial.note(judgement) {
            Some(fault) => trial.fail(Symptom::Execution(fault), index, contract, Some(module)),
            None => trial.current = Some(module),
        }
    }

    fn audit(&mut self, trial: &mut Trial, index: usize, step: &Step, claims: Claims) {
        let claims = match claims {
            Ok(claims) => claims,
            Err((verdict, message)) if verdict.is_fault() => {
                return self.check_step(trial, index, step, Stage::Failed(verdict, message));
            }
            Err((_, message)) => {
                return self.check_step(trial, index, step, Stage::Refused(message));
            }
        };
        self.counts[index].changed += u64::from(!claims.is_empty());
        let options = self.options(step.contract, trial.first_input);
        let judgement = pulse::during(Activity::Judging, || {
            self.oracle.audit(trial.current(), ENTRY, &claims, &options)
        });
        trial.audited = true;
        if let Some(fault) = trial.note(judgement) {
            trial.fail(Symptom::Claim(fault, claims), index, step.contract, None);
        }
    }

    /// Also runs a program that no pass changed, since only what was executed can be `ok`.
    fn check_end_to_end(&mut self, trial: &mut Trial, pipeline: &[&Step]) {
        let covered = trial.comparisons == 1 || (trial.comparisons == 0 && trial.audited);
        if covered || !trial.is_running() {
            return;
        }
        let (contract, last) = (self.contract(pipeline), trial.current.take());
        let after = last.or(trial.read_back.take());
        let options = self.options(contract, trial.first_input);
        let judgement = match &after {
            Some(after) => self.compare_with(trial.original, after, &options),
            None => {
                self.compare_with(trial.original, trial.original, &options.effort(Effort::Least))
            }
        };
        let Some(fault) = trial.note(judgement) else {
            return;
        };
        trial.conclusion = Conclusion::Failed(Box::new(Failure {
            symptom: Symptom::Execution(fault),
            guilty: 0..pipeline.len(),
            contract,
            before: trial.original.clone(),
            after: after.or_else(|| Some(trial.original.clone())),
            output: trial.output.take(),
        }));
    }

    pub fn compare(&mut self, before: &Module, after: &Module, contract: Contract) -> Judgement {
        self.compare_with(before, after, &self.options(contract, self.first_input))
    }

    fn compare_with(&mut self, before: &Module, after: &Module, options: &Options) -> Judgement {
        pulse::during(Activity::Judging, || self.oracle.compare(before, after, ENTRY, options))
    }

    fn options(&self, contract: Contract, first_input: Option<Input>) -> Options {
        let options = Options::new(contract).effort(self.effort);
        first_input.map_or(options, |input| options.first_input(input))
    }
}

/// What is wrong with a pass's output, which may be damaged enough to make the verifier panic.
fn verify_output(input: &Module, output: &Module) -> Option<Symptom> {
    match pulse::during(Activity::Judging, || panics::catch(|| verify_changes(input, output))) {
        Ok(result) => result.err().map(Symptom::Verifier),
        Err(message) => {
            Some(Symptom::Compiler(Verdict::InvalidIr, format!("the verifier {message}")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::Choice;
    use crate::replay;
    use outlive_gen::{Config, from_seed};
    use outlive_ir::Form;

    #[test]
    #[ignore = "needs LLVM"]
    fn a_fault_in_a_large_batch_counts_only_if_its_program_keeps_the_rules() {
        let crashing = |more: &str| {
            let life = "call ptr @llvm.objc.initWeak(ptr %w, ptr %a)
                call void @llvm.objc.destroyWeak(ptr %w)";
            let text = format!(
                "define void @test(ptr %a) {{ %w = alloca ptr {life} {life} {more} ret void }}"
            );
            outlive_targets::read_llvm(&text).unwrap()
        };
        let mut programs = vec![crashing(""), crashing("call ptr @llvm.objc.retain(ptr %a)")];
        programs.extend((0..200).map(|seed| from_seed(seed, &Config::new(Form::Objc))));
        let compiler =
            Compiler::open(&Choice { target: "llvm".into(), ..Choice::default() }).unwrap();
        let steps = compiler.pipeline(&["objc-arc".into()]).unwrap();
        let mut checker = Checker::new(&compiler, None);
        let conclusions = checker.check(&programs, &[&steps[0]]).unwrap();
        assert!(matches!(conclusions[..2], [Conclusion::Failed(_), Conclusion::Refused(_)]));
        assert_eq!(checker.counts[0].refused, 1);
    }

    #[test]
    #[ignore = "needs sil-opt"]
    fn the_shortcuts_of_a_large_batch_hide_no_complaint_of_swift_s_verifier() {
        let compiler =
            Compiler::open(&Choice { target: "swift".into(), ..Choice::default() }).unwrap();
        let mut checker = Checker::new(&compiler, None);
        let known = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/known/swift");
        let mut tried = 0;
        for path in replay::find(&[known.into()]).unwrap() {
            let case = replay::read(&path).unwrap();
            if case.header.verdict != Verdict::InvalidIr {
                continue;
            }
            let steps = compiler.pipeline(&case.header.passes).unwrap();
            let config = Config::new(steps[0].forms[0]);
            let mut programs = vec![case.program];
            programs.extend((0..200).map(|seed| from_seed(seed, &config)));
            let [alone, together] = [&programs[..1], &programs].map(|programs| {
                let first = checker.check(programs, &Vec::from_iter(&steps)).unwrap().remove(0);
                first.failure().map(|failure| failure.symptom.kind().to_owned())
            });
            assert_eq!(alone, together, "{}", path.display());
            tried += usize::from(alone.is_some());
        }
        assert!(tried > 0, "this compiler has none of the faults");
    }
}
