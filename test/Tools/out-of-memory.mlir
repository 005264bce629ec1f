// ASan needs more address space than any limit leaves.
// UNSUPPORTED: sanitizers
// RUN: not sh -c "ulimit -v 1500000; exec quant-run %s --input=f32=1" 2>&1 | grep -x "error: out of memory"

func.func @main(%x: tensor<f32>) -> tensor<1000000000xf32> {
  %shape = qgraph.constant dense<1000000000> : tensor<1xi32>
  %y = qgraph.broadcast %x, %shape : (tensor<f32>, tensor<1xi32>) -> tensor<1000000000xf32>
  return %y : tensor<1000000000xf32>
}
