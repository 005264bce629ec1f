// LLVM 22 hangs on this tile's 8-byte stores, unless a fence hides their shuffle.
// RUN: timeout 60 quant-compile %s --target=x86_64-linux-gnu --cpu=skylake-avx512 --emit=asm | grep vpackuswb

!q = !quant.uniform<u8:f32, 0.5:164>
func.func @main(%x: tensor<25x29x!q>) -> tensor<25x8x!q> {
  %w = qgraph.constant dense<3> : tensor<8x29xui8> as tensor<8x29x!q>
  %y = qgraph.matmul %x, %w transpose_weights clamp [155, 173] rescale <float, f32>
      : (tensor<25x29x!q>, tensor<8x29x!q>) -> tensor<25x8x!q>
  return %y : tensor<25x8x!q>
}
