//===- Movement.cpp - Copies, shapes and input pipelines ------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

static Results passOn(const Node &node) {
  return Values(ArrayRef(node.inputs));
}

/// An op with the node's operands, whose result is of the first one's type.
template <typename OpT>
static Results importAsIs(const Node &node) {
  return node.create<OpT>(node.getElement(0), node.inputs);
}

static Attribute getSigned(const Node &node, StringRef name) {
  return node.b.getIntegerAttr(node.b.getIntegerType(64, /*isSigned=*/true),
                               node.getInt(name, 0));
}

static Results importShape(const Node &node) {
  FailureOr<Type> element = node.getType("out_type", DT_INT32);
  if (failed(element))
    return failure();
  return node.create<ShapeOp>(*element, node.inputs);
}

static Results importSqueeze(const Node &node) {
  return node.create<SqueezeOp>(
      node.getElement(0), node.inputs,
      {{"axes", node.b.getDenseI64ArrayAttr(node.getInts("squeeze_dims"))}});
}

static Results importStridedSlice(const Node &node) {
  auto mask = [&](StringRef name) {
    return node.b.getI32IntegerAttr(static_cast<int32_t>(node.getInt(name, 0)));
  };
  return node.create<StridedSliceOp>(
      node.getElement(0), node.inputs,
      {{"begin_mask", mask("begin_mask")},
       {"end_mask", mask("end_mask")},
       {"ellipsis_mask", mask("ellipsis_mask")},
       {"new_axis_mask", mask("new_axis_mask")},
       {"shrink_mask", mask("shrink_axis_mask")}});
}

static Results importPack(const Node &node) {
  return node.create<PackOp>(node.getElement(0), node.inputs,
                             {{"axis", getSigned(node, "axis")}});
}

static Results importUnpack(const Node &node) {
  int64_t count = node.getInt("num", -1);
  if (count < 0 || count > maxIndexElements)
    return node.emitError() << "expected 'num' from 0 to " << maxIndexElements;
  return node.create<UnpackOp>(SmallVector<Type>(count, node.getElement(0)),
                               node.inputs,
                               {{"axis", getSigned(node, "axis")},
                                {"count", node.b.getI64IntegerAttr(count)}});
}

static Results importGather(const Node &node) {
  return node.create<GatherOp>(node.getElement(0), node.inputs,
                               {{"batch_dims", getSigned(node, "batch_dims")}});
}

static Results importDecodeImage(const Node &node) {
  FailureOr<Type> element = node.getType("dtype", DT_UINT8);
  if (failed(element))
    return failure();
  return node.create<DecodeImageOp>(
      *element, node.inputs, {{"channels", getSigned(node, "channels")}});
}

static Results importStringSplit(const Node &node) {
  Type index = node.b.getI64Type();
  return node.create<StringSplitOp>({index, node.getElement(0), index},
                                    node.inputs);
}

static Results importSparseToDense(const Node &node) {
  return node.create<SparseToDenseOp>(node.getElement(2), node.inputs);
}

static Results importSparseReorder(const Node &node) {
  return node.create<SparseReorderOp>({node.getElement(0), node.getElement(1)},
                                      node.inputs);
}

ArrayRef<Operator> graphdef::getMovementOperators() {
  constexpr size_t any = Operator::anyCount;
  static const Operator operators[] = {
      {"ConcatV2", 2, any, importAsIs<ConcatOp>},
      {"Const", 0, 0, importConst},
      {"DecodeJpeg DecodePng", 1, 1, importDecodeImage},
      {"ExpandDims", 2, 2, importAsIs<ExpandDimsOp>},
      {"GatherV2", 3, 3, importGather},
      {"Identity PlaceholderWithDefault StopGradient", 1, 1, passOn},
      {"IdentityN", 1, any, passOn},
      {"NoOp", 0, 0, passOn},
      {"Pack", 1, any, importPack},
      {"Pad", 2, 2, importAsIs<PadOp>},
      {"PadV2", 3, 3, importAsIs<PadOp>},
      {"Reshape", 2, 2, importAsIs<ReshapeOp>},
      {"Shape", 1, 1, importShape},
      {"SparseReorder", 3, 3, importSparseReorder},
      {"SparseToDense", 4, 4, importSparseToDense},
      {"Squeeze", 1, 1, importSqueeze},
      {"StridedSlice", 4, 4, importStridedSlice},
      {"StringSplit", 2, 2, importStringSplit},
      {"Unpack", 1, 1, importUnpack},
  };
  return operators;
}
