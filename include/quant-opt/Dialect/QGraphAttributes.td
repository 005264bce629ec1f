//===- QGraphAttributes.td - How ops round -----------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPHATTRIBUTES_TD
#define QUANT_OPT_DIALECT_QGRAPHATTRIBUTES_TD

include "mlir/IR/EnumAttr.td"
include "quant-opt/Dialect/QGraphDialect.td"

class QGraph_Enum<string name, string summary, list<EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = "::mlir::qgraph";
}

class QGraph_EnumAttr<EnumInfo info, string name>
    : EnumAttr<QGraph_Dialect, info, name> {
  let assemblyFormat = "`<` $value `>`";
}

def QGraph_RescaleMethod : QGraph_Enum<"RescaleMethod",
    "how an integer is multiplied by a ratio", [
  I32EnumCase<"TwoStep", 0, "two_step">,
  I32EnumCase<"Float", 1, "float">,
  I32EnumCase<"Double", 2, "double">
]>;

def QGraph_RatioPrecision : QGraph_Enum<"RatioPrecision",
    "the width in which a ratio of scales is computed", [
  I32EnumCase<"F64", 0, "f64">,
  I32EnumCase<"F32Product", 1, "f32_product">,
  I32EnumCase<"F32", 2, "f32">
]>;

def QGraph_Rounding : QGraph_Enum<"Rounding",
    "where a value halfway between two integers goes", [
  I32EnumCase<"TiesAway", 0, "ties_away">,
  I32EnumCase<"TiesEven", 1, "ties_even">,
  I32EnumCase<"TiesUp", 2, "ties_up">
]>;

def QGraph_RoundingAttr : QGraph_EnumAttr<QGraph_Rounding, "rounding"> {
  let summary = "`ties_away` (from zero), `ties_even` or `ties_up`";
}

def QGraph_Comparison : QGraph_Enum<"Comparison", "a relation", [
  I32EnumCase<"Eq", 0, "eq">,
  I32EnumCase<"Ne", 1, "ne">,
  I32EnumCase<"Lt", 2, "lt">,
  I32EnumCase<"Le", 3, "le">,
  I32EnumCase<"Gt", 4, "gt">,
  I32EnumCase<"Ge", 5, "ge">
]>;

def QGraph_ComparisonAttr : QGraph_EnumAttr<QGraph_Comparison, "comparison"> {
  let summary = "`eq`, `ne`, `lt`, `le`, `gt` or `ge`";
}

def QGraph_Reduction : QGraph_Enum<"Reduction", "how values combine", [
  I32EnumCase<"Min", 0, "min">,
  I32EnumCase<"Max", 1, "max">,
  I32EnumCase<"Sum", 2, "sum">,
  I32EnumCase<"Product", 3, "product">
]>;

def QGraph_ReductionAttr : QGraph_EnumAttr<QGraph_Reduction, "reduction"> {
  let summary = "`min`, `max`, `sum` or `product`";
}

def QGraph_RangeMode : QGraph_Enum<"RangeMode", "how a range maps to codes", [
  I32EnumCase<"MinCombined", 0, "min_combined">,
  I32EnumCase<"MinFirst", 1, "min_first">,
  I32EnumCase<"Scaled", 2, "scaled">
]>;

def QGraph_RangeModeAttr : QGraph_EnumAttr<QGraph_RangeMode, "range_mode"> {
  let summary = "TensorFlow's `min_combined`, `min_first` or `scaled`";
}

def QGraph_FakeQuantForm : QGraph_Enum<"FakeQuantForm", "whose arithmetic applies", [
  I32EnumCase<"Args", 0, "args">,
  I32EnumCase<"Vars", 1, "vars">,
  I32EnumCase<"PerChannel", 2, "per_channel">,
  I32EnumCase<"TFLite", 3, "tflite">
]>;

def QGraph_FakeQuantFormAttr : QGraph_EnumAttr<QGraph_FakeQuantForm, "fake_quant_form"> {
  let summary = "TensorFlow's `args`, `vars` or `per_channel`, or `tflite`";
}

def QGraph_InputScales : QGraph_Enum<"InputScales",
    "how the float inputs of a product are quantized", [
  I32EnumCase<"None", 0, "none">,
  I32EnumCase<"Blocks", 1, "blocks">,
  I32EnumCase<"Whole", 2, "whole">
]>;

def QGraph_InputScalesAttr : QGraph_EnumAttr<QGraph_InputScales, "input_scales"> {
  let summary = "`none`, `blocks` or `whole`";
}

def QGraph_DimAttr : AttrDef<QGraph_Dialect, "Dim"> {
  let mnemonic = "dim";
  let summary = "A size that each run is given, and its range";
  let description = [{
    A function lists them in `qgraph.dims`. In an `affine_map`, the symbols are those
    sizes in their order. If the graph needs one to equal a sum of others, `equals`
    says which.
  }];
  let parameters = (ins StringRefParameter<>:$name, "int64_t":$min, "int64_t":$max,
                        OptionalParameter<"::mlir::AffineMapAttr">:$equals);
  let assemblyFormat = "`<` $name `,` $min `,` $max (`,` `equals` $equals^)? `>`";
  let genVerifyDecl = 1;
}

def QGraph_RescaleAttr : AttrDef<QGraph_Dialect, "Rescale"> {
  let mnemonic = "rescale";
  let summary = "How an integer result is brought to the output's scale";
  let description = [{
    `rescale(v, a * b / c)` multiplies the int32 `v` by a ratio of scales.

    The method `two_step` writes the ratio as a 31-bit mantissa and an exponent.
    It rounds the product with the mantissa (ties up), then the shift by the
    exponent (ties away from zero).
    The method `float` multiplies in float32 and rounds once, ties to even.
    The method `double`, which only convolutions and matmuls take, multiplies in
    float64 and rounds ties away from zero.

    The precision says how the ratio is computed: all in `f64`, with `a * b`
    rounded to float32 first (`f32_product`), or all in `f32`.
  }];
  let parameters = (ins EnumParameter<QGraph_RescaleMethod>:$method,
                        EnumParameter<QGraph_RatioPrecision>:$precision);
  let assemblyFormat = "`<` $method `,` $precision `>`";
}

#endif // QUANT_OPT_DIALECT_QGRAPHATTRIBUTES_TD
