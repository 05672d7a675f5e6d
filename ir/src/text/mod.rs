//! SIL text, in and out.
//!
//! [`parse`] reads what `sil-opt` prints and what people write for it. [`print()`] writes what
//! `sil-opt` reads, and printing what was parsed from that gives the same text. A [`Batch`] takes
//! many programs through one run of the compiler.

mod batch;
mod print;
mod read;
mod spelling;

pub use batch::Batch;
pub use print::{
    Skeleton, Syntax, digest, mnemonic, print, print_as, print_function, same_code, same_function,
};
pub use read::parse;

/// The longest text that [`parse`] takes, in bytes.
pub const MAX_FILE_SIZE: usize = 1 << 30;

/// How deeply types and declarations may nest.
pub const MAX_NESTING: usize = 64;

/// The text is not well-formed SIL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct ParseError {
    /// The line at fault, from 1.
    pub line: u32,
    /// The cause.
    pub message: String,
}
