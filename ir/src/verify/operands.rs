//! Whether each operand has an ownership that its user accepts.

use super::survey::{Operand, Survey};
use super::{Checked, Context, Violation, require, slot};
use crate::ownership::use_by;
use crate::{
    Convention, Inst, InstData, Op, OperandUse, Ownership, ResultConvention, StoreKind, Value,
    ValueDef,
};

/// The guaranteed block arguments that continue a borrow scope, rather than forward a value that
/// some other scope keeps alive. They are those that are ended, directly or after further branches.
pub(super) struct Reborrows(Vec<bool>);

impl Reborrows {
    pub(super) fn new(cx: &Context, survey: &Survey) -> Reborrows {
        let body = cx.body;
        let mut reborrows = Reborrows(Vec::new());
        let is_candidate = |&value: &Value| survey.ownership(value) == Ownership::Guaranteed;
        if !survey.has_guaranteed_phi {
            return reborrows;
        }
        reborrows.0.resize(body.value_slots(), false);
        let ends = cx.body.all_insts().filter(|&inst| matches!(body[inst].op, Op::EndBorrow));
        let mut work: Vec<Value> = ends.map(|inst| body[inst].args[0]).collect();
        while let Some(value) = work.pop() {
            let ValueDef::Param(block) = body.def(value) else {
                continue;
            };
            if !is_candidate(&value) || reborrows.contains(value) {
                continue;
            }
            let index = body.params(block).iter().position(|&param| param == value);
            for branch in cx.cfg.predecessors(block).iter().filter_map(|&b| body.terminator(b)) {
                if let (Op::Br(_), Some(index)) = (&body[branch].op, index) {
                    reborrows.0[slot(value)] = true;
                    work.push(body[branch].args[index]);
                }
            }
        }
        reborrows
    }

    pub(super) fn contains(&self, value: Value) -> bool {
        self.0.get(slot(value)) == Some(&true)
    }

    /// Whether `value` opens a borrow scope that the function must end.
    pub(super) fn opens_scope(&self, cx: &Context, value: Value) -> bool {
        match cx.def_op(value) {
            Some(op) => matches!(op, Op::BeginBorrow { .. } | Op::LoadBorrow | Op::StoreBorrow),
            None => self.contains(value),
        }
    }
}

/// [`use_by`], refined by what only the enclosing function knows.
#[inline]
pub(super) fn use_in_function(cx: &Context, data: &InstData, index: usize) -> OperandUse {
    let unowned_result = cx.function.signature.result_convention == ResultConvention::Unowned;
    if unowned_result && matches!(data.op, Op::Return) {
        return OperandUse::Instant;
    }
    use_by(cx.types, cx.body, data, index)
}

pub(super) fn check(cx: &Context, survey: &Survey, reborrows: &Reborrows) -> Checked {
    let mut forwarded = None;
    for &Operand { value, inst, index, role, .. } in &survey.operands {
        let ownership = survey.ownership(value);
        if ownership == Ownership::None {
            continue;
        }
        if let Some(message) = objection(cx, reborrows, inst, index as usize, role, ownership) {
            return Err(Violation::about(value, inst, "ownership", message));
        }
        if role == OperandUse::Forward {
            let earlier = forwarded.replace((inst, ownership));
            let same = earlier.is_none_or(|(user, other)| user != inst || other == ownership);
            require(same, inst, "ownership", "the operands differ in ownership")?;
            check_payloads(cx, inst, ownership)?;
        }
    }
    let forks = cx.body.blocks().iter().filter(|&&block| cx.cfg.successors(block).len() == 2);
    let terminators = forks.filter_map(|&block| cx.body.terminator(block));
    let mut calls = terminators.filter(|&inst| matches!(cx.body[inst].op, Op::TryApply(_)));
    calls.try_for_each(|call| check_call_results(cx, call))
}

/// Why the operand at `index` of `inst` may not have this ownership.
fn objection(
    cx: &Context,
    reborrows: &Reborrows,
    inst: Inst,
    index: usize,
    role: OperandUse,
    ownership: Ownership,
) -> Option<&'static str> {
    let (body, data) = (cx.body, &cx.body[inst]);
    let unless = |holds: bool, message| (!holds).then_some(message);
    let guaranteed = ownership == Ownership::Guaranteed;
    let ends_scope = || {
        let opens = guaranteed && reborrows.opens_scope(cx, data.args[index]);
        unless(opens, "the operand does not open a borrow scope, so it cannot end one")
    };
    let kept_alive = || unless(ownership != Ownership::Unowned, "an unowned operand needs a copy");
    match (role, &data.op) {
        (_, Op::Store(StoreKind::Trivial)) => Some("a [trivial] store takes no counted value"),
        (OperandUse::Consume, _) => {
            unless(ownership == Ownership::Owned, "the operand is consumed, but is not owned")
        }
        (OperandUse::EndBorrow, _) => ends_scope(),
        (OperandUse::GuaranteedPhi, Op::Br(to)) if reborrows.contains(body.params(*to)[index]) => {
            ends_scope()
        }
        (OperandUse::Borrow, _) | (_, Op::ProjectBox) => kept_alive(),
        (OperandUse::Project | OperandUse::InteriorPointer | OperandUse::GuaranteedPhi, _) => {
            unless(guaranteed, "the operand must be borrowed")
        }
        (OperandUse::Instant, Op::Br(to)) => {
            let unowned = body.declared_ownership(body.params(*to)[index]) == Ownership::Unowned;
            unless(unowned, "the destination's argument has no ownership, but the operand has")
        }
        (OperandUse::Instant, Op::Apply | Op::TryApply(_)) if index == 0 => kept_alive(),
        (OperandUse::Instant, Op::Apply | Op::TryApply(_)) => {
            let param = cx.types.signature(body.ty(data.args[0]))?.params.get(index - 1)?;
            if param.convention == Convention::Guaranteed { kept_alive() } else { None }
        }
        _ => None,
    }
}

fn check_call_results(cx: &Context, call: Inst) -> Checked {
    let callee = cx.types.signature(cx.body.ty(cx.body[call].args[0]));
    if callee.is_some_and(|callee| callee.result_convention == ResultConvention::Unowned) {
        return Ok(());
    }
    let mut results = cx.body[call].op.successors().iter().flat_map(|&block| cx.body.params(block));
    let owned = results.all(|&result| {
        cx.types.is_trivial(cx.body.ty(result))
            || cx.body.declared_ownership(result) == Ownership::Owned
    });
    require(owned, call, "ownership", "the result or the error is not taken as owned")
}

fn check_payloads(cx: &Context, switch: Inst, ownership: Ownership) -> Checked {
    let body = cx.body;
    let mut payloads = body[switch].op.successors().iter().flat_map(|&block| body.params(block));
    let forwards = payloads.all(|&payload| {
        cx.types.is_trivial(body.ty(payload)) || body.declared_ownership(payload) == ownership
    });
    require(forwards, switch, "ownership", "a payload's ownership differs from the operand's")
}
