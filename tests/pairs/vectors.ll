; refuted: A lane that the shuffle drops would divide by poison.
define <2 x i8> @src_shuffle_divisor_wrong(<2 x i8> %x, <2 x i8> %y) {
  %d = udiv <2 x i8> %x, %y
  %r = shufflevector <2 x i8> %d, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_shuffle_divisor_wrong(<2 x i8> %x, <2 x i8> %y) {
  %a = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
  %b = shufflevector <2 x i8> %y, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
  %r = udiv <2 x i8> %a, %b
  ret <2 x i8> %r
}

; proved: The lane is repeated.
define <2 x i8> @src_shuffle_divisor_right(<2 x i8> %x, <2 x i8> %y) {
  %d = udiv <2 x i8> %x, %y
  %r = shufflevector <2 x i8> %d, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_shuffle_divisor_right(<2 x i8> %x, <2 x i8> %y) {
  %a = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
  %b = shufflevector <2 x i8> %y, <2 x i8> poison, <2 x i32> <i32 1, i32 1>
  %r = udiv <2 x i8> %a, %b
  ret <2 x i8> %r
}

; refuted: A poison lane spreads over the whole integer.
define i16 @src_bitcast_poison_wrong(<2 x i16> %v) {
  %r = extractelement <2 x i16> %v, i32 0
  ret i16 %r
}
define i16 @tgt_bitcast_poison_wrong(<2 x i16> %v) {
  %w = bitcast <2 x i16> %v to i32
  %r = trunc i32 %w to i16
  ret i16 %r
}

; proved: Frozen.
define i16 @src_bitcast_poison_right(<2 x i16> %v) {
  %r = extractelement <2 x i16> %v, i32 0
  ret i16 %r
}
define i16 @tgt_bitcast_poison_right(<2 x i16> %v) {
  %f = freeze <2 x i16> %v
  %w = bitcast <2 x i16> %f to i32
  %r = trunc i32 %w to i16
  ret i16 %r
}

; refuted: The two indexes may be equal.
define <4 x i8> @src_insert_order_wrong(<4 x i8> %v, i8 %a, i8 %b, i2 %i) {
  %s = insertelement <4 x i8> %v, i8 %a, i2 %i
  %r = insertelement <4 x i8> %s, i8 %b, i32 1
  ret <4 x i8> %r
}
define <4 x i8> @tgt_insert_order_wrong(<4 x i8> %v, i8 %a, i8 %b, i2 %i) {
  %s = insertelement <4 x i8> %v, i8 %b, i32 1
  %r = insertelement <4 x i8> %s, i8 %a, i2 %i
  ret <4 x i8> %r
}

; proved: The second of two writes to a lane wins.
define <4 x i8> @src_insert_order_right(<4 x i8> %v, i8 %a, i8 %b, i2 %i) {
  %s = insertelement <4 x i8> %v, i8 %a, i2 %i
  %r = insertelement <4 x i8> %s, i8 %b, i2 %i
  ret <4 x i8> %r
}
define <4 x i8> @tgt_insert_order_right(<4 x i8> %v, i8 %a, i8 %b, i2 %i) {
  %r = insertelement <4 x i8> %v, i8 %b, i2 %i
  ret <4 x i8> %r
}

; refuted: An index out of range gives a poison divisor.
define i8 @src_extract_division_wrong(<3 x i8> %x, i64 %i) {
  %d = urem <3 x i8> %x, <i8 3, i8 5, i8 7>
  %r = extractelement <3 x i8> %d, i64 %i
  ret i8 %r
}
define i8 @tgt_extract_division_wrong(<3 x i8> %x, i64 %i) {
  %a = extractelement <3 x i8> %x, i64 %i
  %b = extractelement <3 x i8> <i8 3, i8 5, i8 7>, i64 %i
  %r = urem i8 %a, %b
  ret i8 %r
}

; proved: The divisor is the same in all lanes.
define i8 @src_extract_division_right(<3 x i8> %x, i64 %i) {
  %d = urem <3 x i8> %x, splat (i8 3)
  %r = extractelement <3 x i8> %d, i64 %i
  ret i8 %r
}
define i8 @tgt_extract_division_right(<3 x i8> %x, i64 %i) {
  %a = extractelement <3 x i8> %x, i64 %i
  %r = urem i8 %a, 3
  ret i8 %r
}

; refuted: An undef condition takes one of the arms, and is not poison.
define <3 x float> @src_select_shuffle_wrong(<3 x float> %a, <3 x float> %b) {
  %r = select <3 x i1> <i1 true, i1 undef, i1 false>, <3 x float> %a, <3 x float> %b
  ret <3 x float> %r
}
define <3 x float> @tgt_select_shuffle_wrong(<3 x float> %a, <3 x float> %b) {
  %r = shufflevector <3 x float> %a, <3 x float> %b, <3 x i32> <i32 0, i32 poison, i32 5>
  ret <3 x float> %r
}

; proved: One arm.
define <3 x float> @src_select_shuffle_right(<3 x float> %a, <3 x float> %b) {
  %r = select <3 x i1> <i1 true, i1 undef, i1 false>, <3 x float> %a, <3 x float> %b
  ret <3 x float> %r
}
define <3 x float> @tgt_select_shuffle_right(<3 x float> %a, <3 x float> %b) {
  %r = shufflevector <3 x float> %a, <3 x float> %b, <3 x i32> <i32 0, i32 4, i32 5>
  ret <3 x float> %r
}

; refuted: The sum of bits is their parity.
define i1 @src_reduce_bits_wrong(<8 x i1> %v) {
  %r = call i1 @llvm.vector.reduce.add.v8i1(<8 x i1> %v)
  ret i1 %r
}
define i1 @tgt_reduce_bits_wrong(<8 x i1> %v) {
  %b = bitcast <8 x i1> %v to i8
  %r = icmp ne i8 %b, 0
  ret i1 %r
}

; proved: The parity.
define i1 @src_reduce_bits_right(<8 x i1> %v) {
  %r = call i1 @llvm.vector.reduce.add.v8i1(<8 x i1> %v)
  ret i1 %r
}
define i1 @tgt_reduce_bits_right(<8 x i1> %v) {
  %b = bitcast <8 x i1> %v to i8
  %c = call i8 @llvm.ctpop.i8(i8 %b)
  %r = trunc i8 %c to i1
  ret i1 %r
}

; refuted: A sum of floats goes from the first lane to the last.
define half @src_reduce_order_wrong(half %s, <2 x half> %v) {
  %r = call half @llvm.vector.reduce.fadd.v2f16(half %s, <2 x half> %v)
  ret half %r
}
define half @tgt_reduce_order_wrong(half %s, <2 x half> %v) {
  %w = call <2 x half> @llvm.vector.reverse.v2f16(<2 x half> %v)
  %r = call half @llvm.vector.reduce.fadd.v2f16(half %s, <2 x half> %w)
  ret half %r
}

; proved: In that order.
define half @src_reduce_order_right(half %s, <2 x half> %v) {
  %r = call half @llvm.vector.reduce.fadd.v2f16(half %s, <2 x half> %v)
  ret half %r
}
define half @tgt_reduce_order_right(half %s, <2 x half> %v) {
  %a = extractelement <2 x half> %v, i32 0
  %b = extractelement <2 x half> %v, i32 1
  %t = fadd half %s, %a
  %r = fadd half %t, %b
  ret half %r
}

; refuted: Reversing pairs of bytes is not swapping bytes.
define i32 @src_reverse_bytes_wrong(<4 x i8> %v) {
  %s = shufflevector <4 x i8> %v, <4 x i8> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}
define i32 @tgt_reverse_bytes_wrong(<4 x i8> %v) {
  %w = bitcast <4 x i8> %v to i32
  %r = call i32 @llvm.bswap.i32(i32 %w)
  ret i32 %r
}

; proved: It is a rotation.
define i32 @src_reverse_bytes_right(<4 x i8> %v) {
  %s = shufflevector <4 x i8> %v, <4 x i8> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}
define i32 @tgt_reverse_bytes_right(<4 x i8> %v) {
  %w = bitcast <4 x i8> %v to i32
  %r = call i32 @llvm.fshl.i32(i32 %w, i32 %w, i32 16)
  ret i32 %r
}

; refuted: One condition for all lanes is not the first of a vector.
define <2 x i32> @src_scalar_condition_wrong(<2 x i1> %c, <2 x i32> %a, <2 x i32> %b) {
  %r = select <2 x i1> %c, <2 x i32> %a, <2 x i32> %b
  ret <2 x i32> %r
}
define <2 x i32> @tgt_scalar_condition_wrong(<2 x i1> %c, <2 x i32> %a, <2 x i32> %b) {
  %f = extractelement <2 x i1> %c, i32 0
  %r = select i1 %f, <2 x i32> %a, <2 x i32> %b
  ret <2 x i32> %r
}

; proved: Unless that is a splat.
define <2 x i32> @src_scalar_condition_right(<2 x i1> %c, <2 x i32> %a, <2 x i32> %b) {
  %s = shufflevector <2 x i1> %c, <2 x i1> poison, <2 x i32> zeroinitializer
  %r = select <2 x i1> %s, <2 x i32> %a, <2 x i32> %b
  ret <2 x i32> %r
}
define <2 x i32> @tgt_scalar_condition_right(<2 x i1> %c, <2 x i32> %a, <2 x i32> %b) {
  %f = extractelement <2 x i1> %c, i32 0
  %r = select i1 %f, <2 x i32> %a, <2 x i32> %b
  ret <2 x i32> %r
}

; refuted: The part starts at another lane.
define <2 x i8> @src_subvector_wrong(<4 x i8> %v) {
  %r = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %v, i64 2)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_subvector_wrong(<4 x i8> %v) {
  %r = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  ret <2 x i8> %r
}

; proved: The upper half.
define <2 x i8> @src_subvector_right(<4 x i8> %v) {
  %r = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %v, i64 2)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_subvector_right(<4 x i8> %v) {
  %r = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 2, i32 3>
  ret <2 x i8> %r
}

; refuted: The inner array is rebuilt in the wrong order.
define { i8, [2 x i16] } @src_nested_members_wrong({ i8, [2 x i16] } %s) {
  %a = extractvalue { i8, [2 x i16] } %s, 1, 0
  %r = insertvalue { i8, [2 x i16] } %s, i16 %a, 1, 1
  ret { i8, [2 x i16] } %r
}
define { i8, [2 x i16] } @tgt_nested_members_wrong({ i8, [2 x i16] } %s) {
  ret { i8, [2 x i16] } %s
}

; proved: A member is put back where it was.
define { i8, [2 x i16] } @src_nested_members_right({ i8, [2 x i16] } %s) {
  %a = extractvalue { i8, [2 x i16] } %s, 1
  %r = insertvalue { i8, [2 x i16] } %s, [2 x i16] %a, 1
  ret { i8, [2 x i16] } %r
}
define { i8, [2 x i16] } @tgt_nested_members_right({ i8, [2 x i16] } %s) {
  ret { i8, [2 x i16] } %s
}
