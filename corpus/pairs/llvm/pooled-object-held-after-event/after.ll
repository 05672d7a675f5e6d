declare ptr @llvm.objc.autorelease(ptr)
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @new()
declare void @emit(i64)

define void @test() {
entry:
  %x = call ptr @new()
  call void @llvm.objc.release(ptr %x), !clang.imprecise_release !0
  call void @emit(i64 1)
  ret void
}

!0 = !{}
