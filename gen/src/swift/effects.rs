//! The effects that a generated body can truthfully declare.
//!
//! This shares nothing with the optimizer, and errs towards declaring too much.

use outlive_ir::{
    Body, Effects, GlobalEffects, LoadKind, Op, ParamEffects, Reach, StoreKind, Types, Value,
    ValueDef,
};

/// `[readnone]` or `[readonly]`, if the body certainly keeps that promise.
pub(super) fn summary(body: &Body) -> Effects {
    let ops = || body.all_insts().map(|inst| &body[inst].op);
    if ops().any(|op| op.memory_effect().writes || *op == Op::CondFail) {
        Effects::Unknown
    } else if ops().any(|op| op.memory_effect().reads) {
        Effects::ReadOnly
    } else {
        Effects::ReadNone
    }
}

/// A list of effects for each argument and for all else, unless the body does what none can say.
pub(super) fn list(types: &Types, body: &Body) -> Effects {
    let mut param = ParamEffects::default();
    param.no_escape = true;
    let params = vec![param; body.params(body.entry()).len()];
    let global = GlobalEffects::default();
    let mut list = List { types, body, params, global, mixes: false, stores_arguments: false };
    let stored = body.all_insts().filter_map(|inst| match body[inst].op {
        Op::Store(_) | Op::CopyAddr { .. } => Some(body[inst].operands()[0]),
        _ => None,
    });
    let origins =
        Vec::from_iter(stored.filter(|&it| list.is_counted(it)).map(|it| list.origin(it)));
    list.mixes = origins.iter().any(|&origin| origin != Origin::New);
    list.stores_arguments = origins.iter().any(|it| !matches!(it, Origin::New | Origin::Global));
    match body.all_insts().try_for_each(|inst| list.add(&body[inst].op, body[inst].operands())) {
        Some(()) => {
            // Text leaves these out, and a program must equal what it reads back as.
            while list.params.pop_if(|it| *it == ParamEffects::default()).is_some() {}
            Effects::Listed { params: list.params, global: list.global }
        }
        None => Effects::Unknown,
    }
}

/// What a reference or an address was reached from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Param(usize),
    Global,
    /// An allocation of the function, or nothing at all.
    New,
    Unknown,
}

#[derive(Clone, Copy)]
enum Effect {
    Escape,
    Read,
    Write,
    Copy,
    Destroy,
}

struct List<'a> {
    types: &'a Types,
    body: &'a Body,
    params: Vec<ParamEffects>,
    global: GlobalEffects,
    /// Whether the body stores references that it was given, so that anything may lead anywhere.
    mixes: bool,
    /// Whether any of those may come from an argument.
    stores_arguments: bool,
}

impl List<'_> {
    fn is_counted(&self, value: Value) -> bool {
        !self.types.is_trivial(self.body.ty(value).object())
    }

    fn origin(&self, value: Value) -> Origin {
        let body = self.body;
        let ValueDef::Result(inst) = body.def(value) else {
            let position = body.params(body.entry()).iter().position(|&param| param == value);
            return position.map_or(Origin::Unknown, Origin::Param);
        };
        match (&body[inst].op, body[inst].operands()) {
            (Op::GlobalAddr(_), _) => Origin::Global,
            (Op::AllocStack { .. } | Op::AllocRef | Op::AllocBox, _) => Origin::New,
            (Op::Load(_) | Op::LoadBorrow, &[address]) => self.content(address),
            (Op::Aggregate | Op::Enum(_), parts) => {
                let counted = parts.iter().filter(|&&part| self.is_counted(part));
                let origins = counted.map(|&part| self.origin(part));
                origins
                    .reduce(|a, b| if a == b { a } else { Origin::Unknown })
                    .unwrap_or(Origin::New)
            }
            (Op::Apply, _) | (_, []) => Origin::Unknown,
            (_, &[first, ..]) => self.origin(first),
        }
    }

    /// The origin of what `holder` leads to.
    fn content(&self, holder: Value) -> Origin {
        if self.mixes { Origin::Unknown } else { self.origin(holder) }
    }

    fn add(&mut self, op: &Op, operands: &[Value]) -> Option<()> {
        use Effect::*;
        match (op, operands) {
            (Op::Load(LoadKind::Take) | Op::DestroyAddr, &[address]) => self.replace(address),
            (Op::Load(_) | Op::LoadBorrow, &[address]) => {
                self.note(Read, self.origin(address));
                self.count(Copy, address);
            }
            (Op::Store(kind), &[value, address]) => {
                self.note(Write, self.origin(address));
                self.store(value);
                if *kind == StoreKind::Assign {
                    self.replace(address);
                }
            }
            (Op::CopyAddr { .. }, &[source, target]) => {
                self.store(source);
                self.replace(target);
                match op {
                    Op::CopyAddr { take: true, .. } => self.replace(source),
                    _ => self.add(&Op::LoadBorrow, &[source])?,
                }
            }
            (Op::BeginAccess { .. }, &[address]) => self.note(Read, self.origin(address)),
            (Op::CopyValue | Op::Retain(_), &[value]) => self.count(Copy, value),
            (Op::DestroyValue | Op::Release(_), &[value]) => self.count(Destroy, value),
            (Op::Return, &[value]) => self.count(Escape, value),
            (Op::AllocRef | Op::AllocBox, _) => self.global.allocate = true,
            (Op::AllocStack { .. } | Op::DeallocStack | Op::EndAccess | Op::DebugValue, _) => {}
            (Op::BeginBorrow { .. } | Op::EndBorrow | Op::MoveValue { .. }, _) => {}
            (Op::Br(_) | Op::CondBr(_) | Op::SwitchEnum(_) | Op::SwitchValue(_), _) => {}
            (Op::AddressToPointer | Op::RefToRawPointer | Op::RefToUnowned, _) => return None,
            _ => op.is_pure().then_some(())?,
        }
        Some(())
    }

    fn store(&mut self, holder: Value) {
        if self.stores_arguments {
            self.count(Effect::Escape, holder);
        }
    }

    fn replace(&mut self, address: Value) {
        self.note(Effect::Read, self.origin(address));
        self.note(Effect::Write, self.origin(address));
        self.count(Effect::Copy, address);
        self.count(Effect::Destroy, address);
    }

    /// An effect on the references that `holder` has, and on all that they lead to.
    fn count(&mut self, effect: Effect, holder: Value) {
        if self.is_counted(holder) {
            let is_direct = matches!(effect, Effect::Escape) && !self.body.ty(holder).is_address();
            self.note(effect, if is_direct { self.origin(holder) } else { self.content(holder) });
        }
    }

    fn note(&mut self, effect: Effect, origin: Origin) {
        for (position, param) in self.params.iter_mut().enumerate() {
            match effect {
                _ if origin != Origin::Unknown && origin != Origin::Param(position) => {}
                Effect::Escape => param.no_escape = false,
                Effect::Read => param.read = Reach::Everything,
                Effect::Write => param.write = Reach::Everything,
                Effect::Copy => param.copy = Reach::Everything,
                Effect::Destroy => param.destroy = Reach::Everything,
            }
        }
        if matches!(origin, Origin::Global | Origin::Unknown) {
            // An access to a global is a deinit barrier.
            self.global.deinit_barrier = true;
            match effect {
                Effect::Escape => {}
                Effect::Read => self.global.read = true,
                Effect::Write => self.global.write = true,
                Effect::Copy => self.global.copy = true,
                Effect::Destroy => self.global.destroy = true,
            }
        }
    }
}
