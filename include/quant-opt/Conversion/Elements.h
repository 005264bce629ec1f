//===- Elements.h - A released name of a header -----------------*- C++ -*-===//

#ifndef QUANT_OPT_CONVERSION_ELEMENTS_H
#define QUANT_OPT_CONVERSION_ELEMENTS_H

#include "quant-opt/Dialect/Elements.h"

namespace mlir::qgraph {

/// Deprecated: `canComputeElement`, but not `isByteArithmetic`.
bool isComputedByElement(Operation *op);

} // namespace mlir::qgraph

#endif // QUANT_OPT_CONVERSION_ELEMENTS_H
