//===- Operators.cpp - Which operators the importer takes -----------------===//

#include "Operators.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

static auto getFamilies() {
  return std::array{getActivationOperators(),  getArithmeticOperators(),
                    getCastOperators(),        getControlFlowOperators(),
                    getConvolutionOperators(), getDetectionOperators(),
                    getImageOperators(),       getIndexingOperators(),
                    getJoinOperators(),        getLSTMOperators(),
                    getMovementOperators(),    getNormalizationOperators(),
                    getReductionOperators(),   getSVDFOperators(),
                    getVariableOperators()};
}

const OperatorInfo *qgraph::tflite::lookupOperator(const Subgraph &graph,
                                                   const Operator &op) {
  BuiltinOperator opcode = graph.getOpcode(op);
  for (ArrayRef<OperatorInfo> family : getFamilies())
    for (const OperatorInfo &row : family)
      if (row.opcode == opcode && row.customName == graph.getCustomName(op))
        return &row;
  return nullptr;
}

std::vector<std::string> qgraph::listTFLiteOperators() {
  std::vector<std::string> names;
  for (ArrayRef<OperatorInfo> family : getFamilies())
    for (const OperatorInfo &row : family)
      names.emplace_back(row.customName.empty()
                             ? EnumNameBuiltinOperator(row.opcode)
                             : row.customName);
  return names;
}

static std::string expandLetters(StringRef letters, size_t count) {
  if (!letters.consume_back("*"))
    return letters.str();
  std::string expanded = letters.str();
  expanded.resize(
      std::max(count, letters.size() - llvm::isUpper(letters.back())),
      llvm::toLower(letters.back()));
  return expanded;
}

std::string qgraph::tflite::getInputLetters(const OperatorInfo &info,
                                            size_t count) {
  return expandLetters(info.signature.split('>').first, count);
}

std::string qgraph::tflite::getResultLetters(const OperatorInfo &info,
                                             size_t count) {
  return expandLetters(info.signature.split('>').second, count);
}

static Form getForm(const Subgraph &graph, int32_t index) {
  const Tensor &tensor = graph.getTensor(index);
  switch (tensor.type()) {
  case tflite::TensorType::FLOAT16:
  case tflite::TensorType::FLOAT32:
    return Float;
  case tflite::TensorType::BOOL:
    return Bool;
  case tflite::TensorType::RESOURCE:
    return Handle;
  case tflite::TensorType::INT32:
  case tflite::TensorType::INT64:
    return Integer;
  default:
    if (graph.getBlocks(index))
      return Blockwise;
    if (!graph.isQuantized(index))
      return Narrow;
    if (tensor.quantization()->scale()->size() > 1)
      return PerAxis;
    return tensor.type() == tflite::TensorType::INT16 ? Quantized16
                                                      : Quantized8;
  }
}

/// The forms that a letter allows, where the `x` have the form `data`.
static unsigned getForms(char letter, unsigned data) {
  switch (llvm::toLower(letter)) {
  case 'x':
    return data;
  case 'w':
    return (data == Quantized8 ? 0 : data) | Quantized8 | PerAxis;
  case 'm':
    return getForms('w', data) | (data == Float ? Blockwise : 0);
  case 'r':
    return Real | PerAxis;
  case 'f':
    return Float;
  case 'h':
    return Handle;
  case 'a':
    return Movable | PerAxis | Handle;
  case 'i':
    return Integer;
  case 'b':
    return Bool;
  default:
    return Movable;
  }
}

static std::string describeType(const Subgraph &graph, int32_t index) {
  std::string name = EnumNameTensorType(graph.getTensor(index).type());
  Form form = getForm(graph, index);
  if (form == Narrow)
    return "unquantized " + name;
  if (form == Blockwise)
    return "blockwise " + name;
  return form == PerAxis ? "per-axis " + name : name;
}

std::string qgraph::tflite::describeIfUnsupported(const Subgraph &graph,
                                                  const Operator &op) {
  std::string name = graph.getOperatorName(op);
  const OperatorInfo *info = lookupOperator(graph, op);
  if (name == "CUSTOM 'edgetpu-custom-op'")
    return name + ": this model was compiled for the Edge TPU; use the .tflite "
                  "file that went into edgetpu_compiler";
  if (!info)
    return name;
  if (hasUnknownField(&op))
    return name + " with fields from a later schema";

  SmallVector<int32_t> inputs = elementsOf(op.inputs());
  SmallVector<int32_t> outputs = elementsOf(op.outputs());
  for (int32_t index : llvm::concat<int32_t>(inputs, outputs))
    if (index != absentTensor)
      if (std::string what = graph.findUnsupportedFeature(index); !what.empty())
        return (name + Twine(" on ") + what).str();

  // A wrong count of tensors is an error of its own, later.
  SmallVector<std::pair<char, int32_t>> uses;
  for (auto [letter, index] :
       llvm::zip(getInputLetters(*info, inputs.size()), inputs))
    if (index != absentTensor)
      uses.emplace_back(letter, index);
  for (auto [letter, index] :
       llvm::zip(getResultLetters(*info, outputs.size()), outputs))
    uses.emplace_back(letter, index);
  auto *first = std::ranges::find(uses, 'x', &std::pair<char, int32_t>::first);
  unsigned data =
      first == uses.end() ? 0 : getForm(graph, first->second) & info->forms;

  bool fits = true;
  llvm::SetVector<std::string, SmallVector<std::string>, std::set<std::string>>
      types;
  for (auto [letter, index] : uses) {
    // Old hybrid models call their int8 weights uint8.
    bool isOldHybrid =
        (letter == 'w' || letter == 'm') && data == Float &&
        graph.getTensor(index).type() == tflite::TensorType::UINT8;
    bool isAllowed =
        (getForm(graph, index) & getForms(letter, data)) != 0 && !isOldHybrid;
    fits = fits && isAllowed;
    if (!isAllowed || letter == 'x')
      types.insert(describeType(graph, index));
  }
  return fits ? "" : name + " on " + llvm::join(types, " and ") + " tensors";
}
