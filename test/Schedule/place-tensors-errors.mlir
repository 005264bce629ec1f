// RUN: quant-opt %s --place-tensors --split-input-file --verify-diagnostics

!big = tensor<536870912xi64>
// expected-error @+1 {{the workspace is past the limit of 17179869184 bytes}}
qexec.program version 1 @main(!big) -> () {
  %in = qexec.buffer input 0 bytes 4294967296
  %t0 = qexec.buffer workspace bytes 4294967296
  %t1 = qexec.buffer workspace bytes 4294967296
  %t2 = qexec.buffer workspace bytes 4294967296
  %t3 = qexec.buffer workspace bytes 4294967296
  %t4 = qexec.buffer workspace bytes 4294967296
  qexec.dispatch ins(%in) outs(%t0) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
  qexec.dispatch ins(%in) outs(%t1) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
  qexec.dispatch ins(%in) outs(%t2) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
  qexec.dispatch ins(%in) outs(%t3) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
  qexec.dispatch ins(%in) outs(%t4) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
  qexec.dispatch ins(%t1) outs(%t0) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
  qexec.dispatch ins(%t2) outs(%t0) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
  qexec.dispatch ins(%t3) outs(%t0) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
  qexec.dispatch ins(%t4) outs(%t0) {
  ^bb0(%x: !big):
    qexec.yield %x : !big
  }
}
