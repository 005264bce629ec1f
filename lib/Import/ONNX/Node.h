//===- Node.h - One node, ready to translate --------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_NODE_H
#define QUANT_OPT_LIB_IMPORT_ONNX_NODE_H

#include "../NodeBuilder.h"
#include "Tensor.h"

#include "llvm/ADT/StringSet.h"

namespace mlir::qgraph::onnx {

using Results = FailureOr<Values>;

/// A node whose inputs are imported already.
class Node : public NodeBuilder {
public:
  Node(ImplicitLocOpBuilder &b, const NodeProto &def, int64_t opset,
       StringRef dataFolder)
      : NodeBuilder(b, def.op_type()), def(def), opset(opset),
        dataFolder(dataFolder) {}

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

  /// The attribute `axis`, counted from the front of `tensor`.
  FailureOr<int64_t> getAxis(Value tensor, int64_t fallback) {
    return normalize(getInt("axis", fallback), getRank(tensor));
  }

  const NodeProto &def;
  int64_t opset;

private:
  StringRef dataFolder;
  llvm::StringSet<> known;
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

Formula leakyRelu(Node &node, const Formula &x);
Value buildSoftmax(Node &node, Value input, int64_t opset);
Value buildAveragePool(Node &node, Value input);
Value buildGlobalAveragePool(Node &node, Value input);

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_NODE_H
