// RUN: quant-opt %s --place-scratch --split-input-file --verify-diagnostics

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
  // expected-error @+1 {{%a has no offset; run --place-tensors first}}
  %a = qexec.buffer workspace bytes 64
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%a) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

!x = tensor<1x1x1x16xf32>
// expected-error @+1 {{the workspace is past the limit of 17179869184 bytes}}
qexec.program version 1 @main(!x) -> !x workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  qexec.dispatch ins(%in) outs(%out) plan #qexec.loops {
  ^bb0(%x: !x):
    %r = qgraph.max_pool %x window [1000000, 1000000] padding [999999, 0, 999999, 0] : (!x) -> !x
    qexec.yield %r : !x
  }
}
