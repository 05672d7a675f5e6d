//! Reduction, deduplication and libFuzzer artifacts, on the planted bugs.

use crate::support::{Scratch, repository};
use outlive::Campaign;

#[test]
fn a_regression_case_fails_with_the_bug_that_it_is_named_after() {
    let scratch = Scratch::new();
    let cases = outlive_optimizer::planted::all().into_iter().filter_map(|bug| {
        let path = repository(&format!("corpus/regressions/{}.sil", bug.name));
        path.exists().then_some((bug.name, path))
    });
    let replay = |(name, path)| {
        let output = scratch.command(&format!("replay --plant {name}")).arg(path).output();
        crate::support::Ran::from(output.unwrap()).exits(1)
    };
    assert!(cases.map(replay).count() >= 10);
}

#[test]
fn many_hits_of_one_bug_give_few_small_findings() {
    let campaign = Campaign::new().plant(["overwritten-value-lost"]).passes(["predictable-memory"]);
    let report = campaign.seed(1).programs(1000).run().unwrap();
    assert!((1..=3).contains(&report.findings().len()));
    assert!(report.findings().iter().map(|finding| finding.count()).sum::<u64>() >= 100);
    assert!(report.findings().iter().all(|finding| finding.instructions() <= 12));
}

#[test]
fn a_libfuzzer_artifact_replays_and_becomes_a_case() {
    let scratch = Scratch::new();
    for number in 0..60_u8 {
        scratch.write(&format!("destroy_hoisting/crash-{number}"), [number, 1, 2, 3]);
    }
    let replayed =
        scratch.run("replay destroy_hoisting --plant any-copy-will-do --json").exits(1).json();
    let failing =
        replayed["cases"].as_array().unwrap().iter().find(|case| case["status"] == "fails");
    let artifact = failing.unwrap()["path"].as_str().unwrap();
    scratch.run(&format!("reduce {artifact} --plant any-copy-will-do --out case.sil")).exits(0);
    scratch.run("replay case.sil --plant any-copy-will-do").exits(1);
    scratch.run(&format!("replay case.sil {artifact}")).exits(0);
}
