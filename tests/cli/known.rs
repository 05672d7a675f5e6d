//! Known faults hide nothing: `--known`, `--baseline`, `--against`, and resuming on a changed tool.

use crate::support::{LEAKS, MISCOUNTS, Scratch, each};
use serde_json::Value;

const FUZZ: &str = "fuzz --target command --tool ./tool --size 30 --json";

/// A filter that runs each of `reactions` whose text the program has, and otherwise changes nothing.
fn reacting(reactions: &[(&str, &str)]) -> String {
    let case = |(text, action): &(&str, &str)| format!("case $t in *'{text}'*) {action};; esac\n");
    format!("t=$(cat)\n{}printf '%s\\n' \"$t\"", String::from_iter(reactions.iter().map(case)))
}

const EDGE: (&str, &str) = ("switch_enum", "echo 'error: cannot split an edge' >&2; exit 1");
const SLOT: (&str, &str) = ("alloc_stack", "echo 'KeyError: stack slot' >&2; exit 1");

fn new_findings(report: &Value) -> Vec<&Value> {
    report["findings"].as_array().unwrap().iter().filter(|it| it["status"] == "new").collect()
}

#[test]
fn a_crash_is_known_only_by_its_own_message() {
    let scratch = Scratch::new();
    scratch.tool(&reacting(&[EDGE]));
    scratch.run(&format!("{FUZZ} --seed 1 --programs 40 --out first")).exits(1);
    let again = format!("{FUZZ} --seed 2 --programs 40 --known first");
    assert_eq!(each(&scratch.run(&again).exits(0).json(), "status"), ["known"]);

    scratch.tool(&reacting(&[EDGE, SLOT]));
    let report = scratch.run(&again).exits(1).json();
    assert_eq!(each(&report, "status"), ["new", "known"]);
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("KeyError"));

    scratch.tool(&reacting(&[(EDGE.0, "echo 'Assertion `New'\"'\"' failed.' >&2; exit 134")]));
    scratch.run(&again).exits(1).says("now shows another fault");
}

#[test]
fn a_fault_that_only_resembles_a_known_one_is_new() {
    let scratch = Scratch::new();
    let (dies_on_enums, dies_on_boxes) =
        ((EDGE.0, "kill -SEGV $$"), ("alloc_box", "kill -SEGV $$"));
    scratch.tool(&reacting(&[dies_on_enums]));
    scratch.run(&format!("{FUZZ} --seed 1 --programs 40 --out first")).exits(1);
    let again = format!("{FUZZ} --seed 2 --programs 60 --known first");
    scratch.run(&again).exits(0);

    scratch.tool(&reacting(&[dies_on_enums, dies_on_boxes]));
    let report = scratch.run(&again).exits(1).json();
    let (signatures, paths) = (each(&report, "signature"), each(&report, "path"));
    assert_eq!(each(&report, "status"), ["new", "known"]);
    assert!(signatures[0] == signatures[1] && paths[0] != paths[1]);
    assert!(scratch.read(paths[0].as_str().unwrap()).contains("alloc_box"));
}

#[test]
fn a_case_without_a_signature_vouches_for_its_verdict_and_its_features_alone() {
    let scratch = Scratch::new();
    scratch.tool(&reacting(&[EDGE]));
    let first = scratch.run(&format!("{FUZZ} --seed 1 --programs 40")).json();
    let case = scratch.read(each(&first, "path")[0].as_str().unwrap());
    let unsigned = &case[..case.find("// signature:").unwrap()];
    let again = format!("{FUZZ} --seed 2 --programs 40 --known known");
    scratch.write("known/a.sil", unsigned);
    scratch.run(&again).exits(0);
    scratch.write("known/a.sil", unsigned.replace("verdict: crash", "verdict: leak"));
    scratch.run(&again).exits(1);

    scratch.write("known/a.sil", unsigned);
    scratch.tool("echo 'error: cannot do anything' >&2; exit 1");
    scratch.run(&again).exits(1);
}

#[test]
fn a_sharp_rise_in_the_rate_of_a_known_fault_is_new() {
    let scratch = Scratch::new();
    scratch.tool(&reacting(&[("alloc_box", EDGE.1)]));
    scratch.run(&format!("{FUZZ} --seed 1 --programs 200 --out first")).exits(1);
    scratch.tool(&reacting(&[("return", EDGE.1)]));
    let report =
        scratch.run(&format!("{FUZZ} --seed 2 --programs 100 --known first")).exits(1).json();
    assert!(report["findings"][0]["why_new"].as_str().unwrap().contains("rate rose"), "{report}");

    scratch.run(&format!("{FUZZ} --seed 2 --programs 100 --out second")).exits(1);
    scratch.run("report second --baseline first --out merged").exits(1).says("rate rose");
}

#[test]
fn one_case_may_own_several_signatures_and_is_listed_once() {
    let scratch = Scratch::new();
    scratch.tool(&reacting(&[EDGE, SLOT]));
    let first = scratch.run(&format!("{FUZZ} --seed 1 --programs 40")).json();
    let [one, other] = [0, 1].map(|at| scratch.read(each(&first, "path")[at].as_str().unwrap()));
    scratch.write("known/cause.sil", one + &other[other.find("// signature:").unwrap()..]);
    let report =
        scratch.run(&format!("{FUZZ} --seed 1 --programs 40 --known known")).exits(0).json();
    assert_eq!(each(&report, "known_as"), ["known/cause.sil"]);
    let hits =
        |report: &Value| each(report, "count").iter().filter_map(|it| it.as_u64()).sum::<u64>();
    assert_eq!(hits(&report), hits(&first));
}

#[test]
fn a_fixed_fault_that_comes_back_is_new() {
    let scratch = Scratch::new();
    let (broken, campaign) = (reacting(&[EDGE]), format!("{FUZZ} --seed 1 --programs 30"));
    scratch.tool(&broken);
    scratch.run(&format!("{campaign} --out known")).exits(1);
    let night = |number: u32| {
        scratch.run(&format!("{campaign} --known known --out shard{number}")).exits(0);
        let baseline =
            if number == 1 { String::new() } else { format!("--baseline night{}", number - 1) };
        scratch.run(&format!("report shard{number} {baseline} --tool ./tool --out night{number}"))
    };
    night(1).exits(0);
    scratch.tool("cat");
    (2..=4).for_each(|number| drop(night(number).exits(0)));
    scratch.tool(&broken);
    night(5).exits(1).says("it was fixed, and has come back");
    night(6).exits(0);
}

#[test]
fn a_case_that_is_marked_as_fixed_vouches_for_nothing() {
    let scratch = Scratch::new();
    scratch.tool(&reacting(&[EDGE]));
    let campaign = format!("{FUZZ} --seed 1 --programs 30");
    let first = scratch.run(&campaign).json();
    let case = scratch.read(each(&first, "path")[0].as_str().unwrap());
    scratch.write("known/a.sil", format!("// fixed-in: 2.0\n{case}"));
    scratch.run(&format!("{campaign} --known known")).exits(1);

    scratch.write("known/a.sil", case);
    scratch.tool("cat");
    scratch.run(&format!("{campaign} --known known")).exits(0).says("add `// fixed-in:");
}

#[test]
fn only_what_the_other_tool_gets_right_is_new() {
    let scratch = Scratch::new();
    scratch.script("base", LEAKS);
    scratch.tool(LEAKS);
    let campaign = format!("{FUZZ} --seed 2 --programs 50 --against ./base");
    let same = scratch.run(&format!("{campaign} --out same")).exits(0).json();
    assert!(same["old"]["command command: leak"]["count"].as_u64() > Some(0), "{same}");
    assert!(
        each(&same, "id").is_empty() && scratch.read("same/summary.md").contains("Old failures")
    );

    scratch.tool(&format!("{LEAKS} | {MISCOUNTS}"));
    let patched = scratch.run(&campaign).exits(1).json();
    for finding in new_findings(&patched) {
        let case = scratch.read(finding["path"].as_str().unwrap());
        assert!(case.contains("add_"), "the case has slipped to the old fault:\n{case}");
    }
    scratch.run(&format!("{FUZZ} --seed 2 --programs 50 --out same")).exits(2).says("against");
}

#[test]
fn a_panic_that_a_patch_has_moved_is_still_old() {
    let scratch = Scratch::new();
    let panics =
        |line: u32| format!("printf 'panicked at a.rs:{line}:5:\\nno block\\n' >&2; exit 101");
    scratch.script("base", &panics(80));
    scratch.tool(&panics(91));
    scratch.run(&format!("{FUZZ} --programs 3 --against ./base")).exits(0);
}

#[test]
fn resuming_notices_a_tool_that_has_changed() {
    let scratch = Scratch::new();
    scratch.script("inner", "cat");
    scratch.script("on-path", "exec inner");
    scratch.script("obeys", r#"eval "$FILTER""#);
    let run = |tool: &str, filter: &str| {
        let fuzz =
            format!("outlive fuzz --target command --tool {tool} --size 30 --seed 1 --programs 40");
        let script = format!(
            "PATH=$PWD:$PATH FILTER={} {fuzz} --out of-{tool}",
            shlex::try_quote(filter).unwrap()
        );
        crate::support::Ran::from(scratch.shell(&script))
    };
    for tool in ["on-path", "obeys"] {
        run(tool, "cat").exits(0);
        run(tool, "cat").exits(0).says("resuming after 40");
    }
    scratch.script("inner", "cat # rebuilt");
    run("on-path", "cat").exits(2).says("another build");
    run("obeys", LEAKS).exits(2).says("another build");
}

#[test]
fn a_fault_of_one_tool_does_not_excuse_another_in_which_it_was_fixed() {
    let scratch = Scratch::new();
    scratch.tool(&reacting(&[EDGE]));
    scratch.script("newer", &reacting(&[EDGE]));
    let first = scratch.run(&format!("{FUZZ} --seed 1 --programs 30")).json();
    let case = scratch.read(each(&first, "path")[0].as_str().unwrap());
    scratch.write("present/a.sil", &case);
    scratch.write("fixed/a.sil", format!("// fixed-in: 2.0\n{case}"));
    scratch.run(&format!("{FUZZ} --seed 1 --programs 30 --known present --out a")).exits(0);
    let newer = FUZZ.replace("./tool", "./newer");
    scratch.run(&format!("{newer} --seed 1 --programs 30 --known fixed --out b")).exits(1);
    let merged = scratch.run("report a b --out both --json").exits(1).json();
    assert_eq!(each(&merged, "status"), ["new", "known"]);
}
