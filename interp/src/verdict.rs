//! The outcomes of a check.

use std::fmt;
use std::str::FromStr;

/// What a check found. Worse verdicts compare as smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// The pass panicked or died.
    Crash,
    /// The pass hung.
    Timeout,
    /// The output fails a verifier.
    InvalidIr,
    /// A use after free, an over-release, or an uninitialized or out-of-bounds access.
    MemoryError,
    /// The result, reachable memory or the sequence of external calls differs.
    ResultMismatch,
    /// An object survives teardown that did not before.
    Leak,
    /// An object dies before an event that the contract says it must outlive.
    LifetimeShortened,
    /// An execution contradicts a claim of an analysis.
    UnsoundAnalysis,
    /// The function is outside the subset.
    Unsupported,
    /// No input could be judged.
    Inconclusive,
    /// No input showed a fault, but some changed code never ran, or some inputs were set aside
    /// after the two runs had differed.
    Partial,
    /// No input showed a fault.
    Ok,
}

const NAMES: [(Verdict, &str); 12] = [
    (Verdict::Crash, "crash"),
    (Verdict::Timeout, "timeout"),
    (Verdict::InvalidIr, "invalid-ir"),
    (Verdict::MemoryError, "memory-error"),
    (Verdict::ResultMismatch, "result-mismatch"),
    (Verdict::Leak, "leak"),
    (Verdict::LifetimeShortened, "lifetime-shortened"),
    (Verdict::UnsoundAnalysis, "unsound-analysis"),
    (Verdict::Unsupported, "unsupported"),
    (Verdict::Inconclusive, "inconclusive"),
    (Verdict::Partial, "partial"),
    (Verdict::Ok, "ok"),
];

impl Verdict {
    /// The name in reports and JSON.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// Whether the pass is at fault.
    pub fn is_fault(self) -> bool {
        self < Verdict::Unsupported
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is not that of a [`Verdict`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown verdict `{0}`")]
pub struct UnknownVerdict(String);

impl FromStr for Verdict {
    type Err = UnknownVerdict;

    fn from_str(name: &str) -> Result<Verdict, UnknownVerdict> {
        let found = NAMES.iter().find(|(_, known)| *known == name);
        found.map(|(verdict, _)| *verdict).ok_or_else(|| UnknownVerdict(name.to_owned()))
    }
}
