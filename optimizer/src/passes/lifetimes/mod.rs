//! Passes that move the ends of lifetimes in ownership form.

use super::Family;

pub(super) const FAMILY: Family = Family { passes: &[], audits: &[], bugs: &[] };
