//===- Bindings.cpp - Inputs fixed at compile time ------------------------===//

#include "Internal.h"

#include "quant-opt/Dialect/QGraph.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace quantopt;

LogicalResult quantopt::verifyNoInputPipeline(func::FuncOp entry) {
  bool found = false;
  entry.walk([&](Operation *op) {
    if (!op->hasTrait<IsInputOp>() ||
        llvm::any_of(op->getUsers(), [](Operation *user) {
          return user->hasTrait<IsInputOp>();
        }))
      return;
    auto name = op->getLoc()->findInstanceOf<NameLoc>();
    op->emitOpError(
        "is unsupported in compiled code; cut the graph after it with --from=")
        << (name ? name.getName().getValue() : "NODE");
    found = true;
  });
  return failure(found);
}

Result<std::vector<size_t>> Model::findInputsToBind() const {
  std::scoped_lock lock(impl->mutex);
  ErrorCollector errors(&impl->context, impl->fileName);
  func::FuncOp entry = getEntry(*impl->module);
  if (failed(verifyNoInputPipeline(entry)))
    return errors.take();

  llvm::SetVector<Value> needed;
  entry.walk(
      [&](Operation *op) { needed.insert_range(getCompileTimeOperands(op)); });
  for (size_t i = 0; i < needed.size(); ++i)
    // A shape, or an array's size, does not depend on the data.
    if (Operation *source = needed[i].getDefiningOp();
        source && !isa<ShapeOp, ArraySizeOp>(source))
      needed.insert_range(source->getOperands());
  std::vector<size_t> indices;
  for (BlockArgument input : entry.getArguments())
    if (needed.contains(input) && isa<IntegerType>(getElementTypeOrSelf(input)))
      indices.push_back(input.getArgNumber());
  return indices;
}

LogicalResult quantopt::bindInputs(func::FuncOp entry,
                                   std::vector<TensorInfo> &inputs,
                                   std::span<const Binding> bindings) {
  auto emitError = [&] {
    return mlir::emitError(UnknownLoc::get(entry.getContext()));
  };
  std::vector<std::string> names;
  for (const Binding &binding : bindings)
    names.push_back(binding.name);
  FailureOr<std::vector<size_t>> indices = matchNames(inputs, names, emitError);
  if (failed(indices))
    return failure();

  BitVector bound(inputs.size());
  OpBuilder b(entry.getBody());
  for (auto [index, binding] : llvm::zip_equal(*indices, bindings)) {
    BlockArgument argument = entry.getArgument(index);
    const TensorInfo &input = inputs[index];
    if (binding.type != input.type || input.isOpaque)
      return emitError() << "input '" << input.name << "': expected "
                         << formatType(input) << ", got "
                         << formatType(binding.shape, binding.type);
    if (failed(setShape(argument, input, binding.shape, emitError)))
      return failure();
    auto type = cast<ShapedType>(argument.getType());
    if (std::ssize(binding.bytes) != getTensorBytes(type))
      return emitError() << "input '" << input.name << "': expected "
                         << getTensorBytes(type) << " bytes, got "
                         << binding.bytes.size();
    argument.replaceAllUsesWith(ConstantOp::create(
        b, argument.getLoc(), type, getConstantFromBytes(type, binding.bytes)));
    bound.set(index);
  }
  for (size_t index = inputs.size(); index-- != 0;)
    if (bound.test(index))
      inputs.erase(inputs.begin() + index);
  return entry.eraseArguments(bound);
}
