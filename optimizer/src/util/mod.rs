//! Plumbing that passes share.

mod bit_set;
mod bodies;
mod rewriter;
mod ssa;

pub(crate) use bit_set::BitSet;
pub(crate) use bodies::{Subject, for_each_body, try_for_each_body};
pub(crate) use rewriter::{Cursor, Rewriter};
pub(crate) use ssa::Ssa;
