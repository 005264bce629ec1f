//===- Node.h - One operator, ready to translate ----------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H

#include "Subgraph.h"

namespace mlir::qgraph::tflite {

/// An operator whose inputs are imported already and of supported types.
struct Node {
  ImplicitLocOpBuilder &b;
  const Operator &op;
  std::string operatorName;
  /// As many as the operator can take; an absent optional one is null.
  SmallVector<Value> inputs;
  /// The file's type for the result. Its shape is inferred instead, as the
  /// reference does.
  Type resultElement;
  /// The file's shape for the result.
  Dims storedShape;

  InFlightDiagnostic emitError() const;

  /// The options, or an error if the file has none of that kind.
  template <typename OptionsT>
  FailureOr<const OptionsT *> requireOptions() const {
    if (const OptionsT *options = op.options_as<OptionsT>())
      return options;
    return emitError() << "expected "
                       << EnumNameOptions(OptionsTraits<OptionsT>::enum_value)
                       << ", found none";
  }

  /// One of the options' fields, or zero if the file has no options.
  template <typename OptionsT, typename T>
  T getOption(T (OptionsT::*field)() const) const {
    const OptionsT *options = op.options_as<OptionsT>();
    return options ? (options->*field)() : T{};
  }

  template <typename OpT, typename... Args>
  FailureOr<Value> create(Args &&...args) const {
    return createInferred<OpT>(b, resultElement, std::forward<Args>(args)...);
  }

  /// `value` with the result's scale and zero point. Operators that copy stored
  /// values do not rescale them, even where the file's types differ.
  FailureOr<Value> withResultElement(Value value) const;

  /// A table lookup. `getSteps` takes a stored input to the result's distance
  /// from its zero point, before rounding.
  FailureOr<Value> createLookup(Value input,
                                function_ref<float(int32_t)> getSteps) const;

  /// The `clamp` clause of a fused activation; null if it limits nothing.
  FailureOr<ArrayAttr> getClamp(Activation activation) const;

  /// The `rescale` clause; null if the result is float.
  RescaleAttr getRescale(RatioPrecision precision) const;

  /// A `strides` or `dilations` clause; null if it is the default.
  DenseI64ArrayAttr getSteps(int32_t y, int32_t x) const;

  FailureOr<bool> isSamePadding(Padding padding) const;
};

// Convolution.cpp
FailureOr<Value> importConv2D(const Node &node);
FailureOr<Value> importDepthwiseConv2D(const Node &node);
FailureOr<Value> importFullyConnected(const Node &node);

// Elementwise.cpp
FailureOr<Value> importAdd(const Node &node);
FailureOr<Value> importSub(const Node &node);
FailureOr<Value> importMul(const Node &node);
FailureOr<Value> importLogistic(const Node &node);
FailureOr<Value> importRelu(const Node &node);
FailureOr<Value> importRelu6(const Node &node);
FailureOr<Value> importQuantize(const Node &node);
FailureOr<Value> importDequantize(const Node &node);
FailureOr<Value> importFakeQuant(const Node &node);
FailureOr<Value> importComparison(const Node &node, Comparison relation);

// Join.cpp
FailureOr<Value> importConcatenation(const Node &node);
FailureOr<Value> importGather(const Node &node);
FailureOr<Value> importPack(const Node &node);
/// Gives the first result; the others are its op's.
FailureOr<Value> importUnpack(const Node &node);

// Movement.cpp
FailureOr<Value> importExpandDims(const Node &node);
FailureOr<Value> importPad(const Node &node);
FailureOr<Value> importReshape(const Node &node);
FailureOr<Value> importShape(const Node &node);
FailureOr<Value> importSqueeze(const Node &node);
FailureOr<Value> importStridedSlice(const Node &node);

// Reduction.cpp
FailureOr<Value> importAveragePool(const Node &node);
FailureOr<Value> importMaxPool(const Node &node);
FailureOr<Value> importMean(const Node &node);
FailureOr<Value> importSoftmax(const Node &node);

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H
