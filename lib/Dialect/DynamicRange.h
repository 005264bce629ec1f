//===- DynamicRange.h - Scales that follow from the values ------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_DYNAMICRANGE_H
#define QUANT_OPT_LIB_DIALECT_DYNAMICRANGE_H

#include "quant-opt/Dialect/Formula.h"

namespace mlir::qgraph {

/// `round(real / scale) + zeroPoint`, as `qgraph.linear_quantize` has it, for
/// codes of at most 16 bits.
Formula quantizeLinearly(const Formula &real, const Formula &scale,
                         const Formula &zeroPoint, StoredRange codes);

// What `qgraph.dynamic_quantize` makes of the least and the largest value.
Formula getDynamicScale(const Formula &least, const Formula &most);
Formula getDynamicZeroPoint(const Formula &least, const Formula &scale);

// A block of inputs of `qgraph.block_matmul`, by its largest magnitude.
Formula getBlockScale(const Formula &largest);
Formula quantizeInBlock(const Formula &real, const Formula &largest);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_DYNAMICRANGE_H
