//! Edits that give a value's users something simpler to use.

use super::edits::body_mut;
use super::erase::{Erasure, insert_before, is_scope_end};
use outlive_ir::verify::verify_module;
use outlive_ir::{
    Body, Cfg, Convention, Dominators, FuncId, Inst, Module, Op, Ownership, Ownerships, Param,
    Runtime, Value, ValueDef, operand_use, sign_extend,
};
use outlive_targets::Conventions;

/// How many unrelated values of the right type are tried in place of each value.
const STRANGERS: usize = 3;

/// When two values become one, whose destroys and scope ends go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    DropOld,
    DropNew,
    Keep,
}

/// The branches that pass something to the block argument `phi`, and what they pass.
pub(super) fn incoming(body: &Body, cfg: &Cfg, phi: Value) -> Vec<(Inst, Value)> {
    let ValueDef::Param(block) = body.def(phi) else { return Vec::new() };
    let index = body.params(block).iter().position(|&param| param == phi);
    let branches = cfg.predecessors(block).iter().filter_map(|&from| body.terminator(from));
    let branches = branches.filter(|&branch| matches!(body[branch].op, Op::Br(_)));
    branches.filter_map(|branch| Some((branch, *body[branch].args.get(index?)?))).collect()
}

/// The argument that `call` returns, if it is a runtime call of that kind.
pub(super) fn returned_argument(module: &Module, body: &Body, call: Inst) -> Option<Value> {
    let runtime = module.functions[body.callee(call)?].runtime()?;
    let argument = *body[call].args.last()?;
    (runtime != Runtime::PoolPush && body.ty(argument) == body.ty(body.result(call)?))
        .then_some(argument)
}

/// The value that `value` is another name for, or a part of.
pub(super) fn origin(module: &Module, body: &Body, mut value: Value) -> Value {
    while let Some(def) = body.def_inst(value) {
        value = match body[def].op {
            Op::BeginAccess { .. } | Op::ElementAddr(_) | Op::Extract(_) | Op::EnumData(_) => {
                body[def].args[0]
            }
            _ => match returned_argument(module, body, def) {
                Some(argument) => argument,
                None => break,
            },
        };
    }
    value
}

/// Finds values that could stand in for others.
pub(super) struct Substitutes<'a> {
    module: &'a Module,
    body: &'a Body,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// Every value, in print order.
    values: Vec<Value>,
}

impl<'a> Substitutes<'a> {
    pub fn new(module: &'a Module, body: &'a Body) -> Substitutes<'a> {
        let values = body.blocks().iter().flat_map(|&block| {
            let results = body.insts(block).iter().flat_map(|&inst| body[inst].results());
            body.params(block).iter().copied().chain(results)
        });
        Substitutes {
            module,
            body,
            dominators: body.dominators(),
            cfg: body.cfg(),
            values: values.collect(),
        }
    }

    /// What `value` is made from, then its duplicates, then the first few others of its type.
    pub fn of(&self, value: Value) -> Vec<Value> {
        let body = self.body;
        let def = body.def_inst(value);
        let Some(place) = def.or_else(|| body.insts(body.def_block(value)?).first().copied())
        else {
            return Vec::new();
        };
        let fits = |&other: &Value| {
            other != value
                && body.ty(other) == body.ty(value)
                && self.dominators.is_available(body, other, place)
        };
        let mut found: Vec<Value> = match def {
            Some(def) => body[def].args.to_vec(),
            None => incoming(body, self.cfg, value).iter().map(|edge| edge.1).collect(),
        };
        let is_duplicate = |&other: &Value| {
            def.zip(body.def_inst(other))
                .is_some_and(|(a, b)| body[a].op == body[b].op && body[a].args == body[b].args)
        };
        found.extend(self.values.iter().copied().filter(fits).find(is_duplicate));
        // Another address could be a `let`, which must not be written, and other functions differ
        // in more than their type says.
        let (ty, conventions) = (body.ty(value), Conventions::of(self.module));
        let is_free = !ty.is_address() || !conventions.has_constant_memory;
        if is_free
            && (self.module.types().signature(ty).is_none() || conventions.has_uniform_functions)
        {
            found.extend(self.values.iter().copied().filter(fits).take(STRANGERS));
        }
        found.retain(fits);
        found
    }
}

fn remove_ends(body: &mut Body, value: Value) {
    body.retain_insts(|_, data| !(is_scope_end(&data.op) && data.args.first() == Some(&value)));
}

/// Makes the users of `old` use `new`, and removes `old`.
pub(super) fn replace(
    module: &mut Module,
    function: FuncId,
    old: Value,
    new: Value,
    ends: Ends,
) -> Option<()> {
    let decls = module.decls.clone();
    let body = body_mut(module, function)?;
    match ends {
        Ends::DropOld => remove_ends(body, old),
        Ends::DropNew => remove_ends(body, new),
        Ends::Keep => {}
    }
    body.replace_uses(old, new);
    let consumes_new = |def: &Inst| {
        let index = body[*def].args.iter().position(|&arg| arg == new);
        index.is_some_and(|index| operand_use(&decls.types, body, *def, index).consumes_owned())
    };
    match body.def_inst(old).filter(consumes_new) {
        Some(def) => body.remove(def),
        None if body.def(old) == ValueDef::Param(body.entry()) => {
            let index = body.params(body.entry()).iter().position(|&param| param == old)?;
            super::functions::drop_param(module, function, index)?;
        }
        None => Erasure::of_value(old).apply(module, function)?,
    }
    Some(())
}

pub(super) fn make_literal(
    module: &mut Module,
    function: FuncId,
    value: Value,
    number: i64,
) -> Option<()> {
    let body = module.functions[function].body()?;
    let (ty, first) = (body.ty(value), *body.insts(body.entry()).first()?);
    let op = Op::IntegerLiteral(sign_extend(number as u64, module.types().int_bits(ty)?));
    let anchor = body.def_inst(value).unwrap_or(first);
    let body = body_mut(module, function)?;
    let literal = insert_before(body, anchor, op, &[], &[ty]);
    let literal = body.result(literal)?;
    replace(module, function, value, literal, Ends::Keep)
}

/// The ways in which `value` could be passed in instead of computed.
pub(super) fn conventions_for(module: &Module, body: &Body, value: Value) -> &'static [Convention] {
    let (types, ty, conventions) = (module.types(), body.ty(value), Conventions::of(module));
    let def = body.def_inst(value).map(|def| &body[def].op);
    if matches!(def, Some(Op::FunctionRef(_) | Op::AllocStack { .. }))
        || ty == outlive_ir::Type::RAW_POINTER
    {
        &[]
    } else if ty.is_address() {
        conventions.address_parameters
    } else if types.is_trivial(ty) {
        conventions.trivial_parameters
    } else {
        conventions.counted_parameters
    }
}

/// Makes `value` an argument of `entry`, which nothing calls, and removes what computed it.
pub(super) fn promote(
    module: &mut Module,
    entry: FuncId,
    value: Value,
    convention: Convention,
) -> Option<()> {
    // The verifier knows whether an `@inout` holds a value, but not whether aliasable memory does.
    if convention == Convention::InoutAliasable {
        let mut exclusive = module.clone();
        promote(&mut exclusive, entry, value, Convention::Inout)?;
        verify_module(&exclusive).ok()?;
    }
    let decls = module.decls.clone();
    let function = module.function_mut(entry);
    let param = Param::new(convention, function.body()?.ty(value).object());
    function.signature.params.push(param);
    let body = function.body_mut()?;
    let ownership =
        if body.has_ownership { param.ownership(&decls.types) } else { Ownership::None };
    let was = Ownerships::new(&decls.types, body, body.cfg()).of(value);
    if convention != Convention::Owned || was != Ownership::Owned {
        remove_ends(body, value);
    }
    let argument = body.add_param(body.entry(), param.ty, ownership);
    body.replace_uses(value, argument);
    Erasure::of_value(value).apply(module, entry)
}
