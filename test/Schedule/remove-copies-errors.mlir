// RUN: quant-opt %s --remove-copies --verify-diagnostics

// Joining the two buffers would hide the mistake, so the pass never sees it.
qexec.program version 1 @main() -> tensor<i1> {
  %out = qexec.buffer output 0 bytes 1
  %t0 = qexec.buffer workspace bytes 1
  // expected-error @+1 {{reads %t0 before it is written}}
  qexec.dispatch ins(%t0) outs(%out) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
}
