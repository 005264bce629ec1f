//===- Arrays.cpp - Tensor arrays and lists -------------------------------===//
//
// A list is a value, not state: an op that changes one works on a copy.
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "Dialect/ArrayHints.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

static Value createElementShape(Node &node, const Shape &shape) {
  if (!shape.hasRank())
    return node.index(-1);
  Dims dims(shape.getDims());
  llvm::replace(dims, ShapedType::kDynamic, int64_t{-1});
  return node.indices(dims);
}

static Value createFlow(Node &node) {
  return createFloat(node.b, node.b.getLoc(), 0);
}

static Results keepFirst(Results results) {
  results.truncate(1);
  return results;
}

/// An op that gives a value of the type in the attribute `typeName`.
template <typename OpT>
static Results read(Node &node, StringRef typeName, ValueRange operands,
                    Attributes attributes = {}) {
  Type element = node.getType(typeName);
  if (std::is_same_v<OpT, ArrayConcatOp>)
    return node.build<OpT>({element, node.b.getI64Type()}, operands,
                           attributes);
  return node.build<OpT>(element, operands, attributes);
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

/// Before V3 a handle is a pair of strings, and comes without a flow.
template <typename OpT>
static Results createHandle(Node &node, ValueRange operands,
                            Attributes attributes) {
  bool isV3 = StringRef(node.def.op()).ends_with("V3");
  Type handle =
      convertType(isV3 ? DT_RESOURCE : DT_STRING, node.b.getContext());
  Results results =
      node.build<OpT>({handle, node.b.getF32Type()}, operands, attributes);
  return isV3 ? results : keepFirst(results);
}

static Results importArray(Node &node) {
  Type element = node.getType("dtype");
  node.ignore({"tensor_array_name"}); // It only labels messages.
  return createHandle<ArrayCreateOp>(
      node, {node[0], createElementShape(node, node.getShape("element_shape"))},
      {{"element_type", TypeAttr::get(element)},
       {"dynamic_size", node.flag(node.getBool("dynamic_size", false))},
       {identicalShapesAttrName,
        node.flag(node.getBool("identical_element_shapes", false))},
       {"clear_after_read",
        node.flag(node.getBool("clear_after_read", true))}});
}

static Results importGrad(Node &node) {
  return createHandle<ArrayGradOp>(
      node, node.inputs,
      {{"source", node.b.getStringAttr(node.getString("source", ""))}});
}

template <typename OpT>
static Results importWrite(Node &node) {
  return node.build<OpT>(node.b.getF32Type(), node.inputs);
}

template <typename OpT>
static Results importRead(Node &node) {
  SmallVector<Value> operands = node.inputs;
  operands.push_back(
      createElementShape(node, node.getShape(std::is_same_v<OpT, ArrayConcatOp>
                                                 ? "element_shape_except0"
                                                 : "element_shape")));
  return read<OpT>(node, "dtype", operands);
}

static Results importSize(Node &node) {
  return node.build<ArraySizeOp>(node.b.getI32Type(), node.inputs);
}

static Results importClose(Node &node) {
  return node.build<ArrayCloseOp>({}, node.inputs);
}

//===----------------------------------------------------------------------===//
// Lists
//===----------------------------------------------------------------------===//

static Results createList(Node &node, Value size, Value elementShape,
                          bool canGrow, Attribute maxSize = {}) {
  Type element = node.getType("element_dtype");
  return keepFirst(node.build<ArrayCreateOp>(
      {node.b.getType<HandleType>(), node.b.getF32Type()}, {size, elementShape},
      {{"element_type", TypeAttr::get(element)},
       {"list", node.flag(true)},
       {maxSizeAttrName, maxSize},
       {"dynamic_size", node.flag(canGrow)}}));
}

static Results createEmptyList(Node &node, Value elementShape) {
  return createList(node, node.index(0), elementShape,
                    /*canGrow=*/true);
}

/// An attribute for a size, which TensorFlow leaves open with -1.
static Attribute getUnlessOpen(Node &node, int64_t size) {
  return size == -1 ? Attribute() : node.b.getI64IntegerAttr(size);
}

static Results importEmptyList(Node &node) {
  int64_t limit = node.getConstantScalar(1, "max_num_elements");
  return createList(node, node.index(0), node[0],
                    /*canGrow=*/true, getUnlessOpen(node, limit));
}

static Results copyList(Node &node, bool canGrow) {
  node.ignore({"element_dtype"}); // The list and the new value both have it.
  return node.build<ArrayCopyOp>(node.getElement(0), node[0],
                                 {{"dynamic_size", node.flag(canGrow)}});
}

/// Applies a writing op to `list`, and gives the list.
template <typename OpT>
static Results change(Node &node, const Results &list, ValueRange operands) {
  SmallVector<Value> all{list.front()};
  llvm::append_range(all, operands);
  all.push_back(createFlow(node));
  node.build<OpT>(node.b.getF32Type(), all);
  return list;
}

static Results importListLength(Node &node) {
  return node.build<ArraySizeOp>(node.b.getI32Type(),
                                 {node[0], createFlow(node)});
}

static Results importListPushBack(Node &node) {
  Results length = importListLength(node);
  return change<ArrayWriteOp>(node, copyList(node, /*canGrow=*/true),
                              {length.front(), node[1]});
}

/// The last input is the element shape, and the flow goes before it.
template <typename OpT>
static Results importListRead(Node &node) {
  SmallVector<Value> operands = node.inputs;
  operands.insert(operands.end() - 1, createFlow(node));
  int64_t count =
      std::is_same_v<OpT, ArrayPackOp> ? node.getInt("num_elements", -1) : -1;
  return read<OpT>(node, "element_dtype", operands,
                   {{slotCountAttrName, getUnlessOpen(node, count)}});
}

static Results importListScatterV2(Node &node) {
  // A size of -1 leaves it to the indices.
  bool isOpen = node.getConstant(3, "num_elements") == Dims{-1};
  return change<ArrayScatterOp>(
      node,
      isOpen ? createEmptyList(node, node[2])
             : createList(node, node[3], node[2], /*canGrow=*/false),
      {node[1], node[0]});
}

static Results importListConcat(Node &node) {
  bool isV2 = node.inputs.size() == 3;
  Shape shape =
      isV2 ? readElementShape(node[1]) : node.getShape("element_shape");
  if (shape.hasRank() && shape.getDims().empty())
    return node.emitError() << "expected elements of rank 1 or more";
  Dims rows = isV2 ? node.getConstant(2, "leading_dims") : Dims();
  Value flow = createFlow(node);
  return read<ArrayConcatOp>(
      node, "element_dtype",
      {node[0], flow,
       createElementShape(node, shape.hasRank()
                                    ? Shape(shape.getDims().drop_front())
                                    : shape)},
      {{unwrittenRowsAttrName,
        rows.empty() ? nullptr : node.b.getDenseI64ArrayAttr(rows)}});
}

ArrayRef<Operator> graphdef::getArrayOperators() {
  static const Operator operators[] = {
      {"TensorArray TensorArrayV2 TensorArrayV3", 1, 1, importArray},
      {"TensorArrayClose TensorArrayCloseV2 TensorArrayCloseV3", 1, 1,
       importClose},
      {"TensorArrayConcat TensorArrayConcatV2 TensorArrayConcatV3", 2, 2,
       importRead<ArrayConcatOp>},
      {"TensorArrayGather TensorArrayGatherV2 TensorArrayGatherV3", 3, 3,
       importRead<ArrayGatherOp>},
      {"TensorArrayGrad TensorArrayGradV2 TensorArrayGradV3", 2, 2, importGrad},
      {"TensorArrayPack", 2, 2, importRead<ArrayPackOp>},
      {"TensorArrayRead TensorArrayReadV2 TensorArrayReadV3", 3, 3,
       importRead<ArrayReadOp>},
      {"TensorArrayScatter TensorArrayScatterV2 TensorArrayScatterV3", 4, 4,
       importWrite<ArrayScatterOp>},
      {"TensorArraySize TensorArraySizeV2 TensorArraySizeV3", 2, 2, importSize},
      {"TensorArraySplit TensorArraySplitV2 TensorArraySplitV3", 4, 4,
       importWrite<ArraySplitOp>},
      {"TensorArrayUnpack", 3, 3, importWrite<ArrayUnpackOp>},
      {"TensorArrayWrite TensorArrayWriteV2 TensorArrayWriteV3", 4, 4,
       importWrite<ArrayWriteOp>},

      {"EmptyTensorList", 2, 2, importEmptyList},
      {"TensorListConcat", 1, 1, importListConcat},
      {"TensorListConcatV2", 3, 3, importListConcat},
      {"TensorListFromTensor", 2, 2,
       [](Node &n) {
         return change<ArrayUnpackOp>(n, createEmptyList(n, n[1]), n[0]);
       }},
      {"TensorListGather", 3, 3, importListRead<ArrayGatherOp>},
      {"TensorListGetItem", 3, 3, importListRead<ArrayReadOp>},
      {"TensorListLength", 1, 1, importListLength},
      {"TensorListPushBack", 2, 2, importListPushBack},
      {"TensorListReserve", 2, 2,
       [](Node &n) { return createList(n, n[1], n[0], /*canGrow=*/false); }},
      {"TensorListScatter", 3, 3,
       [](Node &n) {
         return change<ArrayScatterOp>(n, createEmptyList(n, n[2]),
                                       {n[1], n[0]});
       }},
      {"TensorListScatterIntoExistingList", 3, 3,
       [](Node &n) {
         return change<ArrayScatterOp>(n, copyList(n, /*canGrow=*/true),
                                       {n[2], n[1]});
       }},
      {"TensorListScatterV2", 4, 4, importListScatterV2},
      {"TensorListSetItem", 3, 3,
       [](Node &n) {
         return change<ArrayWriteOp>(
             n, copyList(n, n.getBool("resize_if_index_out_of_bounds", false)),
             {n[1], n[2]});
       }},
      {"TensorListSplit", 3, 3,
       [](Node &n) {
         return change<ArraySplitOp>(n, createEmptyList(n, n[1]), {n[0], n[2]});
       }},
      {"TensorListStack", 2, 2, importListRead<ArrayPackOp>},
  };
  return operators;
}
