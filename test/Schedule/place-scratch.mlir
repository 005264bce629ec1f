// RUN: quant-opt %s --place-scratch | FileCheck %s

// A softmax of one row needs 192 bytes.
// CHECK-LABEL: @takes_the_lowest_gap({{.*}} workspace 512
// CHECK: %scratch0 = qexec.buffer workspace bytes 192 at 128
// CHECK: %scratch1 = qexec.buffer workspace bytes 192 at 320
// CHECK: %scratch2 = qexec.buffer workspace bytes 192 at 0
qexec.program version 1 @takes_the_lowest_gap(tensor<16xf32>) -> tensor<16xf32> workspace 320 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 64 at 64
  %b = qexec.buffer workspace bytes 64 at 256
  qexec.dispatch ins(%in) outs(%a) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    %r = qgraph.softmax %x beta 1.0 : (tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %r : tensor<16xf32>
  }
  qexec.dispatch ins(%a) outs(%b) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    %r = qgraph.softmax %x beta 1.0 : (tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %r : tensor<16xf32>
  }
  qexec.dispatch ins(%b) outs(%out) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    %r = qgraph.softmax %x beta 1.0 : (tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %r : tensor<16xf32>
  }
}

// CHECK-LABEL: @puts_the_status_last({{.*}} workspace 65
// CHECK: %status = qexec.buffer workspace bytes 1 at 64
// CHECK-COUNT-2: status(%status)
qexec.program version 1 @puts_the_status_last(tensor<i1>) -> () workspace 0 {
  %in = qexec.buffer input 0 bytes 1
  qexec.dispatch ins(%in) plan #qexec.loops {
  ^bb0(%x: tensor<i1>):
    qgraph.check_range %x : (tensor<i1>) -> ()
  }
  qexec.dispatch ins(%in) plan #qexec.loops {
  ^bb0(%x: tensor<i1>):
    qgraph.check_range %x : (tensor<i1>) -> ()
  }
}

// Each part needs 1,984 bytes.
// CHECK-LABEL: @keeps_the_parts_that_fit(
// CHECK: %scratch0 = qexec.buffer workspace bytes 5952 at 0
// CHECK: scratch(%scratch0) parts 3
!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x8x8x32x!q>
!filter = tensor<32x3x3x32x!quant.uniform<i8:f32, 0.01:0>>
qexec.program version 1 @keeps_the_parts_that_fit(!image) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> workspace 0 budget 7000 {
  %w = qgraph.constant dense<3> : tensor<32x3x3x32xi8> as !filter
  %in = qexec.buffer input 0 bytes 2048
  %out = qexec.buffer output 0 bytes 2048
  qexec.dispatch ins(%in) outs(%out) parts 8 plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 1> {
  ^bb0(%x: !image):
    %r = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %r : !image
  }
}
