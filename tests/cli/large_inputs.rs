//! Large programs get their verdicts within limits that a cost of values times blocks would break.

use crate::support::{Ran, Scratch};
use outlive_gen::stress::Shape;

const SIZE: usize = 30_000;

/// Each command needs a few seconds and a fifth of this memory. A quadratic one needs minutes.
fn run_within_limits(scratch: &Scratch, arguments: &str) -> Ran {
    scratch.shell(&format!("ulimit -v 1000000 && ulimit -t 30 && outlive {arguments}")).into()
}

#[test]
fn many_slots_are_promoted_across_many_blocks() {
    let scratch = Scratch::new();
    scratch.write("a.sil", Shape::Slots.text(SIZE));
    for pass in ["mem2reg", "predictable-memory"] {
        let output = run_within_limits(&scratch, &format!("opt a.sil --passes {pass}")).exits(0);
        assert!(output.stdout.contains("cond_br") && !output.stdout.contains("alloc_stack"));
    }
    // Each slot becomes a value of its own, which is alive across all the blocks.
    let pipeline = "predictable-memory,destroy-hoisting,copy-propagation";
    run_within_limits(&scratch, &format!("opt a.sil --passes {pipeline}")).exits(0);
}

#[test]
fn many_values_are_verified_across_many_blocks() {
    let scratch = Scratch::new();
    let text = Shape::LiveBlocks.text(SIZE);
    scratch.write("a.sil", &text);
    let last_copy = 2 * SIZE - 1;
    let early = format!("bb{SIZE}:\ndestroy_value %c{last_copy}\n");
    scratch.write("b.sil", text.replace(&format!("bb{SIZE}:\n"), &early));
    run_within_limits(&scratch, "check a.sil a.sil --jobs 1").exits(0);
    run_within_limits(&scratch, "run b.sil").exits(2).says("double-consume");
}
