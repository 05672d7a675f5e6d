//! Judges every function of a user's file, against another file or against what passes make of it.

use crate::compiler::{self, Compiler, Stage, Step};
use crate::error::{Error, Result};
use crate::finding::explain::{Explanation, Listing, Scene};
use crate::input;
use crate::pipeline::{ENTRY, Symptom};
use crate::threads;
use outlive_interp::{Effort, Judgement, Options, Oracle, Verdict};
use outlive_ir::verify::{VerifyError, verify_function};
use outlive_ir::{Contract, Definition, FuncId, Module, Unsupported, text};
use outlive_targets::{Remainder, TargetError};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// With more functions to judge, each gets fewer inputs.
const MAX_THOROUGH_FUNCTIONS: usize = 200;

pub(crate) struct Request<'a> {
    pub lifetimes: Option<Contract>,
    pub function: Option<&'a str>,
    pub jobs: usize,
}

#[derive(Serialize)]
pub(crate) struct FunctionResult {
    pub name: String,
    #[serde(with = "crate::named")]
    pub verdict: Verdict,
    pub changed: bool,
    /// Why it is unsupported or inconclusive, or what the fault is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The guilty passes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passes: Vec<String>,
    #[serde(skip)]
    pub explanation: Option<Explanation>,
}

impl FunctionResult {
    fn new(name: &str) -> FunctionResult {
        FunctionResult {
            name: name.to_owned(),
            verdict: Verdict::Ok,
            changed: false,
            reason: None,
            passes: Vec::new(),
            explanation: None,
        }
    }

    fn worsen(&mut self, verdict: Verdict, reason: Option<String>) {
        if verdict < self.verdict {
            (self.verdict, self.reason) = (verdict, reason);
        }
    }

    fn note(&mut self, judgement: Judgement) -> Option<outlive_interp::Fault> {
        if judgement.fault.is_none() {
            self.worsen(judgement.verdict, judgement.reason);
        }
        judgement.fault
    }

    /// The compiler failed on it with this message.
    fn stop(&mut self, verdict: Verdict, message: &str, guilty: &[&Step]) {
        self.worsen(verdict, message.lines().next().map(str::to_owned));
        self.passes = compiler::names(guilty).into_iter().map(str::to_owned).collect();
    }

    fn fail(&mut self, explanation: Explanation, guilty: &[&Step]) {
        self.worsen(explanation.verdict, Some(explanation.message.clone()));
        self.passes = compiler::names(guilty).into_iter().map(str::to_owned).collect();
        self.explanation = Some(explanation);
    }
}

pub(crate) struct FileResult {
    pub original: Module,
    pub functions: Vec<FunctionResult>,
    /// A fault that stopped the compiler, such as a crash, with the compiler's message.
    pub file_fault: Option<(Verdict, String)>,
}

impl FileResult {
    /// The worst fault, else `ok` if any function was judged.
    pub fn verdict(&self) -> Verdict {
        let verdicts = || self.functions.iter().map(|function| function.verdict);
        let worst = verdicts().chain(self.file_fault.as_ref().map(|(verdict, _)| *verdict)).min();
        match worst.unwrap_or(Verdict::Inconclusive) {
            worst if !worst.is_fault() && verdicts().any(|v| v == Verdict::Ok) => Verdict::Ok,
            worst => worst,
        }
    }

    fn start(original: &Version, request: &Request, path: &Path) -> Result<FileResult> {
        let subjects = input::subjects(&original.module, request.function, path)?;
        let result = |id: FuncId| FunctionResult::new(&original.module.functions[id].name);
        let functions = subjects.into_iter().map(result).collect();
        Ok(FileResult { original: original.module.clone(), functions, file_fault: None })
    }

    /// Blames the functions that stopped the compiler, and gives what it made of the others.
    fn go_on_with(&mut self, rest: Remainder, guilty: &[&Step]) -> Stage {
        for (name, outcome) in rest.failures {
            let Stage::Failed(verdict, message) = outcome.into() else { continue };
            let is_named = |it: &&mut FunctionResult| it.name == name && !it.verdict.is_fault();
            if let Some(function) = self.functions.iter_mut().find(is_named) {
                function.stop(verdict, &message, guilty);
            }
            self.file_fault.get_or_insert((verdict, message));
        }
        rest.outcome.into()
    }

    /// There is no output to judge. The functions that the message names take the blame.
    fn abandon(mut self, verdict: Verdict, message: String, guilty: &[&Step]) -> FileResult {
        let is_alone = self.functions.len() == 1;
        let is_separator = |c: char| c.is_whitespace() || "\"'(),:".contains(c);
        let words: Vec<&str> =
            message.split(is_separator).filter_map(|w| w.strip_prefix('@')).collect();
        let headline = message.lines().next().unwrap_or_default();
        for function in self.functions.iter_mut().filter(|f| !f.verdict.is_fault()) {
            if verdict.is_fault() && (is_alone || words.contains(&function.name.as_str())) {
                function.stop(verdict, headline, guilty);
            } else {
                function.worsen(Verdict::Inconclusive, Some(headline.to_owned()));
            }
        }
        self.file_fault = verdict.is_fault().then_some((verdict, message)).or(self.file_fault);
        self
    }
}

/// The program at one point of the pipeline.
struct Version {
    module: Module,
    /// `module`, with each ill-formed function made unsupported so that no caller runs it.
    runnable: Module,
    ids: FxHashMap<String, FuncId>,
    errors: FxHashMap<FuncId, VerifyError>,
    label: String,
    /// The SIL file that its lines refer to.
    file: Option<PathBuf>,
    listing: OnceLock<Listing>,
}

impl Version {
    fn verified(module: Module, label: String, file: Option<&Path>) -> Version {
        let ids = module.functions.iter().map(|(id, f)| (f.name.clone(), id)).collect();
        // A named pipe cannot be read a second time.
        let file = file.filter(|path| input::is_sil(path) && path.is_file()).map(Path::to_owned);
        let (runnable, errors) = (module.clone(), FxHashMap::default());
        Version { module, runnable, ids, errors, label, file, listing: OnceLock::new() }
    }

    fn output(module: Module, label: String, file: Option<&Path>) -> Version {
        let mut version = Version::verified(module, label, file);
        for id in version.module.functions.keys() {
            if let Err(error) = verify_function(&version.module, id) {
                let unsupported = Unsupported::new("a call to an ill-formed function", error.line);
                version.runnable.function_mut(id).definition = Definition::Unsupported(unsupported);
                version.errors.insert(id, error);
            }
        }
        version
    }

    /// Made only for a fault, since the text may be large.
    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| match self.file.as_deref().map(input::read_text) {
            Some(Ok(text)) => Listing::read(&self.label, text, self.module.clone()),
            _ => Listing::print(&format!("{} (as SIL)", self.label), "", &self.module),
        })
    }

    fn defined(&self, name: &str) -> Option<FuncId> {
        let is_defined =
            |id: &FuncId| !matches!(self.module.functions[*id].definition, Definition::External);
        self.ids.get(name).copied().filter(is_defined)
    }

    fn same_code(&self, id: FuncId, other: &Version, other_id: FuncId) -> bool {
        let (old, new) = (&self.module.functions[id], &other.module.functions[other_id]);
        match (&old.definition, &new.definition) {
            _ if std::sync::Arc::ptr_eq(old, new) => true,
            (Definition::Unsupported(old), Definition::Unsupported(new)) => {
                old.digest == new.digest
            }
            _ => {
                text::print_function(&self.module, id)
                    == text::print_function(&other.module, other_id)
            }
        }
    }
}

fn effort(functions: usize, changed: bool) -> Effort {
    match changed {
        _ if functions <= MAX_THOROUGH_FUNCTIONS => Effort::Thorough,
        true => Effort::Careful,
        false => Effort::Quick,
    }
}

/// Two versions to compare, and the passes between them.
struct Comparison<'a> {
    before: &'a Version,
    after: &'a Version,
    contract: Contract,
    passes: &'a [&'a Step],
    /// Whether functions that did not change are run too.
    is_final: bool,
}

impl Comparison<'_> {
    fn judge_all(&self, result: &mut FileResult, jobs: usize) {
        let functions = result.functions.len();
        threads::for_each(&mut result.functions, jobs, Oracle::new, |oracle, function| {
            if !function.verdict.is_fault()
                && let Some(symptom) = self.judge(oracle, function, functions)
            {
                let (before, after) = (self.before.listing(), Some(self.after.listing()));
                let scene = Scene { before, after, entry: &function.name, contract: self.contract };
                function.fail(scene.explain(oracle, &symptom), self.passes);
            }
        });
    }

    fn judge(
        &self,
        oracle: &mut Oracle,
        function: &mut FunctionResult,
        functions: usize,
    ) -> Option<Symptom> {
        let (before, after) = (self.before, self.after);
        let Some((old, new)) = before.defined(&function.name).zip(after.defined(&function.name))
        else {
            function.changed = true;
            function.worsen(Verdict::Inconclusive, Some("the function was removed".to_owned()));
            return None;
        };
        let changed = !before.same_code(old, after, new);
        function.changed |= changed;
        if let Some(error) = after.errors.get(&new) {
            return Some(Symptom::Verifier(error.clone()));
        }
        // A shader's inner functions are judged only through their entry point.
        let is_shader = after.module.dialect == outlive_ir::Dialect::Shader;
        if is_shader {
            let callees = after.module.reachable_from(new);
            if let Some(error) = callees.iter().find_map(|id| after.errors.get(id)) {
                return Some(Symptom::Verifier(error.clone()));
            }
            let is_same = |&id: &FuncId| {
                let old = before.ids.get(&after.module.functions[id].name);
                old.is_some_and(|&old| before.same_code(old, after, id))
            };
            function.changed |= !callees.iter().all(is_same);
        }
        if !changed && !self.is_final && !is_shader {
            return None;
        }
        let options = Options::new(self.contract).effort(effort(functions, function.changed));
        let judgement = oracle.compare(&before.runnable, &after.runnable, &function.name, &options);
        function.note(judgement).map(Symptom::Execution)
    }
}

pub(crate) fn check_pair(before: &Path, after: &Path, request: &Request) -> Result<FileResult> {
    let label = |path: &Path| path.display().to_string();
    let original = Version::verified(input::load_verified(before)?, label(before), Some(before));
    let mut result = FileResult::start(&original, request, before)?;
    let module = match outlive_targets::load(after) {
        Err(error @ TargetError::Invalid { .. }) => {
            return Ok(result.abandon(Verdict::InvalidIr, error.to_string(), &[]));
        }
        loaded => loaded?,
    };
    if module.dialect != original.module.dialect {
        return Err(Error::at(after, 0, format!("its language is not that of {}", label(before))));
    }
    let output = Version::output(module, label(after), Some(after));
    let contract = request.lifetimes.unwrap_or(Contract::Strict);
    Comparison { before: &original, after: &output, contract, passes: &[], is_final: true }
        .judge_all(&mut result, request.jobs);
    Ok(result)
}

pub(crate) fn check_passes(
    path: &Path,
    compiler: &Compiler,
    pipeline: &[&Step],
    request: &Request,
) -> Result<FileResult> {
    let from_tool = |count: usize| match compiler.target() {
        Some(target) => {
            target.optimize_file(path, &compiler::transforms(&pipeline[..count])).map(Some)
        }
        None => Ok(None),
    };
    let label = path.display().to_string();
    let (original, mut first_stage) = match from_tool(1)? {
        Some((module, outcome)) => {
            (Version::verified(input::verified(module, path)?, label, None), Some(outcome))
        }
        None => (Version::verified(input::load_verified(path)?, label, Some(path)), None),
    };
    let mut result = FileResult::start(&original, request, path)?;
    let contract = |passes| request.lifetimes.unwrap_or_else(|| compiler::weakest_contract(passes));
    let mut latest: Option<Version> = None;
    for (index, step) in pipeline.iter().enumerate() {
        let (before, passes) = (latest.as_ref().unwrap_or(&original), &pipeline[index..=index]);
        if step.is_audit() {
            first_stage = None;
            audit(before, step, &mut result, compiler, request.jobs)?;
            continue;
        }
        let outcome = match first_stage.take() {
            None => from_tool(index + 1)?.map(|(_, outcome)| outcome),
            first => first,
        };
        let stage = outcome.map_or_else(|| compiler.run_here(step, &before.runnable), Stage::from);
        let stage = match (compiler.target(), stage) {
            (Some(target), stage @ Stage::Failed(..)) => {
                let so_far = compiler::transforms(&pipeline[..=index]);
                let rest = target.optimize_rest_of_file(path, &so_far)?;
                rest.map_or(stage, |rest| result.go_on_with(rest, passes))
            }
            (_, stage) => stage,
        };
        let module = match stage {
            Stage::Untouched => continue,
            Stage::Output { module, .. } => module,
            Stage::Refused(message) => {
                let message = format!("{} refused the program: {message}", step.name);
                return Ok(result.abandon(Verdict::Inconclusive, message, passes));
            }
            Stage::Failed(verdict, message) => {
                return Ok(result.abandon(verdict, message, passes));
            }
        };
        let after = Version::output(module, format!("output of {}", step.name), None);
        if pipeline.len() > 1 {
            Comparison {
                before,
                after: &after,
                contract: contract(passes),
                passes,
                is_final: false,
            }
            .judge_all(&mut result, request.jobs);
        }
        latest = Some(after);
    }
    let (after, contract) = (latest.as_ref().unwrap_or(&original), contract(pipeline));
    Comparison { before: &original, after, contract, passes: pipeline, is_final: true }
        .judge_all(&mut result, request.jobs);
    Ok(result)
}

fn audit(
    version: &Version,
    step: &Step,
    result: &mut FileResult,
    compiler: &Compiler,
    jobs: usize,
) -> Result<()> {
    let module = &version.runnable;
    let mut subjects: Vec<(&mut FunctionResult, Module)> = Vec::new();
    for function in result.functions.iter_mut().filter(|function| !function.verdict.is_fault()) {
        let id =
            version.defined(&function.name).filter(|&id| module.functions[id].body().is_some());
        subjects.extend(id.map(|id| (function, input::isolate(module, id, ENTRY))));
    }
    let options = Options::new(step.contract).effort(effort(subjects.len(), true));
    for batch in subjects.chunks_mut(compiler.batch_size()) {
        let programs: Vec<Module> = batch.iter().map(|(_, program)| program.clone()).collect();
        let mut work: Vec<_> = batch.iter_mut().zip(compiler.claims(step, &programs)?).collect();
        threads::for_each(&mut work, jobs, Oracle::new, |oracle, ((function, _), claims)| {
            // Isolating a function leaves the numbers of its instructions and values as they are.
            let symptom = match claims {
                Ok(claims) => {
                    let judgement = oracle.audit(module, &function.name, claims, &options);
                    function.note(judgement).map(|fault| Symptom::Claim(fault, claims.clone()))
                }
                Err((verdict, message)) if verdict.is_fault() => {
                    Some(Symptom::Compiler(*verdict, message.clone()))
                }
                Err((verdict, message)) => {
                    function.worsen(*verdict, Some(message.clone()));
                    None
                }
            };
            if let Some(symptom) = symptom {
                let (before, entry) = (version.listing(), function.name.as_str());
                let scene = Scene { before, after: None, entry, contract: step.contract };
                function.fail(scene.explain(oracle, &symptom), &[step]);
            }
        });
    }
    Ok(())
}
