//! Initialization of stack slots and indirect arguments, scalar by scalar.
//!
//! Two facts are tracked: that a scalar is *initialized* on every path, and that it *owns*
//! something on some path. They differ for trivial values and for enum cases without a counted
//! payload, which may be left behind. Slots share bits as they share the stack, so the state is as
//! wide as the stack is deep.

use super::memory_state::State;
use super::places::{Access, Place};
use super::stack::{Slot, Stack};
use super::survey::{Survey, Touch};
use super::{Checked, Context, Violation, slot};
use crate::{Block, Convention, Effects, Inst, Member, Op, Reach, StoreKind, Switch, Type, Value};
use smallvec::{SmallVec, smallvec};
use std::num::NonZeroUsize;
use std::ops::Range;

/// Larger memory is not tracked, so that a few huge slots cannot exhaust ours.
const MAX_TRACKED_SIZE: u32 = 1024;

pub(super) fn check(cx: &Context, survey: &Survey, stack: &Stack) -> Checked {
    let Some((roots, scalars)) = find_roots(cx, survey, stack) else {
        return Ok(());
    };
    let body = cx.body;
    let empty = State::new(scalars.div_ceil(64));
    let mut flow = Flow { cx, survey, roots, state: empty.clone() };
    // Each block's state on entry, and whether the block has been checked with it.
    let mut entries: Vec<Option<State>> = vec![None; body.block_slots()];
    let mut is_done: SmallVec<[bool; 64]> = smallvec![false; body.block_slots()];
    let is_done = is_done.as_mut_slice();

    flow.enter_function();
    entries[slot(body.entry())] = Some(flow.state.clone());
    // Facts only ever weaken, so what is a fault in an early sweep is one at the fixed point.
    let mut again = true;
    while std::mem::take(&mut again) {
        for &block in cx.cfg.reverse_postorder() {
            let (dead_end, targets) = (cx.cfg.is_dead_end(block), cx.cfg.successors(block));
            if std::mem::replace(&mut is_done[slot(block)], true) {
                continue;
            }
            flow.state = entries[slot(block)].as_ref().unwrap_or(&empty).clone();
            flow.enter_block(block);
            survey.touches(block).try_for_each(|touch| flow.touch(touch, dead_end))?;
            if targets.is_empty()
                && let Some(last) = body.terminator(block)
                && matches!(body[last].op, Op::Return | Op::Throw)
            {
                flow.leave_function(last)?;
            }
            for &to in targets.iter().filter(|&&to| !cx.cfg.is_dead_end(to)) {
                match &mut entries[slot(to)] {
                    Some(entry) => {
                        again |= merge(cx, to, entry, &flow.state)?
                            && std::mem::take(&mut is_done[slot(to)]);
                    }
                    unseen => *unseen = Some(flow.state.clone()),
                }
            }
        }
    }
    Ok(())
}

/// Joins `incoming` into the `entry` of `block`, and says whether that changed it.
fn merge(cx: &Context, block: Block, entry: &mut State, incoming: &State) -> Checked<bool> {
    let mut conflict = false;
    let joined = entry.joined(incoming, &mut conflict);
    if conflict {
        let message = "memory holds a value on only some of the paths that meet here";
        return Err(Violation::new(cx.first_inst(block), "memory-merge", message));
    }
    Ok(joined.map(|joined| *entry = joined).is_some())
}

/// Memory whose every use is understood.
#[derive(Clone, Copy)]
struct Root {
    first_bit: u32,
    /// A slot that lives within one block, the only kind that Swift checks in dead ends.
    is_local: bool,
    is_deallocated: bool,
    /// Filled by `store_borrow`, and so by nothing else.
    is_borrowed: bool,
}

/// The memory to track, by its address, and the number of bits that it takes.
fn find_roots(cx: &Context, survey: &Survey, stack: &Stack) -> Option<(Vec<Option<Root>>, usize)> {
    let (body, slots) = (cx.body, &stack.slots);
    let mut arguments = indirect_arguments(cx).peekable();
    if slots.is_empty() && arguments.peek().is_none() {
        return None;
    }
    let mut roots = vec![None; body.value_slots()];
    let mut place = |address: Value, first_bit: u32, is_local| {
        let size = cx.types.size(body.ty(address).object());
        if size > MAX_TRACKED_SIZE {
            return first_bit;
        }
        roots[slot(address)] =
            Some(Root { first_bit, is_local, is_deallocated: false, is_borrowed: false });
        first_bit + size
    };
    let bottom = arguments.fold(0, |first_bit, (address, _)| place(address, first_bit, false));
    let mut tops: SmallVec<[u32; 16]> = SmallVec::new();
    for &Slot { address, outer } in slots {
        tops.push(place(address, outer.map_or(bottom, |index| tops[index]), true));
    }
    // A slot that is used after its deallocation must not show the state of its successor.
    let mut stale = stack.stale.clone();
    stale.sort_unstable();
    stale.dedup();
    let top = tops.into_iter().max().unwrap_or(bottom);
    let top = stale.into_iter().fold(top, |first_bit, address| place(address, first_bit, true));
    for &Slot { address, .. } in slots {
        if matches!(cx.def_op(address), Some(Op::AllocStack { dynamic_lifetime: true, .. })) {
            roots[slot(address)] = None;
        }
    }
    // What this finds out matters only in dead ends and for `store_borrow`.
    let dead_ends = cx.cfg.reverse_postorder().iter().filter(|&&block| cx.cfg.is_dead_end(block));
    let matters = survey.has_store_borrow
        || dead_ends
            .flat_map(|&block| survey.touches(block))
            .any(|touch| touch.access == Access::Deallocate);
    for operand in if matters { survey.operands.as_slice() } else { &[] } {
        let address = survey.values.root(operand.value);
        let Some(root) = &mut roots[slot(address)] else { continue };
        let op = &body[operand.inst].op;
        if cx.cfg.is_reachable(operand.block) {
            root.is_local &= body.def_block(address) == Some(operand.block);
            root.is_deallocated |= matches!(op, Op::DeallocStack);
            root.is_borrowed |= matches!(op, Op::StoreBorrow);
        }
    }
    for touch in survey.all_touches() {
        if matches!(touch.access, Access::Opaque | Access::OpaqueWrite) {
            roots[slot(touch.place.root)] = None;
        }
    }
    Some((roots, top as usize))
}

/// The address arguments whose state their convention fixes.
fn indirect_arguments(cx: &Context) -> impl Iterator<Item = (Value, Convention)> {
    let conventions = cx.function.signature.params.iter().map(|param| param.convention);
    let arguments = cx.body.params(cx.body.entry()).iter().copied().zip(conventions);
    arguments.filter(|&(_, passed)| passed.is_indirect() && passed != Convention::InoutAliasable)
}

struct Flow<'a> {
    cx: &'a Context<'a>,
    survey: &'a Survey,
    roots: Vec<Option<Root>>,
    state: State,
}

impl Flow<'_> {
    fn enter_function(&mut self) {
        for (address, convention) in indirect_arguments(self.cx) {
            if let Some((_, bits)) = self
                .locate(address)
                .filter(|_| !matches!(convention, Convention::Out | Convention::ErrorOut))
            {
                self.fill(bits, self.cx.body.ty(address).object(), true);
            }
        }
    }

    fn leave_function(&self, inst: Inst) -> Checked {
        for (address, convention) in indirect_arguments(self.cx) {
            let Some((_, bits)) = self.locate(address) else {
                continue;
            };
            let throws = self.cx.body[inst].op == Op::Throw;
            let is_handed_back = match convention {
                Convention::In => false,
                Convention::Out => !throws,
                Convention::ErrorOut => throws,
                _ => true,
            };
            if !is_handed_back && self.owns(bits.clone()) {
                let message = "an indirect argument that the caller discards still holds a value";
                return Err(Violation::about(address, inst, "memory-leak", message));
            }
            if is_handed_back && !self.is_initialized(bits) {
                let message = "an indirect argument or result is left uninitialized";
                return Err(Violation::about(address, inst, "uninitialized", message));
            }
        }
        Ok(())
    }

    /// Takes in what the terminator of the only predecessor says about `block`.
    #[inline]
    fn enter_block(&mut self, block: Block) {
        let (cx, body) = (self.cx, self.cx.body);
        let &[from] = cx.cfg.predecessors(block) else { return };
        let Some(&last) = body.insts(from).last() else { return };
        match &body[last].op {
            Op::SwitchEnum(switch) => self.learn_empty_case(switch, block),
            Op::TryApply([_, error]) if *error == block => self.forget_results(from, last),
            _ => {}
        }
    }

    /// After a switch has found a case without a counted payload, an enum in memory may be left
    /// behind. Like Swift, this does not ask whether it is the enum that was switched on.
    fn learn_empty_case(&mut self, switch: &Switch, block: Block) {
        let (cx, body) = (self.cx, self.cx.body);
        let counted = |&payload: &Value| !cx.types.is_trivial(body.ty(payload));
        if (switch.default() == Some(block) || !body.params(block).iter().any(counted))
            && let Some(state) = self.state.with_empty_enums()
        {
            self.state = state;
        }
    }

    /// A call that throws has initialized none of its indirect results.
    fn forget_results(&mut self, block: Block, call: Inst) {
        for touch in self.survey.touches(block).filter(|touch| touch.inst == call) {
            if let (Access::Initialize, Some((_, bits))) = (touch.access, self.bits(touch.place)) {
                self.clear(bits);
            }
        }
    }

    fn touch(&mut self, touch: &Touch, dead_end: bool) -> Checked {
        match self.bits(touch.place) {
            Some((root, bits)) if !dead_end || (root.is_local && root.is_deallocated) => {
                self.access(touch, root, bits)
            }
            _ => Ok(()),
        }
    }

    fn access(&mut self, touch: &Touch, root: Root, bits: Range<usize>) -> Checked {
        let &Touch { inst, address, access, .. } = touch;
        let (cx, data) = (self.cx, &self.cx.body[inst]);
        let ty = cx.body.ty(address).object();
        let fault = |rule, message| Err(Violation::about(address, inst, rule, message));
        let keeps_borrow = matches!(data.op, Op::StoreBorrow | Op::EndBorrow | Op::DeallocStack);
        if root.is_borrowed && access.writes() && !keeps_borrow {
            return fault("immutable", "a slot that `store_borrow` fills is written or consumed");
        }
        let missing = match access {
            Access::Read | Access::Modify | Access::Take => {
                !self.is_initialized(bits.clone()) && !self.callee_ignores(inst, address)
            }
            Access::Destroy | Access::Assign => !self.has_counted_parts(ty, bits.start),
            _ => false,
        };
        if missing {
            return fault("uninitialized", "the memory holds no value on some path");
        }
        if matches!(access, Access::Initialize | Access::Deallocate) && self.owns(bits.clone()) {
            return fault("memory-leak", "the memory still holds a value");
        }
        match access {
            Access::Take | Access::Destroy | Access::Deallocate => self.clear(bits),
            Access::Initialize | Access::Assign | Access::Overwrite => {
                self.fill(bits, ty, !matches!(data.op, Op::Store(StoreKind::Trivial)));
            }
            _ => {}
        }
        Ok(())
    }

    /// Swift lets a call be given uninitialized memory that its effects say it does not read.
    fn callee_ignores(&self, inst: Inst, address: Value) -> bool {
        let body = self.cx.body;
        match body.callee(inst).map(|callee| &self.cx.module.functions[callee].effects) {
            Some(Effects::Listed { params, .. }) => {
                let index = body[inst].args[1..].iter().position(|&arg| arg == address);
                let effects = index.and_then(|index| params.get(index));
                effects.is_none_or(|effects| matches!(effects.read, Reach::Nothing | Reach::Part))
            }
            Some(Effects::ReadNone) => true,
            _ => false,
        }
    }

    fn locate(&self, address: Value) -> Option<(Root, Range<usize>)> {
        self.bits(self.survey.values.place(self.cx, address))
    }

    #[inline]
    fn bits(&self, place: Place) -> Option<(Root, Range<usize>)> {
        let root = self.roots[slot(place.root)]?;
        Some((root, place.scalars(root.first_bit as usize)))
    }

    fn is_initialized(&self, bits: Range<usize>) -> bool {
        masks(bits).all(|(index, mask)| self.state.word(index).initialized & mask == mask)
    }

    fn owns(&self, bits: Range<usize>) -> bool {
        masks(bits).any(|(index, mask)| self.state.word(index).owns & mask != 0)
    }

    fn clear(&mut self, bits: Range<usize>) {
        for (index, mask) in masks(bits) {
            let word = self.state.word_mut(index);
            word.initialized &= !mask;
            word.owns &= !mask;
            word.in_enum &= !mask;
        }
    }

    fn fill(&mut self, bits: Range<usize>, ty: Type, owns: bool) {
        for (index, mask) in masks(bits.clone()) {
            let word = self.state.word_mut(index);
            word.initialized |= mask;
            word.owns &= !mask;
        }
        if owns {
            self.own_counted_parts(ty, bits.start);
        }
    }

    /// Whether the references and non-trivial enums in a value at `start` are all initialized.
    fn has_counted_parts(&self, ty: Type, start: usize) -> bool {
        let types = self.cx.types;
        if types.is_trivial(ty) || self.is_initialized(start..start + types.size(ty) as usize) {
            return true;
        }
        let has = |part: &Member| self.has_counted_parts(part.ty, start + part.offset as usize);
        types.is_aggregate(ty) && types.members(ty).iter().all(has)
    }

    fn own_counted_parts(&mut self, ty: Type, start: usize) {
        let types = self.cx.types;
        if types.is_trivial(ty) {
            return;
        }
        if types.is_aggregate(ty) {
            for part in types.members(ty) {
                self.own_counted_parts(part.ty, start + part.offset as usize);
            }
            return;
        }
        for (index, mask) in masks(start..start + types.size(ty) as usize) {
            let word = self.state.word_mut(index);
            word.owns |= mask;
            word.in_enum |= if types.is_enum(ty) { mask } else { 0 };
        }
    }
}

/// The words that `bits` touches, each with the mask of those bits.
#[inline]
fn masks(mut bits: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    std::iter::from_fn(move || {
        let (index, low) = (bits.start / 64, bits.start % 64);
        let count = NonZeroUsize::new(bits.len().min(64 - low))?.get();
        bits.start += count;
        Some((index, u64::MAX >> (64 - count) << low))
    })
}
