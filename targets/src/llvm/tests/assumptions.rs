//! Programs at the edge of what ARC may assume.

use crate::llvm::assumptions::check;
use crate::llvm::read::read;

/// The rule that `body` breaks. `R.` abbreviates the prefix of the intrinsics.
fn broken_rule(body: &str) -> Option<&'static str> {
    let text = format!(
        "@g = external global ptr
         declare ptr @new()
         declare ptr @get()
         declare void @use(ptr)
         declare void @clobber()
         declare void @touch(ptr) argmemonly
         define ptr @test(ptr %a, i1 %c) {{\nentry:\n{}\n}}",
        body.replace("R.", "@llvm.objc.").replace("; ", "\n")
    );
    check(&read(&text).unwrap()).err().map(|violation| violation.rule)
}

#[test]
fn counts_may_move_through_phis_slots_and_pools() {
    for body in [
        "%x = load ptr, ptr @g; call void @touch(ptr %x); call void @use(ptr %x); ret ptr %a",
        "%x = load ptr, ptr @g; store ptr null, ptr @g; call ptr R.autorelease(ptr %x); \
         call void @clobber(); ret ptr %x",
        "%x = load ptr, ptr @g; store ptr %a, ptr @g; call ptr R.retain(ptr %a); \
         call void R.release(ptr %x); ret ptr null",
        "br i1 %c, label %l, label %j; l:; %x = call ptr @new(); br label %j; \
         j:; %p = phi ptr [ %x, %l ], [ null, %entry ]; call void R.release(ptr %p); ret ptr null",
        "%x = call ptr @new(); %t = icmp ne ptr %x, null; br i1 %t, label %l, label %j; \
         l:; call void R.release(ptr %x); br label %j; j:; ret ptr null",
    ] {
        assert_eq!(broken_rule(body), None, "{body}");
    }
}

#[test]
fn each_assumption_is_checked() {
    let uncovered = "nothing keeps a used object alive";
    for (body, rule) in [
        // Safe at run time, but only thanks to a count that is held through another load.
        (
            "%x = load ptr, ptr @g; %y = load ptr, ptr @g; call ptr R.retain(ptr %y); \
             call void @clobber(); call void @use(ptr %x); call void R.release(ptr %y); ret ptr null",
            uncovered,
        ),
        (
            "%x = call ptr @get(); call ptr R.retainAutoreleasedReturnValue(ptr %x); \
             call void R.release(ptr %x); call void @use(ptr %x); ret ptr null",
            uncovered,
        ),
        (
            "%t = call ptr R.autoreleasePoolPush(); %x = call ptr @new(); \
             call ptr R.autorelease(ptr %x); call void R.autoreleasePoolPop(ptr %t); ret ptr %x",
            "nothing keeps the result alive",
        ),
        (
            "%x = load ptr, ptr @g; br label %l; l:; call void @use(ptr %x); \
             br i1 %c, label %l, label %e; e:; ret ptr null",
            uncovered,
        ),
        (
            "br label %l; l:; call ptr R.retain(ptr %a); br i1 %c, label %l, label %e; \
             e:; call void R.release(ptr %a); ret ptr null",
            "counts do not balance",
        ),
        (
            "call void R.release(ptr %a); ret ptr null",
            "a count is given up that the value does not hold",
        ),
        ("store ptr null, ptr @g; ret ptr null", "a store drops the old content of its slot"),
        (
            "%x = load ptr, ptr @g; call void R.release(ptr %x); ret ptr null",
            "a global dangles while others can see it",
        ),
        (
            "%s = call ptr R.autoreleasePoolPush(); %t = call ptr R.autoreleasePoolPush(); \
             call void R.autoreleasePoolPop(ptr %s); ret ptr null",
            "pools do not nest",
        ),
        ("br label %l; l:; br label %l", "a path never returns"),
        ("call ptr R.autoreleasePoolPush(); ret ptr null", "a pool is left open"),
        (
            "%s = alloca ptr; call ptr R.initWeak(ptr %s, ptr %a); ret ptr null",
            "a stack slot is not cleared",
        ),
        (
            "%s = alloca ptr; call ptr R.loadWeak(ptr %s); ret ptr null",
            "a weak slot is used outside its lifetime",
        ),
        (
            "call void @clobber(); call void @use(ptr %a); %r = call ptr @test(ptr null, i1 %c); ret ptr %r",
            uncovered,
        ),
    ] {
        assert_eq!(broken_rule(body), Some(rule), "{body}");
    }
}
