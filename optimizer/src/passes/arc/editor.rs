//! The edits that the ARC passes make, kept in step with the analysis.

use crate::analysis::arc::{ArcAnalysis, ArcClass};
use crate::util::{Cursor, Rewriter, for_each_body};
use outlive_ir::{FuncId, Function, Inst, Module, Op, Runtime, Signature, Value};

enum Change {
    Delete(Inst),
    /// Calls another runtime function of the same type.
    Retarget(Inst, Runtime),
    /// Repeats a counting operation on another value, in front of the second instruction.
    Repeat(Inst, Inst, Value),
}

/// One function's analysis, and the changes decided so far.
pub(super) struct Editor<'a> {
    pub arc: ArcAnalysis<'a>,
    changes: Vec<Change>,
}

impl Editor<'_> {
    /// Deletes a counting operation. The users of its result get its operand.
    pub fn delete(&mut self, inst: Inst) {
        self.arc.reclassify(inst, ArcClass::None);
        self.changes.push(Change::Delete(inst));
    }

    /// Deletes an operation that has been [repeated](Editor::repeat) elsewhere. The analysis goes on
    /// seeing it where it was, so that no other operation overtakes the copies.
    pub fn delete_moved(&mut self, inst: Inst) {
        self.changes.push(Change::Delete(inst));
    }

    pub fn retarget(&mut self, call: Inst, runtime: Runtime, class: ArcClass) {
        self.arc.reclassify(call, class);
        self.changes.push(Change::Retarget(call, runtime));
    }

    /// Does what `inst` does to `value`, in front of `anchor`. The analysis does not see the copy.
    pub fn repeat(&mut self, inst: Inst, anchor: Inst, value: Value) {
        self.changes.push(Change::Repeat(inst, anchor, value));
    }

    /// The RC identity of what a counting operation acts on.
    pub fn subject(&self, inst: Inst) -> Value {
        self.arc.root(self.arc.operand(inst))
    }
}

/// Runs `decide` on each lowered function and applies its changes. Says whether there were any.
pub(super) fn edit_lowered_bodies(module: &mut Module, decide: fn(&mut Editor)) -> bool {
    let mut undeclared: Vec<(Runtime, Signature)> = Vec::new();
    let changed = for_each_body(module, |subject| {
        let (module, body) = (subject.module, subject.original);
        let Some(arc) = ArcAnalysis::new(module, subject.function) else { return };
        let mut editor = Editor { arc, changes: Vec::new() };
        decide(&mut editor);
        if editor.changes.is_empty() {
            return;
        }
        let mut rewriter = subject.rewrite();
        for change in &editor.changes {
            match *change {
                Change::Delete(inst) => delete(&editor.arc, &mut rewriter, inst),
                Change::Repeat(inst, anchor, value) => match body.callee(inst) {
                    Some(callee) => {
                        let callee = reference(rewriter.before(anchor), inst, callee);
                        rewriter.before(anchor).inst(Op::Apply, &[callee, value]);
                    }
                    None => drop(rewriter.before(anchor).inst(body[inst].op.clone(), &[value])),
                },
                Change::Retarget(call, runtime) => {
                    let Some(old) = body.callee(call) else { continue };
                    let signature = &module.functions[old].signature;
                    let callee = declare(module, &mut undeclared, runtime, signature);
                    rewriter.body[call].args[0] = reference(rewriter.before(call), call, callee);
                }
            }
        }
        rewriter.finish();
    });
    for (runtime, signature) in undeclared {
        let declaration = Function::external(runtime.name(), signature, module.types());
        module.add(declaration);
    }
    changed
}

fn delete(arc: &ArcAnalysis, rewriter: &mut Rewriter, inst: Inst) {
    rewriter.remove(inst);
    if let Some(result) = arc.body.result(inst) {
        let operand = arc.operand(inst);
        let stand_in = match arc.body.ty(result) {
            ty if ty == arc.body.ty(operand) => operand,
            // The `()` that a release returns.
            ty => rewriter.body.undef(ty),
        };
        rewriter.replace(result, stand_in);
    }
}

/// A new reference to `callee`, which has the type of the function that `call` calls.
fn reference(mut cursor: Cursor, call: Inst, callee: FuncId) -> Value {
    let ty = cursor.body().ty(cursor.body()[call].args[0]);
    cursor.typed(Op::FunctionRef(callee), &[], ty)
}

/// The number that `runtime` has in the module, or will have once `undeclared` is added to it.
fn declare(
    module: &Module,
    undeclared: &mut Vec<(Runtime, Signature)>,
    runtime: Runtime,
    signature: &Signature,
) -> FuncId {
    module.find(runtime.name()).unwrap_or_else(|| {
        let index =
            undeclared.iter().position(|(known, _)| *known == runtime).unwrap_or_else(|| {
                undeclared.push((runtime, signature.clone()));
                undeclared.len() - 1
            });
        FuncId::from_u32((module.functions.len() + index) as u32)
    })
}
