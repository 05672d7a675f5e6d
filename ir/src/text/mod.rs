//! SIL text, in and out.
