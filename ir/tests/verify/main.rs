//! The verifier, on the functions in the `.sil` files beside this one.
//!
//! A line that ends in `// error: RULE` is where its function must be rejected, under that rule.
//! Every other function must pass.

use outlive_ir::verify::{VerifyError, verify_dead_ends_too, verify_function, verify_module};
use outlive_ir::{Body, FuncId, Function, Module, Op, Signature, Type, text};

const PRELUDE: &str = include_str!("prelude.sil");

type Verifier = fn(&Module, FuncId) -> Result<(), VerifyError>;

fn check(header: &str, functions: &str) {
    check_with(verify_function, header, functions);
}

fn check_with(verify: Verifier, header: &str, functions: &str) {
    let source = format!("{header}\n{PRELUDE}{functions}");
    let module = text::parse(&source).unwrap();
    assert_eq!(module.bodies().count(), functions.matches("\n}").count(), "some are unsupported");
    let marked = (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| line.split_once("// error: ").map(|(_, rule)| (number, rule)));
    let errors = module.functions.keys().filter_map(|id| verify(&module, id).err());
    let mut errors: Vec<_> = errors.collect();
    errors.sort_by_key(|error| error.line);
    let found: Vec<_> = errors.iter().map(|error| (error.line, error.rule)).collect();
    assert_eq!(found, marked.collect::<Vec<_>>(), "{errors:#?}");
}

#[test]
fn structure_and_types() {
    check("sil_stage canonical", include_str!("structure.sil"));
}

#[test]
fn lifetimes() {
    check("sil_stage canonical", include_str!("lifetimes.sil"));
}

#[test]
fn dead_ends_are_looked_into_on_request() {
    let functions = include_str!("dead_ends.sil");
    check_with(verify_dead_ends_too, "sil_stage canonical", functions);
    check("sil_stage canonical", &functions.replace("error: ", ""));
}

#[test]
fn scopes_and_memory() {
    check("sil_stage canonical", include_str!("memory.sil"));
}

/// With this many slots a state takes several words, and with this many blocks some are left out.
#[test]
fn a_fault_is_found_among_many_slots_and_blocks() {
    let function = |damage: &str, at_join: &str, at_end: &str| {
        let mut text = String::from(
            "sil [ossa] @f : $@convention(thin) (@guaranteed C, Builtin.Int1) -> () {\n",
        );
        text += "bb0(%0 : @guaranteed $C, %1 : $Builtin.Int1):\n%kept = copy_value %0\n";
        for i in 0..700 {
            text += &format!(
                "%s{i} = alloc_stack $C\n%c{i} = copy_value %0\nstore %c{i} to [init] %s{i}\n"
            );
        }
        for i in 0..40 {
            let [yes, no, join] = [1, 2, 3].map(|offset| format!("bb{}", 3 * i + offset));
            let (damage, at_join) = if i == 20 { (damage, at_join) } else { ("", "") };
            text += &format!("cond_br %1, {yes}, {no}\n{yes}:\n{damage}\nbr {join}\n");
            text += &format!("{no}:\nbr {join}\n{join}:\nfix_lifetime %0 {at_join}\n");
        }
        (0..700).rev().for_each(|i| text += &format!("destroy_addr %s{i}\ndealloc_stack %s{i}\n"));
        text + &format!("{at_end}\n%unit = tuple ()\nreturn %unit\n}}")
    };
    let end = "destroy_value %kept";
    for text in [
        function("", "", end),
        function("%v = load [take] %s650\nstore %v to [init] %s650", "", end),
        function("destroy_addr %s650", "// error: memory-merge", end),
        function("destroy_addr %s65\ndestroy_addr %s65 // error: uninitialized", "", end),
        function("destroy_value %kept // error: double-consume", "", end),
        function("", "\ndestroy_value %kept", "fix_lifetime %kept // error: use-after-consume"),
    ] {
        check("sil_stage canonical", &text);
    }
    let leaks = text::parse(&format!("{PRELUDE}{}", function(end, "", ""))).unwrap();
    assert_eq!(verify_module(&leaks).unwrap_err().rule, "leak");
}

#[test]
fn raw_memory_is_left_to_definite_initialization() {
    let function = "
sil [ossa] @f : $@convention(thin) () -> @owned C {
bb0:
  %0 = alloc_stack $C
  %1 = mark_uninitialized [var] %0 // MARK
  %2 = load [take] %1
  dealloc_stack %0
  return %2
}";
    check("sil_stage raw", function);
    check("sil_stage canonical", &function.replace("MARK", "error: stage"));
}

#[test]
fn shaders_need_neither_one_return_nor_deallocation() {
    let function = "
sil @f : $@convention(thin) (Builtin.Int1) -> Builtin.Int1 {
bb0(%0 : $Builtin.Int1):
  %1 = alloc_stack $Builtin.Int1
  cond_br %0, bb1, bb2
bb1:
  return %0
bb2:
  return %0 // MARK
}";
    check("// outlive-dialect: shader\nsil_stage canonical", function);
    check("sil_stage canonical", &function.replace("MARK", "error: several-returns"));
}

/// What a faulty pass can do to a body, and no text can express.
#[test]
fn stale_handles_are_errors_rather_than_panics() {
    let rule_after = |damage: fn(&mut Body)| {
        let mut body = Body::new(true);
        let unit = body.create(Op::Aggregate, &[], &[Type::UNIT]);
        let exit = body.create(Op::Return, &[body.result(unit).unwrap()], &[]);
        body.set_insts(body.entry(), vec![unit, exit]);
        damage(&mut body);
        let mut module = Module::default();
        module.add(Function::defined("f", Signature::new(Vec::new(), Type::UNIT), body));
        verify_module(&module).err().map(|error| error.rule)
    };
    assert_eq!(rule_after(|_| {}), None);
    assert_eq!(
        rule_after(|body| body.remove(body.insts(body.entry())[0])),
        Some("undefined-value")
    );
    assert_eq!(rule_after(|body| body.remove(body.insts(body.entry())[1])), Some("terminator"));
    assert_eq!(rule_after(|body| _ = body.add_block()), Some("block"));
    let twice = |body: &mut Body| body.insert(body.entry(), 0, body.insts(body.entry())[0]);
    assert_eq!(rule_after(twice), Some("block"));
    let to_removed_block = |body: &mut Body| {
        let gone = body.add_block();
        let branch = body.create(Op::Br(gone), &[], &[]);
        body.set_insts(body.entry(), vec![branch]);
        body.set_blocks(vec![body.entry()]);
    };
    assert_eq!(rule_after(to_removed_block), Some("edge"));
}
