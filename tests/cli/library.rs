//! A user's own passes, through the library.

use crate::support::{Scratch, repository};
use outlive::ir::{Contract, Module, Op, StoreKind};
use outlive::{Campaign, Diagnostic, Pass, Report, Verdict};
use std::time::Duration;

struct Own(&'static str, fn(&mut Module) -> Result<bool, Diagnostic>);

impl Pass for Own {
    fn name(&self) -> &str {
        self.0
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        self.1(module)
    }
}

fn campaign(programs: u64) -> Campaign {
    Campaign::new().seed(1).size(30).programs(programs)
}

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.findings().iter().map(|finding| finding.verdict()).collect()
}

#[test]
fn a_panic_is_a_crash() {
    let panics = Own("panics", |module| panic!("{} is too many", module.instruction_count()));
    let report = campaign(50).pass(panics).run().unwrap();
    assert_eq!(verdicts(&report), [Verdict::Crash]);
    assert_eq!(report.findings()[0].count(), 50);
    assert!(report.findings()[0].to_string().contains("is too many"));
}

#[test]
fn the_bug_report_replays_through_the_library() {
    let (panics, scratch) = (|| Own("panics", |_| panic!("no")), Scratch::new());
    let report = campaign(5).pass(panics()).out(scratch.path("out")).run().unwrap();
    let folder = scratch.path("out/findings").read_dir().unwrap().next().unwrap().unwrap().path();
    let text = std::fs::read_to_string(folder.join("report.md")).unwrap();
    assert!(text.contains("```rust\n#[test]") && !text.contains("outlive replay"), "{text}");
    assert!(text.contains(r#"Campaign::new().pass(/* your "panics" */);"#), "{text}");
    let verdict = Campaign::new().pass(panics()).replay(report.findings()[0].case());
    assert_eq!(verdict.unwrap(), Verdict::Crash);
}

#[test]
fn a_hang_is_a_timeout() {
    let hangs = Own("hangs", |_| {
        loop {
            std::thread::park();
        }
    });
    let scratch = Scratch::new();
    let report = campaign(1000).pass(hangs).out(scratch.path("out")).run().unwrap();
    assert_eq!(verdicts(&report), [Verdict::Timeout]);
    assert!(scratch.read("out/unreduced/program-0.sil").contains("// verdict: timeout"));
}

#[test]
fn a_slow_pass_gets_no_batch_that_outlasts_the_time() {
    let slow = Own("slow", |_| {
        std::thread::sleep(Duration::from_millis(100));
        Ok(false)
    });
    let report = campaign(1000).pass(slow).time(Duration::from_millis(300)).jobs(1).run().unwrap();
    assert!(report.programs() <= 3, "{} programs", report.programs());
}

#[test]
fn a_refusal_is_no_fault_and_no_judgement() {
    let refuses = Own("refuses", |_| Err(Diagnostic::new("test", 0, "no")));
    let report = campaign(20).pass(refuses).run().unwrap();
    assert_eq!((report.programs(), report.judged(), verdicts(&report)), (20, 0, vec![]));
}

#[test]
fn the_guilty_pass_is_named_even_if_it_denies_any_change() {
    let denies = Own("denies", |module| {
        let entry = module.find("test").unwrap();
        let body = module.function_mut(entry).body_mut().unwrap();
        for inst in body.all_insts().collect::<Vec<_>>() {
            if body[inst].op == Op::Store(StoreKind::Assign) {
                body[inst].op = Op::Store(StoreKind::Init);
            }
        }
        Ok(false)
    });
    let campaign = campaign(200).passes(["destroy-hoisting"]).pass(denies).passes(["dce"]);
    let report = campaign.run().unwrap();
    assert!(verdicts(&report).contains(&Verdict::Leak));
    for finding in report.findings() {
        assert_eq!(finding.passes(), ["denies"]);
        assert!(finding.case().contains("// passes: denies\n") && finding.instructions() <= 12);
    }
}

#[test]
fn every_pass_has_a_fuzz_target_with_a_corpus() {
    let listed = Scratch::new().run("targets --target builtin --json").json();
    let manifest = std::fs::read_to_string(repository("fuzz/Cargo.toml")).unwrap();
    for pass in listed["targets"][0]["passes"].as_array().unwrap() {
        let name = pass["name"].as_str().unwrap().replace('-', "_");
        assert!(manifest.contains(&format!("name = \"{name}\"")), "{name} has no fuzz target");
        for seed in repository("fuzz/corpus").join(&name).read_dir().unwrap() {
            outlive::fuzz(&name, &std::fs::read(seed.unwrap().path()).unwrap());
        }
    }
}
