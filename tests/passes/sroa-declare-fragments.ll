; rulec opt --passes sroa
; The declared variable is described piece by piece afterwards, by declares if the pieces
; stay in memory or by values if they do not. @main returns 0 before and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK-DAG: #dbg_{{declare|value}}({{.*}}DW_OP_LLVM_fragment, 0, 32)
; CHECK-DAG: #dbg_{{declare|value}}({{.*}}DW_OP_LLVM_fragment, 32, 32)
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK: ret i32
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

define i32 @f(i32 %a, i32 %b) !dbg !5 {
  %s = alloca { i32, i32 }, align 4
    #dbg_declare(ptr %s, !14, !DIExpression(), !20)
  %second = getelementptr inbounds { i32, i32 }, ptr %s, i32 0, i32 1
  store i32 %a, ptr %s, align 4, !dbg !20
  store i32 %b, ptr %second, align 4, !dbg !20
  %x = load i32, ptr %s, align 4, !dbg !21
  %y = load i32, ptr %second, align 4, !dbg !21
  %r = sub i32 %x, %y, !dbg !21
  ret i32 %r, !dbg !21
}

define i32 @main() {
  %got = call i32 @f(i32 50, i32 8)
  %bad = icmp ne i32 %got, 42
  %status = zext i1 %bad to i32
  ret i32 %status
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "case.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!14 = !DILocalVariable(name: "rec", scope: !5, file: !1, line: 5, type: !16)
!16 = !DICompositeType(tag: DW_TAG_structure_type, name: "rec", file: !1, size: 64, elements: !{})
!20 = !DILocation(line: 7, column: 3, scope: !5)
!21 = !DILocation(line: 8, column: 3, scope: !5)
