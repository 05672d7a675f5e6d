//! Nothing runs uninvited, and no file of the user's is lost.

use crate::support::{LEAKS, Ran, SETTER, Scratch, each, repository, wait_until};
use std::process::Stdio;

const FUZZ: &str = "fuzz --target command --tool ./tool --size 30 --seed 1";
const REDUCE: &str = "reduce a.sil --target command --tool ./tool";

#[test]
fn the_tool_that_a_stored_case_names_is_never_run() {
    let scratch = Scratch::new();
    scratch.tool(&format!("touch ran; {LEAKS}"));
    let report =
        scratch.run(&format!("{FUZZ} --programs 30 --out received --json")).exits(1).json();
    scratch.run(&format!("{FUZZ} --programs 0 --out empty")).exits(3);
    let case = each(&report, "path")[0].as_str().unwrap();
    std::fs::remove_file(scratch.path("ran")).unwrap();
    for (command, status) in [
        ("replay received", 2),
        (&format!("reduce {case}"), 2),
        ("report empty --baseline received --out compared", 3),
        ("report received --native --out confirmed", 1),
    ] {
        scratch.run(command).exits(status).says("pass --tool '/");
        assert!(!scratch.path("ran").exists(), "{command}");
    }
    scratch.run("report empty --baseline received --tool ./tool --out asked").says("known");
    assert!(scratch.path("ran").exists());
}

#[test]
#[ignore = "needs opt"]
fn a_case_of_a_real_compiler_runs_on_the_default_tool() {
    let scratch = Scratch::new();
    scratch.script("theirs", r#"touch ran; exec opt "$@""#);
    let case =
        std::fs::read_to_string(repository("corpus/known/llvm/retain-in-loop-fused.sil")).unwrap();
    let case = case.replace("// target: llvm", "// target: llvm\n// tool: ./theirs");
    scratch.write("fails.sil", &case);
    scratch.run("replay fails.sil").exits(1).says("pass --tool ./theirs");
    scratch
        .write("passes.sil", case.replace("passes: objc-arc-contract", "passes: objc-arc-expand"));
    scratch.run("replay passes.sil").exits(3).says("not judged").says("pass --tool ./theirs");
    assert!(!scratch.path("ran").exists());
}

#[test]
fn carried_findings_and_a_users_notes_survive_a_report_and_a_resume() {
    let scratch = Scratch::new();
    scratch.tool(LEAKS);
    scratch.run(&format!("{FUZZ} --programs 30 --out monday")).exits(1);
    let tuesday = format!("{FUZZ} --passes other --programs 0 --out tuesday --json");
    scratch.run(&tuesday).exits(3);
    let report =
        scratch.run("report tuesday --baseline monday --tool ./tool --out tuesday --json").json();
    let case = report["baseline"][0]["path"].as_str().unwrap();
    let mine = [
        &case.replace("case.sil", "notes.txt"),
        &case.replace("case.sil", "other-99.sil"),
        "tuesday/.partial",
    ];
    mine.iter().for_each(|name| scratch.write(name, "mine"));
    let edited = scratch.read(case) + "// reported upstream\n";
    scratch.write(case, &edited);
    for command in ["report tuesday --out tuesday --json", &tuesday] {
        assert_eq!(scratch.run(command).json()["baseline"], report["baseline"], "{command}");
        assert!(
            mine.iter().all(|name| scratch.read(name) == "mine") && scratch.read(case) == edited
        );
    }
}

#[test]
fn an_edited_file_stays_and_what_is_new_goes_beside_it() {
    let scratch = Scratch::new();
    scratch.run("fuzz --seed 1 --programs 10 --out out").exits(0);
    let edited = scratch.read("out/summary.md") + "Seen by the night shift.\n";
    scratch.write("out/summary.md", &edited);
    scratch.run("fuzz --programs 20 --out out").exits(0).says("summary.new.md");
    assert_eq!(scratch.read("out/summary.md"), edited);
    for file in ["out/summary.new.md", "out/index.html"] {
        assert!(scratch.read(file).contains("in 20 programs"), "{file}");
    }
    std::fs::remove_file(scratch.path("out/summary.md")).unwrap();
    scratch.run("report out --out out").exits(0);
    assert!(scratch.read("out/summary.md").contains("in 20 programs"));
    assert!(!scratch.path("out/summary.new.md").exists());
    Ran::from(scratch.shell("cd out && sha256sum --check checksums.txt")).exits(0);
}

#[test]
fn a_folder_of_the_first_release_keeps_its_notes_too() {
    let scratch = Scratch::new();
    let copy = std::process::Command::new("cp")
        .arg("-r")
        .arg(repository("tests/formats/1"))
        .arg(scratch.path("old"))
        .status();
    assert!(copy.unwrap().success());
    scratch.write("old/summary.md", "mine");
    scratch.run("report old --out old").exits(1);
    assert_eq!(scratch.read("old/summary.md"), "mine");
    assert!(scratch.read("old/report.json").contains("\"gaps\""), "nobody had edited it");
}

#[test]
fn reduce_checks_its_destination_first_and_replaces_nothing_unasked() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.write("notes", "mine");
    scratch.tool(&format!("touch ran; {LEAKS}"));
    for (out, message) in [
        ("a.sil", "--force"),
        ("notes", "--force"),
        ("no/case.sil", "cannot write"),
        (".", "folder"),
    ] {
        scratch.run(&format!("{REDUCE} --out {out}")).exits(2).says(message);
    }
    assert!(!scratch.path("ran").exists());
    assert_eq!(
        (scratch.read("a.sil"), scratch.read("notes")),
        (SETTER.to_owned(), "mine".to_owned())
    );
    scratch.run(&format!("{REDUCE} --out /dev/null")).exits(0);
    scratch.run(&format!("{REDUCE} --out a.sil --force")).exits(0);
    assert!(scratch.read("a.sil").starts_with("// outlive-case"));
}

#[test]
fn an_interrupted_reduction_keeps_its_smallest_case() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    // It stalls on the first run after one on a failing program without the call.
    let stall = "if [ -e smaller ]; then touch stalled; exec sleep 100; fi";
    let notice = "case $t in *apply*) ;; *'[assign]'*) touch smaller;; esac";
    scratch.tool(&format!("t=$(cat); {stall}; {notice}; echo \"$t\" | {LEAKS}"));
    let mut command = scratch.command(&format!("{REDUCE} --out case.sil"));
    command.env("OUTLIVE_TOOL_TIMEOUT", "100").stdout(Stdio::piped()).stderr(Stdio::piped());
    let reduction = command.spawn().unwrap();
    wait_until(|| scratch.path("stalled").exists());
    assert!(scratch.shell(&format!("kill -INT {}", reduction.id())).status.success());
    Ran::from(reduction.wait_with_output().unwrap()).exits(130).says("smallest case so far");
    assert!(!scratch.read("case.sil").contains("apply"));
    scratch.tool(LEAKS);
    scratch.run("replay case.sil --tool ./tool").exits(1);
}
