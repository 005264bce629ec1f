//===- Bindings.cpp - The inputs that must be fixed or cut off ------------===//

#include "Internal.h"

#include "quant-opt/Dialect/QGraph.h"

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
  return findInputsToBind({});
}

Result<std::vector<size_t>>
Model::findInputsToBind(const CompileOptions &options) const {
  std::scoped_lock lock(impl->mutex);
  ErrorCollector errors(&impl->context, impl->fileName);
  FailureOr<std::vector<GivenInput>> given = matchInputs(*impl, options);
  if (failed(given))
    return errors.take();
  if (impl->isSchedule())
    return std::vector<size_t>();
  OwningOpRef<ModuleOp> module = impl->instantiate(
      *given, options, OpenShape::Stays, [](const Twine &) {});
  InputCauses causes = errors.getCauses();
  if (module ? failed(verifyNoInputPipeline(getEntry(*module)))
             : causes.empty())
    return errors.take();
  if (module) {
    SmallVector<Value> needed;
    module->walk(
        [&](Operation *op) { needed.append(getCompileTimeOperands(op)); });
    causes = InputCauses::find(needed, Need::Value);
  }

  // The function has only the inputs that are not bound yet.
  std::vector<size_t> indices;
  unsigned position = 0;
  for (auto [index, input] : llvm::enumerate(*given))
    if (!input.binding && llvm::is_contained(causes.toBind, position++))
      indices.push_back(index);
  return indices;
}
