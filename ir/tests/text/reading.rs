//! What the reader makes of files that the printer would not write.

use crate::{EVERY_INSTRUCTION, test_function};
use outlive_ir::text::{parse, print};
use outlive_ir::verify::verify_module;
use outlive_ir::{Definition, Dialect, Effects, Module, Reach, Stage, Unsupported};

fn verified(text: &str) -> Module {
    let module = parse(text).unwrap();
    verify_module(&module).unwrap();
    module
}

fn unsupported(text: &str) -> Unsupported {
    let module = parse(text).unwrap();
    match &module.functions[module.find("test").unwrap()].definition {
        Definition::Unsupported(what) => what.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn line_endings_tabs_comments_and_a_byte_order_mark_make_no_difference() {
    let saved = EVERY_INSTRUCTION.replace("  ", "\t/* ü */ ").replace('\n', " // é }\r\n");
    let saved = format!("\u{feff}{}", saved.trim_end());
    assert_eq!(print(&verified(&saved)), EVERY_INSTRUCTION);
    let pasted = saved.replace("\r\n", "\r").replace(' ', "\u{a0}");
    assert_eq!(print(&verified(&pasted)), EVERY_INSTRUCTION);
}

#[test]
fn an_untyped_operand_may_be_defined_further_down() {
    let module = verified(&test_function(
        "br make\nfree:\ndestroy_value %größe\n%r = tuple ()\nreturn %r\n\
         make:\n%größe = alloc_ref $C\nbr free",
    ));
    assert!(print(&module).contains("bb1:\n  destroy_value %2 : $C\n"));
    let (_, body) = module.bodies().next().unwrap();
    let lines: Vec<u32> = body.all_insts().map(|inst| body[inst].line).collect();
    assert_eq!(lines, [5, 7, 8, 9, 11, 12]);
}

#[test]
fn a_conditional_edge_with_arguments_gets_a_block() {
    let module = verified(&test_function(
        "%r = tuple ()\ncond_br %0, exit(%r), exit(%r : $())\nexit(%v : $()):\nreturn %v",
    ));
    assert_eq!(module.bodies().next().unwrap().1.blocks().len(), 4);
}

#[test]
fn a_default_that_takes_a_payload_becomes_a_case() {
    let module = verified(&test_function(
        "%e = enum $Optional<Builtin.Int1>, #Optional.some!enumelt, %0\n\
         switch_enum %e, case #Optional.none!enumelt: no, default yes\n\
         no:\nunreachable\nyes(%p : $Builtin.Int1):\nunreachable",
    ));
    assert!(print(&module).contains("case #Optional.some!enumelt: bb2\n"));
}

#[test]
fn an_unknown_construct_costs_only_its_function() {
    let text = |operand| test_function(&format!("hop_to_executor {operand}\nunreachable"));
    let what = unsupported(&text("%0"));
    assert_eq!((what.construct.as_str(), what.line), ("hop_to_executor", 5));
    assert_eq!(what.digest, unsupported(&text("%0 // a comment")).digest);
    assert_ne!(what.digest, unsupported(&text("undef")).digest);

    let other = "sil @other : $@convention(thin) () -> () {\nbb0:\nunreachable\n}";
    assert_eq!(verified(&(text("%0") + other)).bodies().count(), 1);
}

#[test]
fn unknown_flags_and_types_are_not_passed_over() {
    let construct =
        |line: &str| unsupported(&test_function(&format!("{line}\nunreachable"))).construct;
    assert_eq!(construct("%1 = alloc_ref [objc] $C"), "alloc_ref [objc]");
    assert_eq!(construct("%1 = alloc_stack $Typo"), "undeclared type Typo");
}

#[test]
fn stage_and_dialect_are_kept() {
    let module = verified("// a case\n// outlive-dialect: objc\nsil_stage raw\n");
    let again = verified(&print(&module));
    assert_eq!((again.stage, again.dialect), (Stage::Raw, Dialect::Objc));
}

#[test]
fn a_list_of_escapes_alone_allows_every_side_effect() {
    let module = verified(
        "sil @f : $@convention(thin) (Builtin.Int1, Builtin.Int1) -> () {\n[%0: noescape! **]\n}",
    );
    let Effects::Listed { params, global } = &module.functions[module.find("f").unwrap()].effects
    else {
        panic!("the effects are not listed");
    };
    assert!(global.write && global.destroy && params[0].no_escape && !params[1].no_escape);
    assert_eq!(params[1].write, Reach::Everything);
}

#[test]
fn generic_and_nested_declarations_are_laid_out_in_any_order() {
    let module = verified(
        "sil_global @g : $Outer<(Int, Bool)>
         extension Outer { struct Inner { var x: T?; var computed: T { get }; static let s: T } }
         struct Outer<T> { var a: T, inner: Outer<T>.Inner; func f() -> [T] }",
    );
    let global = module.decls.globals.values().next().unwrap();
    assert_eq!(module.types().size(global.ty), 2 + 3);
}

#[test]
fn a_known_type_may_be_only_the_start_of_one_that_goes_on_below() {
    let body = |gap: &str| {
        let lines = format!("%1 = alloc_stack $()\n%2 = alloc_stack $(){gap}-> ()\nunreachable");
        parse(&test_function(&lines)).unwrap().to_string()
    };
    assert_ne!(body(" "), body("// "));
    assert_eq!(body("\n"), body(" "));
}
