//! The passes that run in this process: outlive's own, and those of the library's users.
//!
//! A thread cannot be killed, so a pass that hangs is left behind. Usually each run gets a thread
//! of its own for that. A campaign cannot afford one, and watches its workers' pulses instead.

use super::{Action, Claims, Stage, Step, panics};
use crate::error::{Error, Result};
use crate::pipeline::ENTRY;
use crate::pulse::{self, Activity};
use crate::threads;
use outlive_interp::Verdict;
use outlive_ir::{Contract, Module};
use outlive_optimizer::planted::{self, Bug};
use outlive_optimizer::{Audit, Pass};
use std::sync::{Arc, mpsc};

#[derive(Clone)]
pub(crate) struct Builtin {
    own: Vec<Arc<dyn Pass>>,
    planted: Vec<&'static Bug>,
}

impl Builtin {
    pub fn new(own: &[Arc<dyn Pass>], planted: &[String]) -> Result<Builtin> {
        let find = |name: &String| {
            let bug = planted::all().into_iter().find(|bug| bug.name == name);
            bug.ok_or_else(|| Error::new(format!("there is no planted bug `{name}`")))
        };
        Ok(Builtin { own: own.to_vec(), planted: planted.iter().map(find).collect::<Result<_>>()? })
    }

    /// The user's passes come first, so they shadow ours of the same name.
    pub fn steps(&self) -> Vec<Step> {
        let ours = outlive_optimizer::passes().iter().map(|&pass| Arc::new(pass) as Arc<dyn Pass>);
        let passes = self.own.iter().cloned().chain(ours).map(pass_step);
        passes.chain(outlive_optimizer::audits().iter().copied().map(audit_step)).collect()
    }

    pub fn is_users(&self, name: &str) -> bool {
        self.own.iter().any(|pass| pass.name() == name)
    }

    pub fn planted(&self) -> &[&'static Bug] {
        &self.planted
    }

    /// Switches on the planted bugs for this thread.
    pub fn plant(&self) {
        #[cfg(feature = "planted-bugs")]
        planted::activate(&self.planted);
    }

    /// Runs `pass` on a copy of `program`.
    pub(super) fn run(&self, pass: Arc<dyn Pass>, program: &Module) -> Stage {
        let run = move |mut module: Module| pass.run(&mut module).map(|changed| (module, changed));
        match self.guarded(program, run) {
            Err((verdict, message)) if verdict.is_fault() => Stage::Failed(verdict, message),
            Err((_, message)) => Stage::Refused(message),
            Ok(Err(diagnostic)) => Stage::Refused(diagnostic.to_string()),
            // A pass that edits and says it did not is checked all the same.
            Ok(Ok((module, changed))) if changed || was_edited(program, &module) => {
                Stage::Output { module, changed, text: None }
            }
            Ok(Ok(_)) => Stage::Untouched,
        }
    }

    pub(super) fn claims(&self, audit: &'static dyn Audit, program: &Module) -> Claims {
        self.guarded(program, |module| {
            module.find(ENTRY).map(|entry| audit.claims(&module, entry)).unwrap_or_default()
        })
    }

    fn guarded<T: Send + 'static>(
        &self,
        program: &Module,
        work: impl FnOnce(Module) -> T + Send + 'static,
    ) -> Result<T, (Verdict, String)> {
        let copy = program.clone();
        let caught = || panics::catch(|| work(copy)).map_err(|message| (Verdict::Crash, message));
        if pulse::is_attached() {
            return pulse::during(Activity::Pass, caught);
        }
        let (sender, receiver) = mpsc::channel();
        let builtin = self.clone();
        let spawned = threads::worker().spawn(move || {
            builtin.plant();
            sender.send(caught()).is_ok()
        });
        if let Err(cause) = spawned {
            return Err((Verdict::Inconclusive, format!("cannot start a thread: {cause}")));
        }
        let hung = |_| (Verdict::Timeout, "the pass did not finish".to_owned());
        receiver
            .recv_timeout(Activity::Pass.time_limit(program.instruction_count()))
            .map_err(hung)?
    }
}

fn pass_step(pass: Arc<dyn Pass>) -> Step {
    let (name, forms) = (pass.name().to_owned(), pass.forms().to_vec());
    Step { name, contract: pass.contract(), forms, action: Action::Pass(pass) }
}

fn audit_step(audit: &'static dyn Audit) -> Step {
    let (name, forms) = (audit.name().to_owned(), audit.forms().to_vec());
    Step { name, contract: Contract::Strict, forms, action: Action::Audit(audit) }
}

fn was_edited(original: &Module, copy: &Module) -> bool {
    let mut functions = original.functions.values().zip(copy.functions.values());
    original.stage != copy.stage
        || original.functions.len() != copy.functions.len()
        || !Arc::ptr_eq(&original.decls, &copy.decls)
        || functions.any(|(old, new)| !Arc::ptr_eq(old, new))
}
