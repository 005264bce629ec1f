//===- Detection.cpp - Top-k, suppression and decoded boxes ---------------===//
//
// Suppression is a loop that takes the best box and lowers the scores of those
// that overlap it, each trip on the vector kernels.
//
//===----------------------------------------------------------------------===//

#include "../Regions.h"
#include "Scope.h"
#include "llvm/ADT/StringSet.h"

#include <flatbuffers/flexbuffers.h>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

/// The score of a box that is out of the running.
constexpr double dropped = -std::numeric_limits<double>::infinity();

static Results importTopK(Node &node) {
  Values best = node.takeBest(Reduction::Max, node[0],
                              node.getConstantList(1, "a count", 1).front(),
                              node.b.getI32Type());
  if (node.scope.graph.getTensor(node.op.outputs()->Get(1)).type() ==
      tflite::TensorType::INT64)
    best[1] = node.evaluate(best[1], node.b.getI64Type());
  return best;
}

namespace {
/// A vector of each coordinate. The least corner comes first.
struct Boxes {
  Boxes pick(Node &node, Value positions) const {
    auto at = [&](Value all) { return node.gather(all, positions, 0); };
    return {at(top), at(left), at(bottom), at(right)};
  }
  Formula getArea() const {
    return (Formula(bottom) - top) * (Formula(right) - left);
  }

  Value top, left, bottom, right;
};

struct Best {
  Value score, position;
};
} // namespace

/// Intersection over union.
static Formula getOverlap(const Boxes &a, const Boxes &b) {
  Formula height = max(min(a.bottom, b.bottom) - max(a.top, b.top), 0.0);
  Formula shared =
      height * max(min(a.right, b.right) - max(a.left, b.left), 0.0);
  auto [first, second] = std::array{a.getArea(), b.getArea()};
  return select(first <= 0.0, 0.0,
                select(second <= 0.0, 0.0, shared / (first + second - shared)));
}

/// The first of the largest `scores` along the last axis. Reductions find it
/// faster than an `arg_reduce` of floats does.
static Best findBest(Node &node, Value scores) {
  Value last = node.indices(-1);
  int64_t count = node.getDims(scores).back();
  Value score = node.reduce(Reduction::Max, scores, last);
  Value positions =
      node.createVector<int32_t>(llvm::to_vector(llvm::seq<int32_t>(count)));
  Value position = node.reduce(
      Reduction::Min,
      select(equal(scores, score), positions, static_cast<double>(count)), last,
      /*keepDims=*/false);
  return {node.squeeze(score, -1), position};
}

static void requireBoxCount(Node &node, int64_t count) {
  if (count == 0 || count > maxIndexElements)
    node.emitError() << count
                     << " boxes or classes are unsupported; expected 1 to "
                     << maxIndexElements;
}

//===----------------------------------------------------------------------===//
// NON_MAX_SUPPRESSION_V4 and V5
//===----------------------------------------------------------------------===//

// As in the reference, a box that is taken drops out only by overlapping
// itself. One without an area is taken again and again.
static Results importSuppression(Node &node) {
  int64_t count = node.getStaticDims(node[1], 1, "a list of scores")[0];
  int64_t most = node.getConstantList(2, "a count", 1).front();
  requireBoxCount(node, count);
  node.requireDims(node[0], {count, 4}, "boxes");
  for (Value scalar : ArrayRef(node.inputs).drop_front(3))
    node.requireDims(scalar, {}, "a threshold or a sigma");
  if (most < 0)
    node.emitError() << "expected a count that is not negative, found " << most;
  if (node.hasFailed())
    return {};
  Value sigma = node[5];
  if (sigma)
    node.requireDomain(0.0 <= Formula(sigma));

  auto getSide = [&](int64_t column,
                     Formula (*pick)(const Formula &, const Formula &)) {
    Value first = node.gather(node[0], node.index(column), 1);
    return node.evaluate(
        pick(first, node.gather(node[0], node.index(column + 2), 1)));
  };
  Boxes boxes{getSide(0, min), getSide(1, min), getSide(0, max),
              getSide(1, max)};
  auto keepAbove = [&](const Formula &scores) {
    return node.evaluate(select(Formula(node[4]) < scores, scores, dropped));
  };
  Value scores = keepAbove(node[1]);
  Value candidates = node.reduce(Reduction::Sum, i32(dropped < Formula(scores)),
                                 node.indices(0), /*keepDims=*/false);
  Best first = findBest(node, scores);

  Scan scan{most,
            {scores, first.score, first.position, candidates},
            {{}, {}},
            [](ValueRange v) {
              return (dropped < Formula(v[1])) & (0.0 < Formula(v[3]));
            }};
  Results taken = scan.build(node, [&](Value, ValueRange v) -> Results {
    Formula overlap = getOverlap(boxes, boxes.pick(node, v[2]));
    Formula lowered = v[0];
    if (sigma)
      lowered = select(
          0.0 < Formula(sigma),
          lowered * exp(f32(-0.5 / f64(sigma)) * overlap * overlap), lowered);
    Value rest =
        keepAbove(select(Formula(node[3]) <= overlap, dropped, lowered));
    Best next = findBest(node, rest);
    return {rest, next.score, next.position, node.evaluate(Formula(v[3]) - 1),
            v[2], v[1]};
  });
  if (node.hasFailed())
    return {};
  Value number = node.evaluate(i32(taken.back()));
  return sigma ? Results{taken[4], taken[5], number}
               : Results{taken[4], number};
}

//===----------------------------------------------------------------------===//
// TFLite_Detection_PostProcess
//===----------------------------------------------------------------------===//

namespace {
struct DetectionOptions {
  int64_t maxDetections = 0, classesPerDetection = 0, detectionsPerClass = 100,
          numClasses = 0;
  bool isRegular = false;
  float leastScore = 0, mostOverlap = 0;
  /// Of y, x, height and width.
  std::array<float, 4> scales{};
};

/// For each box that is taken, its class, its position and its score. The rows
/// past `count` hold zeros.
struct Detections {
  Value classes, positions, scores, count;
};
} // namespace

static DetectionOptions readDetectionOptions(Node &node) {
  const auto *bytes = node.op.custom_options();
  // The verifier wants its bytes aligned.
  std::vector<uint8_t> copy = bytes ? std::vector(bytes->begin(), bytes->end())
                                    : std::vector<uint8_t>();
  if (!flexbuffers::VerifyBuffer(copy.data(), copy.size()) ||
      !flexbuffers::GetRoot(copy).IsMap()) {
    node.emitError() << "expected its options as a FlexBuffer map";
    return {};
  }
  flexbuffers::Map map = flexbuffers::GetRoot(copy).AsMap();
  llvm::StringSet<> known;
  auto read = [&]<typename T>(const char *key, T &value) {
    known.insert(key);
    if (!map[key].IsNull())
      value = std::is_same_v<T, float> ? static_cast<T>(map[key].AsFloat())
                                       : static_cast<T>(map[key].AsInt32());
  };
  DetectionOptions options;
  read("max_detections", options.maxDetections);
  read("max_classes_per_detection", options.classesPerDetection);
  read("detections_per_class", options.detectionsPerClass);
  read("num_classes", options.numClasses);
  read("use_regular_nms", options.isRegular);
  read("nms_score_threshold", options.leastScore);
  read("nms_iou_threshold", options.mostOverlap);
  for (auto [key, scale] :
       llvm::zip_equal(std::array{"y_scale", "x_scale", "h_scale", "w_scale"},
                       options.scales))
    read(key, scale);
  // A name that starts with '_' is a converter's note.
  for (size_t i : llvm::seq(map.size()))
    if (StringRef key = map.Keys()[i].AsKey();
        !known.contains(key) && !key.starts_with("_"))
      node.emitError() << "unsupported option '" << key << "'";
  if (options.maxDetections < 1 || options.classesPerDetection < 1 ||
      (options.isRegular && options.detectionsPerClass < 1))
    node.emitError() << "expected positive numbers of detections and classes";
  if (std::isnan(options.mostOverlap) || options.mostOverlap <= 0 ||
      options.mostOverlap > 1)
    node.emitError()
        << "expected an nms_iou_threshold above 0 and up to 1, found "
        << options.mostOverlap;
  return options;
}

static Value toReal(Node &node, Value tensor) {
  return isQuantized(tensor)
             ? node.create<DequantizeOp>(node.b.getF32Type(), tensor)
             : tensor;
}

/// Encodings and anchors are (y, x, height, width).
static Boxes decodeBoxes(Node &node, Value encodings, Value anchors,
                         ArrayRef<float> scales) {
  std::array<std::array<Value, 2>, 2> ends;
  for (int64_t axis : {0, 1}) {
    auto getColumn = [&](Value rows, int64_t column) {
      return toReal(node, node.gather(rows, node.index(column), 1));
    };
    auto [shift, growth, origin, size] =
        std::array{getColumn(encodings, axis), getColumn(encodings, axis + 2),
                   getColumn(anchors, axis), getColumn(anchors, axis + 2)};
    node.requireDomain(
        0.0 <= Formula(node.reduce(Reduction::Min, size, node.indices(0))));
    Value centre =
        node.evaluate(f32(f64(shift) / scales[axis] * size + origin));
    Value half = node.evaluate(
        f32(0.5 * expWide(f64(growth) / scales[axis + 2]) * size));
    ends[axis] = {node.evaluate(Formula(centre) - half),
                  node.evaluate(Formula(centre) + half)};
  }
  return {ends[0][0], ends[1][0], ends[0][1], ends[1][1]};
}

/// Takes boxes best first, from `scores` with a row for each class. A box
/// suppresses only within its row, so each trip changes one row.
static Detections takeDetections(Node &node, const Boxes &boxes, Value scores,
                                 const DetectionOptions &options,
                                 int64_t perRow) {
  scores = node.evaluate(
      select(options.leastScore <= Formula(scores), scores, dropped));
  Best rows = findBest(node, scores);
  Best first = findBest(node, rows.score);
  int64_t numBoxes = node.getDims(scores).back();
  Value positions =
      node.createVector<int32_t>(llvm::to_vector(llvm::seq<int32_t>(numBoxes)));
  Value quotas = node.createVector<int32_t>(
      SmallVector<int32_t>(node.getDims(scores).front(), perRow));

  enum Carried : uint8_t {
    Scores,
    RowScores,
    RowPositions,
    Quotas,
    Score,
    Row
  };
  Scan scan{
      options.maxDetections,
      {scores, rows.score, rows.position, quotas, first.score, first.position},
      {{}, {}, {}},
      [](ValueRange v) { return dropped < Formula(v[Score]); }};
  Results taken = scan.build(node, [&](Value, ValueRange v) -> Results {
    auto get = [&](Carried all) { return node.gather(v[all], v[Row], 0); };
    auto put = [&](Carried all, Value value) {
      return node.apply<PutOp>(v[all], value, v[Row], 0);
    };
    Value position = get(RowPositions);
    Value quota = node.evaluate(Formula(get(Quotas)) - 1);
    Formula overlap = getOverlap(boxes.pick(node, position), boxes);
    Formula isOut = select(
        equal(positions, position), 1.0,
        select(options.mostOverlap < overlap, 1.0, i32(equal(quota, 0.0))));
    Value rest = node.evaluate(select(0.0 < isOut, dropped, get(Scores)));
    Best ofRow = findBest(node, rest);
    Results next{put(Scores, rest), put(RowScores, ofRow.score),
                 put(RowPositions, ofRow.position), put(Quotas, quota)};
    Best overall = findBest(node, next[RowScores]);
    next.append({overall.score, overall.position, v[Row], position, v[Score]});
    return next;
  });
  if (node.hasFailed())
    return {};
  ArrayRef<Value> stacks =
      ArrayRef<Value>(taken).drop_front(scan.initial.size());
  return {stacks[0], stacks[1], stacks[2], stacks[3]};
}

/// The largest of each row, which may be quantized.
static Value getRowMaxima(Node &node, Value rows) {
  if (!isQuantized(rows))
    return node.reduce(Reduction::Max, rows, node.indices(1),
                       /*keepDims=*/false);
  Value best =
      node.create<ArgReduceOp>(node.b.getI32Type(), Reduction::Max, rows, 1,
                               /*keep_dims=*/false, /*last=*/false);
  return toReal(node,
                node.apply<GatherOp>(rows, best, node.index(1), int64_t{1}));
}

/// `rows` has a detection along its first axis, and perhaps its classes along
/// the second. Gives it zeros past `count`, and the result's shape.
static Value finishRows(Node &node, Value rows, Value count,
                        const DetectionOptions &options) {
  Dims dims(node.getDims(rows));
  Value places =
      node.alongAxis(node.countTo(node.index(dims[0])), 0, std::ssize(dims));
  rows = node.evaluate(select(Formula(places) < count, f32(rows), 0.0));
  // The regular form fills the first rows, and the fast one each box's first.
  int64_t axis = options.isRegular ? 0 : 1;
  Dims margins(2 * dims.size(), 0);
  margins[2 * axis + 1] =
      options.classesPerDetection * (options.isRegular ? dims[0] : 1) -
      dims[axis];
  if (margins[2 * axis + 1] != 0)
    rows = node.apply<PadOp>(
        rows,
        node.apply<ReshapeOp>(node.indices(margins), node.indices({-1, 2})),
        Value());
  Dims shape{1, -1};
  llvm::append_range(shape, ArrayRef(dims).drop_front(2));
  return node.apply<ReshapeOp>(rows, node.indices(shape));
}

static Results importDetection(Node &node) {
  DetectionOptions options = readDetectionOptions(node);
  Dims dims = node.getStaticDims(node[1], 3, "a list of scores");
  Dims encoded = node.getStaticDims(node[0], 3, "a list of boxes");
  requireBoxCount(node, dims[1]);
  requireBoxCount(node, options.numClasses);
  node.requireDims(node[0], {1, dims[1], std::max<int64_t>(encoded[2], 4)},
                   "boxes");
  node.requireDims(
      node[1],
      {1, dims[1], options.numClasses + (dims[2] > options.numClasses ? 1 : 0)},
      "scores");
  node.requireDims(node[2], {dims[1], 4}, "anchors");
  if (node.hasFailed())
    return {};

  Boxes boxes =
      decodeBoxes(node, node.squeeze(node[0], 0), node[2], options.scales);
  // A first column beyond the classes is the background's.
  Value scores = node.slice(node.squeeze(node[1], 0), 1,
                            dims[2] - options.numClasses, options.numClasses);
  Detections taken =
      options.isRegular
          ? takeDetections(node, boxes,
                           toReal(node, node.transpose(scores, {1, 0})),
                           options, options.detectionsPerClass)
          : takeDetections(node, boxes,
                           node.expandDims(getRowMaxima(node, scores), 0),
                           options, options.maxDetections);
  if (node.hasFailed())
    return {};

  int64_t classes = options.isRegular ? 1
                                      : std::min(options.classesPerDetection,
                                                 options.numClasses);
  Values best =
      options.isRegular
          ? Values{node.expandDims(taken.scores, 1),
                   node.expandDims(taken.classes, 1)}
          : node.takeBest(Reduction::Max,
                          toReal(node, node.gather(scores, taken.positions, 0)),
                          classes, node.b.getI32Type());
  auto [top, left, bottom, right] =
      boxes.pick(node, node.expandDims(taken.positions, 1));
  Value corners = node.create<PackOp>(node.resultElement,
                                      ValueRange{top, left, bottom, right}, 2);
  corners = node.apply<BroadcastOp>(corners, node.indices({1, classes, 1}));
  return {finishRows(node, corners, taken.count, options),
          finishRows(node, best[1], taken.count, options),
          finishRows(node, best[0], taken.count, options),
          node.expandDims(node.evaluate(f32(taken.count)), 0)};
}

ArrayRef<OperatorInfo> qgraph::tflite::getDetectionOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {CUSTOM, "xxx>ffff", Float | Quantized8, importDetection,
       "TFLite_Detection_PostProcess"},
      {NON_MAX_SUPPRESSION_V4, "xxixx>ii", Float, importSuppression},
      {NON_MAX_SUPPRESSION_V5, "xxixxx>ixi", Float, importSuppression},
      {TOPK_V2, "xi>xi", Number | Narrow, importTopK},
  };
  return operators;
}
