//===- Importers.h - The importers, as the compiler calls them --*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_IMPORTERS_H
#define QUANT_OPT_LIB_IMPORT_IMPORTERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "quant-opt/Import/GraphDef.h"
#include "quant-opt/Import/ONNX.h"
#include "quant-opt/Import/TFLite.h"

namespace mlir::qgraph {

/// Sees `main` when it has its arguments and no node yet, with the names of the
/// outputs that it will have. It may refine arguments, or replace them by
/// constants. Null leaves them as the file has them.
using FixInputsFn = function_ref<LogicalResult(func::FuncOp main,
                                               ArrayRef<std::string> outputs)>;

/// Calls `fix`, and gives the value that then stands for each argument.
FailureOr<SmallVector<Value>>
fixInputs(func::FuncOp main, ArrayRef<std::string> outputs, FixInputsFn fix);

/// Ends `main`, which then returns `results` under `names`.
void setOutputs(func::FuncOp main, ValueRange results,
                ArrayRef<DictionaryAttr> names);

/// Erases the ops in `block` and its regions that nothing needs, but for those
/// in `kept`.
void eraseDeadOps(Block &block, const DenseSet<Operation *> &kept = {});

/// `entry` names a signature, or is empty for the first subgraph.
OwningOpRef<ModuleOp> importTFLite(llvm::MemoryBufferRef file, const Cut &cut,
                                   TFLiteRuntime runtime, StringRef entry,
                                   MLIRContext *context, FixInputsFn fix);

/// If the model is a link, `realFolder` is where it leads. Links to external
/// data may lead there too, as they do in a download cache.
OwningOpRef<ModuleOp> importONNX(StringRef bytes, const ONNXOptions &options,
                                 StringRef realFolder, MLIRContext *context,
                                 FixInputsFn fix);

OwningOpRef<ModuleOp> importGraphDef(StringRef bytes, bool isText,
                                     const Cut &cut, MLIRContext *context,
                                     FixInputsFn fix);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_IMPORT_IMPORTERS_H
