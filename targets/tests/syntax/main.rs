//! The reader and the printer of all of SIL, on what the real compiler writes.

use outlive_ir::syntax::{Item, read};
use outlive_targets::SwiftCompiler;
use std::path::Path;
use std::process::{Command, Stdio};

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The text without comments and blanks, which are all that the reader may lose.
fn essence(text: &str) -> String {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = code.map(|line| {
        [" // ", "\t// "].iter().fold(line, |line, mark| line.split(mark).next().unwrap())
    });
    code.flat_map(str::split_whitespace).collect()
}

/// Gives the number of functions with a body.
fn assert_lossless(text: &str) -> usize {
    let module = read(text);
    for item in &module.items {
        assert!(!matches!(item, Item::Unreadable(_)), "{item:?}");
        assert!(read(&item.to_string()).items == std::slice::from_ref(item), "{item}");
    }
    assert!(essence(&module.to_string()) == essence(text));
    module.functions().filter(|function| function.body.is_some()).count()
}

#[test]
#[ignore = "needs Swift 6.2"]
fn all_of_the_standard_library_reads_back_the_same() {
    let info = output(Command::new("swift-frontend").args(["-frontend", "-print-target-info"]));
    let info: serde_json::Value = serde_json::from_str(&info).unwrap();
    let (folder, triple) =
        (&info["paths"]["runtimeLibraryImportPaths"][0], &info["target"]["moduleTriple"]);
    let module = format!(
        "{}/Swift.swiftmodule/{}.swiftmodule",
        folder.as_str().unwrap(),
        triple.as_str().unwrap()
    );
    let flags = ["-module-name", "Swift", "-enable-sil-verify-all=false", "-sil-verify-none"];
    assert!(assert_lossless(&output(Command::new("sil-opt").args(flags).arg(module))) > 13_000);
}

#[test]
#[ignore = "needs Swift 6.2"]
fn sil_opt_takes_our_print_wherever_it_takes_the_compilers() {
    let (swift, scratch) = (SwiftCompiler::find(None).unwrap(), tempfile::tempdir().unwrap());
    let is_accepted = |text: &str| {
        let path = scratch.path().join("main.sil");
        std::fs::write(&path, text).unwrap();
        let mut command = Command::new("sil-opt");
        command.args(["-module-name", "main"]).arg(path).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success()
    };
    let mut accepted = 0;
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/closed").read_dir().unwrap()
    {
        let program = [entry.unwrap().path()];
        for pipeline in ["Onone", "O"]
            .into_iter()
            .filter(|_| program[0].extension().is_some_and(|it| it == "swift"))
        {
            let Ok(compiled) = swift.compile(&program, &[pipeline], &[]).unwrap() else {
                panic!("{program:?}")
            };
            assert_lossless(&compiled.sil);
            if is_accepted(&compiled.sil) {
                assert!(is_accepted(&read(&compiled.sil).to_string()), "{program:?} at {pipeline}");
                accepted += 1;
            }
        }
    }
    println!("sil-opt takes {accepted} of the compiler's own prints");
    assert!(accepted > 0);
}

#[test]
#[ignore = "needs Swift 6.2"]
fn the_dumps_of_a_whole_pipeline_are_read() {
    let program = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../corpus/closed/miscompiled/lexical-closure.swift");
    let flags = ["-frontend", "-emit-sil", "-O", "-o", "/dev/null", "-Xllvm", "-sil-print-all"];
    let printed = Command::new("swift-frontend").args(flags).arg(program).output().unwrap();
    assert!(
        assert_lossless(&String::from_utf8([printed.stdout, printed.stderr].concat()).unwrap())
            > 100
    );
}
