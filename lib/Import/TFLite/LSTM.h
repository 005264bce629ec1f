//===- LSTM.h - The parts of an LSTM layer ----------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_LSTM_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_LSTM_H

#include "Node.h"

namespace mlir::qgraph::tflite {

struct LSTMGate {
  /// The last two may be null.
  Value weights, recurrentWeights, bias, peephole, gain;
  /// In the file's order: input, forget, cell and output.
  int place;
};

/// The operands, with their shapes checked.
struct LSTMLayer {
  /// What `part` gives of each gate.
  Values collect(Value LSTMGate::*part) const {
    return llvm::map_to_vector<3>(gates, std::mem_fn(part));
  }
  bool hasLayerNorm() const { return gates.back().gain != nullptr; }

  /// Without an input gate there are three.
  SmallVector<LSTMGate, 4> gates;
  /// Null if absent.
  Value projection, projectionBias;
  Value output, cell;
  int64_t cells;
  Activation activation;
  float cellClip, projectionClip;
  bool isAsymmetric;
};

/// The arithmetic of a step. The sums of all gates lie side by side.
class LSTMCell {
public:
  static std::unique_ptr<LSTMCell> create(Node &node, const LSTMLayer &layer);
  virtual ~LSTMCell() = default;

  /// What the input adds to the gates, for all steps at once.
  virtual Value weighInput(Value input) = 0;
  /// Adds what the last output does to one step of that.
  virtual Value addRecurrence(Value fromInput, Value output) = 0;
  /// One gate's sums, after its peephole and its norm.
  virtual Formula finishSums(const LSTMGate &gate, Value sums, Value cell) = 0;
  /// These take what `finishSums` gives. With no input gate, the forget gate
  /// decides how much is added.
  virtual Value updateCell(Value cell, const std::optional<Formula> &input,
                           const Formula &forget, const Formula &update) = 0;
  virtual Value computeOutput(Value cell, const Formula &gate) = 0;
};

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_LSTM_H
