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
    InterfaceMethod<"", "::mlir::qgraph::WeightLayout", "getWeightLayout">,
    InterfaceMethod<"The op as a convolution. Shapes must be static.",
                    "::mlir::qgraph::ConvShape", "getConvShape">
  ];
}

def QuantizableOpInterface : OpInterface<"QuantizableOpInterface"> {
  let cppNamespace = "::mlir::qgraph";
  let description = [{
    A float op that has an integer form: the same op with quantized operands, a
    quantized result and a `rescale` clause. `--fuse-qdq` needs to know no more.
  }];
  let methods = [
    InterfaceMethod<"The first operands, which are quantized in that form.",
                    "::mlir::OperandRange", "getQuantizedOperands", (ins), "",
                    "return $_op->getOperands().take_front(2);">,
    InterfaceMethod<[{
        How many products of those operands an int32 sums for each result.
        `ShapedType::kDynamic` if that is not known yet.
    }], "int64_t", "getNumTerms", (ins), "", "return 1;">,
    InterfaceMethod<"", "void", "setRescaleAttr",
                    (ins "::mlir::qgraph::RescaleAttr":$rescale),
                    "$_op.setRescaleAttr(rescale);">
  ];
}

#endif // QUANT_OPT_DIALECT_QGRAPHINTERFACES_TD
