//===- Node.h - One node, ready to translate --------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_NODE_H
#define QUANT_OPT_LIB_IMPORT_ONNX_NODE_H

#include "../NodeBuilder.h"
#include "Tensor.h"

#include "llvm/ADT/StringSet.h"

namespace mlir::qgraph::onnx {

using ImportGraphFn =
    function_ref<FailureOr<Values>(const GraphProto &, ValueRange arguments)>;

/// A node whose inputs are imported already.
class Node : public NodeBuilder {
public:
  Node(ImplicitLocOpBuilder &b, const NodeProto &def, int64_t opset,
       TensorReader &tensors, ImportGraphFn importGraph)
      : NodeBuilder(b, def.op_type()), def(def), opset(opset), tensors(tensors),
        importGraph(importGraph) {}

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
  /// The element type that the attribute gives the result, if it does.
  Type getType(StringRef name, Type fallback);
  /// Null if absent. The result has its type.
  Value getTensor(StringRef name);
  /// After an error, an empty graph.
  const GraphProto &getGraph(StringRef name);
  void ignore(ArrayRef<StringRef> names) { known.insert_range(names); }
  void reportUnreadAttributes();

  /// Imports one of its subgraphs here, and gives the outputs.
  Results call(const GraphProto &graph, ValueRange arguments);

  /// A list that newer opsets take as an input, and older ones as an attribute.
  /// It is an i64 vector, or null if absent.
  Value getList(size_t input, StringRef attribute);
  /// The same, where it must be constant. Empty if absent.
  Dims getConstantList(size_t input, StringRef attribute);

  /// The attribute `axis`, counted from the front of `tensor`.
  FailureOr<int64_t> getAxis(Value tensor, int64_t fallback) {
    return normalize(getInt("axis", fallback), getRank(tensor));
  }

  /// An error if one of these inputs is given.
  void refuseInputs(size_t first, size_t end, StringRef what);
  bool hasOutput(int index) const {
    return index < def.output_size() && !def.output(index).empty();
  }

  const NodeProto &def;
  int64_t opset;
  /// One for each input.
  SmallVector<Narrow> narrowInputs;
  /// Unless it is set, a result is as narrow as an input of its element type.
  std::optional<Narrow> narrowResult;

private:
  TensorReader &tensors;
  ImportGraphFn importGraph;
  llvm::StringSet<> known;
};

struct Operator {
  /// With the domain in front, unless it is ONNX's own.
  StringRef name;
  /// A letter for each input: `f` floats, `r` those or doubles, `n` numbers, of
  /// which we take only floats, `q` 8-bit integers, `i` indices, `b` booleans,
  /// `x` anything. A capital may be left out, and `*` repeats the letter before
  /// it.
  StringRef signature;
  Results (*translate)(Node &);
  /// The input that may be a resource.
  std::optional<size_t> weights = std::nullopt;
};

bool isStandard(StringRef domain);
std::string getOperatorName(StringRef domain, StringRef name);
/// Null if the importer lacks the op.
const Operator *lookupOperator(StringRef name);
void checkSignature(Node &node, StringRef signature);

// Each family's table, in its file.
ArrayRef<Operator> getAttentionOperators();
ArrayRef<Operator> getBlockOperators();
ArrayRef<Operator> getControlFlowOperators();
ArrayRef<Operator> getConvolutionOperators();
ArrayRef<Operator> getEinsumOperators();
ArrayRef<Operator> getElementwiseOperators();
ArrayRef<Operator> getIndexingOperators();
ArrayRef<Operator> getMicrosoftOperators();
ArrayRef<Operator> getNormalizationOperators();
ArrayRef<Operator> getProductOperators();
ArrayRef<Operator> getPoolOperators();
ArrayRef<Operator> getQuantizedOperators();
ArrayRef<Operator> getRecurrentOperators();
ArrayRef<Operator> getReductionOperators();
ArrayRef<Operator> getResizeOperators();
ArrayRef<Operator> getSamplingOperators();
ArrayRef<Operator> getScatterOperators();
ArrayRef<Operator> getShapeOperators();

// What other operators are defined by.

Dims getAxesFrom(int64_t first, int64_t rank);
Value reduce(Node &node, Reduction kind, Value tensor, ArrayRef<int64_t> axes,
             bool keepDims = true);
Value mean(Node &node, Value tensor, ArrayRef<int64_t> axes,
           bool keepDims = true);
/// `positions`, of which the negative ones count from the end of the axis.
Value countFromFront(Node &node, Value positions, Value tensor, int64_t axis);
/// The `p`-norm of what `sum` adds up.
Formula getNorm(Node &node, Value tensor, function_ref<Value(Value)> sum);
/// The weight of a cell at `distance` in a cubic interpolation.
Formula weighCubically(const Formula &distance, float coefficient);
/// NumPy's product of floats.
Value buildMatMul(Node &node, Value lhs, Value rhs);

Formula leakyRelu(Node &node, const Formula &x);
/// Applies `function`, which works along the last axis, along the node's
/// `axis`. Before opset 13 all the axes from that one on count as one.
Value applyAlongAxis(Node &node, Value input, int64_t opset,
                     int64_t defaultAxis, function_ref<Value(Value)> function);
/// With `count_include_pad`, `countsOverhang` also counts the cells of a
/// `ceil_mode` window that lie past the padding.
Value buildAveragePool(Node &node, Value input, bool countsOverhang = false);
Value buildGlobalAveragePool(Node &node, Value input);

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_NODE_H
