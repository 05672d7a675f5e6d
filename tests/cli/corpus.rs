//! Replays `corpus/`.

use crate::support::{Scratch, repository};
use std::fs;
use std::path::PathBuf;

fn check_pairs(language: &str, extension: &str) {
    let folder = repository("corpus/pairs").join(language);
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), fs::read_dir(&folder).unwrap().count() - 1, "a pair has no verdict");
    let scratch = Scratch::new();
    for row in rows {
        let [case, lifetimes, verdict, ..] = row[..] else { panic!("short row {row:?}") };
        let files =
            ["before", "after"].map(|side| folder.join(case).join(side).with_extension(extension));
        let mut command = scratch.command(&format!("check --json --lifetimes {lifetimes}"));
        let ran = crate::support::Ran::from(command.args(files).output().unwrap());
        assert_eq!(ran.json()["verdict"], verdict, "{case}: {ran:?}");
        ran.exits(i32::from(verdict != "ok"));
    }
}

#[test]
fn sil_pairs_get_their_verdicts() {
    check_pairs("sil", "sil");
}

#[test]
#[ignore = "needs opt"]
fn llvm_pairs_get_their_verdicts() {
    check_pairs("llvm", "ll");
}

#[test]
#[ignore = "needs spirv-as and spirv-val"]
fn spirv_pairs_get_their_verdicts() {
    check_pairs("spirv", "spvasm");
}

fn replay(folder: PathBuf) -> Vec<serde_json::Value> {
    let output = Scratch::new().command("replay --json").arg(folder).output().unwrap();
    let cases = crate::support::Ran::from(output).json()["cases"].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn our_passes_get_the_regression_cases_right() {
    for case in replay(repository("corpus/regressions")) {
        assert_eq!(case["status"], "fixed", "{case}");
    }
}

#[test]
fn the_starting_corpora_of_the_fuzz_targets_show_no_fault() {
    for case in replay(repository("fuzz/corpus")) {
        assert_eq!(case["status"], "fixed", "{case}");
    }
}

#[test]
#[ignore = "needs the compilers of tools/install-compilers"]
fn known_faults_still_have_their_verdicts() {
    for case in replay(repository("corpus/known")) {
        let text = fs::read_to_string(case["path"].as_str().unwrap()).unwrap();
        let recorded = text.lines().find_map(|line| line.strip_prefix("// verdict: "));
        assert_eq!(
            (case["status"].as_str(), case["verdict"].as_str()),
            (Some("fails"), recorded),
            "{case}"
        );
    }
}
