//===- Arrays.cpp - Tensor arrays and lists -------------------------------===//
//
// A list is a value, not state: an op that changes one works on a copy.
//
//===----------------------------------------------------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

static Value createElementShape(const Node &node, const Shape &shape) {
  if (!shape.hasRank())
    return createIndex(node.b, node.b.getLoc(), -1);
  Dims dims(shape.getDims());
  llvm::replace(dims, ShapedType::kDynamic, int64_t{-1});
  return createIndexVector(node.b, node.b.getLoc(), dims);
}

static Value createFlow(const Node &node) {
  return createFloat(node.b, node.b.getLoc(), 0);
}

static Results keepFirst(Results results) {
  if (succeeded(results))
    results->truncate(1);
  return results;
}

/// An op that gives a value of the type in the attribute `typeName`.
template <typename OpT>
static Results read(const Node &node, StringRef typeName, ValueRange operands) {
  FailureOr<Type> element = node.getType(typeName);
  if (failed(element))
    return failure();
  if (std::is_same_v<OpT, ArrayConcatOp>)
    return node.create<OpT>({*element, node.b.getI64Type()}, operands);
  return node.create<OpT>(*element, operands);
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

/// Before V3 a handle is a pair of strings, and comes without a flow.
template <typename OpT>
static Results createHandle(const Node &node, ValueRange operands,
                            Attributes attributes) {
  bool isV3 = StringRef(node.def.op()).ends_with("V3");
  Type handle =
      convertType(isV3 ? DT_RESOURCE : DT_STRING, node.b.getContext());
  Results results =
      node.create<OpT>({handle, node.b.getF32Type()}, operands, attributes);
  return isV3 ? results : keepFirst(results);
}

static Results importArray(const Node &node) {
  FailureOr<Type> element = node.getType("dtype");
  if (failed(element))
    return failure();
  return createHandle<ArrayCreateOp>(
      node,
      {node.inputs[0],
       createElementShape(node, node.getShape("element_shape"))},
      {{"element_type", TypeAttr::get(*element)},
       {"dynamic_size", node.flag(node.getBool("dynamic_size", false))},
       {"clear_after_read",
        node.flag(node.getBool("clear_after_read", true))}});
}

static Results importGrad(const Node &node) {
  return createHandle<ArrayGradOp>(
      node, node.inputs,
      {{"source", node.b.getStringAttr(node.getString("source", ""))}});
}

template <typename OpT>
static Results importWrite(const Node &node) {
  return node.create<OpT>(node.b.getF32Type(), node.inputs);
}

template <typename OpT>
static Results importRead(const Node &node) {
  SmallVector<Value> operands = node.inputs;
  operands.push_back(
      createElementShape(node, node.getShape(std::is_same_v<OpT, ArrayConcatOp>
                                                 ? "element_shape_except0"
                                                 : "element_shape")));
  return read<OpT>(node, "dtype", operands);
}

static Results importSize(const Node &node) {
  return node.create<ArraySizeOp>(node.b.getI32Type(), node.inputs);
}

static Results importClose(const Node &node) {
  return node.create<ArrayCloseOp>({}, node.inputs);
}

//===----------------------------------------------------------------------===//
// Lists
//===----------------------------------------------------------------------===//

static Results createList(const Node &node, Value size, Value elementShape,
                          bool canGrow) {
  FailureOr<Type> element = node.getType("element_dtype");
  if (failed(element))
    return failure();
  return keepFirst(node.create<ArrayCreateOp>(
      {node.b.getType<HandleType>(), node.b.getF32Type()}, {size, elementShape},
      {{"element_type", TypeAttr::get(*element)},
       {"list", node.flag(true)},
       {"dynamic_size", node.flag(canGrow)}}));
}

static Results createEmptyList(const Node &node, Value elementShape) {
  return createList(node, createIndex(node.b, node.b.getLoc(), 0), elementShape,
                    /*canGrow=*/true);
}

static Results copyList(const Node &node, bool canGrow) {
  return node.create<ArrayCopyOp>(node.getElement(0), node.inputs[0],
                                  {{"dynamic_size", node.flag(canGrow)}});
}

/// Applies a writing op to `list`, and gives the list.
template <typename OpT>
static Results change(const Node &node, const Results &list,
                      ValueRange operands) {
  if (failed(list))
    return failure();
  SmallVector<Value> all{list->front()};
  llvm::append_range(all, operands);
  all.push_back(createFlow(node));
  if (failed(node.create<OpT>(node.b.getF32Type(), all)))
    return failure();
  return list;
}

static Results importListLength(const Node &node) {
  return node.create<ArraySizeOp>(node.b.getI32Type(),
                                  {node.inputs[0], createFlow(node)});
}

static Results importListPushBack(const Node &node) {
  Results length = importListLength(node);
  if (failed(length))
    return failure();
  return change<ArrayWriteOp>(node, copyList(node, /*canGrow=*/true),
                              {length->front(), node.inputs[1]});
}

/// The last input is the element shape, and the flow goes before it.
template <typename OpT>
static Results importListRead(const Node &node) {
  SmallVector<Value> operands = node.inputs;
  operands.insert(operands.end() - 1, createFlow(node));
  return read<OpT>(node, "element_dtype", operands);
}

static Results importListScatterV2(const Node &node) {
  // A size of -1 leaves it to the indices.
  bool isOpen = node.getElement(3).isInteger() &&
                getConstantInts(node.inputs[3]) == Dims{-1};
  return change<ArrayScatterOp>(
      node,
      isOpen
          ? createEmptyList(node, node.inputs[2])
          : createList(node, node.inputs[3], node.inputs[2], /*canGrow=*/false),
      {node.inputs[1], node.inputs[0]});
}

static Results importListConcat(const Node &node) {
  Value flow = createFlow(node);
  return read<ArrayConcatOp>(
      node, "element_dtype",
      {node.inputs[0], flow, createElementShape(node, Shape())});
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

      {"EmptyTensorList", 2, 2,
       [](const Node &n) { return createEmptyList(n, n.inputs[0]); }},
      {"TensorListConcat TensorListConcatV2", 1, 3, importListConcat},
      {"TensorListFromTensor", 2, 2,
       [](const Node &n) {
         return change<ArrayUnpackOp>(n, createEmptyList(n, n.inputs[1]),
                                      n.inputs[0]);
       }},
      {"TensorListGather", 3, 3, importListRead<ArrayGatherOp>},
      {"TensorListGetItem", 3, 3, importListRead<ArrayReadOp>},
      {"TensorListLength", 1, 1, importListLength},
      {"TensorListPushBack", 2, 2, importListPushBack},
      {"TensorListReserve", 2, 2,
       [](const Node &n) {
         return createList(n, n.inputs[1], n.inputs[0], /*canGrow=*/false);
       }},
      {"TensorListScatter", 3, 3,
       [](const Node &n) {
         return change<ArrayScatterOp>(n, createEmptyList(n, n.inputs[2]),
                                       {n.inputs[1], n.inputs[0]});
       }},
      {"TensorListScatterIntoExistingList", 3, 3,
       [](const Node &n) {
         return change<ArrayScatterOp>(n, copyList(n, /*canGrow=*/true),
                                       {n.inputs[2], n.inputs[1]});
       }},
      {"TensorListScatterV2", 4, 4, importListScatterV2},
      {"TensorListSetItem", 3, 3,
       [](const Node &n) {
         return change<ArrayWriteOp>(
             n, copyList(n, n.getBool("resize_if_index_out_of_bounds", false)),
             {n.inputs[1], n.inputs[2]});
       }},
      {"TensorListSplit", 3, 3,
       [](const Node &n) {
         return change<ArraySplitOp>(n, createEmptyList(n, n.inputs[1]),
                                     {n.inputs[0], n.inputs[2]});
       }},
      {"TensorListStack", 2, 2, importListRead<ArrayPackOp>},
  };
  return operators;
}
