; For Helium, LLVM 22 folds this product into the conversion, and takes a register
; for its count of fraction bits. `computeFloatsByLane` stays even when that is fixed, as
; the vector unit flushes subnormals.
;
; RUN: llc -mtriple=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 %s -o - | FileCheck %s
; CHECK: vcvt.f32.s32 q{{[0-7]}}, q{{[0-7]}}, r

define <16 x float> @quarter(<16 x i32> %x) {
  %raised = add <16 x i32> %x, splat (i32 2)
  %real = sitofp <16 x i32> %raised to <16 x float>
  %y = fmul <16 x float> %real, splat (float 0.25)
  ret <16 x float> %y
}
