//! Passes that remove loads and stores, on the word of the memory behaviour analysis.

use super::Family;

pub(super) const FAMILY: Family = Family { passes: &[], audits: &[], bugs: &[] };
