//! What every compiler under test provides.

use crate::batch::{Batch, optimize_all};
use crate::{NativeRun, PassInfo};
use outlive_ir::{Claim, Module};
use std::path::{Path, PathBuf};

/// A compiler whose passes can be run on outlive's programs.
pub trait Target: Send + Sync {
    /// The name that `--target` takes.
    fn name(&self) -> &str;

    /// The tool's version, such as `6.2.3`.
    fn version(&self) -> &str;

    /// The passes of this version that have a known contract.
    fn passes(&self) -> Vec<PassInfo>;

    /// Any pass that the tool accepts; one without a known contract is `lexical`.
    fn pass(&self, name: &str) -> Result<PassInfo, TargetError>;

    /// Sequences of its passes in which one prepares the ground for the next, as in the compiler's
    /// own pipeline. A campaign should try these more often than chance would.
    fn usual_pipelines(&self) -> Vec<&'static [&'static str]> {
        Vec::new()
    }

    /// How many programs [`Target::optimize`] should get at once.
    fn batch_size(&self) -> usize;

    /// How many it had best get if there is no shortage of programs for one pipeline.
    fn largest_batch(&self) -> usize {
        self.batch_size()
    }

    /// Runs `passes` in order on each program, whose entry point is `@test`. There is one outcome
    /// for each program: a crash or a hang costs only the guilty one.
    fn optimize(&self, programs: &[Module], passes: &[&str]) -> Result<Vec<Outcome>, TargetError> {
        optimize_all(self.batch(programs), programs, passes)
    }

    /// The position of an early one of `programs` that stops the tool with an outcome that is
    /// `wanted`. A target that can tell from one failed run need not try the others, nor read any
    /// output.
    fn find_failing(
        &self,
        programs: &[Module],
        passes: &[&str],
        wanted: &dyn Fn(&Outcome) -> bool,
    ) -> Result<Option<usize>, TargetError> {
        Ok(self.optimize(programs, passes)?.iter().position(wanted))
    }

    /// Makes `programs` ready for several runs, each of which is like one of [`Target::optimize`].
    fn batch<'a>(&'a self, programs: &'a [Module]) -> Box<dyn Batch + 'a>;

    /// Runs `passes` on a user's file as it stands, and gives the file's own program too.
    fn optimize_file(&self, path: &Path, passes: &[&str])
    -> Result<(Module, Outcome), TargetError>;

    /// Once [`Target::optimize_file`] has failed, leaves out each function on which a pass stops
    /// the tool. Gives none if the tool cannot do that, or does not say which function it is.
    fn optimize_rest_of_file(
        &self,
        _path: &Path,
        _passes: &[&str],
    ) -> Result<Option<Remainder>, TargetError> {
        Ok(None)
    }

    /// A program in the tool's own language.
    fn export(&self, program: &Module) -> Result<Source, TargetError>;

    /// The size of a program in the tool's own language.
    fn instruction_count(&self, program: &Module) -> usize {
        program.instruction_count()
    }

    /// A shell command that runs `passes` on an exported `file` with the upstream tool alone.
    /// The last may be an audit.
    fn command(&self, file: &str, passes: &[&str]) -> String;

    /// The tool's analyses whose answers can be checked. [`Target::pass`] knows their names too.
    fn audits(&self) -> Vec<PassInfo> {
        Vec::new()
    }

    /// What the analysis `name` says about each program's `@test`, or how the tool failed on it.
    fn audit(
        &self,
        _programs: &[Module],
        name: &str,
    ) -> Result<Vec<Result<Vec<Claim>, Outcome>>, TargetError> {
        Err(TargetError::unknown_pass(self, name))
    }

    /// Compiles `program` and runs it on the real runtime, under a driver and inputs that depend
    /// on its declarations alone. Gives none if the target cannot do that.
    fn run_native(&self, _program: &Module) -> Result<Option<NativeRun>, TargetError> {
        Ok(None)
    }
}

/// A program in a tool's own language.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// The file extension, without a dot.
    pub extension: &'static str,
    /// The text.
    pub text: String,
}

impl Source {
    /// `text`, to be saved under `extension`.
    pub(crate) fn new(extension: &'static str, text: String) -> Source {
        Source { extension, text }
    }
}

/// What passes made of a file, apart from the functions on which they stop the tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remainder {
    /// Those functions by name, each with how the tool failed. A pass was kept from each.
    pub failures: Vec<(String, Outcome)>,
    /// The run without them.
    pub outcome: Outcome,
}

/// What became of one program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// The passes ran, and their output was read back.
    Optimized {
        /// The output. Functions and globals have the names that they have in the input.
        module: Module,
        /// Whether it differs from what the tool prints when it runs no pass or, in a [`Batch`],
        /// from what the program's previous run gave.
        changed: bool,
        /// The tool's own text. Always present for a batch of one.
        output: Option<Source>,
    },
    /// The passes ran, and there was nothing new to read back. Only a [`Batch`] says so.
    Unchanged,
    /// The tool declined the program with a diagnostic, which is not a fault.
    Refused(String),
    /// The tool's own verifier rejects the output, with this message.
    InvalidIr(String),
    /// The tool died, or printed something unreadable. The first line of the message names the
    /// cause without mentioning the program, so that equal crashes read the same.
    Crash(String),
    /// The tool hung.
    Timeout,
}

impl Outcome {
    /// The first line of a [`Outcome::Crash`] in which the tool did not stop.
    pub const UNREADABLE: &str = "printed something unreadable";

    /// The outcome of a run that succeeded, but whose output is of no use.
    pub(crate) fn unreadable(why: impl std::fmt::Display) -> Outcome {
        Outcome::Crash(format!("{}\n{why}", Outcome::UNREADABLE))
    }
}

/// A target cannot be used at all, or a user's file is bad.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// The tool is not installed.
    #[error("cannot find `{tool}`; {advice}")]
    MissingTool {
        /// The program looked for.
        tool: String,
        /// How to install it.
        advice: String,
    },
    /// The tool has no such pass.
    #[error("{target} has no pass `{name}`; `outlive targets` lists the known ones")]
    UnknownPass {
        /// The target and its version.
        target: String,
        /// The name asked for.
        name: String,
    },
    /// A file is not a well-formed program.
    #[error("{}{}: {message}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    BadInput {
        /// The file.
        path: PathBuf,
        /// The line at fault, if there is one.
        line: Option<u32>,
        /// The cause.
        message: String,
    },
    /// A file can be read, but its compiler's own verifier rejects it.
    #[error("{}: {message}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What the verifier says.
        message: String,
    },
    /// The tool does not work, whatever the program.
    #[error("{0}")]
    Tool(String),
    /// A file or process could not be handled.
    #[error("{what}: {source}")]
    Io {
        /// What was being done.
        what: String,
        /// The cause.
        source: std::io::Error,
    },
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl TargetError {
    pub(crate) fn bad_input(path: &Path, line: Option<u32>, message: impl Into<String>) -> Self {
        TargetError::BadInput { path: path.into(), line, message: message.into() }
    }

    pub(crate) fn unknown_pass(target: &(impl Target + ?Sized), name: &str) -> Self {
        let target = format!("{} {}", target.name(), target.version());
        TargetError::UnknownPass { target, name: name.into() }
    }
}
