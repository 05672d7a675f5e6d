//! The driver against scripts that imitate `sil-opt` and its ways of failing.

use super::*;
use crate::process::mock::Mock;
use crate::{Snapshot, Subject, Watch};

/// Answers the probes, runs `misbehaviour` with the input in `$input`, then prints the input with
/// each 41 turned into 42.
fn mock(misbehaviour: &str) -> (Mock, Box<dyn Target>) {
    let mock = Mock::new(&format!(
        r#"case "$*" in
  --help) printf '  Passes:\n      --dce  - a\n      --odd-pass  - b\n  --other\n'; exit;;
  *-version) echo 'Swift version 6.2.3 (swift-6.2.3-RELEASE)'; exit;;
esac
input=$(cat)
{misbehaviour}
printf '%s\n' "$input" | sed 's/, 41/, 42/'"#
    ));
    let toolchain = Toolchain::probe(mock.tool.clone()).unwrap();
    (mock, Box::new(Swift { toolchain }))
}

fn returning(number: i64) -> Module {
    let text = format!(
        "sil_stage canonical
sil [ossa] @test : $@convention(thin) () -> Builtin.Int64 {{
bb0:
  %0 = integer_literal $Builtin.Int64, {number}
  return %0 : $Builtin.Int64
}}"
    );
    text::parse(&text).unwrap()
}

fn snapshots(swift: &dyn Target, numbers: &[i64], passes: &[&str], watch: Watch) -> Vec<Snapshot> {
    let programs = Vec::from_iter(numbers.iter().copied().map(returning));
    swift.collect(Run { subject: Subject::Programs(&programs), passes, watch }).unwrap().1
}

/// Runs a batch in which `misbehaviour` strikes one program, checks that the others are unharmed,
/// and gives that program's outcome.
fn guilty_outcome(misbehaviour: &str) -> Outcome {
    let (_mock, swift) = mock(&format!("case $input in *', 666'*) {misbehaviour};; esac"));
    let mut outcomes = swift.optimize(&[1, 41, 666, 3].map(returning), &["dce"]).unwrap();
    let guilty = outcomes.remove(2);
    for (outcome, (number, was_changed)) in
        outcomes.iter().zip([(1, false), (42, true), (3, false)])
    {
        let Outcome::Optimized { module, changed, .. } = outcome else {
            panic!("an innocent program gave {outcome:?}");
        };
        assert_eq!((module.to_string(), *changed), (returning(number).to_string(), was_changed));
    }
    guilty
}

fn first_line(outcome: Outcome) -> String {
    let (kind, message) = match &outcome {
        Outcome::Crash(message) => ("crash", message),
        Outcome::InvalidIr(message) => ("invalid", message),
        Outcome::Refused(message) => ("refused", message),
        other => return format!("{other:?}"),
    };
    format!("{kind}: {}", message.lines().next().unwrap())
}

#[test]
fn a_failure_costs_only_the_guilty_program() {
    for (misbehaviour, expected) in [
        ("kill -SEGV $$", "crash: killed by SIGSEGV"),
        ("echo 'x.cpp:1: Assertion a failed.' >&2; kill -ABRT $$", "crash: Assertion a failed."),
        ("sleep 600", "Timeout"),
        ("echo garbage; exit", "crash: printed something unreadable"),
        ("exit", "crash: printed something unreadable"),
        ("head -c 40000000 /dev/zero; sleep 600", "crash: printed without end"),
        ("echo 'SIL verification failed: bad %3: a == b' >&2; kill -ABRT $$", "invalid: bad _"),
        (
            r#"echo "<stdin>:$(echo "$input" | grep -n 666 | cut -d: -f1):3: error: no" >&2; exit 1"#,
            "refused: no",
        ),
        (
            "echo '<stdin>:9:3: error: no\nAssertion failed: x' >&2; exit 1",
            "crash: Assertion failed: x",
        ),
        ("echo '<stdin>:9:3: error: no\nSIL verification failed: odd' >&2; exit 1", "invalid: odd"),
    ] {
        assert_eq!(first_line(guilty_outcome(misbehaviour)), expected, "{misbehaviour}");
    }
}

#[test]
fn a_failing_program_is_found_whether_or_not_the_tool_names_it() {
    let names_it =
        r#"echo "on SILFunction \"$(echo "$input" | grep -B2 -m1 666 | grep -o '@test[^ ]*')" >&2"#;
    for blame in [names_it, ":"] {
        let (_mock, swift) =
            mock(&format!("case $input in *', 666'*) {blame}; kill -SEGV $$;; esac"));
        let is_crash =
            |outcome: &Outcome| matches!(outcome, Outcome::Crash(m) if m.contains("SEGV"));
        let find = |numbers: &[i64]| {
            let snapshots = snapshots(&*swift, numbers, &["dce"], Watch::FirstFailure(&is_crash));
            Vec::from_iter(snapshots.iter().map(|snapshot| snapshot.program))
        };
        assert_eq!((find(&[1, 41, 666, 666]), find(&[1, 41, 2, 3])), (vec![2], vec![]));
    }
}

#[test]
fn a_change_is_one_since_the_previous_run() {
    let (_mock, swift) = mock("");
    assert_eq!(changes(&*swift, &[1, 41]), [false, true, false, false]);
}

fn changes(swift: &dyn Target, numbers: &[i64]) -> Vec<bool> {
    let snapshots = snapshots(swift, numbers, &["dce", "odd-pass"], Watch::EachPass).into_iter();
    snapshots.map(|it| matches!(it.outcome, Outcome::Optimized { changed: true, .. })).collect()
}

#[test]
fn any_difference_in_the_code_of_a_later_pass_is_a_change() {
    for number in [7, 17, 1_000_000_007] {
        let edit = format!("*odd-pass*) input=$(echo \"$input\" | sed 's/, 5$/, {number}/')");
        let (_mock, swift) = mock(&format!("case $* in {edit};; esac"));
        assert_eq!(changes(&*swift, &[5, 6]), [false, false, true, false]);
    }
}

#[test]
fn the_command_for_an_audit_prints_the_analyses() {
    let command = mock("").1.command("input.sil", &["dce", "audit-memory-behavior"]);
    assert!(command.starts_with("sil-opt -dce -dump-mem-behavior -"), "{command}");
}

#[test]
fn passes_are_those_that_the_tool_lists() {
    let (_mock, swift) = mock("");
    assert_eq!(swift.version(), "6.2.3");
    assert_eq!(
        Vec::from_iter(swift.passes().into_iter().map(|pass| pass.name)),
        ["dce", passes::AUDIT]
    );
    assert_eq!(swift.pass("odd-pass").unwrap().contract, outlive_ir::Contract::Lexical);
    for name in ["destroy-hoisting", "other", "o=file"] {
        assert!(matches!(swift.pass(name), Err(TargetError::UnknownPass { .. })));
        assert!(swift.optimize(&[returning(1)], &[name]).is_err());
    }
}

#[test]
fn swift_frontend_alone_is_enough() {
    let mock = Mock::new(r"[ $1 = -sil-opt ] && printf 'Passes:\n      --dce\n'");
    let swift = Swift { toolchain: Toolchain::probe(mock.tool.clone()).unwrap() };
    assert_eq!(swift.command("a b.sil", &["dce"]), "swift-frontend -sil-opt -dce 'a b.sil'");
}

#[test]
fn a_missing_or_foreign_tool_is_an_error() {
    let missing = open(Some(Path::new("/no/such/sil-opt"))).err().unwrap().to_string();
    assert!(missing.contains("/no/such/sil-opt") && missing.contains("install"), "{missing}");
    let mock = Mock::new("exit 3");
    let message = Toolchain::probe(mock.tool.clone()).err().unwrap().to_string();
    assert!(message.contains("lists no SIL passes") && message.contains("status 3"), "{message}");
}
