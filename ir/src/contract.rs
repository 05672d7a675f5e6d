//! What a pass promises about lifetimes.

use std::fmt;
use std::str::FromStr;

/// The lifetime rule that a pass must keep. Stronger contracts compare as smaller, so a
/// pipeline's contract is the maximum of its passes'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Contract {
    /// No object dies before an observable event that it outlived.
    Strict,
    /// The same, for objects that a lexical value held at that event.
    Lexical,
    /// No rule.
    Any,
}

impl Contract {
    /// The name that `--lifetimes` takes.
    pub fn name(self) -> &'static str {
        match self {
            Contract::Strict => "strict",
            Contract::Lexical => "lexical",
            Contract::Any => "any",
        }
    }
}

impl fmt::Display for Contract {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is not that of a [`Contract`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown lifetime contract `{0}`; expected strict, lexical or any")]
pub struct UnknownContract(String);

impl FromStr for Contract {
    type Err = UnknownContract;

    fn from_str(name: &str) -> Result<Contract, UnknownContract> {
        [Contract::Strict, Contract::Lexical, Contract::Any]
            .into_iter()
            .find(|contract| contract.name() == name)
            .ok_or_else(|| UnknownContract(name.to_owned()))
    }
}
