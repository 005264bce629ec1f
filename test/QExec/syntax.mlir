// RUN: quant-opt %s | quant-opt | FileCheck %s
// RUN: quant-opt %s --mlir-print-op-generic | quant-opt | FileCheck %s
// RUN: quant-opt %s --emit-bytecode | quant-opt | FileCheck %s
// RUN: quant-opt %s --canonicalize --cse | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<1x4x4x8x!q>
!filter = tensor<8x1x1x8x!quant.uniform<i8:f32, 0.01>>

// CHECK: qexec.program version 1 @main(tensor<{{.*}}> {qgraph.name = "image"}, tensor<i1>) -> tensor<{{.*}}> target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2"> workspace 833 budget 4096 {
qexec.program version 1 @main(!image {qgraph.name = "image"}, tensor<i1>) -> !image
    target <triple = "x86_64-unknown-linux-gnu", cpu = "haswell", kernels = "avx2">
    workspace 833 budget 4096 {
  %w = qgraph.constant dense<3> : tensor<8x1x1x8xi8> as !filter
  // CHECK: %image = qexec.buffer input 0 bytes 128
  %image = qexec.buffer input 0 bytes 128
  %valid = qexec.buffer input 1 bytes 1
  // CHECK: %result = qexec.buffer output 0 bytes 128
  %result = qexec.buffer output 0 bytes 128
  // CHECK: %band = qexec.buffer workspace bytes 640 at 128
  %band = qexec.buffer workspace bytes 640 at 128
  // CHECK: %unplaced = qexec.buffer workspace bytes 128{{$}}
  %unplaced = qexec.buffer workspace bytes 128
  %status = qexec.buffer workspace bytes 1 at 832
  // CHECK: %weights = qexec.table dense_resource<weights> : tensor<2xi8>
  %table = qexec.table dense_resource<weights> : tensor<2xi8>

  // CHECK: qexec.dispatch ins(%image) outs(%unplaced) scratch(%band) tables(%weights) parts 2 plan #qexec.conv<microkernel = "vpmaddwd", pixels = 4, vectors = 1, band_rows = 16, narrow_weights = true> {
  qexec.dispatch ins(%image) outs(%unplaced) scratch(%band) tables(%table) parts 2
      plan #qexec.conv<microkernel = "vpmaddwd", pixels = 4, vectors = 1, band_rows = 16, narrow_weights = true> {
  ^bb0(%x: !image):
    %y = qgraph.conv2d %x, %w rescale <two_step, f64> : (!image, !filter) -> !image
    qexec.yield %y : !image
  }
  // CHECK: qexec.dispatch ins(%valid) status(%status) plan #qexec.loops {
  qexec.dispatch ins(%valid) status(%status) plan #qexec.loops {
  ^bb0(%x: tensor<i1>):
    qgraph.check_range %x : (tensor<i1>) -> ()
  }
  // CHECK: qexec.dispatch ins(%unplaced) outs(%result) {
  qexec.dispatch ins(%unplaced) outs(%result) {
  ^bb0(%x: !image):
    qexec.yield %x : !image
  }
}

// CHECK: weights: "0x010000000102"
{-# dialect_resources: { builtin: { weights: "0x010000000102" } } #-}
