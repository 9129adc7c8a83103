; Absolute differences, as intrinsics and as compilers write them.

define <4 x i16> @accumulate_signed_double(<4 x i16> %sum, <4 x i16> %a, <4 x i16> %b) {
  %d = call <4 x i16> @llvm.arm.neon.vabds(<4 x i16> %a, <4 x i16> %b)
  %r = add <4 x i16> %sum, %d
  ret <4 x i16> %r
}

define <8 x i16> @accumulate_signed_quad(<8 x i16> %sum, <8 x i16> %a, <8 x i16> %b) {
  %d = call <8 x i16> @llvm.arm.neon.vabds(<8 x i16> %a, <8 x i16> %b)
  %r = add <8 x i16> %sum, %d
  ret <8 x i16> %r
}

define <8 x i16> @long_signed(<8 x i8> %a, <8 x i8> %b) {
  %d = call <8 x i8> @llvm.arm.neon.vabds(<8 x i8> %a, <8 x i8> %b)
  %r = zext <8 x i8> %d to <8 x i16>
  ret <8 x i16> %r
}

define <8 x i16> @accumulate_long_signed(<8 x i16> %sum, <8 x i8> %a, <8 x i8> %b) {
  %d = call <8 x i8> @llvm.arm.neon.vabds(<8 x i8> %a, <8 x i8> %b)
  %w = zext <8 x i8> %d to <8 x i16>
  %r = add <8 x i16> %sum, %w
  ret <8 x i16> %r
}

define <16 x i16> @halves_signed(<16 x i8> %a, <16 x i8> %b) {
  %d = call <16 x i8> @llvm.arm.neon.vabds(<16 x i8> %a, <16 x i8> %b)
  %r = zext <16 x i8> %d to <16 x i16>
  ret <16 x i16> %r
}

define <16 x i16> @accumulate_halves_signed(<16 x i16> %sum, <16 x i8> %a, <16 x i8> %b) {
  %d = call <16 x i8> @llvm.arm.neon.vabds(<16 x i8> %a, <16 x i8> %b)
  %w = zext <16 x i8> %d to <16 x i16>
  %r = add <16 x i16> %sum, %w
  ret <16 x i16> %r
}

define <4 x i32> @widened_signed(<4 x i16> %a, <4 x i16> %b) {
  %x = sext <4 x i16> %a to <4 x i32>
  %y = sext <4 x i16> %b to <4 x i32>
  %s = sub nsw <4 x i32> %x, %y
  %r = call <4 x i32> @llvm.abs(<4 x i32> %s, i1 true)
  ret <4 x i32> %r
}

define <8 x i8> @truncated_signed(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i32>
  %y = sext <8 x i8> %b to <8 x i32>
  %s = sub nsw <8 x i32> %x, %y
  %d = call <8 x i32> @llvm.abs(<8 x i32> %s, i1 true)
  %r = trunc <8 x i32> %d to <8 x i8>
  ret <8 x i8> %r
}

define <8 x i16> @shortened_signed(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i32>
  %y = sext <8 x i8> %b to <8 x i32>
  %s = sub nsw <8 x i32> %x, %y
  %d = call <8 x i32> @llvm.abs(<8 x i32> %s, i1 true)
  %r = trunc <8 x i32> %d to <8 x i16>
  ret <8 x i16> %r
}

define <8 x i8> @by_sgt(<8 x i8> %a, <8 x i8> %b) {
  %c = icmp sgt <8 x i8> %a, %b
  %up = sub <8 x i8> %a, %b
  %down = sub <8 x i8> %b, %a
  %r = select <8 x i1> %c, <8 x i8> %up, <8 x i8> %down
  ret <8 x i8> %r
}

define <8 x i16> @widened_by_sgt(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i16>
  %y = sext <8 x i8> %b to <8 x i16>
  %c = icmp sgt <8 x i8> %a, %b
  %up = sub <8 x i16> %x, %y
  %down = sub <8 x i16> %y, %x
  %r = select <8 x i1> %c, <8 x i16> %up, <8 x i16> %down
  ret <8 x i16> %r
}

define <8 x i16> @widened_by_sge(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i16>
  %y = sext <8 x i8> %b to <8 x i16>
  %c = icmp sge <8 x i8> %a, %b
  %up = sub <8 x i16> %x, %y
  %down = sub <8 x i16> %y, %x
  %r = select <8 x i1> %c, <8 x i16> %up, <8 x i16> %down
  ret <8 x i16> %r
}

define <8 x i16> @widened_by_slt(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i16>
  %y = sext <8 x i8> %b to <8 x i16>
  %c = icmp slt <8 x i8> %a, %b
  %up = sub <8 x i16> %x, %y
  %down = sub <8 x i16> %y, %x
  %r = select <8 x i1> %c, <8 x i16> %down, <8 x i16> %up
  ret <8 x i16> %r
}

define <8 x i8> @by_sle(<8 x i8> %a, <8 x i8> %b) {
  %c = icmp sle <8 x i8> %a, %b
  %up = sub <8 x i8> %a, %b
  %down = sub <8 x i8> %b, %a
  %r = select <8 x i1> %c, <8 x i8> %down, <8 x i8> %up
  ret <8 x i8> %r
}

define <8 x i16> @widened_by_sle(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i16>
  %y = sext <8 x i8> %b to <8 x i16>
  %c = icmp sle <8 x i8> %a, %b
  %up = sub <8 x i16> %x, %y
  %down = sub <8 x i16> %y, %x
  %r = select <8 x i1> %c, <8 x i16> %down, <8 x i16> %up
  ret <8 x i16> %r
}

define <4 x i16> @accumulate_unsigned_double(<4 x i16> %sum, <4 x i16> %a, <4 x i16> %b) {
  %d = call <4 x i16> @llvm.arm.neon.vabdu(<4 x i16> %a, <4 x i16> %b)
  %r = add <4 x i16> %sum, %d
  ret <4 x i16> %r
}

define <8 x i16> @accumulate_unsigned_quad(<8 x i16> %sum, <8 x i16> %a, <8 x i16> %b) {
  %d = call <8 x i16> @llvm.arm.neon.vabdu(<8 x i16> %a, <8 x i16> %b)
  %r = add <8 x i16> %sum, %d
  ret <8 x i16> %r
}

define <8 x i16> @long_unsigned(<8 x i8> %a, <8 x i8> %b) {
  %d = call <8 x i8> @llvm.arm.neon.vabdu(<8 x i8> %a, <8 x i8> %b)
  %r = zext <8 x i8> %d to <8 x i16>
  ret <8 x i16> %r
}

define <8 x i16> @accumulate_long_unsigned(<8 x i16> %sum, <8 x i8> %a, <8 x i8> %b) {
  %d = call <8 x i8> @llvm.arm.neon.vabdu(<8 x i8> %a, <8 x i8> %b)
  %w = zext <8 x i8> %d to <8 x i16>
  %r = add <8 x i16> %sum, %w
  ret <8 x i16> %r
}

define <16 x i16> @halves_unsigned(<16 x i8> %a, <16 x i8> %b) {
  %d = call <16 x i8> @llvm.arm.neon.vabdu(<16 x i8> %a, <16 x i8> %b)
  %r = zext <16 x i8> %d to <16 x i16>
  ret <16 x i16> %r
}

define <16 x i16> @accumulate_halves_unsigned(<16 x i16> %sum, <16 x i8> %a, <16 x i8> %b) {
  %d = call <16 x i8> @llvm.arm.neon.vabdu(<16 x i8> %a, <16 x i8> %b)
  %w = zext <16 x i8> %d to <16 x i16>
  %r = add <16 x i16> %sum, %w
  ret <16 x i16> %r
}

define <4 x i32> @widened_unsigned(<4 x i16> %a, <4 x i16> %b) {
  %x = zext <4 x i16> %a to <4 x i32>
  %y = zext <4 x i16> %b to <4 x i32>
  %s = sub nsw <4 x i32> %x, %y
  %r = call <4 x i32> @llvm.abs(<4 x i32> %s, i1 true)
  ret <4 x i32> %r
}

define <8 x i8> @truncated_unsigned(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i32>
  %y = zext <8 x i8> %b to <8 x i32>
  %s = sub nsw <8 x i32> %x, %y
  %d = call <8 x i32> @llvm.abs(<8 x i32> %s, i1 true)
  %r = trunc <8 x i32> %d to <8 x i8>
  ret <8 x i8> %r
}

define <8 x i16> @shortened_unsigned(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i32>
  %y = zext <8 x i8> %b to <8 x i32>
  %s = sub nsw <8 x i32> %x, %y
  %d = call <8 x i32> @llvm.abs(<8 x i32> %s, i1 true)
  %r = trunc <8 x i32> %d to <8 x i16>
  ret <8 x i16> %r
}

define <8 x i8> @by_ugt(<8 x i8> %a, <8 x i8> %b) {
  %c = icmp ugt <8 x i8> %a, %b
  %up = sub <8 x i8> %a, %b
  %down = sub <8 x i8> %b, %a
  %r = select <8 x i1> %c, <8 x i8> %up, <8 x i8> %down
  ret <8 x i8> %r
}

define <8 x i16> @widened_by_ugt(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %c = icmp ugt <8 x i8> %a, %b
  %up = sub <8 x i16> %x, %y
  %down = sub <8 x i16> %y, %x
  %r = select <8 x i1> %c, <8 x i16> %up, <8 x i16> %down
  ret <8 x i16> %r
}

define <8 x i16> @widened_by_uge(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %c = icmp uge <8 x i8> %a, %b
  %up = sub <8 x i16> %x, %y
  %down = sub <8 x i16> %y, %x
  %r = select <8 x i1> %c, <8 x i16> %up, <8 x i16> %down
  ret <8 x i16> %r
}

define <8 x i16> @widened_by_ult(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %c = icmp ult <8 x i8> %a, %b
  %up = sub <8 x i16> %x, %y
  %down = sub <8 x i16> %y, %x
  %r = select <8 x i1> %c, <8 x i16> %down, <8 x i16> %up
  ret <8 x i16> %r
}

define <8 x i8> @by_ule(<8 x i8> %a, <8 x i8> %b) {
  %c = icmp ule <8 x i8> %a, %b
  %up = sub <8 x i8> %a, %b
  %down = sub <8 x i8> %b, %a
  %r = select <8 x i1> %c, <8 x i8> %down, <8 x i8> %up
  ret <8 x i8> %r
}

define <8 x i16> @widened_by_ule(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %c = icmp ule <8 x i8> %a, %b
  %up = sub <8 x i16> %x, %y
  %down = sub <8 x i16> %y, %x
  %r = select <8 x i1> %c, <8 x i16> %down, <8 x i16> %up
  ret <8 x i16> %r
}

define <4 x i16> @exact(<4 x i16> %a, <4 x i16> %b) {
  %s = sub nsw <4 x i16> %a, %b
  %r = call <4 x i16> @llvm.abs(<4 x i16> %s, i1 false)
  ret <4 x i16> %r
}

define <4 x i16> @may_wrap(<4 x i16> %a, <4 x i16> %b) {
  %s = sub <4 x i16> %a, %b
  %r = call <4 x i16> @llvm.abs(<4 x i16> %s, i1 false)
  ret <4 x i16> %r
}

define <8 x i8> @saturated(<8 x i8> %a, <8 x i8> %b) {
  %up = call <8 x i8> @llvm.usub.sat(<8 x i8> %a, <8 x i8> %b)
  %down = call <8 x i8> @llvm.usub.sat(<8 x i8> %b, <8 x i8> %a)
  %r = or <8 x i8> %up, %down
  ret <8 x i8> %r
}
