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
    Cancels `quantize(dequantize(x))`, moves casts through data movement,
    quantizes constants, absorbs clamps and pads, and turns chains between 8-bit
    tensors into tables. `dequantize(quantize(x))` rounds and clips, so it
    stays. Each fold, made or refused, is a remark of the category `qdq`.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def FuseQDQPass : Pass<"fuse-qdq", "::mlir::func::FuncOp"> {
  let summary = "Turn float ops between casts into integer ops";
  let description = [{
    Turns fake quantization with constant ranges into casts, makes the folds of
    `--fold-qdq`, and gives each `QuantizableOpInterface` op between casts its
    integer form. A result may move by a step. An op stays in float if its sum
    could overflow, or if its bias cannot be held to half a step.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def DropQDQPass : Pass<"drop-qdq", "::mlir::func::FuncOp"> {
  let summary = "Remove quantization, to give the float model back";
  let description = [{
    Replaces `dequantize(quantize(x))` and fake quantization by `x`, and
    dequantized constants by floats. Their rounding and clipping are lost, a
    ReLU that the range implied included, so no pipeline runs this pass.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def FoldByDefaultPass : Pass<"fold-by-default", "::mlir::ModuleOp"> {
  let summary = "Fold as the module's `qgraph.fold` attribute asks";
  let description = [{
    Runs `--fuse-qdq` for `"integer"`, nothing for `"none"`, and otherwise
    `--fold-qdq`.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def SinkTransposesPass : Pass<"sink-transposes", "::mlir::func::FuncOp"> {
  let summary = "Push transposes towards the outputs, where they cancel";
  let description = [{
    The ONNX importer puts each convolution and pool between a transpose to NHWC
    and one back. This pass moves the second past the ops that work in any
    layout, until it meets the next one. No output bit changes.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def LowerFakeQuantPass : Pass<"lower-fake-quant", "::mlir::func::FuncOp"> {
  let summary = "Turn fake quantization into float arithmetic";
  let description = [{
    Replaces `fake_quant`, `fake_quant_grad` and `fake_quant_scaled` by maps and
    reductions that round as the source runtime does. Ops with open shapes stay.
  }];
}

def ExpandRangeOpsPass : Pass<"expand-range-ops", "::mlir::func::FuncOp"> {
  let summary = "Turn ops whose ranges or scales are operands into core ops";
  let description = [{
    Convolutions and matmuls become raw sums, which the vector kernels compute,
    and a correction for the zero points that arrive at run time. The others
    become maps, pools and reductions. Ops with open shapes stay.
  }];
}

def ExpandImageOpsPass : Pass<"expand-image-ops", "::mlir::func::FuncOp"> {
  let summary = "Turn transposed convolutions and block moves into core ops";
  let description = [{
    A convolution between `space_to_batch` and `batch_to_space` becomes one
    dilated convolution; other such moves become transposes. A transposed
    convolution with constant weights becomes a convolution with a set of
    channels for each place in a stride, and a transpose. No output bit changes.
    Ops with open shapes stay.
  }];
}

def StripEdgeCastsPass : Pass<"strip-edge-casts", "::mlir::ModuleOp"> {
  let summary = "Make a model take and give quantized values";
  let description = [{
    An input that is only ever quantized, to one type, takes that type. An
    output that is dequantized last gives the stored values. Other edges, and
    functions that others call, stay as they are.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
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
