//===- Constant.cpp - Const nodes -----------------------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

/// A short list repeats its last value, and an empty one means zeros.
template <typename T, typename List>
static SmallVector<T> complete(const List &list, int64_t count) {
  SmallVector<T> values(list.begin(), list.end());
  // One value stays one, as a splat.
  values.resize(values.size() <= 1 ? std::min<int64_t>(count, 1) : count,
                values.empty() ? T() : values.back());
  return values;
}

static DenseElementsAttr readList(const TensorProto &tensor, ShapedType type) {
  int64_t count = type.getNumElements();
  Type element = type.getElementType();
  if (isa<StringType>(element))
    return DenseElementsAttr::get(
        type, complete<StringRef>(tensor.string_val(), count));
  if (element.isF32())
    return DenseElementsAttr::get(
        type, ArrayRef(complete<float>(tensor.float_val(), count)));
  if (element.isInteger(1))
    return DenseElementsAttr::get(
        type, ArrayRef(complete<bool>(tensor.bool_val(), count)));
  auto values = element.isInteger(64)
                    ? complete<int64_t>(tensor.int64_val(), count)
                    : complete<int64_t>(tensor.int_val(), count);
  return DenseElementsAttr::get(
      type, llvm::map_to_vector(values, [&](int64_t value) {
        return APInt(type.getElementTypeBitWidth(), value, /*isSigned=*/true,
                     /*implicitTrunc=*/true);
      }));
}

Results graphdef::importConst(Node &node) {
  auto emitError = [&] { return node.emitError(); };
  const AttrValue *value = node.find("value", AttrValue::kTensor);
  if (!value)
    return emitError() << "expected a tensor in the attribute 'value'";
  const TensorProto &tensor = value->tensor();
  Type element = convertType(tensor.dtype(), node.b.getContext());
  if (!element || isa<HandleType>(element))
    return emitError() << "unsupported type " << DataType_Name(tensor.dtype());
  if (node.getType("dtype", tensor.dtype()) != element)
    return emitError() << "expected a tensor of the type in 'dtype'";
  Shape shape = convertShape(tensor.tensor_shape());
  if (!shape.hasRank() || ShapedType::isDynamicShape(shape.getDims()))
    return emitError() << "expected a known shape";
  if (failed(verifyWithinLimits(shape.getDims(), emitError)))
    return {};

  auto type = RankedTensorType::get(shape.getDims(), element);
  const std::string &content = tensor.tensor_content();
  if (content.empty())
    return Values{ConstantOp::create(node.b, type, readList(tensor, type))};
  if (isa<StringType>(element))
    return emitError() << "strings packed in tensor_content are unsupported";
  if (std::ssize(content) != getTensorBytes(type))
    return emitError() << "shape " << formatDims(type.getShape()) << " needs "
                       << getTensorBytes(type) << " bytes, its content has "
                       << content.size();
  return Values{ConstantOp::create(
      node.b, type,
      getConstantFromBytes(type, ArrayRef(content.data(), content.size())))};
}
