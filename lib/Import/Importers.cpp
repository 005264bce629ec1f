//===- Importers.cpp - What the importers' entry points share -------------===//

#include "Importers.h"
#include "Dialect/ControlFlow.h"

using namespace mlir;
using namespace mlir::qgraph;

FailureOr<SmallVector<Value>> qgraph::fixInputs(func::FuncOp main,
                                                ArrayRef<std::string> outputs,
                                                FixInputsFn fix) {
  // As a user of each argument, this op learns what replaces it.
  auto b = OpBuilder::atBlockEnd(&main.front());
  OwningOpRef<func::ReturnOp> user =
      func::ReturnOp::create(b, main.getLoc(), main.getArguments());
  if (fix && failed(fix(main, outputs)))
    return failure();
  return llvm::to_vector(user->getOperands());
}

void qgraph::setOutputs(func::FuncOp main, ValueRange results,
                        ArrayRef<DictionaryAttr> names) {
  auto b = OpBuilder::atBlockEnd(&main.front());
  func::ReturnOp::create(b, main.getLoc(), results);
  main.setType(b.getFunctionType(main.getArgumentTypes(), results.getTypes()));
  main.setAllResultAttrs(names);
}

void qgraph::eraseDeadOps(Block &block, const DenseSet<Operation *> &kept) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (!kept.contains(&op) && isOpTriviallyDead(&op))
      op.erase();
    else if (isControlFlow(&op))
      for (Region &region : op.getRegions())
        eraseDeadOps(region.front());
  }
}

OwningOpRef<ModuleOp> qgraph::importTFLite(llvm::MemoryBufferRef file,
                                           const Cut &cut,
                                           TFLiteRuntime runtime,
                                           MLIRContext *context) {
  return importTFLite(file, cut, runtime, /*entry=*/"", context,
                      /*fix=*/nullptr);
}

OwningOpRef<ModuleOp> qgraph::importONNX(StringRef bytes,
                                         const ONNXOptions &options,
                                         MLIRContext *context) {
  return importONNX(bytes, options, /*realFolder=*/"", context,
                    /*fix=*/nullptr);
}

OwningOpRef<ModuleOp> qgraph::importGraphDef(StringRef bytes, bool isText,
                                             const Cut &cut,
                                             MLIRContext *context) {
  return importGraphDef(bytes, isText, cut, context, /*fix=*/nullptr);
}
