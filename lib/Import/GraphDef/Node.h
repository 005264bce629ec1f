//===- Node.h - One node, ready to translate --------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_GRAPHDEF_NODE_H
#define QUANT_OPT_LIB_IMPORT_GRAPHDEF_NODE_H

#include "../NodeBuilder.h"
#include "GraphDef.pb.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::qgraph::graphdef {

/// An op's attributes. Those that are null are left out.
using Attributes = std::initializer_list<std::pair<StringRef, Attribute>>;

/// Null if the dialect has no such element. Quantized types are plain codes.
Type convertType(DataType type, MLIRContext *context);
Shape convertShape(const TensorShapeProto &shape);

class Scope;

/// A node whose inputs are imported already. An absent attribute has the
/// default that its reader gives.
class Node : public NodeBuilder {
public:
  Node(ImplicitLocOpBuilder &b, const NodeDef &def, Scope &scope)
      : NodeBuilder(b, def.op()), def(def), scope(scope) {}

  /// The value of an integer input, or an error if it is not constant.
  Dims getConstant(size_t input, StringRef role);
  /// Likewise, where it must be one number.
  int64_t getConstantScalar(size_t input, StringRef role);

  /// Null if it is absent, or after an error if it is of another kind.
  const AttrValue *find(StringRef name, AttrValue::ValueCase kind);
  bool has(StringRef name) const;
  void ignore(ArrayRef<StringRef> names) { known.insert_range(names); }
  void reportUnreadAttributes();
  int64_t getInt(StringRef name, int64_t fallback);
  float getFloat(StringRef name, float fallback);
  bool getBool(StringRef name, bool fallback);
  StringRef getString(StringRef name, StringRef fallback);
  /// One of `choices`, by default the first.
  StringRef getChoice(StringRef name, ArrayRef<StringRef> choices);
  Dims getInts(StringRef name);
  /// Unranked if absent.
  Shape getShape(StringRef name);
  /// An error if the type is unsupported, or absent without a fallback.
  Type getType(StringRef name, DataType fallback = DT_INVALID);
  void requireChannelsLast();
  /// The height and width of an NHWC attribute such as `strides`.
  DenseI64ArrayAttr getSpatial(StringRef name);
  /// Whether the padding is SAME rather than VALID.
  bool isSamePadding();
  /// The `padding` clause if the padding is EXPLICIT; else null.
  DenseI64ArrayAttr getExplicitPadding();
  /// The `axis` of a range; null if it is -1, which means none.
  IntegerAttr getRangeAxis();

  /// Reports an input of another element type as unsupported.
  void requireFloats();

  /// Builds an op with results of `elements`, their shapes inferred. Nothing is
  /// folded, so that each node is still there to have its shape checked.
  template <typename OpT>
  Values build(ArrayRef<Type> elements, ValueRange operands,
               Attributes attributes = {}) {
    return build(OpT::getOperationName(), elements, operands, attributes);
  }
  Values build(StringRef name, ArrayRef<Type> elements, ValueRange operands,
               Attributes attributes);
  /// A pool with the node's window. `average` sets the flag of that name.
  Values buildPool(StringRef name, ArrayRef<Type> elements, bool average);
  /// A unit attribute if `isSet`, else null.
  Attribute flag(bool isSet) const {
    return isSet ? b.getUnitAttr() : Attribute();
  }

  const NodeDef &def;
  Scope &scope;

private:
  /// The attributes that were asked for. Any other may change the op's meaning.
  llvm::StringSet<> known;
};

struct Operator {
  static constexpr size_t anyCount = std::numeric_limits<size_t>::max();
  /// Names with spaces between them.
  StringRef names;
  size_t fewestInputs, mostInputs;
  Results (*translate)(Node &);
};

// Each family's table, in its file.
ArrayRef<Operator> getArrayOperators();
ArrayRef<Operator> getControlFlowOperators();
ArrayRef<Operator> getElementwiseOperators();
ArrayRef<Operator> getFloatOperators();
ArrayRef<Operator> getImageOperators();
ArrayRef<Operator> getMovementOperators();
ArrayRef<Operator> getQuantizedOperators();

/// Null if the importer lacks the op.
const Operator *lookupOperator(StringRef name);

/// Constant.cpp
Results importConst(Node &node);

} // namespace mlir::qgraph::graphdef

#endif // QUANT_OPT_LIB_IMPORT_GRAPHDEF_NODE_H
