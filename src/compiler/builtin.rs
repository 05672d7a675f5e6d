//! The passes that run in this process: outlive's own, and those of the library's users.

use super::{Action, Stage, Step, panics};
use crate::error::{Error, Result};
use outlive_interp::Verdict;
use outlive_ir::{Contract, Module};
use outlive_optimizer::planted::{self, Bug};
use outlive_optimizer::{Audit, Pass};
use std::sync::Arc;

pub(crate) struct Builtin {
    own: Vec<&'static dyn Pass>,
    planted: Vec<&'static Bug>,
}

impl Builtin {
    pub fn new(own: &[&'static dyn Pass], planted: &[String]) -> Result<Builtin> {
        let find = |name: &String| {
            let bug = planted::all().into_iter().find(|bug| bug.name == name);
            bug.ok_or_else(|| Error::new(format!("there is no planted bug `{name}`")))
        };
        Ok(Builtin { own: own.to_vec(), planted: planted.iter().map(find).collect::<Result<_>>()? })
    }

    /// The user's passes come first, so they shadow ours of the same name.
    pub fn steps(&self) -> Vec<Step> {
        let passes = self.own.iter().chain(outlive_optimizer::passes()).copied().map(pass_step);
        passes.chain(outlive_optimizer::audits().iter().copied().map(audit_step)).collect()
    }

    pub fn planted(&self) -> &[&'static Bug] {
        &self.planted
    }
}

fn pass_step(pass: &'static dyn Pass) -> Step {
    let (name, forms) = (pass.name().to_owned(), pass.forms().to_vec());
    Step { name, contract: pass.contract(), forms, action: Action::Pass(pass) }
}

fn audit_step(audit: &'static dyn Audit) -> Step {
    let (name, forms) = (audit.name().to_owned(), audit.forms().to_vec());
    Step { name, contract: Contract::Strict, forms, action: Action::Audit(audit) }
}

/// Runs `pass` on a copy of `program`.
pub(super) fn run(pass: &dyn Pass, program: &Module) -> Stage {
    let mut module = program.clone();
    match panics::catch(|| pass.run(&mut module)) {
        Err(message) => Stage::Failed(Verdict::Crash, message),
        Ok(Err(diagnostic)) => Stage::Refused(diagnostic.to_string()),
        // A pass that edits and says it did not is checked all the same.
        Ok(Ok(changed)) if changed || was_edited(program, &module) => {
            Stage::Output { module, changed, text: None }
        }
        Ok(Ok(_)) => Stage::Untouched,
    }
}

fn was_edited(original: &Module, copy: &Module) -> bool {
    let shared = original.functions.values().zip(copy.functions.values());
    original.stage != copy.stage
        || original.functions.len() != copy.functions.len()
        || !Arc::ptr_eq(&original.decls, &copy.decls)
        || shared.into_iter().any(|(old, new)| !Arc::ptr_eq(old, new))
}
