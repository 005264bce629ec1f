// Tables keep the letters of any language, and escape what could steer a terminal.

// RUN: rm -rf %t && quant-compile %s -o %t.o | FileCheck %s
// RUN: quant-run %s --profile | FileCheck %s
// RUN: quant-run %s --input=1x2xf32=1,2 --dump-tensors=%t
// RUN: quant-run %s --input=1x2xf32=1,2 --compare=%t | FileCheck %s
// CHECK: é量\033[2J\302\233\n

func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %0 = qgraph.add %x, %x : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32> loc("é量\1B[2J\C2\9B\n")
  return %0 : tensor<1x2xf32>
}
