//! The passes, in one folder per family, and the list of them all.

mod arc;
mod init;
mod lifetimes;
mod memory;
mod variables;

use crate::planted::Bug;
use crate::{Audit, Pass};
use std::sync::LazyLock;

/// What one folder contributes.
pub(crate) struct Family {
    passes: &'static [&'static dyn Pass],
    audits: &'static [&'static dyn Audit],
    /// One list for each source file that has planted bugs.
    bugs: &'static [&'static [&'static Bug]],
}

const FAMILIES: [Family; 5] =
    [lifetimes::FAMILY, memory::FAMILY, init::FAMILY, arc::FAMILY, variables::FAMILY];

/// Every pass, in a fixed order.
pub fn passes() -> &'static [&'static dyn Pass] {
    static ALL: LazyLock<Vec<&dyn Pass>> =
        LazyLock::new(|| FAMILIES.iter().flat_map(|family| family.passes).copied().collect());
    &ALL
}

/// Every audited analysis, in a fixed order.
pub fn audits() -> &'static [&'static dyn Audit] {
    static ALL: LazyLock<Vec<&dyn Audit>> =
        LazyLock::new(|| FAMILIES.iter().flat_map(|family| family.audits).copied().collect());
    &ALL
}

pub(crate) fn bugs() -> impl Iterator<Item = &'static Bug> {
    FAMILIES.iter().flat_map(|family| family.bugs).flat_map(|list| list.iter().copied())
}
