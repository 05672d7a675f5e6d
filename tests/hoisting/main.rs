//! Our destroy hoisting against the Swift compiler's.

use outlive_gen::{Config, from_seed};
use outlive_interp::{Effort, Options, Oracle};
use outlive_ir::text::print_function;
use outlive_ir::{Contract, Form, Module};
use outlive_optimizer::planted;
use outlive_targets::Outcome;

const PROGRAMS: u64 = 1000;

fn ours(name: &str, program: &Module) -> Module {
    let pass = outlive_optimizer::passes().iter().find(|pass| pass.name() == name).unwrap();
    let mut output = program.clone();
    pass.run(&mut output).unwrap();
    output
}

fn entry_text(program: &Module) -> String {
    print_function(program, program.find("test").unwrap())
}

/// Whether `hoisted` shortens a lifetime, or lets copy propagation shorten a lexical one.
fn is_unsound(oracle: &mut Oracle, program: &Module, hoisted: &Module) -> bool {
    let propagated = ours("copy-propagation", hoisted);
    [(hoisted, Contract::Strict), (&propagated, Contract::Lexical)].iter().any(|(after, rule)| {
        let options = Options::new(*rule).effort(Effort::Careful);
        oracle.compare(program, after, "test", &options).verdict.is_fault()
    })
}

/// Whether all that holds our pass back is that a lexical value would pass an event with no lexical
/// holder in its place. Swift allows that, and the `hoist-lexical-*` pairs show where it leads.
fn needs_the_unsound_lexical_rule(program: &Module) -> bool {
    let mut bugs = planted::all();
    bugs.retain(|bug| bug.name == "ignores-lexical");
    planted::activate(&bugs);
    let hoisted = ours("destroy-hoisting", program);
    planted::activate(&[]);
    entry_text(&hoisted) != entry_text(program)
}

#[test]
#[ignore = "needs sil-opt 6.2"]
fn ours_moves_a_destroy_nearly_wherever_the_real_one_does() {
    let swift = outlive_targets::open("swift", None).unwrap();
    let real = |programs: &[Module], passes: &[&str]| -> Vec<Module> {
        let batches = programs.chunks(swift.batch_size());
        let outcomes = batches.flat_map(|batch| swift.optimize(batch, passes).unwrap());
        let modules = outcomes.map(|outcome| match outcome {
            Outcome::Optimized { module, .. } => module,
            other => panic!("{other:?}"),
        });
        modules.collect()
    };
    let config = Config::new(Form::Ownership);
    let generated: Vec<Module> = (0..PROGRAMS).map(|seed| from_seed(seed, &config)).collect();
    // Both passes start from the program as the compiler prints it.
    let programs = real(&generated, &[]);
    let outputs = real(&generated, &["destroy-hoisting"]);

    let mut oracle = Oracle::new();
    let (mut both, mut unsound, mut unheld, mut missed) = (0, 0, 0, Vec::new());
    for (seed, (program, output)) in programs.iter().zip(&outputs).enumerate() {
        let original = entry_text(program);
        if entry_text(output) == original {
            continue;
        }
        if is_unsound(&mut oracle, program, output) {
            unsound += 1;
        } else if entry_text(&ours("destroy-hoisting", program)) != original {
            both += 1;
        } else if needs_the_unsound_lexical_rule(program) {
            unheld += 1;
        } else {
            missed.push(seed);
        }
    }
    let sound = both + missed.len();
    println!("ours acts on {both} of {sound} functions");
    println!("left aside: {unsound} that show a fault, {unheld} that lose a lexical holder");
    println!("missed seeds: {missed:?}");
    assert!(sound as u64 >= PROGRAMS / 5, "too few functions to judge by");
    assert!(both * 100 >= sound * 95);
}
