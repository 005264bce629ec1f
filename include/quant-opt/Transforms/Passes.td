//===- Passes.td - Passes on graphs ------------------------*- tablegen -*-===//

#ifndef QUANT_OPT_TRANSFORMS_PASSES_TD
#define QUANT_OPT_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def InferShapesPass : Pass<"infer-shapes", "::mlir::ModuleOp"> {
  let summary = "Refine result types and function signatures";
  let description = [{
    Merges what each op's shape rule infers into its result type, knowing the op
    only through `InferShapedTypeOpInterface`. Shape arithmetic, such as the
    `shape`, `strided_slice`, `pack` chain that Keras writes for Flatten, folds
    to constants on the way, so that the ops it feeds are refined too.

    The signature of a function that others call is left alone.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def FoldQDQPass : Pass<"fold-qdq", "::mlir::func::FuncOp"> {
  let summary = "Fold Quantize/Dequantize pairs, keeping every output bit";
  let description = [{
    Replaces `quantize(dequantize(x))` by `x` where both quantized types are
    equal and float32 holds every value without loss: the scale is normal and no
    product overflows.

    `dequantize(quantize(x))` rounds and clips, so it always stays.
  }];
}
def LowerFakeQuantPass : Pass<"lower-fake-quant", "::mlir::func::FuncOp"> {
  let summary = "Turn fake quantization into float arithmetic";
  let description = [{
    Replaces `fake_quant`, `fake_quant_grad` and `fake_quant_scaled` by maps and
    reductions that round as the source runtime does. Ops with open shapes stay.
  }];
}

def ExpandRangeOpsPass : Pass<"expand-range-ops", "::mlir::func::FuncOp"> {
  let summary = "Turn ops whose ranges are operands into core ops";
  let description = [{
    Convolutions and matmuls become raw sums, which the vector kernels compute,
    and a correction for the zero points that arrive at run time. The others
    become maps, pools and reductions. Ops with open shapes stay.
  }];
}

def ResolveTensorArraysPass : Pass<"resolve-tensor-arrays", "::mlir::ModuleOp"> {
  let summary = "Replace tensor arrays by the values in their slots";
  let description = [{
    Runs the array ops in order, at compile time. Sizes, indices and lengths must
    be constant. What TensorFlow would refuse at run time, such as a second write
    to a slot, is an error here.
  }];
}


#endif // QUANT_OPT_TRANSFORMS_PASSES_TD
