; A tracing ARC runtime and the outside world, to be run by lli. It shares nothing with the
; interpreter.
;
; An object is a count and a number. Its memory is never reused, so a dead object is one whose
; count is zero, and a weak slot is a plain pointer that reads as null once its object is dead.
; An error prints a line and skips the operation, so that later runs in the process go ahead.

%object = type { i64, i64 }

declare ptr @calloc(i64, i64)
declare i32 @printf(ptr, ...)
declare i32 @fflush(ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn

@rt.objects = internal global ptr null      ; a list of (object, next), newest first
@rt.held = internal global ptr null         ; the same, of the parameters
@rt.slots = internal global ptr null        ; the same, of the strong globals
@rt.pool = internal global ptr null         ; the same, of all open pools; a token is a null entry
@rt.created = internal global i64 0
@rt.fuel = internal global i64 0
@rt.escape = internal global [128 x i64] zeroinitializer, align 16

@.plain = private constant [4 x i8] c"%s\0A\00"
@.object = private constant [10 x i8] c"%s #%lld\0A\00"
@.null = private constant [9 x i8] c"%s null\0A\00"
@.number = private constant [9 x i8] c"%s %lld\0A\00"
@.run = private constant [4 x i8] c"run\00"
@.free = private constant [5 x i8] c"free\00"
@.leak = private constant [5 x i8] c"leak\00"
@.global = private constant [7 x i8] c"global\00"
@.return = private constant [7 x i8] c"return\00"
@.dead = private constant [26 x i8] c"died on using dead object\00"
@.endless = private constant [25 x i8] c"died of running too long\00"
@.new = private constant [4 x i8] c"new\00"
@.get = private constant [4 x i8] c"get\00"
@.use = private constant [4 x i8] c"use\00"
@.touch = private constant [6 x i8] c"touch\00"
@.consume = private constant [8 x i8] c"consume\00"
@.clobber = private constant [8 x i8] c"clobber\00"
@.emit = private constant [5 x i8] c"emit\00"

;;; Lists, printing and objects

define internal ptr @rt.push(ptr %list, ptr %item) {
  %node = call ptr @calloc(i64 2, i64 8)
  store ptr %item, ptr %node
  %old = load ptr, ptr %list
  %link = getelementptr ptr, ptr %node, i64 1
  store ptr %old, ptr %link
  store ptr %node, ptr %list
  ret ptr %node
}

; Calls %visit on the items from %first up to %last.
define internal void @rt.each(ptr %first, ptr %last, ptr %visit) {
entry:
  br label %head
head:
  %node = phi ptr [ %first, %entry ], [ %next, %body ]
  %done = icmp eq ptr %node, %last
  br i1 %done, label %exit, label %body
body:
  %item = load ptr, ptr %node
  call void %visit(ptr %item)
  %link = getelementptr ptr, ptr %node, i64 1
  %next = load ptr, ptr %link
  br label %head
exit:
  ret void
}

define internal void @rt.all(ptr %list, ptr %visit) {
  %first = load ptr, ptr %list
  call void @rt.each(ptr %first, ptr null, ptr %visit)
  ret void
}

define internal i64 @rt.number(ptr %x) {
  %field = getelementptr %object, ptr %x, i64 0, i32 1
  %number = load i64, ptr %field
  ret i64 %number
}

define internal void @rt.say(ptr %word) {
  call i32 (ptr, ...) @printf(ptr @.plain, ptr %word)
  ret void
}

define internal void @rt.say.object(ptr %word, ptr %x) {
  %is.null = icmp eq ptr %x, null
  br i1 %is.null, label %null, label %object
null:
  call i32 (ptr, ...) @printf(ptr @.null, ptr %word)
  ret void
object:
  %number = call i64 @rt.number(ptr %x)
  call i32 (ptr, ...) @printf(ptr @.object, ptr %word, i64 %number)
  ret void
}

define internal i1 @rt.alive(ptr %x) {
  %is.null = icmp eq ptr %x, null
  br i1 %is.null, label %null, label %object
null:
  ret i1 false
object:
  %count = load i64, ptr %x
  %alive = icmp sgt i64 %count, 0
  ret i1 %alive
}

; Whether %x is alive. Reports it if it is dead rather than null.
define internal i1 @rt.check(ptr %x) {
  %alive = call i1 @rt.alive(ptr %x)
  %is.null = icmp eq ptr %x, null
  %fine = or i1 %alive, %is.null
  br i1 %fine, label %exit, label %dead
dead:
  call void @rt.say.object(ptr @.dead, ptr %x)
  br label %exit
exit:
  ret i1 %alive
}

define internal ptr @rt.create(i64 %number) {
  %x = call ptr @calloc(i64 2, i64 8)
  store i64 1, ptr %x
  %field = getelementptr %object, ptr %x, i64 0, i32 1
  store i64 %number, ptr %field
  call ptr @rt.push(ptr @rt.objects, ptr %x)
  ret ptr %x
}

define internal ptr @rt.create.next() {
  %number = load i64, ptr @rt.created
  %next = add i64 %number, 1
  store i64 %next, ptr @rt.created
  %x = call ptr @rt.create(i64 %number)
  ret ptr %x
}

;;; The runtime

define ptr @objc_retain(ptr %x) {
  %alive = call i1 @rt.check(ptr %x)
  br i1 %alive, label %count, label %exit
count:
  %old = load i64, ptr %x
  %new = add i64 %old, 1
  store i64 %new, ptr %x
  br label %exit
exit:
  ret ptr %x
}

define void @objc_release(ptr %x) {
  %alive = call i1 @rt.check(ptr %x)
  br i1 %alive, label %count, label %exit
count:
  %old = load i64, ptr %x
  %new = sub i64 %old, 1
  store i64 %new, ptr %x
  %last = icmp eq i64 %new, 0
  br i1 %last, label %free, label %exit
free:
  call void @rt.say.object(ptr @.free, ptr %x)
  br label %exit
exit:
  ret void
}

define ptr @objc_autorelease(ptr %x) {
  %alive = call i1 @rt.check(ptr %x)
  br i1 %alive, label %add, label %exit
add:
  call ptr @rt.push(ptr @rt.pool, ptr %x)
  br label %exit
exit:
  ret ptr %x
}

define ptr @objc_retainAutorelease(ptr %x) {
  call ptr @objc_retain(ptr %x)
  call ptr @objc_autorelease(ptr %x)
  ret ptr %x
}

define ptr @objc_retainAutoreleasedReturnValue(ptr %x) {
  call ptr @objc_retain(ptr %x)
  ret ptr %x
}

define ptr @objc_unsafeClaimAutoreleasedReturnValue(ptr %x) {
  ret ptr %x
}

define ptr @objc_autoreleaseReturnValue(ptr %x) {
  call ptr @objc_autorelease(ptr %x)
  ret ptr %x
}

define ptr @objc_retainAutoreleaseReturnValue(ptr %x) {
  call ptr @objc_retainAutorelease(ptr %x)
  ret ptr %x
}

define void @objc_storeStrong(ptr %slot, ptr %x) {
  call ptr @objc_retain(ptr %x)
  %old = load ptr, ptr %slot
  store ptr %x, ptr %slot
  call void @objc_release(ptr %old)
  ret void
}

define ptr @objc_autoreleasePoolPush() {
  %token = call ptr @rt.push(ptr @rt.pool, ptr null)
  ret ptr %token
}

define void @objc_autoreleasePoolPop(ptr %token) {
  %top = load ptr, ptr @rt.pool
  call void @rt.each(ptr %top, ptr %token, ptr @objc_release)
  %link = getelementptr ptr, ptr %token, i64 1
  %outer = load ptr, ptr %link
  store ptr %outer, ptr @rt.pool
  ret void
}

define ptr @objc_storeWeak(ptr %slot, ptr %x) {
  call i1 @rt.check(ptr %x)
  store ptr %x, ptr %slot
  ret ptr %x
}

define ptr @objc_initWeak(ptr %slot, ptr %x) {
  call ptr @objc_storeWeak(ptr %slot, ptr %x)
  ret ptr %x
}

define ptr @objc_loadWeakRetained(ptr %slot) {
  %named = load ptr, ptr %slot
  %alive = call i1 @rt.alive(ptr %named)
  %x = select i1 %alive, ptr %named, ptr null
  call ptr @objc_retain(ptr %x)
  ret ptr %x
}

define ptr @objc_loadWeak(ptr %slot) {
  %x = call ptr @objc_loadWeakRetained(ptr %slot)
  call ptr @objc_autorelease(ptr %x)
  ret ptr %x
}

define void @objc_destroyWeak(ptr %slot) {
  ret void
}

define void @objc_clang.arc.use(...) {
  ret void
}

define void @objc_clang.arc.noop.use(...) {
  ret void
}

;;; The outside world

define internal void @rt.borrow(ptr %word, ptr %x) {
  call i1 @rt.check(ptr %x)
  call void @rt.say.object(ptr %word, ptr %x)
  ret void
}

define internal void @rt.clear(ptr %slot) {
  call void @objc_storeStrong(ptr %slot, ptr null)
  ret void
}

define ptr @new() {
  call void @rt.say(ptr @.new)
  %x = call ptr @rt.create.next()
  ret ptr %x
}

define ptr @get() {
  call void @rt.say(ptr @.get)
  %x = call ptr @rt.create.next()
  call ptr @objc_autorelease(ptr %x)
  ret ptr %x
}

define void @use(ptr %x) {
  call void @rt.borrow(ptr @.use, ptr %x)
  ret void
}

define void @touch(ptr %x) {
  call void @rt.borrow(ptr @.touch, ptr %x)
  ret void
}

define void @consume(ptr %x) {
  call void @rt.borrow(ptr @.consume, ptr %x)
  call void @objc_release(ptr %x)
  ret void
}

define void @clobber() {
  call void @rt.say(ptr @.clobber)
  call void @rt.all(ptr @rt.slots, ptr @rt.clear)
  ret void
}

define void @emit(i64 %number) {
  call i32 (ptr, ...) @printf(ptr @.number, ptr @.emit, i64 %number)
  ret void
}

define i64 @peek(ptr %x) {
  %alive = call i1 @rt.check(ptr %x)
  br i1 %alive, label %object, label %null
object:
  %number = call i64 @rt.number(ptr %x)
  %nonzero = add i64 %number, 1
  ret i64 %nonzero
null:
  ret i64 0
}

;;; The caller

; Calls %driver, and gives it up after a number of branches.
define internal void @rt.bounded(ptr %driver) {
  store i64 10000, ptr @rt.fuel
  %escaped = call i32 @_setjmp(ptr @rt.escape) returns_twice
  %first = icmp eq i32 %escaped, 0
  br i1 %first, label %run, label %exit
run:
  call void %driver()
  br label %exit
exit:
  ret void
}

; A program calls this before each branch.
define internal void @rt.tick() {
  %fuel = load i64, ptr @rt.fuel
  %rest = sub i64 %fuel, 1
  store i64 %rest, ptr @rt.fuel
  %empty = icmp eq i64 %rest, 0
  br i1 %empty, label %escape, label %exit
escape:
  call void @rt.say(ptr @.endless)
  call void @_longjmp(ptr @rt.escape, i32 1)
  unreachable
exit:
  ret void
}

; Starts a run in which the first object made by a call gets this number.
define internal ptr @rt.begin(i64 %created) {
  call void @rt.say(ptr @.run)
  call i32 @fflush(ptr null)
  store i64 %created, ptr @rt.created
  store ptr null, ptr @rt.objects
  store ptr null, ptr @rt.held
  store ptr null, ptr @rt.slots
  %token = call ptr @objc_autoreleasePoolPush()
  ret ptr %token
}

define internal void @rt.hold(ptr %x) {
  call ptr @objc_retain(ptr %x)
  call ptr @rt.push(ptr @rt.held, ptr %x)
  ret void
}

define internal void @rt.own(ptr %slot, ptr %x) {
  call ptr @objc_retain(ptr %x)
  store ptr %x, ptr %slot
  call ptr @rt.push(ptr @rt.slots, ptr %slot)
  ret void
}

define internal void @rt.returned.void() {
  call void @rt.say(ptr @.return)
  ret void
}

define internal void @rt.returned.number(i64 %number) {
  call i32 (ptr, ...) @printf(ptr @.number, ptr @.return, i64 %number)
  ret void
}

define internal void @rt.returned.object(ptr %x) {
  call void @rt.borrow(ptr @.return, ptr %x)
  call void @rt.hold(ptr %x)
  ret void
}

define internal void @rt.report.global(ptr %slot) {
  %x = load ptr, ptr %slot
  call void @rt.borrow(ptr @.global, ptr %x)
  ret void
}

define internal void @rt.report.leak(ptr %x) {
  %alive = call i1 @rt.alive(ptr %x)
  br i1 %alive, label %leak, label %exit
leak:
  call void @rt.say.object(ptr @.leak, ptr %x)
  br label %exit
exit:
  ret void
}

define internal void @rt.end(ptr %token) {
  call void @rt.all(ptr @rt.slots, ptr @rt.report.global)
  call void @objc_autoreleasePoolPop(ptr %token)
  call void @rt.all(ptr @rt.held, ptr @objc_release)
  call void @rt.all(ptr @rt.slots, ptr @rt.clear)
  call void @rt.all(ptr @rt.objects, ptr @rt.report.leak)
  ret void
}
