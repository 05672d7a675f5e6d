//! A differential tester for optimizers of reference-counted code.
//!
//! outlive generates well-formed programs, runs a pass on each, executes both versions in an
//! interpreter that tracks reference counts, and reports a lifetime that got shorter, a result that
//! changed, or a leak.
//!
//! To test a pass of your own, implement [`Pass`] over the [`ir`] and give it to a [`Campaign`];
//! `examples/own_pass.rs` does so. Real compilers are tested from the command line.

mod campaign;
mod check;
#[doc(hidden)]
pub mod cli;
mod compiler;
mod error;
mod finding;
mod folder;
mod fuzzing;
mod input;
mod named;
mod pipeline;
mod reduce;
mod replay;
mod report;
mod threads;

pub use campaign::Campaign;
pub use error::Error;
#[doc(hidden)]
pub use fuzzing::fuzz;
pub use outlive_interp::Verdict;
pub use outlive_ir as ir;
pub use outlive_optimizer::{Diagnostic, Pass};
pub use report::{Finding, Report};
