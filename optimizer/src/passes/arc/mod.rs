//! Passes on explicit retains and releases, and the lowering that makes them explicit.

use super::Family;

pub(super) const FAMILY: Family = Family { passes: &[], audits: &[], bugs: &[] };
