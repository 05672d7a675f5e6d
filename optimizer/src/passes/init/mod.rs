//! Passes built on the element-sensitive use collector.

use super::Family;

pub(super) const FAMILY: Family = Family { passes: &[], audits: &[], bugs: &[] };
