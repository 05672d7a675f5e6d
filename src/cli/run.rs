//! `run`.

use super::{Context, Exit, print, print_json};
use crate::error::{Error, Result};
use crate::input;
use clap::Args;
use outlive_interp::{Input, Oracle};
use outlive_targets::ENTRY;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
#[command(after_help = "\
Examples:
  outlive run program.sil
  outlive run program.sil --function setter --seed 3 --trace")]
pub(super) struct Run {
    /// The program
    pub file: PathBuf,
    /// The function to run [default: @test, or the only one]
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The input, as a case's header numbers it
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Show every allocation, count change and death
    #[arg(long)]
    pub trace: bool,
}

pub(super) fn run(args: &Run, context: &Context) -> Result<Exit> {
    let module = input::load_verified(&args.file)?;
    let subjects = input::subjects(&module, args.function.as_deref(), &args.file)?;
    let names: Vec<&str> = subjects.iter().map(|&id| module.functions[id].name.as_str()).collect();
    let name = match names.as_slice() {
        [] => return Err(Error::at(&args.file, 0, "it defines no function")),
        [only] => only,
        _ if names.contains(&ENTRY) => ENTRY,
        [first, ..] => {
            let message =
                format!("it defines several functions; choose one, as in --function {first}");
            return Err(Error::at(&args.file, 0, message));
        }
    };
    let run = match Oracle::new().run(&module, name, Input(args.seed), args.trace) {
        Ok(run) => run,
        Err(judgement) => {
            let (verdict, reason) = (judgement.verdict, judgement.reason.unwrap_or_default());
            if context.json {
                print_json(
                    &json!({ "function": name, "verdict": verdict.name(), "reason": reason }),
                )?;
            } else {
                print(format_args!("@{name}: {verdict}: {reason}"))?;
            }
            return Ok(Exit::Inconclusive);
        }
    };
    let steps = if args.trace { &run.trace } else { &run.events };
    if context.json {
        let steps = steps.iter().map(|(line, text)| json!({ "line": line, "text": text }));
        print_json(&json!({
            "function": name, "input": run.input, "events": Vec::from_iter(steps),
            "ending": run.ending, "line": run.line, "clean": run.clean, "returned": run.returned,
            "leaks": run.leaks, "instructions": run.steps,
        }))?;
    } else {
        let at = |line: u32| if line == 0 { String::new() } else { format!("line {line}: ") };
        print(format_args!("input {} of @{name}:", args.seed))?;
        run.input.iter().try_for_each(|line| print(format_args!("  {line}")))?;
        steps.iter().try_for_each(|(line, text)| print(format_args!("{}{text}", at(*line))))?;
        print(format_args!("{}{}", at(run.line), run.ending))?;
        run.leaks
            .iter()
            .try_for_each(|object| print(format_args!("left after teardown: {object}")))?;
    }
    Ok(if run.clean { Exit::NoFault } else { Exit::Fault })
}
