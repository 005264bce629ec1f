// A 1x1 convolution keeps the multiplier busy, by llvm-mca's models of the cores.

// DEFINE: %{cpu} =
// DEFINE: %{measure} = quant-compile %s --target=aarch64-linux-gnu --cpu=%{cpu} --emit=asm | \
// DEFINE:   %python %S/Inputs/inner_loop.py %{cpu}

// REDEFINE: %{cpu} = neoverse-v1
// RUN: %{measure} smmla 4 80
// REDEFINE: %{cpu} = cortex-a72
// RUN: %{measure} 'smull|smlal2' 1 70

// On a Cortex-M4 half of the instructions multiply, so this leaves no room for stalls.
// REDEFINE: %{cpu} = cortex-m4
// RUN: quant-compile %s --cpu=%{cpu} --emit=asm | %python %S/Inputs/inner_loop.py %{cpu} smlad 1 45
// A Cortex-M55 takes two cycles for a vector. This loop is the whole tile, with its epilogue.
// REDEFINE: %{cpu} = cortex-m55
// RUN: quant-compile %s --cpu=%{cpu} --emit=asm | %python %S/Inputs/inner_loop.py %{cpu} vmlava.s8 0.5 65

!image = tensor<1x28x28x128x!quant.uniform<i8:f32, 0.5:-3>>
!filter = tensor<128x1x1x128x!quant.uniform<i8:f32, 0.01>>
func.func @main(%x: !image) -> !image {
  %w = qgraph.constant dense<30> : tensor<128x1x1x128xi8> as !filter
  %0 = qgraph.conv2d %x, %w rescale <two_step, f64> : (!image, !filter) -> !image
  return %0 : !image
}
