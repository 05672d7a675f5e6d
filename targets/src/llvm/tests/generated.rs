//! Generated programs through lowering, `opt`, lifting and a native run.

use super::{code, lower, programs, scaled, verdict};
use crate::llvm::batch::Programs;
use crate::llvm::native::{self, Given, Trace};
use crate::llvm::toolchain::Toolchain;
use crate::llvm::{assumptions, read::read};
use crate::prefixes::Prepared;
use crate::{Outcome, open};
use outlive_interp::{Effort, Input, Oracle, Run, Verdict};
use outlive_ir::{Contract, Module};
use std::path::Path;

#[test]
fn generated_programs_keep_arcs_assumptions_and_run_clean() {
    let mut oracle = Oracle::new();
    for (count, size) in [(500, 30), (scaled(1000), 120), (scaled(20), 1500)] {
        for (seed, program) in programs(0..count, size).iter().enumerate() {
            if let Err(violation) = assumptions::check(program) {
                panic!("seed {seed}, size {size}: {violation}\n{}", lower(program));
            }
            for input in 0..4 {
                let run = oracle.run(program, "test", Input(input), false).unwrap();
                assert!(run.returned && run.leaks.is_empty(), "seed {seed}: {run:?}");
            }
        }
    }
}

#[test]
fn lifting_undoes_lowering() {
    for program in programs(0..scaled(1000), 120) {
        let text = lower(&program);
        let lifted = read(&text).unwrap_or_else(|problem| panic!("{problem}\n{text}"));
        let again = lower(&lifted);
        assert!(code(&program) == code(&lifted), "{text}\n{again}");
        assumptions::check(&lifted).unwrap_or_else(|violation| panic!("{violation}\n{text}"));
    }
}

#[test]
fn lowering_writes_what_only_llvm_has_a_word_for() {
    let text: String = programs(0..200, 120).iter().map(lower).collect();
    let wanted = ["= select i1", "= phi ptr", "[ null,", "clang.arc.attachedcall", "switch i64"];
    for piece in wanted.into_iter().chain(["!clang.imprecise_release", "argmemonly", "readonly"]) {
        assert!(text.matches(piece).count() >= 10, "{piece}");
    }
}

fn optimize(toolchain: &Toolchain, programs: &[Module], passes: &[&str]) -> Vec<Outcome> {
    open("llvm", Some(&toolchain.opt.path)).unwrap().optimize(programs, passes).unwrap()
}

fn toolchain(name: &str) -> Toolchain {
    Toolchain::find(Some(Path::new(name))).unwrap()
}

#[test]
#[ignore = "needs LLVM"]
fn opt_accepts_generated_programs_and_prints_the_same_ones() {
    for toolchain in ["opt", "opt-14"].map(toolchain) {
        for start in (0..scaled(1000)).step_by(500) {
            let programs = programs(start..start + 500, 120);
            let outcomes = optimize(&toolchain, &programs, &[]);
            assert_eq!(outcomes.len(), programs.len());
            for (program, outcome) in programs.iter().zip(outcomes) {
                let text = lower(program);
                let is_same = matches!(outcome, Outcome::Optimized { changed: false, .. });
                assert!(is_same, "not printed as it was:\n{text}");
                let module = read(&text).unwrap();
                let verdict = verdict(program, &module, Contract::Strict, Effort::Careful);
                assert_eq!(verdict, Verdict::Ok, "{text}");
            }
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_batch_gives_what_each_program_gives_alone() {
    let (toolchain, programs) = (toolchain("opt"), programs(0..25, 120));
    let passes = ["objc-arc", "objc-arc-contract"];
    let text = |outcome: &Outcome| match outcome {
        Outcome::Optimized { module, changed, .. } => Some((code(module), *changed)),
        _ => None,
    };
    let together = optimize(&toolchain, &programs, &passes);
    for (program, outcome) in programs.iter().zip(&together) {
        let alone = optimize(&toolchain, std::slice::from_ref(program), &passes);
        assert_eq!(text(&alone[0]), text(outcome));
    }
    assert!(together.iter().filter_map(text).filter(|(_, changed)| *changed).count() > 12);
}

#[test]
#[ignore = "needs LLVM"]
fn a_step_is_unchanged_exactly_if_its_output_reads_as_that_of_the_step_before() {
    let (toolchain, programs) = (toolchain("opt"), programs(0..300, 120));
    let (mut batch, positions) = (Programs::new(&toolchain, &programs), Vec::from_iter(0..300));
    let mut latest: Vec<String> = programs.iter().map(code).collect();
    let passes = ["objc-arc", "objc-arc", "objc-arc-contract"];
    for prefix in [&passes[..1], &passes[..2], &passes] {
        let (expected, mut unchanged) = (optimize(&toolchain, &programs, prefix), 0);
        let mut receive = |position: usize, outcome| {
            let Outcome::Optimized { module, .. } = &expected[position] else { return };
            let before = std::mem::replace(&mut latest[position], code(module));
            if matches!(outcome, Outcome::Unchanged) {
                unchanged += 1;
                assert_eq!(before, latest[position]);
            }
        };
        batch.optimize(&positions, prefix, &mut receive).unwrap();
        assert!((1..300).contains(&unchanged), "{prefix:?}: {unchanged}");
    }
}

/// The input that the interpreter describes, for the native runtime.
fn native_input(program: &Module, run: &Run) -> native::Input {
    let globals = &program.decls.globals;
    let mut input =
        native::Input { globals: vec![Given::Null; globals.len()], ..Default::default() };
    for (place, value) in run.input.iter().filter_map(|line| line.split_once(" = ")) {
        let given = match value.split_once('#') {
            Some((_, number)) => Given::Object(number.parse().unwrap()),
            None if value == "nil" => Given::Null,
            None => Given::Number(value.parse().unwrap_or(i64::from(value == "true"))),
        };
        match place.split_once('#') {
            Some((_, number)) => input.first_created = number.parse::<u32>().unwrap() + 1,
            None if place.starts_with('%') => input.arguments.push(given),
            None => {
                let position = globals.values().position(|global| global.name == place[1..]);
                input.globals[position.unwrap()] = given;
            }
        }
    }
    input
}

/// The interpreter's events and deaths, in the native runtime's words.
fn interpreted_trace(run: &Run) -> Trace {
    let lines = run.trace.iter().filter_map(|(_, line)| {
        let line = line.replace("object ", "").replace(", with", "").replace("nil", "null");
        let event = line.strip_prefix("the call to @").or(line.strip_prefix("the "));
        let event = event.filter(|event| !event.starts_with("weak"));
        event.or(line.starts_with("free").then_some(&line)).map(str::to_owned)
    });
    lines.collect()
}

/// The order of deaths between two events is the runtime's own business.
fn sort_deaths(mut trace: Trace) -> Trace {
    trace.retain(|line| !line.starts_with("global"));
    trace.split_mut(|line| !line.starts_with("free")).for_each(<[String]>::sort);
    trace
}

#[test]
#[ignore = "needs LLVM"]
fn the_interpreter_agrees_with_native_runs() {
    const INPUTS: u64 = 6;
    let (toolchain, mut oracle) = (toolchain("opt"), Oracle::new());
    for start in (0..scaled(100)).step_by(100) {
        let programs = programs(start..start + 100, 120);
        let mut interpret = |program| -> Vec<Run> {
            (0..INPUTS).map(|i| oracle.run(program, "test", Input(i), true).unwrap()).collect()
        };
        let runs: Vec<Vec<Run>> = programs.iter().map(&mut interpret).collect();
        let pairs = programs.iter().zip(&runs);
        let inputs: Vec<Vec<_>> = pairs
            .map(|(program, runs)| runs.iter().map(|r| native_input(program, r)).collect())
            .collect();
        let cases: Vec<(&Module, &[_])> =
            programs.iter().zip(inputs.iter().map(|i| &i[..])).collect();
        let (traces, died) = native::run_all(&toolchain, &cases).unwrap();
        assert_eq!((traces.len() as u64, died), (100 * INPUTS, None));
        for (index, (run, trace)) in runs.iter().flatten().zip(traces).enumerate() {
            let program = lower(&programs[index / INPUTS as usize]);
            let (interpreted, native) = (sort_deaths(interpreted_trace(run)), sort_deaths(trace));
            assert_eq!(interpreted, native, "{:?}\n{program}", run.input);
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn pool_elimination_gets_functions_to_work_on() {
    let outcomes = optimize(&toolchain("opt-14"), &programs(0..500, 30), &["objc-arc-apelim"]);
    let is_changed =
        |outcome: &Outcome| matches!(outcome, Outcome::Optimized { changed: true, .. });
    assert!(outcomes.into_iter().filter(is_changed).count() >= 5);
}
