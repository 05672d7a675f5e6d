//! `arc-returns`: spares returned objects their trip through the autorelease pool.
//!
//! It relies on the convention that whoever receives a +0 result retains it before anything can
//! release, and does not count on the pool.

use super::editor::{Editor, edit_lowered_bodies};
use crate::analysis::arc::{ArcClass, Dependence};
use crate::{Diagnostic, Pass};
use outlive_ir::{Contract, Form, Inst, Module, Op, Runtime, Value};

pub(super) struct ArcReturns;

impl Pass for ArcReturns {
    fn name(&self) -> &str {
        "arc-returns"
    }

    fn contract(&self) -> Contract {
        Contract::Lexical
    }

    fn forms(&self) -> &[Form] {
        &[Form::Objc]
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(edit_lowered_bodies(module, |editor| {
            for inst in editor.arc.reachable_insts() {
                match editor.arc.class(inst) {
                    ArcClass::RetainRv => cancel_hand_over(editor, inst),
                    ArcClass::Retain => claim_call_result(editor, inst),
                    _ if editor.arc.body[inst].op == Op::Return => pass_result_on(editor, inst),
                    _ => None,
                };
            }
        }))
    }
}

/// An inlined return: an object is autoreleased for the caller, which retains it at once.
fn cancel_hand_over(editor: &mut Editor, retain: Inst) -> Option<()> {
    let root = editor.subject(retain);
    let given = editor.arc.find(Dependence::RetainRv, retain, root).partner()?;
    (editor.arc.class(given) == ArcClass::AutoreleaseRv && editor.subject(given) == root).then(
        || {
            editor.delete(given);
            editor.delete(retain);
        },
    )
}

/// The call that defines `root`, if nothing of this kind comes between it and `start`.
fn direct_producer(editor: &Editor, kind: Dependence, start: Inst, root: Value) -> Option<Inst> {
    let call = editor.arc.find(kind, start, root).partner()?;
    (editor.arc.class(call).is_call() && editor.arc.body.result(call) == Some(root)).then_some(call)
}

/// A retain straight after a call can take the object from the callee without the pool.
fn claim_call_result(editor: &mut Editor, retain: Inst) -> Option<()> {
    editor.arc.body.callee(retain)?;
    direct_producer(editor, Dependence::RetainRv, retain, editor.subject(retain))?;
    editor.retarget(retain, Runtime::RetainRv, ArcClass::RetainRv);
    Some(())
}

/// A call's result that is retained, autoreleased and returned can be returned as it came.
fn pass_result_on(editor: &mut Editor, exit: Inst) -> Option<()> {
    let (arc, root) = (&editor.arc, editor.subject(exit));
    let on_root = |inst: Inst| arc.class(inst).only_counts() && editor.subject(inst) == root;
    // Without its place in the pool, the object must meet nothing that could release it.
    let last_use = arc.search(exit, root, |inst| {
        arc.depends(Dependence::NeedsPositiveCount, inst, root) || arc.can_decrement(inst, root)
    });
    let autorelease =
        last_use.partner().filter(|&inst| arc.class(inst).is_autorelease() && on_root(inst))?;
    let retain = arc.find(Dependence::CanChangeCount, autorelease, root).partner();
    let retain = retain.filter(|&inst| arc.class(inst).is_retain() && on_root(inst))?;
    direct_producer(editor, Dependence::CanChangeCount, retain, root)?;
    editor.delete(retain);
    editor.delete(autorelease);
    Some(())
}
