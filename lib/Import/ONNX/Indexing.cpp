//===- Indexing.cpp - Ops that pick, join or pad elements -----------------===//

#include "Node.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

constexpr int64_t toTheEnd = std::numeric_limits<int64_t>::max();

static bool isNegative(int64_t value) { return value < 0; }

/// Whether `list` is a constant with no negative entry.
static bool isKnownNotNegative(Value list) {
  std::optional<Dims> values = getConstantInts(list);
  return values && llvm::none_of(*values, isNegative);
}

/// `list` has an entry for each of `axes`. Gives one for each axis of the first
/// input, with `filler` for the others.
static Value spread(Node &node, Value list, ArrayRef<int64_t> axes,
                    int64_t filler) {
  int64_t rank = node.getRank(node[0]);
  int64_t count = std::ssize(axes);
  if (ArrayRef<int64_t> dims = node.getDims(list);
      dims.empty() || failed(mergeDim(dims[0], count)))
    node.emitError() << "expected a list for " << count << " axes, found shape "
                     << formatDims(dims);
  Dims positions(rank, count);
  for (auto [position, given] : llvm::enumerate(axes))
    if (FailureOr<int64_t> axis = node.normalize(given, rank);
        succeeded(axis) && std::exchange(positions[*axis], position) != count)
      node.emitError() << "axes [" << axes << "] name an axis twice";
  return node.gather(node.concat({list, node.indices(filler)}, 0),
                     node.indices(positions), 0);
}

/// Slices the given `axes` of `tensor`, which has the first input's rank.
static Value slice(Node &node, Value tensor, ArrayRef<int64_t> axes,
                   Value starts, Value ends, Value steps = {}) {
  starts = spread(node, starts, axes, 0);
  ends = spread(node, ends, axes, toTheEnd);
  steps = steps ? spread(node, steps, axes, 1)
                : node.indices(Dims(node.getRank(tensor), 1));
  // Going backwards from before the start, ONNX takes one element, NumPy none.
  if (!isKnownNotNegative(steps))
    starts = node.evaluate(max(
        starts, -Formula(node.create<ShapeOp>(node.b.getI64Type(), tensor))));
  Value result = node.apply<StridedSliceOp>(tensor, starts, ends, steps);
  // Bounds that are not known yet still leave the rank and the other axes.
  if (auto type = dyn_cast<UnrankedTensorType>(result.getType());
      type && !node.hasFailed()) {
    Dims dims(node.getDims(tensor));
    for (int64_t axis : axes)
      dims[*node.normalize(axis, std::ssize(dims))] = ShapedType::kDynamic;
    result.setType(type.clone(dims));
  }
  return result;
}

static Results importSlice(Node &node) {
  Value starts = node.getList(1, "starts");
  Value ends = node.getList(2, "ends");
  if (!starts || !ends)
    return node.emitError() << "expected starts and ends";
  Dims axes = node.getConstantList(3, "axes");
  if (ArrayRef<int64_t> dims = node.getDims(starts);
      !node[3] && axes.empty() && !dims.empty()) {
    if (ShapedType::isDynamic(dims[0]))
      node.emitUnknown("a list of starts of open length", starts, Need::Shape);
    if (dims[0] < 0 || dims[0] > maxRank)
      return node.emitError() << "expected a start for each axis, found shape "
                              << formatDims(dims);
    axes = llvm::to_vector<4>(llvm::seq(dims[0]));
  }
  // To ONNX Runtime the largest int32 and int64 mean the end in any direction.
  Value steps = node.getList(4, "steps");
  if (steps && !isKnownNotNegative(steps)) {
    auto isEnd = [&](int64_t mark) { return equal(ends, node.index(mark)); };
    ends = node.evaluate(
        select((Formula(steps) < 0.0) &
                   select(isEnd(toTheEnd), isEnd(toTheEnd), isEnd(INT32_MAX)),
               node.index(-toTheEnd), ends));
  }
  return Values{slice(node, node[0], axes, starts, ends, steps)};
}

static Results importSplit(Node &node) {
  FailureOr<int64_t> axis = node.getAxis(node[0], 0);
  if (failed(axis))
    return {};
  int64_t count = node.def.output_size();
  if (node.getInt("num_outputs", count) != count)
    return node.emitError()
           << "num_outputs must be the number of outputs, " << count;
  Value size = node.getSize(node[0], *axis);
  Value lengths = node.getList(1, "split");
  if (ArrayRef<int64_t> dims = lengths ? node.getDims(lengths) : count;
      dims.empty() || failed(mergeDim(dims[0], count)))
    return node.emitError() << "expected " << count << " lengths, found shape "
                            << formatDims(dims);

  if (!lengths) {
    auto last = static_cast<double>(count - 1);
    Formula share = (size + Formula(last)) / (last + 1);
    if (node.opset < 18)
      node.require(equal(share * (last + 1), size),
                   "before opset 18 the axis must divide evenly");
    lengths =
        node.evaluate(select(Formula(node.countTo(node.index(count))) < last,
                             share, size - share * last));
  }
  node.require(0.0 <= Formula(lengths), "a part has a negative length");

  Values parts;
  Value start = node.index(0);
  for (int64_t i = 0; i < count; ++i) {
    Value end =
        node.evaluate(Formula(start) + node.gather(lengths, node.index(i), 0));
    Value first = node.expandDims(std::exchange(start, end), 0);
    parts.push_back(
        slice(node, node[0], *axis, first, node.expandDims(end, 0)));
  }
  if (auto total = getConstantInts(start), whole = getConstantInts(size);
      total && whole && total != whole)
    return node.emitError()
           << "the lengths add up to " << *total << ", the axis has " << *whole;
  node.requireDomain(equal(start, size));
  return parts;
}

Value qgraph::onnx::countFromFront(Node &node, Value positions, Value tensor,
                                   int64_t axis) {
  if (isKnownNotNegative(positions))
    return positions;
  Formula given = positions;
  return node.evaluate(
      select(given < 0.0, given + node.getSize(tensor, axis), given));
}

static Results importGather(Node &node) {
  FailureOr<int64_t> axis = node.getAxis(node[0], 0);
  if (failed(axis))
    return {};
  return Values{node.gather(
      node[0], countFromFront(node, node[1], node[0], *axis), *axis)};
}

static Results importConcat(Node &node) {
  if (!node.find("axis", AttributeProto::INT))
    return node.emitError() << "expected the attribute 'axis'";
  return Values{node.concat(node.inputs, node.getInt("axis", 0))};
}

static Results importTile(Node &node) {
  Value result = node[0];
  int64_t rank = node.getRank(result);
  Value repeats = spread(node, node.getList(1, "repeats"),
                         llvm::to_vector(llvm::seq(rank)), 1);
  node.require(0.0 <= Formula(repeats), "expected no negative repeat");
  for (int64_t axis : llvm::seq(rank)) {
    Value times = node.gather(repeats, node.index(axis), 0);
    if (getConstantInts(times) == Dims{1})
      continue;
    Formula size = node.getSize(node[0], axis);
    result = node.gather(
        result,
        node.evaluate(wrap(node.countTo(node.evaluate(size * times)), size)),
        axis);
  }
  return Values{result};
}

/// Pads with copies of elements, by `[rank, 2]` counts of `cells`.
static Results padByCopying(Node &node, StringRef mode, Value cells) {
  if (!llvm::is_contained({"edge", "reflect", "wrap"}, mode))
    return node.emitError()
           << "expected the mode constant, edge, reflect or wrap, found '"
           << mode << "'";
  std::optional<Dims> known = getConstantInts(cells);
  if (!known)
    node.emitUnknown("the mode " + mode + " with pads that arrive at run time",
                     cells, Need::Value);
  if (!known || llvm::any_of(*known, isNegative))
    return node.emitError()
           << "the mode " << mode << " is unsupported with negative pads";
  Value result = node[0];
  for (int64_t axis : llvm::seq(std::ssize(*known) / 2)) {
    auto before = static_cast<double>((*known)[2 * axis]);
    auto after = static_cast<double>((*known)[2 * axis + 1]);
    if (before + after == 0)
      continue;
    Formula size = node.getSize(node[0], axis);
    Formula at =
        Formula(node.countTo(node.evaluate(size + before + after))) - before;
    Formula period = max(2.0 * size - 2.0, 1.0);
    if (mode == "reflect")
      at = min(wrap(at, period), period - wrap(at, period));
    else
      at = mode == "edge" ? clamp(at, 0.0, size - 1.0) : wrap(at, size);
    result = node.gather(result, node.evaluate(at), axis);
  }
  return Values{result};
}

/// Null for zero, which is what the folds know how to pad with.
static Value getPadValue(Node &node) {
  Value value = node[2];
  if (node.find("value", AttributeProto::FLOAT))
    value = createFloat(node.b, node.b.getLoc(), node.getFloat("value", 0));
  if (value &&
      (matchPattern(value, m_PosZeroFloat()) || matchPattern(value, m_Zero()) ||
       llvm::is_contained(node.getDims(value), 0)))
    return {};
  return value;
}

static Results importPad(Node &node) {
  Value pads = node.getList(1, "pads");
  if (!pads)
    return node.emitError() << "expected pads";
  auto everyAxis = llvm::to_vector<4>(llvm::seq(node.getRank(node[0])));
  Dims axes = node[3] ? node.getConstantList(3, "axes") : everyAxis;
  auto getSide = [&](int64_t first, int64_t last) {
    auto [start, end, step] =
        std::tuple{node.indices(first), node.indices(last), node.indices(1)};
    return spread(node, node.apply<StridedSliceOp>(pads, start, end, step),
                  axes, 0);
  };
  Value before = getSide(0, std::ssize(axes));
  Value after = getSide(std::ssize(axes), toTheEnd);
  Value cells =
      node.create<PackOp>(node.b.getI64Type(), ValueRange{before, after}, 1);
  Value value = getPadValue(node);
  if (StringRef mode = node.getString("mode", "constant"); mode != "constant")
    return padByCopying(node, mode, cells);

  // A negative count crops.
  Value padded =
      node.apply<PadOp>(node[0], node.evaluate(max(cells, 0.0)), value);
  if (isKnownNotNegative(cells))
    return Values{padded};
  Value starts = node.evaluate(max(-Formula(before), 0.0));
  return Values{slice(node, padded, everyAxis, starts,
                      node.evaluate(select(Formula(after) < 0.0, after,
                                           node.index(toTheEnd))))};
}

static Results importTrilu(Node &node) {
  int64_t rank = node.getRank(node[0]);
  if (rank < 2)
    return node.emitError() << "expected matrices, found rank " << rank;
  Formula row =
      node.expandDims(node.countTo(node.getSize(node[0], rank - 2)), 1);
  Formula diagonal =
      Formula(node.countTo(node.getSize(node[0], rank - 1))) - row;
  Formula first = node[1] ? node[1] : node.index(0);
  return Values{
      node.evaluate(select(node.getFlag("upper", true) ? first <= diagonal
                                                       : diagonal <= first,
                           node[0], 0.0),
                    node.getElement(0))};
}

ArrayRef<Operator> qgraph::onnx::getIndexingOperators() {
  static const Operator operators[] = {
      {"Concat", "x*", importConcat}, {"Gather", "xi", importGather, 0},
      {"Pad", "xIXI", importPad},     {"Slice", "xIIII", importSlice},
      {"Split", "xI", importSplit},   {"Tile", "xi", importTile},
      {"Trilu", "xI", importTrilu},
  };
  return operators;
}
