//! `check`.

use super::{Context, Exit, args, print, print_json, table};
use crate::check::{self, FileResult, FunctionResult, Request};
use crate::error::{Error, Result};
use crate::obstacle::generalize;
use crate::report::{grouped, plural};
use outlive_interp::Verdict;
use serde::Serialize;
use std::collections::BTreeMap;

/// A longer file gets only its faults listed.
const MAX_LISTED: usize = 40;
const MAX_EXPLAINED: usize = 20;
const MAX_OBSTACLES: usize = 15;

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(with = "crate::named")]
    verdict: Verdict,
    /// What the compiler said, if it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    changed: u64,
    judged: u64,
    faults: u64,
    unsupported: u64,
    inconclusive: u64,
    /// What keeps functions from being judged, the most frequent first.
    obstacles: Vec<Obstacle>,
    functions: &'a [FunctionResult],
}

#[derive(Serialize)]
struct Obstacle {
    reason: String,
    functions: u64,
}

pub(super) fn check(args: &args::Check, context: &Context) -> Result<Exit> {
    let (lifetimes, function) = (args.lifetimes.contract, args.function.as_deref());
    let request = Request { lifetimes, function, jobs: args.jobs.count() };
    let result = match &args.after {
        Some(after) => check::check_pair(&args.before, after, &request)?,
        None if args.pipeline.is_given() => {
            let compiler = context.open_for(&args.before, &args.pipeline.tool)?;
            let steps = compiler.pipeline(&args.pipeline.passes)?;
            check::check_passes(&args.before, &compiler, &Vec::from_iter(&steps), &request)?
        }
        None => return Err(Error::new("give a second file to compare with, or --passes to run")),
    };
    let summary = Summary::of(&result);
    if context.json { print_json(&summary) } else { summary.print() }?;
    Ok(summary.verdict.into())
}

impl Summary<'_> {
    fn of(result: &FileResult) -> Summary<'_> {
        let functions = result.functions.as_slice();
        let count = |wanted: fn(&FunctionResult) -> bool| {
            functions.iter().filter(|function| wanted(function)).count() as u64
        };
        let mut reasons: BTreeMap<String, u64> = BTreeMap::new();
        for function in functions.iter().filter(|function| !function.verdict.is_fault()) {
            if let Some(reason) = &function.reason {
                let reason = format!("{}: {}", function.verdict, generalize(reason));
                *reasons.entry(reason).or_default() += 1;
            }
        }
        let mut obstacles: Vec<Obstacle> =
            reasons.into_iter().map(|(reason, functions)| Obstacle { reason, functions }).collect();
        obstacles.sort_by_key(|obstacle| std::cmp::Reverse(obstacle.functions));
        Summary {
            verdict: result.verdict(),
            message: result.file_fault.as_ref().map(|(_, message)| message.as_str()),
            changed: count(|function| function.changed),
            judged: count(|function| {
                function.verdict == Verdict::Ok || function.verdict.is_fault()
            }),
            faults: count(|function| function.verdict.is_fault()),
            unsupported: count(|function| function.verdict == Verdict::Unsupported),
            inconclusive: count(|function| function.verdict == Verdict::Inconclusive),
            obstacles,
            functions,
        }
    }

    fn print(&self) -> Result<()> {
        let explained = self.functions.iter().filter_map(|f| Some((f, f.explanation.as_ref()?)));
        for (function, explanation) in explained.take(MAX_EXPLAINED) {
            let mut context = format!("in @{}", function.name);
            if !function.passes.is_empty() {
                context += &format!(", after {}", function.passes.join(", then "));
            }
            print(explanation.render(&context, true))?;
        }
        if let Some(message) = self.message {
            print(format_args!("error[{}]: {message}\n", self.verdict))?;
        }
        let is_short = self.functions.len() <= MAX_LISTED;
        for function in self.functions.iter().filter(|f| is_short || f.verdict.is_fault()) {
            let FunctionResult { name, verdict, changed, reason, .. } = function;
            let unchanged = if *changed || *verdict != Verdict::Ok { "" } else { " (unchanged)" };
            let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            print(format_args!("@{name}: {verdict}{unchanged}{reason}"))?;
        }
        if !is_short && !self.obstacles.is_empty() {
            let row = |obstacle: &Obstacle| [grouped(obstacle.functions), obstacle.reason.clone()];
            let rows: Vec<_> = self.obstacles.iter().take(MAX_OBSTACLES).map(row).collect();
            print(format_args!("most frequent obstacles:\n{}", table(&rows, 2)))?;
        }
        print(format_args!(
            "{}: {}, {} changed, {} judged, {} unsupported, {} inconclusive, {}",
            self.verdict,
            plural(self.functions.len() as u64, "function"),
            grouped(self.changed),
            grouped(self.judged),
            grouped(self.unsupported),
            grouped(self.inconclusive),
            plural(self.faults, "fault"),
        ))
    }
}
