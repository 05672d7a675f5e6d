//! Where each value of a function lives, worked out once for all runs.

use outlive_ir::{Body, FuncId, Module, Op, Ownership, Value, ValueDef};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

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
    pub holder: Holder,
}

#[derive(Debug)]
pub(super) struct Plan {
    slots: Vec<Slot>,
    /// How many registers a frame needs.
    pub size: usize,
}

impl Plan {
    fn new(module: &Module, body: &Body) -> Plan {
        let types = module.types();
        let mut size = 0u32;
        let slots = (0..body.value_slots() as u32).map(Value::from_u32).map(|value| {
            let ty = body.ty(value);
            let bits = types.int_bits(ty).unwrap_or(64);
            let slot =
                Slot { offset: size, size: types.size(ty), bits, holder: holder(body, value) };
            size = size.saturating_add(slot.size);
            slot
        });
        Plan { slots: slots.collect(), size: size as usize }
    }

    #[inline]
    pub fn of(&self, value: Value) -> Slot {
        self.slots[value.as_u32() as usize]
    }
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
    plans: RefCell<FxHashMap<FuncId, Rc<Plan>>>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, entry: FuncId) -> Program<'a> {
        Program { module, entry, plans: RefCell::default() }
    }

    pub(super) fn plan(&self, function: FuncId, body: &Body) -> Rc<Plan> {
        let mut plans = self.plans.borrow_mut();
        Rc::clone(plans.entry(function).or_insert_with(|| Rc::new(Plan::new(self.module, body))))
    }
}
