//! Passes built on the element-sensitive use collector.

mod audit;
mod bugs;
mod definite_init;
mod predictable_memory;

use super::Family;
use crate::analysis::memory_uses;

pub(super) const FAMILY: Family = Family {
    passes: &[&definite_init::DefiniteInit, &predictable_memory::PredictableMemory],
    audits: &[&audit::AuditMemoryUses],
    bugs: &[memory_uses::bugs::BUGS, bugs::BUGS],
};
