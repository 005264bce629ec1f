//===- Operators.cpp - Which ops the importer takes -----------------------===//

#include "../Importers.h"
#include "Functions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

bool qgraph::onnx::isStandard(StringRef domain) {
  return domain.empty() || domain == "ai.onnx";
}

std::string qgraph::onnx::getOperatorName(StringRef domain, StringRef name) {
  return isStandard(domain) ? name.str() : (domain + "." + name).str();
}

static auto getFamilies() {
  return std::array{getAttentionOperators(),     getBlockOperators(),
                    getControlFlowOperators(),   getConvolutionOperators(),
                    getEinsumOperators(),        getElementwiseOperators(),
                    getIndexingOperators(),      getMicrosoftOperators(),
                    getNormalizationOperators(), getPoolOperators(),
                    getProductOperators(),       getQuantizedOperators(),
                    getRecurrentOperators(),     getReductionOperators(),
                    getResizeOperators(),        getSamplingOperators(),
                    getScatterOperators(),       getShapeOperators()};
}

std::vector<std::string> qgraph::listONNXOperators() {
  std::vector<std::string> names;
  for (ArrayRef<Operator> family : getFamilies())
    for (const Operator &row : family)
      names.emplace_back(row.name);
  for (const Definition &row : getDefinitions())
    names.emplace_back(row.name);
  return names;
}

const Operator *qgraph::onnx::lookupOperator(StringRef name) {
  for (ArrayRef<Operator> family : getFamilies())
    if (const auto *row = std::ranges::find(family, name, &Operator::name);
        row != family.end())
      return row;
  return nullptr;
}

/// What a letter of a signature asks for, if `element` is not that.
static StringRef findUnmetNeed(char letter, Type element) {
  switch (llvm::toLower(letter)) {
  case 'f':
    if (!element.isF64())
      return element.isF32() ? "" : "expected floats";
    [[fallthrough]];
  case 'n':
    if (element.isF64())
      return "doubles are unsupported";
    [[fallthrough]];
  case 'r':
    return isa<FloatType>(element) ? "" : "all but floats are unsupported";
  case 'q':
    return element.isInteger(8) ? "" : "expected 8-bit integers";
  case 'i':
    return element.isInteger(32) || element.isInteger(64)
               ? ""
               : "expected int32 or int64";
  case 'b':
    return element.isInteger(1) ? "" : "expected booleans";
  default:
    return "";
  }
}

void qgraph::onnx::checkSignature(Node &node, StringRef signature) {
  if (!signature.consume_back("*") && node.inputs.size() > signature.size()) {
    node.emitError() << "expected at most " << signature.size()
                     << " inputs, found " << node.inputs.size();
    return;
  }
  for (size_t i = 0; i < std::max(signature.size(), node.inputs.size()); ++i) {
    char letter = signature[std::min(i, signature.size() - 1)];
    if (!node[i] && llvm::isLower(letter))
      node.emitError() << "input " << i << " is missing";
    if (StringRef need =
            node[i] ? findUnmetNeed(letter, node.getElement(i)) : "";
        !need.empty())
      node.emitError() << "input " << i << ": " << need << ", found "
                       << node.getElement(i);
  }
}
