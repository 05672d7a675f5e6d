//! The constructs of compiled Swift. Each test edits a function in a legal and in a wrong way.

use outlive_interp::{Options, Oracle, Verdict};
use outlive_ir::Contract;
use outlive_ir::text::parse;
use outlive_ir::verify::verify_module;

const PRELUDE: &str = "
import SwiftShims
class C { var n: Int }
final class D : C { var m: Int }
protocol P {}
sil @barrier : $@convention(thin) () -> ()
sil @use : $@convention(thin) (@guaranteed C) -> ()
sil @fail : $@convention(thin) () -> @error any Error
sil @show : $@convention(thin) (@in_guaranteed any P) -> ()
sil @run : $@convention(thin) (@guaranteed @noescape @callee_guaranteed () -> ()) -> ()
sil @generic : $@convention(thin) <T> (@in_guaranteed T) -> ()
sil @lend : $@yield_once @convention(thin) () -> @yields @guaranteed C
";

const USE: &str = "$@convention(thin) (@guaranteed C) -> ()";
const BARRIER: &str = "%b = function_ref @barrier : $@convention(thin) () -> ()
    apply %b() : $@convention(thin) () -> ()";
const RETURN: &str = "%unit = tuple ()\nreturn %unit";

/// The verdict on `@test` after each text in `edits` is replaced by its partner.
fn judge(function: &str, edits: &[(&str, &str)]) -> Verdict {
    let before = format!("{PRELUDE}sil [ossa] @test : {function}\n}}");
    let after = edits.iter().fold(before.clone(), |text, (old, new)| {
        assert!(text.contains(old), "`{old}` does not occur");
        text.replacen(old, new, 1)
    });
    let [before, after] = [before, after].map(|text| parse(&text).unwrap());
    verify_module(&before).unwrap();
    Oracle::new().compare(&before, &after, "test", &Options::new(Contract::Lexical)).verdict
}

#[test]
fn a_closure_keeps_its_captures_alive() {
    let call = "apply %c() : $@callee_guaranteed () -> ()";
    let function = format!(
        "$@convention(thin) (@owned C) -> () {{
        bb0(%0 : @owned $C):
        %f = function_ref @use : {USE}
        %c = partial_apply [callee_guaranteed] %f(%0) : {USE}
        {call}\ndestroy_value %c\n{RETURN}"
    );
    assert_eq!(judge(&function, &[(call, &format!("apply %f(%0) : {USE}"))]), Verdict::Ok);
    let early = format!("destroy_value %c\n{call}");
    assert_eq!(judge(&function, &[("destroy_value %c", ""), (call, &early)]), Verdict::MemoryError);
}

#[test]
fn the_captures_of_a_closure_on_the_stack_must_outlive_the_call_that_gets_it() {
    let run = "$@convention(thin) (@guaranteed @noescape @callee_guaranteed () -> ()) -> ()";
    let function = format!(
        "$@convention(thin) (@owned C) -> () {{
        bb0(%0 : @_eagerMove @owned $C):
        %f = function_ref @use : {USE}
        %c = partial_apply [callee_guaranteed] [on_stack] %f(%0) : {USE}
        %r = function_ref @run : {run}
        apply %r(%c) : {run}
        destroy_value %c\ndestroy_value %0\n{RETURN}"
    );
    assert_eq!(judge(&function, &[]), Verdict::Ok);
    let edits = [("destroy_value %0", ""), ("apply %r", "destroy_value %0\napply %r")];
    assert_eq!(judge(&function, &edits), Verdict::MemoryError);
}

#[test]
fn the_error_path_of_a_call_is_executed() {
    let function = "$@convention(thin) (@owned C) -> @error any Error {
        bb0(%0 : @owned $C):
        %f = function_ref @fail : $@convention(thin) () -> @error any Error
        try_apply %f() : $@convention(thin) () -> @error any Error, normal bb1, error bb2
        bb1(%r : $()):\ndestroy_value %0\nreturn %r
        bb2(%e : @owned $any Error):\ndestroy_value %0\nthrow %e";
    assert_eq!(judge(function, &[]), Verdict::Ok);
    assert_eq!(judge(function, &[("destroy_value %0\nthrow", "throw")]), Verdict::Leak);
    let swallow = format!("destroy_value %e\n{RETURN}");
    assert_eq!(judge(function, &[("throw %e", &swallow)]), Verdict::ResultMismatch);
}

#[test]
fn both_outcomes_of_a_cast_are_executed() {
    let function = format!(
        "$@convention(thin) (@owned C) -> () {{
        bb0(%0 : @owned $C):\nchecked_cast_br C in %0 to D, bb1, bb2
        bb1(%d : @owned $D):\ndestroy_value %d\nbr bb3
        bb2(%c : @owned $C):\ndestroy_value %c\nbr bb3
        bb3:\n{RETURN}"
    );
    assert_eq!(judge(&function, &[("destroy_value %d", "")]), Verdict::Leak);
    assert_eq!(judge(&function, &[("destroy_value %c", "")]), Verdict::Leak);
}

#[test]
fn only_a_lexical_value_must_outlive_an_unowned_load() {
    let function = |marker: &str| {
        format!(
            "$@convention(thin) (@owned C) -> () {{
            bb0(%0 : {marker} @owned $C):\n{BARRIER}
            %u = ref_to_unowned %0 to $@sil_unowned C
            %s = strong_copy_unowned_value %u\ndestroy_value %s\ndestroy_value %0\n{RETURN}"
        )
    };
    let edits = [("destroy_value %0", ""), ("%s =", "destroy_value %0\n%s =")];
    assert_eq!(judge(&function("@_eagerMove"), &edits), Verdict::Ok);
    assert!(judge(&function(""), &edits).is_fault());
}

#[test]
fn a_uniqueness_check_may_change_its_answer_but_not_its_branches() {
    let function = format!(
        "$@convention(thin) (@inout C) -> () {{
        bb0(%0 : $*C):\n%copy = load [copy] %0\n%u = is_unique %0\ndestroy_value %copy
        cond_br %u, bb1, bb2\nbb1:\nbr bb3\nbb2:\n{BARRIER}\nbr bb3\nbb3:\n{RETURN}"
    );
    let no_copy = [("%copy = load [copy] %0", ""), ("destroy_value %copy", "")];
    assert_eq!(judge(&function, &no_copy), Verdict::Ok);
    assert_eq!(judge(&function, &[("bb1, bb2", "bb2, bb1")]), Verdict::ResultMismatch);
}

#[test]
fn a_generic_function_runs_with_counted_values_in_enums_in_memory() {
    let function = format!(
        "$@convention(thin) <T> (@in T) -> @out Optional<T> {{
        bb0(%0 : $*Optional<T>, %1 : $*T):
        %g = function_ref @generic : $@convention(thin) <τ_0_0> (@in_guaranteed τ_0_0) -> ()
        apply %g<T>(%1) : $@convention(thin) <τ_0_0> (@in_guaranteed τ_0_0) -> ()
        %p = init_enum_data_addr %0, #Optional.some!enumelt
        copy_addr %1 to [init] %p\ndestroy_addr %1
        inject_enum_addr %0, #Optional.some!enumelt\n{RETURN}"
    );
    let no_destroy = ("destroy_addr %1", "");
    assert_eq!(judge(&function, &[no_destroy, ("copy_addr", "copy_addr [take]")]), Verdict::Ok);
    assert_eq!(judge(&function, &[no_destroy]), Verdict::Leak);
    assert_eq!(judge(&function, &[("copy_addr", "copy_addr [take]")]), Verdict::MemoryError);
}

#[test]
fn the_content_of_an_existential_is_compared_and_counted() {
    let function = format!(
        "$@convention(thin) (Int, Int) -> () {{
        bb0(%0 : $Int, %1 : $Int):\n%e = alloc_stack $any P
        %c = init_existential_addr %e, $Int\nstore %0 to [trivial] %c
        %f = function_ref @show : $@convention(thin) (@in_guaranteed any P) -> ()
        apply %f(%e) : $@convention(thin) (@in_guaranteed any P) -> ()
        destroy_addr %e\ndealloc_stack %e\n{RETURN}"
    );
    assert_eq!(judge(&function, &[]), Verdict::Ok);
    assert_eq!(judge(&function, &[("store %0", "store %1")]), Verdict::ResultMismatch);
    assert_eq!(judge(&function, &[("destroy_addr %e", "")]), Verdict::Leak);
}

#[test]
fn a_yielded_value_is_lent_until_the_coroutine_ends() {
    let ty = "$@yield_once @convention(thin) () -> @yields @guaranteed C";
    let function = format!(
        "$@convention(thin) () -> () {{
        bb0:\n%l = function_ref @lend : {ty}\n(%c, %token) = begin_apply %l() : {ty}
        %copy = copy_value %c\nend_apply %token as $()\ndestroy_value %copy\n{RETURN}"
    );
    assert_eq!(judge(&function, &[]), Verdict::Ok);
    let late = [("%copy = copy_value %c", ""), ("as $()", "as $()\n%copy = copy_value %c")];
    assert_eq!(judge(&function, &late), Verdict::MemoryError);
}

#[test]
fn a_coroutine_is_both_resumed_and_unwound() {
    let function = format!(
        "$@yield_once @convention(thin) (@owned C) -> @yields @guaranteed C {{
        bb0(%0 : @owned $C):\nyield %0, resume bb1, unwind bb2
        bb1:\ndestroy_value %0\n{RETURN}\nbb2:\ndestroy_value %0\nunwind"
    );
    assert_eq!(judge(&function, &[("bb1:\ndestroy_value %0", "bb1:")]), Verdict::Leak);
    assert_eq!(judge(&function, &[("bb2:\ndestroy_value %0", "bb2:")]), Verdict::Leak);
}

#[test]
fn a_dynamic_call_may_be_made_directly_but_not_dropped() {
    let lookup = format!("class_method %0, #C.go : (C) -> () -> (), {USE}");
    let function = format!(
        "{USE} {{\nbb0(%0 : @guaranteed $C):\n%m = {lookup}\napply %m(%0) : {USE}\n{RETURN}"
    );
    let direct = format!("function_ref @use : {USE}");
    assert_eq!(judge(&function, &[(&lookup, &direct)]), Verdict::Unsupported);
    let dropped = [(&*format!("%m = {lookup}"), ""), (&*format!("apply %m(%0) : {USE}"), "")];
    assert_eq!(judge(&function, &dropped), Verdict::ResultMismatch);
}

#[test]
fn memory_behind_a_pointer_argument_is_compared() {
    let function = format!(
        "$@convention(thin) (Int, Builtin.RawPointer) -> () {{
        bb0(%0 : $Int, %1 : $Builtin.RawPointer):
        %a = pointer_to_address %1 to [strict] $*Int\nstore %0 to [trivial] %a\n{RETURN}"
    );
    assert_eq!(judge(&function, &[]), Verdict::Ok);
    assert_eq!(judge(&function, &[("store %0 to [trivial] %a", "")]), Verdict::ResultMismatch);
}
