//===- Movement.cpp - Copies, shapes and input pipelines ------------------===//

#include "../Regions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

static Results passOn(Node &node) { return Values(ArrayRef(node.inputs)); }

static Results importDefault(Node &node) {
  node.ignore({"dtype", "shape"}); // They are about what may be fed instead.
  return passOn(node);
}

/// An op with the node's operands, whose result is of the first one's type.
template <typename OpT>
static Results importAsIs(Node &node) {
  return node.build<OpT>(node.getElement(0), node.inputs);
}

static Attribute getSigned(Node &node, StringRef name) {
  return node.b.getIntegerAttr(node.b.getIntegerType(64, /*isSigned=*/true),
                               node.getInt(name, 0));
}

static Results importShape(Node &node) {
  Type element = node.getType("out_type", DT_INT32);
  return node.build<ShapeOp>(element, node.inputs);
}

static Results importSqueeze(Node &node) {
  return node.build<SqueezeOp>(
      node.getElement(0), node.inputs,
      {{"axes", node.b.getDenseI64ArrayAttr(node.getInts("squeeze_dims"))}});
}

static Results importStridedSlice(Node &node) {
  auto mask = [&](StringRef name, int64_t ignored = 0) {
    return node.b.getI32IntegerAttr(
        static_cast<int32_t>(node.getInt(name, 0) & ~ignored));
  };
  if (node.getInt("ellipsis_mask", 0) == 0 &&
      node.getInt("new_axis_mask", 0) == 0)
    gatherShrunkAxes(node, node.getInt("shrink_axis_mask", 0));
  // Unlike TensorFlow Lite's, a shrunk axis takes its index even if masked.
  return node.build<StridedSliceOp>(
      node.getElement(0), node.inputs,
      {{"begin_mask", mask("begin_mask", node.getInt("shrink_axis_mask", 0))},
       {"end_mask", mask("end_mask")},
       {"ellipsis_mask", mask("ellipsis_mask")},
       {"new_axis_mask", mask("new_axis_mask")},
       {"shrink_mask", mask("shrink_axis_mask")}});
}

static Results importPack(Node &node) {
  return node.build<PackOp>(node.getElement(0), node.inputs,
                            {{"axis", getSigned(node, "axis")}});
}

static Results importUnpack(Node &node) {
  int64_t count = node.getInt("num", -1);
  if (count < 0 || count > maxIndexElements)
    return node.emitError() << "expected 'num' from 0 to " << maxIndexElements;
  return node.build<UnpackOp>(SmallVector<Type>(count, node.getElement(0)),
                              node.inputs,
                              {{"axis", getSigned(node, "axis")},
                               {"count", node.b.getI64IntegerAttr(count)}});
}

static Results importGather(Node &node) {
  return node.build<GatherOp>(node.getElement(0), node.inputs,
                              {{"batch_dims", getSigned(node, "batch_dims")}});
}

static Results importFill(Node &node) {
  node.ignore({"index_type"});
  node.requireDims(node[1], {}, "a value");
  return node.build<BroadcastOp>(node.getElement(1), {node[1], node[0]});
}

static Results importRange(Node &node) {
  if (!node.getElement(0).isInteger())
    return node.emitError()
           << "unsupported on " << node.getElement(0) << " tensors";
  return {node.evaluate(
      node.create<SequenceOp>(node.b.getI64Type(), node[0], node[1], node[2]),
      node.getElement(0))};
}

static Results importTranspose(Node &node) {
  node.ignore({"Tperm"});
  Dims order = node.getConstant(1, "a permutation");
  for (int64_t &axis : order)
    axis += axis < 0 ? std::ssize(order) : 0;
  return {node.transpose(node[0], order)};
}

static Results importSplit(Node &node) {
  int64_t count = node.getInt("num_split", 0);
  if (count < 1 || count > maxIndexElements)
    return node.emitError()
           << "expected 'num_split' from 1 to " << maxIndexElements;
  // What a loop reads from a list has no rank yet.
  int64_t axis = node.getConstantScalar(0, "axis");
  bool hasRank = getShapeOf(node[1]).hasRank();
  FailureOr<int64_t> place =
      node.normalize(axis, hasRank ? node.getRank(node[1]) : maxRank);
  if (failed(place))
    return {};
  axis = hasRank ? *place : axis;
  Formula size = node.getSize(node[1], axis);
  Value share = node.evaluate(size / static_cast<double>(count));
  node.require(equal(share * Formula(static_cast<double>(count)), size),
               "the axis must divide evenly");
  Results parts;
  Value begin = node.index(0);
  for (int64_t part = 0; part < count && !node.hasFailed(); ++part) {
    Value end = node.evaluate(Formula(begin) + share);
    parts.push_back(node.slice(node[1], axis, std::exchange(begin, end), end));
  }
  return parts;
}

// Input pipelines are never run, so only what changes a shape is read.
static Results importDecodeImage(Node &node) {
  node.ignore({"acceptable_fraction", "dct_method", "fancy_upscaling", "ratio",
               "try_recover_truncated"});
  Type element = node.getType("dtype", DT_UINT8);
  return node.build<DecodeImageOp>(element, node.inputs,
                                   {{"channels", getSigned(node, "channels")}});
}

static Results importStringSplit(Node &node) {
  node.ignore({"skip_empty"});
  Type index = node.b.getI64Type();
  return node.build<StringSplitOp>({index, node.getElement(0), index},
                                   node.inputs);
}

static Results importSparseToDense(Node &node) {
  node.ignore({"validate_indices"});
  return node.build<SparseToDenseOp>(node.getElement(2), node.inputs);
}

static Results importSparseReorder(Node &node) {
  return node.build<SparseReorderOp>({node.getElement(0), node.getElement(1)},
                                     node.inputs);
}

ArrayRef<Operator> graphdef::getMovementOperators() {
  constexpr size_t any = Operator::anyCount;
  static const Operator operators[] = {
      {"ConcatV2", 2, any, importAsIs<ConcatOp>},
      {"Const", 0, 0, importConst},
      {"DecodeJpeg DecodePng", 1, 1, importDecodeImage},
      {"ExpandDims", 2, 2, importAsIs<ExpandDimsOp>},
      {"Fill", 2, 2, importFill},
      {"GatherV2", 3, 3, importGather},
      {"Identity StopGradient", 1, 1, passOn},
      {"IdentityN", 1, any, passOn},
      {"NoOp", 0, 0, passOn},
      {"Pack", 1, any, importPack},
      {"Pad", 2, 2, importAsIs<PadOp>},
      {"PadV2", 3, 3, importAsIs<PadOp>},
      {"PlaceholderWithDefault", 1, 1, importDefault},
      {"Range", 3, 3, importRange},
      {"Reshape", 2, 2, importAsIs<ReshapeOp>},
      {"Shape", 1, 1, importShape},
      {"SparseReorder", 3, 3, importSparseReorder},
      {"SparseToDense", 4, 4, importSparseToDense},
      {"Split", 2, 2, importSplit},
      {"Squeeze", 1, 1, importSqueeze},
      {"StridedSlice", 4, 4, importStridedSlice},
      {"StringSplit", 2, 2, importStringSplit},
      {"Transpose", 2, 2, importTranspose},
      {"Unpack", 1, 1, importUnpack},
  };
  return operators;
}
