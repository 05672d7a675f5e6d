//! One occurrence of a fault, with everything that a report shows of it.

use super::explain::{Explanation, Listing, Scene};
use super::native::Native;
use super::shrink::Failing;
use super::signature::Signature;
use crate::compiler;
use crate::pipeline::{Checker, ENTRY};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The name of the case among an example's files.
pub(crate) const CASE_FILE: &str = "case.sil";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Example {
    pub signature: Signature,
    /// Every pass that the case runs, guilty or not.
    pub pipeline: Vec<String>,
    pub tool_version: String,
    #[serde(with = "crate::named")]
    pub contract: outlive_ir::Contract,
    pub instructions: usize,
    /// How long its reduction took; none until it is reduced.
    pub reduction_seconds: Option<f64>,
    /// By name: the case, the programs around the guilty pass, and the tool's input and output.
    pub files: BTreeMap<String, String>,
    /// Runs the passes on one of `files`.
    pub command: String,
    /// Whether `command` is Rust rather than shell, as for a pass of the library's user.
    #[serde(default)]
    pub command_is_rust: bool,
    /// The one of `files` that `command` reads.
    pub input_file: String,
    pub explanation: Explanation,
    /// What the real runtime says, if it was asked.
    pub native: Option<Native>,
}

impl Example {
    pub fn new(checker: &mut Checker, failing: &Failing) -> Example {
        let (program, failure) = (&failing.program, &failing.failure);
        let header = failing.case(checker).header.to_string();
        let case = Listing::print(CASE_FILE, &header, program);
        let before = match failure.guilty.start {
            0 => None,
            _ => Some(Listing::print("before.sil", "", &failure.before)),
        };
        let after = failure.after.as_ref().map(|after| Listing::print("after.sil", "", after));
        let scene = Scene {
            before: before.as_ref().unwrap_or(&case),
            after: after.as_ref(),
            entry: ENTRY,
            contract: failure.contract,
        };
        let explanation = scene.explain(&mut checker.oracle, &failure.symptom);

        let listings = [(CASE_FILE, Some(case)), ("before.sil", before), ("after.sil", after)];
        let file = |(name, listing): (&str, Option<Listing>)| {
            Some((name.to_owned(), listing?.text().to_owned()))
        };
        let mut files: BTreeMap<String, String> = listings.into_iter().filter_map(file).collect();
        if let Some(output) = &failure.output {
            files.insert(format!("output.{}", output.extension), output.text.clone());
        }
        let pipeline = failing.pipeline();
        let names = compiler::names(&pipeline);
        let mut users = pipeline.clone();
        users.retain(|step| checker.compiler.is_users(step));
        let target = checker.compiler.target();
        let (input_file, command) = match target.and_then(|t| Some((t, t.export(program).ok()?))) {
            Some((target, source)) => {
                let name = format!("input.{}", source.extension);
                files.insert(name.clone(), source.text);
                // An audit counts only if it is the guilty step.
                let mut passes = compiler::transforms(&pipeline);
                if let [audit] = pipeline[failure.guilty.clone()]
                    && audit.is_audit()
                {
                    passes = compiler::transforms(&pipeline[..failure.guilty.start]);
                    passes.push(&audit.name);
                }
                let command = target.command(&name, &passes);
                (name, command)
            }
            None if users.is_empty() => {
                (CASE_FILE.to_owned(), format!("outlive replay {CASE_FILE}"))
            }
            None => (CASE_FILE.to_owned(), replay_test(&compiler::names(&users))),
        };
        Example {
            signature: failing.signature(checker),
            pipeline: names.into_iter().map(str::to_owned).collect(),
            tool_version: checker.compiler.version().to_owned(),
            contract: failure.contract,
            instructions: target
                .map_or(program.instruction_count(), |t| t.instruction_count(program)),
            reduction_seconds: None,
            files,
            command,
            command_is_rust: !users.is_empty(),
            input_file,
            explanation,
            native: None,
        }
    }

    /// The text of the case.
    pub fn case(&self) -> &str {
        self.files.get(CASE_FILE).map_or("", String::as_str)
    }

    pub fn render(&self, styled: bool) -> String {
        let group = &self.signature.group;
        let passes = group.passes.join(", then ");
        let context = format!(
            "after {passes} ({} {}), under the contract `{}`",
            group.target, self.tool_version, self.contract
        );
        self.explanation.render(&context, styled)
    }
}

/// A test that replays the case with these passes, which only their own crate can make.
fn replay_test(passes: &[&str]) -> String {
    let passes = BTreeSet::from_iter(passes).into_iter();
    let calls: String = passes.map(|name| format!(".pass(/* your {name:?} */)")).collect();
    format!(
        "#[test]\nfn the_fault_is_fixed() {{\n    \
         let campaign = outlive::Campaign::new(){calls};\n    \
         let verdict = campaign.replay(include_str!({CASE_FILE:?})).unwrap();\n    \
         assert_eq!(verdict, outlive::Verdict::Ok);\n}}"
    )
}
