//! Everything that needs an owned value alive: its uses, and those of its borrows and of addresses
//! inside it.

use super::facts::Facts;
use outlive_ir::{Body, Inst, Op, OperandUse, Ownership, Type, Use, Value, ValueDef};
use smallvec::SmallVec;

/// What the walk leaves out. Only planted bugs leave out anything.
#[derive(Clone, Copy, Default)]
pub(crate) struct Blindness {
    pub(crate) to_borrows: bool,
    pub(crate) to_addresses: bool,
}

/// The instructions that depend on one owned value without consuming it.
pub(crate) struct InteriorUses<'a> {
    facts: &'a Facts<'a>,
    blindness: Blindness,
    /// For each value, the last walk that reached it.
    visited: Vec<u32>,
    walk: u32,
    /// In no particular order, and with repeats.
    pub(crate) users: Vec<Inst>,
    /// Whether a borrow is passed from block to block.
    pub(crate) has_reborrow: bool,
    /// Whether some of the users only might depend on the value, and so may outlive it.
    pub(crate) is_speculative: bool,
}

impl<'a> InteriorUses<'a> {
    pub(crate) fn new(facts: &'a Facts<'a>, blindness: Blindness) -> InteriorUses<'a> {
        InteriorUses {
            facts,
            blindness,
            visited: vec![0; facts.body.value_slots()],
            walk: 0,
            users: Vec::with_capacity(16),
            has_reborrow: false,
            is_speculative: false,
        }
    }

    /// Finds the users of `owner`. Fails if a pointer into it goes where it cannot be followed.
    pub(crate) fn collect(&mut self, owner: Value) -> Option<()> {
        let facts = self.facts;
        let body = facts.body;
        self.walk += 1;
        self.users.clear();
        // A guaranteed argument beside an owned one may be a borrow of it that came along.
        let siblings = match body.def(owner) {
            ValueDef::Param(block) if block != body.entry() => body.params(block),
            _ => &[],
        };
        let is_guaranteed = |&param: &Value| facts.ownerships.of(param) == Ownership::Guaranteed;
        let mut work: SmallVec<[Value; 8]> =
            siblings.iter().copied().filter(is_guaranteed).collect();
        self.has_reborrow = !work.is_empty();
        self.is_speculative = !work.is_empty();
        work.push(owner);

        while let Some(value) = work.pop() {
            if std::mem::replace(&mut self.visited[value.as_u32() as usize], self.walk) == self.walk
            {
                continue;
            }
            for &operand in facts.uses.of(value) {
                let kind = facts.operand_use(operand);
                if value == owner && kind.consumes_owned() {
                    continue;
                }
                self.users.push(operand.inst);
                if kind == OperandUse::GuaranteedPhi {
                    self.has_reborrow = true;
                    if body[operand.inst].args.contains(&owner) {
                        continue;
                    }
                }
                for derived in facts.derived_values(operand) {
                    if self.depends_on(derived, operand, kind)? {
                        work.push(derived);
                    }
                }
            }
        }
        Some(())
    }

    /// Whether `derived` is good only while `operand` is; none if that is not known.
    fn depends_on(&mut self, derived: Value, operand: Use, kind: OperandUse) -> Option<bool> {
        let body = self.facts.body;
        let op = &body[operand.inst].op;
        let ty = body.ty(derived);
        if ty.is_address() {
            return Some(!self.blindness.to_addresses);
        }
        let is_independent = matches!(op, Op::CopyValue | Op::StrongCopyUnowned)
            || matches!(op, Op::Load(_) | Op::LoadWeak { .. } | Op::Apply | Op::TryApply(_))
            || matches!(op, Op::SelectEnum(_) | Op::RefToRawPointer);
        match self.facts.ownerships.of(derived) {
            Ownership::Guaranteed => Some(!self.blindness.to_borrows),
            Ownership::Unowned => {
                self.is_speculative = true;
                Some(true)
            }
            _ if is_independent => Some(false),
            Ownership::Owned => (kind == OperandUse::Borrow).then_some(true),
            Ownership::None => {
                let is_part = matches!(kind, OperandUse::Project | OperandUse::Forward);
                (is_part || ty != Type::RAW_POINTER).then_some(false)
            }
        }
    }
}

/// The value that the guaranteed `value` is a part or a cast of.
pub(crate) fn borrow_introducer(body: &Body, mut value: Value) -> Value {
    while let Some(def) = body.def_inst(value) {
        match (&body[def].op, &body[def].args[..]) {
            (Op::Extract(_) | Op::Destructure | Op::EnumData(_), &[whole]) => value = whole,
            (Op::Enum(_) | Op::Upcast | Op::RefCast, &[same]) => value = same,
            _ => break,
        }
    }
    value
}
