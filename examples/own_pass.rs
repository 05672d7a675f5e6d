//! Tests a pass of your own through the library: `cargo run --release --example own_pass`.
//!
//! The pass deletes a copy that is only ever destroyed. That looks harmless, but the copy may be
//! what keeps the object alive, so outlive shows that the pass does not keep the `strict` contract.

use outlive::ir::{Body, Contract, Inst, Module, Op, Uses};
use outlive::{Campaign, Diagnostic, Pass};

struct DeadCopies;

impl Pass for DeadCopies {
    fn name(&self) -> &str {
        "dead-copies"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        let mut changed = false;
        for id in module.function_ids() {
            let Some((_, body)) = module.edit(id) else { continue };
            for inst in dead_copies(body) {
                body.remove(inst);
                changed = true;
            }
        }
        Ok(changed)
    }
}

/// The copies that nothing uses, with their destroys.
fn dead_copies(body: &Body) -> Vec<Inst> {
    let uses = Uses::new(body);
    let mut dead = Vec::new();
    for copy in body.all_insts().filter(|&inst| body[inst].op == Op::CopyValue) {
        let users = || body[copy].results().flat_map(|value| uses.of(value)).map(|it| it.inst);
        if users().all(|user| body[user].op == Op::DestroyValue) {
            dead.extend(users().chain([copy]));
        }
    }
    dead
}

fn main() -> Result<(), outlive::Error> {
    let report = Campaign::new().pass(DeadCopies).seed(1).programs(2_000).run()?;
    for finding in report.findings() {
        println!("{}\n{finding}hit by {} programs\n", finding.case(), finding.count());
    }
    println!("changed {} of {} programs", report.changed("dead-copies"), report.programs());
    Ok(())
}
