//! Passes that turn local variables into SSA values and clean up afterwards.

use super::Family;

pub(super) const FAMILY: Family = Family { passes: &[], audits: &[], bugs: &[] };
