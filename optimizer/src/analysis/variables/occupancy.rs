//! Whether a variable's content could be an owned value instead.

use super::{Action, Cell, Variable};
use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Cfg, LoadKind, SparseCfg, StoreKind, Types};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// Which counted leaves may be full, and which may be empty.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Occupancy {
    full: u64,
    empty: u64,
}

#[derive(Clone, Default)]
struct BlockState {
    /// The variable that the other fields belong to.
    variable: u32,
    /// Those of the variable's accesses that are in the block.
    accesses: Range<usize>,
    on_entry: Occupancy,
}

/// Follows one variable after another. Each costs only the blocks around its accesses.
pub(crate) struct Occupancies<'a> {
    types: &'a Types,
    body: &'a Body,
    cfg: &'a Cfg,
    graph: SparseCfg<'a>,
    blocks: SecondaryMap<Block, BlockState>,
    variable: u32,
}

impl<'a> Occupancies<'a> {
    pub(crate) fn new(types: &'a Types, body: &'a Body, cfg: &'a Cfg) -> Occupancies<'a> {
        Occupancies {
            types,
            body,
            cfg,
            graph: SparseCfg::new(cfg),
            blocks: SecondaryMap::new(),
            variable: 0,
        }
    }

    /// Whether each access finds the counted parts of `variable` certainly full, or certainly empty,
    /// as it expects. The verifier asks for less: it does not look into dead ends, and it lets an
    /// enum without a payload be stored over or left behind, which an owned value must not be.
    pub(crate) fn is_always_known(&mut self, variable: &Variable) -> bool {
        let Occupancies { types, body, cfg, .. } = *self;
        let leaves = variable.cells.leaf_types();
        if leaves.len() > u64::BITS as usize {
            return false;
        }
        let counted = |cell: Cell| {
            let counted =
                variable.cells.leaves(cell).filter(|&leaf| !types.is_trivial(leaves[leaf]));
            counted.fold(0u64, |mask, leaf| mask | 1 << leaf)
        };
        self.variable += 1;
        let mut first = 0;
        for run in variable.accesses.chunk_by(|a, b| a.block == b.block) {
            self.block(run[0].block).accesses = first..first + run.len();
            first += run.len();
        }
        let Some(start) = body.block_of(variable.allocation) else { return false };
        self.graph.focus_on(variable.accesses.iter().map(|access| access.block).chain([start]));
        self.block(start).on_entry.empty = counted(Cell::WHOLE);
        let mut pending: SmallVec<[Block; 8]> = smallvec![start];
        'blocks: while let Some(block) = pending.pop() {
            let BlockState { on_entry: mut state, ref accesses, .. } = *self.block(block);
            for access in &variable.accesses[accesses.clone()] {
                let mask = counted(access.cell);
                let unexpected = match access.action {
                    Action::Deallocate if cfg.is_dead_end(block) => 0,
                    Action::Describe => 0,
                    action if action.reads() => state.empty,
                    _ => state.full,
                };
                if unexpected & mask != 0 {
                    return false;
                }
                state = match access.action {
                    Action::Deallocate => continue 'blocks,
                    Action::Store(StoreKind::Trivial) if mask != 0 => return false,
                    Action::Store(_) => {
                        Occupancy { full: state.full | mask, empty: state.empty & !mask }
                    }
                    Action::Load(LoadKind::Take) | Action::Destroy => {
                        Occupancy { full: state.full & !mask, empty: state.empty | mask }
                    }
                    _ => state,
                };
            }
            for &next in self.graph.successors(block) {
                let known = &mut self.block(next).on_entry;
                let merged =
                    Occupancy { full: known.full | state.full, empty: known.empty | state.empty };
                if std::mem::replace(known, merged) != merged {
                    pending.push(next);
                }
            }
        }
        true
    }

    fn block(&mut self, block: Block) -> &mut BlockState {
        let state = &mut self.blocks[block];
        if state.variable != self.variable {
            *state = BlockState { variable: self.variable, ..BlockState::default() };
        }
        state
    }
}
