//===- Node.h - One operator, ready to translate ----------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H

#include "../NodeBuilder.h"
#include "Subgraph.h"
#include "quant-opt/Import/TFLite.h"

namespace mlir::qgraph::tflite {

/// An operator whose inputs are imported already and of supported types.
class Node : public NodeBuilder {
public:
  Node(ImplicitLocOpBuilder &b, const Operator &op, std::string name,
       TFLiteRuntime runtime)
      : NodeBuilder(b, std::move(name)), op(op), runtime(runtime) {}

  /// The options, or null and an error if the file has none of that kind.
  template <typename OptionsT>
  const OptionsT *requireOptions() {
    const OptionsT *options = op.options_as<OptionsT>();
    if (!options)
      emitError() << "expected "
                  << EnumNameOptions(OptionsTraits<OptionsT>::enum_value)
                  << ", found none";
    return options;
  }

  /// One of the options' fields, or zero if the file has no options.
  template <typename OptionsT, typename T>
  T getOption(T (OptionsT::*field)() const) const {
    const OptionsT *options = op.options_as<OptionsT>();
    return options ? (options->*field)() : T{};
  }

  /// Builds an op that has the result's element type.
  template <typename OpT, typename... Args>
  Value build(Args &&...args) {
    return create<OpT>(resultElement, std::forward<Args>(args)...);
  }

  bool isFloat() const { return resultElement.isF32(); }
  Quantization getInputType(size_t input = 0) const {
    return getQuantization(inputs[input].getType());
  }
  Quantization getResultType() const { return getQuantization(resultElement); }

  /// `value` with the result's scale and zero point. Operators that copy stored
  /// values do not rescale them, even where the file's types differ.
  Value withResultElement(Value value);

  /// A tensor's stored values, and those less the zero point.
  Formula getStored(Value tensor);
  Formula getSteps(Value tensor);
  /// The result that has these stored values, which wrap.
  Value fromStored(const Formula &stored);
  /// The result that lies `steps` from its zero point, limited to its range.
  Value fromSteps(const Formula &steps, ArrayAttr clamp = {});
  /// A table lookup. `getSteps` takes a stored input to the result's distance
  /// from its zero point, before rounding.
  Value createLookup(Value input, function_ref<float(int32_t)> getSteps);
  /// The result of `function`, which takes the first input's steps to the
  /// result's: a table for 8 bits, a map for 16.
  Value mapSteps(function_ref<Formula(const Formula &)> function);
  /// A constant vector of i32 or f32.
  template <typename T>
  Value createVector(ArrayRef<T> values) {
    Type element =
        std::is_floating_point_v<T> ? Type(b.getF32Type()) : b.getI32Type();
    return constant(DenseElementsAttr::get(
        RankedTensorType::get(std::ssize(values), element), values));
  }
  /// Element `position` of an index tensor, as an i64 scalar.
  Value getEntry(Value indices, int64_t position);
  /// The value of an input that must be a constant list, of `count` if given.
  Dims getConstantList(size_t input, StringRef role,
                       std::optional<size_t> count = std::nullopt);
  Value reduce(Reduction kind, const Formula &values, Value axes,
               bool keepDims = true);
  /// Makes the run fail unless `valid` holds everywhere.
  void requireDomain(const Formula &valid);

  /// The `clamp` clause of a fused activation; null if it limits nothing.
  ArrayAttr getClamp(Activation activation);
  /// A plain result's `values` after a fused activation.
  Formula activate(const Formula &values, Activation activation);
  /// 2.19 computes some ratios in float32. The later runtimes never do.
  RatioPrecision getPrecision(RatioPrecision in219) const {
    return runtime == TFLiteRuntime::TFLite219 ? in219 : RatioPrecision::F64;
  }
  /// `a * b / c`, which 2.19 computes in float32.
  double getRatio(double a, double b, double c) const;
  /// The `rescale` clause; null if the result is float.
  RescaleAttr getRescale(RatioPrecision precision,
                         RescaleMethod method = RescaleMethod::TwoStep) const;
  /// A `strides` or `dilations` clause; null if it is the default.
  DenseI64ArrayAttr getPair(int32_t y, int32_t x) const;
  bool isSamePadding(Padding padding);

  const Operator &op;
  TFLiteRuntime runtime;
  /// The file's type for the result. Its shape is inferred instead, as the
  /// reference does.
  Type resultElement;
  /// The file's shape for the result.
  Dims storedShape;
};

/// Kinds of element, as bits of a set.
enum Form : uint8_t {
  Float = 1 << 0,
  /// Quantized, with one scale.
  Quantized8 = 1 << 1,
  Quantized16 = 1 << 2,
  PerAxis = 1 << 3,
  /// int32 and int64.
  Integer = 1 << 4,
  /// 8 and 16 bits without a scale.
  Narrow = 1 << 5,
  Bool = 1 << 6,
  Quantized = Quantized8 | Quantized16,
  Real = Float | Quantized,
  Number = Real | Integer,
  Plain = Float | Integer | Narrow | Bool,
  Movable = Plain | Quantized,
};

struct OperatorInfo {
  BuiltinOperator opcode;
  /// A letter for each input, then `>` and one for the results. All `x` have
  /// the same one of `forms`. `w` is weights for that form, `r` is `Real` or
  /// `PerAxis`, `p` is `Movable`, `i` indices and `b` booleans. A capital may
  /// be left out, and `*` repeats the letter before it.
  StringRef signature;
  unsigned forms;
  /// Gives nothing only after an error.
  Values (*translate)(Node &);
};

// Each family's table, in its file.
ArrayRef<OperatorInfo> getActivationOperators();
ArrayRef<OperatorInfo> getArithmeticOperators();
ArrayRef<OperatorInfo> getCastOperators();
ArrayRef<OperatorInfo> getConvolutionOperators();
ArrayRef<OperatorInfo> getImageOperators();
ArrayRef<OperatorInfo> getIndexingOperators();
ArrayRef<OperatorInfo> getJoinOperators();
ArrayRef<OperatorInfo> getMovementOperators();
ArrayRef<OperatorInfo> getNormalizationOperators();
ArrayRef<OperatorInfo> getReductionOperators();

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H
