//! `mem2reg`: replaces local variables by SSA values, with block arguments where stores meet.

use super::promotion::promote;
use crate::analysis::variables::target_variables;
use crate::util::{Subject, for_each_body};
use crate::{Diagnostic, Pass};
use outlive_ir::{Contract, Form, Module};

pub(super) struct Mem2Reg;

impl Pass for Mem2Reg {
    fn name(&self) -> &str {
        "mem2reg"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn forms(&self) -> &[Form] {
        super::FORMS
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(for_each_body(module, promote_all))
    }
}

fn promote_all(subject: &mut Subject) {
    let (types, body) = (subject.module.types(), subject.original);
    let cfg = body.cfg();
    promote(subject, cfg, target_variables(types, body, cfg));
}
