//===- QGraphDialect.td - The qgraph dialect ---------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPHDIALECT_TD
#define QUANT_OPT_DIALECT_QGRAPHDIALECT_TD

include "mlir/IR/DialectBase.td"

def QGraph_Dialect : Dialect {
  let name = "qgraph";
  let cppNamespace = "::mlir::qgraph";
  let summary = "Quantized neural networks, as graphs of tensors";
  let description = [{
    A model is a `func.func` of `qgraph` ops. Images are NHWC. An arithmetic op
    takes either `f32` or 8- or 16-bit `!quant.uniform` elements, where the stored
    integer `q` means `scale * (q - zero_point)` and scales are read as float32.
    Ranks and dimensions may be unknown until code is generated.

    Branches and loops are `scf.if` and `scf.while` on tensors. Their condition
    is a `tensor.extract` from a `tensor<i1>`, and a value keeps its shape from
    trip to trip.

    Ops share these clauses:

    | Clause | Meaning |
    |---|---|
    | `clamp [low, high]` | Limits the result, last of all: stored integers if it is quantized, else floats. Results always saturate to their type. |
    | `rescale <method, precision>` | How a quantized result is brought to its scale. Required on quantized ops, refused on float ones. |
    | `strides [y, x]`, `dilations [y, x]` | Steps between windows and between taps. Default: 1. |
    | `padding [top, bottom, left, right]` | Cells added around the image; a negative count crops. Default: 0. |
    | `same_padding` | The least padding that gives `ceil(size / stride)` results, an odd cell going last. |

    A function's arguments and results may carry `qgraph.name` and a second
    accepted name, `qgraph.alias`. An argument with open dimensions may carry
    `qgraph.default_shape`, used when the model is compiled without a shape.
    It may name those dimensions in `qgraph.dim_names`, and the function may give
    such names ranges in `qgraph.dims`. An edge of `ui16` that is marked
    `qgraph.float16` holds the bits of such floats. The module may carry
    `qgraph.fold`, the default of `--fold`: `"none"`, `"exact"` or `"integer"`.
    Its `qgraph.weights_hash` tells its saved states from those of other models.

    The examples use these aliases:

    ```mlir
    !q = !quant.uniform<i8:f32, 0.5:-3>
    !r = !quant.uniform<i8:f32, 0.25:7>
    !w = !quant.uniform<i8:f32, 0.125>
    !b = !qgraph.blocks<4, 32>
    !p = !quant.uniform<i8:f32, 0.00390625:-128>
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::quant::QuantDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
    static constexpr StringLiteral nameAttrName = "qgraph.name";
    static constexpr StringLiteral aliasAttrName = "qgraph.alias";
    static constexpr StringLiteral defaultShapeAttrName = "qgraph.default_shape";
    static constexpr StringLiteral dimNamesAttrName = "qgraph.dim_names";
    static constexpr StringLiteral dimsAttrName = "qgraph.dims";
    static constexpr StringLiteral float16AttrName = "qgraph.float16";
    static constexpr StringLiteral foldAttrName = "qgraph.fold";
  }];
}

#endif // QUANT_OPT_DIALECT_QGRAPHDIALECT_TD
