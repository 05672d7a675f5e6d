//! What outlive knows of a compiler's passes.

use outlive_ir::{Contract, Form};

/// A pass of some target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassInfo {
    /// Its upstream name, without leading dashes.
    pub name: String,
    /// The lifetime rule that it keeps.
    pub contract: Contract,
    /// The kinds of program to generate for it.
    pub forms: Vec<Form>,
    /// The form of its output, if that differs from its input's.
    pub output_form: Option<Form>,
}

/// The passes of one compiler whose contracts are known. A version need not have them all.
pub(crate) struct PassTable {
    /// In the order in which they are listed, each row with its contract and the forms it takes.
    pub known: &'static [(Contract, &'static [Form], &'static [&'static str])],
    /// The one whose output is [`Form::Lowered`], if there is one.
    pub lowering: Option<&'static str>,
    /// What any other pass gets. Its contract is `lexical`.
    pub usual_form: Form,
}

impl PassTable {
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.known.iter().flat_map(|(_, _, names)| names.iter().copied())
    }

    /// The known passes that a version `has`.
    pub(crate) fn list(&self, has: impl Fn(&str) -> bool) -> Vec<PassInfo> {
        self.names().filter(|name| has(name)).map(|name| self.describe(name)).collect()
    }

    /// What is known or assumed of a pass that the tool has.
    pub(crate) fn describe(&self, name: &str) -> PassInfo {
        let row = self.known.iter().find(|(_, _, names)| names.contains(&name));
        let (contract, forms) = match row {
            Some(&(contract, forms, _)) => (contract, forms.to_vec()),
            None => (Contract::Lexical, vec![self.usual_form]),
        };
        let output_form = (self.lowering == Some(name)).then_some(Form::Lowered);
        PassInfo { name: name.into(), contract, forms, output_form }
    }
}
