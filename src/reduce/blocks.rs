//! Edits to control flow.

use super::edits::body_mut;
use super::erase::{Erasure, insert_before, release_before};
use outlive_ir::{Block, Body, Convention, FuncId, Inst, Module, Op, Ownership, Type, Value};
use rustc_hash::FxHashMap;

pub(super) fn unreachable(body: &Body) -> Vec<Block> {
    let cfg = body.cfg();
    body.blocks().iter().copied().filter(|&block| !cfg.is_reachable(block)).collect()
}

/// Removes unreachable blocks, and the unreachable ones that branch to them.
pub(super) fn drop_blocks(body: &mut Body, dropped: &[Block]) {
    let cfg = body.cfg();
    let mut dropped = dropped.to_vec();
    let mut next = 0;
    while let Some(&block) = dropped.get(next) {
        next += 1;
        for &from in cfg.predecessors(block) {
            if !dropped.contains(&from) {
                dropped.push(from);
            }
        }
    }
    body.set_blocks(
        body.blocks().iter().copied().filter(|block| !dropped.contains(block)).collect(),
    );
}

/// Turns a terminator into a branch to its successor number `way`.
pub(super) fn fold(
    module: &mut Module,
    function: FuncId,
    terminator: Inst,
    way: usize,
) -> Option<()> {
    let decls = module.decls.clone();
    let body = module.functions[function].body()?;
    if body.block_of(terminator).is_none() {
        return Some(());
    }
    // Without the call there is nothing to hand to the block.
    if let Op::TryApply(targets) = body[terminator].op
        && let Some(&outcome) = body.params(targets[way]).first()
    {
        Erasure::of_value(outcome).apply(module, function)?;
    }
    let body = body_mut(module, function)?;
    // Blocks that were unreachable already may be what the fault needs.
    let spared = unreachable(body);
    let old = body[terminator].clone();
    let target = *old.op.successors().get(way)?;
    let mut args = Vec::new();
    match (&old.op, body.params(target).first().map(|&param| body.ty(param))) {
        (Op::SwitchEnum(_), Some(ty)) if ty == body.ty(old.args[0]) => args.push(old.args[0]),
        (Op::SwitchEnum(switch), Some(ty)) => {
            let payload = Op::EnumData(switch.cases().nth(way)?.0);
            let payload = insert_before(body, terminator, payload, &old.args, &[ty]);
            args.extend(body.result(payload));
        }
        (Op::SwitchEnum(_) | Op::CheckedCastBr(_), None) if body.has_ownership => {
            release_before(&decls.types, body, terminator, old.args[0]);
        }
        (Op::CheckedCastBr(_), Some(ty)) if ty == body.ty(old.args[0]) => args.push(old.args[0]),
        (Op::CheckedCastBr(_), Some(ty)) => {
            let cast = insert_before(body, terminator, Op::RefCast, &old.args, &[ty]);
            args.extend(body.result(cast));
        }
        (Op::TryApply(_), None) => {
            let params = &decls.types.signature(body.ty(old.args[0]))?.params;
            for (param, &argument) in params.iter().zip(&old.args[1..]) {
                if matches!(param.convention, Convention::Owned | Convention::In) {
                    release_before(&decls.types, body, terminator, argument);
                }
            }
        }
        (_, None) => {}
        (_, Some(_)) => return None,
    }
    body[terminator].op = Op::Br(target);
    body[terminator].args = args.into();
    let mut cut_off = unreachable(body);
    cut_off.retain(|block| !spared.contains(block));
    drop_blocks(body, &cut_off);

    let is_used = |value: Value| body.all_insts().any(|inst| body[inst].args.contains(&value));
    let idle =
        old.args.iter().filter(|&&value| !is_used(value)).filter_map(|&value| body.def_inst(value));
    let idle: Vec<Inst> =
        idle.filter(|&def| body.block_of(def).is_some() && body[def].op.is_pure()).collect();
    Erasure::of(&idle).apply(module, function)
}

/// Removes the `br` that ends `block`, if its target can move in or its predecessors can skip it.
pub(super) fn join(body: &mut Body, block: Block) {
    let Some(branch) = body.terminator(block) else { return };
    let Op::Br(target) = body[branch].op else { return };
    let cfg = body.cfg();
    if target == block {
        return;
    }
    if cfg.predecessors(target).len() == 1 {
        for (param, arg) in body.params(target).to_vec().into_iter().zip(body[branch].args.clone())
        {
            body.replace_uses(param, arg);
        }
        body.remove(branch);
        let insts = [body.insts(block), body.insts(target)].concat();
        body.set_insts(block, insts);
        body.set_blocks(body.blocks().iter().copied().filter(|&other| other != target).collect());
    } else if block != body.entry() && body.insts(block).len() == 1 && body.params(block).is_empty()
    {
        let sources: Vec<Inst> =
            cfg.predecessors(block).iter().filter_map(|&from| body.terminator(from)).collect();
        let args = body[branch].args.clone();
        // Ownership form has no critical edges, and only `br` passes arguments.
        let is_plain = |&source: &Inst| matches!(body[source].op, Op::Br(_));
        if !sources.iter().all(is_plain) && (body.has_ownership || !args.is_empty()) {
            return;
        }
        for source in sources {
            if matches!(body[source].op, Op::Br(_)) {
                body[source].args = args.clone();
            }
            let ways = body[source].op.successors_mut().iter_mut();
            ways.filter(|way| **way == block).for_each(|way| *way = target);
        }
        body.set_blocks(body.blocks().iter().copied().filter(|&other| other != block).collect());
    }
}

/// Replaces a call by the callee's body.
pub(super) fn inline(module: &mut Module, function: FuncId, call: Inst) -> Option<()> {
    let decls = module.decls.clone();
    let callee = module.functions[module.functions[function].body()?.callee(call)?].clone();
    let (source, body) = (callee.body()?, body_mut(module, function)?);
    let (head, index) = body.position(call)?;
    let (result, operands) = (body.result(call)?, body[call].args.clone());

    let blocks: FxHashMap<Block, Block> =
        source.blocks().iter().map(|&old| (old, body.add_block())).collect();
    let tail = body.add_block();
    let mut values: FxHashMap<Value, Value> = FxHashMap::default();
    values.extend(source.params(source.entry()).iter().copied().zip(operands[1..].iter().copied()));
    values.extend(source.undefs().iter().map(|&old| (old, body.undef(source.ty(old)))));
    let mut copies = Vec::new();
    for &old in source.blocks() {
        for &param in source.params(old).iter().filter(|_| old != source.entry()) {
            values.insert(
                param,
                body.add_param(blocks[&old], source.ty(param), source.declared_ownership(param)),
            );
        }
        for (position, &inst) in source.insts(old).iter().enumerate() {
            let mut op = source[inst].op.clone();
            op.successors_mut().iter_mut().for_each(|way| *way = blocks[way]);
            let op = if op == Op::Return { Op::Br(tail) } else { op };
            let types: Vec<Type> = source[inst].results().map(|value| source.ty(value)).collect();
            let copy = body.create(op, &source[inst].args, &types);
            body.insert(blocks[&old], position, copy);
            values.extend(source[inst].results().zip(body[copy].results()));
            copies.push(copy);
        }
    }
    for copy in copies {
        body[copy].args =
            body[copy].args.iter().map(|arg| values.get(arg).copied()).collect::<Option<_>>()?;
    }

    let owned = body.has_ownership && !decls.types.is_trivial(body.ty(result));
    let returned = body.add_param(
        tail,
        body.ty(result),
        if owned { Ownership::Owned } else { Ownership::None },
    );
    body.set_insts(tail, body.insts(head)[index + 1..].to_vec());
    let enter = body.create(Op::Br(blocks[&source.entry()]), &[], &[]);
    body.set_insts(head, [&body.insts(head)[..index], &[enter]].concat());
    body.replace_uses(result, returned);
    let exits: Vec<Block> = body.cfg().predecessors(tail).to_vec();
    let unused = !body.all_insts().any(|inst| body[inst].args.contains(&operands[0]));
    if let Some(reference) = body.def_inst(operands[0]).filter(|_| unused) {
        body.remove(reference);
    }
    exits.into_iter().chain([head]).for_each(|block| join(body, block));
    Some(())
}
