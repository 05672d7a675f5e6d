//! What a pass and an audited analysis provide.

use outlive_ir::{Claim, Contract, Form, FuncId, Module};

/// A transformation to be tested.
pub trait Pass: Send + Sync {
    /// The name that `--passes` takes.
    fn name(&self) -> &str;

    /// The lifetime rule that the pass keeps.
    fn contract(&self) -> Contract;

    /// The kinds of program to generate for it. It must leave others valid and equivalent.
    fn forms(&self) -> &[Form] {
        &[Form::Ownership]
    }

    /// The form of its output, given that of its input.
    fn output_form(&self, input: Form) -> Form {
        input
    }

    /// Transforms a verified module, and says whether it changed anything.
    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic>;
}

impl<P: Pass + ?Sized> Pass for &P {
    fn name(&self) -> &str {
        P::name(self)
    }

    fn contract(&self) -> Contract {
        P::contract(self)
    }

    fn forms(&self) -> &[Form] {
        P::forms(self)
    }

    fn output_form(&self, input: Form) -> Form {
        P::output_form(self, input)
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        P::run(self, module)
    }
}

/// An analysis whose answers are checked against execution.
pub trait Audit: Send + Sync {
    /// The name that `--passes` takes.
    fn name(&self) -> &str;

    /// The kinds of program to generate for it.
    fn forms(&self) -> &[Form];

    /// What the analysis says about one function of a verified module.
    fn claims(&self, module: &Module, function: FuncId) -> Vec<Claim>;
}

/// A pass refuses a well-formed program, as definite initialization does an illegal one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in @{function}: {message}")]
#[non_exhaustive]
pub struct Diagnostic {
    /// The function at fault.
    pub function: String,
    /// The line at fault, or 0 if the program was not read from text.
    pub line: u32,
    /// What is wrong.
    pub message: String,
}

impl Diagnostic {
    /// A diagnostic at `line` of `function`.
    pub fn new(function: impl Into<String>, line: u32, message: impl Into<String>) -> Diagnostic {
        Diagnostic { function: function.into(), line, message: message.into() }
    }
}
