//! Runs every `.sil` file in `tests/text`.
//!
//! A file is valid SIL, whose comments give the whole output as a diff:
//!
//! ```text
//! // passes: destroy-hoisting
//!   //+ destroy_value %x        a line that appears
//!   destroy_value %x //-        a line that goes
//!   %v = load %a // error: TEXT the pass refuses this function here, with TEXT in its message
//! ```
//!
//! Everything else must be left alone. The names of values and blocks do not matter. The input and
//! each pass's output must verify, and the oracle must accept each change to a function.

use outlive_interp::{Options, Oracle};
use outlive_ir::text::{parse, print};
use outlive_ir::verify::verify_module;
use outlive_ir::{Definition, FuncId, Module};
use outlive_optimizer::{Pass, passes};
use std::error::Error;
use std::fs;
use std::path::Path;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[test]
fn each_file_gets_the_output_that_it_states() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/text");
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    let failure = |path: &Path| {
        let error = check(&fs::read_to_string(path).unwrap()).err()?;
        Some(format!("{}: {error}", path.display()))
    };
    let failures: Vec<String> = files.iter().filter_map(|path| failure(path)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn check(source: &str) -> Outcome {
    let names = source.lines().find_map(|line| line.strip_prefix("// passes:"));
    let find = |name: &str| {
        let pass = passes().iter().copied().find(|pass| pass.name() == name.trim());
        pass.ok_or_else(|| format!("no pass is called `{name}`"))
    };
    let pipeline: Vec<&dyn Pass> =
        names.ok_or("no `// passes:` line")?.split(',').map(find).collect::<Result<_, _>>()?;

    let input = parse(source)?;
    for function in input.functions.values() {
        if let Definition::Unsupported(unsupported) = &function.definition {
            return Err(format!("@{} holds {unsupported:?}", function.name).into());
        }
    }
    verify_module(&input).map_err(|error| format!("the input is invalid: {error}"))?;
    let refused = check_refusals(source, &input, &pipeline)?;

    let mut module = without_bodies(&input, &refused);
    for &pass in &pipeline {
        module = run(pass, &module)?;
    }
    let expected = parse(&expected_text(source)).map_err(|error| format!("expected: {error}"))?;
    compare(&print(&module), &print(&without_bodies(&expected, &refused)))
}

/// The source with its diff applied, line for line.
fn expected_text(source: &str) -> String {
    let kept = source.lines().map(|line| match line.trim() {
        line if line.ends_with("//-") => "",
        line => line.strip_prefix("//+").unwrap_or(line),
    });
    kept.collect::<Vec<_>>().join("\n")
}

/// Checks each `// error:` line on its own, and returns the functions that have one.
fn check_refusals(source: &str, input: &Module, pipeline: &[&dyn Pass]) -> Outcome<Vec<FuncId>> {
    let mut refused = Vec::new();
    for (text, line) in source.lines().zip(1..) {
        let Some((_, message)) = text.split_once("// error:") else {
            continue;
        };
        let bodies = || input.bodies().map(|(id, _)| id);
        let above = bodies().filter(|&id| input.functions[id].line <= line);
        let id = above.max_by_key(|&id| input.functions[id].line).ok_or("a stray `// error:`")?;
        let others: Vec<FuncId> = bodies().filter(|&other| other != id).collect();
        let mut module = without_bodies(input, &others);
        match pipeline.iter().find_map(|pass| pass.run(&mut module).err()) {
            Some(found) if found.line == line && found.message.contains(message.trim()) => {}
            found => return Err(format!("line {line}: expected an error, got {found:?}").into()),
        }
        refused.push(id);
    }
    Ok(refused)
}

fn without_bodies(module: &Module, functions: &[FuncId]) -> Module {
    let mut module = module.clone();
    functions.iter().for_each(|&id| module.function_mut(id).definition = Definition::External);
    module
}

fn run(pass: &dyn Pass, before: &Module) -> Outcome<Module> {
    let name = pass.name();
    let mut after = before.clone();
    let changed = pass.run(&mut after)?;
    verify_module(&after)
        .map_err(|error| format!("the output of {name} is invalid: {error}\n{}", print(&after)))?;
    if changed != (print(before) != print(&after)) {
        return Err(format!("{name} wrongly reports changed = {changed}").into());
    }
    let mut oracle = Oracle::new();
    let options = Options::new(pass.contract());
    for (id, _) in before.bodies() {
        let function = &before.functions[id].name;
        if let Some(fault) = oracle.compare(before, &after, function, &options).fault {
            let message = oracle.explain(before, &after, function, &options, &fault).message;
            return Err(format!("{name} breaks @{function}: {message}").into());
        }
    }
    Ok(after)
}

/// Compares two printed modules, and shows the functions that differ.
fn compare(actual: &str, expected: &str) -> Outcome {
    if actual == expected {
        return Ok(());
    }
    let pairs = actual.split("\nsil ").zip(expected.split("\nsil "));
    let differences: Vec<String> = pairs
        .filter(|(actual, expected)| actual != expected)
        .map(|(actual, expected)| format!("got:\nsil {actual}\nexpected:\nsil {expected}"))
        .collect();
    Err(format!("the output differs\n{}", differences.join("\n")).into())
}
