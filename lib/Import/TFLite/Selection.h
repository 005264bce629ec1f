//===- Selection.h - The part of a subgraph between cuts --------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_SELECTION_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_SELECTION_H

#include "Subgraph.h"
#include "quant-opt/Import/Cut.h"

namespace mlir::qgraph::tflite {

struct Selection {
  bool isFed(int32_t tensor) const {
    return llvm::is_contained(ArrayRef(inputs).take_front(numFed), tensor);
  }

  SmallVector<int32_t> inputs, outputs;
  /// How many of the inputs the cut names.
  size_t numFed = 0;
  /// In running order, with their positions in the file.
  SmallVector<std::pair<size_t, const Operator *>> operators;
};

FailureOr<Selection> select(const Subgraph &graph, const Cut &cut,
                            MLIRContext *context);

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_SELECTION_H
