//! Edits to whole functions and their signatures.

use super::edits::body_mut;
use super::erase::{Erasure, insert_before, release_before};
use outlive_ir::{
    Body, Convention, Definition, Effects, FuncId, Inst, Module, Op, ResultConvention, Signature,
    Type,
};
use outlive_targets::Conventions;

/// The entry function's name, and those of the defined functions that it does not reference. A
/// compiler may crash on one of those, so they are removed only by an edit of their own.
pub(super) fn roots(module: &Module, entry: FuncId) -> Vec<&str> {
    let reachable = module.reachable_from(entry);
    let defined = module.bodies().map(|(id, _)| id).filter(|id| !reachable.contains(id));
    defined.chain([entry]).map(|id| module.functions[id].name.as_str()).collect()
}

/// `module` without the functions that no defined function among `roots` references.
pub(super) fn keep_reachable(module: Module, roots: &[&str]) -> Module {
    let roots =
        module.bodies().filter(|(id, _)| roots.contains(&module.functions[*id].name.as_str()));
    let mut kept: Vec<FuncId> = roots.flat_map(|(id, _)| module.reachable_from(id)).collect();
    kept.sort_unstable();
    kept.dedup();
    if kept.len() == module.functions.len() {
        return module;
    }
    let mut pruned = module.clone();
    pruned.functions.clear();
    for &old in &kept {
        let id = pruned.add(module.functions[old].clone());
        let Some(body) = module.functions[old].body().and(body_mut(&mut pruned, id)) else {
            continue;
        };
        for inst in body.all_insts().collect::<Vec<_>>() {
            if let Op::FunctionRef(callee) = &mut body[inst].op {
                *callee = FuncId::from_u32(kept.partition_point(|other| other < callee) as u32);
            }
        }
    }
    pruned
}

/// Gives `successor` the name of the entry function, which goes.
pub(super) fn make_entry(module: &mut Module, entry: FuncId, successor: FuncId) {
    let name = module.functions[entry].name.clone();
    module.function_mut(entry).name =
        std::mem::replace(&mut module.function_mut(successor).name, name);
    drop_body(module, entry);
}

pub(super) fn drop_body(module: &mut Module, function: FuncId) {
    module.function_mut(function).definition = Definition::External;
}

/// Every direct call of `callee`, with the function that it is in.
fn calls(module: &Module, callee: FuncId) -> Vec<(FuncId, Inst)> {
    let in_body = module.bodies().flat_map(|(id, body)| {
        body.all_insts()
            .filter(move |&inst| body.callee(inst) == Some(callee))
            .map(move |call| (id, call))
    });
    in_body.collect()
}

/// Changes a function's signature, and the type of every reference to it.
fn set_signature(module: &mut Module, function: FuncId, signature: Signature) {
    let references = module.bodies().flat_map(|(id, body)| {
        let references =
            body.all_insts().filter(move |&inst| body[inst].op == Op::FunctionRef(function));
        references.filter_map(move |inst| Some((id, body.result(inst)?)))
    });
    for (id, reference) in references.collect::<Vec<_>>() {
        let known = module.types().find(&signature.spelling(module.types()));
        let ty = known.unwrap_or_else(|| module.decls_mut().types.function(signature.clone()));
        if let Some(body) = body_mut(module, id) {
            body.set_type(reference, ty);
        }
    }
    module.function_mut(function).signature = signature;
}

pub(super) fn drop_param(module: &mut Module, function: FuncId, index: usize) -> Option<()> {
    if let Some(body) = module.functions[function].body() {
        Erasure::of_value(body.params(body.entry())[index]).apply(module, function)?;
        let body = body_mut(module, function)?;
        body.remove_param(body.entry(), index);
    }
    let (decls, mut signature) =
        (module.decls.clone(), module.functions[function].signature.clone());
    let convention = signature.params.remove(index).convention;
    for (caller, call) in calls(module, function) {
        let body = body_mut(module, caller)?;
        let argument = body[call].args.remove(index + 1);
        if matches!(convention, Convention::Owned | Convention::In) {
            release_before(&decls.types, body, call, argument);
        }
    }
    if let Effects::Listed { params, .. } = &mut module.function_mut(function).effects
        && index < params.len()
    {
        params.remove(index);
    }
    set_signature(module, function, signature);
    Some(())
}

/// Makes a function return `()`, and removes what used its result.
pub(super) fn drop_result(module: &mut Module, function: FuncId) -> Option<()> {
    let (decls, mut signature) =
        (module.decls.clone(), module.functions[function].signature.clone());
    let owned = signature.result_convention == ResultConvention::Owned
        && Conventions::of(module).has_release_instruction;
    (signature.result, signature.result_convention) = (Type::UNIT, ResultConvention::Owned);
    let throws = |body: &Body| body.all_insts().any(|inst| body[inst].op == Op::Throw);
    if module.functions[function].body().is_some_and(|body| !throws(body)) {
        signature.error = None;
    }
    set_signature(module, function, signature);
    if let Some(body) = module.function_mut(function).body_mut() {
        for exit in body.all_insts().filter(|&inst| body[inst].op == Op::Return).collect::<Vec<_>>()
        {
            if owned {
                release_before(&decls.types, body, exit, body[exit].args[0]);
            }
            let unit = insert_before(body, exit, Op::Aggregate, &[], &[Type::UNIT]);
            body[exit].args[0] = body.result(unit)?;
        }
    }
    for (caller, call) in calls(module, function) {
        // The result's users go with a stand-in for it, so that the call itself stays.
        let body = body_mut(module, caller)?;
        let Some(result) = body
            .result(call)
            .filter(|&result| body.block_of(call).is_some() && body.ty(result) != Type::UNIT)
        else {
            continue;
        };
        let stand_in = insert_before(body, call, Op::Aggregate, &[], &[body.ty(result)]);
        let stand_in = body.result(stand_in)?;
        body.replace_uses(result, stand_in);
        body.set_type(result, Type::UNIT);
        Erasure::of_value(stand_in).apply(module, caller)?;
    }
    Some(())
}
