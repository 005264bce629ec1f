//===- Selection.cpp - The part of a subgraph between cuts ----------------===//

#include "Selection.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::elementsOf;

/// A signature's name for a tensor wins over the tensors' own.
static std::optional<int32_t> findTensor(const tflite::Subgraph &graph,
                                         StringRef name) {
  size_t count = elementsOf(graph.getGraph().tensors()).size();
  for (const auto *signature : elementsOf(graph.getModel().signature_defs()))
    for (const auto *entries : {signature->outputs(), signature->inputs()})
      for (const tflite::TensorMap *entry : elementsOf(entries))
        if (signature->subgraph_index() == 0 && entry->tensor_index() < count &&
            tflite::textOf(entry->name()) == name)
          return entry->tensor_index();
  for (int32_t index = 0; std::cmp_less(index, count); ++index)
    if (graph.getTensorName(index) == name)
      return index;
  return std::nullopt;
}

FailureOr<tflite::Selection>
tflite::select(const Subgraph &graph, const Cut &cut, MLIRContext *context) {
  auto findAll = [&](ArrayRef<std::string> names, StringRef flag,
                     SmallVector<int32_t> &tensors) -> LogicalResult {
    for (const std::string &name : names) {
      std::optional<int32_t> index = findTensor(graph, name);
      if (!index)
        return emitError(UnknownLoc::get(context))
               << flag << ": no tensor is named '" << name << "'";
      tensors.push_back(*index);
    }
    return success();
  };
  Selection selection{.numFed = cut.from.size()};
  if (failed(findAll(cut.from, "--from", selection.inputs)) ||
      failed(findAll(cut.to, "--to", selection.outputs)))
    return failure();
  if (cut.to.empty())
    selection.outputs = elementsOf(graph.getGraph().outputs());

  bool isWhole = cut.from.empty() && cut.to.empty();
  DenseSet<int32_t> needed(llvm::from_range, selection.outputs);
  auto isComputed = [&](int32_t tensor) {
    return needed.contains(tensor) && !selection.isFed(tensor);
  };
  SmallVector<const Operator *> operators =
      elementsOf(graph.getGraph().operators());
  for (size_t position = operators.size(); position-- != 0;) {
    const Operator *op = operators[position];
    if (!isWhole && llvm::none_of(elementsOf(op->outputs()), isComputed))
      continue;
    selection.operators.emplace_back(position, op);
    needed.insert_range(elementsOf(op->inputs()));
  }
  std::ranges::reverse(selection.operators);
  for (int32_t input : elementsOf(graph.getGraph().inputs()))
    if (cut.from.empty() || isComputed(input))
      selection.inputs.push_back(input);
  return selection;
}

SmallVector<int32_t> tflite::findCutBefore(const Selection &selection,
                                           const DenseSet<size_t> &positions) {
  DenseSet<int32_t> varying(llvm::from_range, selection.inputs);
  DenseSet<int32_t> lost;
  llvm::SetVector<int32_t> wanted;
  for (auto [position, op] : selection.operators) {
    SmallVector<int32_t> inputs = elementsOf(op->inputs());
    auto readsFrom = [&](const DenseSet<int32_t> &set) {
      return llvm::any_of(inputs,
                          [&](int32_t input) { return set.contains(input); });
    };
    if (positions.contains(position) || readsFrom(lost)) {
      wanted.insert_range(inputs);
      lost.insert_range(elementsOf(op->outputs()));
    } else if (readsFrom(varying)) {
      varying.insert_range(elementsOf(op->outputs()));
    }
  }
  wanted.insert_range(selection.outputs);
  return llvm::filter_to_vector<12>(wanted, [&](int32_t tensor) {
    return varying.contains(tensor) &&
           !llvm::is_contained(selection.inputs, tensor);
  });
}
