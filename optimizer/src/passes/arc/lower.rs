//! `lower-ownership`: replaces ownership by the retains and releases that it stands for.

use crate::util::{Rewriter, for_each_body};
use crate::{Diagnostic, Pass};
use outlive_ir::{
    Body, Contract, Counted, Form, Inst, LoadKind, Module, Op, Ownership, Stage, StoreKind, Value,
};

pub(super) struct LowerOwnership;

impl Pass for LowerOwnership {
    fn name(&self) -> &str {
        "lower-ownership"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn output_form(&self, input: Form) -> Form {
        if input == Form::Ownership { Form::Lowered } else { input }
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        // What a raw `assign` releases is not known yet.
        if module.stage == Stage::Raw {
            return Ok(false);
        }
        Ok(for_each_body(module, |subject| {
            let original = subject.original;
            if !original.has_ownership {
                return;
            }
            let mut rewriter = subject.rewrite();
            rewriter.body.has_ownership = false;
            for &block in original.blocks() {
                for &param in original.params(block) {
                    rewriter.body.set_declared_ownership(param, Ownership::None);
                }
            }
            original.all_insts().for_each(|inst| lower(original, &mut rewriter, inst));
            rewriter.finish();
        }))
    }
}

fn lower(original: &Body, rewriter: &mut Rewriter, inst: Inst) {
    let (data, result) = (&original[inst], original.result(inst));
    let types = &rewriter.decls.types;
    let counted = |value: Value| {
        if types.is_reference(original.ty(value)) { Counted::Reference } else { Counted::Value }
    };
    match (&data.op, data.args.as_slice(), result) {
        (Op::CopyValue, &[value], Some(copy)) => {
            rewriter.before(inst).inst(Op::Retain(counted(value)), &[value]);
            dissolve(rewriter, inst, copy, value);
        }
        (Op::DestroyValue, &[value], _) => rewriter.body[inst].op = Op::Release(counted(value)),
        (Op::MoveValue { .. } | Op::BeginBorrow { .. }, &[value], Some(result)) => {
            dissolve(rewriter, inst, result, value);
        }
        (Op::EndBorrow | Op::EndLifetime | Op::ExtendLifetime, ..) => rewriter.remove(inst),
        (Op::Load(_) | Op::LoadBorrow, _, Some(loaded)) => {
            rewriter.body[inst].op = Op::Load(LoadKind::Plain);
            if data.op == Op::Load(LoadKind::Copy) {
                rewriter.after(inst).inst(Op::Retain(counted(loaded)), &[loaded]);
            }
        }
        (Op::Store(kind), &[value, address], _) => {
            rewriter.body[inst].op = Op::Store(StoreKind::Plain);
            // The old value goes only once the new one is in place: they may be the same object.
            if *kind == StoreKind::Assign {
                let old = rewriter.before(inst).value(Op::Load(LoadKind::Plain), &[address]);
                rewriter.after(inst).inst(Op::Release(counted(value)), &[old]);
            }
        }
        (Op::StoreBorrow, &[value, address], Some(filled)) => {
            rewriter.before(inst).inst(Op::Store(StoreKind::Plain), &[value, address]);
            dissolve(rewriter, inst, filled, address);
        }
        (Op::Destructure, &[whole], _) => {
            for (index, part) in data.results().enumerate() {
                let extracted = rewriter.before(inst).value(Op::Extract(index as u32), &[whole]);
                rewriter.replace(part, extracted);
            }
            rewriter.remove(inst);
        }
        // Only ownership form hands the enum on to the default block.
        (Op::SwitchEnum(switch), &[value], _) => {
            if let Some((block, &[param])) =
                switch.default().map(|block| (block, original.params(block)))
            {
                rewriter.body.remove_param(block, 0);
                rewriter.replace(param, value);
            }
        }
        // Nor does a failed cast hand on its operand.
        (&Op::CheckedCastBr([_, failed]), &[value], _) => {
            rewriter.body.remove_param(failed, 0);
            rewriter.replace(original.params(failed)[0], value);
        }
        _ => {}
    }
}

/// Removes an instruction whose result is just `value`.
fn dissolve(rewriter: &mut Rewriter, inst: Inst, result: Value, value: Value) {
    rewriter.remove(inst);
    rewriter.replace(result, value);
}
