//! What else keeps the objects of a value alive: its copies, in values and in memory.

use super::bugs;
use crate::analysis::access_path::Base;
use crate::analysis::barriers::is_event;
use crate::analysis::facts::Facts;
use crate::analysis::lexical::{is_holder, passes_ownership_on};
use crate::analysis::liveness::Liveness;
use crate::analysis::memory::{Location, MemoryBehavior, scope_of};
use crate::util::BitSet;
use outlive_ir::{AccessKind, Function, Inst, Op, Use, Value};
use smallvec::{SmallVec, smallvec};
use std::cell::OnceCell;

/// Bounds on the work for one value, which keep the pass linear. Beyond them a destroy stays put.
const MAX_COPIES: usize = 64;
const MAX_INSTRUCTIONS_SEARCHED: usize = 1024;

pub(super) struct Keepers<'a> {
    facts: &'a Facts<'a>,
    function: &'a Function,
    memory: OnceCell<MemoryBehavior<'a>>,
    /// Stack slots that are being modified during some event, and so are no lexical holders then.
    modified_slots: OnceCell<BitSet>,
    /// The value, and each value that has all of its references.
    copies: SmallVec<[Value; 8]>,
    /// The stores of the copies.
    stores: SmallVec<[Inst; 4]>,
    /// From the value's definition to the ends of the copies. One copy follows from another without
    /// a gap, so some copy is alive on all the way from the value's last use to any point in here.
    range: Liveness<'a>,
}

impl<'a> Keepers<'a> {
    pub(super) fn new(facts: &'a Facts<'a>, function: &'a Function) -> Keepers<'a> {
        Keepers {
            facts,
            function,
            memory: OnceCell::new(),
            modified_slots: OnceCell::new(),
            copies: SmallVec::new(),
            stores: SmallVec::new(),
            range: Liveness::new(facts),
        }
    }

    /// Finds the keepers of `value`.
    pub(super) fn collect(&mut self, value: Value) {
        let facts = self.facts;
        self.copies = smallvec![value];
        self.stores.clear();
        self.range.reset(value);
        let (mut ends, mut next) = (SmallVec::<[Inst; 8]>::new(), 0);
        while let Some(&copy) = self.copies.get(next).filter(|_| next < MAX_COPIES) {
            next += 1;
            for &operand in facts.uses.of(copy) {
                let op = &facts.body[operand.inst].op;
                if *op == Op::CopyValue {
                    self.copies.extend(facts.body.result(operand.inst));
                } else if copy != value && facts.operand_use(operand).consumes_owned() {
                    // A use in an unreachable block keeps nothing alive.
                    if !self.range.can_reach(operand.inst) {
                        continue;
                    }
                    ends.push(operand.inst);
                    if matches!(op, Op::Store(_)) {
                        self.stores.push(operand.inst);
                    } else if passes_ownership_on(facts, operand) {
                        self.follow(operand);
                    }
                }
            }
        }
        self.range.extend(ends);
    }

    /// Adds the values that get all the references of a forwarded copy.
    fn follow(&mut self, operand: Use) {
        let facts = self.facts;
        let op = &facts.body[operand.inst].op;
        let derived: SmallVec<[Value; 4]> =
            facts.derived_values(operand).filter(|&value| facts.is_owned(value)).collect();
        let gets_all = match op {
            // Along another edge, the argument may be anything.
            Op::Br(target) => {
                facts.cfg.predecessors(*target).len() == 1 || bugs::FOLLOWS_BRANCHES.is_active()
            }
            Op::SwitchEnum(_) | Op::CheckedCastBr(_) => true,
            _ => derived.len() == 1 || bugs::FOLLOWS_ONE_OF_MANY.is_active(),
        };
        for value in derived {
            if gets_all && !self.copies.contains(&value) {
                self.copies.push(value);
            }
        }
    }

    /// Whether something else has all of the value's references when `destroy` runs.
    pub(super) fn outlive(&self, destroy: Inst) -> bool {
        self.range.contains(destroy)
            || self.stores.iter().any(|&store| self.is_intact(store, destroy))
            || bugs::ANY_COPY_WILL_DO.is_active()
    }

    /// The copies that are lexical holders themselves.
    pub(super) fn lexical_copies(&self) -> impl Iterator<Item = Value> {
        let searched = self.copies.iter().take(MAX_COPIES).skip(1).copied();
        searched.filter(|&copy| is_holder(self.facts, copy))
    }

    /// Whether a lexical stack slot holds a copy all through `event`.
    ///
    /// No other memory will do. A later pass may empty a global, a field or an `@inout` argument
    /// early, since its content is not lexical.
    pub(super) fn is_in_lexical_slot(&self, event: Inst) -> bool {
        self.stores.iter().any(|&store| {
            self.destination(store).is_some_and(|location| {
                self.is_lexical_slot(location.path.base)
                    && !self.memory().may_change(event, &location)
                    && self.is_intact(store, event)
            })
        })
    }

    fn is_lexical_slot(&self, base: Base) -> bool {
        let body = self.facts.body;
        let Base::Stack(slot) = base else {
            return false;
        };
        let allocation = body.def_inst(slot).map(|def| &body[def].op);
        matches!(allocation, Some(Op::AllocStack { lexical: true, .. }))
            && !self.modified_slots().contains(slot.as_u32() as usize)
    }

    /// Whether `store` has run on every path to `end`, and what it wrote is still there.
    fn is_intact(&self, store: Inst, end: Inst) -> bool {
        let Facts { body, cfg, dominators, .. } = self.facts;
        if !dominators.precedes(body, store, end) && !bugs::STORE_NEED_NOT_DOMINATE.is_active() {
            return false;
        }
        let Some(location) = self.destination(store) else {
            return false;
        };
        let memory = self.memory();
        let is_lost =
            |inst| memory.may_change(inst, &location) && !bugs::IGNORES_WRITES.is_active();
        let mut budget = MAX_INSTRUCTIONS_SEARCHED;
        let mut visited = BitSet::empty(body.block_slots());
        let mut work: SmallVec<[_; 8]> =
            smallvec![(self.facts.block(end), self.facts.position(end))];
        while let Some((block, end)) = work.pop() {
            let insts = &body.insts(block)[..end];
            let has_store = block == self.facts.block(store) && self.facts.position(store) < end;
            let between = &insts[if has_store { self.facts.position(store) + 1 } else { 0 }..];
            if between.len() > budget || between.iter().any(|&inst| is_lost(inst)) {
                return false;
            }
            budget -= between.len();
            if !has_store && !bugs::WRITES_IN_ONE_BLOCK.is_active() {
                let sources = cfg.predecessors(block).iter().filter(|&&from| {
                    dominators.dominates(self.facts.block(store), from)
                        && visited.insert(from.as_u32() as usize)
                });
                work.extend(sources.map(|&from| (from, body.insts(from).len())));
            }
        }
        true
    }

    fn destination(&self, store: Inst) -> Option<Location> {
        self.memory().location(self.facts.body[store].args[1])
    }

    fn memory(&self) -> &MemoryBehavior<'a> {
        let facts = self.facts;
        self.memory.get_or_init(|| MemoryBehavior::new(facts.module, self.function, facts.cfg))
    }

    fn modified_slots(&self) -> &BitSet {
        let Facts { module, body, cfg, .. } = self.facts;
        self.modified_slots.get_or_init(|| {
            let mut slots = BitSet::empty(body.value_slots());
            for begin in body.all_insts() {
                if let Op::BeginAccess { kind, .. } = body[begin].op
                    && kind != AccessKind::Read
                    && let Some(location) = self.memory().location(body[begin].args[0])
                    && let Base::Stack(slot) = location.path.base
                    && (scope_of(body, cfg, begin).iter())
                        .any(|inst| is_event(module, body, Inst::from_u32(inst as u32)))
                {
                    slots.insert(slot.as_u32() as usize);
                }
            }
            slots
        })
    }
}
