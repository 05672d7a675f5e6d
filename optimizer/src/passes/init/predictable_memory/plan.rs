//! Deciding which reads of an allocation to promote, and whether it is dead then.

use crate::analysis::memory_uses::{
    Change, Event, Flow, Memory, MemoryUse, MemoryUses, Path, Presence, UseKind, trace_address,
};
use crate::passes::init::bugs::{OVERWRITTEN_VALUE_LOST, PARTIAL_STORE_KEEPS_VALUE};
use outlive_ir::{
    Block, Body, Inst, LoadKind, Op, OperandUse, StoreKind, TypeKind, Types, Uses, operand_use,
};
use std::ops::Range;

/// What an [`Access`] does with the stored values of its elements.
pub(super) enum Action {
    /// Provides them.
    Store,
    /// Needs them, or the `member` of the only one.
    Read { takes: bool, member: Option<Path> },
    /// Ends them. Only a dead allocation has such accesses.
    Release,
}

pub(super) struct Access {
    pub(super) inst: Inst,
    pub(super) block: Block,
    pub(super) action: Action,
    pub(super) elements: Range<usize>,
    /// For a store, how many members lead from the allocation to its address.
    pub(super) depth: usize,
}

/// The work to do on one allocation.
pub(super) struct Plan {
    pub(super) memory: Memory,
    /// Block by block, and in order within a block.
    pub(super) accesses: Vec<Access>,
    pub(super) is_dead: bool,
    /// Whether the content must live as long as a lexical value would.
    pub(super) is_lexical: bool,
    /// The allocation and its users, if it is dead.
    pub(super) dead_instructions: Vec<Inst>,
}

impl Plan {
    /// The plan, unless there is nothing to do.
    pub(super) fn new(
        types: &Types,
        body: &Body,
        uses: &Uses,
        flow: &mut Flow,
        memory: Memory,
        found: MemoryUses,
    ) -> Option<Plan> {
        if found.escapes {
            return None;
        }
        let owns = |element: &usize| !types.is_trivial(memory.elements[*element].ty);
        let mut events = events(body, &found);
        let (mut accesses, mut is_dead, event_count) = (Vec::new(), true, events.len());
        flow.solve(&memory, &mut events, |&Event { inst, ref elements, source, change }, state| {
            let block = body.block_of(inst).expect("a user is in a block");
            let mut push = |action, depth| {
                accesses.push(Access { inst, block, action, elements: elements.clone(), depth });
            };
            let overwrites = body[inst].op == Op::Store(StoreKind::Assign);
            if source.is_none() || (overwrites && !OVERWRITTEN_VALUE_LOST.is_active()) {
                let mut owning = elements.clone().filter(owns);
                is_dead &= owning.all(|element| state.of(element) == Presence::Always);
                push(Action::Release, 0);
            }
            let Some(used) = source else {
                return;
            };
            let path = || trace_address(body, used.operand).1;
            if change == Change::Fill {
                push(Action::Store, path().len());
            } else if is_promotable(types, body, uses, used) && state.has_all(elements.clone()) {
                let member_of =
                    |element: usize| path()[memory.elements[element].path.len()..].into();
                let member = used.is_partial.then(|| member_of(elements.start));
                is_dead &= !(used.takes && used.is_partial);
                push(Action::Read { takes: used.takes, member }, 0);
            } else {
                is_dead = false;
            }
        });

        let is_lexical = found.scaffolding.iter().copied().chain([memory.inst]).any(|inst| {
            matches!(
                body[inst].op,
                Op::AllocStack { lexical: true, .. } | Op::BeginBorrow { lexical: true }
            )
        });
        // No pass relies on a block argument being lexical, which it must be if stores differ.
        let mut stores = accesses.iter().filter(|access| {
            matches!(access.action, Action::Store)
                && access.elements.clone().any(|element| owns(&element))
        });
        let first = stores.next().map(|access| access.block);
        is_dead &= !is_lexical || stores.all(|access| Some(access.block) == first);
        // Users that cannot be reached were not looked at.
        is_dead &= events.len() == event_count;

        let mut dead_instructions = Vec::new();
        if is_dead {
            dead_instructions = found.scaffolding.clone();
            dead_instructions.extend(events.iter().map(|event| event.inst).chain([memory.inst]));
        } else {
            accesses.retain(|access| !matches!(access.action, Action::Release));
        }
        let has_work =
            is_dead || accesses.iter().any(|access| matches!(access.action, Action::Read { .. }));
        has_work.then_some(Plan { memory, accesses, is_dead, is_lexical, dead_instructions })
    }

    pub(super) fn holds_references(&self, types: &Types) -> bool {
        self.memory.elements.iter().any(|element| !types.is_trivial(element.ty))
    }

    /// The instructions at which the work may add a release. Unless the allocation is dead, it may
    /// also add one on any edge.
    pub(super) fn new_releases<'a>(
        &'a self,
        types: &'a Types,
        body: &'a Body,
        uses: &'a Uses,
    ) -> impl Iterator<Item = Inst> + 'a {
        let releases = move |access: &&Access| match access.action {
            Action::Store => {
                self.is_dead && *types.kind(body.ty(body[access.inst].args[0])) == TypeKind::Tuple
            }
            Action::Read { takes, ref member } => !self.is_dead && (takes || member.is_some()),
            Action::Release => false,
        };
        let borrows = self.accesses.iter().filter(|access| body[access.inst].op == Op::LoadBorrow);
        let users =
            borrows.filter_map(|it| body.result(it.inst)).flat_map(|borrow| uses.of(borrow));
        let ends = users.map(|user| user.inst).filter(|&inst| body[inst].op == Op::EndBorrow);
        self.accesses.iter().filter(releases).map(|access| access.inst).chain(ends)
    }
}

/// The uses and releases, with "filled" meaning that the content is a stored SSA value.
fn events<'a>(body: &Body, found: &'a MemoryUses) -> Vec<Event<Option<&'a MemoryUse>>> {
    let uses = found.uses.iter().map(|used| {
        let change = match used.kind {
            UseKind::Load | UseKind::IndirectIn if !used.takes => Change::Keep,
            UseKind::PartialStore if PARTIAL_STORE_KEEPS_VALUE.is_active() => Change::Keep,
            _ if matches!(body[used.inst].op, Op::Store(_)) && !used.is_partial => Change::Fill,
            _ => Change::Clear,
        };
        Event { inst: used.inst, change, elements: used.elements.clone(), source: Some(used) }
    });
    let releases = found.releases.iter().map(|release| Event {
        inst: release.inst,
        change: Change::Clear,
        elements: release.elements.clone(),
        source: None,
    });
    uses.chain(releases).collect()
}

fn is_promotable(types: &Types, body: &Body, uses: &Uses, used: &MemoryUse) -> bool {
    match body[used.inst].op {
        Op::Load(kind) => kind != LoadKind::Plain,
        Op::CopyAddr { .. } => used.kind == UseKind::Load,
        // The copy that stands in for the memory is destroyed where the borrow ends.
        Op::LoadBorrow => body.result(used.inst).is_some_and(|borrow| {
            let mut users = uses.of(borrow).iter();
            !types.is_trivial(body.ty(borrow))
                && users.all(|user| {
                    operand_use(types, body, user.inst, user.index as usize)
                        != OperandUse::GuaranteedPhi
                })
        }),
        _ => false,
    }
}
