//! Whether a variable's content could be an owned value instead.

use super::{Access, Action, Cell, Variable};
use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Cfg, LoadKind, StoreKind, Types};

/// Which counted leaves may be full, and which may be empty.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Occupancy {
    full: u64,
    empty: u64,
}

/// Whether each access finds the counted parts of `variable` certainly full, or certainly empty,
/// as it expects. The verifier asks for less: it does not look into dead ends, and it lets an enum
/// without a payload be stored over or left behind, which an owned value must not be.
pub(crate) fn is_always_known(types: &Types, body: &Body, cfg: &Cfg, variable: &Variable) -> bool {
    let leaves = variable.cells.leaf_types();
    if leaves.len() > u64::BITS as usize {
        return false;
    }
    let counted = |cell: Cell| {
        let counted = variable.cells.leaves(cell).filter(|&leaf| !types.is_trivial(leaves[leaf]));
        counted.fold(0u64, |mask, leaf| mask | 1 << leaf)
    };
    let mut accesses = SecondaryMap::<Block, &[Access]>::new();
    for run in variable.accesses.chunk_by(|a, b| a.block == b.block) {
        accesses[run[0].block] = run;
    }
    let Some(start) = body.block_of(variable.allocation) else { return false };
    let mut on_entry = SecondaryMap::<Block, Occupancy>::new();
    on_entry[start].empty = counted(Cell::WHOLE);
    let mut pending = vec![start];
    'blocks: while let Some(block) = pending.pop() {
        let mut state = on_entry[block];
        for access in accesses[block] {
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
        for &next in body.successors(block) {
            let known = on_entry[next];
            let merged =
                Occupancy { full: known.full | state.full, empty: known.empty | state.empty };
            if merged != known {
                on_entry[next] = merged;
                pending.push(next);
            }
        }
    }
    true
}
