//! Tests of the passes through the crate's public interface.

mod definite_init;
mod generated;
mod memory_behavior;
mod scaling;
mod text;
