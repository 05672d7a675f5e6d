//! Passes on explicit retains and releases, and the lowering that makes them explicit.

mod contract;
mod editor;
mod lower;
mod pairs;
mod returns;

use super::Family;
use crate::analysis::arc::{ArcDependenceAudit, bugs};

pub(super) const FAMILY: Family = Family {
    passes: &[
        &lower::LowerOwnership,
        &pairs::ArcPairs,
        &contract::ArcContract,
        &returns::ArcReturns,
    ],
    audits: &[&ArcDependenceAudit],
    bugs: &[bugs::BUGS],
};
