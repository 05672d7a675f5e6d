//! Which elements of a memory are filled at each of its accesses.

use super::Memory;
use super::bugs::BACK_EDGES_IGNORED;
use crate::util::BitSet;
use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Cfg, Inst, SparseCfg};
use smallvec::SmallVec;
use std::ops::Range;

/// What an [`Event`] does to its elements. Within one instruction they happen in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Keep,
    Clear,
    Fill,
}

/// An access as the dataflow sees it. The client decides what "filled" means.
#[derive(Clone, Debug)]
pub(crate) struct Event<T> {
    pub(crate) inst: Inst,
    pub(crate) change: Change,
    pub(crate) elements: Range<usize>,
    pub(crate) source: T,
}

/// On which paths an element is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Never,
    Sometimes,
    Always,
}

/// The presence of every element at one point, as two masks.
#[derive(Clone, Debug)]
pub(crate) struct State {
    may_be_filled: BitSet,
    may_be_empty: BitSet,
}

impl State {
    pub(crate) fn of(&self, element: usize) -> Presence {
        match (self.may_be_filled.contains(element), self.may_be_empty.contains(element)) {
            (false, _) => Presence::Never,
            (true, true) => Presence::Sometimes,
            (true, false) => Presence::Always,
        }
    }

    /// Whether each of `elements` is filled on every path.
    pub(crate) fn has_all(&self, mut elements: Range<usize>) -> bool {
        elements.all(|element| self.of(element) == Presence::Always)
    }

    fn apply<T>(&mut self, event: &Event<T>) {
        let (now, no_longer) = match event.change {
            Change::Keep => return,
            Change::Clear => (&mut self.may_be_empty, &mut self.may_be_filled),
            Change::Fill => (&mut self.may_be_filled, &mut self.may_be_empty),
        };
        for element in event.elements.clone() {
            now.insert(element);
            no_longer.remove(element);
        }
    }

    fn merge(&mut self, other: &State) -> bool {
        self.may_be_filled.union_with(&other.may_be_filled)
            | self.may_be_empty.union_with(&other.may_be_empty)
    }
}

/// Solves the dataflow for one memory after another. Each costs only the blocks between its
/// definition and its events, without the regions that [`SparseCfg`] leaves out.
pub(crate) struct Flow<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
    graph: SparseCfg<'a>,
    positions: SecondaryMap<Inst, u32>,
    /// The blocks of the latest memory, in reverse postorder, so its definition's comes first.
    region: Vec<Block>,
    /// Where each block is in `region`, if it is there.
    indices: SecondaryMap<Block, Option<u32>>,
    entry_states: Vec<State>,
}

impl<'a> Flow<'a> {
    pub(crate) fn new(body: &'a Body, cfg: &'a Cfg) -> Flow<'a> {
        let mut positions = SecondaryMap::with_capacity(body.inst_slots());
        for &block in body.blocks() {
            for (position, &inst) in body.insts(block).iter().enumerate() {
                positions[inst] = position as u32;
            }
        }
        let indices = SecondaryMap::with_capacity(body.block_slots());
        Flow {
            body,
            cfg,
            graph: SparseCfg::new(cfg),
            positions,
            region: Vec::new(),
            indices,
            entry_states: Vec::new(),
        }
    }

    /// Drops the events that cannot be reached, sorts the others block by block in reverse
    /// postorder, and shows `visit` each with the state before it. The memory starts empty.
    pub(crate) fn solve<T>(
        &mut self,
        memory: &Memory,
        events: &mut Vec<Event<T>>,
        mut visit: impl FnMut(&Event<T>, &State),
    ) {
        events.retain(|event| self.cfg.is_reachable(self.block(event.inst)));
        events.sort_by_key(|event| {
            (self.cfg.rank(self.block(event.inst)), self.positions[event.inst], event.change)
        });
        self.find_region(memory.inst, events);
        let count = memory.elements.len();
        let unreached =
            State { may_be_filled: BitSet::empty(count), may_be_empty: BitSet::empty(count) };
        self.entry_states.clear();
        self.entry_states.resize(self.region.len(), unreached);
        self.entry_states[0].may_be_empty = BitSet::full(count);
        if self.has_loop() && !BACK_EDGES_IGNORED.is_active() {
            while self.sweep(events, |_, _| {}) {}
        }
        self.sweep(events, &mut visit);
    }

    /// The instructions between the latest memory's definition and any of its solved `events`, but
    /// at most `limit` in a row that have no event.
    pub(crate) fn span<T>(
        &self,
        memory: &Memory,
        mut events: &[Event<T>],
        limit: usize,
    ) -> Vec<Inst> {
        let (mut span, mut room) = (Vec::new(), limit);
        for (index, &block) in self.region.iter().enumerate() {
            let insts = self.body.insts(block);
            let mut start = if index == 0 { self.positions[memory.inst] as usize + 1 } else { 0 };
            for event in self.take_events(&mut events, block) {
                let position = self.positions[event.inst] as usize;
                if position >= start {
                    span.extend(insts[start..position].iter().take(room).chain([&event.inst]));
                    (start, room) = (position + 1, limit);
                }
            }
            if self.successors(block).next().is_none() {
                continue;
            }
            let mut add = |insts: &[Inst]| {
                span.extend(insts.iter().take(room));
                room = room.saturating_sub(insts.len());
                room > 0
            };
            // The blocks that the graph leaves out come next.
            let shown = self.graph.successors(block);
            let (mut passed, mut next) = (SmallVec::<[Block; 16]>::from_slice(&[block]), 0);
            while let Some(&from) = passed.get(next)
                && add(if from == block { &insts[start..] } else { self.body.insts(from) })
                && shown.len() == 1
            {
                next += 1;
                for &to in self.cfg.successors(from) {
                    if to != shown[0] && !passed.contains(&to) {
                        passed.push(to);
                    }
                }
            }
        }
        span
    }

    /// The block that holds `inst`.
    pub(crate) fn block(&self, inst: Inst) -> Block {
        self.body.block_of(inst).expect("the instruction is in a block")
    }

    fn find_region<T>(&mut self, definition: Inst, events: &[Event<T>]) {
        for block in self.region.drain(..) {
            self.indices[block] = None;
        }
        self.add_to_region(self.block(definition));
        events.iter().for_each(|event| self.add_to_region(self.block(event.inst)));
        self.graph.focus_on(self.region.iter().copied());
        let (cfg, mut next) = (self.cfg, 1);
        while let Some(&block) = self.region.get(next) {
            next += 1;
            let sources =
                self.graph.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
            sources.for_each(|&from| self.add_to_region(from));
        }
        self.region.sort_unstable_by_key(|&block| cfg.rank(block));
        for (index, &block) in self.region.iter().enumerate() {
            self.indices[block] = Some(index as u32);
        }
    }

    fn add_to_region(&mut self, block: Block) {
        if self.indices[block].replace(0).is_none() {
            self.region.push(block);
        }
    }

    /// Where in the region the state at the end of `block` goes. The definition starts afresh.
    fn successors(&self, block: Block) -> impl Iterator<Item = usize> {
        let indices = self.graph.successors(block).iter().filter_map(|&next| self.indices[next]);
        indices.filter(|&index| index > 0).map(|index| index as usize)
    }

    fn has_loop(&self) -> bool {
        let mut blocks = self.region.iter().enumerate();
        blocks.any(|(index, &block)| self.successors(block).any(|next| next <= index))
    }

    fn take_events<'e, T>(&self, rest: &mut &'e [Event<T>], block: Block) -> &'e [Event<T>] {
        let count = rest.iter().take_while(|event| self.block(event.inst) == block).count();
        rest.split_off(..count).unwrap_or_default()
    }

    /// Carries the states through the region once, and says whether a back edge changed one.
    fn sweep<T>(
        &mut self,
        mut events: &[Event<T>],
        mut visit: impl FnMut(&Event<T>, &State),
    ) -> bool {
        let mut states = std::mem::take(&mut self.entry_states);
        let mut changed = false;
        for (index, &block) in self.region.iter().enumerate() {
            let mut state = states[index].clone();
            for event in self.take_events(&mut events, block) {
                visit(event, &state);
                state.apply(event);
            }
            for next in self.successors(block) {
                changed |= states[next].merge(&state) && next <= index;
            }
        }
        self.entry_states = states;
        changed
    }
}
