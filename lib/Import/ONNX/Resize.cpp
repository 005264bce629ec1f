//===- Resize.cpp - Nearest, linear and cubic resizing --------------------===//
//
// By gathers, whose positions fold once the shapes are known.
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
  int64_t axis;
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
  if (mode == "half_pixel_symmetric")
    return from / 2 * (1.0 - to / (stretch.scale * from)) + centred;
  if (mode != "half_pixel")
    node.emitError() << "unsupported coordinate_transformation_mode " << mode;
  return centred;
}

static Formula locate(Node &node, const Stretch &stretch) {
  return select(equal(stretch.scale, 1.0), f32(node.countTo(stretch.to)),
                getCoordinates(node, stretch));
}

/// The cells at whole `positions`, or the nearest ones inside.
static Value pick(Node &node, Value tensor, const Stretch &stretch,
                  const Formula &positions) {
  Formula inside = clamp(i64(positions), 0.0, Formula(stretch.from) - 1.0);
  return node.gather(tensor, node.evaluate(inside), stretch.axis);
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

/// As in ONNX Runtime, each result is one sum over the corners of its cell, and
/// bytes truncate that.
static Value mixCorners(Node &node, ArrayRef<Stretch> stretches) {
  struct Corner {
    Value cells;
    SmallVector<Value> weights;
  };
  SmallVector<Corner> corners{{node[0]}};
  for (const Stretch &stretch : stretches) {
    Formula last = f32(stretch.from) - 1.0;
    Formula at = node.evaluate(clamp(locate(node, stretch), 0.0, last));
    std::array<Formula, 2> sides{floor(at), floor(at) + 1.0};
    std::array<Value, 2> weights;
    for (size_t side : {0, 1})
      weights[side] = node.alongAxis(
          node.evaluate(select(at < last, abs(at - sides[1 - side]), 0.5)),
          stretch.axis, node.getRank(node[0]));
    for (const Corner &corner : std::exchange(corners, {}))
      for (size_t side : {0, 1}) {
        corners.push_back(
            {pick(node, corner.cells, stretch, sides[side]), corner.weights});
        corners.back().weights.push_back(weights[side]);
      }
  }
  std::optional<Formula> sum;
  for (const Corner &corner : corners) {
    Formula weight = corner.weights.back();
    for (Value next : llvm::drop_begin(llvm::reverse(corner.weights)))
      weight = weight * next;
    sum = sum ? *sum + weight * corner.cells : weight * corner.cells;
  }
  return node.evaluate(*sum, node.getElement(0));
}

Formula qgraph::onnx::weighCubically(const Formula &distance,
                                     float coefficient) {
  double a = coefficient;
  Formula d = abs(distance);
  return select(
      d <= 1.0, ((a + 2) * d - (a + 3)) * d * d + 1.0,
      select(d < 2.0, ((a * d - 5 * a) * d + 8 * a) * d - 4 * a, 0.0));
}

/// Each result is a weighted sum of the cells around it. Antialiasing widens
/// that filter by as much as the axis shrinks.
static Value filter(Node &node, Value tensor, const Stretch &stretch,
                    bool isCubic) {
  bool antialiases = node.getFlag("antialias");
  Formula step = node.evaluate(min(stretch.scale, 1.0));
  if (!antialiases)
    step = createFloat(node.b, node.b.getLoc(), 1);
  Formula reach = i64(ceil((isCubic ? 2.0 : 1.0) / step));
  Formula at = node.expandDims(node.evaluate(locate(node, stretch)), 1);
  Formula offsets = f32(node.countTo(node.evaluate(2 * reach)) - reach + 1);
  Formula cells = floor(at) + offsets;
  Formula distance = (offsets - (at - floor(at))) * step;
  Formula weight =
      isCubic ? weighCubically(distance, node.getFloat("cubic_coeff_a", -0.75))
              : max(1.0 - abs(distance), 0.0);
  bool excludes = node.getFlag("exclude_outside");
  if (excludes)
    weight = select((0.0 <= cells) & (cells < f32(stretch.from)), weight, 0.0);
  Value weights = node.evaluate(weight);
  if (excludes || antialiases)
    weights = node.evaluate(Formula(weights) /
                            reduce(node, Reduction::Sum, weights, 1));
  for (int64_t axis = stretch.axis + 1; axis < node.getRank(tensor); ++axis)
    weights = node.expandDims(weights, -1);
  Value terms =
      node.evaluate(Formula(pick(node, tensor, stretch, cells)) * weights);
  return reduce(node, Reduction::Sum, terms, stretch.axis + 1,
                /*keepDims=*/false);
}

/// Gives all axes the scale of the one that `policy` picks.
static void keepAspectRatio(Node &node, StringRef policy,
                            MutableArrayRef<Stretch> stretches) {
  if (policy != "not_larger" && policy != "not_smaller")
    node.emitError() << "unknown keep_aspect_ratio_policy '" << policy << "'";
  Formula scale = stretches.front().scale;
  for (const Stretch &stretch : stretches)
    scale = policy == "not_larger" ? min(scale, stretch.scale)
                                   : max(scale, stretch.scale);
  for (Stretch &stretch : stretches) {
    stretch.scale = node.evaluate(scale);
    stretch.to = node.evaluate(i64(roundAway(scale * f32(stretch.from))));
  }
}

/// The scales, which before opset 9 are an attribute. Null if there are none.
static Value readScales(Node &node) {
  const AttributeProto *list =
      node.opset < 9 ? node.find("scales", AttributeProto::FLOATS) : nullptr;
  return list ? node.floats(llvm::to_vector(list->floats()))
              : node[node.opset < 11 ? 1 : 2];
}

/// The axes that change, in order.
static SmallVector<Stretch> readStretches(Node &node) {
  int64_t rank = node.getRank(node[0]);
  Dims axes = node.getInts("axes", getAxesFrom(0, rank));
  bool hasSizes = node[3] && !llvm::is_contained(node.getDims(node[3]), 0);
  Value list = hasSizes ? node[3] : readScales(node);
  if (!list || axes.empty() ||
      failed(mergeShapes(getShapeOf(list), Dims{std::ssize(axes)}))) {
    node.emitError() << "expected " << axes.size() << " scales or sizes";
    return {};
  }
  if (!hasSizes)
    node.require(0.0 < Formula(list), "expected scales above zero");

  SmallVector<Stretch> stretches;
  for (auto [position, given] : llvm::enumerate(axes)) {
    int64_t axis = node.normalize(given, rank).value_or(0);
    if (llvm::any_of(stretches,
                     [&](const Stretch &other) { return other.axis == axis; }))
      node.emitError() << "axes [" << axes << "] name an axis twice";
    Value entry =
        node.gather(list, node.index(static_cast<int64_t>(position)), 0);
    Stretch &stretch = stretches.emplace_back(
        Stretch{axis, node.getSize(node[0], axis), entry, entry});
    if (hasSizes)
      stretch.scale = node.evaluate(f32(entry) / f32(stretch.from));
    else
      stretch.to = node.evaluate(i64(f32(stretch.from) * entry));
  }
  if (StringRef policy = node.getString("keep_aspect_ratio_policy", "stretch");
      hasSizes && policy != "stretch")
    keepAspectRatio(node, policy, stretches);

  auto stays = [](const Stretch &stretch) {
    return matchPattern(stretch.scale, m_OneFloat());
  };
  llvm::erase_if(stretches, stays);
  // If no size changes, ONNX Runtime copies the input, whatever the scales.
  Formula changes = node.index(0);
  for (const Stretch &stretch : stretches)
    changes = changes + abs(Formula(stretch.to) - stretch.from);
  for (Stretch &stretch : stretches)
    stretch.scale =
        node.evaluate(select(equal(changes, 0.0), 1.0, stretch.scale));
  llvm::erase_if(stretches, stays);
  std::ranges::sort(stretches, {}, &Stretch::axis);
  return stretches;
}

/// ONNX Runtime mixes the last two axes, or of an odd rank three, even those
/// that keep their size. That shows in bytes. False if other axes change.
static bool addStillAxes(Node &node, SmallVector<Stretch> &stretches) {
  int64_t rank = node.getRank(node[0]);
  int64_t first = rank - 2 - rank % 2;
  if (stretches.empty() || first < 0 || first > 2 ||
      stretches.front().axis < first)
    return false;
  for (int64_t axis : llvm::seq(first, rank))
    if (std::ranges::count(stretches, axis, &Stretch::axis) == 0) {
      Value size = node.getSize(node[0], axis);
      stretches.insert(
          stretches.begin() + (axis - first),
          {axis, size, size, createFloat(node.b, node.b.getLoc(), 1)});
    }
  return true;
}

static Results importResize(Node &node) {
  // Each matters only in some modes.
  node.ignore({"cubic_coeff_a", "exclude_outside", "extrapolation_value",
               "nearest_mode", "coordinate_transformation_mode"});
  StringRef mode = node.getString("mode", "nearest");
  bool antialiases = node.getFlag("antialias");
  bool mixes = mode == "linear" && !antialiases;
  SmallVector<Stretch> stretches = readStretches(node);
  if (node.hasFailed())
    return {};
  if (mixes && node.getElement(0).isInteger(8) && addStillAxes(node, stretches))
    return {mixCorners(node, stretches)};
  if (mode == "nearest"
          ? antialiases
          : (mode != "linear" && mode != "cubic") ||
                (!stretches.empty() && !node.getElement(0).isF32()))
    return node.emitError()
           << "the mode " << mode << " is unsupported on these axes of "
           << node.getElement(0) << (antialiases ? ", with antialias" : "");
  if (mixes && !stretches.empty() && stretches.size() <= 3)
    return {mixCorners(node, stretches)};

  Value result = node[0];
  for (const Stretch &stretch : llvm::reverse(stretches))
    result =
        mode == "nearest"
            ? pick(node, result, stretch,
                   roundToNearest(node, locate(node, stretch), stretch.scale))
            : filter(node, result, stretch, mode == "cubic");
  return {result};
}

ArrayRef<Operator> qgraph::onnx::getResizeOperators() {
  static const Operator operators[] = {{"Resize", "xFFI", importResize},
                                       {"Upsample", "xF", importResize}};
  return operators;
}
