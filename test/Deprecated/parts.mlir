// A layer that is worth dividing with the word product is too short for it with
// the byte product.

// RUN: quant-opt %s --lower-to-vector="triple=x86_64-linux-gnu cpu=skylake-avx512" | FileCheck %s --check-prefix=WORDS
// RUN: quant-opt %s --lower-to-vector="triple=x86_64-linux-gnu cpu=cascadelake" | FileCheck %s --check-prefix=BYTES
// WORDS: qgraph.max_parts = array<i64: 2>
// BYTES: qgraph.max_parts = array<i64: 1>

!image = tensor<1x25x5x64x!quant.uniform<i8:f32, 0.5:-3>>
!filter = tensor<64x1x1x64x!quant.uniform<i8:f32, 0.01>>
func.func @main(%x: !image) -> !image {
  %w = qgraph.constant dense<3> : tensor<64x1x1x64xi8> as !filter
  %0 = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
  return %0 : !image
}
