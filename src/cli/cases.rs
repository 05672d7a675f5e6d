//! `reduce` and `replay`.

use super::{Context, Exit, args, print, print_json, print_raw, tell};
use crate::check::{self, Request};
use crate::compiler::{Choice, Compiler};
use crate::error::{Error, Result};
use crate::finding::case::{Case, Header};
use crate::finding::example::Example;
use crate::finding::native::{self, Native};
use crate::fuzzing::{self, Artifact};
use crate::pipeline::{Checker, ENTRY};
use crate::replay::{self, Compilers, Replayed};
use crate::report::plural;
use crate::{input, threads};
use outlive_interp::Input;
use serde::Serialize;
use serde_json::json;
use std::path::Path;

pub(super) fn reduce(args: &args::Reduce, context: &Context) -> Result<Exit> {
    let (compiler, case) = case_to_reduce(args, context)?;
    let reduced =
        case.as_ref().map(|case| replay::reduce(&compiler, case, &|| false)).transpose()?;
    let (Some(case), Some(example)) = (case, reduced.flatten()) else {
        return Err(Error::at(&args.file, 0, "it shows no fault, so there is nothing to reduce"));
    };
    if let Some(out) = &args.out {
        std::fs::write(out, example.case()).map_err(Error::io("write", out))?;
    }
    if context.json {
        let group = &example.signature.group;
        print_json(&json!({
            "verdict": group.verdict.name(), "passes": group.passes,
            "signature": example.signature.to_string(), "instructions": example.instructions,
            "path": args.out.as_deref().map(Path::to_string_lossy), "case": example.case(),
        }))?;
    } else {
        if args.out.is_none() {
            print_raw(example.case())?;
        }
        let (old, new) = (case.program.instruction_count(), example.instructions);
        tell(format_args!("{}\nreduced {old} instructions to {new}", example.render(true)));
    }
    Ok(Exit::NoFault)
}

/// None if the file does not fail.
fn case_to_reduce(args: &args::Reduce, context: &Context) -> Result<(Compiler, Option<Case>)> {
    let (path, pipeline, base) = (&args.file, &args.pipeline, &context.base);
    if fuzzing::is_artifact(path) {
        if pipeline.is_given() || args.lifetimes.contract.is_some() || args.function.is_some() {
            let message = "an artifact fixes its own program and passes, so it takes only --out";
            return Err(Error::at(path, 0, message));
        }
        let compiler = Compiler::open(base)?;
        let mut checker = Checker::new(&compiler, None);
        let case = match fuzzing::replay_artifact(&mut checker, path)? {
            Artifact::Fails(failing) => Some(failing.case(&checker)),
            Artifact::Passes => None,
            Artifact::Panics(message) => {
                let message = format!("no pass is at fault, so use `cargo fuzz tmin`: {message}");
                return Err(Error::at(path, 0, message));
            }
        };
        return Ok((compiler, case));
    }
    let names_own_passes = pipeline.tool.target.is_none() && pipeline.passes.is_empty();
    if names_own_passes && input::is_sil(path) && Case::is_marked(&input::read_text(path)?) {
        let mut case = replay::read(path)?;
        case.header.contract = args.lifetimes.contract.unwrap_or(case.header.contract);
        let choice = case.header.choice(&pipeline.tool.choice(base));
        return Ok((Compiler::open(&choice)?, Some(case)));
    }
    let compiler = context.open_for(path, &pipeline.tool)?;
    let case = worst_function(args, &compiler)?;
    Ok((compiler, case))
}

/// The function of a user's file that has the worst fault, as a case.
fn worst_function(args: &args::Reduce, compiler: &Compiler) -> Result<Option<Case>> {
    let (path, lifetimes) = (&args.file, args.lifetimes.contract);
    let steps = compiler.pipeline(&args.pipeline.passes)?;
    let pipeline = Vec::from_iter(&steps);
    let request =
        Request { lifetimes, function: args.function.as_deref(), jobs: threads::all_cores() };
    let result = check::check_passes(path, compiler, &pipeline, &request)?;
    if !result.verdict().is_fault() {
        return Ok(None);
    }
    // After a crash that names no function, any of them may be the one.
    let mut suspects = Vec::from_iter(&result.functions);
    suspects.retain(|function| function.verdict.is_fault() || result.file_fault.is_some());
    suspects.sort_by_key(|function| function.verdict);
    let module = &result.original;
    let checker = Checker::new(compiler, lifetimes);
    for id in suspects.iter().filter_map(|function| module.find(&function.name)) {
        let program = input::isolate(module, id, ENTRY);
        if module.functions[id].body().is_none() {
            continue;
        }
        let header = Header::new(&checker, &pipeline, Input::default(), result.verdict());
        let case = Case { header, program };
        if let Replayed::Fails(_) = replay::replay(compiler, &case)? {
            return Ok(Some(case));
        }
    }
    let message = "the fault does not show in any one function as outlive prints it";
    Err(Error::at(path, 0, format!("{message}; `outlive check` explains it in the whole file")))
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum State {
    Fails,
    Fixed,
    Unjudged,
    /// The case or its tool is unusable.
    Error,
}

#[derive(Serialize)]
struct Outcome {
    path: String,
    status: State,
    verdict: Option<&'static str>,
    /// The signature, or why there is no verdict.
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    native: Option<Native>,
    #[serde(skip)]
    explanation: String,
}

pub(super) fn replay(args: &args::Replay, context: &Context) -> Result<Exit> {
    let paths = replay::find(&args.paths)?;
    let base = Choice { tool: args.tool.clone(), ..context.base.clone() };
    let mut compilers = Compilers::default();
    let mut outcomes = Vec::new();
    for path in &paths {
        let outcome = match replay_one(path, args.native, &base, &mut compilers) {
            Err(error) if error.is_interrupt() || paths.len() == 1 => return Err(error),
            Err(error) => Outcome::new(path, State::Error, None, error.to_string()),
            Ok(outcome) => outcome,
        };
        if !context.json {
            outcome.print(paths.len() == 1)?;
        }
        outcomes.push(outcome);
    }
    let count = |state| outcomes.iter().filter(|outcome| outcome.status == state).count();
    let [fails, fixed, unjudged, errors] =
        [State::Fails, State::Fixed, State::Unjudged, State::Error].map(count);
    if context.json {
        print_json(&json!({ "failing": fails, "fixed": fixed, "cases": outcomes }))?;
    } else if paths.len() != 1 {
        let (cases, others) = (plural(paths.len() as u64, "case"), unjudged + errors);
        print(format_args!("{cases}: {fails} failing, {fixed} fixed, {others} not judged"))?;
    }
    Ok(match (errors, fails, fixed) {
        (1.., _, _) => Exit::BadInput,
        (_, 1.., _) => Exit::Fault,
        (_, _, 1..) => Exit::NoFault,
        _ => Exit::NothingJudged,
    })
}

fn replay_one(
    path: &Path,
    native: bool,
    base: &Choice,
    compilers: &mut Compilers,
) -> Result<Outcome> {
    let fixed = || Outcome::new(path, State::Fixed, Some("ok"), String::new());
    if fuzzing::is_artifact(path) {
        let mut checker =
            Checker::new(compilers.open(Choice { tool: None, ..base.clone() })?, None);
        return Ok(match fuzzing::replay_artifact(&mut checker, path)? {
            Artifact::Fails(failing) => {
                Outcome::failing(path, &Example::new(&mut checker, &failing))
            }
            Artifact::Panics(message) => Outcome::new(path, State::Fails, Some("crash"), message),
            Artifact::Passes => fixed(),
        });
    }
    let case = replay::read(path)?;
    Ok(match replay::replay(compilers.open(case.header.choice(base))?, &case)? {
        Replayed::Passes => fixed(),
        Replayed::Unjudged(reason) => Outcome::new(path, State::Unjudged, None, reason),
        Replayed::Fails(failed) => {
            let (mut checker, failing) = *failed;
            let native = native.then(|| native::confirm(checker.compiler, &failing)).transpose()?;
            Outcome { native, ..Outcome::failing(path, &Example::new(&mut checker, &failing)) }
        }
    })
}

impl Outcome {
    fn new(path: &Path, status: State, verdict: Option<&'static str>, detail: String) -> Outcome {
        let path = path.display().to_string();
        Outcome { path, status, verdict, detail, native: None, explanation: String::new() }
    }

    fn failing(path: &Path, example: &Example) -> Outcome {
        let verdict = Some(example.signature.group.verdict.name());
        let outcome = Outcome::new(path, State::Fails, verdict, example.signature.to_string());
        Outcome { explanation: example.render(true), ..outcome }
    }

    fn print(&self, explain: bool) -> Result<()> {
        if explain && !self.explanation.is_empty() {
            print(&self.explanation)?;
        }
        let Outcome { path, detail, .. } = self;
        match self.status {
            State::Fails => print(format_args!("{path}: still fails: {detail}")),
            State::Fixed => print(format_args!("{path}: fixed")),
            State::Unjudged => print(format_args!("{path}: not judged: {detail}")),
            State::Error => print(format_args!("{path}: error: {detail}")),
        }?;
        self.native.iter().try_for_each(|native| print(format_args!("  {native}")))
    }
}
