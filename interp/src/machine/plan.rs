//! Where each value of a function lives, worked out once for all runs.

use super::shortcuts::Shortcut;
use crate::world::name_hash;
use outlive_ir::{Body, FuncId, Module, Op, Ownership, Value, ValueDef};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    No,
    /// A lexical value.
    Value,
    /// The address of a lexical stack slot.
    Slot,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub offset: u32,
    pub size: u32,
    /// The width of an integer; 64 for anything else.
    pub bits: u8,
}

#[derive(Debug)]
pub(super) struct Plan {
    slots: Vec<Slot>,
    /// Only runs under the lexical contract ask.
    holders: OnceCell<Vec<Holder>>,
    /// Only long runs that keep no log and track no holders ask.
    shortcuts: OnceCell<Vec<Shortcut>>,
    /// How many registers a frame needs.
    pub size: usize,
}

impl Plan {
    fn new(module: &Module, body: &Body) -> Plan {
        let types = module.types();
        let mut size = 0u32;
        let slots = values(body).map(|value| {
            let ty = body.ty(value);
            let bits = types.int_bits(ty).unwrap_or(64);
            let slot = Slot { offset: size, size: types.size(ty), bits };
            size = size.saturating_add(slot.size);
            slot
        });
        Plan {
            slots: slots.collect(),
            holders: OnceCell::new(),
            shortcuts: OnceCell::new(),
            size: size as usize,
        }
    }

    #[inline]
    pub fn of(&self, value: Value) -> Slot {
        self.slots[value.as_u32() as usize]
    }

    /// By instruction.
    #[inline]
    pub fn shortcuts(&self, body: &Body) -> &[Shortcut] {
        self.shortcuts.get_or_init(|| Shortcut::table(self, body))
    }

    #[inline]
    pub fn holder(&self, body: &Body, value: Value) -> Holder {
        let all = || values(body).map(|value| holder(body, value)).collect();
        self.holders.get_or_init(all)[value.as_u32() as usize]
    }
}

fn values(body: &Body) -> impl Iterator<Item = Value> {
    (0..body.value_slots() as u32).map(Value::from_u32)
}

/// Lowered code does not say where a value's lifetime ends, so it has no lexical holders.
fn holder(body: &Body, value: Value) -> Holder {
    match body.def(value) {
        _ if !body.has_ownership => Holder::No,
        ValueDef::Param(block) if block == body.entry() && !body.is_eager_move(value) => {
            match body.declared_ownership(value) {
                Ownership::Owned | Ownership::Guaranteed => Holder::Value,
                _ => Holder::No,
            }
        }
        ValueDef::Result(inst) => match body[inst].op {
            Op::MoveValue { lexical: true } | Op::BeginBorrow { lexical: true } => Holder::Value,
            Op::AllocStack { lexical: true, .. } => Holder::Slot,
            _ => Holder::No,
        },
        _ => Holder::No,
    }
}

/// A module and its entry function, with the plans of the functions that have run so far.
#[derive(Debug)]
pub(crate) struct Program<'a> {
    pub module: &'a Module,
    pub entry: FuncId,
    /// By the address of the body, so that two versions can share those of what they share.
    plans: Rc<RefCell<FxHashMap<*const Body, Rc<Plan>>>>,
    /// The hashes of some functions' names, each at its number modulo the length.
    names: [Cell<Option<(FuncId, u64)>>; 32],
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, entry: FuncId) -> Program<'a> {
        Program { module, entry, plans: Rc::default(), names: Default::default() }
    }

    /// Another version of this program.
    pub fn version(&self, module: &'a Module, entry: FuncId) -> Program<'a> {
        let mut version = Program::new(module, entry);
        if Arc::ptr_eq(&self.module.decls, &module.decls) {
            version.plans = Rc::clone(&self.plans);
        }
        version
    }

    pub(super) fn plan(&self, body: &'a Body) -> Rc<Plan> {
        let mut plans = self.plans.borrow_mut();
        Rc::clone(plans.entry(body).or_insert_with(|| Rc::new(Plan::new(self.module, body))))
    }

    #[inline]
    pub(super) fn name_hash(&self, function: FuncId) -> u64 {
        let known = &self.names[function.as_u32() as usize % self.names.len()];
        let hash = match known.get() {
            Some((id, hash)) if id == function => return hash,
            _ => name_hash(&self.module.functions[function].name),
        };
        known.set(Some((function, hash)));
        hash
    }
}
