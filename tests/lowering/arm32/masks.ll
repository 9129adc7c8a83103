; The casts and tests of masks, which early expansions turn into what works on one register at a time.

; fires: mask_bits[other]
define i4 @bits_of_two(<4 x i32> %a, <4 x i32> %b) {
  %less = icmp slt <4 x i32> %a, %b
  %odd = trunc <4 x i32> %a to <4 x i1>
  %both = and <4 x i1> %less, %odd
  %bits = bitcast <4 x i1> %both to i4
  ret i4 %bits
}

; fires: mask_test[other][0], merge_halves[0]
define i1 @any(<4 x i32> %a, <4 x i32> %b) {
  %less = icmp slt <4 x i32> %a, %b
  %zero = icmp eq <4 x i32> %a, zeroinitializer
  %either = or <4 x i1> %less, %zero
  %bits = bitcast <4 x i1> %either to i4
  %r = icmp ne i4 %bits, 0
  ret i1 %r
}

; fires: mask_test[other][-1], merge_halves[-1]
define i1 @all(<16 x i8> %a, <16 x i8> %b) {
  %less = icmp ult <16 x i8> %a, %b
  %zero = icmp eq <16 x i8> %a, zeroinitializer
  %either = or <16 x i1> %less, %zero
  %bits = bitcast <16 x i1> %either to i16
  %r = icmp eq i16 %bits, -1
  ret i1 %r
}

; fires: mask_as_number, extend_first[uitofp]
define <4 x float> @counted(<4 x i16> %a, <4 x i16> %b) {
  %same = icmp eq <4 x i16> %a, %b
  %one = zext <4 x i1> %same to <4 x i16>
  %r = uitofp <4 x i16> %one to <4 x float>
  ret <4 x float> %r
}
