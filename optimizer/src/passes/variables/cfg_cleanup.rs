//! `cfg-cleanup`: removes unreachable blocks, and the block arguments that then receive one value.

use crate::util::{Subject, for_each_body};
use crate::{Diagnostic, Pass};
use outlive_ir::{Block, Body, Cfg, Contract, Form, Module, Op, Ownership, Value};

crate::planted::bugs! {
    reference: "mem_pass.cpp", passes: ["cfg-cleanup"];
    LIVE_EDGE_DROPPED "back-edge-argument-dropped": "a back edge counts as unreachable",
}

pub(super) struct CfgCleanup;

impl Pass for CfgCleanup {
    fn name(&self) -> &str {
        "cfg-cleanup"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn forms(&self) -> &[Form] {
        super::FORMS
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(for_each_body(module, clean_up))
    }
}

fn clean_up(subject: &mut Subject) {
    let body = subject.original;
    let cfg = body.cfg();
    if cfg.reverse_postorder().len() < body.blocks().len() {
        remove_unreachable(subject.edit(), cfg);
    }
    let mut replaced = Vec::new();
    for &block in &cfg.reverse_postorder()[1..] {
        for index in (0..body.params(block).len()).rev() {
            replaced.extend(
                only_incoming(subject.body(), cfg, block, index).map(|v| (block, index, v)),
            );
        }
    }
    if replaced.is_empty() {
        return;
    }
    let mut rewriter = subject.rewrite();
    for (block, index, value) in replaced {
        rewriter.replace(body.params(block)[index], value);
        rewriter.body.remove_param(block, index);
        for &from in cfg.predecessors(block) {
            if let Some(branch) = rewriter.body.terminator(from) {
                rewriter.body[branch].args.remove(index);
            }
        }
    }
    rewriter.finish();
}

/// Removes the blocks, and with their branches the arguments that they passed. Whatever still
/// names one of their values gets the `undef` of its type.
fn remove_unreachable(body: &mut Body, cfg: &Cfg) {
    let kept = body.blocks().iter().copied().filter(|&block| cfg.is_reachable(block)).collect();
    let is_lost = |body: &Body, value| body.def_block(value).is_some_and(|b| !cfg.is_reachable(b));
    for &block in cfg.reverse_postorder() {
        for position in 0..body.insts(block).len() {
            let inst = body.insts(block)[position];
            for index in 0..body[inst].args.len() {
                let operand = body[inst].args[index];
                if is_lost(body, operand) {
                    body[inst].args[index] = body.undef(body.ty(operand));
                }
            }
        }
    }
    body.set_blocks(kept);
}

/// The one value, beside itself, that an argument without ownership receives from reachable blocks.
fn only_incoming(body: &Body, cfg: &Cfg, block: Block, index: usize) -> Option<Value> {
    let argument = body.params(block)[index];
    (body.declared_ownership(argument) == Ownership::None).then_some(())?;
    let mut only = None;
    for &from in cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)) {
        if LIVE_EDGE_DROPPED.is_active() && cfg.rank(from) >= cfg.rank(block) {
            continue;
        }
        let branch = body.terminator(from).filter(|&inst| matches!(body[inst].op, Op::Br(_)))?;
        let incoming = body[branch].args[index];
        if incoming != argument && *only.get_or_insert(incoming) != incoming {
            return None;
        }
    }
    only
}

#[cfg(test)]
mod tests {
    use super::*;
    use outlive_ir::text::parse;
    use outlive_ir::verify::verify_module;

    /// The verifier rejects such input, but a pass that has just cut an edge can leave it behind.
    #[test]
    fn values_of_removed_blocks_become_one_undef() {
        let mut module = parse(
            r#"sil @f : $@convention(thin) () -> Builtin.Int64 {
            bb0:
              br bb2
            bb1:
              %a = integer_literal $Builtin.Int64, 1
              %b = integer_literal $Builtin.Int64, 2
              br bb2
            bb2:
              %sum = builtin "add_Int64"(%a : $Builtin.Int64, %b : $Builtin.Int64) : $Builtin.Int64
              return %sum
            }"#,
        )
        .unwrap();
        assert_eq!(CfgCleanup.run(&mut module), Ok(true));
        assert_eq!(verify_module(&module), Ok(()));
        let (_, body) = module.bodies().next().unwrap();
        let sum = body.insts(body.blocks()[1])[0];
        assert_eq!(body[sum].args[..], [body.undefs()[0]; 2]);
    }
}
