; Sections, linkage and symbols in position-independent code.

$group = comdat any

@string = private unnamed_addr constant [6 x i8] c"a\22b\0A\FF\00"
@pointers = constant [2 x ptr] [ptr @string, ptr getelementptr (i8, ptr @zeros, i32 -4)]
@zeros = internal global [100 x i32] zeroinitializer, align 16
@common = common global i64 0
@per_thread = thread_local(initialexec) global i16 3
@inline = weak_odr protected global i32 1, comdat($group)
@kept = hidden global i8 1
@fixed = constant i8 1, section "odd \22name\22"
@changing = global i8 2, section "odd \22name\22"
@"a \22quoted\22 name" = alias i8, ptr @kept
@optional = extern_weak global i32
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @local, ptr @inline }]

define internal ptr @local() {
  ret ptr @zeros
}

define ptr @replaceable() {
  ret ptr @pointers
}

define ptr @thread_local() {
  ret ptr @per_thread
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
