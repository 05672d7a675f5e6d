define void @test(ptr %v0, ptr %v1, i1 %v2, i64 %v3, i64 %v4, i64 %v5, i1 %v6, i64 %v7) {
bb0:
  %v8 = call ptr @llvm.objc.retain(ptr %v0)
  br label %bb1
bb1:
  %v9 = phi i64 [ %v7, %bb0 ], [ %v4, %bb3 ]
  %v10 = phi ptr [ %v8, %bb0 ], [ null, %bb3 ]
  %v11 = icmp ult i64 %v9, %v5
  br i1 %v11, label %bb2, label %bb4
bb2:
  %v12 = phi i1 [ %v2, %bb1 ], [ %v6, %bb2 ]
  %v13 = phi ptr [ null, %bb1 ], [ %v14, %bb2 ]
  %v14 = call ptr @llvm.objc.retain(ptr %v10)
  call void @llvm.objc.release(ptr %v13), !clang.imprecise_release !0
  br i1 %v12, label %bb2, label %bb3
bb3:
  %v15 = call ptr @llvm.objc.autorelease(ptr %v14)
  call void @llvm.objc.release(ptr %v14), !clang.imprecise_release !0
  br label %bb1
bb4:
  call void @llvm.objc.release(ptr %v10), !clang.imprecise_release !0
  ret void
}

declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autorelease(ptr)

!0 = !{}
