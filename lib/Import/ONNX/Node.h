//===- Node.h - One node, ready to translate --------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_NODE_H
#define QUANT_OPT_LIB_IMPORT_ONNX_NODE_H

#include "Tensor.h"
#include "quant-opt/Dialect/Formula.h"

#include "llvm/ADT/StringSet.h"

namespace mlir::qgraph::onnx {

using Values = SmallVector<Value, 3>;
using Results = FailureOr<Values>;

/// A node whose inputs are imported already.
///
/// Most nodes become several ops. So that a translation need not check each,
/// the first error marks the node as failed and silences the rest; the values
/// that follow are placeholders of unknown rank.
class Node {
public:
  Node(ImplicitLocOpBuilder &b, const NodeProto &def, int64_t opset,
       StringRef dataFolder)
      : b(b), def(def), opset(opset), dataFolder(dataFolder) {}

  InFlightDiagnostic emitError();
  bool hasFailed() const { return isFailed; }

  /// Null if the input is left out.
  Value operator[](size_t input) const {
    return input < inputs.size() ? inputs[input] : Value();
  }
  Type getElement(size_t input) const {
    return getElementTypeOrSelf(inputs[input]);
  }
  /// An error unless `tensors` have one element type. Null ones are ignored.
  void requireSameElement(ArrayRef<Value> tensors);

  // Attributes. One that a translation never asks for is reported as
  // unsupported, since it may change the op's meaning.
  const AttributeProto *find(StringRef name,
                             AttributeProto::AttributeType type);
  int64_t getInt(StringRef name, int64_t fallback);
  bool getFlag(StringRef name, bool fallback = false) {
    return getInt(name, fallback ? 1 : 0) != 0;
  }
  float getFloat(StringRef name, float fallback);
  StringRef getString(StringRef name, StringRef fallback);
  Dims getInts(StringRef name, Dims fallback = {});
  /// The element type that the attribute gives, if it does.
  Type getType(StringRef name, Type fallback);
  /// Null if absent.
  Value getTensor(StringRef name);
  void ignore(ArrayRef<StringRef> names) { known.insert_range(names); }
  void reportUnreadAttributes();

  /// A list that newer opsets take as an input, and older ones as an attribute.
  /// It is an i64 vector, or null if absent.
  Value getList(size_t input, StringRef attribute);
  /// The same, where it must be constant. Empty if absent.
  Dims getConstantList(size_t input, StringRef attribute);

  /// An error, and no dimensions, if the rank is unknown.
  ArrayRef<int64_t> getDims(Value tensor);
  int64_t getRank(Value tensor) { return std::ssize(getDims(tensor)); }
  FailureOr<int64_t> normalize(int64_t axis, int64_t rank);
  /// The attribute `axis`, counted from the front of `tensor`.
  FailureOr<int64_t> getAxis(Value tensor, int64_t fallback) {
    return normalize(getInt("axis", fallback), getRank(tensor));
  }

  /// Builds an op with a result of `element`, its shape inferred.
  template <typename OpT, typename... Args>
  Value create(Type element, Args &&...args) {
    return finish(OpT::create(b, UnrankedTensorType::get(element),
                              std::forward<Args>(args)...))
        .front();
  }
  /// Likewise, with the element type of the first operand.
  template <typename OpT, typename... Args>
  Value apply(Value input, Args &&...args) {
    return create<OpT>(getElementTypeOrSelf(input), input,
                       std::forward<Args>(args)...);
  }
  /// A float add, sub or mul.
  template <typename OpT>
  Value combine(Value lhs, Value rhs) {
    return apply<OpT>(lhs, rhs, ArrayAttr(), RescaleAttr());
  }
  /// Verifies a new op and infers its shapes. Shape arithmetic is folded, as
  /// later nodes may need its values.
  Values finish(Operation *op);
  /// A tensor of `element`, by default of the formula's own type.
  Value evaluate(const Formula &formula, Type element = {});

  Value constant(DenseElementsAttr value) {
    return ConstantOp::create(b, value.getType(), value);
  }
  Value index(int64_t value) { return createIndex(b, b.getLoc(), value); }
  Value indices(ArrayRef<int64_t> values) {
    return createIndexVector(b, b.getLoc(), values);
  }
  /// The size of an axis as a scalar, which is constant if it is known.
  Value getSize(Value tensor, int64_t axis);
  /// 0, 1, 2... below the scalar `limit`.
  Value countTo(Value limit);
  /// Reshapes to scalar `sizes`.
  Value reshape(Value tensor, ArrayRef<Value> sizes);
  Value expandDims(Value tensor, int64_t axis) {
    return apply<ExpandDimsOp>(tensor, index(axis));
  }
  Value squeeze(Value tensor, ArrayRef<int64_t> axes) {
    return apply<SqueezeOp>(tensor, axes);
  }
  Value transpose(Value tensor, ArrayRef<int64_t> order) {
    return apply<TransposeOp>(tensor, order);
  }
  Value gather(Value tensor, Value positions, int64_t axis) {
    return apply<GatherOp>(tensor, positions, index(axis));
  }
  Value concat(ValueRange tensors, int64_t axis);
  Value reinterpret(Value tensor, Type element) {
    return create<ReinterpretOp>(element, tensor);
  }
  /// A vector, shaped to broadcast along `axis` of a tensor of `rank`.
  Value alongAxis(Value vector, int64_t axis, int64_t rank);
  /// `tensor` as a matrix, with the axes before `axis` as its rows.
  Value flatten(Value tensor, int64_t axis);

  ImplicitLocOpBuilder &b;
  const NodeProto &def;
  int64_t opset;
  SmallVector<Value> inputs;

private:
  StringRef dataFolder;
  llvm::StringSet<> known;
  bool isFailed = false;
};

struct Operator {
  /// With the domain in front, unless it is ONNX's own.
  StringRef name;
  /// A letter for each input: `f` floats, `n` numbers, of which we take only
  /// floats, `q` 8-bit integers, `i` indices, `b` booleans, `x` anything. A
  /// capital may be left out, and `*` repeats the letter before it.
  StringRef signature;
  Results (*translate)(Node &);
};

// Each family's table, in its file.
ArrayRef<Operator> getElementwiseOperators();
ArrayRef<Operator> getIndexingOperators();
ArrayRef<Operator> getProductOperators();
ArrayRef<Operator> getPoolOperators();
ArrayRef<Operator> getQuantizedOperators();
ArrayRef<Operator> getReductionOperators();
ArrayRef<Operator> getResizeOperators();
ArrayRef<Operator> getShapeOperators();

// Float ops that the quantized operators are defined by.
Formula sigmoid(const Formula &x);
Formula leakyRelu(Node &node, const Formula &x);
Value buildSoftmax(Node &node, Value input, int64_t opset);
Value buildAveragePool(Node &node, Value input);
Value buildGlobalAveragePool(Node &node, Value input);

/// Integer division, towards zero, by any divisor.
Formula divideIntegers(const Formula &a, const Formula &b);
/// The remainder that has the divisor's sign.
Formula wrap(const Formula &a, const Formula &b);

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_NODE_H
