//===- Operators.h - Which operators the importer takes ---------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_OPERATORS_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_OPERATORS_H

#include "Node.h"

namespace mlir::qgraph::tflite {

/// Null if the importer lacks the operator.
const OperatorInfo *lookupOperator(const Subgraph &graph, const Operator &op);

/// The letters that a signature has for `count` inputs or results.
std::string getInputLetters(const OperatorInfo &info, size_t count);
std::string getResultLetters(const OperatorInfo &info, size_t count);

/// "LSTM" or "TANH on INT32 tensors", if the importer cannot take `op`;
/// otherwise empty.
std::string describeIfUnsupported(const Subgraph &graph, const Operator &op);

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_OPERATORS_H
