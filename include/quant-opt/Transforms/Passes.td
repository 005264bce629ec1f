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

    A value that a loop carries takes the shape with which it enters. Where one
    side of a loop or a branch is known better than the other, a `tensor.cast`
    joins them. The signature of a function that others call is left alone.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def InferSizesPass : Pass<"infer-sizes", "::mlir::func::FuncOp"> {
  let summary = "Work out each size as a formula of the function's `qgraph.dims`";
  let description = [{
    Shape arithmetic becomes `qgraph.sizes`, and a size that turns out to be fixed
    goes into its type. Reshapes get their sizes spelled out, and a slice or a
    sequence whose start varies becomes a gather or a sum. Where two sizes must be
    equal, one of the dims is held to a sum of the others.

    A function without `qgraph.dims` stays as it is.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def BoundSizesPass : Pass<"bound-sizes", "::mlir::func::FuncOp"> {
  let summary = "Give each tensor its largest shape, with its sizes as the encoding";
  let description = [{
    This is the form that `--form-dispatches` takes. No pass on graphs may follow,
    as it would take those shapes for the real ones.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def FormBlockProductsPass : Pass<"form-block-products", "::mlir::func::FuncOp"> {
  let summary = "Turn matmuls with narrow constant weights into `qgraph.block_matmul`";
  let description = [{
    Those are an integer matmul between a dynamic quantization and its scaling, and
    a float matmul with weights from `qgraph.linear_dequantize`. Weights that span
    at most 16 codes take 4 bits. No output bit changes.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def FuseAttentionPass : Pass<"fuse-attention", "::mlir::func::FuncOp"> {
  let summary = "Turn a float softmax between two matmuls into `qgraph.attention`";
  let description = [{
    It takes in constant factors, masks, the transposes of heads, and the repetition
    of grouped ones. Floats round in another order, so it is part of `--fold=integer`.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def GrowCachesPass : Pass<"grow-caches", "::mlir::ModuleOp"> {
  let summary = "Keep a cache that the caller would hand back in a variable";
  let description = [{
    A cache is an input that is only joined with new rows, along an axis whose size
    arrives at run time, to make an output. Both leave the function. The new rows are
    put in the variable, where attention reads it. It is an error if there is none.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

def HoistFromLoopsPass : Pass<"hoist-from-loops", "::mlir::func::FuncOp"> {
  let summary = "Do before a loop what need not be done in it";
  let description = [{
    Moves out the ops whose operands do not change, unless they may fail. A
    matmul of the row that a loop's counter picks becomes one matmul of all rows,
    which is the input half of a recurrent layer.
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

def InsertFakeQuantPass : Pass<"insert-fake-quant", "::mlir::func::FuncOp"> {
  let summary = "Choose the tensors of a float graph that become integers";
  let description = [{
    Each convolution and matmul with constant weights gets fake quantization on its
    input, and on its weights with a range for each channel. So do the sums, pools
    and activations between such layers, so that `--fuse-qdq` leaves no floats there.
    Results that reach no such layer stay in float, and are not rounded.

    An activation's range is left empty, with the attribute `qgraph.uncalibrated`,
    for [calibration](calibration.md) to fill in.
  }];
  let options = [
    ListOption<"keepFloat", "keep-float", "std::string", "Layers that stay in float">,
    ListOption<"keepInt16", "keep-int16", "std::string", "Layers whose input has 16 bits">
  ];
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
    Runs `--fuse-qdq` and `--fuse-attention` for `"integer"`, nothing for `"none"`, and otherwise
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

    An array that enters a branch or a loop becomes one tensor instead, which
    `qgraph.gather` reads and `qgraph.put` writes at any index. Its slots must
    have one shape, and it may not grow there.
  }];
}

def FuseElementwisePass : Pass<"fuse-elementwise", "::mlir::func::FuncOp"> {
  let summary = "Join float elementwise ops and maps into larger maps";
  let description = [{
    Computes a value where its only reader needs it, so that it never goes to
    memory. A quantized `x * lookup(x)` becomes one table. Each step rounds as
    before. A float matmul with quantized weights becomes a `qgraph.block_matmul`.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
}

#endif // QUANT_OPT_TRANSFORMS_PASSES_TD
