//! One integer, load and store loop in our interpreter and in `lli -force-interpreter`.

use crate::Outcome;
use crate::measure::{Goal, ROUNDS, cpu_seconds, median, report, run_process};
use outlive_interp::{Input, Oracle};
use std::process::Command;

/// The instructions in one round of either loop.
const LOOP_LENGTH: f64 = 11.0;
/// Few enough for the fuel of one run, which is repeated instead.
const OUR_ROUNDS: u64 = 80_000;
const OUR_RUNS: u64 = 20;

pub fn run() -> Outcome {
    let rounds = OUR_ROUNDS * OUR_RUNS;
    let module = outlive_ir::text::parse(&sil(OUR_ROUNDS))?;
    outlive_ir::verify::verify_module(&module)?;
    let mut oracle = Oracle::new();
    let (mut ours, mut peer) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let mut returns =
            || oracle.run(&module, "test", Input(0), false).is_ok_and(|run| run.returned);
        let (seconds, is_right) = cpu_seconds(|| (0..OUR_RUNS).all(|_| returns()));
        if !is_right {
            return Err("our interpreter did not compute the expected result".into());
        }
        ours.push(seconds);
        peer.push(lli_seconds(rounds)? - lli_seconds(1)?);
    }
    let millions = |seconds| rounds as f64 * LOOP_LENGTH / median(seconds) / 1e6;
    let (ours, peer) = (millions(ours), millions(peer));
    println!("  outlive: {ours:.1} million instructions a second");
    println!("  lli -force-interpreter: {peer:.1} million, its start-up not counted");
    report("instructions a second, against lli", ours / peer, "x", Goal::AtLeast(3.0));
    Ok(())
}

fn lli_seconds(rounds: u64) -> Outcome<f64> {
    let file = tempfile::Builder::new().suffix(".ll").tempfile()?;
    std::fs::write(&file, llvm(rounds))?;
    let finished = run_process(Command::new("lli").arg("-force-interpreter").arg(file.path()))?;
    if !finished.status.success() {
        return Err(format!("lli: {}", finished.status).into());
    }
    Ok(finished.own + finished.children)
}

/// What both loops must compute.
fn expected(rounds: u64) -> i64 {
    (0..rounds as i64).fold(0, |sum: i64, index| sum.wrapping_mul(31).wrapping_add(index) ^ 5)
}

fn sil(rounds: u64) -> String {
    let expected = expected(rounds);
    format!(
        r#"sil_stage canonical
import Builtin
sil [ossa] @test : $@convention(thin) () -> Builtin.Int64 {{
bb0:
  %sum = alloc_stack $Builtin.Int64
  %index = alloc_stack $Builtin.Int64
  %zero = integer_literal $Builtin.Int64, 0
  %one = integer_literal $Builtin.Int64, 1
  %five = integer_literal $Builtin.Int64, 5
  %factor = integer_literal $Builtin.Int64, 31
  %rounds = integer_literal $Builtin.Int64, {rounds}
  store %zero to [trivial] %sum
  store %zero to [trivial] %index
  br bb1
bb1:
  %s = load [trivial] %sum
  %i = load [trivial] %index
  %a = builtin "mul_Int64"(%s, %factor) : $Builtin.Int64
  %b = builtin "add_Int64"(%a, %i) : $Builtin.Int64
  %c = builtin "xor_Int64"(%b, %five) : $Builtin.Int64
  store %c to [trivial] %sum
  %next = builtin "add_Int64"(%i, %one) : $Builtin.Int64
  store %next to [trivial] %index
  %more = builtin "cmp_slt_Int64"(%next, %rounds) : $Builtin.Int1
  cond_br %more, bb2, bb3
bb2:
  br bb1
bb3:
  %expected = integer_literal $Builtin.Int64, {expected}
  %wrong = builtin "cmp_ne_Int64"(%c, %expected) : $Builtin.Int1
  cond_fail %wrong
  dealloc_stack %index
  dealloc_stack %sum
  return %c
}}
"#
    )
}

fn llvm(rounds: u64) -> String {
    let expected = expected(rounds);
    format!(
        "define i32 @main() {{
  %sum = alloca i64
  %index = alloca i64
  store i64 0, ptr %sum
  store i64 0, ptr %index
  br label %loop
loop:
  %s = load i64, ptr %sum
  %i = load i64, ptr %index
  %a = mul i64 %s, 31
  %b = add i64 %a, %i
  %c = xor i64 %b, 5
  store i64 %c, ptr %sum
  %next = add i64 %i, 1
  store i64 %next, ptr %index
  %more = icmp slt i64 %next, {rounds}
  br i1 %more, label %again, label %done
again:
  br label %loop
done:
  %wrong = icmp ne i64 %c, {expected}
  %status = zext i1 %wrong to i32
  ret i32 %status
}}
"
    )
}
