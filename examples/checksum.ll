; What clang -O1 makes of checksum.c, without its metadata.
source_filename = "checksum.c"
target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

; fires: op2_shift, load_then_step
define dso_local i32 @checksum(ptr noundef readonly captures(none) %bytes, i32 noundef %length, i32 noundef %modulus) {
entry:
  %cmp9.not = icmp eq i32 %length, 0
  br i1 %cmp9.not, label %for.cond.cleanup, label %for.body

for.cond.cleanup:
  %low.0.lcssa = phi i32 [ 1, %entry ], [ %add, %for.body ]
  %high.0.lcssa = phi i32 [ 0, %entry ], [ %add1, %for.body ]
  %rem = urem i32 %high.0.lcssa, %modulus
  %shl = shl i32 %rem, 16
  %rem2 = urem i32 %low.0.lcssa, %modulus
  %or = or i32 %shl, %rem2
  ret i32 %or

for.body:
  %i.012 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %high.011 = phi i32 [ %add1, %for.body ], [ 0, %entry ]
  %low.010 = phi i32 [ %add, %for.body ], [ 1, %entry ]
  %arrayidx = getelementptr inbounds nuw i8, ptr %bytes, i32 %i.012
  %0 = load i8, ptr %arrayidx, align 1
  %conv = zext i8 %0 to i32
  %add = add i32 %low.010, %conv
  %add1 = add i32 %add, %high.011
  %inc = add nuw i32 %i.012, 1
  %exitcond.not = icmp eq i32 %inc, %length
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
