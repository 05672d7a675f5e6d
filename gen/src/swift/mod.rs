//! Canonical SIL, with ownership or lowered.
//!
//! A function is written front to back, one [statement](profile::Statement) at a time. The
//! [pool] knows what is live, borrowed and initialized; a statement asks it what is allowed and
//! does nothing if nothing is. Both forms come from the same decisions, and differ only in [emit].

mod calls;
mod closures;
mod control;
mod emit;
mod externals;
mod function;
mod integers;
mod loops;
mod memory;
mod places;
mod pool;
mod prelude;
mod profile;
mod references;
mod shapes;
mod values;

use crate::Choices;
use calls::{Callee, Linker};
use function::Context;
use outlive_ir::{Body, Convention, Effects, Function, Module, Op, Signature, Type};
use prelude::Prelude;
use profile::Profile;

thread_local! {
    /// One for each thread, so that threads do not contend for its reference counts.
    static PRELUDE: Prelude = Prelude::new();
}

/// By about how many instructions the last statement of a function exceeds its budget.
const OVERSHOOT: usize = 16;

pub(crate) fn generate(choices: &mut Choices, size: usize, has_ownership: bool) -> Module {
    PRELUDE.with(|prelude| {
        let profile = &Profile::draw(choices, prelude);
        let context = Context { prelude, profile, has_ownership };
        let mut linker = Linker::new(prelude);
        let size = size * choices.between(8, 24) / 16;
        let helpers = profile.helpers * (size / 80).min(4);
        for index in 0..helpers {
            let share = size / 3 / helpers;
            add_helper(choices, context, &mut linker, format!("helper{index}"), share);
        }
        let signature = entry_signature(choices, context);
        let rest = size.saturating_sub(linker.module.instruction_count() + OVERSHOOT);
        let (body, _) = function::generate(choices, context, &mut linker, &signature, rest, true);
        linker.module.add(Function::defined("test", signature, body));
        linker.module
    })
}

fn add_helper(
    choices: &mut Choices,
    context: Context,
    linker: &mut Linker,
    name: String,
    size: usize,
) {
    let externals = &context.prelude.externals;
    let reading = choices.chance(20).then(|| context.profile.for_reading());
    let (model, size, context) = match &reading {
        Some(profile) => (externals.reader(), size.min(10), Context { profile, ..context }),
        None => (context.profile.helper_model(choices, externals), size, context),
    };
    let (model, ty) = &externals.all[model];
    let signature = model.signature.clone();
    let (body, touches) = function::generate(choices, context, linker, &signature, size, false);
    let declares = reading.is_some() && choices.flip();
    let effects = if declares { true_effects(&body) } else { Effects::Unknown };
    let mut function = Function::defined(name, signature, body);
    function.effects = effects;
    let id = linker.module.add(function);
    linker.helpers.push(Callee { id, ty: *ty, touches });
}

/// The strongest promise that a body certainly keeps.
fn true_effects(body: &Body) -> Effects {
    let ops = || body.all_insts().map(|inst| &body[inst].op);
    if ops().any(|op| op.memory_effect().writes || *op == Op::CondFail) {
        Effects::Unknown
    } else if ops().any(|op| op.memory_effect().reads) {
        Effects::ReadOnly
    } else {
        Effects::ReadNone
    }
}

fn entry_signature(choices: &mut Choices, context: Context) -> Signature {
    let Context { prelude, profile, .. } = context;
    let types = &prelude.decls.types;
    let mut params = Vec::with_capacity(8);
    let mut ty = prelude.named.node;
    for _ in 0..choices.between(1, 5) {
        // Arguments of one type can be equal or overlap.
        if choices.chance(60) {
            ty = choices.weighted(&profile.types);
        }
        let convention = choices.weighted(&profile.conventions);
        let fits = !convention.is_indirect() || prelude::is_storable(types, ty);
        params.push(externals::parameter(
            types,
            if fits { convention } else { Convention::Owned },
            ty,
        ));
    }
    params.sort_by_key(|param| param.convention != Convention::Out);
    for _ in 0..choices.between(1, 2) {
        params.push(externals::parameter(types, Convention::Unowned, Type::I64));
    }
    let result = if choices.chance(20) { Type::UNIT } else { choices.weighted(&profile.types) };
    let mut signature = Signature::new(params, result);
    // A function that throws would have to leave its indirect results empty.
    let can_throw = signature.params[0].convention != Convention::Out;
    signature.error =
        (can_throw && profile.throws && choices.flip()).then_some(prelude.named.error);
    signature
}
