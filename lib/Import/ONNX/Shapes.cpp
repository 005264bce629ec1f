//===- Shapes.cpp - Constants, and ops that read or change a shape --------===//

#include "Node.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static Results importConstant(Node &node) {
  if (Value value = node.getTensor("value"))
    return Values{value};
  if (const auto *value = node.find("value_int", AttributeProto::INT))
    return Values{node.index(value->i())};
  if (node.find("value_ints", AttributeProto::INTS))
    return Values{node.indices(node.getInts("value_ints"))};
  if (const auto *value = node.find("value_float", AttributeProto::FLOAT))
    return Values{createFloat(node.b, node.b.getLoc(), value->f())};
  if (const auto *list = node.find("value_floats", AttributeProto::FLOATS))
    return Values{node.floats(llvm::to_vector(list->floats()))};
  node.reportUnreadAttributes();
  return node.emitError() << "expected a value";
}

static Results importConstantOfShape(Node &node) {
  Value value = node.getTensor("value");
  value = value ? node.apply<ReshapeOp>(value, node.indices({}))
                : createFloat(node.b, node.b.getLoc(), 0);
  return Values{node.apply<BroadcastOp>(value, node[0])};
}

static Results importRange(Node &node) {
  node.requireSameElement(node.inputs);
  if (node.getElement(0).isF64())
    return node.emitError() << "unsupported on doubles";
  if (node.getElement(0).isF32())
    return Values{node.countFloats(node[0], node[1], node[2])};
  Type wide = node.b.getI64Type();
  auto bounds = llvm::map_to_vector(
      node.inputs, [&](Value v) { return node.evaluate(v, wide); });
  return Values{node.evaluate(
      node.create<SequenceOp>(wide, bounds[0], bounds[1], bounds[2]),
      node.getElement(0))};
}

static Results importEyeLike(Node &node) {
  if (node.getRank(node[0]) != 2)
    return node.emitError() << "expected a matrix";
  Formula row = node.expandDims(node.countTo(node.getSize(node[0], 0)), 1);
  Formula column = node.countTo(node.getSize(node[0], 1));
  Formula isOn = equal(column - row, node.index(node.getInt("k", 0)));
  return Values{node.evaluate(isOn, node.getType("dtype", node.getElement(0)))};
}

// Old exporters count with it: a range is the places of so many ones.
static Results importNonZero(Node &node) {
  ArrayRef<int64_t> dims = node.getDims(node[0]);
  DenseElementsAttr isZero =
      evaluateIfConstant(node.evaluate(equal(node[0], 0.0)));
  if (!isZero)
    node.emitUnknown("a result whose size follows from values at run time",
                     node[0], Need::Value);
  if (node.hasFailed() || dims.empty())
    return node.emitError() << "a scalar is unsupported";
  Dims places;
  for (auto [index, skips] : llvm::enumerate(isZero.getValues<bool>()))
    if (!skips)
      places.append(
          delinearize(static_cast<int64_t>(index), computeStrides(dims)));
  Value list = node.indices(places);
  return {
      node.transpose(node.regroup(list, 0, 1, {-1, std::ssize(dims)}), {1, 0})};
}

static Results importShape(Node &node) {
  Value shape = node.create<ShapeOp>(node.b.getI64Type(), node[0]);
  if (node.def.attribute().empty())
    return Values{shape};
  Value start = node.indices(node.getInt("start", 0));
  Value end = node.indices(node.getInt("end", maxRank));
  return Values{node.apply<StridedSliceOp>(shape, start, end, node.indices(1))};
}

static Results importSize(Node &node) {
  return Values{node.getSize(node.flatten(node[0], 0), 1)};
}

static Results importReshape(Node &node) {
  return Values{
      node.apply<ReshapeOp>(node[0], node[1], !node.getFlag("allowzero"))};
}

static Results importFlatten(Node &node) {
  // The axis may also be one past the last.
  int64_t rank = node.getRank(node[0]);
  int64_t given = node.getInt("axis", 1);
  FailureOr<int64_t> axis = given == rank ? rank : node.normalize(given, rank);
  if (failed(axis))
    return {};
  return Values{node.flatten(node[0], *axis)};
}

static Results importSqueeze(Node &node) {
  return Values{node.squeeze(node[0], node.getConstantList(1, "axes"))};
}

static Results importUnsqueeze(Node &node) {
  Dims axes = node.getConstantList(1, "axes");
  int64_t rank = node.getRank(node[0]) + std::ssize(axes);
  auto emitError = [&] { return node.emitError(); };
  if (failed(verifyRank(rank, emitError)))
    return {};
  FailureOr<llvm::SmallBitVector> inserted = getAxisSet(axes, rank, emitError);
  if (failed(inserted))
    return {};
  if (inserted->count() != axes.size())
    return emitError() << "axes [" << axes << "] name an axis twice";
  Value result = node[0];
  for (int64_t axis : inserted->set_bits())
    result = node.expandDims(result, axis);
  return Values{result};
}

static Results importTranspose(Node &node) {
  Dims order = node.getInts("perm");
  if (order.empty())
    order = llvm::to_vector<4>(llvm::reverse(llvm::seq(node.getRank(node[0]))));
  return Values{node.transpose(node[0], order)};
}

/// DepthToSpace and SpaceToDepth: both split axes, reorder and join them.
template <bool ToSpace>
static Results importBlocks(Node &node) {
  int64_t size = node.getInt("blocksize", 0);
  if (size < 1 || size > maxIndexElements || node.getRank(node[0]) != 4)
    return node.emitError()
           << "expected an image of rank 4 and a positive blocksize";
  StringRef mode = node.getString("mode", "DCR");
  if (mode != "DCR" && mode != "CRD")
    return node.emitError()
           << "expected the mode DCR or CRD, found '" << mode << "'";
  auto scaled = [&](int64_t axis, int64_t times, int64_t over) {
    return node.evaluate(Formula(node.getSize(node[0], axis)) *
                         static_cast<double>(times) /
                         static_cast<double>(over));
  };
  Value batch = node.getSize(node[0], 0);
  Value block = node.index(size);
  Value depth = scaled(1, 1, ToSpace ? size * size : 1);
  Value rows = scaled(2, 1, ToSpace ? 1 : size);
  Value columns = scaled(3, 1, ToSpace ? 1 : size);
  if (!ToSpace) {
    Value split =
        node.reshape(node[0], {batch, depth, rows, block, columns, block});
    Value moved = node.transpose(split, mode == "DCR" ? Dims{0, 3, 5, 1, 2, 4}
                                                      : Dims{0, 1, 3, 5, 2, 4});
    return Values{
        node.reshape(moved, {batch, scaled(1, size * size, 1), rows, columns})};
  }
  Value moved =
      mode == "DCR"
          ? node.transpose(node.reshape(node[0], {batch, block, block, depth,
                                                  rows, columns}),
                           {0, 3, 4, 1, 5, 2})
          : node.transpose(node.reshape(node[0], {batch, depth, block, block,
                                                  rows, columns}),
                           {0, 1, 4, 2, 5, 3});
  return Values{node.reshape(
      moved, {batch, depth, scaled(2, size, 1), scaled(3, size, 1)})};
}

ArrayRef<Operator> qgraph::onnx::getShapeOperators() {
  static const Operator operators[] = {
      {"Constant", "", importConstant},
      {"ConstantOfShape", "i", importConstantOfShape},
      {"DepthToSpace", "x", importBlocks<true>},
      {"Expand", "xi",
       [](Node &n) -> Results {
         return Values{n.apply<BroadcastOp>(n[0], n[1])};
       }},
      {"EyeLike", "x", importEyeLike},
      {"Flatten", "x", importFlatten},
      {"NonZero", "x", importNonZero},
      {"Range", "xxx", importRange},
      {"Reshape", "xi", importReshape},
      {"Shape", "x", importShape},
      {"Size", "x", importSize},
      {"SpaceToDepth", "x", importBlocks<false>},
      {"Squeeze", "xI", importSqueeze},
      {"Transpose", "x", importTranspose},
      {"Unsqueeze", "xI", importUnsqueeze},
  };
  return operators;
}
