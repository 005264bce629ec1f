//===- Cut.h - Part of a model ----------------------------------*- C++ -*-===//

#ifndef QUANT_OPT_IMPORT_CUT_H
#define QUANT_OPT_IMPORT_CUT_H

#include <string>
#include <vector>

namespace mlir::qgraph {

/// Names of the tensors at which to cut a model.
struct Cut {
  /// These become the first inputs; the model's own follow, if still needed.
  std::vector<std::string> from;
  /// The outputs, in order. If empty, the model's own.
  std::vector<std::string> to;
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_IMPORT_CUT_H
