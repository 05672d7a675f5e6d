//! What a program ten times the size costs each pass and the verifier.

mod shapes;

use crate::Outcome;
use crate::measure::{Goal, ROUNDS, cpu_seconds, median, report};
use outlive_gen::{Config, from_seed};
use outlive_ir::verify::verify_module;
use outlive_ir::{Form, Module};
use std::hint::black_box;

/// The instructions in each sample, whatever the size of its programs.
const INSTRUCTIONS: usize = 120_000;

pub fn run() -> Outcome {
    for &form in Form::ALL {
        compare(&format!("verifier, {}", form.name()), form, |module| {
            black_box(verify_module(module).is_ok());
        });
        for pass in outlive_optimizer::passes().iter().filter(|pass| pass.forms().contains(&form)) {
            compare(&format!("{}, {}", pass.name(), form.name()), form, |module| {
                black_box(pass.run(&mut module.clone()).is_ok());
            });
        }
    }
    shapes::run()
}

fn sample(form: Form, size: usize) -> Vec<Module> {
    let config = Config::new(form).size(size);
    (0..(INSTRUCTIONS / size) as u64).map(|seed| from_seed(seed, &config)).collect()
}

/// Goes by the cost of an instruction, since the mean sizes are not exactly 1 to 10.
fn compare(name: &str, form: Form, work: impl Fn(&Module)) {
    let cost = |factor: usize| {
        // New ones each time, since a body keeps the graphs that were worked out for it.
        let modules = sample(form, factor * Config::DEFAULT_SIZE);
        let instructions: usize = modules.iter().map(Module::instruction_count).sum();
        cpu_seconds(|| modules.iter().for_each(&work)).0 / instructions as f64
    };
    let ratios = (0..ROUNDS).map(|_| 10.0 * cost(10) / cost(1));
    report(name, median(ratios.collect()), "x", Goal::AtMost(15.0));
}
