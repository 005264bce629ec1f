; For Helium, LLVM 22 aborts on this. Once this test fails, `widenHalf` in
; LinearAdd.cpp can interleave for every target.
;
; RUN: not --crash llc -mtriple=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 %s -o - 2>&1 | FileCheck %s
; CHECK: Do not know how to promote this operator's operand

define <8 x i32> @widen(<16 x i8> %x) {
  %spread = shufflevector <16 x i8> %x, <16 x i8> zeroinitializer, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
  %words = bitcast <16 x i8> %spread to <8 x i16>
  %y = zext <8 x i16> %words to <8 x i32>
  ret <8 x i32> %y
}
