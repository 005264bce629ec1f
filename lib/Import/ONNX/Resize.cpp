//===- Resize.cpp - Nearest and linear resizing ---------------------------===//
//
// One axis at a time, by gathers whose positions fold once the shapes are
// known.
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

namespace {
/// The scalars that describe the resizing of an axis.
struct Stretch {
  Value from, to, scale;
};
} // namespace

/// Where in the input each element of the result lies.
static Formula getCoordinates(Node &node, const Stretch &stretch) {
  Formula at = f32(node.countTo(stretch.to));
  Formula from = f32(stretch.from);
  Formula to = f32(stretch.to);
  Formula centred = (at + 0.5) / stretch.scale - 0.5;
  StringRef mode =
      node.getString("coordinate_transformation_mode",
                     node.opset < 11 ? "asymmetric" : "half_pixel");
  if (mode == "asymmetric")
    return at / stretch.scale;
  if (mode == "align_corners")
    return select(1.0 < to, at * (from - 1.0) / (to - 1.0), 0.0);
  if (mode == "pytorch_half_pixel")
    return select(1.0 < to, centred, 0.0);
  if (mode == "tf_half_pixel_for_nn")
    return (at + 0.5) / stretch.scale;
  if (mode != "half_pixel")
    node.emitError() << "unsupported coordinate_transformation_mode " << mode;
  return centred;
}

static Formula roundToNearest(Node &node, const Formula &at,
                              const Formula &scale) {
  if (node.opset < 11)
    return select(scale < 1.0, ceil(at), floor(at));
  StringRef mode = node.getString("nearest_mode", "round_prefer_floor");
  if (mode == "floor" || mode == "ceil")
    return mode == "floor" ? floor(at) : ceil(at);
  if (mode != "round_prefer_floor" && mode != "round_prefer_ceil")
    node.emitError() << "unknown nearest_mode '" << mode << "'";
  // A position in float32 may just miss its tie. This is ONNX Runtime's margin.
  constexpr double tie = 0.5 + 1e-6;
  return mode == "round_prefer_floor" ? ceil(f64(at) - tie)
                                      : floor(f64(at) + tie);
}

static Value resizeAxis(Node &node, Value tensor, int64_t axis,
                        const Stretch &stretch, bool isLinear) {
  Formula at = select(equal(stretch.scale, 1.0), f32(node.countTo(stretch.to)),
                      getCoordinates(node, stretch));
  Formula last = Formula(stretch.from) - 1.0;
  auto pick = [&](const Formula &whole) {
    return node.gather(tensor, node.evaluate(clamp(i64(whole), 0.0, last)),
                       axis);
  };
  if (!isLinear)
    return pick(roundToNearest(node, at, stretch.scale));
  at = clamp(at, 0.0, f32(last));
  Formula weight =
      node.alongAxis(node.evaluate(at - floor(at)), axis, node.getRank(tensor));
  Formula below = pick(floor(at));
  Formula above = pick(floor(at) + 1.0);
  return node.evaluate(select(equal(weight, 0.0), below,
                              below * (1.0 - weight) + above * weight));
}

static Results importResize(Node &node) {
  // The first three matter only in modes that are refused.
  node.ignore({"cubic_coeff_a", "exclude_outside", "extrapolation_value",
               "nearest_mode", "coordinate_transformation_mode"});
  StringRef mode = node.getString("mode", "nearest");
  if (mode != "nearest" && (mode != "linear" || !node.getElement(0).isF32()))
    return node.emitError() << "the mode " << mode << " is unsupported on "
                            << node.getElement(0);
  if (node.getFlag("antialias") ||
      node.getString("keep_aspect_ratio_policy", "stretch") != "stretch")
    return node.emitError()
           << "antialias and keep_aspect_ratio_policy are unsupported";

  int64_t rank = node.getRank(node[0]);
  Dims axes = node.getInts("axes", llvm::to_vector<4>(llvm::seq(rank)));
  bool hasSizes = node[3] && !llvm::is_contained(node.getDims(node[3]), 0);
  Value list = hasSizes ? node[3] : node[node.opset < 11 ? 1 : 2];
  if (!list || failed(mergeShapes(getShapeOf(list), Dims{std::ssize(axes)})))
    return node.emitError() << "expected " << axes.size() << " scales or sizes";

  if (!hasSizes)
    node.require(0.0 < Formula(list), "expected scales above zero");

  SmallVector<std::pair<int64_t, Stretch>> stretches;
  Formula changes = node.index(0);
  for (auto [position, given] : llvm::enumerate(axes)) {
    FailureOr<int64_t> axis = node.normalize(given, rank);
    if (failed(axis))
      return {};
    Value entry =
        node.gather(list, node.index(static_cast<int64_t>(position)), 0);
    Stretch stretch{node.getSize(node[0], *axis), entry, entry};
    if (hasSizes)
      stretch.scale = node.evaluate(f32(entry) / f32(stretch.from));
    else
      stretch.to = node.evaluate(i64(f32(stretch.from) * entry));
    if (matchPattern(stretch.scale, m_OneFloat()))
      continue;
    stretches.emplace_back(*axis, stretch);
    changes = changes + abs(Formula(stretch.to) - stretch.from);
  }

  Value result = node[0];
  for (auto &[axis, stretch] : stretches) {
    // If no size changes, ONNX Runtime copies the input, whatever the scales.
    stretch.scale =
        node.evaluate(select(equal(changes, 0.0), 1.0, stretch.scale));
    if (!matchPattern(stretch.scale, m_OneFloat()))
      result = resizeAxis(node, result, axis, stretch, mode == "linear");
  }
  return Values{result};
}

ArrayRef<Operator> qgraph::onnx::getResizeOperators() {
  static const Operator operators[] = {{"Resize", "xFFI", importResize}};
  return operators;
}
