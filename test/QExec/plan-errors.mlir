// RUN: quant-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{unknown CPU 'z80'}}
qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> target <triple = "x86_64-unknown-linux-gnu", cpu = "z80", kernels = "avx2"> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
}

// -----

// expected-error @+1 {{the CPU 'haswell' has no kernels named 'avx512'; expected 'avx2' or 'portable'}}
qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx512"> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{a tile of 4 pixels by 4 vectors does not fit 'vpmaddwd' in the 16 registers of avx2}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 4, vectors = 4, band_rows = 1> {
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
  // expected-error @+1 {{a tile of 14 pixels by 2 vectors does not fit 'vpdpbusd' in the 32 registers}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpdpbusd", pixels = 14, vectors = 2, band_rows = 2, weight_offset = 1> {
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
    target <triple = "aarch64-unknown-linux-gnu", cpu = "neoverse-v1", kernels = "i8mm"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{a tile of 3 pixels by 2 vectors does not fit 'smmla'}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "smmla", pixels = 3, vectors = 2, band_rows = 1> {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{the microkernel is 'vpdpbusd'; expected 'vpmaddubsw' or 'vpmaddwd'}}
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{pixels is 9; expected 1 to 8}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 9, vectors = 1, band_rows = 1> {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{vectors is 5; expected 1 to 4}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 5, band_rows = 1> {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{band_rows is 9; expected 1 to 8}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 9> {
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
  // expected-error @+1 {{narrow_weights needs a product of words}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpdpbusd", pixels = 1, vectors = 1, band_rows = 1, narrow_weights = true> {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  %s = qexec.buffer workspace bytes 1984
  // expected-error @+1 {{needs 3968 bytes of scratch, but %s has 1984}}
  qexec.dispatch ins(%in) outs(%out) scratch(%s) parts 2 plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 1> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x1x1x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x1x1x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{it is no plain 8-bit 3x3 convolution with constant weights}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.winograd<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 2> {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{band_rows is 1; expected 2 to 8}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.winograd<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 1> {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{it is no depthwise convolution with constant weights}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.depthwise<microkernel = "vpmaddwd", pixels = 1, vectors = 1> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<1x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<1x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{phases is 3; expected 1 to 2}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.depthwise<microkernel = "vpmaddwd", pixels = 1, vectors = 1, phases = 3> {
  ^bb0(%x: !image):
    %r = qgraph.depthwise_conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{it is no plain matmul of 8 bits or floats}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.product<microkernel = "vpmaddwd", rows = 1> {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{the plan does not suit this conv2d: it has no such vector kernel}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.vector {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{it is no two-step arithmetic on 8 bits}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.elementwise<> {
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
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{has 2 parts, but conv2d_loops cannot be divided}}
  qexec.dispatch ins(%in) outs(%out) parts 2 plan #qexec.loops {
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
  // expected-error @+1 {{it is no convolution with constant weights}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 1> {
  ^bb0(%x: !x):
    %r = qgraph.mul %x, %x rescale <two_step, f64> : (!x, !x) -> !y
    qexec.yield %r : !y
  }
}

// -----

!x = tensor<64x!quant.uniform<i8:f32, 0.5>>
!y = tensor<64x!quant.uniform<i8:f32, 0.5>>
qexec.program version 1 @main(!x) -> !y target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{it has no linear form}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.elementwise<linear_offset = 0> {
  ^bb0(%x: !x):
    %r = qgraph.mul %x, %x rescale <two_step, f64> : (!x, !x) -> !y
    qexec.yield %r : !y
  }
}

// -----

!x = tensor<64x!quant.uniform<i8:f32, 0.5>>
!y = tensor<64x!quant.uniform<i8:f32, 0.5>>
qexec.program version 1 @main(!x) -> !y target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{it has no constant for each channel}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.elementwise<repeat_constant = true> {
  ^bb0(%x: !x):
    %r = qgraph.mul %x, %x rescale <two_step, f64> : (!x, !x) -> !y
    qexec.yield %r : !y
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{copies, or reads an empty tensor, and so must run as loops}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.vector {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{it is no 8-bit 1x1 convolution with constant weights and even numbers of channels}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.strassen<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 2> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<1x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<1x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{strip_pixels is 9; expected 0 to 8}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.depthwise<microkernel = "vpmaddwd", pixels = 1, vectors = 1, strip_pixels = 9> {
  ^bb0(%x: !image):
    %r = qgraph.depthwise_conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<1x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<1x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{strip_channels must be whole tiles}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.depthwise<microkernel = "vpmaddwd", pixels = 1, vectors = 1, strip_channels = 4> {
  ^bb0(%x: !image):
    %r = qgraph.depthwise_conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{float_scale is for a two-step product or requantize on x86}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 1, float_scale = true> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <float, f32> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!image = tensor<1x8x8x32x!quant.uniform<i8:f32, 0.5:-3>>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "thumbv7em-unknown-none-eabi", cpu = "cortex-m4", kernels = "dsp"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{'smlad' needs narrow_weights}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "smlad", pixels = 1, vectors = 1, band_rows = 1> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}

// -----

!image = tensor<1x8x8x32x!quant.uniform<i8:f32, 0.5:-3>>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @main(!image) -> !image
    target <triple = "thumbv7em-unknown-none-eabi", cpu = "cortex-m4", kernels = "dsp"> {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  // expected-error @+1 {{unroll is 2; expected 1 to 1}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "bytes", pixels = 1, vectors = 1, band_rows = 1, unroll = 2> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}
