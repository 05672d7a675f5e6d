//! Tests of the whole folder. Those that need LLVM are ignored by default.

mod assumptions;
mod generated;
mod reader;
mod tool;

use super::lower::{Part, file};
use outlive_gen::{Config, from_seed};
use outlive_interp::{Effort, Options, Oracle, Verdict};
use outlive_ir::verify::verify_module;
use outlive_ir::{Contract, Form, Module};
use std::ops::Range;

/// `count`, in a test that takes 1,000 programs where `OUTLIVE_PROGRAMS` does not say otherwise.
fn scaled(count: u64) -> u64 {
    let programs = std::env::var("OUTLIVE_PROGRAMS").map_or(1000, |text| text.parse().unwrap());
    count * programs / 1000
}

pub(super) fn programs(seeds: Range<u64>, size: usize) -> Vec<Module> {
    seeds.map(|seed| from_seed(seed, &Config::new(Form::Objc).size(size))).collect()
}

pub(super) fn lower(program: &Module) -> String {
    file(&[&Part::alone(program).unwrap()], false)
}

fn code(program: &Module) -> String {
    Part::alone(program).unwrap().code
}

fn verdict(before: &Module, after: &Module, contract: Contract, effort: Effort) -> Verdict {
    if verify_module(after).is_err() {
        return Verdict::InvalidIr;
    }
    Oracle::new().compare(before, after, "test", &Options::new(contract).effort(effort)).verdict
}
