//! `single-store`: replaces the loads of a variable that is stored once by the stored value.

use super::promotion::promote;
use crate::analysis::variables::{Access, Action, Cell, Variable, target_variables};
use crate::util::{Subject, for_each_body};
use crate::{Diagnostic, Pass};
use outlive_ir::{Contract, Form, Module};
use std::cell::LazyCell;

crate::planted::bugs! {
    reference: "mem_pass.cpp", passes: ["single-store"];
    PARTIAL_STORE_UNCOUNTED "partial-store-uncounted":
        "a store through an access chain is not counted",
    DOMINANCE_IGNORED "single-store-ignores-dominance": "the store need not dominate a load",
}

pub(super) struct SingleStore;

impl Pass for SingleStore {
    fn name(&self) -> &str {
        "single-store"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn forms(&self) -> &[Form] {
        super::FORMS
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(for_each_body(module, forward_single_stores))
    }
}

fn forward_single_stores(subject: &mut Subject) {
    let (types, body) = (subject.module.types(), subject.original);
    let cfg = body.cfg();
    let mut variables = target_variables(types, body, cfg);
    variables.retain(|variable| only_store(variable).is_some());
    // A store consumes an owned value, so the loads can have it only if the variable goes too.
    let plain = variables.iter().filter(|variable| !variable.owns(types, body));
    let dominators = LazyCell::new(|| body.dominators());
    let mut forwarded = Vec::new();
    for (variable, store) in plain.filter_map(|v| Some((v, only_store(v)?))) {
        let loads = variable.accesses.iter().filter(|load| {
            matches!(load.action, Action::Load(_))
                && !load.is_indexed
                && (dominators.precedes(body, store.inst, load.inst)
                    || DOMINANCE_IGNORED.is_active())
        });
        forwarded.extend(loads.filter_map(|load| {
            Some((
                load.inst,
                body[store.inst].args[0],
                variable.cells.path(Cell::WHOLE, load.cell)?,
            ))
        }));
    }
    if !forwarded.is_empty() {
        let mut rewriter = subject.rewrite();
        for (load, stored, path) in forwarded {
            let member = rewriter.before(load).extract(stored, &path);
            body[load].results().for_each(|loaded| rewriter.replace(loaded, member));
            rewriter.remove(load);
        }
        rewriter.finish();
    }
    variables.retain(|variable| variable.owns(types, body));
    promote(subject, cfg, variables);
}

/// The variable's store, if it has just one and that fills all of it.
fn only_store(variable: &Variable) -> Option<&Access> {
    let is_whole = |access: &Access| access.cell == Cell::WHOLE && !access.is_indexed;
    let mut stores = variable.accesses.iter().filter(|access| {
        matches!(access.action, Action::Store(_))
            && (is_whole(access) || !PARTIAL_STORE_UNCOUNTED.is_active())
    });
    stores.next().filter(|store| is_whole(store) && stores.next().is_none())
}
