// RUN: quant-opt %s --pack-weights --split-input-file --verify-diagnostics

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{has no plan; run --select-kernels first}}
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:-30>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "cascadelake", kernels = "avx512vnni"> {
  %w = qgraph.constant dense<100> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{'vpdpbusd' cannot take weights from 130 to 130 with an offset of 0}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpdpbusd", pixels = 1, vectors = 1, band_rows = 1> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "cascadelake", kernels = "avx512vnni"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{'vpdpwssd' cannot take weights from 3 to 3 with an offset of 1}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpdpwssd", pixels = 1, vectors = 1, band_rows = 1, weight_offset = 1> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "aarch64-unknown-linux-gnu", cpu = "cortex-a72", kernels = "neon"> {
  %w = qgraph.constant dense<-128> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{'smlal' cannot take weights from -128 to -128}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "smlal", pixels = 1, vectors = 1, band_rows = 1> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:-30>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<100> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{narrow_weights needs weights that fit bytes}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 1, narrow_weights = true> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!x = tensor<64x!quant.uniform<i8:f32, 0.5>>
!y = tensor<64x!quant.uniform<i8:f32, 0.5>>
qexec.program version 1 @main(!x) -> !y target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{linear_offset is 0; expected}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.elementwise<linear_offset = 0> {
  ^bb0(%x: !x):
    %r = qgraph.add %x, %x rescale <two_step, f64> : (!x, !x) -> !y
    qexec.yield %r : !y
  }
}

// -----

!x = tensor<64x!quant.uniform<i8:f32, 0.5>>
!y = tensor<64x!quant.uniform<i8:f32, 1.0>>
qexec.program version 1 @main(!x) -> !y target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{no linear form gives all its results}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.elementwise<linear_offset = 0> {
  ^bb0(%x: !x):
    %r = qgraph.add %x, %x rescale <two_step, f64> : (!x, !x) -> !y
    qexec.yield %r : !y
  }
}
