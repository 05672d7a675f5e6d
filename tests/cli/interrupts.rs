//! Nothing is lost to Ctrl-C or `kill -9`.

use crate::support::{LEAKS, Ran, Scratch, essence, wait_until};
use std::process::{Child, Stdio};

const CAMPAIGN: &str =
    "fuzz --target command --tool ./tool --size 30 --programs 60 --jobs 1 --json";

/// Starts a campaign whose tool stalls once a failing program is on disk, which is when its
/// reduction starts. Gives the campaign and the process of the stalled tool.
fn stalled_campaign(scratch: &Scratch) -> (Child, String) {
    let stall = "echo $$ >pid.new; mv pid.new pid; exec sleep 100";
    scratch.tool(&format!("if [ -e out/unreduced ] && [ ! -e pid ]; then {stall}; fi; {LEAKS}"));
    let mut command = scratch.command(&format!("{CAMPAIGN} --seed 1 --out out"));
    command.env("OUTLIVE_TOOL_TIMEOUT", "100").stdout(Stdio::piped()).stderr(Stdio::piped());
    let campaign = command.spawn().unwrap();
    wait_until(|| scratch.path("pid").exists());
    (campaign, scratch.read("pid").trim().to_owned())
}

fn assert_resumes(scratch: &Scratch) {
    let resumed = scratch.run(&format!("{CAMPAIGN} --seed 1 --out out")).exits(1).says("resuming");
    let whole = scratch.run(&format!("{CAMPAIGN} --seed 1 --out whole")).exits(1);
    assert_eq!(essence(resumed.json()), essence(whole.json()));
    let folders = scratch.path("out/findings").read_dir().unwrap().count();
    assert_eq!(folders, whole.json()["findings"].as_array().unwrap().len());
}

#[test]
fn ctrl_c_ends_with_a_report_and_no_child() {
    let scratch = Scratch::new();
    let (campaign, tool) = stalled_campaign(&scratch);
    scratch.run(&format!("{CAMPAIGN} --seed 1 --out out")).exits(2).says("another outlive");
    assert!(scratch.shell(&format!("kill -INT {}", campaign.id())).status.success());
    let report = Ran::from(campaign.wait_with_output().unwrap()).exits(1).json();
    assert!(!scratch.shell(&format!("kill -0 {tool}")).status.success(), "the tool lives on");
    assert_eq!(
        (&report["complete"], &report["findings"][0]["reduced"]),
        (&false.into(), &false.into())
    );
    assert!(scratch.read("out/index.html").ends_with("</html>"));
    assert_resumes(&scratch);
}

#[test]
fn after_kill_9_the_folder_can_be_read_and_resumed() {
    let scratch = Scratch::new();
    let (mut campaign, _) = stalled_campaign(&scratch);
    campaign.kill().unwrap();
    campaign.wait().unwrap();
    scratch.run("replay out --tool ./tool").exits(1);
    let report = scratch.run("report out --out out --json").exits(1).json();
    assert_eq!(report["complete"], false);
    assert_resumes(&scratch);
}
