declare ptr @llvm.objc.autorelease(ptr)
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @new()
declare void @emit(i64)

define void @test() {
entry:
  %x = call ptr @new()
  %pooled = call ptr @llvm.objc.autorelease(ptr %x)
  call void @emit(i64 1)
  %held = call ptr @llvm.objc.retain(ptr %x)
  call void @llvm.objc.release(ptr %x)
  ret void
}
