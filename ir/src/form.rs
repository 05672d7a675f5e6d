//! The kinds of program that generators make and passes take.

/// A kind of program: a stage, a dialect, and whether it has ownership.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Form {
    /// Raw SIL with ownership, before definite initialization.
    Raw,
    /// Canonical SIL with ownership.
    Ownership,
    /// Canonical SIL with explicit retains and releases.
    Lowered,
    /// [`Dialect::Objc`](crate::Dialect::Objc): calls to the ARC runtime.
    Objc,
    /// [`Dialect::Shader`](crate::Dialect::Shader): integers, variables and structured control flow.
    Shader,
}

impl Form {
    /// Every form.
    pub const ALL: &[Form] = &[Form::Raw, Form::Ownership, Form::Lowered, Form::Objc, Form::Shader];

    /// The form's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Form::Raw => "raw",
            Form::Ownership => "ownership",
            Form::Lowered => "lowered",
            Form::Objc => "objc",
            Form::Shader => "shader",
        }
    }
}
