//===- Node.h - One node, ready to translate --------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_GRAPHDEF_NODE_H
#define QUANT_OPT_LIB_IMPORT_GRAPHDEF_NODE_H

#include "GraphDef.pb.h"
#include "quant-opt/Dialect/Formula.h"

namespace mlir::qgraph::graphdef {

using Values = SmallVector<Value, 3>;
using Results = FailureOr<Values>;

/// An op's attributes. Those that are null are left out.
using Attributes = std::initializer_list<std::pair<StringRef, Attribute>>;

/// Null if the dialect has no such element. Quantized types are plain codes.
Type convertType(DataType type, MLIRContext *context);
Shape convertShape(const TensorShapeProto &shape);

/// A node whose inputs are imported already. An absent attribute has the
/// default that its reader gives.
struct Node {
  ImplicitLocOpBuilder &b;
  const NodeDef &def;
  SmallVector<Value> inputs;

  InFlightDiagnostic emitError() const;

  const AttrValue *find(StringRef name) const;
  int64_t getInt(StringRef name, int64_t fallback) const;
  float getFloat(StringRef name, float fallback) const;
  bool getBool(StringRef name, bool fallback) const;
  StringRef getString(StringRef name, StringRef fallback) const;
  Dims getInts(StringRef name) const;
  /// Unranked if absent.
  Shape getShape(StringRef name) const;
  /// An error if the type is unsupported, or absent without a fallback.
  FailureOr<Type> getType(StringRef name, DataType fallback = DT_INVALID) const;
  LogicalResult requireChannelsLast() const;
  /// The height and width of an NHWC attribute such as `strides`.
  FailureOr<DenseI64ArrayAttr> getSpatial(StringRef name) const;
  /// Whether the padding is SAME rather than VALID.
  FailureOr<bool> isSamePadding() const;
  /// The `axis` of a range; null if it is -1, which means none.
  IntegerAttr getRangeAxis() const;

  Type getElement(size_t input) const {
    return getElementTypeOrSelf(inputs[input]);
  }
  /// Reports an input of another element type as unsupported.
  LogicalResult requireFloats() const;

  /// Builds an op with results of `elements`, their shapes inferred.
  template <typename OpT>
  Results create(ArrayRef<Type> elements, ValueRange operands,
                 Attributes attributes = {}) const {
    return create(OpT::getOperationName(), elements, operands, attributes);
  }
  Results create(StringRef name, ArrayRef<Type> elements, ValueRange operands,
                 Attributes attributes) const;
  /// A pool with the node's window. `average` sets the flag of that name.
  Results createPool(StringRef name, ArrayRef<Type> elements,
                     bool average) const;
  Results evaluate(const Formula &formula) const;
  /// A unit attribute if `isSet`, else null.
  Attribute flag(bool isSet) const {
    return isSet ? b.getUnitAttr() : Attribute();
  }
};

struct Operator {
  static constexpr size_t anyCount = std::numeric_limits<size_t>::max();
  /// Names with spaces between them.
  StringRef names;
  size_t fewestInputs, mostInputs;
  Results (*translate)(const Node &);
};

// Each family's table, in its file.
ArrayRef<Operator> getArrayOperators();
ArrayRef<Operator> getFloatOperators();
ArrayRef<Operator> getMovementOperators();
ArrayRef<Operator> getQuantizedOperators();

/// Constant.cpp
Results importConst(const Node &node);

} // namespace mlir::qgraph::graphdef

#endif // QUANT_OPT_LIB_IMPORT_GRAPHDEF_NODE_H
