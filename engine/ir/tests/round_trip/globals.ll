; Every property of a global, and every kind of constant.
source_filename = "caf\C3\A9 \22quoted\22.c"
target datalayout = "e-p:64:64-p1:32:32-i64:64-n32:64-S128"

module asm "first\09line"
module asm "second line"

%outer = type { i8, %inner, [2 x %"with space"] }
%inner = type <{ i8, i32 }>
%"with space" = type {}
%0 = type { float }
%"0" = type { double }
%unknown = type opaque

$shared = comdat any
$"other $ name" = comdat nodeduplicate

@0 = private unnamed_addr constant [5 x i8] c"a\\\22\0A\00", align 1
@"0" = global %0 { float 1.5 }
@"line\0Abreak" = global %"0" zeroinitializer
@shared = linkonce_odr hidden global i32 -1, section "a b", comdat, align 16, !note !0
@member = weak_odr protected local_unnamed_addr global i8 255, partition "part", comdat($"other $ name")
@imported = external dllimport global %unknown
@optional = extern_weak global i8
@tentative = common dso_local global [2 x i32] [i32 0, i32 0]
@counter = internal thread_local global i64 u0xFFFFFFFFFF
@fast = thread_local(initialexec) addrspace(1) externally_initialized global i16 s0xFF
@far = global i8 0, code_model "large", no_sanitize_address #0
@huge = global [1000000000000 x i64] zeroinitializer
@nested = global %outer { i8 1, %inner <{ i8 2, i32 undef }>, [2 x %"with space"] poison }
@wide = global { i128, i200, i65 } { i128 -170141183460469231731687303715884105728, i200 -2, i65 18446744073709551616 }
@floats = global [6 x float] [float -0.0, float 0x7FF4000000000000, float 0xFFF0000000000000, float 0x36A0000000000000,
                              float 1.0e+10, float 0x3FB99999A0000000]
@doubles = global [3 x double] [double 0.1, double 0x7FF0000000000001, double 4.9406564584124654e-324]
@formats = global { half, half, bfloat, x86_fp80, fp128, ppc_fp128 } { half 0xH3C01, half 2.5, bfloat 0xR3F81,
  x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000,
  ppc_fp128 0xM3FF00000000000003C00000000000000 }
@vectors = global { <2 x i1>, <4 x i16> } { <2 x i1> <i1 true, i1 false>, <4 x i16> splat (i16 7) }
; A comment may mention blockaddress(@jump, %missing).
@table = global [2 x ptr] [ptr blockaddress(@jump, %2), ptr blockaddress(@jump, %named)]
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @shared to i64)) to i32)
@inside = global ptr getelementptr inbounds nuw inrange(-4, 8) (%outer, ptr @nested, i64 0, i32 1)
@casts = global { ptr, ptr } { ptr addrspacecast (ptr addrspace(1) @fast to ptr), ptr inttoptr (i64 16 to ptr) }
@special = global [3 x ptr] [ptr dso_local_equivalent @jump, ptr no_cfi @jump, ptr ptrauth (ptr @jump, i32 1, i64 2)]
@llvm.used = appending global [1 x ptr] [ptr @member], section "llvm.metadata"

@again = weak hidden unnamed_addr alias i32, ptr @shared
@part = alias i8, getelementptr (i8, ptr @again, i64 1)
@chosen = ifunc void (), ptr @choose

define internal ptr @choose() align 32 prefix i32 1 prologue i8 2 {
  ret ptr null
}

define void @jump(ptr %0) unnamed_addr #1 section "hot" comdat($shared) gc "shadow-stack" !note !1 {
  indirectbr ptr %0, [label %2, label %named]
2:
  ret void
named:
  ret void
}

declare !note !0 extern_weak noundef range(i8 -1, 5) i8 @declared(ptr byval(%inner) align 4, i8 signext, ...) cold
declare cc 10 void @numbered(ptr sret(%0) captures(address, ret: provenance) initializes((0, 2), (3, 4)))
declare preserve_mostcc nofpclass(nan inf) float @classes(ptr dereferenceable(8) "key"="value") #2
declare target("some.handle", i32, 1, 2) @handle(<vscale x 2 x ptr addrspace(1)>)

attributes #0 = { "data-section"="d" }
attributes #1 = { nounwind alignstack=16 uwtable(sync) memory(read, argmem: readwrite) "lone" "a"="\01b" }
attributes #2 = { vscale_range(1,16) }

!named = !{!0}
!named = !{!1}
!\31st = !{}
!0 = !{!"text\00", i32 1, null, ptr @shared, !{!{}}, float 2.0}
!1 = distinct !{!1, !4000000000}
!4000000000 = !{!0}
