; rulec opt --passes sroa
; One tracked assignment to the whole variable becomes one per field, each with its own
; value and fragment. @main returns 0 before and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK-DAG: #dbg_{{assign|value}}(i32 0, {{.*}}DW_OP_LLVM_fragment, 0, 32)
; CHECK-DAG: #dbg_{{assign|value}}(i32 0, {{.*}}DW_OP_LLVM_fragment, 32, 32)
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK: ret i32
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

define i32 @f(i32 %a) !dbg !5 {
  %s = alloca { i32, i32 }, align 4, !DIAssignID !30
    #dbg_assign(i1 poison, !14, !DIExpression(), !30, ptr %s, !DIExpression(), !20)
  call void @llvm.memset.p0.i32(ptr align 4 %s, i8 0, i32 8, i1 false), !dbg !20, !DIAssignID !31
    #dbg_assign(i64 0, !14, !DIExpression(), !31, ptr %s, !DIExpression(), !20)
  %second = getelementptr inbounds { i32, i32 }, ptr %s, i32 0, i32 1
  %x = load i32, ptr %s, align 4, !dbg !21
  %y = load i32, ptr %second, align 4, !dbg !21
  %t = or i32 %x, %y, !dbg !21
  %r = add i32 %t, %a, !dbg !21
  ret i32 %r, !dbg !21
}

define i32 @main() {
  %got = call i32 @f(i32 42)
  %bad = icmp ne i32 %got, 42
  %status = zext i1 %bad to i32
  ret i32 %status
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "case.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!14 = !DILocalVariable(name: "rec", scope: !5, file: !1, line: 5, type: !16)
!16 = !DICompositeType(tag: DW_TAG_structure_type, name: "rec", file: !1, size: 64, elements: !{})
!20 = !DILocation(line: 7, column: 3, scope: !5)
!21 = !DILocation(line: 8, column: 3, scope: !5)
!30 = distinct !DIAssignID()
!31 = distinct !DIAssignID()
