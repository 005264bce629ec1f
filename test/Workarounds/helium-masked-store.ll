; For Helium, LLVM 22 makes a masked store of this, and cannot emit it unaligned. Once
; this test fails, `keepStoresWhole` can go.
;
; RUN: not --crash llc -mtriple=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 %s -o - 2>&1 | FileCheck %s
; CHECK: Cannot select: {{.*}} masked_store

define void @clamp(ptr %p, <4 x i32> %c) {
  %x = load <4 x i32>, ptr %p, align 1
  %less = icmp slt <4 x i32> %c, zeroinitializer
  %y = select <4 x i1> %less, <4 x i32> %c, <4 x i32> %x
  store <4 x i32> %y, ptr %p, align 1
  ret void
}
