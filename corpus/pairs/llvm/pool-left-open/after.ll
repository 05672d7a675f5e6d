declare ptr @llvm.objc.autorelease(ptr)
declare ptr @llvm.objc.autoreleasePoolPush()
declare void @llvm.objc.autoreleasePoolPop(ptr)
declare ptr @new()
declare void @emit(i64)

define void @test() {
entry:
  %pool = call ptr @llvm.objc.autoreleasePoolPush()
  %x = call ptr @new()
  %y = call ptr @llvm.objc.autorelease(ptr %x)
  call void @emit(i64 1)
  call void @emit(i64 2)
  ret void
}
