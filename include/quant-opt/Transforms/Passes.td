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

#endif // QUANT_OPT_TRANSFORMS_PASSES_TD
