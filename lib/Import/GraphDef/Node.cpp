//===- Node.cpp - One node, ready to translate ----------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

Type graphdef::convertType(DataType type, MLIRContext *context) {
  constexpr int referenceOffset = DT_FLOAT_REF - DT_FLOAT;
  Builder b(context);
  switch (type % referenceOffset) {
  case DT_FLOAT:
    return b.getF32Type();
  case DT_BOOL:
    return b.getI1Type();
  case DT_INT8:
  case DT_QINT8:
    return b.getI8Type();
  case DT_UINT8:
  case DT_QUINT8:
    return b.getIntegerType(8, /*isSigned=*/false);
  case DT_INT16:
  case DT_QINT16:
    return b.getI16Type();
  case DT_UINT16:
  case DT_QUINT16:
    return b.getIntegerType(16, /*isSigned=*/false);
  case DT_INT32:
  case DT_QINT32:
    return b.getI32Type();
  case DT_INT64:
    return b.getI64Type();
  case DT_STRING:
    return b.getType<StringType>();
  case DT_RESOURCE:
  case DT_VARIANT:
    return b.getType<HandleType>();
  default:
    return {};
  }
}

Shape graphdef::convertShape(const TensorShapeProto &shape) {
  if (shape.unknown_rank())
    return Shape();
  Dims dims;
  for (const TensorShapeProto::Dim &dim : shape.dim())
    dims.push_back(dim.size() < 0 ? ShapedType::kDynamic : dim.size());
  return Shape(dims);
}

InFlightDiagnostic Node::emitError() const {
  return b.emitError() << def.op() << ": ";
}

const AttrValue *Node::find(StringRef name) const {
  for (const NodeDef::AttrEntry &entry : def.attr())
    if (entry.key() == name)
      return &entry.value();
  return nullptr;
}

int64_t Node::getInt(StringRef name, int64_t fallback) const {
  return find(name) ? find(name)->i() : fallback;
}

float Node::getFloat(StringRef name, float fallback) const {
  return find(name) ? find(name)->f() : fallback;
}

bool Node::getBool(StringRef name, bool fallback) const {
  return find(name) ? find(name)->b() : fallback;
}

StringRef Node::getString(StringRef name, StringRef fallback) const {
  return find(name) ? StringRef(find(name)->s()) : fallback;
}

Dims Node::getInts(StringRef name) const {
  return find(name) ? llvm::to_vector<4>(find(name)->list().i()) : Dims();
}

Shape Node::getShape(StringRef name) const {
  return find(name) ? convertShape(find(name)->shape()) : Shape();
}

FailureOr<Type> Node::getType(StringRef name, DataType fallback) const {
  DataType given = find(name) ? find(name)->type() : fallback;
  if (given == DT_INVALID)
    return emitError() << "expected the type attribute '" << name << "'";
  if (Type type = convertType(given, b.getContext()))
    return type;
  return emitError() << "unsupported type " << DataType_Name(given);
}

LogicalResult Node::requireChannelsLast() const {
  if (StringRef format = getString("data_format", "NHWC"); format != "NHWC")
    return emitError() << "unsupported data format " << format;
  return success();
}

FailureOr<DenseI64ArrayAttr> Node::getSpatial(StringRef name) const {
  if (failed(requireChannelsLast()))
    return failure();
  Dims values = find(name) ? getInts(name) : Dims(4, 1);
  if (values.size() != 4)
    return emitError() << "expected 4 " << name << ", found " << values.size();
  if (values[0] != 1 || values[3] != 1)
    return emitError() << name
                       << " along the batch or the channels are unsupported";
  return b.getDenseI64ArrayAttr({values[1], values[2]});
}

FailureOr<bool> Node::isSamePadding() const {
  StringRef padding = getString("padding", "");
  if (padding != "SAME" && padding != "VALID")
    return emitError() << "expected SAME or VALID padding, found '" << padding
                       << "'";
  return padding == "SAME";
}

IntegerAttr Node::getRangeAxis() const {
  int64_t axis = getInt("axis", -1);
  return axis == -1 ? IntegerAttr() : b.getI64IntegerAttr(axis);
}

LogicalResult Node::requireFloats() const {
  for (Value input : inputs)
    if (!getElementTypeOrSelf(input).isF32())
      return emitError() << "unsupported on " << getElementTypeOrSelf(input)
                         << " tensors";
  return success();
}

Results Node::create(StringRef name, ArrayRef<Type> elements,
                     ValueRange operands, Attributes attributes) const {
  OperationState state(b.getLoc(), name);
  state.addOperands(operands);
  for (Type element : elements)
    state.types.push_back(UnrankedTensorType::get(element));
  for (auto [key, value] : attributes)
    if (value)
      state.addAttribute(key, value);
  Operation *op = b.create(state);
  if (failed(verifyAndRefineOrErase(op)))
    return failure();
  return Values(op->getResults());
}

Results Node::evaluate(const Formula &formula) const {
  Value result = formula.evaluate(b);
  if (failed(verifyAndRefineOrErase(result.getDefiningOp())))
    return failure();
  return Values{result};
}

Results Node::createPool(StringRef name, ArrayRef<Type> elements,
                         bool average) const {
  FailureOr<DenseI64ArrayAttr> window = getSpatial("ksize");
  if (failed(window))
    return failure();
  FailureOr<DenseI64ArrayAttr> strides = getSpatial("strides");
  FailureOr<bool> same = isSamePadding();
  if (failed(strides) || failed(same))
    return failure();
  return create(name, elements, inputs,
                {{"window", *window},
                 {"strides", *strides},
                 {"same_padding", flag(*same)},
                 {"average", flag(average)}});
}
