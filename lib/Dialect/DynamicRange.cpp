//===- DynamicRange.cpp - Scales that follow from the values --------------===//

#include "DynamicRange.h"

using namespace mlir;
using namespace mlir::qgraph;

// Limiting to whole numbers may come before the rounding. NaN gives zero.
static Formula roundWithin(const Formula &x, const Formula &low,
                           const Formula &high) {
  return roundSmall(clamp(select(equal(x, x), x, 0.0), low, high));
}

Formula qgraph::quantizeLinearly(const Formula &real, const Formula &scale,
                                 const Formula &zeroPoint, StoredRange codes) {
  return roundWithin(real / scale, f32(codes.min - zeroPoint),
                     f32(codes.max - zeroPoint)) +
         zeroPoint;
}

Formula qgraph::getDynamicScale(const Formula &least, const Formula &most) {
  Formula low = min(0.0, least);
  Formula high = max(0.0, most);
  return select(equal(low, high), 1.0, (high - low) / 255.0);
}

Formula qgraph::getDynamicZeroPoint(const Formula &least,
                                    const Formula &scale) {
  return roundWithin(-min(0.0, least) / scale, 0.0, 255.0);
}

Formula qgraph::getBlockScale(const Formula &largest) {
  return largest / 127.0;
}

Formula qgraph::quantizeInBlock(const Formula &real, const Formula &largest) {
  return roundWithin(real * (127.0 / largest), -127.0, 127.0);
}
