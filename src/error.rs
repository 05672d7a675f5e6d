//! Why a command could not do its work. A fault of a pass is a result, never an error.

use outlive_targets::TargetError;
use std::io;
use std::path::Path;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad usage, bad input, or a tool or folder that does not work.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Kind);

#[derive(Debug, thiserror::Error)]
enum Kind {
    #[error("{0}")]
    Message(String),
    #[error("{what}: {cause}")]
    Io { what: String, cause: io::Error },
    #[error(transparent)]
    Target(TargetError),
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error(Kind::Message(message.into()))
    }

    /// Something is wrong on `line` of a file; 0 stands for the whole file.
    pub(crate) fn at(path: &Path, line: u32, message: impl Into<String>) -> Error {
        let (path, line) = (path.to_owned(), Some(line).filter(|&line| line != 0));
        TargetError::BadInput { path, line, message: message.into() }.into()
    }

    /// For `map_err`: `action`, such as "read", failed on `path`.
    pub(crate) fn io(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error(Kind::Io { what: format!("cannot {action} {}", path.display()), cause })
    }

    pub(crate) fn interrupted() -> Error {
        TargetError::Interrupted.into()
    }

    pub(crate) fn is_interrupt(&self) -> bool {
        matches!(self.0, Kind::Target(TargetError::Interrupted))
    }
}

#[doc(hidden)]
impl From<TargetError> for Error {
    fn from(error: TargetError) -> Error {
        Error(Kind::Target(error))
    }
}
