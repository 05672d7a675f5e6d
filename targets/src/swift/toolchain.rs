//! Finding a Swift toolchain, and asking it what it is.
//!
//! `sil-opt` and `swift-frontend` are one executable, which takes its role from its name or from
//! its first argument. So either of them is all that is needed.

use crate::TargetError;
use crate::process::Tool;
use outlive_ir::text::Syntax;
use std::path::Path;
use std::process::Command;

const ADVICE: &str = "install a Swift toolchain (https://www.swift.org/install, or \
    tools/install-compilers on Debian) and put its sil-opt or swift-frontend on PATH, \
    or name one with --tool";

/// The ways to ask for the optimizer: the tool is `sil-opt`, or it is `swift-frontend`.
const ROLES: [&[&str]; 2] = [&[], &["-sil-opt"]];

pub(super) struct Toolchain {
    pub(super) tool: Tool,
    pub(super) version: String,
    role: &'static [&'static str],
    passes: Vec<String>,
}

impl Toolchain {
    pub(super) fn find(named: Option<&Path>) -> Result<Toolchain, TargetError> {
        Toolchain::probe(Tool::find(named, &["sil-opt", "swift-frontend"], ADVICE)?)
    }

    pub(super) fn probe(tool: Tool) -> Result<Toolchain, TargetError> {
        let ask = |role: &[&str], question: &[&str]| {
            let mut command = tool.command();
            command.args(role).args(question);
            tool.run(command, b"")
        };
        let mut complaint = String::new();
        for role in ROLES {
            let help = ask(role, &["--help"])?;
            let passes = listed_passes(&String::from_utf8_lossy(&help.stdout));
            if !passes.is_empty() {
                let banner = ask(&[], &["-frontend", "-version"])?.stdout;
                let banner = String::from_utf8_lossy(&banner);
                let after_label = banner.split_once("Swift version ").map(|(_, rest)| rest);
                let version = after_label.and_then(|rest| rest.split_whitespace().next());
                let version = version.unwrap_or("unknown").to_owned();
                return Ok(Toolchain { tool, version, role, passes });
            }
            if !help.succeeded() {
                complaint = format!(": {}", help.complaint());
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

    /// The spelling of guaranteed block arguments that this version reads.
    pub(super) fn syntax(&self) -> Syntax {
        if self.has_pass("update-borrowed-from") { Syntax::Swift6_2 } else { Syntax::Swift6_0 }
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
