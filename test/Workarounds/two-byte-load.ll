; For AArch64, LLVM 22 widens this load lane by lane and narrows it again. Once this
; test fails, `KernelBuilder::loadScalar` needs no case for 16 bits.
;
; RUN: llc -mtriple=aarch64 %s -o - | grep ushll

define <8 x i16> @splat(ptr %from) {
  %bytes = load <2 x i8>, ptr %from, align 1
  %word = bitcast <2 x i8> %bytes to <1 x i16>
  %scalar = extractelement <1 x i16> %word, i64 0
  %first = insertelement <8 x i16> poison, i16 %scalar, i64 0
  %y = shufflevector <8 x i16> %first, <8 x i16> poison, <8 x i32> zeroinitializer
  ret <8 x i16> %y
}
