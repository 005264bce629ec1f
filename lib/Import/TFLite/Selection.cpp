//===- Selection.cpp - The part of a subgraph between cuts ----------------===//

#include "Selection.h"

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
        if (signature->subgraph_index() == graph.getNumber() &&
            entry->tensor_index() < count &&
            tflite::textOf(entry->name()) == name)
          return entry->tensor_index();
  for (int32_t index = 0; std::cmp_less(index, count); ++index)
    if (graph.getTensorName(index) == name)
      return index;
  return std::nullopt;
}

namespace {
/// Which variables the selected operators read. A branch or a loop may read and
/// assign any.
class VariableUses {
public:
  explicit VariableUses(const tflite::Subgraph &graph) : graph(graph) {
    for (const tflite::Operator *op : elementsOf(graph.getGraph().operators()))
      if (const auto *options = op->options_as<tflite::VarHandleOptions>())
        for (int32_t handle : elementsOf(op->outputs()))
          names[handle] = {tflite::textOf(options->container()),
                           tflite::textOf(options->name())};
  }

  void need(const tflite::Operator &op) {
    if (graph.getOpcode(op) == tflite::BuiltinOperator::READ_VARIABLE)
      needed.insert(getName(op));
    needsAll = needsAll || isRegionOp(op);
  }
  bool assignsNeeded(const tflite::Operator &op) const {
    if (graph.getOpcode(op) == tflite::BuiltinOperator::ASSIGN_VARIABLE)
      return needsAll || needed.contains(getName(op));
    return isRegionOp(op) && getNumNeeded() != 0;
  }
  size_t getNumNeeded() const { return needed.size() + (needsAll ? 1 : 0); }

private:
  using Name = std::pair<StringRef, StringRef>;

  Name getName(const tflite::Operator &op) const {
    SmallVector<int32_t> inputs = elementsOf(op.inputs());
    return inputs.empty() ? Name() : names.lookup(inputs[0]);
  }
  bool isRegionOp(const tflite::Operator &op) const {
    using enum tflite::BuiltinOperator;
    return llvm::is_contained({IF, WHILE}, graph.getOpcode(op));
  }

  const tflite::Subgraph &graph;
  DenseMap<int32_t, Name> names;
  DenseSet<Name> needed;
  bool needsAll = false;
};
} // namespace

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
  // The next run reads what is assigned after a read in this one.
  VariableUses uses(graph);
  BitVector isTaken(operators.size());
  for (size_t known = -1;
       std::exchange(known, uses.getNumNeeded()) != uses.getNumNeeded();) {
    for (size_t position = operators.size(); position-- != 0;) {
      const Operator &op = *operators[position];
      if (!isWhole && !uses.assignsNeeded(op) &&
          llvm::none_of(elementsOf(op.outputs()), isComputed))
        continue;
      isTaken.set(position);
      needed.insert_range(elementsOf(op.inputs()));
      uses.need(op);
    }
  }
  for (unsigned position : isTaken.set_bits())
    selection.operators.emplace_back(position, operators[position]);

  for (int32_t input : elementsOf(graph.getGraph().inputs()))
    if (cut.from.empty() || isComputed(input))
      selection.inputs.push_back(input);
  return selection;
}
