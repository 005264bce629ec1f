; LLVM 22 crashes on the loop instructions of this kernel. Once this test fails, try the
; sweeps without `withholdLoopInstructions`.
;
; RUN: split-file %s %t
; RUN: quant-compile %t/attention.mlir --cpu=cortex-m55 --emit=llvm | grep -v "asm sideeffect" > %t/attention.ll
; RUN: not --crash llc %t/attention.ll -o - 2>&1 | FileCheck %s
; CHECK: Running pass 'ARM Low Overhead Loops pass'

;--- attention.mlir
func.func @main(%q: tensor<1x4x1x13xf32>, %k: tensor<1x2x5x13xf32>, %v: tensor<1x2x5x1xf32>,
                %m: tensor<1x5xf32>) -> tensor<*xf32> {
  %y = qgraph.attention %q, %k, %v mask %m scale 0.1 heads_last [false, false, false, false]
      : (tensor<1x4x1x13xf32>, tensor<1x2x5x13xf32>, tensor<1x2x5x1xf32>, tensor<1x5xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
