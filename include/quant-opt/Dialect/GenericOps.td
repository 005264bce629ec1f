//===- GenericOps.td - What front-end ops expand into ------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_GENERICOPS_TD
#define QUANT_OPT_DIALECT_GENERICOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_PlainTensor : TensorOf<[QGraph_Plain]>;

def QGraph_MapOp
    : QGraph_Op<"map", [IsolatedFromAbove, SingleBlock, QGraph_Pointwise]> {
  let summary = "Scalar arithmetic on each element, with NumPy broadcasting";
  let description = [{
    The body takes a signless element of each input. It may hold scalar `arith`
    ops and `math.absf`, `copysign`, `ctlz` and `sqrt`. An integer divisor is a
    positive constant or, if unsigned, an `arith.maxui` with one.

    On `f32` it may also hold `math.exp`, `log`, `tanh` and `erf`, which give
    the same bits on every CPU.

    ```mlir
    %y = qgraph.map %x : (tensor<4xui8>) -> tensor<4xf32> {
    ^element(%e: i8):
      %real = arith.uitofp %e : i8 to f32
      qgraph.yield %real : f32
    }
    ```
  }];
  let arguments = (ins Variadic<QGraph_PlainTensor>:$inputs);
  let results = (outs QGraph_PlainTensor:$output);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$inputs" # signature # " $region";
  let hasRegionVerifier = 1;
  let hasFolder = 1;
}

def QGraph_YieldOp
    : QGraph_BaseOp<"yield", [Pure, Terminator, HasParent<"MapOp">]> {
  let summary = "The element that a `qgraph.map` gives";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def QGraph_ReduceOp : QGraph_Op<"reduce", [QGraph_KeepsElementType]> {
  let summary = "The `min`, `max`, `sum` or `product` over some axes";
  let description = [{
    Axes are as in `qgraph.mean`. A NaN makes the result NaN. A sum or a product
    meets its terms in order.

    ```mlir
    %y = qgraph.reduce <max> %x, %axes : (tensor<2x3xf32>, tensor<1xi32>) -> tensor<2xf32>
    ```
  }];
  let arguments = (ins QGraph_ReductionAttr:$kind, TensorOf<[F32, I32, I64]>:$input,
                       QGraph_Indices:$axes, UnitAttr:$keep_dims);
  let results = (outs TensorOf<[F32, I32, I64]>:$output);
  let assemblyFormat =
      "` ` `` $kind $input `,` $axes (`keep_dims` $keep_dims^)?" # signature;
}

def QGraph_ScanOp : QGraph_Op<"scan", [QGraph_KeepsElementType]> {
  let summary = "The running `min`, `max`, `sum` or `product` along an axis";
  let description = [{
    Each result combines the elements up to its own, in order, as `qgraph.reduce`
    does. With `exclusive` its own is left out, and with `reverse` the order is from
    the end of the axis.

    ```mlir
    %y = qgraph.scan <sum> %x axis 1 exclusive : (tensor<2x3xf32>) -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins QGraph_ReductionAttr:$kind, TensorOf<[F32, I32, I64]>:$input,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$axis,
                       UnitAttr:$exclusive, UnitAttr:$reverse);
  let results = (outs TensorOf<[F32, I32, I64]>:$output);
  let assemblyFormat = [{
    ` ` `` $kind $input `axis` $axis
    oilist(`exclusive` $exclusive | `reverse` $reverse)
  }] # signature;
}

def QGraph_RowSumOp : QGraph_Op<"row_sum"> {
  let summary = "The sum along the last axis, in eight partial sums";
  let description = [{
    Element `i` goes into sum `i % 8`. The upper half of those is then added to the
    lower, until one is left. The axis is a multiple of 8, and stays with size 1.

    ```mlir
    %y = qgraph.row_sum %x : (tensor<2x24xf32>) -> tensor<2x1xf32>
    ```
  }];
  let arguments = (ins QGraph_Floats:$input);
  let results = (outs QGraph_Floats:$output);
  let assemblyFormat = "$input" # signature;
  let extraClassDeclaration = [{
    static constexpr int64_t partialSums = 8;
  }];
}

def QGraph_CheckRangeOp
    : QGraph_BaseOp<"check_range", [QGraph_ShapeRule<"Shapes">]> {
  let summary = "Fails the run unless every element is true";
  let description = [{
    `NAME_run` then returns `NAME_ERROR_RANGE`, or with `domain`
    `NAME_ERROR_DOMAIN`.

    ```mlir
    qgraph.check_range %valid : (tensor<3xi1>) -> ()
    ```
  }];
  let arguments = (ins TensorOf<[I1]>:$valid, UnitAttr:$domain);
  let assemblyFormat = "$valid (`domain` $domain^)?" # signature;
  let hasCanonicalizeMethod = 1;
}

#endif // QUANT_OPT_DIALECT_GENERICOPS_TD
