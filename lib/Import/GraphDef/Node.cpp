//===- Node.cpp - One node, ready to translate ----------------------------===//

#include "Node.h"
#include "Dialect/ShapeArithmetic.h"

#include "llvm/ADT/StringExtras.h"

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

Dims Node::getConstant(size_t input, StringRef role) {
  if (!getElement(input).isInteger())
    emitError() << "expected integers as " << role;
  else if (Value folded = foldIndices(b, inputs[input]);
           auto values = getConstantInts(folded ? folded : inputs[input]))
    return *values;
  emitUnknown(role + " that arrives at run time", inputs[input], Need::Value);
  return {};
}

int64_t Node::getConstantScalar(size_t input, StringRef role) {
  Dims values = getConstant(input, role);
  if (values.size() == 1)
    return values.front();
  emitError() << "expected one " << role;
  return 0;
}

bool Node::has(StringRef name) const {
  return std::ranges::count(def.attr(), name.str(), &NodeDef::AttrEntry::key) !=
         0;
}

static std::string describe(AttrValue::ValueCase kind) {
  const auto *field = AttrValue::descriptor()->FindFieldByNumber(kind);
  return field ? "'" + field->name() + "'" : "nothing";
}

const AttrValue *Node::find(StringRef name, AttrValue::ValueCase kind) {
  known.insert(name);
  // They are a map, in which the last entry wins.
  for (const NodeDef::AttrEntry &entry : llvm::reverse(def.attr())) {
    if (entry.key() != name)
      continue;
    AttrValue::ValueCase given = entry.value().value_case();
    if (given == kind ||
        (kind == AttrValue::kList && given == AttrValue::VALUE_NOT_SET))
      return &entry.value();
    emitError() << "attribute '" << name << "' must hold " << describe(kind)
                << ", holds " << describe(given);
    break;
  }
  return nullptr;
}

void Node::reportUnreadAttributes() {
  // These repeat the types and the number of the inputs.
  ignore({"Index", "N", "T", "T1", "T2", "Taxis", "Tdim", "Tfilter", "Tidx",
          "Tindices", "Tinput", "Tpaddings", "Tparams", "Tshape", "U",
          "shape_type"});
  for (const NodeDef::AttrEntry &entry : def.attr())
    // A name that starts with '_' is a tool's note, which no op defines.
    if (!known.contains(entry.key()) && !entry.key().starts_with('_'))
      emitError() << "unsupported attribute '" << entry.key() << "'";
}

int64_t Node::getInt(StringRef name, int64_t fallback) {
  const AttrValue *found = find(name, AttrValue::kI);
  return found ? found->i() : fallback;
}

float Node::getFloat(StringRef name, float fallback) {
  const AttrValue *found = find(name, AttrValue::kF);
  return found ? found->f() : fallback;
}

bool Node::getBool(StringRef name, bool fallback) {
  const AttrValue *found = find(name, AttrValue::kB);
  return found ? found->b() : fallback;
}

StringRef Node::getString(StringRef name, StringRef fallback) {
  const AttrValue *found = find(name, AttrValue::kS);
  return found ? StringRef(found->s()) : fallback;
}

StringRef Node::getChoice(StringRef name, ArrayRef<StringRef> choices) {
  StringRef given = getString(name, choices.front());
  if (llvm::is_contained(choices, given))
    return given;
  emitError() << "expected the " << name << " " << llvm::join(choices, " or ")
              << ", found '" << given << "'";
  return choices.front();
}

Dims Node::getInts(StringRef name) {
  const AttrValue *found = find(name, AttrValue::kList);
  if (!found)
    return {};
  if (found->list().i().empty() && found->list().ByteSizeLong() != 0)
    emitError() << "attribute '" << name << "' must be a list of 'i'";
  return llvm::to_vector<4>(found->list().i());
}

Shape Node::getShape(StringRef name) {
  const AttrValue *found = find(name, AttrValue::kShape);
  return found ? convertShape(found->shape()) : Shape();
}

Type Node::getType(StringRef name, DataType fallback) {
  const AttrValue *found = find(name, AttrValue::kType);
  DataType given = found ? found->type() : fallback;
  if (Type type = convertType(given, b.getContext()))
    return type;
  if (given == DT_INVALID)
    emitError() << "expected the type attribute '" << name << "'";
  emitError() << "unsupported type " << DataType_Name(given);
  return b.getF32Type();
}

void Node::requireChannelsLast() {
  if (StringRef format = getString("data_format", "NHWC"); format != "NHWC")
    emitError() << "unsupported data format " << format;
}

DenseI64ArrayAttr Node::getSpatial(StringRef name) {
  requireChannelsLast();
  Dims values = has(name) ? getInts(name) : Dims(4, 1);
  if (values.size() != 4) {
    emitError() << "expected 4 " << name << ", found " << values.size();
    return {};
  }
  if (values[0] != 1 || values[3] != 1)
    emitError() << name << " along the batch or the channels are unsupported";
  return b.getDenseI64ArrayAttr({values[1], values[2]});
}

bool Node::isSamePadding() {
  StringRef padding = getString("padding", "");
  if (padding != "SAME" && padding != "VALID")
    emitError() << "expected SAME or VALID padding, found '" << padding << "'";
  return padding == "SAME";
}

DenseI64ArrayAttr Node::getExplicitPadding() {
  Dims cells = getInts("explicit_paddings");
  bool isExplicit = getString("padding", "") == "EXPLICIT";
  if (cells.size() != (isExplicit ? 8 : 0)) {
    emitError() << "expected 8 explicit_paddings with EXPLICIT padding, and "
                   "else none; found "
                << cells.size();
    return {};
  }
  if (!isExplicit)
    return {};
  if (Dims{cells[0], cells[1], cells[6], cells[7]} != Dims(4, 0))
    emitError() << "padding of the batch or the channels is unsupported";
  return b.getDenseI64ArrayAttr(ArrayRef(cells).slice(2, 4));
}

IntegerAttr Node::getRangeAxis() {
  int64_t axis = getInt("axis", -1);
  return axis == -1 ? IntegerAttr() : b.getI64IntegerAttr(axis);
}

void Node::requireFloats() {
  for (Value input : inputs)
    if (!getElementTypeOrSelf(input).isF32())
      emitError() << "unsupported on " << getElementTypeOrSelf(input)
                  << " tensors";
}

Values Node::build(StringRef name, ArrayRef<Type> elements, ValueRange operands,
                   Attributes attributes) {
  OperationState state(b.getLoc(), name);
  state.addOperands(operands);
  for (Type element : elements)
    state.types.push_back(UnrankedTensorType::get(element));
  for (auto [key, value] : attributes)
    if (value)
      state.addAttribute(key, value);
  return check(b.create(state));
}

Values Node::buildPool(StringRef name, ArrayRef<Type> elements, bool average) {
  DenseI64ArrayAttr window = getSpatial("ksize");
  DenseI64ArrayAttr strides = getSpatial("strides");
  DenseI64ArrayAttr padding =
      def.op() == "MaxPool" ? getExplicitPadding() : nullptr;
  return build(name, elements, inputs,
               {{"window", window},
                {"strides", strides},
                {"padding", padding},
                {"same_padding", flag(!padding && isSamePadding())},
                {"average", flag(average)}});
}
