//! Tests of the passes through the crate's public interface.

mod text;
