//! The files of a report, and baselines.

use crate::support::{LEAKS, MISCOUNTS, Ran, Scratch, each};

const FAULTY: &str = "fuzz --target command --tool ./tool --size 30";

#[test]
fn a_fault_is_fixed_only_when_its_case_passes() {
    let scratch = Scratch::new();
    scratch.tool(LEAKS);
    scratch.run(&format!("{FAULTY} --seed 1 --programs 60 --out monday")).exits(1);
    let against_monday = |folder: &str, out: &str| {
        scratch.run(&format!("report {folder} --baseline monday --tool ./tool --out {out} --json"))
    };
    let statuses = |report: &serde_json::Value| -> Vec<String> {
        let faults = report["baseline"].as_array().unwrap().iter();
        let mut all: Vec<String> = faults.map(|f| f["status"].as_str().unwrap().into()).collect();
        all.dedup();
        all
    };
    let hit_again = against_monday("monday", "same").exits(0).json();
    assert!(each(&hit_again, "status").iter().all(|status| *status == "known"));

    // Too short to hit anything, which shows nothing about Monday's faults.
    scratch.run(&format!("{FAULTY} --programs 0 --out tuesday")).exits(3);
    assert_eq!(statuses(&against_monday("tuesday", "missed").json()), ["known"]);
    scratch.run("report monday --baseline missed --out carried").exits(0);

    scratch.tool(MISCOUNTS);
    scratch.run(&format!("{FAULTY} --seed 2 --programs 50 --out friday")).exits(1);
    let report = against_monday("friday", "mixed").exits(1).json();
    assert_eq!(
        (statuses(&report), &report["findings"][0]["status"]),
        (vec!["fixed".into()], &"new".into())
    );
    let page = scratch.read("mixed/index.html");
    assert!(page.contains(r#"data-status="new""#) && page.contains(r#"data-status="fixed""#));

    std::fs::remove_file(scratch.path("tool")).unwrap();
    against_monday("tuesday", "no-tool").exits(2).says("cannot find `./tool`");
    let ran = scratch.run("report tuesday --baseline monday --out no-tool --json");
    assert_eq!(statuses(&ran.says("cannot replay").json()), ["not-replayed"]);
}

const HOSTILE: &str = r#"<script>document.title="x"</script> ]]> ``` | $(touch pwned)"#;

fn hostile_report(scratch: &Scratch) -> String {
    scratch.write("message", format!("{HOSTILE} \u{1}\u{1b}[2J\n"));
    scratch.tool("cat message >&2; exit 70");
    let command =
        format!("{FAULTY} --passes '<b>;touch${{IFS}}pwned' --programs 1 --out out --json");
    let path = each(&scratch.run(&command).exits(1).json(), "path")[0].as_str().unwrap().to_owned();
    path.strip_suffix("/case.sil").unwrap().to_owned()
}

#[test]
fn a_compilers_words_stay_text() {
    let scratch = Scratch::new();
    let folder = hostile_report(&scratch);
    for file in ["out/index.html", "out/junit.xml"] {
        let text = scratch.read(file);
        assert!(text.contains("document.title"), "{file}");
        assert!(!text.contains("<script") && !text.contains("<b>;"), "{file}");
    }
    assert!(!scratch.read("out/junit.xml").contains(['\u{1}', '\u{1b}']));
    let summary = scratch.read("out/summary.md");
    let row = summary.lines().find(|line| line.starts_with("| new")).unwrap();
    assert!(!row.contains('<') && row.replace("\\|", "").matches('|').count() == 8, "{row}");

    let bug_report = scratch.read(&format!("{folder}/report.md"));
    let command = bug_report.lines().skip_while(|line| *line != "```sh").nth(1).unwrap();
    Ran::from(scratch.shell(&format!("cd {folder} && {command}"))).exits(70);
    assert!(!scratch.path(&folder).join("pwned").exists());
}

#[test]
#[ignore = "needs chromium"]
fn the_page_works_in_a_browser() {
    let scratch = Scratch::new();
    hostile_report(&scratch);
    scratch.tool(LEAKS);
    scratch.run(&format!("{FAULTY} --seed 1 --programs 40 --out leaks")).exits(1);
    scratch.run("report out leaks --out both").exits(1);
    let browser = "chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
                   --user-data-dir=profile --dump-dom \"file://$PWD/both/index.html\"";
    let dom = Ran::from(scratch.shell(browser)).exits(0).stdout;
    assert!(dom.contains("<title>outlive: ") && !dom.contains("<script"));
    for part in
        ["<svg", "class=\"fault\"", "class=\"differs\"", "id=\"coverage\"", "id=\"throughput\""]
    {
        assert!(dom.contains(part), "{part}");
    }
    assert!(!dom.contains("src=") && !dom.contains("href=\"http"), "the page is self-contained");
}

#[test]
fn junit_has_no_character_that_xml_lacks() {
    let scratch = Scratch::new();
    scratch.write("message", "error: odd \u{ffff} and \u{fffe}\n");
    scratch.tool("cat message >&2; exit 70");
    scratch.run(&format!("{FAULTY} --programs 1 --out out")).exits(1);
    let xml = scratch.read("out/junit.xml");
    assert!(xml.contains("odd") && !xml.contains(['\u{ffff}', '\u{fffe}']), "{xml}");
}

#[test]
fn thousands_of_findings_are_listed_and_the_first_explained() {
    let scratch = Scratch::new();
    scratch.tool("exit 70");
    scratch.run(&format!("{FAULTY} --programs 1 --out one")).exits(1);
    let mut state: serde_json::Value =
        serde_json::from_str(&scratch.read("one/campaign.json")).unwrap();
    let hits = state["campaigns"][0]["hits"][0].to_string();
    let copy = |n| {
        serde_json::from_str::<serde_json::Value>(
            &hits.replace("status 70", &format!("status {n}")),
        )
        .unwrap()
    };
    state["campaigns"][0]["hits"] = (0..5000).map(copy).collect();
    scratch.write("many/campaign.json", state.to_string());
    scratch.run("report many --out many").exits(1).says("5,000 new faults");
    let page = scratch.read("many/index.html");
    assert_eq!(
        (page.matches("<article").count(), page.matches("report.md\">exited").count()),
        (100, 4900)
    );
    let summary = scratch.read("many/summary.md");
    assert!(page.len() < 3 << 20 && summary.len() < 1 << 20 && summary.contains("4500 more"));
    assert!(!summary.contains("]("), "a link leads nowhere from a job's summary");
}
