//===- Variables.h - A model's variables and variable tensors ---*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_VARIABLES_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_VARIABLES_H

#include "Node.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::qgraph::tflite {

/// They are declared for the whole model at once, so that its signatures agree
/// on the state. That waits for the first use, so that a cut can leave out what
/// is unsupported about them.
class Variables {
public:
  // Each variable has a key. A handle is a constant that holds it.
  static std::string getKey(const Subgraph &graph, int32_t tensor);
  static std::string getKey(StringRef container, StringRef name);

  LogicalResult declareAll(Scope &scope);
  FailureOr<Value> read(Scope &scope, StringRef key);
  void assign(Node &node, StringRef key, Value value);
  bool isUsed() const { return wasUsed; }
  /// Puts them after `main`, with a hash of the model's weights.
  void addTo(func::FuncOp main, const Subgraph &graph);

private:
  struct Variable {
    StringAttr name;
    RankedTensorType type;
    /// Null if the model gives none; it then starts as zeros.
    DenseElementsAttr initial;
    bool mayBeAssigned = false;
  };

  Variable &declare(StringRef key, StringRef name, RankedTensorType type);
  LogicalResult runInitializers(Scope &scope, const Subgraph &graph);
  LogicalResult declareOthers(Scope &scope, const Subgraph &graph);

  llvm::MapVector<std::string, Variable, std::map<std::string, unsigned>>
      variables;
  llvm::StringSet<> names{"main"};
  DenseSet<int32_t> initializers;
  bool isDeclared = false, isInitializing = false, wasUsed = false;
};

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_VARIABLES_H
