//! The compiler under test, whether it runs in this process or in another.

mod builtin;
pub(crate) mod panics;

use crate::error::{Error, Result};
use crate::pulse::{self, Pulse};
use builtin::Builtin;
use outlive_interp::{Effort, Verdict};
use outlive_ir::{Claim, Contract, Form, Module};
use outlive_optimizer::{Audit, Pass};
use outlive_targets::{Outcome, PassInfo, Source, Target};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The name of the target that runs in this process.
pub(crate) const BUILTIN: &str = "builtin";
/// The name of the target that is any filter of SIL text.
pub(crate) const COMMAND: &str = "command";

/// Which compiler to open.
#[derive(Clone)]
pub(crate) struct Choice {
    pub target: String,
    pub tool: Option<PathBuf>,
    /// Passes of the library's user.
    pub own_passes: Vec<Arc<dyn Pass>>,
    /// The planted bugs to switch on.
    pub planted: Vec<String>,
}

impl Default for Choice {
    fn default() -> Choice {
        let variable = std::env::var("OUTLIVE_PLANT").ok();
        let names = variable.filter(|_| cfg!(feature = "planted-bugs")).unwrap_or_default();
        let planted = names.split(',').filter(|name| !name.is_empty()).map(Into::into).collect();
        Choice { target: BUILTIN.to_owned(), tool: None, own_passes: Vec::new(), planted }
    }
}

/// One pass or audit of a pipeline.
#[derive(Clone)]
pub(crate) struct Step {
    pub name: String,
    pub contract: Contract,
    pub forms: Vec<Form>,
    action: Action,
}

#[derive(Clone)]
enum Action {
    Pass(Arc<dyn Pass>),
    Audit(&'static dyn Audit),
    Tool { output_form: Option<Form> },
    ToolAudit,
}

impl Step {
    pub fn output_form(&self, input: Form) -> Form {
        match &self.action {
            Action::Pass(pass) => pass.output_form(input),
            Action::Audit(_) | Action::ToolAudit => input,
            Action::Tool { output_form } => output_form.unwrap_or(input),
        }
    }

    pub fn is_audit(&self) -> bool {
        matches!(self.action, Action::Audit(_) | Action::ToolAudit)
    }
}

fn tool_step(target: &dyn Target, info: PassInfo) -> Step {
    let is_audit = target.audits().iter().any(|audit| audit.name == info.name);
    let action =
        if is_audit { Action::ToolAudit } else { Action::Tool { output_form: info.output_form } };
    Step { name: info.name, contract: info.contract, forms: info.forms, action }
}

/// The names of the steps that a tool takes as passes, which audits are not.
pub(crate) fn transforms<'a>(pipeline: &[&'a Step]) -> Vec<&'a str> {
    pipeline.iter().filter(|step| !step.is_audit()).map(|step| step.name.as_str()).collect()
}

/// An audit's claims, or why there are none: a fault, or `inconclusive` for a refusal.
pub(crate) type Claims = Result<Vec<Claim>, (Verdict, String)>;

/// The names of a pipeline's steps.
pub(crate) fn names<'a>(pipeline: &[&'a Step]) -> Vec<&'a str> {
    pipeline.iter().map(|step| step.name.as_str()).collect()
}

/// The weakest contract of a pipeline, which is the one that it keeps as a whole.
pub(crate) fn weakest_contract(pipeline: &[&Step]) -> Contract {
    pipeline.iter().map(|step| step.contract).max().unwrap_or(Contract::Strict)
}

/// What one step made of one program.
pub(crate) enum Stage {
    /// It is the very program that went in.
    Untouched,
    Output {
        module: Module,
        changed: bool,
        /// The tool's own text.
        text: Option<Source>,
    },
    Refused(String),
    Failed(Verdict, String),
}

impl From<Outcome> for Stage {
    fn from(outcome: Outcome) -> Stage {
        match outcome {
            Outcome::Optimized { module, changed, output } => {
                Stage::Output { module, changed, text: output }
            }
            Outcome::Unchanged => Stage::Untouched,
            Outcome::Refused(message) => Stage::Refused(message),
            Outcome::InvalidIr(message) => Stage::Failed(Verdict::InvalidIr, message),
            Outcome::Crash(message) => Stage::Failed(Verdict::Crash, message),
            Outcome::Timeout => Stage::Failed(Verdict::Timeout, "the tool did not finish".into()),
            other => Stage::Refused(format!("{other:?}")),
        }
    }
}

pub(crate) struct Compiler {
    backend: Backend,
    /// The tool as a later replay must name it, if it is not the default one.
    tool: Option<String>,
}

enum Backend {
    Builtin(Builtin),
    Tool(Box<dyn Target>),
}

impl Compiler {
    pub fn open(choice: &Choice) -> Result<Compiler> {
        let backend = match (choice.target.as_str(), &choice.tool) {
            (BUILTIN, Some(_)) => {
                return Err(Error::new("--tool needs --target swift, llvm, spirv or command"));
            }
            (BUILTIN, None) => Backend::Builtin(Builtin::new(&choice.own_passes, &choice.planted)?),
            (target, tool) => Backend::Tool(outlive_targets::open(target, tool.as_deref())?),
        };
        Ok(Compiler { backend, tool: choice.tool.as_deref().map(from_anywhere) })
    }

    pub fn name(&self) -> &str {
        self.target().map_or(BUILTIN, Target::name)
    }

    pub fn version(&self) -> &str {
        self.target().map_or(env!("CARGO_PKG_VERSION"), Target::version)
    }

    pub fn tool(&self) -> Option<&str> {
        self.tool.as_deref()
    }

    /// The driver of the real compiler, unless this is the builtin one.
    pub fn target(&self) -> Option<&dyn Target> {
        match &self.backend {
            Backend::Builtin(_) => None,
            Backend::Tool(target) => Some(target.as_ref()),
        }
    }

    /// How many programs are best run through one pipeline at once.
    pub fn batch_size(&self) -> usize {
        self.target().map_or(1, |target| target.batch_size().max(1))
    }

    /// How many a batch may grow to.
    pub fn largest_batch(&self) -> usize {
        self.target().map_or(1, |target| target.largest_batch().max(1))
    }

    /// A tool takes so long over a program that more inputs cost next to nothing.
    pub fn effort(&self) -> Effort {
        self.target().map_or(Effort::Quick, |_| Effort::Careful)
    }

    /// The steps with a known contract.
    pub fn steps(&self) -> Vec<Step> {
        match &self.backend {
            Backend::Builtin(builtin) => builtin.steps(),
            Backend::Tool(target) => {
                let all = target.passes().into_iter().chain(target.audits());
                all.map(|info| tool_step(target.as_ref(), info)).collect()
            }
        }
    }

    /// Whether it can be given programs of this form. Our own passes must cope with any, and only
    /// the user knows what a command takes.
    pub fn takes(&self, form: Form) -> bool {
        matches!(self.name(), BUILTIN | COMMAND)
            || self.steps().iter().any(|step| step.forms.contains(&form))
    }

    /// The steps with these names. A compiler with a single pass needs no name.
    pub fn pipeline(&self, names: &[String]) -> Result<Vec<Step>> {
        let known = self.steps();
        if names.is_empty() {
            let advice = "name the passes to run with --passes; `outlive targets` lists them";
            return if known.len() == 1 { Ok(known) } else { Err(Error::new(advice)) };
        }
        let find = |name: &String| match self.target() {
            Some(target) => Ok(tool_step(target, target.pass(name)?)),
            None => known.iter().find(|step| step.name == *name).cloned().ok_or_else(|| {
                let known = self::names(&known.iter().collect::<Vec<_>>()).join(", ");
                let advice = "for a real compiler's pass, give --target";
                Error::new(format!("builtin has no pass `{name}`; {advice}. It has {known}"))
            }),
        };
        names.iter().map(find).collect()
    }

    /// What the audit `step` says about each program's entry point.
    pub fn claims(&self, step: &Step, programs: &[Module]) -> Result<Vec<Claims>> {
        if let (Backend::Builtin(builtin), &Action::Audit(audit)) = (&self.backend, &step.action) {
            return Ok(programs.iter().map(|program| builtin.claims(audit, program)).collect());
        }
        let why = |outcome: Outcome| match Stage::from(outcome) {
            Stage::Failed(verdict, message) => (verdict, message),
            Stage::Refused(message) => (Verdict::Inconclusive, message),
            _ => (Verdict::Inconclusive, "the tool made no claim".to_owned()),
        };
        let answers = self.target().map(|target| target.audit(programs, &step.name)).transpose()?;
        Ok(answers.into_iter().flatten().map(|answer| answer.map_err(why)).collect())
    }

    /// Whether `step` is a pass of the library's user, which the command line cannot run.
    pub fn is_users(&self, step: &Step) -> bool {
        matches!(&self.backend, Backend::Builtin(builtin) if builtin.is_users(&step.name))
    }

    /// The names of the planted bugs that are switched on.
    pub fn planted(&self) -> Vec<String> {
        match &self.backend {
            Backend::Builtin(builtin) => builtin.planted().iter().map(|b| b.name.into()).collect(),
            Backend::Tool(_) => Vec::new(),
        }
    }

    /// Runs a pass of this process on `program`. Audits and a tool's passes leave it untouched.
    pub fn run_here(&self, step: &Step, program: &Module) -> Stage {
        match (&self.backend, &step.action) {
            (Backend::Builtin(builtin), Action::Pass(pass)) => {
                builtin.run(Arc::clone(pass), program)
            }
            _ => Stage::Untouched,
        }
    }

    /// Lets this thread run passes itself, which is faster. The caller then sees to hangs.
    pub fn supervise(&self, pulse: Arc<Pulse>) {
        if let Backend::Builtin(builtin) = &self.backend {
            builtin.plant();
        }
        pulse::attach(pulse);
    }
}

/// A bare name is looked up on `PATH` and stays as it is; any other path becomes absolute.
fn from_anywhere(tool: &Path) -> String {
    let absolute = std::path::absolute(tool).ok().filter(|_| tool.components().count() > 1);
    absolute.as_deref().unwrap_or(tool).to_string_lossy().into_owned()
}
