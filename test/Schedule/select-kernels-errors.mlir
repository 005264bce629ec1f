// RUN: quant-opt %s --select-kernels --verify-diagnostics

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
