//! One small pair for each rule that looks wrong and is right, or the other way round.

use crate::support::{BARRIER, LOOK, MAKE, NO_ARGUMENTS, RETURN, program, verdict};
use outlive_interp::{Input, Options, Oracle, Verdict};
use outlive_ir::{Claim, Contract};

#[test]
fn an_object_that_never_escapes_has_a_lifetime_but_may_be_deleted() {
    let (new, destroy) = ("%x = alloc_ref $C", "destroy_value %x");
    let before = [new, BARRIER, destroy, RETURN];
    let check = |after: &[&str]| verdict(Contract::Strict, NO_ARGUMENTS, &before, after);
    assert_eq!(check(&[new, destroy, BARRIER, RETURN]), Verdict::LifetimeShortened);
    assert_eq!(check(&[BARRIER, RETURN]), Verdict::Ok);
}

#[test]
fn objects_that_never_escape_may_be_allocated_in_another_order() {
    let (short, long) = ("%s = alloc_ref $C", "%l = alloc_ref $C");
    let rest = "destroy_value %s\n".to_owned() + BARRIER + "\ndestroy_value %l";
    let (before, after) = ([short, long, &rest, RETURN], [long, short, &rest, RETURN]);
    assert_eq!(verdict(Contract::Strict, NO_ARGUMENTS, &before, &after), Verdict::Ok);
}

#[test]
fn a_lexical_slot_holds_its_content_except_under_a_modify_access() {
    let fill = "%s = alloc_stack [lexical] $C\nstore %x to [init] %s";
    let (open, close) = ("%m = begin_access [modify] [static] %s", "end_access %m");
    let (destroy, free) = ("destroy_addr %m", "dealloc_stack %s");
    let before = [MAKE, fill, open, BARRIER, destroy, close, free, RETURN];
    let after = [MAKE, fill, open, destroy, BARRIER, close, free, RETURN];
    assert_eq!(verdict(Contract::Lexical, NO_ARGUMENTS, &before, &after), Verdict::Ok);
    let before = [MAKE, fill, BARRIER, "destroy_addr %s", free, RETURN];
    let after = [MAKE, fill, "destroy_addr %s", BARRIER, free, RETURN];
    assert_eq!(
        verdict(Contract::Lexical, NO_ARGUMENTS, &before, &after),
        Verdict::LifetimeShortened
    );
}

#[test]
fn calls_keep_off_memory_that_the_original_has_locked() {
    let header = "(@owned C) -> () {\nbb0(%x : @owned $C):";
    let open = "%g = global_addr @g : $*C\n%m = begin_access [modify] [dynamic] %g";
    let before = [open, BARRIER, "store %x to [assign] %m", "end_access %m", RETURN];
    let after =
        [open, "destroy_addr %m", BARRIER, "store %x to [init] %m", "end_access %m", RETURN];
    assert_eq!(verdict(Contract::Any, header, &before, &after), Verdict::Ok);
    let open = "%m = global_addr @g : $*C";
    let before = [open, BARRIER, "store %x to [assign] %m", RETURN];
    let after = [open, "destroy_addr %m", BARRIER, "store %x to [init] %m", RETURN];
    assert_eq!(verdict(Contract::Any, header, &before, &after), Verdict::MemoryError);
}

#[test]
fn calls_overwrite_a_var_but_not_a_let() {
    let header = "(@guaranteed H) -> @owned C {\nbb0(%h : @guaranteed $H):";
    for (field, expected) in [("a", Verdict::ResultMismatch), ("k", Verdict::Ok)] {
        let load = format!("%p = ref_element_addr %h, #H.{field}\n%v = load [copy] %p");
        let (before, after) = ([BARRIER, &load, "return %v"], [&load, BARRIER, "return %v"]);
        assert_eq!(verdict(Contract::Any, header, &before, &after), expected);
    }
}

#[test]
fn a_readonly_call_is_no_event_but_sees_memory() {
    let header = "(@guaranteed C, Builtin.Int64) -> Builtin.Int64 {\nbb0(%x : @guaranteed $C, %n : $Builtin.Int64):";
    let store = "%p = ref_element_addr %x, #C.n\nstore %n to [trivial] %p";
    assert_eq!(
        verdict(Contract::Strict, header, &[LOOK, "return %n"], &["return %n"]),
        Verdict::Ok
    );
    let (before, after) = ([store, LOOK, "return %seen"], [LOOK, store, "return %seen"]);
    assert_eq!(verdict(Contract::Strict, header, &before, &after), Verdict::ResultMismatch);
}

#[test]
fn a_weak_load_may_see_a_death_that_the_contract_allows() {
    let header = "(@guaranteed H) -> @owned Optional<C> {\nbb0(%h : @guaranteed $H):";
    let aim = "%o = enum $Optional<C>, #Optional.some!enumelt, %x\n%w = ref_element_addr %h, #H.w\nstore_weak %o to %w";
    let (load, destroy) = ("%l = load_weak %w", "destroy_value %o");
    let (before, after) =
        ([MAKE, aim, load, destroy, "return %l"], [MAKE, aim, destroy, load, "return %l"]);
    assert_eq!(verdict(Contract::Lexical, header, &before, &after), Verdict::Ok);
    assert_eq!(verdict(Contract::Strict, header, &before, &after), Verdict::ResultMismatch);
    assert_eq!(verdict(Contract::Strict, header, &after, &before), Verdict::Ok);
}

#[test]
fn a_legal_weak_load_is_not_blamed_for_an_earlier_fault() {
    let header = "(@guaranteed H, @owned C) -> @owned Optional<C> {
        bb0(%h : @guaranteed $H, %lexical : @owned $C):";
    let aim = "%o = enum $Optional<C>, #Optional.some!enumelt, %x\n%w = ref_element_addr %h, #H.w\nstore_weak %o to %w";
    let (load, destroy, end) = ("%l = load_weak %w", "destroy_value %o", "destroy_value %lexical");
    let before = [MAKE, end, aim, load, destroy, "return %l"];
    let after = [end, MAKE, aim, destroy, load, "return %l"];
    assert_eq!(verdict(Contract::Lexical, header, &before, &after), Verdict::LifetimeShortened);
}

#[test]
fn a_branch_on_undef_may_go_any_way_that_it_could_go_before() {
    let header = "() -> Builtin.Int64 {\nbb0:";
    let before = ["%a = integer_literal $Builtin.Int64, 1\n%b = integer_literal $Builtin.Int64, 2
        cond_br undef, bb1, bb2\nbb1:\nbr bb3(%a)\nbb2:\nbr bb3(%b)\nbb3(%r : $Builtin.Int64):\nreturn %r"];
    for (result, expected) in [(1, Verdict::Ok), (2, Verdict::Ok), (3, Verdict::ResultMismatch)] {
        let after = format!("%r = integer_literal $Builtin.Int64, {result}\nreturn %r");
        assert_eq!(verdict(Contract::Strict, header, &before, &[&after]), expected);
        assert_eq!(verdict(Contract::Strict, header, &[&after], &before), Verdict::ResultMismatch);
    }
}

#[test]
fn a_loop_that_exits_on_undef_is_judged() {
    let (enter, leave) = ("br bb1\nbb1:", "cond_br undef, bb2, bb3\nbb2:\nbr bb1\nbb3:");
    let destroy = "destroy_value %x";
    for inside in [BARRIER, ""] {
        let before = [MAKE, enter, inside, leave, BARRIER, destroy, RETURN];
        let after = [MAKE, enter, inside, leave, destroy, BARRIER, RETURN];
        assert_eq!(verdict(Contract::Lexical, NO_ARGUMENTS, &before, &after), Verdict::Ok);
        assert_eq!(
            verdict(Contract::Strict, NO_ARGUMENTS, &before, &after),
            Verdict::LifetimeShortened
        );
    }
}

#[test]
fn a_run_that_never_returns_is_compared_up_to_its_last_call() {
    let check =
        |before: &[&str], after: &[&str]| verdict(Contract::Any, NO_ARGUMENTS, before, after);
    assert_eq!(check(&[BARRIER, "unreachable"], &[BARRIER, BARRIER, RETURN]), Verdict::Ok);
    assert_eq!(check(&[BARRIER, "unreachable"], &["unreachable"]), Verdict::ResultMismatch);
    assert_eq!(check(&["unreachable"], &["unreachable"]), Verdict::Inconclusive);
    assert_eq!(check(&["br bb1\nbb1:\nbr bb1"], &[RETURN]), Verdict::Inconclusive);
    assert_eq!(check(&[RETURN], &["br bb1\nbb1:\nbr bb1"]), Verdict::ResultMismatch);
}

#[test]
fn code_that_grew_may_be_slower_in_an_endless_loop() {
    let (enter, repeat) = ("br bb1\nbb1:", "br bb1");
    let padding = String::from_iter(
        (0..600).map(|n| format!("%p{n} = alloc_stack $Builtin.Int64\ndealloc_stack %p{n}\n")),
    );
    let (before, after) = ([enter, BARRIER, repeat], [enter, &padding, BARRIER, repeat]);
    assert_eq!(verdict(Contract::Any, NO_ARGUMENTS, &before, &after), Verdict::Ok);
    let spins = [enter, BARRIER, "br bb2\nbb2:\nbr bb2"];
    assert_eq!(verdict(Contract::Any, NO_ARGUMENTS, &before, &spins), Verdict::ResultMismatch);
}

#[test]
fn endless_recursion_and_a_long_chain_end_in_a_verdict() {
    let call = BARRIER.replace("@barrier", "@test");
    let recursion = [call.as_str(), RETURN];
    assert_eq!(verdict(Contract::Any, NO_ARGUMENTS, &recursion, &recursion), Verdict::Inconclusive);
    let chain = [
        "%none = enum $Optional<Node>, #Optional.none!enumelt
        %count = integer_literal $Builtin.Int64, 60000\n%one = integer_literal $Builtin.Int64, 1
        br bb1(%none, %count)\nbb1(%tail : @owned $Optional<Node>, %left : $Builtin.Int64):
        %node = alloc_ref $Node\n%b = begin_borrow %node\n%next = ref_element_addr %b, #Node.next
        store %tail to [init] %next\nend_borrow %b
        %head = enum $Optional<Node>, #Optional.some!enumelt, %node
        %less = builtin \"sub_Int64\"(%left, %one) : $Builtin.Int64
        %done = builtin \"cmp_eq_Int64\"(%left, %one) : $Builtin.Int1
        cond_br %done, bb3, bb2\nbb2:\nbr bb1(%head, %less)\nbb3:\ndestroy_value %head",
        RETURN,
    ];
    assert_eq!(verdict(Contract::Strict, NO_ARGUMENTS, &chain, &chain), Verdict::Ok);
}

#[test]
fn inputs_reach_a_branch_on_a_magic_number() {
    let header = "(Builtin.Int64) -> () {\nbb0(%n : $Builtin.Int64):";
    let test = "%k = integer_literal $Builtin.Int64, 73219\n%c = builtin \"cmp_eq_Int64\"(%n, %k) : $Builtin.Int1
        cond_br %c, bb1, bb2\nbb1:";
    let join = "br bb3\nbb2:\nbr bb3\nbb3:";
    let (before, after) = ([test, BARRIER, join, RETURN], [test, join, RETURN]);
    assert_eq!(verdict(Contract::Any, header, &before, &after), Verdict::ResultMismatch);
}

#[test]
fn an_audit_contradicts_a_wrong_claim_only() {
    for (convention, expected) in
        [("@inout", Verdict::Ok), ("@inout_aliasable", Verdict::UnsoundAnalysis)]
    {
        let header = format!("({convention} C, {convention} C) -> () {{\nbb0(%a : $*C, %b : $*C):");
        let module = program(&header, &["%v = load [copy] %a\nstore %v to [assign] %b", RETURN]);
        let (_, body) = module.bodies().last().unwrap();
        let (&[a, b], store) = (body.params(body.entry()), body.insts(body.entry())[1]) else {
            panic!()
        };
        for claim in [Claim::NoAlias(a, b), Claim::NoWrite(store, a)] {
            let judgement =
                Oracle::new().audit(&module, "test", &[claim], &Options::new(Contract::Any));
            assert_eq!(judgement.verdict, expected);
        }
    }
}

#[test]
fn listed_effects_hold_lexical_values_only_if_they_name_a_deinit_barrier() {
    let (header, destroy) = ("(@owned C) -> () {\nbb0(%x : @owned $C):", "destroy_value %x");
    for (callee, expected) in
        [("@writer", Verdict::Ok), ("@listed_barrier", Verdict::LifetimeShortened)]
    {
        let call = BARRIER.replace("@barrier", callee);
        let (before, after) = ([&call, destroy, RETURN], [destroy, &call, RETURN]);
        assert_eq!(verdict(Contract::Lexical, header, &before, &after), expected);
        assert_eq!(verdict(Contract::Strict, header, &before, &after), Verdict::LifetimeShortened);
    }
}

#[test]
fn a_lexical_value_may_replace_the_copy_that_a_defined_callee_consumes() {
    let header = "(@owned C) -> () {\nbb0(%x : @owned $C):";
    let give = |value: &str| {
        format!(
            "%f# = function_ref @drop_early : $@convention(thin) (@owned C) -> ()
             %u# = apply %f#({value}) : $@convention(thin) (@owned C) -> ()"
        )
    };
    let (copy, destroy, give_copy, give) =
        ("%y = copy_value %x", "destroy_value %x", give("%y"), give("%x"));
    let (before, after) = ([copy, &give_copy, destroy, RETURN], [&give, RETURN]);
    assert_eq!(verdict(Contract::Lexical, header, &before, &after), Verdict::Ok);
    assert_eq!(verdict(Contract::Strict, header, &before, &after), Verdict::LifetimeShortened);

    // The holder counts again once the call has returned.
    let (before, after) = ([copy, &give_copy, BARRIER, destroy, RETURN], [&give, BARRIER, RETURN]);
    assert_eq!(verdict(Contract::Lexical, header, &before, &after), Verdict::LifetimeShortened);
}

#[test]
fn a_function_that_needs_more_steps_on_every_input_is_still_judged() {
    let build = "%none = enum $Optional<Node>, #Optional.none!enumelt
        %zero = integer_literal $Builtin.Int64, 0
        %one = integer_literal $Builtin.Int64, 1
        %all = integer_literal $Builtin.Int64, 120000
        br bb1(%none, %zero)
    bb1(%rest : @owned $Optional<Node>, %i : $Builtin.Int64):
        %node = alloc_ref $Node
        %b = begin_borrow %node
        %next = ref_element_addr %b, #Node.next
        store %rest to [init] %next
        end_borrow %b
        %head = enum $Optional<Node>, #Optional.some!enumelt, %node
        %j = builtin \"add_Int64\"(%i, %one) : $Builtin.Int64
        %more = builtin \"cmp_slt_Int64\"(%j, %all) : $Builtin.Int1
        cond_br %more, bb2, bb3
    bb2:
        br bb1(%head, %j)
    bb3:";
    let before = [build, "destroy_value %head", RETURN];
    let leaking = [build, "end_lifetime %head", RETURN];
    assert_eq!(verdict(Contract::Strict, NO_ARGUMENTS, &before, &leaking), Verdict::Leak);
}

#[test]
fn calls_that_are_only_deinit_barriers_may_be_merged() {
    let call = BARRIER.replace("@barrier", "@listed_barrier");
    let check = |call: &str| {
        verdict(
            Contract::Strict,
            NO_ARGUMENTS,
            &[call, call, BARRIER, RETURN],
            &[call, BARRIER, RETURN],
        )
    };
    assert_eq!(check(&call), Verdict::Ok);
    assert_eq!(check(&BARRIER.replace("@barrier", "@writer")), Verdict::ResultMismatch);
}

#[test]
fn freeing_an_object_writes_its_fields_but_overwrites_none() {
    let module = program(
        "(@owned C, Builtin.Int64) -> () {\nbb0(%x : @owned $C, %i : $Builtin.Int64):",
        &[
            "%b = begin_borrow %x\n%n = ref_element_addr %b, #C.n\nstore %i to [trivial] %n",
            "end_borrow %b\ndestroy_value %x",
            RETURN,
        ],
    );
    let (_, body) = module.bodies().last().unwrap();
    let &[_, projection, store, _, destroy, ..] = body.insts(body.entry()) else { panic!() };
    let field = body.result(projection).unwrap();
    let audit = |claim| {
        Oracle::new().audit(&module, "test", &[claim], &Options::new(Contract::Any)).verdict
    };
    assert_eq!(audit(Claim::NoWrite(destroy, field)), Verdict::UnsoundAnalysis);
    assert_eq!(audit(Claim::NoOverwrite(destroy, field)), Verdict::Ok);
    assert_eq!(audit(Claim::NoOverwrite(store, field)), Verdict::UnsoundAnalysis);
}

const BORROWED: &str = "(@guaranteed C) -> Builtin.Int64 {\nbb0(%x : @guaranteed $C):";

#[test]
fn fields_that_only_a_callee_reads_are_overwritten() {
    let (before, after) = ([BARRIER, LOOK, "return %seen"], [LOOK, BARRIER, "return %seen"]);
    assert_eq!(verdict(Contract::Any, BORROWED, &before, &after), Verdict::ResultMismatch);
}

#[test]
fn a_field_that_only_the_optimized_version_writes_is_compared() {
    let zero = "%z = integer_literal $Builtin.Int64, 0";
    let clear = "%n = ref_element_addr %x, #C.n\nstore %z to [trivial] %n";
    let (before, after) = ([zero, "return %z"], [zero, clear, "return %z"]);
    assert_eq!(verdict(Contract::Any, BORROWED, &before, &after), Verdict::ResultMismatch);
}

#[test]
fn an_object_of_the_program_is_overwritten_once_it_escapes() {
    let publish = "%z = integer_literal $Builtin.Int64, 7\n%o = alloc_ref $C
        %b = begin_borrow %o\n%n = ref_element_addr %b, #C.n\nstore %z to [trivial] %n
        %c = copy_value %b\n%g = global_addr @g : $*C\nstore %c to [assign] %g";
    let (load, end) = ("%r = load [trivial] %n", "end_borrow %b\ndestroy_value %o\nreturn %r");
    let (before, after) = ([publish, BARRIER, load, end], [publish, load, BARRIER, end]);
    assert_eq!(verdict(Contract::Any, BORROWED, &before, &after), Verdict::ResultMismatch);
}

#[test]
fn an_object_that_only_a_global_holds_may_be_overwritten_rather_than_replaced() {
    let open = "%g = global_addr @g : $*C\n%o = load [copy] %g
        %b = begin_borrow %o\n%n = ref_element_addr %b, #C.n";
    let load = "%r = load [trivial] %n\nend_borrow %b\ndestroy_value %o";
    let before = [open, load, BARRIER, "return %r"];
    let after = [open, BARRIER, load, "return %r"];
    assert_eq!(verdict(Contract::Any, BORROWED, &before, &after), Verdict::ResultMismatch);
}

#[test]
fn a_call_that_is_no_event_writes_the_fields_that_it_lists() {
    let bump = "%f# = function_ref @bump : $@convention(thin) (@guaranteed C) -> ()
        %u# = apply %f#(%x) : $@convention(thin) (@guaranteed C) -> ()";
    let (field, load) = ("%n = ref_element_addr %x, #C.n", "%r = load [trivial] %n");
    let (before, after) = ([field, bump, load, "return %r"], [field, load, bump, "return %r"]);
    assert_eq!(verdict(Contract::Any, BORROWED, &before, &after), Verdict::ResultMismatch);

    let (open, close) = ("%a = begin_access [read] [dynamic] %n", "end_access %a");
    let before = [field, open, bump, load, close, "return %r"];
    assert_eq!(verdict(Contract::Any, BORROWED, &before, &after), Verdict::Ok);
}

#[test]
fn a_callee_outside_the_subset_is_not_played_by_the_world() {
    let text = format!(
        "sil @barrier : $@convention(thin) () -> () {{\nbb0:\nhop_to_executor undef\nunreachable\n}}
         sil @test : $@convention(thin) {NO_ARGUMENTS}\n{BARRIER}\n{RETURN}\n}}"
    );
    let module = outlive_ir::text::parse(&text.replace('#', "")).unwrap();
    let judgement = Oracle::new().compare(&module, &module, "test", &Options::new(Contract::Any));
    assert_eq!(judgement.verdict, Verdict::Unsupported);
}

#[test]
fn scopes_that_pile_up_use_up_the_fuel() {
    let rounds_before_the_end = |close: &str| {
        let open = "%n = ref_element_addr %x, #C.n\nbr bb1\nbb1:
            %a = begin_access [read] [dynamic] %n";
        let module = program(BORROWED, &[open, BARRIER, close, "br bb1"]);
        Oracle::new().run(&module, "test", Input(2), false).unwrap().events.len()
    };
    assert!(rounds_before_the_end("end_access %a") > 20_000);
    assert!(rounds_before_the_end("") < 4_000);
}

#[test]
fn an_object_that_loses_its_lexical_holder_is_a_fault_unless_the_caller_releases_it() {
    let header =
        "(@owned C, @owned C) -> @owned C {\nbb0(%kept : @owned $C, %dropped : @owned $C):";
    let check = |moved: &[&str]| {
        let [kept, dropped] = ["kept", "dropped"].map(|name| {
            let marker = if moved.contains(&name) { "" } else { "[lexical]" };
            format!("%{name}2 = move_value {marker} %{name}")
        });
        let rest = [BARRIER, "destroy_value %dropped2", "return %kept2"].join("\n");
        let marked =
            "%kept2 = move_value [lexical] %kept\n%dropped2 = move_value [lexical] %dropped";
        let (before, after) =
            (program(header, &[marked, &rest]), program(header, &[&kept, &dropped, &rest]));
        let options = Options::new(Contract::Lexical).keeps_holders(true);
        Oracle::new().compare(&before, &after, "test", &options).verdict
    };
    assert_eq!(check(&["kept"]), Verdict::Ok);
    assert_eq!(check(&["dropped"]), Verdict::LifetimeShortened);
    // The object that needs no holder must not hide the one that does.
    assert_eq!(check(&["kept", "dropped"]), Verdict::LifetimeShortened);
}
