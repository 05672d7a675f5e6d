//! What a call may do, given its conventions and its callee's declared effects.

use super::{Behavior, bugs};
use outlive_ir::{Body, Convention, Effects, Inst, Module, ParamEffects, Reach, Type, Value};

/// One argument of a call.
pub(super) struct Argument {
    pub(super) value: Value,
    convention: Convention,
    /// Whether the value, or the memory at it, can lead to other memory.
    leads_on: bool,
    effects: ParamEffects,
}

impl Argument {
    /// What the callee does to the memory at an indirect argument.
    pub(super) fn on_pointee(&self) -> Behavior {
        let writes = match self.convention {
            Convention::InGuaranteed => false,
            Convention::Inout | Convention::InoutAliasable => self.changes_something(),
            _ => true,
        };
        // The argument must be initialized whether or not the callee looks at it.
        Behavior { reads: true, writes }
    }

    /// What the callee does to the objects that the argument leads to.
    pub(super) fn on_objects(&self) -> Behavior {
        if self.may_release() {
            return Behavior::ANY;
        }
        let looks_inside = |reach| !matches!(reach, Reach::Nothing | Reach::Value);
        let reads = looks_inside(self.effects.read) || looks_inside(self.effects.copy);
        Behavior { reads: self.leads_on && reads, writes: false }
    }

    /// Whether the callee may keep or return what the argument holds, or put something else there.
    pub(super) fn escapes(&self) -> bool {
        !self.effects.no_escape
            || (self.convention.is_indirect()
                && self.convention != Convention::In
                && self.on_pointee().writes)
    }

    /// Overwriting a reference releases the old one, so writes count too.
    fn may_release(&self) -> bool {
        let consumed = matches!(self.convention, Convention::Owned | Convention::In);
        self.leads_on && (consumed || self.changes_something())
    }

    fn changes_something(&self) -> bool {
        self.effects.write != Reach::Nothing || self.effects.destroy != Reach::Nothing
    }
}

fn declared_effects<'a>(module: &'a Module, body: &Body, call: Inst) -> &'a Effects {
    body.callee(call).map_or(&Effects::Unknown, |callee| &module.functions[callee].effects)
}

/// The arguments of a call.
pub(super) fn arguments<'a>(
    module: &'a Module,
    body: &'a Body,
    call: Inst,
) -> impl Iterator<Item = Argument> + 'a {
    let types = module.types();
    let declared = declared_effects(module, body, call);
    let args = &body[call].args;
    let params = types.signature(body.ty(args[0])).map_or(&[][..], |signature| &signature.params);
    args[1..].iter().enumerate().map(move |(index, &value)| {
        let mut effects = ParamEffects::default();
        match declared {
            Effects::ReadNone => {}
            Effects::ReadOnly => effects.read = Reach::Everything,
            Effects::Listed { params, .. } => {
                effects = params.get(index).copied().unwrap_or(effects)
            }
            _ => (effects.read, effects.write) = (Reach::Everything, Reach::Everything),
        }
        let ty = body.ty(value).object();
        Argument {
            value,
            convention: params.get(index).map_or(Convention::Owned, |param| param.convention),
            leads_on: !types.is_trivial(ty) || ty == Type::RAW_POINTER,
            effects,
        }
    })
}

/// What a call does to escaped memory that it is not given the address of.
pub(super) fn on_escaped(module: &Module, body: &Body, call: Inst, is_global: bool) -> Behavior {
    let mut behavior = match declared_effects(module, body, call) {
        Effects::ReadNone => Behavior::NONE,
        Effects::ReadOnly if bugs::READONLY_READS_NOTHING.is_active() => return Behavior::NONE,
        Effects::ReadOnly => Behavior::READ,
        Effects::Listed { global, .. } if !global.write && !global.destroy => {
            Behavior { reads: global.read || global.copy, writes: false }
        }
        _ => return Behavior::ANY,
    };
    for argument in arguments(module, body, call) {
        // No argument leads to a global, but a deinit may go anywhere.
        if !is_global || argument.may_release() {
            behavior = behavior | argument.on_objects();
        }
    }
    behavior
}
