//===- Node.h - One operator, ready to translate ----------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H

#include "../NodeBuilder.h"
#include "Options.h"
#include "Subgraph.h"
#include "quant-opt/Import/TFLite.h"

namespace mlir::qgraph::tflite {

class Scope;

/// An operator whose inputs are imported already and of supported types.
class Node : public NodeBuilder {
public:
  Node(Scope &scope, const Operator &op);

  /// An error unless the file has options of that kind.
  template <typename OptionsT>
  void requireOptions() {
    if (!options.has<OptionsT>())
      emitError() << "expected "
                  << EnumNameOptions(OptionsUnionTraits<OptionsT>::enum_value)
                  << ", found none";
  }

  template <typename OptionsT, typename T>
  T getOption(T OptionsT::*field) {
    return options.get(field);
  }
  /// For an option that repeats what the tensors say. Zero says nothing.
  template <typename OptionsT, typename T>
  void requireOption(T OptionsT::*field, T implied, StringRef role) {
    if (T given = getOption(field); given != T{} && given != implied)
      emitError() << "options and tensors that differ in " << role
                  << " are unsupported";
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
  Value withResultElement(Value value) {
    return withElement(value, resultElement);
  }
  Value withElement(Value value, Type element);
  /// Stores `value` in the variable tensor that is the given input.
  void assignVariableTensor(size_t input, Value value);

  /// A tensor's stored values, and those less the zero point.
  Formula getStored(Value tensor);
  Formula getSteps(Value tensor);
  /// The result that has these stored values, which wrap.
  Value fromStored(const Formula &stored);
  /// The result that lies `steps` from its zero point, limited to its range.
  Value fromSteps(const Formula &steps, ArrayAttr clamp = {});
  /// An i64 times a multiplier, as the reference does it: one rounding, with a
  /// mantissa of 15 bits.
  Formula scaleWide(const Formula &x, const Formula &mantissa,
                    const Formula &exponent);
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
  /// `input`, ready for an op that pads with the result's zero point. The
  /// reference does so even if the result has no scale.
  Value preparePadding(Value input);

  /// The `clamp` clause of a fused activation; null if it limits nothing. Even
  /// NONE keeps floats finite.
  ArrayAttr getClamp(Activation activation);
  /// Floats after the activation of a recurrent layer, which may be TANH.
  Formula activateCell(const Formula &values, Activation activation);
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
  template <typename OptionsT>
  DenseI64ArrayAttr getPair(int32_t OptionsT::*y, int32_t OptionsT::*x) {
    Dims pair{getOption(y), getOption(x)};
    return pair == Dims{1, 1} ? nullptr : b.getDenseI64ArrayAttr(pair);
  }
  bool isSamePadding(Padding padding);

  Scope &scope;
  const Operator &op;
  OptionReader options;
  TFLiteRuntime runtime;
  /// The file's type for the result. Its shape is inferred instead, as the
  /// reference does.
  Type resultElement;
  /// The result as the file describes it.
  const Tensor *storedResult = nullptr;
};

/// Kinds of element, as bits of a set.
enum Form : uint16_t {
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
  Handle = 1 << 7,
  Blockwise = 1 << 8,
  Quantized = Quantized8 | Quantized16,
  Real = Float | Quantized,
  Number = Real | Integer,
  Plain = Float | Integer | Narrow | Bool,
  Movable = Plain | Quantized,
};

struct OperatorInfo {
  BuiltinOperator opcode;
  /// A letter for each input, then `>` and one for each result. All `x` have
  /// the same one of `forms`. `w` is weights for that form, `m` those or
  /// blocks, `r` is `Real` or `PerAxis`, `f` `Float`, `p` `Movable`, `i`
  /// indices, `b` booleans, `h` a handle and `a` anything. A capital may be
  /// left out, and `*` repeats the letter before it.
  StringRef signature;
  unsigned forms;
  Results (*translate)(Node &);
  /// If the opcode is CUSTOM.
  StringRef customName = "";
};

// Each family's table, in its file.
ArrayRef<OperatorInfo> getActivationOperators();
ArrayRef<OperatorInfo> getArithmeticOperators();
ArrayRef<OperatorInfo> getCastOperators();
ArrayRef<OperatorInfo> getControlFlowOperators();
ArrayRef<OperatorInfo> getConvolutionOperators();
ArrayRef<OperatorInfo> getDetectionOperators();
ArrayRef<OperatorInfo> getImageOperators();
ArrayRef<OperatorInfo> getIndexingOperators();
ArrayRef<OperatorInfo> getJoinOperators();
ArrayRef<OperatorInfo> getLSTMOperators();
ArrayRef<OperatorInfo> getMovementOperators();
ArrayRef<OperatorInfo> getNormalizationOperators();
ArrayRef<OperatorInfo> getReductionOperators();
ArrayRef<OperatorInfo> getSVDFOperators();
ArrayRef<OperatorInfo> getVariableOperators();

/// The concatenation `node` as a write to one slot of a list, if it is that;
/// else null.
Value importAsSlotWrite(Node &node);

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_NODE_H
