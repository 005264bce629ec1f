; For AArch64, LLVM 22 shortens this splat, and moves the other factor's high half down
; to meet it. Once this test fails, the microkernel in Neon.cpp needs no fence.
;
; RUN: llc -mtriple=aarch64 %s -o - | grep -w ext

define <8 x i16> @multiply(i16 %pair, <16 x i8> %weights) {
  %first = insertelement <8 x i16> poison, i16 %pair, i64 0
  %splat = shufflevector <8 x i16> %first, <8 x i16> poison, <8 x i32> zeroinitializer
  %inputs = bitcast <8 x i16> %splat to <16 x i8>
  %lhs = shufflevector <16 x i8> %inputs, <16 x i8> poison, <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %rhs = shufflevector <16 x i8> %weights, <16 x i8> poison, <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %y = call <8 x i16> @llvm.aarch64.neon.smull.v8i16(<8 x i8> %lhs, <8 x i8> %rhs)
  ret <8 x i16> %y
}
