; ModuleID = '<stdin>'
source_filename = "<stdin>"

define void @test(ptr %v0, ptr %v1, i1 %v2, i64 %v3, i64 %v4, i64 %v5, i1 %v6, i64 %v7) {
bb0:
  %v8 = call ptr @llvm.objc.retain(ptr %v0)
  br label %bb1

bb1:                                              ; preds = %bb3, %bb0
  %v9 = phi i64 [ %v7, %bb0 ], [ %v4, %bb3 ]
  %v10 = phi ptr [ %v8, %bb0 ], [ null, %bb3 ]
  %v11 = icmp ult i64 %v9, %v5
  br i1 %v11, label %bb2, label %bb4

bb2:                                              ; preds = %bb2, %bb1
  %v12 = phi i1 [ %v2, %bb1 ], [ %v6, %bb2 ]
  %v13 = phi ptr [ null, %bb1 ], [ %v14, %bb2 ]
  %v14 = call ptr @llvm.objc.retainAutorelease(ptr %v10)
  call void @llvm.objc.release(ptr %v13), !clang.imprecise_release !0
  br i1 %v12, label %bb2, label %bb3

bb3:                                              ; preds = %bb2
  call void @llvm.objc.release(ptr %v14), !clang.imprecise_release !0
  br label %bb1

bb4:                                              ; preds = %bb1
  call void @llvm.objc.release(ptr %v10), !clang.imprecise_release !0
  ret void
}

; Function Attrs: nounwind
declare ptr @llvm.objc.retain(ptr returned) #0

; Function Attrs: nounwind
declare void @llvm.objc.release(ptr) #0

; Function Attrs: nounwind
declare ptr @llvm.objc.autorelease(ptr returned) #0

; Function Attrs: nounwind
declare ptr @llvm.objc.retainAutorelease(ptr returned) #0

attributes #0 = { nounwind }

!0 = !{}
