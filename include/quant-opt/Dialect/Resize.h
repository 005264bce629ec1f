//===- Resize.h - The arithmetic of a resize --------------------*- C++ -*-===//

#ifndef QUANT_OPT_DIALECT_RESIZE_H
#define QUANT_OPT_DIALECT_RESIZE_H

#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// A row of `getResizeTable`, as i32 fields: the two inputs that a position
/// lies between, and the second one's weight, in 1024ths or as an f32's bits.
enum ResizeField : uint8_t { LowInput, HighInput, HighWeight, NumResizeFields };

/// A row for each of the result's positions along `axis`.
Bytes getResizeTable(ResizeOp op, int64_t axis);

/// A stored result from the stored `corners`, in reading order, and the
/// `HighWeight` of each axis. Takes scalars or vectors alike.
Value interpolate(ImplicitLocOpBuilder &b, ResizeOp op, ValueRange corners,
                  Value yWeight, Value xWeight);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_RESIZE_H
