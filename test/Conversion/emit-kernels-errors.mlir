// RUN: quant-opt %s --emit-kernels --split-input-file --verify-diagnostics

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

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{%a has no offset}}
  %a = qexec.buffer workspace bytes 64
  qexec.dispatch ins(%in) outs(%a) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%a) outs(%out) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{lacks its scratch or status; run --place-scratch first}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    %r = qgraph.softmax %x beta 1.0 : (tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %r : tensor<16xf32>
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
  // expected-error @+1 {{has other tables than its plan and its weights give; run --pack-weights first}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 1> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}
