//! The analysis's answers as claims for the interpreter to test.

use super::ArcAnalysis;
use crate::Audit;
use outlive_ir::{Claim, Form, FuncId, Module, Value};

/// Claims are made about the arguments and this many of the latest values, to stay linear.
const WINDOW: usize = 12;

pub(crate) struct ArcDependenceAudit;

impl Audit for ArcDependenceAudit {
    fn name(&self) -> &str {
        "audit-arc-dependence"
    }

    fn forms(&self) -> &[Form] {
        &[Form::Lowered, Form::Objc]
    }

    fn claims(&self, module: &Module, function: FuncId) -> Vec<Claim> {
        let Some(arc) = ArcAnalysis::new(module, &module.functions[function]) else {
            return Vec::new();
        };
        let body = arc.body;
        let counts = |value: &Value| !module.types().is_trivial(body.ty(*value));
        let arguments: Vec<Value> =
            body.params(body.entry()).iter().copied().filter(counts).collect();
        let (mut recent, mut claims): (Vec<Value>, _) = (Vec::new(), Vec::new());
        for &block in arc.cfg.reverse_postorder() {
            let mut defined: Vec<Value> = body.params(block).to_vec();
            for &inst in body.insts(block) {
                for value in
                    defined.drain(..).filter(counts).filter(|value| !arguments.contains(value))
                {
                    let others = arguments
                        .iter()
                        .chain(&recent)
                        .filter(|&&other| !arc.related(other, value));
                    claims.extend(others.map(|&other| Claim::DistinctObjects(other, value)));
                    claims.extend(
                        (arc.root(value) != value)
                            .then(|| Claim::SameObject(arc.root(value), value)),
                    );
                    recent.drain(..(recent.len() + 1).saturating_sub(WINDOW));
                    recent.push(value);
                }
                defined.extend(body[inst].results());
                for &value in arguments.iter().chain(&recent).filter(|_| !body[inst].op.is_pure()) {
                    if !arc.can_alter_count(inst, value) {
                        claims.push(Claim::NoCountChange(inst, value));
                    } else if !arc.can_decrement(inst, value) {
                        claims.push(Claim::NoDecrement(inst, value));
                    }
                    claims.extend((!arc.can_use(inst, value)).then_some(Claim::NoUse(inst, value)));
                }
            }
        }
        claims
    }
}
