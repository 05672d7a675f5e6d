//! Bad usage and bad files get status 2 and a message with the place and the cause.

use crate::support::{Ran, SETTER, Scratch};

#[test]
fn bad_usage_says_what_to_change() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    for (command, message) in [
        ("fuzz --passes nonesuch", "no pass `nonesuch`"),
        ("fuzz --passes a,,b", "name is empty"),
        ("fuzz --shard 0/4", "from 1 to N"),
        ("fuzz --shard 5/4", "from 1 to N"),
        ("fuzz --jobs 0", "--jobs"),
        ("fuzz --time soon", "--time"),
        ("fuzz --time 1s --programs 1", "cannot be used with"),
        ("fuzz --tool opt", "--target"),
        ("fuzz --target command", "--tool"),
        ("fuzz --target swift --tool ./missing", "cannot find `./missing`"),
        ("fuzz --known missing", "cannot read missing"),
        ("check a.sil", "second file"),
        ("check a.sil a.sil --passes dce", "cannot be used with"),
        ("check a.sil a.sil --lifetimes long", "strict, lexical, any"),
        ("check a.sil a.sil --function nonesuch", "no function @nonesuch"),
        ("check a.sil missing.sil", "missing.sil"),
        ("check a.txt a.txt", "expected .sil"),
        ("opt a.sil", "--passes"),
        ("reduce a.sil --passes dce", "shows no fault"),
        ("replay a.sil", "not a case"),
        ("report . --out merged", "not a campaign's folder"),
    ] {
        scratch.run(command).exits(2).says(message);
    }
    assert!(!scratch.path("reports").exists(), "a run that never started left a folder");
}

#[test]
fn a_syntax_error_names_its_file_and_line() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.write("b.sil", SETTER.replace("%1 to [assign]", "%1 [assign] to to"));
    for command in ["check b.sil a.sil", "check a.sil b.sil", "run b.sil", "opt b.sil --passes dce"]
    {
        scratch.run(command).exits(2).says("b.sil:13: ");
    }
    assert!(scratch.run("check a.sil b.sil --json").json()["error"].is_string());
}

#[test]
fn an_ill_formed_program_is_bad_input_before_and_a_fault_after() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.write("b.sil", SETTER.replace("destroy_value %2", "destroy_value %1"));
    scratch.run("check b.sil a.sil").exits(2).says("b.sil:").says("@setter is ill formed");
    assert_eq!(scratch.run("check a.sil b.sil --json").exits(1).json()["verdict"], "invalid-ir");
}

#[test]
fn a_file_without_functions_has_nothing_to_judge() {
    let scratch = Scratch::new();
    scratch.write("empty.sil", "");
    scratch.run("check empty.sil empty.sil").exits(3);
    std::fs::create_dir(scratch.path("none")).unwrap();
    scratch.run("replay none").exits(3);
}

#[test]
fn files_as_users_save_them_get_the_same_verdict() {
    let scratch = Scratch::new();
    let saved = |text: &str| {
        let text = text.replace("  ", "\t").replace('\n', "\r\n").replace("@setter", "@größe");
        format!("\u{feff}{}", text.trim_end())
    };
    scratch.write("my ünï.sil", saved(SETTER));
    scratch.write("after it.sil", saved(&SETTER.replace("[assign]", "[init]")));
    scratch
        .run("check 'my ünï.sil' 'after it.sil'")
        .exits(1)
        .says("@größe: leak")
        .says("my ünï.sil:13");
}

#[test]
fn a_tool_that_misbehaves_gives_one_finding() {
    for (script, verdict) in [
        ("sleep 600", "timeout"),
        ("echo '%$ not SIL {{'", "crash"),
        ("head -c 2000 /dev/zero | tr '\\0' '\\377'", "crash"),
        ("yes", "crash"),
        ("kill -SEGV $$", "crash"),
    ] {
        let scratch = Scratch::new();
        scratch.tool(script);
        let mut command =
            scratch.command("fuzz --target command --tool ./tool --programs 2 --size 5 --json");
        let ran = Ran::from(command.env("OUTLIVE_TOOL_TIMEOUT", "1").output().unwrap());
        let report = ran.exits(1).json();
        assert_eq!(crate::support::each(&report, "verdict"), [verdict], "{script}");
        assert_eq!(report["findings"][0]["count"], 2, "{script}");
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_a_clear_error() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    scratch.run("fuzz --programs 1 --out file/below").exits(2).says("cannot create file/below");
    // A limit on the size of files stands in for a full disk, even for root.
    let full = scratch.shell("trap '' XFSZ; ulimit -f 0; outlive fuzz --programs 1 --out full");
    Ran::from(full).exits(2).says("cannot write full/campaign.json");
    assert_eq!(scratch.path("full").read_dir().unwrap().count(), 0);
}
