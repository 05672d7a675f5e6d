//! The `swift` target, our reader and our verifier against the real compilers.
//!
//! `OUTLIVE_PROGRAMS` scales the tests that take generated programs, and `OUTLIVE_SEED` moves them.

mod damage;
mod driver;

use outlive_gen::Config;
use outlive_ir::{Form, Module};
use outlive_targets::Target;
use std::ops::Range;
use std::path::Path;

const TOOLS: [&str; 2] = ["sil-opt", "sil-opt-6.0"];

fn open(tool: &str) -> Box<dyn Target> {
    outlive_targets::open("swift", Some(Path::new(tool))).unwrap()
}

fn seeds(usual_count: u64) -> Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let first = number("OUTLIVE_SEED").unwrap_or(0);
    first..first + number("OUTLIVE_PROGRAMS").unwrap_or(usual_count)
}

/// Most programs are in ownership form, which has most of the rules.
fn program(seed: u64, size: usize) -> Module {
    let form = if seed % 5 == 4 { Form::Lowered } else { Form::Ownership };
    outlive_gen::from_seed(seed, &Config::new(form).size(size))
}
