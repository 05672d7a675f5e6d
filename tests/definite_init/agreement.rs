//! Which functions our pass and the real one reject.

use outlive_gen::{Config, from_seed};
use outlive_ir::text::{Batch, Syntax, parse};
use outlive_ir::{Definition, Form, Module, Op};
use std::process::Command;

const PROGRAMS: u64 = 2_000;
const BATCH: usize = 250;

/// The lines of `text` on which the real pass reports an error.
fn real_error_lines(text: &str) -> Vec<u32> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("batch.sil"), text).unwrap();
    // The real pass makes invalid SIL of some legal functions, which must not end the batch.
    let output = Command::new("sil-opt")
        .args(["-definite-init", "-enable-sil-verify-all=false", "-sil-verify-none"])
        .args(["batch.sil", "-o", "out.sil"])
        .current_dir(folder.path())
        .output()
        .expect("sil-opt is on PATH");
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{messages}");
    let errors = messages.lines().filter(|line| line.contains(": error: "));
    errors.map(|line| line.split(':').nth(1).and_then(|n| n.parse().ok()).expect(line)).collect()
}

/// The module with every function reduced to its declaration.
fn declarations(module: &Module) -> Module {
    let mut declared = module.clone();
    for (id, _) in module.bodies() {
        declared.function_mut(id).definition = Definition::External;
    }
    declared
}

#[test]
#[ignore = "needs sil-opt"]
fn the_real_pass_rejects_the_same_functions() {
    let config = Config::new(Form::Raw);
    let programs: Vec<Module> = (0..PROGRAMS).map(|seed| from_seed(seed, &config)).collect();
    let (mut legal, mut illegal, mut same_line, mut differences) = (0, 0, 0, Vec::new());
    for batch in programs.chunks(BATCH) {
        let batch = Batch::new(batch, Syntax::Swift6_2);
        let (errors, module) = (real_error_lines(batch.text()), parse(batch.text()).unwrap());
        let declared = declarations(&module);
        for (id, body) in module.bodies() {
            if !body.all_insts().any(|inst| matches!(body[inst].op, Op::MarkUninitialized(_))) {
                continue;
            }
            let mut alone = declared.clone();
            alone.functions[id] = module.functions[id].clone();
            let ours = super::pass("definite-init").run(&mut alone).err();
            let real = body.all_insts().any(|inst| errors.contains(&body[inst].line));
            match (ours, real) {
                (None, false) => legal += 1,
                (Some(diagnostic), true) => {
                    illegal += 1;
                    same_line += usize::from(errors.contains(&diagnostic.line));
                }
                (Some(diagnostic), false) => differences.push(format!("only ours: {diagnostic}")),
                (None, true) => {
                    differences.push(format!("only real: {}", module.functions[id].name))
                }
            }
        }
    }
    let total = legal + illegal + differences.len();
    println!(
        "{total} functions: both accept {legal}, both reject {illegal} ({same_line} on one line)"
    );
    assert!(legal >= 2_000 && illegal >= 200, "too few of one kind to compare");
    assert_eq!(differences, [""; 0]);
}
