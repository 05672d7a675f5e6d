//! Finding a Swift toolchain, and asking it what it is.
//!
//! `sil-opt` and `swift-frontend` are one executable, which takes its role from its name or from
//! its first argument. So either of them is all that is needed.

use crate::TargetError;
use crate::process::{CrashGrouping, Tool};
use outlive_ir::Module;
use outlive_ir::text::{Batch, Syntax};
use std::path::Path;
use std::process::Command;

pub(super) const ADVICE: &str = "install a Swift toolchain (https://www.swift.org/install, or \
    tools/install-compilers on Debian) and put its sil-opt or swift-frontend on PATH, \
    or name one with --tool";

/// Starting the tool takes as long as optimizing this many programs does.
const START: u32 = 40;

/// The ways to ask for the optimizer: the tool is `sil-opt`, or it is `swift-frontend`.
const ROLES: [&[&str]; 2] = [&[], &["-sil-opt"]];

pub(super) struct Toolchain {
    pub(super) tool: Tool,
    pub(super) version: String,
    role: &'static [&'static str],
    passes: Vec<String>,
    /// What `sil-opt --help` prints.
    help: String,
    has_assertions: bool,
    pub(super) crash_grouping: CrashGrouping,
}

impl Toolchain {
    pub(super) fn find(named: Option<&Path>) -> Result<Toolchain, TargetError> {
        Toolchain::probe(Tool::find(named, &["sil-opt", "swift-frontend"], ADVICE)?)
    }

    pub(super) fn probe(tool: Tool) -> Result<Toolchain, TargetError> {
        let mut complaint = String::new();
        for role in ROLES {
            let answer = tool.ask(&[role, &["--help"]].concat())?;
            let help = answer.printed().into_owned();
            let passes = listed_passes(&help);
            if !passes.is_empty() {
                let banner = tool.ask(&["-frontend", "-version"])?;
                let version = banner.word_after("Swift version ").unwrap_or("unknown".into());
                let has_assertions = banner.printed().contains("+assertions");
                let crash_grouping = CrashGrouping::new(START);
                return Ok(Toolchain {
                    tool,
                    version,
                    role,
                    passes,
                    help,
                    has_assertions,
                    crash_grouping,
                });
            }
            if !answer.succeeded() {
                complaint = format!(": {}", answer.complaint());
            }
        }
        let path = tool.path.display();
        Err(TargetError::Tool(format!(
            "{path} lists no SIL passes, so it is not a working sil-opt or swift-frontend{complaint}"
        )))
    }

    pub(super) fn has_pass(&self, name: &str) -> bool {
        self.passes.iter().any(|pass| pass == name)
    }

    pub(super) fn has_option(&self, name: &str) -> bool {
        self.help.contains(&format!("--{name} "))
    }

    /// What makes the tool verify the module after the last pass alone. Left to itself, it also
    /// verifies each function after each pass. Without assertions it would then verify nothing.
    pub(super) fn flags_to_verify_once(&self) -> &'static [&'static str] {
        // A pass on the whole module that does nothing here, but gives the option a name to follow.
        const FLAGS: &[&str] = &[
            "check-sil-skipping",
            "sil-verify-after-pass=check-sil-skipping",
            "enable-sil-verify-all=false",
            "sil-verify-all=false",
        ];
        if self.has_assertions && self.has_pass(FLAGS[0]) { FLAGS } else { &[] }
    }

    /// The spelling of guaranteed block arguments that this version reads.
    pub(super) fn syntax(&self) -> Syntax {
        if self.has_pass("update-borrowed-from") { Syntax::Swift6_2 } else { Syntax::Swift6_0 }
    }

    /// `programs` in the spelling that this version reads fastest.
    pub(super) fn print<'m>(&self, programs: impl IntoIterator<Item = &'m Module>) -> Batch {
        match self.has_option("sil-print-types") {
            true => Batch::brief(programs),
            false => Batch::new(programs, self.syntax()),
        }
    }

    /// The words that start the optimizer in a user's shell.
    pub(super) fn optimizer_words(&self) -> Vec<&str> {
        if self.role.is_empty() { vec!["sil-opt"] } else { vec!["swift-frontend", "-sil-opt"] }
    }

    /// `sil-opt`, with these passes or flags.
    pub(super) fn optimizer(&self, passes: &[&str]) -> Command {
        let mut command = self.tool.command();
        command.args(self.role).args(passes.iter().map(|pass| format!("-{pass}")));
        command
    }

    /// `swift-frontend`.
    pub(super) fn frontend(&self) -> Command {
        let mut command = self.tool.command();
        command.arg("-frontend");
        command
    }
}

/// The names under the heading `Passes:` of `sil-opt --help`.
fn listed_passes(help: &str) -> Vec<String> {
    let entries = help.lines().skip_while(|line| line.trim() != "Passes:").skip(1);
    let entries = entries.take_while(|line| line.starts_with("      -"));
    let names = entries.filter_map(|line| line.split_whitespace().next()?.strip_prefix("--"));
    names.map(str::to_owned).collect()
}
