//! The SIL reader and printer.

mod round_trip;
