//===- InputCauses.h - The inputs that keep a shape unknown -----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_INPUTCAUSES_H
#define QUANT_OPT_LIB_DIALECT_INPUTCAUSES_H

#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// What must be known of a tensor at compile time.
enum class Need : uint8_t { Shape, Value };

/// What to fix of a function's inputs for some tensors to become known.
struct InputCauses {
  static InputCauses find(ArrayRef<Value> tensors, Need need);
  /// Those that `blameInputs` gave to an error.
  static InputCauses read(Diagnostic &error);

  bool empty() const { return toBind.empty() && !hasOpenShape; }

  /// The positions of the inputs whose values are needed, in order.
  SmallVector<unsigned> toBind;
  bool hasOpenShape = false;
  /// False if the tensors depend on data, or on an op that does not fold.
  bool suffice = true;
};

/// Ends `error`, which says that `tensor` is not known, with the flags that
/// would make it so, if any would.
InFlightDiagnostic blameInputs(InFlightDiagnostic error, Value tensor,
                               Need need);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_INPUTCAUSES_H
