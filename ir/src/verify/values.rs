//! What the walk knows about each value, and whether it is defined on every path to its uses.

use super::{Checked, Context, Here, Violation, slot};
use crate::dominators::Subtree;
use crate::{Block, Body, Inst, Ownership, Type, Value};
use cranelift_entity::packed_option::PackedOption;
use std::ops::{Index, IndexMut};

/// No position in a list.
pub(super) const END: u32 = u32::MAX;

/// All in one place, since each operand needs most of it.
#[derive(Clone, Copy)]
pub(super) struct Known {
    is_defined: bool,
    ty: Type,
    /// The blocks that its definition dominates.
    scope: Subtree,
    pub(super) ownership: Ownership,
    /// For a projection, the address or object at the start of the chain, and the offset there.
    pub(super) root: PackedOption<Value>,
    pub(super) offset: u32,
    /// Positions among the survey's operands.
    pub(super) first_use: u32,
    pub(super) last_use: u32,
}

pub(super) struct Values(Vec<Known>);

impl Index<Value> for Values {
    type Output = Known;

    #[inline]
    fn index(&self, value: Value) -> &Known {
        &self.0[slot(value)]
    }
}

impl IndexMut<Value> for Values {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Known {
        &mut self.0[slot(value)]
    }
}

impl Values {
    pub(super) fn new(cx: &Context) -> Values {
        let unknown = Known {
            is_defined: false,
            ty: Type::UNIT,
            scope: Subtree::default(),
            ownership: Ownership::None,
            root: None.into(),
            offset: 0,
            first_use: END,
            last_use: END,
        };
        let mut values = Values(vec![unknown; cx.body.value_slots()]);
        let everywhere = cx.dominators.subtree(cx.body.entry());
        cx.body.undefs().iter().for_each(|&undef| _ = values.define(cx, undef, everywhere));
        values
    }

    /// Makes `value` available in `scope`, and gives its type.
    #[inline]
    pub(super) fn define(&mut self, cx: &Context, value: Value, scope: Subtree) -> Type {
        let (known, ty) = (&mut self[value], cx.body.ty(value));
        (known.is_defined, known.ty, known.scope) = (true, ty, scope);
        ty
    }

    pub(super) fn define_all(&mut self, cx: &Context, block: Block) {
        let scope = cx.dominators.subtree(block);
        values_of(cx.body, block).for_each(|value| _ = self.define(cx, value, scope));
    }

    /// The type of an operand, which must be defined on every path to its user.
    #[inline]
    pub(super) fn available(
        &self,
        cx: &Context,
        operand: Value,
        user: Inst,
        here: Here,
    ) -> Checked<Type> {
        match self.0.get(slot(operand)) {
            Some(known) if here.is_reachable && known.scope.contains(here.subtree) => Ok(known.ty),
            Some(known) if !here.is_reachable && known.is_defined => Ok(known.ty),
            _ => Err(unavailable(cx.body, operand, user)),
        }
    }
}

fn values_of(body: &Body, block: Block) -> impl Iterator<Item = Value> {
    let results = body.insts(block).iter().flat_map(|&inst| body[inst].results());
    body.params(block).iter().copied().chain(results)
}

#[cold]
fn unavailable(body: &Body, operand: Value, user: Inst) -> Box<Violation> {
    if body.blocks().iter().any(|&block| values_of(body, block).any(|value| value == operand)) {
        let message = "an operand is not defined on every path to its use";
        return Violation::about(operand, user, "dominance", message);
    }
    Violation::new(user, "undefined-value", "an operand has no definition")
}
