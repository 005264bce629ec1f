; Without an FPU, LLVM 22 calls a function of C23 that few C libraries have. Once this
; test fails, `expandExtremes` can go.
;
; RUN: llc -mtriple=thumbv6m-none-eabi %s -o - | grep fmaximumf

define float @larger(float %a, float %b) {
  %y = call float @llvm.maximum.f32(float %a, float %b)
  ret float %y
}
