//===- QGraphAttributes.td - How ops round -----------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPHATTRIBUTES_TD
#define QUANT_OPT_DIALECT_QGRAPHATTRIBUTES_TD

include "mlir/IR/EnumAttr.td"
include "quant-opt/Dialect/QGraphDialect.td"

class QGraph_Enum<string name, string summary, list<EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = "::mlir::qgraph";
}

def QGraph_RescaleMethod : QGraph_Enum<"RescaleMethod",
    "how an integer is multiplied by a ratio", [
  I32EnumCase<"TwoStep", 0, "two_step">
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
  I32EnumCase<"TiesEven", 1, "ties_even">
]>;

def QGraph_RoundingAttr : EnumAttr<QGraph_Dialect, QGraph_Rounding, "rounding"> {
  let summary = "Rounding to nearest: `ties_away` (from zero) or `ties_even`";
  let assemblyFormat = "`<` $value `>`";
}

def QGraph_RescaleAttr : AttrDef<QGraph_Dialect, "Rescale"> {
  let mnemonic = "rescale";
  let summary = "How an integer result is brought to the output's scale";
  let description = [{
    `rescale(v, a * b / c)` multiplies the int32 `v` by a ratio of scales.

    The method `two_step` writes the ratio as a 31-bit mantissa and an exponent.
    It rounds the product with the mantissa (ties up), then the shift by the
    exponent (ties away from zero).

    The precision says how the ratio is computed: all in `f64`, with `a * b`
    rounded to float32 first (`f32_product`), or all in `f32`.
  }];
  let parameters = (ins EnumParameter<QGraph_RescaleMethod>:$method,
                        EnumParameter<QGraph_RatioPrecision>:$precision);
  let assemblyFormat = "`<` $method `,` $precision `>`";
}

#endif // QUANT_OPT_DIALECT_QGRAPHATTRIBUTES_TD
