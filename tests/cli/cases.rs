//! `reduce`, `replay` and the case format.

use crate::support::{LEAKS, SETTER, Scratch};

fn reduced_case(scratch: &Scratch) -> String {
    scratch.write("a.sil", SETTER);
    scratch.tool(LEAKS);
    scratch.run("reduce a.sil --target command --tool ./tool --out case.sil").exits(0);
    scratch.read("case.sil")
}

#[test]
fn a_reduced_case_fails_until_the_tool_is_fixed() {
    let scratch = Scratch::new();
    let case = reduced_case(&scratch);
    assert!(case.starts_with("// outlive-case: 1\n") && case.contains("// verdict: leak\n"));
    assert!(!case.contains("apply") && !case.contains("destroy_value"), "{case}");
    scratch.run("run case.sil").exits(0);
    scratch.run("replay case.sil --tool ./tool").exits(1).says("still fails").says("error[leak]");
    scratch.run("replay . --tool cat").exits(0).says("case.sil: fixed");
    scratch.tool("cat");
    assert_eq!(
        scratch.run("replay case.sil --tool ./tool --json").exits(0).json()["cases"][0]["status"],
        "fixed"
    );
}

#[test]
fn a_signature_survives_renaming_and_other_line_ends() {
    let scratch = Scratch::new();
    let case = reduced_case(&scratch);
    let renamed = case.replace("@g ", "@other ").replace('%', "%v").replace('\n', "\r\n");
    scratch.write("renamed.sil", format!("\u{feff}{renamed}"));
    let cases =
        &scratch.run("replay case.sil renamed.sil --tool ./tool --json").exits(1).json()["cases"];
    assert_eq!(cases[0]["detail"], "command command: leak (removes overwrite)");
    assert_eq!(cases[0]["detail"], cases[1]["detail"]);
}

#[test]
fn reduction_drops_innocent_passes() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.tool(&format!(r#"case "$*" in *-bad*) {LEAKS};; *) cat;; esac"#));
    let command = "reduce a.sil --target command --tool ./tool --passes one,bad,two";
    scratch.run(command).exits(0).says("// passes: bad\n");
}

#[test]
fn a_bad_header_is_refused_with_its_line() {
    let scratch = Scratch::new();
    let case = reduced_case(&scratch);
    for (old, new, message) in [
        ("outlive-case: 1", "outlive-case: 2", "bad.sil:1: the case has format 2"),
        ("contract: lexical", "contract: long", "bad.sil:6: bad `contract`"),
        ("// verdict: leak", "// verdict: leak\n// verdict: crash", "bad.sil:9: `verdict`"),
        ("// passes:", "// pases:", "no `// passes:` line"),
        ("target: command", "target: gcc", "no target `gcc`"),
        ("; needs: ", "; nees: ", "bad `signature`"),
        ("@test", "@main", "needs a function @test"),
    ] {
        scratch.write("bad.sil", case.replace(old, new));
        scratch.run("replay bad.sil").exits(2).says(message);
    }
    let both = "replay bad.sil case.sil --tool ./tool";
    scratch.run(both).exits(2).says("case.sil: still fails");
    let error = &scratch.run(&format!("{both} --json")).exits(2).json()["error"];
    assert!(error.as_str().unwrap().contains("bad.sil"), "{error}");
}

#[test]
fn any_bytes_are_an_artifact_that_our_passes_survive() {
    let scratch = Scratch::new();
    scratch.write("artifacts/destroy_hoisting/crash-1", "");
    scratch.write("artifacts/crash-2", [0xff, 3, 0, 77]);
    scratch.run("replay artifacts").exits(0).says("2 cases: 0 failing, 2 fixed");
}
