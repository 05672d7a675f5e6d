//! The drivers that connect outlive to real compilers.

mod process;
mod target;

pub use process::{interrupt, is_interrupted};
pub use target::{Outcome, PassInfo, Source, Target, TargetError};
