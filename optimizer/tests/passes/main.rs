//! Tests of the passes through the crate's public interface.

mod definite_init;
mod generated;
mod text;
