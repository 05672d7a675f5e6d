//! `arc-contract`: fuses a retain with the autorelease that follows it.

use super::editor::{Editor, edit_lowered_bodies};
use crate::analysis::arc::{ArcClass, Dependence};
use crate::{Diagnostic, Pass};
use outlive_ir::{Contract, Form, Module, Runtime};

pub(super) struct ArcContract;

impl Pass for ArcContract {
    fn name(&self) -> &str {
        "arc-contract"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn forms(&self) -> &[Form] {
        &[Form::Objc]
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(edit_lowered_bodies(module, fuse))
    }
}

/// The fused call takes the retain's place, so the autorelease moves up to there.
fn fuse(editor: &mut Editor) {
    for autorelease in editor.arc.reachable_insts() {
        let (kind, fused, class) = match editor.arc.class(autorelease) {
            ArcClass::Autorelease => (
                Dependence::RetainAutorelease,
                Runtime::RetainAutorelease,
                ArcClass::RetainAutorelease,
            ),
            ArcClass::AutoreleaseRv => (
                Dependence::RetainAutoreleaseRv,
                Runtime::RetainAutoreleaseRv,
                ArcClass::RetainAutoreleaseRv,
            ),
            _ => continue,
        };
        let (arc, root) = (&editor.arc, editor.subject(autorelease));
        let found = arc.find(kind, autorelease, root);
        let is_plain_retain = |&inst: &_| {
            arc.class(inst) == ArcClass::Retain
                && arc.body.callee(inst).is_some()
                && editor.subject(inst) == root
        };
        if let Some(retains) = found.partners().filter(|all| all.iter().all(is_plain_retain)) {
            retains.iter().for_each(|&retain| editor.retarget(retain, fused, class));
            editor.delete(autorelease);
        }
    }
}
