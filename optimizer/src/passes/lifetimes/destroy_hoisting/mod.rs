//! `destroy-hoisting`: moves a `destroy_value` up to the value's last use, where a copy keeps the
//! objects alive until the old position anyway.
//!
//! No object dies any earlier, so each value is decided on the unedited body. Three rules are
//! stricter than those of Swift's pass:
//!
//! - A lexical value passes an event only if a lexical holder has a copy during that event.
//!   Otherwise a later pass could end the copy early, within its rights.
//! - A value stays alive into a dead end that never destroys it, if an event can follow there.
//! - No destroy moves into a dynamic access, where a later pass could make it the last one.

mod bugs;
mod keepers;

pub(super) use bugs::BUGS;

use super::has_movable_destroys;
use crate::analysis::barriers::{Barriers, DynamicAccesses, ends_dynamic_access, is_event};
use crate::analysis::facts::Facts;
use crate::analysis::interior_uses::{Blindness, InteriorUses};
use crate::analysis::lexical::LexicalValues;
use crate::analysis::liveness::{Liveness, Point, Points};
use crate::util::{BitSet, Subject, for_each_body};
use crate::{Diagnostic, Pass};
use keepers::Keepers;
use outlive_ir::{Body, Contract, Function, Inst, Module, Op, Value};
use smallvec::SmallVec;
use std::cell::OnceCell;

pub(super) struct DestroyHoisting;

impl Pass for DestroyHoisting {
    fn name(&self) -> &str {
        "destroy-hoisting"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(for_each_body(module, hoist_destroys))
    }
}

type Insts = SmallVec<[Inst; 4]>;

/// The destroys of one value that go, and the places for those that replace them.
struct Hoist {
    value: Value,
    from: Insts,
    to: Points,
}

fn hoist_destroys(subject: &mut Subject) {
    if !has_movable_destroys(subject) {
        return;
    }
    let body = subject.original;
    let candidates = copied_and_destroyed(body);
    if candidates.iter().next().is_none() {
        return;
    }
    let facts = Facts::new(subject.module, body);
    let mut planner = Planner::new(&facts, subject.function);
    let values = candidates.iter().map(|value| Value::from_u32(value as u32));
    let hoists: Vec<Hoist> = values
        .filter(|&value| facts.is_owned(value))
        .filter_map(|value| planner.plan(value))
        .collect();
    if hoists.is_empty() {
        return;
    }
    let mut rewriter = subject.rewrite();
    for Hoist { value, from, to } in hoists {
        from.into_iter().for_each(|destroy| rewriter.remove(destroy));
        for point in to {
            rewriter.before(body.insts(point.block)[point.index]).destroy(value);
        }
    }
    rewriter.finish();
}

fn copied_and_destroyed(body: &Body) -> BitSet {
    let mut copied = BitSet::empty(body.value_slots());
    let mut destroyed = copied.clone();
    body.all_insts().for_each(|inst| {
        let operands = match body[inst].op {
            Op::CopyValue => &mut copied,
            Op::DestroyValue => &mut destroyed,
            _ => return,
        };
        operands.insert(body[inst].args[0].as_u32() as usize);
    });
    copied.intersect_with(&destroyed);
    copied
}

struct Planner<'a> {
    facts: &'a Facts<'a>,
    keepers: Keepers<'a>,
    interior: InteriorUses<'a>,
    /// The value's lifetime as it is.
    current: Liveness<'a>,
    /// The part of it that must stay.
    needed: Liveness<'a>,
    events: OnceCell<Barriers<'a>>,
    access_ends: OnceCell<Barriers<'a>>,
    accesses: DynamicAccesses<'a>,
    lexical: OnceCell<LexicalValues>,
}

impl<'a> Planner<'a> {
    fn new(facts: &'a Facts<'a>, function: &'a Function) -> Planner<'a> {
        let blindness = Blindness {
            to_borrows: bugs::IGNORES_BORROWS.is_active(),
            to_addresses: bugs::IGNORES_INTERIOR_POINTERS.is_active(),
        };
        Planner {
            facts,
            keepers: Keepers::new(facts, function),
            interior: InteriorUses::new(facts, blindness),
            current: Liveness::new(facts),
            needed: Liveness::new(facts),
            events: OnceCell::new(),
            access_ends: OnceCell::new(),
            accesses: DynamicAccesses::new(facts.body, facts.cfg),
            lexical: OnceCell::new(),
        }
    }

    fn plan(&mut self, value: Value) -> Option<Hoist> {
        let facts = self.facts;
        let body = facts.body;
        self.keepers.collect(value);
        let (mut from, fixed): (Insts, Insts) =
            facts.consuming_uses(value).map(|operand| operand.inst).partition(|&inst| {
                body[inst].op == Op::DestroyValue
                    && !facts.is_in_dead_end(inst)
                    && self.keepers.outlive(inst)
            });
        if from.is_empty() {
            return None;
        }
        self.find_needed_range(value, &from, &fixed)?;
        if self.lexical.get_or_init(|| LexicalValues::new(facts)).contains(value)
            && !bugs::IGNORES_LEXICAL.is_active()
        {
            self.keep_alive_at_events(&from)?;
        }

        let mut to = self.boundary_outside_accesses(&from, &fixed)?;
        to.retain(|point| {
            let next = body.insts(point.block)[point.index];
            let in_place = from.iter().position(|&destroy| destroy == next);
            in_place.map(|index| from.swap_remove(index)).is_none()
                && !(point.index == 0 && bugs::FORGETS_EXIT_BLOCKS.is_active())
        });
        (!from.is_empty()).then_some(Hoist { value, from, to })
    }

    /// The ends of `needed`, which is first extended if one of them is inside a dynamic access.
    fn boundary_outside_accesses(&mut self, hoistable: &[Inst], fixed: &[Inst]) -> Option<Points> {
        let (facts, body) = (self.facts, self.facts.body);
        let points = self.needed.boundary(|inst| fixed.contains(&inst))?;
        let is_inside =
            |point: &Point| self.accesses.is_open_before(body.insts(point.block)[point.index]);
        if !points.iter().any(is_inside) {
            return Some(points);
        }
        let ends = (self.access_ends)
            .get_or_init(|| Barriers::new(facts, |inst| ends_dynamic_access(body, inst)))
            .last_before(hoistable.iter().copied(), &self.needed, |_| true);
        self.needed.extend(ends)?;
        self.needed.boundary(|inst| fixed.contains(&inst))
    }

    /// Makes `needed` the range that `value` would have without the `hoistable` destroys.
    fn find_needed_range(
        &mut self,
        value: Value,
        hoistable: &[Inst],
        fixed: &[Inst],
    ) -> Option<()> {
        let facts = self.facts;
        self.current.reset(value);
        self.current.extend(hoistable.iter().chain(fixed).copied())?;
        self.needed.reset(value);
        self.interior.collect(value)?;
        for &user in &self.interior.users {
            if !self.current.contains(user)
                && (self.interior.is_speculative || !facts.is_in_dead_end(user))
            {
                return None;
            }
        }
        self.needed.extend(fixed.iter().chain(&self.interior.users).copied())?;
        if self.current.dead_end_exits().next().is_some() && !bugs::IGNORES_DEAD_ENDS.is_active() {
            let dead_ends = self.events().in_dead_ends(&self.current);
            self.needed.extend(dead_ends)?;
        }
        Some(())
    }

    /// Extends `needed` over the events at which no other lexical holder has the value.
    fn keep_alive_at_events(&mut self, hoistable: &[Inst]) -> Option<()> {
        let facts = self.facts;
        let mut holders: SmallVec<[Liveness; 1]> = SmallVec::new();
        for copy in self.keepers.lexical_copies() {
            let mut range = Liveness::new(facts);
            range.reset(copy);
            range.extend(facts.consuming_uses(copy).map(|operand| operand.inst))?;
            holders.push(range);
        }
        let is_unheld = |event| {
            !holders.iter().any(|holder| holder.continues_after(event))
                && !self.keepers.is_in_lexical_slot(event)
        };
        let events = self.events().last_before(hoistable.iter().copied(), &self.needed, is_unheld);
        self.needed.extend(events)
    }

    fn events(&self) -> &Barriers<'a> {
        let facts = self.facts;
        self.events
            .get_or_init(|| Barriers::new(facts, |inst| is_event(facts.module, facts.body, inst)))
    }
}
