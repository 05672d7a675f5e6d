//! Tests of the `outlive` command, as its users run it.

mod bad_input;
mod campaigns;
mod cases;
mod corpus;
mod formats;
mod interrupts;
mod large_inputs;
mod library;
#[cfg(feature = "planted-bugs")]
mod planted;
mod programs;
mod reports;
mod support;
