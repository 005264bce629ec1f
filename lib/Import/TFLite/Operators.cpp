//===- Operators.cpp - The operators that the importer knows --------------===//

#include "Operators.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::qgraph;

template <Comparison Relation>
static FailureOr<Value> compare(const tflite::Node &node) {
  return importComparison(node, Relation);
}

const tflite::OperatorInfo *tflite::lookupOperator(BuiltinOperator opcode) {
  using enum BuiltinOperator;
  using enum Domain;
  static constexpr OperatorInfo operators[] = {
      {ADD, importAdd, 2, 2, Arithmetic, 2},
      {AVERAGE_POOL_2D, importAveragePool, 1, 1, Arithmetic},
      {CONCATENATION, importConcatenation, 1, std::nullopt},
      {CONV_2D, importConv2D, 2, 3, Arithmetic, 2},
      {DEPTHWISE_CONV_2D, importDepthwiseConv2D, 2, 3, Arithmetic, 2},
      {DEQUANTIZE, importDequantize, 1, 1, Cast},
      {EQUAL, compare<Comparison::Eq>, 2, 2},
      {EXPAND_DIMS, importExpandDims, 2, 2},
      {FAKE_QUANT, importFakeQuant, 1, 1},
      {FULLY_CONNECTED, importFullyConnected, 2, 3, Arithmetic, 2},
      {GATHER, importGather, 2, 2},
      {GREATER, compare<Comparison::Gt>, 2, 2},
      {GREATER_EQUAL, compare<Comparison::Ge>, 2, 2},
      {LESS, compare<Comparison::Lt>, 2, 2},
      {LESS_EQUAL, compare<Comparison::Le>, 2, 2},
      {LOGISTIC, importLogistic, 1, 1, Quantized},
      {MAX_POOL_2D, importMaxPool, 1, 1, Arithmetic},
      {MEAN, importMean, 2, 2, Arithmetic},
      {MUL, importMul, 2, 2, Arithmetic, 2},
      {NOT_EQUAL, compare<Comparison::Ne>, 2, 2},
      {PACK, importPack, 1, std::nullopt},
      {PAD, importPad, 2, 3},
      {PADV2, importPad, 2, 3},
      {QUANTIZE, importQuantize, 1, 1, Cast},
      {RELU, importRelu, 1, 1, Quantized},
      {RELU6, importRelu6, 1, 1, Quantized},
      {RESHAPE, importReshape, 1, 2},
      {SHAPE, importShape, 1, 1},
      {SOFTMAX, importSoftmax, 1, 1, Arithmetic},
      {SQUEEZE, importSqueeze, 1, 1},
      {STRIDED_SLICE, importStridedSlice, 4, 4},
      {SUB, importSub, 2, 2, Arithmetic, 2},
      {UNPACK, importUnpack, 1, 1},
  };
  const OperatorInfo *found = llvm::find_if(
      operators, [&](const OperatorInfo &row) { return row.opcode == opcode; });
  return found == std::end(operators) ? nullptr : found;
}

static bool fitsDomain(const tflite::Subgraph &graph, tflite::Domain domain,
                       ArrayRef<int32_t> tensors) {
  int64_t quantized = llvm::count_if(
      tensors, [&](int32_t index) { return graph.isQuantized(index); });
  int64_t floats = llvm::count_if(tensors, [&](int32_t index) {
    return graph.getTensor(index).type() == tflite::TensorType::FLOAT32;
  });
  int64_t all = std::ssize(tensors);
  switch (domain) {
  case tflite::Domain::Any:
    return true;
  case tflite::Domain::Cast:
    return quantized + floats == all;
  case tflite::Domain::Arithmetic:
    return quantized == all || floats == all;
  case tflite::Domain::Quantized:
    return quantized == all;
  }
  llvm_unreachable("unknown domain");
}

std::string tflite::describeIfUnsupported(const Subgraph &graph,
                                          const Operator &op) {
  std::string name = graph.getOperatorName(op);
  const OperatorInfo *info = lookupOperator(graph.getOpcode(op));
  if (!info)
    return name;

  SmallVector<int32_t> inputs = elementsOf(op.inputs());
  SmallVector<int32_t> outputs = elementsOf(op.outputs());
  llvm::erase(inputs, absentTensor);
  for (int32_t index : llvm::concat<int32_t>(inputs, outputs))
    if (std::string what = graph.findUnsupportedFeature(index); !what.empty())
      return (name + Twine(" on ") + what).str();

  SmallVector<int32_t> data(ArrayRef(inputs).take_front(info->dataInputs));
  data.append(outputs);
  if (fitsDomain(graph, info->domain, data))
    return "";
  llvm::SmallSetVector<StringRef, 4> types;
  for (int32_t index : data) {
    TensorType type = graph.getTensor(index).type();
    bool is8Bit = type == TensorType::INT8 || type == TensorType::UINT8;
    types.insert(is8Bit && !graph.isQuantized(index)
                     ? "unquantized 8-bit"
                     : EnumNameTensorType(type));
  }
  return name + " on " + llvm::join(types, " and ") + " tensors";
}
