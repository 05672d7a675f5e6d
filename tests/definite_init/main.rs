//! Our `definite-init` and `predictable-memory` on generated programs, and against the real pass.

mod agreement;

use outlive_optimizer::Pass;

fn pass(name: &str) -> &'static dyn Pass {
    let mut passes = outlive_optimizer::passes().iter();
    *passes.find(|pass| pass.name() == name).expect("a built-in pass")
}
