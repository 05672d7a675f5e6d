//! Passes that move the ends of lifetimes in ownership form.

mod copy_propagation;
mod destroy_hoisting;

use super::Family;
use outlive_ir::Stage;

pub(super) const FAMILY: Family = Family {
    passes: &[&destroy_hoisting::DestroyHoisting, &copy_propagation::CopyPropagation],
    audits: &[],
    bugs: &[destroy_hoisting::BUGS],
};

/// In the raw stage, what a destroy does depends on where it stands.
fn has_movable_destroys(subject: &crate::util::Subject) -> bool {
    subject.original.has_ownership && subject.module.stage != Stage::Raw
}
