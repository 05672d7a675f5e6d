//! Passes that remove loads and stores, on the word of the memory behaviour analysis.

mod audit;
mod available;
mod dead_stores;
mod redundant_loads;

use super::Family;
use outlive_ir::Form;

pub(super) const FAMILY: Family = Family {
    passes: &[&redundant_loads::RedundantLoadElimination, &dead_stores::DeadStoreElimination],
    audits: &[&audit::MemoryBehaviorAudit],
    bugs: &[crate::analysis::memory::BUGS],
};

const FORMS: &[Form] = &[Form::Ownership, Form::Lowered];

/// The most instructions that are searched for one load or store, which keeps the passes linear.
const MAX_INSTRUCTIONS_SEARCHED: usize = 512;

/// An aggregate is split into at most this many members, and this many levels deep.
const MAX_MEMBERS: usize = 16;
const MAX_DEPTH: usize = 4;
