//! Replacing a variable by one SSA value for each of its leaves.
//!
//! A leaf's value owns what the memory owned, and is destroyed where the memory was, so no
//! lifetime changes. The values of a lexical variable are marked lexical, block arguments included:
//! a later pass must not shorten them either.

use crate::analysis::variables::{Access, Action, Cell, Cells, Occupancies, Variable};
use crate::util::{Cursor, Rewriter, Ssa, Subject};
use outlive_ir::{
    Body, Cfg, Inst, LoadKind, Op, Ownership, Ownerships, StoreKind, Type, Types, Value, ValueDef,
};
use smallvec::SmallVec;

crate::planted::bugs! {
    reference: "mem_pass.cpp", passes: ["mem2reg"];
    LEXICAL_DROPPED "promotion-drops-lexical" ["mem2reg", "copy-propagation"]:
        "a lexical variable's values are not lexical",
    OLD_VALUE_KEPT "promoted-assign-keeps-old-value":
        "an assignment does not destroy the old value",
    ONE_UNDEF "one-undef-for-all-types": "one `undef` serves every type",
}

fn retain_promotable(types: &Types, body: &Body, cfg: &Cfg, variables: &mut Vec<Variable>) {
    let mut occupancies = Occupancies::new(types, body, cfg);
    variables.retain(|variable| {
        // A `load_borrow` must become a borrow of one value, which no branch passes on meanwhile.
        let is_plain = |access: &Access| {
            !access.is_indexed
                && (access.action != Action::LoadBorrow || variable.cells.is_leaf(access.cell))
        };
        !variable.is_reborrowed
            && variable.accesses.iter().all(is_plain)
            && (!variable.owns(types, body) || occupancies.is_always_known(variable))
    });
}

/// Removes those of `variables` that can go.
pub(super) fn promote(subject: &mut Subject, cfg: &Cfg, mut variables: Vec<Variable>) {
    let (types, original) = (subject.module.types(), subject.original);
    retain_promotable(types, original, cfg, &mut variables);
    if variables.is_empty() {
        return;
    }
    let mut promoter = Promoter {
        types,
        ownerships: Ownerships::new(types, original, cfg),
        ssa: Ssa::new(original, cfg),
        rewriter: subject.rewrite(),
        marked_arguments: Vec::new(),
    };
    variables.iter().for_each(|variable| promoter.promote(variable));
    let Promoter { rewriter, marked_arguments, .. } = promoter;
    rewriter.finish();
    for (marker, argument) in marked_arguments {
        subject.edit()[marker].args[0] = argument;
    }
}

struct Promoter<'a> {
    types: &'a Types,
    ownerships: Ownerships,
    ssa: Ssa<'a>,
    rewriter: Rewriter<'a>,
    /// Each `move_value [lexical]` that replaces a block argument, and must go on using it.
    marked_arguments: Vec<(Inst, Value)>,
}

/// One value for each leaf that an access covers.
type Parts = SmallVec<[Value; 4]>;

impl Promoter<'_> {
    fn promote(&mut self, variable: &Variable) {
        let is_lexical = variable.is_lexical && !LEXICAL_DROPPED.is_active();
        let stored: Vec<Parts> = variable
            .accesses
            .iter()
            .map(|a| self.stored_parts(&variable.cells, a, is_lexical))
            .collect();
        let mut found = vec![Parts::new(); stored.len()];
        let first_new_value = self.rewriter.body.value_slots();
        for leaf in 0..variable.cells.leaf_types().len() {
            self.trace_leaf(variable, leaf, &stored, &mut found);
        }
        if is_lexical {
            self.mark_arguments(first_new_value);
        }
        for (access, found) in variable.accesses.iter().zip(&found) {
            self.replace_access(&variable.cells, access, found);
        }
        self.rewriter.remove(variable.allocation);
        variable.scaffolding.iter().for_each(|&inst| self.rewriter.remove(inst));
    }

    /// What a store puts into each leaf; nothing for other accesses.
    fn stored_parts(&mut self, cells: &Cells, access: &Access, is_lexical: bool) -> Parts {
        let mut parts = Parts::new();
        if !matches!(access.action, Action::Store(_)) {
            return parts;
        }
        let mut value = self.rewriter.body[access.inst].args[0];
        let owns = |cursor: &Cursor, value| {
            cursor.body().has_ownership && !self.types.is_trivial(cursor.body().ty(value))
        };
        let mut cursor = self.rewriter.before(access.inst);
        // A load would have given an owned value even for a case without a payload.
        if owns(&cursor, value) && self.ownerships.of(value) == Ownership::None {
            value = cursor.copy(value);
        }
        take_apart(&mut cursor, cells, access.cell, value, &mut parts);
        for part in &mut parts {
            if is_lexical && owns(&cursor, *part) {
                *part = cursor.value(Op::MoveValue { lexical: true }, &[*part]);
            }
        }
        parts
    }

    /// Appends to `found` the value that each access which reads `leaf` finds there.
    fn trace_leaf(
        &mut self,
        variable: &Variable,
        leaf: usize,
        stored: &[Parts],
        found: &mut [Parts],
    ) {
        let ty = variable.cells.leaf_types()[leaf];
        let owns = self.rewriter.body.has_ownership && !self.types.is_trivial(ty);
        let covering = variable.accesses.iter().enumerate().filter_map(|(index, access)| {
            let leaves = variable.cells.leaves(access.cell);
            let stored = || stored[index].get(leaf - leaves.start).copied();
            leaves.contains(&leaf).then(|| (index, access, stored()))
        });
        let home = self.rewriter.body.block_of(variable.allocation);
        let blocks = covering.clone().map(|(_, access, _)| access.block).chain(home);
        self.ssa.start(ty, if owns { Ownership::Owned } else { Ownership::None }, blocks);

        // Each round of a loop around the allocation starts afresh.
        let undef = self.undef(ty);
        let mut current = home.map(|block| (block, undef));
        let stores =
            covering.clone().filter_map(|(_, access, stored)| Some((access.block, stored?)));
        current.into_iter().chain(stores).for_each(|(block, value)| self.ssa.define(block, value));

        for (index, access, stored) in covering {
            if access.action.reads() {
                let value = match current {
                    Some((block, value)) if block == access.block => value,
                    _ => self.ssa.value_on_entry(self.rewriter.body, access.block),
                };
                found[index].push(value);
            }
            current = stored.map(|value| (access.block, value)).or(current);
        }
    }

    fn undef(&mut self, ty: Type) -> Value {
        match self.rewriter.body.undefs() {
            &[any, ..] if ONE_UNDEF.is_active() => any,
            _ => self.rewriter.body.undef(ty),
        }
    }

    /// Makes lexical the owned block arguments among the values from number `first` on.
    fn mark_arguments(&mut self, first: usize) {
        for argument in (first..self.rewriter.body.value_slots()).map(|n| Value::from_u32(n as u32))
        {
            if let ValueDef::Param(block) = self.rewriter.body.def(argument)
                && self.rewriter.body.declared_ownership(argument) == Ownership::Owned
            {
                let marked =
                    self.rewriter.at_top(block).value(Op::MoveValue { lexical: true }, &[argument]);
                self.rewriter.replace(argument, marked);
                self.marked_arguments
                    .extend(self.rewriter.body.def_inst(marked).zip(Some(argument)));
            }
        }
    }

    fn replace_access(&mut self, cells: &Cells, access: &Access, found: &[Value]) {
        let mut cursor = self.rewriter.before(access.inst);
        let loaded = match access.action {
            Action::Load(kind) => {
                let copies = kind == LoadKind::Copy;
                let parts: Parts =
                    found.iter().map(|&v| if copies { cursor.copy(v) } else { v }).collect();
                Some(put_together(&mut cursor, cells, access.cell, &parts))
            }
            Action::LoadBorrow => Some(cursor.value(Op::BeginBorrow { lexical: false }, found)),
            Action::Store(StoreKind::Assign) if OLD_VALUE_KEPT.is_active() => None,
            _ => {
                found.iter().for_each(|&old| cursor.destroy(old));
                None
            }
        };
        if let Some((old, new)) = self.rewriter.body.result(access.inst).zip(loaded) {
            self.rewriter.replace(old, new);
        }
        self.rewriter.remove(access.inst);
    }
}

fn take_apart(cursor: &mut Cursor, cells: &Cells, cell: Cell, value: Value, parts: &mut Parts) {
    if cells.is_leaf(cell) {
        return parts.push(value);
    }
    let members: Parts = if cursor.body().has_ownership {
        let destructure = cursor.inst(Op::Destructure, &[value]);
        cursor.body()[destructure].results().collect()
    } else {
        (0..).zip(cells.members(cell)).map(|(index, _)| cursor.extract(value, &[index])).collect()
    };
    for (member, value) in cells.members(cell).zip(members) {
        take_apart(cursor, cells, member, value, parts);
    }
}

/// The value of `cell`, given those of its leaves.
fn put_together(cursor: &mut Cursor, cells: &Cells, cell: Cell, parts: &[Value]) -> Value {
    if cells.is_leaf(cell) {
        return parts[0];
    }
    let first = cells.leaves(cell).start;
    let members = cells.members(cell).map(|member| {
        put_together(cursor, cells, member, &parts[cells.leaves(member).start - first..])
    });
    let members: Parts = members.collect();
    cursor.typed(Op::Aggregate, &members, cells.ty(cell))
}
