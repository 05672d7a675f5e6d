//! The drivers that connect outlive to real compilers.

mod target;

pub use target::{Outcome, PassInfo, Source, Target, TargetError};
