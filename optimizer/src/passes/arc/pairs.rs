//! `arc-pairs`: removes retains and releases that cancel, and moves others so that they do.

use super::editor::{Editor, edit_lowered_bodies};
use crate::analysis::arc::{ArcAnalysis, ArcClass, Dependence};
use crate::{Diagnostic, Pass};
use outlive_ir::{Block, Contract, Convention, Form, Inst, Module, Op, Value, ValueDef};

/// A retain moves down past at most this many instructions, which keeps the pass linear.
const SINK_LIMIT: usize = 64;

pub(super) struct ArcPairs;

impl Pass for ArcPairs {
    fn name(&self) -> &str {
        "arc-pairs"
    }

    fn contract(&self) -> Contract {
        Contract::Lexical
    }

    fn forms(&self) -> &[Form] {
        &[Form::Objc, Form::Lowered]
    }

    // The analysis does not see moved operations, so each step that moves gets a fresh one.
    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        let steps: [fn(&mut Editor); 3] = [push_to_non_null_edges, sink_retains, remove_pairs];
        Ok(steps.map(|step| edit_lowered_bodies(module, step)).contains(&true))
    }
}

fn remove_pairs(editor: &mut Editor) {
    for inst in editor.arc.reachable_insts() {
        let class = editor.arc.class(inst);
        if class.only_counts() && editor.arc.is_inert(editor.arc.operand(inst)) {
            editor.delete(inst);
        } else if class.is_release()
            && let Some(retains) = cancelling_retains(editor, inst)
        {
            retains.into_iter().chain([inst]).for_each(|inst| editor.delete(inst));
        }
    }
}

/// The retains, one on each path to `release`, whose count nothing needs.
fn cancelling_retains(editor: &Editor, release: Inst) -> Option<Vec<Inst>> {
    let (arc, root) = (&editor.arc, editor.subject(release));
    let is_its_retain = |inst: Inst| arc.class(inst).is_retain() && editor.subject(inst) == root;
    let across = |is_barrier: &dyn Fn(Inst) -> bool| {
        let found = arc.search(release, root, |inst| is_its_retain(inst) || is_barrier(inst));
        found
            .partners()
            .filter(|all| all.iter().all(|&inst| is_its_retain(inst)))
            .map(<[_]>::to_vec)
    };
    // If nothing can release the object meanwhile, the count that it had at the retain lasts.
    across(&|inst| arc.can_decrement(inst, root)).or_else(|| {
        // The caller's count lasts too, unless the function trades counts of the object meanwhile.
        is_held_by_caller(arc, root).then(|| across(&|inst| trades_counts(arc, inst, root)))?
    })
}

fn is_held_by_caller(arc: &ArcAnalysis, root: Value) -> bool {
    let Some(index) = arc.body.params(arc.body.entry()).iter().position(|&param| param == root)
    else {
        return false;
    };
    arc.function.signature.params[index].convention == Convention::Guaranteed
}

/// Whether `inst` can move a count of `root` into or out of the function's hands.
fn trades_counts(arc: &ArcAnalysis, inst: Inst, root: Value) -> bool {
    let (class, data) = (arc.class(inst), &arc.body[inst]);
    match data.op {
        _ if class.only_counts() => arc.related(arc.operand(inst), root),
        Op::Store(_) => arc.related(data.args[0], root),
        Op::Apply => arc.consumes_an_argument(inst),
        _ => class.is_call(),
    }
}

/// Moves a retain from in front of a branch into its successors, if one of them then cancels it.
fn sink_retains(editor: &mut Editor) {
    let body = editor.arc.body;
    for block in editor.arc.cfg.reverse_postorder().to_vec() {
        let successors = body.successors(block);
        let (arc, insts) = (&editor.arc, body.insts(block));
        if successors.len() < 2
            || successors.iter().any(|&next| arc.cfg.predecessors(next).len() > 1)
        {
            continue;
        }
        let can_sink = |&retain: &Inst| {
            let below = &insts[arc.position(retain) + 1..];
            arc.class(retain) == ArcClass::Retain
                && !below.iter().any(|&inst| arc.can_decrement(inst, editor.subject(retain)))
                && successors
                    .iter()
                    .any(|&next| starts_by_releasing(editor, next, editor.subject(retain)))
        };
        let retains: Vec<Inst> =
            insts.iter().rev().take(SINK_LIMIT).copied().filter(can_sink).collect();
        for retain in retains {
            for &next in successors {
                editor.repeat(retain, body.insts(next)[0], editor.arc.operand(retain));
            }
            editor.delete(retain);
        }
    }
}

fn starts_by_releasing(editor: &Editor, block: Block, root: Value) -> bool {
    let mut insts = editor.arc.body.insts(block).iter().take(SINK_LIMIT);
    let first = insts.find(|&&inst| editor.arc.can_decrement(inst, root));
    first.is_some_and(|&inst| editor.arc.class(inst).is_release() && editor.subject(inst) == root)
}

/// Moves an operation on a block argument that is null on some edges to the other edges.
fn push_to_non_null_edges(editor: &mut Editor) {
    let body = editor.arc.body;
    for inst in editor.arc.reachable_insts() {
        let arc = &editor.arc;
        if !matches!(
            arc.class(inst),
            ArcClass::Retain
                | ArcClass::Release
                | ArcClass::ReleaseImprecise
                | ArcClass::Autorelease
        ) {
            continue;
        }
        let phi = editor.subject(inst);
        let Some(edges) = incoming(arc, phi).filter(|_| body.ty(phi) == body.ty(arc.operand(inst)))
        else {
            continue;
        };
        if edges.iter().any(|&(_, value)| arc.is_inert(value))
            && can_rise_to_definition(arc, inst, phi)
        {
            for (branch, value) in edges {
                if !editor.arc.is_inert(value) {
                    editor.repeat(inst, branch, value);
                }
            }
            editor.delete_moved(inst);
        }
    }
}

/// The branches that define `phi`, and what each passes.
fn incoming(arc: &ArcAnalysis, phi: Value) -> Option<Vec<(Inst, Value)>> {
    let ValueDef::Param(block) = arc.body.def(phi) else { return None };
    let index = arc.body.params(block).iter().position(|&param| param == phi)?;
    let sources = arc.cfg.predecessors(block).iter().filter(|&&from| arc.cfg.is_reachable(from));
    let edge = |&from: &Block| {
        let branch =
            arc.body.terminator(from).filter(|&branch| matches!(arc.body[branch].op, Op::Br(_)))?;
        Some((branch, arc.body[branch].args[index]))
    };
    sources.map(edge).collect()
}

fn can_rise_to_definition(arc: &ArcAnalysis, inst: Inst, phi: Value) -> bool {
    let found = match arc.class(inst) {
        ArcClass::Retain => arc.find(Dependence::CanChangeCount, inst, phi),
        ArcClass::Autorelease => arc.find(Dependence::PoolBoundary, inst, phi),
        // A release may free the object, and with it whatever only that holds. So it passes no use
        // of any object, and no store, which may be what takes the object out of its slot.
        class => arc.search(inst, phi, |above| {
            arc.depends(Dependence::NeedsPositiveCount, above, phi)
                || arc.depends(Dependence::CanChangeCount, above, phi)
                || !matches!(
                    arc.class(above),
                    ArcClass::NoopCast | ArcClass::PoolPush | ArcClass::Call
                )
                || (class == ArcClass::Release && arc.class(above).is_call())
        }),
    };
    found.insts.is_empty() && !found.not_post_dominated
}
