//===- QGraphInterfaces.td - Op interfaces -----------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPHINTERFACES_TD
#define QUANT_OPT_DIALECT_QGRAPHINTERFACES_TD

include "mlir/IR/OpBase.td"

def WeightedSumOpInterface : OpInterface<"WeightedSumOpInterface"> {
  let cppNamespace = "::mlir::qgraph";
  let description = [{
    An op whose results are `bias + sum(input * weights)`. Each such op is a
    grouped convolution in some layout, so one lowering serves them all.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::TypedValue<::mlir::TensorType>", "getInput">,
    InterfaceMethod<"", "::mlir::TypedValue<::mlir::TensorType>", "getWeights">,
    InterfaceMethod<"Null if absent.",
                    "::mlir::TypedValue<::mlir::TensorType>", "getBias">,
    InterfaceMethod<"Null if absent.", "::mlir::ArrayAttr", "getClampAttr">,
    InterfaceMethod<"Null on a float op.", "::mlir::qgraph::RescaleAttr",
                    "getRescaleAttr">,
    InterfaceMethod<"The op as a convolution. Shapes must be static.",
                    "::mlir::qgraph::ConvShape", "getConvShape">
  ];
}

#endif // QUANT_OPT_DIALECT_QGRAPHINTERFACES_TD
