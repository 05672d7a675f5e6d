//! The rules that concern one instruction: its types, and the stages and forms that allow it.

use super::{Checked, Context, Violation, require};
use crate::typing::{Results, infer_results};
use crate::{
    AccessKind, Block, Enforcement, FuncId, Inst, InstData, LoadKind, Op, Ownership, Stage,
    StoreKind, Switch, Type, TypeKind, Value, ValueDef,
};
use smallvec::SmallVec;

/// Checks an instruction whose operands have these types.
#[inline(always)]
pub(super) fn check(cx: &Context, inst: Inst, data: &InstData, operands: &[Type]) -> Checked {
    let body = cx.body;
    let declared = data.results().next().map(|result| body.ty(result));
    let fits = match infer_results(&cx.module.decls, &data.op, operands, declared) {
        Err(error) => return Err(Violation::new(inst, "type", &error.to_string())),
        Ok(Results::None) => declared.is_none(),
        Ok(Results::One(ty)) => data.results().len() == 1 && declared == Some(ty),
        Ok(several) => data.results().map(|result| body.ty(result)).eq(several.types(cx.types)),
    };
    require(fits, inst, "type", "the results do not have the instruction's types")?;
    check_form(cx, inst, &data.op)?;
    check_surroundings(cx, inst, data, operands)
}

pub(super) fn check_entry(cx: &Context) -> Checked {
    let (body, params) = (cx.body, &cx.function.signature.params);
    let args = body.params(body.entry());
    if !args.iter().map(|&arg| body.ty(arg)).eq(params.iter().map(|param| param.ty)) {
        let message = "the entry block's arguments differ from the function's parameters";
        return Err(Violation::new(None, "signature", message));
    }
    let agree = |(&arg, param): (&Value, &crate::Param)| {
        body.declared_ownership(arg) == param.ownership(cx.types)
    };
    if body.has_ownership && !args.iter().zip(params).all(agree) {
        let message = "an argument's ownership differs from its parameter's convention";
        return Err(Violation::new(None, "signature", message));
    }
    Ok(())
}

#[inline]
pub(super) fn check_param(cx: &Context, block: Block, param: Value) -> Checked {
    let (body, ty) = (cx.body, cx.body.ty(param));
    let fault = |rule, message| Err(Violation::new(cx.first_inst(block), rule, message));
    if ty.is_address() && cx.is_swift() && block != body.entry() {
        return fault("address-argument", "a block argument is an address");
    }
    let has_owner = body.declared_ownership(param) != Ownership::None;
    if has_owner & cx.types.is_trivial(ty) & body.has_ownership {
        return fault("ownership", "a trivial block argument has an ownership");
    }
    Ok(())
}

#[inline]
fn check_form(cx: &Context, inst: Inst, op: &Op) -> Checked {
    let needs_ownership = match op {
        Op::Load(LoadKind::Plain) | Op::Store(StoreKind::Plain) => Some(false),
        Op::Retain(_) | Op::Release(_) => Some(false),
        Op::Load(_) | Op::Store(_) | Op::LoadBorrow | Op::BeginBorrow { .. } | Op::EndBorrow => {
            Some(true)
        }
        Op::CopyValue | Op::DestroyValue | Op::EndLifetime | Op::ExtendLifetime => Some(true),
        _ => None,
    };
    if needs_ownership == Some(!cx.body.has_ownership) {
        let message = match cx.body.has_ownership {
            true => "the instruction is not allowed in an [ossa] function",
            false => "the instruction is allowed only in an [ossa] function",
        };
        return Err(Violation::new(inst, "form", message));
    }
    let needs_raw = matches!(
        op,
        Op::Assign
            | Op::MarkUninitialized(_)
            | Op::BeginAccess { enforcement: Enforcement::Unknown, .. }
    );
    let allowed = !needs_raw || cx.module.stage == Stage::Raw;
    require(allowed, inst, "stage", "the instruction is allowed only in the raw stage")
}

/// What [`infer_results`] leaves out because it depends on the function or the module.
#[inline]
fn check_surroundings(cx: &Context, inst: Inst, data: &InstData, operands: &[Type]) -> Checked {
    let body = cx.body;
    let operand_is = |index: usize, fits: fn(&Op) -> bool, message| {
        let arg = data.args[index];
        let holds = cx.def_op(arg).is_some_and(fits) || body.def(arg) == ValueDef::Undef;
        require(holds, inst, "operand", message)
    };
    let is_slot = |op: &Op| matches!(op, Op::AllocStack { .. });
    match &data.op {
        Op::FunctionRef(callee) => check_function_ref(cx, inst, *callee),
        Op::DeallocStack => operand_is(0, is_slot, "the operand is not an `alloc_stack`"),
        Op::StoreBorrow => operand_is(1, is_slot, "the destination is not an `alloc_stack`"),
        Op::EndAccess => {
            let is_access = |op: &Op| matches!(op, Op::BeginAccess { .. });
            operand_is(0, is_access, "the operand is not a `begin_access`")
        }
        Op::EndBorrow if operands[0].is_address() => {
            operand_is(0, |op| *op == Op::StoreBorrow, "the address is not a `store_borrow`")
        }
        Op::BeginAccess { kind: AccessKind::Init, enforcement } => {
            let message = "an [init] access must be [static]";
            require(*enforcement == Enforcement::Static, inst, "access", message)
        }
        Op::BeginBorrow { lexical: true } if *cx.types.kind(operands[0]) == TypeKind::Box => {
            let message = "a lexical borrow of a box must be of an `alloc_box` or an argument";
            require(is_variable_box(cx, inst), inst, "operand", message)
        }
        Op::EndLifetime => {
            require(!cx.types.is_trivial(operands[0]), inst, "type", "the operand is trivial")
        }
        Op::Return => {
            let fits = operands[0] == cx.function.signature.result;
            require(fits, inst, "type", "the operand differs from the function's result type")
        }
        Op::Throw => {
            let fits = Some(operands[0]) == cx.function.signature.error;
            require(fits, inst, "type", "the operand differs from the function's error type")
        }
        Op::TryApply([normal, error]) => {
            let fits = cx.types.signature(operands[0]).is_some_and(|callee| {
                takes(cx, *normal, Some(callee.result)) && takes(cx, *error, callee.error)
            });
            require(fits, inst, "type", "the destinations do not take the result and the error")
        }
        Op::CheckedCastBr([success, failure]) => {
            let is_cast =
                matches!(body.params(*success), &[cast] if cx.types.is_reference(body.ty(cast)));
            let fits = is_cast && takes(cx, *failure, body.has_ownership.then_some(operands[0]));
            require(fits, inst, "type", "the destinations do not take the cast and the original")
        }
        Op::Br(target) => {
            let params = body.params(*target).iter().map(|&param| body.ty(param));
            let fits = params.eq(operands.iter().copied());
            require(fits, inst, "type", "the operands differ from the destination's arguments")
        }
        Op::CondBr(_) | Op::SwitchValue(_) => {
            let plain = data.op.successors().iter().all(|&to| body.params(to).is_empty());
            require(plain, inst, "type", "a destination takes arguments")?;
            // Swift's verifier compares the operands, and leaves equal literals to crash LLVM.
            let cases = data.args[1..].iter().map(|&case| match cx.def_op(case) {
                Some(&Op::IntegerLiteral(literal)) => Ok(literal),
                _ => Err(case),
            });
            let literal = !cx.is_swift() || cases.clone().all(|case| case.is_ok());
            require(literal, inst, "cases", "a case is not an `integer_literal`")?;
            require(all_distinct(cases), inst, "cases", "a case is listed twice")
        }
        Op::SwitchEnum(switch) => check_switch(cx, inst, switch, operands[0]),
        Op::SelectEnum(cases) => {
            let has_default = operands.len() - 1 > cases.len();
            check_cases(cx, inst, operands[0], cases.iter().copied(), has_default)
        }
        _ => Ok(()),
    }
}

/// Whether `block` has one argument, of type `ty`, or else none.
fn takes(cx: &Context, block: Block, ty: Option<Type>) -> bool {
    cx.body.params(block).iter().map(|&param| cx.body.ty(param)).eq(ty)
}

fn is_variable_box(cx: &Context, borrow: Inst) -> bool {
    let body = cx.body;
    // Only dominance keeps the walk from going round in circles.
    if !body.block_of(borrow).is_some_and(|block| cx.cfg.is_reachable(block)) {
        return true;
    }
    let mut value = body[borrow].args[0];
    loop {
        let Some(def) = body.def_inst(value) else {
            return body.def(value) == ValueDef::Param(body.entry());
        };
        match (&body[def].op, body[def].args.first()) {
            (Op::BeginBorrow { .. } | Op::CopyValue | Op::MarkUninitialized(_), Some(&source)) => {
                value = source;
            }
            (op, _) => return *op == Op::AllocBox,
        }
    }
}

fn check_function_ref(cx: &Context, inst: Inst, callee: FuncId) -> Checked {
    let Some(callee) = cx.module.functions.get(callee) else {
        return Err(Violation::new(inst, "operand", "the module has no such function"));
    };
    let signature = cx.body.result(inst).and_then(|result| cx.types.signature(cx.body.ty(result)));
    let fits = signature.is_some_and(|ours| ours.is_spelled_like(&callee.signature, cx.types));
    require(fits, inst, "type", "the type differs from that of the function")
}

fn check_switch(cx: &Context, inst: Inst, switch: &Switch, ty: Type) -> Checked {
    let body = cx.body;
    check_cases(cx, inst, ty, switch.cases().map(|(case, _)| case), switch.default().is_some())?;
    for (case, block) in switch.cases() {
        let case = &cx.types.members(ty)[case as usize];
        let ignores_payload = !body.has_ownership && takes(cx, block, None);
        let fits = ignores_payload || takes(cx, block, case.has_payload.then_some(case.ty));
        require(fits, inst, "type", "a destination's arguments differ from its case's payload")?;
    }
    let fits =
        switch.default().is_none_or(|block| takes(cx, block, body.has_ownership.then_some(ty)));
    let message = "the default block takes the enum in an [ossa] function, and nothing otherwise";
    require(fits, inst, "type", message)
}

fn check_cases(
    cx: &Context,
    inst: Inst,
    ty: Type,
    cases: impl Iterator<Item = u32>,
    has_default: bool,
) -> Checked {
    let mut listed = 0;
    let distinct = all_distinct(cases.inspect(|_| listed += 1));
    require(distinct, inst, "cases", "a case is listed twice")?;
    let covered = has_default || listed == cx.types.members(ty).len();
    require(covered, inst, "cases", "a case is missing, and there is no default")
}

fn all_distinct<T: Ord + Copy>(items: impl Iterator<Item = T>) -> bool {
    let mut items: SmallVec<[T; 8]> = items.collect();
    items.sort_unstable();
    items.windows(2).all(|pair| pair[0] != pair[1])
}
