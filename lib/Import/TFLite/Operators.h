//===- Operators.h - The operators that the importer knows ------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_OPERATORS_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_OPERATORS_H

#include "Node.h"

namespace mlir::qgraph::tflite {

/// The element types that an operator's data inputs and result may have.
enum class Domain : uint8_t {
  Any,
  /// Each is float or 8-bit quantized.
  Cast,
  /// All are float, or all 8-bit quantized.
  Arithmetic,
  /// All are 8-bit quantized.
  Quantized,
};

struct OperatorInfo {
  BuiltinOperator opcode;
  FailureOr<Value> (*translate)(const Node &);
  unsigned requiredInputs;
  /// Unset if the operator takes any number of inputs.
  std::optional<unsigned> maxInputs;
  Domain domain = Domain::Any;
  /// The leading inputs that `domain` governs.
  unsigned dataInputs = 1;
};

/// Null if the importer lacks the operator.
const OperatorInfo *lookupOperator(BuiltinOperator opcode);

/// "TANH" or "CONV_2D on FLOAT32, INT8 tensors", if the importer cannot take
/// `op`; otherwise empty.
std::string describeIfUnsupported(const Subgraph &graph, const Operator &op);

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_OPERATORS_H
