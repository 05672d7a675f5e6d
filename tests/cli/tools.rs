//! Trouble around a tool is told apart from a fault in it, and no tool is left running.

use crate::support::{Ran, SETTER, Scratch, each, wait_until};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

const CHECK: &str = "outlive check a.sil --target command --passes command --tool";

/// Tools that print more than fits, and then fail or not.
const VERBOSE: [&str; 4] = [
    "cat; yes // | head -c 300000",
    "yes // | head -c 300000 2>/dev/null; cat 2>/dev/null; exit 0",
    "trap '' XFSZ; yes // | head -c 300000 2>/dev/null; exit 0",
    "yes | head -c 300000 >&2; cat",
];

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    std::fs::create_dir(scratch.path("small folder")).unwrap();
    scratch
}

/// Runs `command` under `ulimit -f`, which counts blocks of 512 bytes.
fn with_size_limit(scratch: &Scratch, blocks: u32, command: &str) -> Ran {
    scratch.shell(&format!("ulimit -f {blocks}; TMPDIR=\"$PWD/small folder\" {command}")).into()
}

/// Runs `command` with a temporary folder that is a file system of its own.
fn with_tmpfs(scratch: &Scratch, options: &str, command: &str) -> Ran {
    let mount = format!("mount -t tmpfs -o {options} none \"$TMPDIR\"");
    let script = format!("unshare -rm sh -c '{mount} && {command}'");
    scratch.shell(&format!("TMPDIR=\"$PWD/small folder\" {script}")).into()
}

#[test]
fn a_limit_on_file_size_is_no_crash() {
    let scratch = scratch();
    let check = |blocks| with_size_limit(&scratch, blocks, &format!("{CHECK} ./tool"));
    for script in VERBOSE {
        scratch.tool(script);
        check(100).exits(2).says("small folder").says("ulimit -f");
    }
    scratch.tool("kill -SEGV $$");
    check(100).exits(1).says("killed by SIGSEGV");
    scratch.write("a.sil", SETTER.to_owned() + &"// more\n".repeat(100));
    check(1).exits(2).says("small folder");
}

#[test]
#[ignore = "needs the right to mount a tmpfs"]
fn a_full_temporary_folder_is_no_crash() {
    let scratch = scratch();
    let check = |options| with_tmpfs(&scratch, options, &format!("{CHECK} ./tool"));
    let own_file = r#"f=$(mktemp); yes | head -c 300000 > "$f"; s=$?; rm "$f"; exit $s"#;
    let ignores_it = r#"f=$(mktemp); yes | head -c 300000 > "$f"; rm "$f"; head -n 7"#;
    for script in VERBOSE.into_iter().chain([own_file, ignores_it]) {
        scratch.tool(script);
        check("size=64k").exits(2).says("small folder").says("No space left");
    }
    scratch.tool("cat");
    check("size=64k").exits(0);
    check("size=4k").exits(2).says("small folder");
    check("nr_inodes=2").exits(2).says("small folder");
    scratch.tool("cat; kill -SEGV $$");
    check("size=64k").exits(1).says("killed by SIGSEGV");
}

#[test]
#[ignore = "needs spirv-opt, and the right to mount a tmpfs"]
fn a_campaign_in_a_full_folder_finds_nothing_false() {
    let scratch = scratch();
    let mut statuses = std::collections::BTreeSet::new();
    for size in [16, 64, 96, 128, 192, 256, 384, 4096] {
        let fuzz = "outlive fuzz --target spirv --passes eliminate-dead-functions --programs 96";
        let fuzz = format!("{fuzz} --seed 1 --jobs 3 --out out-{size}");
        let ran = with_tmpfs(&scratch, &format!("size={size}k"), &fuzz);
        statuses.insert(ran.status);
        if ran.status != Some(0) {
            ran.exits(2).says("small folder");
        }
        let findings = scratch.path(&format!("out-{size}/findings")).read_dir();
        assert_eq!(findings.map_or(0, Iterator::count), 0, "with {size} kB");
    }
    assert_eq!(statuses, [Some(0), Some(2)].into());
}

#[test]
fn a_hung_tool_and_its_children_end_with_a_killed_campaign() {
    for kill in [kill_process, kill_process_group] {
        let scratch = Scratch::new();
        scratch.tool("trap '' HUP TERM; sleep 300 & echo $$ $! >pids.new; mv pids.new pids; wait");
        let mut command = scratch.command("fuzz --target command --tool ./tool --jobs 1");
        command.env("OUTLIVE_TOOL_TIMEOUT", "300").stderr(Stdio::null()).process_group(0);
        let mut campaign = command.spawn().unwrap();
        wait_until(|| scratch.path("pids").exists());
        kill(Pid::from_child(&campaign), Signal::KILL).unwrap();
        campaign.wait().unwrap();
        for pid in scratch.read("pids").split_whitespace() {
            let state = || std::fs::read_to_string(format!("/proc/{pid}/stat"));
            wait_until(|| !state().is_ok_and(|state| !state.contains(") Z")));
        }
    }
}

#[test]
fn a_tool_that_cannot_run_is_not_called_missing() {
    let scratch = scratch();
    let setup = r"mkdir -p bin/folder; touch bin/plain bin/opt; ln -s nowhere bin/dangling
        printf '#!/no/shell\n' > bin/orphan; printf '#!/bin/sh\r\ncat\r\n' > bin/dos
        echo cat > here; chmod +x bin/orphan bin/dos here";
    assert!(scratch.shell(setup).status.success());
    let run = |command: String| Ran::from(scratch.shell(&command)).exits(2);
    for (name, reason) in [
        ("plain", "is not executable"),
        ("folder", "is a folder"),
        ("dangling", "is a broken link to `nowhere`"),
        ("orphan", "its interpreter `/no/shell` is missing"),
        ("dos", "CRLF"),
        ("absent", "cannot find"),
    ] {
        run(format!("{CHECK} bin/{name}")).says(reason);
        run(format!("PATH=\"$PWD/bin:$PATH\" {CHECK} {name}")).says(reason);
    }
    run(format!("{CHECK} here")).says("write `./here`");
    let outlive = env!("CARGO_BIN_EXE_outlive");
    run(format!("PATH=bin '{outlive}' fuzz --target llvm")).says("`bin/opt` is not executable");
}

#[test]
fn crashes_with_different_messages_are_different_findings() {
    let scratch = Scratch::new();
    scratch.tool(
        r#"text=$(cat)
        case $text in *switch_enum*) echo "error: cannot split edge ${#text}" >&2; exit 1;; esac
        printf 'Traceback (most recent call last):\nKeyError: stack slot\n' >&2; exit 1"#,
    );
    let fuzz = "fuzz --target command --tool ./tool --seed 1 --size 40 --programs 30 --json";
    let report = scratch.run(fuzz).exits(1).json();
    let signatures = Vec::from_iter(each(&report, "signature").iter().map(|it| it.to_string()));
    assert_eq!(signatures.len(), 2, "{signatures:?}");
    for message in ["error: cannot split edge _", "KeyError: stack slot"] {
        assert!(signatures.iter().any(|it| it.contains(message)), "{signatures:?}");
    }
}
