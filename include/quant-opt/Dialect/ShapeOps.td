//===- ShapeOps.td - Constants, shapes and views -----------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_SHAPEOPS_TD
#define QUANT_OPT_DIALECT_SHAPEOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_ConstantOp : QGraph_Op<"constant", [ConstantLike]> {
  let summary = "A tensor known at compile time";
  let description = [{
    A quantized constant holds its stored integers, and names its type after
    them. Large weights may be a `dense_resource`, which is neither copied nor
    folded. Only `qgraph.block_matmul`, `gather` and `integer_matmul` read those.

    ```mlir
    %y = qgraph.constant dense<[1, -2]> : tensor<2xi8> as tensor<2x!w>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs AnyTypeOf<[QGraph_AnyTensor,
                                 TensorOf<[QGraph_StringType, QGraph_BlocksType]>]>:$output);
  let assemblyFormat = "attr-dict $value `` custom<ConstantType>(ref($value), type($output))";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def QGraph_ShapeOp : QGraph_Op<"shape"> {
  let summary = "A tensor's dimensions";
  let description = [{
    Folds to a constant once they are known.

    ```mlir
    %y = qgraph.shape %x : (tensor<?x8x!q>) -> tensor<2xi32>
    ```
  }];
  let arguments = (ins QGraph_AnyTensor:$input);
  let results = (outs QGraph_Indices:$output);
  let assemblyFormat = "$input" # signature;
  let hasFolder = 1;
}

def QGraph_SizesOp : QGraph_Op<"sizes"> {
  let summary = "Integers that follow from the sizes of a run";
  let description = [{
    The map has a result for each element: sums and products of constants and of the
    function's `qgraph.dims`.

    ```mlir
    %y = qgraph.sizes affine_map<()[s0, s1] -> (1, s0 + s1)> : () -> tensor<2xi64>
    ```
  }];
  let arguments = (ins AffineMapAttr:$map);
  let results = (outs StaticShapeTensorOf<[I32, I64]>:$output);
  let assemblyFormat = "$map" # signature;
  let hasVerifier = 1;
}

class QGraph_ReshapingOp<string mnemonic>
    : QGraph_Op<mnemonic, [QGraph_View, QGraph_KeepsElementType]> {
  let results = (outs QGraph_MovableTensor:$output);
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

def QGraph_ReshapeOp : QGraph_ReshapingOp<"reshape"> {
  let summary = "The same elements in another shape";
  let description = [{
    One entry of the shape may be -1, and takes what the others leave. With
    `zero_copies`, an entry of 0 takes the input's size at its place.

    ```mlir
    %y = qgraph.reshape %x, %shape : (tensor<2x3x4x!q>, tensor<2xi32>) -> tensor<2x12x!q>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, QGraph_Indices:$shape,
                       UnitAttr:$zero_copies);
  let assemblyFormat =
      "$input `,` $shape (`zero_copies` $zero_copies^)?" # signature;
}

def QGraph_SqueezeOp : QGraph_ReshapingOp<"squeeze"> {
  let summary = "Drops axes of size 1";
  let description = [{
    Axes may be negative. An empty list drops every axis of size 1.

    ```mlir
    %y = qgraph.squeeze %x axes [1, -2] : (tensor<?x1x1x8x!q>) -> tensor<?x8x!q>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$input `axes` $axes" # signature;
}

def QGraph_ExpandDimsOp : QGraph_ReshapingOp<"expand_dims"> {
  let summary = "Inserts an axis of size 1";
  let description = [{
    The axis counts in the result, from its end if negative.

    ```mlir
    %y = qgraph.expand_dims %x, %axis : (tensor<?x8x!q>, tensor<i32>) -> tensor<?x1x8x!q>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, QGraph_Indices:$axis);
  let assemblyFormat = "$input `,` $axis" # signature;
}

def QGraph_BroadcastOp : QGraph_Op<"broadcast", [QGraph_KeepsElementType]> {
  let summary = "A tensor repeated to fill a shape";
  let description = [{
    The input's shape and the given one broadcast against each other.

    ```mlir
    %y = qgraph.broadcast %x, %shape
        : (tensor<3x1x!q>, tensor<3xi64>) -> tensor<2x3x4x!q>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, QGraph_Indices:$shape);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = "$input `,` $shape" # signature;
  let hasFolder = 1;
}

def QGraph_SequenceOp : QGraph_FrontEndOp<"sequence"> {
  let summary = "The integers from a start, in steps, up to a limit";
  let description = [{
    The limit is left out. Folds to a constant once the operands are known.

    ```mlir
    %y = qgraph.sequence %start, %limit, %step
        : (tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<?xi64>
    ```
  }];
  let arguments = (ins QGraph_Indices:$start, QGraph_Indices:$limit,
                       QGraph_Indices:$step);
  let results = (outs TensorOf<[I64]>:$output);
  let hasFolder = 1;
}

#endif // QUANT_OPT_DIALECT_SHAPEOPS_TD
