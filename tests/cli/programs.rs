//! `gen`, `opt`, `run`, `check` and `targets`.

use crate::support::{LEAKS, Ran, SETTER, Scratch, repository};
use serde_json::json;

#[test]
fn a_generated_module_goes_through_opt_and_check() {
    let scratch = Scratch::new();
    let module = scratch.run("gen --seed 3 --count 20").exits(0).stdout;
    assert_eq!(scratch.run("gen --seed 3 --count 20").stdout, module);
    assert_ne!(scratch.run("gen --seed 4 --count 20").stdout, module);
    scratch.write("a.sil", module);
    scratch.write("b.sil", scratch.run("opt a.sil --passes destroy-hoisting").exits(0).stdout);

    let pair = scratch.run("check a.sil b.sil --json").exits(0).json();
    let direct = scratch.run("check a.sil --passes destroy-hoisting --json").exits(0).json();
    // A reason names the files.
    let without_reasons = |result: &serde_json::Value| {
        let functions = result["functions"].as_array().unwrap().iter();
        Vec::from_iter(
            functions.map(|it| ["name", "verdict", "changed"].map(|key| it[key].clone())),
        )
    };
    assert_eq!(without_reasons(&pair), without_reasons(&direct));
    assert!(pair["judged"].as_u64() >= Some(20) && pair["changed"].as_u64() > Some(0), "{pair}");
}

#[test]
fn a_fault_is_explained_with_its_input_lines_and_diff() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.write("b.sil", SETTER.replace("[assign]", "[init]"));
    let ran = scratch.run("check a.sil b.sil").exits(1);
    assert!(!ran.stdout.contains('\u{1b}'), "colours without a terminal");
    ran.says("error[leak]").says("@g = object").says("a.sil:13").says("+  store %1 to [init]");
}

#[test]
fn colours_can_be_forced_and_refused() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.write("b.sil", SETTER.replace("[assign]", "[init]"));
    let is_coloured = |variables: &[&str]| {
        let mut command = scratch.command("check a.sil b.sil");
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn check_names_the_guilty_pass_of_a_pipeline() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.tool(&format!(r#"case "$*" in *-bad*) {LEAKS};; *) cat;; esac"#));
    let command = "check a.sil --target command --tool ./tool --passes good,bad,good --json";
    let result = scratch.run(command).exits(1).json();
    assert_eq!(result["verdict"], "leak");
    assert_eq!(result["functions"][0]["passes"], json!(["bad"]));
    assert_eq!(result["steps"], json!({ "changed": 1, "judged": 1, "partial": 0 }));
}

#[test]
fn a_function_that_did_not_run_is_never_ok() {
    let scratch = Scratch::new();
    let unknown = SETTER.replace("  %6 = tuple ()", "  frobnicate %0\n  %6 = tuple ()");
    scratch.write("a.sil", &unknown);
    let result = scratch.run("check a.sil a.sil --json").exits(3).json();
    assert_eq!(
        (&result["verdict"], &result["functions"][0]["changed"]),
        (&json!("unsupported"), &json!(false))
    );
    scratch.run("check a.sil a.sil").says("frobnicate");

    let second = &SETTER[SETTER.find("sil [ossa]").unwrap()..];
    scratch.write("both.sil", unknown + &second.replace("@setter", "@other"));
    let result = scratch.run("check both.sil both.sil --json").exits(0).json();
    assert_eq!((&result["judged"], &result["unsupported"]), (&json!(1), &json!(1)));
    scratch.run("check both.sil both.sil --function setter").exits(3);
}

#[test]
fn our_passes_do_not_pass_for_those_of_another_language() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.write("a.ll", "define void @f() {\nret void\n}");
    scratch.run("check a.ll --passes dce").exits(0).says("without --target");
    for command in ["check a.ll --target builtin --passes dce", "check a.sil --passes dce"] {
        assert_eq!(scratch.run(command).exits(0).stderr, "");
    }
}

#[test]
#[ignore = "needs spirv-opt"]
fn a_shader_in_sil_goes_through_the_real_passes() {
    let scratch = Scratch::new();
    let case = repository("corpus/known/spirv/store-after-inner-loop-lost.sil");
    std::fs::copy(case, scratch.path("a.sil")).unwrap();
    let verdict = |pass: &str| {
        scratch.run(&format!("check a.sil --target spirv --passes {pass} --json")).json()["verdict"]
            .clone()
    };
    assert_eq!(["ssa-rewrite", "cfg-cleanup"].map(verdict), ["result-mismatch", "ok"]);
    scratch.run("opt a.sil --target spirv --passes ssa-rewrite").exits(0).says("OpPhi");
    scratch.write("b.sil", scratch.read("a.sil").replace("br bb1\n", "br bb0\n"));
    scratch.run("opt b.sil --target spirv --passes ssa-rewrite").exits(2).says("the entry block");
}

#[test]
fn run_shows_events_and_on_request_counts() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    let plain = scratch.run("run a.sil").exits(0).says("line 11: ").says("@barrier");
    let traced = scratch.run("run a.sil --trace").exits(0).says("line 8: ");
    assert!(traced.stdout.len() > plain.stdout.len());
}

#[test]
fn targets_lists_passes_with_their_contracts() {
    let listed = Scratch::new().run("targets --target builtin --json").exits(0).json();
    let passes = listed["targets"][0]["passes"].as_array().unwrap();
    let contract =
        |name: &str| &passes.iter().find(|pass| pass["name"] == name).unwrap()["contract"];
    assert_eq!(contract("destroy-hoisting"), "strict");
    assert_eq!(contract("copy-propagation"), "lexical");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let script = "(outlive gen --seed 1 --count 100; echo $? >status) | head -c 1";
    let scratch = Scratch::new();
    assert_eq!(Ran::from(scratch.shell(script)).exits(0).stderr, "");
    assert_eq!(scratch.read("status"), "0\n");
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let scratch = Scratch::new();
    scratch.write(
        "complete",
        r#"source <(outlive completions bash)
COMP_WORDS=(outlive "$@") COMP_CWORD=$#
_outlive outlive "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}""#,
    );
    for (typed, offered) in [("fu", "fuzz"), ("fuzz --sh", "--shard"), ("gen --target sw", "swift")]
    {
        let ran = Ran::from(scratch.shell(&format!("bash complete {typed}"))).exits(0);
        assert_eq!(ran.stdout.trim(), offered);
    }
}

#[test]
fn only_a_path_is_completed_with_the_names_of_files() {
    let script = Scratch::new().run("completions zsh").exits(0).stdout;
    let offers_files = |flag: &str| {
        let line = script.lines().find(|line| line.contains(&format!("{flag}=["))).unwrap();
        line.contains(":_files'") || line.contains(":_default'")
    };
    assert_eq!(["--known", "--time", "--passes"].map(offers_files), [true, false, false]);
}

#[test]
fn an_initializer_in_which_no_access_is_permitted_still_ends() {
    let command = "gen --seed 3608932715 --form raw --skip 884096 --count 128";
    let module = Scratch::new().run(command).exits(0).stdout;
    assert_eq!(module.matches("sil [ossa] @test").count(), 128);
}

#[test]
#[ignore = "needs sil-opt and sil-opt-6.0"]
fn functions_that_stop_the_compiler_leave_the_others_to_be_judged() {
    let function = |name: &str, code: &str| {
        format!(
            "sil [ossa] @{name} : $@convention(thin) (@owned C) -> () {{\nbb0(%0 : @owned $C):\n\
             %1 = alloc_stack $C\nstore %0 to [init] %1 : $*C\n{code}\ndestroy_addr %1 : $*C\n\
             dealloc_stack %1 : $*C\n%2 = tuple ()\nreturn %2 : $()\n}}\n"
        )
    };
    let (assigns_itself, idles) = ("copy_addr %1 to %1 : $*C", "%3 = tuple ()");
    let functions = [("a", assigns_itself), ("b", idles), ("c", assigns_itself)];
    let functions = functions.map(|(name, code)| function(name, code)).concat();
    let scratch = Scratch::new();
    let prelude = "sil_stage canonical\nimport Builtin\nimport Swift\nfinal class C { init() }\n";
    scratch.write("a.sil", format!("{prelude}{functions}"));
    for tool in ["sil-opt", "sil-opt-6.0"] {
        let passes = "--passes destroy-addr-hoisting,dce";
        let check = format!("check a.sil --json --target swift --tool {tool} {passes}");
        let summary = scratch.run(&check).exits(1).json();
        let all = |key: &str| [0, 1, 2].map(|at| summary["functions"][at][key].clone());
        assert_eq!(all("verdict"), ["invalid-ir", "ok", "invalid-ir"], "{summary}");
        assert_eq!(all("passes")[2][0], "destroy-addr-hoisting");
        assert_eq!(all("changed")[1], true);
    }
}

#[test]
#[ignore = "needs opt"]
fn several_generated_llvm_programs_call_the_real_runtime() {
    let scratch = Scratch::new();
    scratch.write("a.ll", scratch.run("gen --target llvm --seed 3 --count 20").exits(0).stdout);
    let result = scratch.run("check a.ll --target llvm --passes objc-arc-contract --json").json();
    assert!(result["changed"].as_u64() >= Some(10) && result["unsupported"] == 0, "{result}");
}

#[test]
fn a_dash_stands_for_standard_input_and_output() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER);
    scratch.write("b.sil", SETTER.replace("[assign]", "[init]"));
    scratch.write("a.ll", "define void @f() {\nret void\n}");
    scratch.tool(LEAKS);
    let tool = "--target command --tool ./tool";
    for (script, status, text) in [
        ("outlive check - b.sil <a.sil", 1, "-:13"),
        ("outlive opt - --passes dce <a.sil | outlive check a.sil -", 0, "ok: 1 function"),
        (&format!("outlive check - {tool} --passes a,b <a.sil"), 1, "error[leak]"),
        ("outlive check - a.ll <a.ll", 0, "@f: ok"),
        ("outlive run - <a.sil", 0, "@barrier"),
        (
            &format!("outlive reduce - {tool} --out - <a.sil | outlive replay - --tool ./tool"),
            1,
            "-: still fails",
        ),
    ] {
        Ran::from(scratch.shell(script)).exits(status).says(text);
    }
    assert!(!scratch.path("-").exists());
}

#[test]
#[ignore = "needs sil-opt, opt and spirv-opt"]
fn real_compilers_take_standard_input_too() {
    let scratch = Scratch::new();
    scratch.write("a.sil", SETTER.replace("import Builtin", "import Builtin\nimport Swift"));
    scratch.write("a.swift", "public func twice(_ n: Int) -> Int { n &+ n }");
    for (source, target) in [
        ("cat a.sil", "swift --passes dce"),
        ("cat a.swift", "swift --passes dce"),
        ("outlive gen --target llvm --seed 1", "llvm --passes objc-arc"),
        ("outlive gen --target spirv --seed 1", "spirv --passes ccp"),
        (
            "outlive gen --target spirv --seed 1 | spirv-as --target-env vulkan1.1 -o - -",
            "spirv --passes ccp",
        ),
    ] {
        Ran::from(scratch.shell(&format!("{source} | outlive check - --target {target}"))).exits(0);
    }
}

#[test]
fn a_fault_in_a_long_function_is_explained_with_the_lines_around_it() {
    let scratch = Scratch::new();
    let pair = |n| format!("  %c{n} = copy_value %0 : $C\n  destroy_value %c{n} : $C\n");
    let padding = String::from_iter((0..3000).map(pair));
    let long = SETTER.replace("  %3 = function_ref", &format!("{padding}  %3 = function_ref"));
    scratch.write("a.sil", &long);
    scratch.write("b.sil", long.replace(&padding, "").replace("[assign]", "[init]"));
    scratch.write("c.sil", long.replace("[assign]", "[init]"));
    for (after, text) in [("b.sil", " more lines)"), ("c.sil", "+  store %1 to [init]")] {
        let ran =
            scratch.run(&format!("check a.sil {after}")).exits(1).says("a.sil:6013").says(text);
        assert!(ran.stdout.lines().count() < 150, "{}", ran.stdout);
    }
}

#[test]
fn casts_of_metatypes_cost_no_other_function() {
    let scratch = Scratch::new();
    let program = "class A {}
        class B: A {}
        sil @good : $@convention(thin) (@owned A) -> @owned A {
        bb0(%0 : $A):
          return %0 : $A
        }
        sil @up : $@convention(thin) (@thick B.Type) -> @thick A.Type {
        bb0(%0 : $@thick B.Type):
          %1 = upcast %0 : $@thick B.Type to $@thick A.Type
          return %1 : $@thick A.Type
        }
        sil @down : $@convention(thin) (@thick (any AnyObject).Type) -> () {
        bb0(%0 : $@thick (any AnyObject).Type):
          checked_cast_br (any AnyObject).Type in %0 : $@thick (any AnyObject).Type to A.Type, bb1, bb2
        bb1(%1 : $@thick A.Type):
          unreachable
        bb2:
          unreachable
        }";
    scratch.write("casts.sil", program);
    scratch.run("run casts.sil --function good").exits(0);
    scratch.run("run casts.sil --function up").exits(0).says("the return gives B.self");
}
