//===- LSTM.cpp - An LSTM layer as a loop over its steps ------------------===//

#include "LSTM.h"

#include "../Regions.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

using LSTMOptions = UnidirectionalSequenceLSTMOptionsT;

namespace {
/// The operands. Where there is one for each gate, this is the first.
enum Operand : uint8_t {
  Weights = 1,
  RecurrentWeights = 5,
  Peepholes = 9,
  Biases = 12,
  Projection = 16,
  ProjectionBias,
  OutputState,
  CellState,
  Gains
};
enum Gate : uint8_t { Input, Forget, Update, Output };
} // namespace

static SmallVector<LSTMGate, 4> readGates(Node &node) {
  SmallVector<LSTMGate, 4> gates;
  for (int place : {Input, Forget, Update, Output}) {
    Value peephole =
        place == Update ? Value() : node[Peepholes + std::min(place, 2)];
    LSTMGate gate{node[Weights + place], node[RecurrentWeights + place],
                  node[Biases + place],  peephole,
                  node[Gains + place],   place};
    if (!gate.weights && !gate.recurrentWeights && !gate.bias && !gate.gain)
      continue;
    // The output gate's peephole and the forget gate's gain stand for all.
    if (!gate.weights || !gate.recurrentWeights || !gate.bias ||
        !gate.gain != !node[Gains + 1] ||
        (place != Update && !peephole != !node[Peepholes + 2]))
      node.emitError() << "gate " << place
                       << " lacks an operand that the others have, or has one "
                          "that they lack";
    gates.push_back(gate);
  }
  return gates;
}

static LSTMLayer readLayer(Node &node, int64_t batch, int64_t depth) {
  LSTMLayer layer{
      .gates = readGates(node),
      .projection = node[Projection],
      .projectionBias = node[ProjectionBias],
      .cells =
          node.getStaticDims(node[Weights + 1], 2, "a matrix of weights")[0],
      .activation = node.getOption(&LSTMOptions::activation),
      .cellClip = node.getOption(&LSTMOptions::cell_clip),
      .projectionClip = node.getOption(&LSTMOptions::projection_clip),
      .isAsymmetric = node.getOption(&LSTMOptions::asymmetric_inputs)};
  if (node.getOption(&LSTMOptions::diagonal_recurrence) ||
      node.getRank(node[RecurrentWeights + 1]) == 1)
    node.emitError() << "diagonal recurrent weights are unsupported";
  if (!(layer.cellClip >= 0) || !(layer.projectionClip >= 0))
    node.emitError() << "expected clips that are not negative";
  if (layer.projectionBias && !layer.projection)
    node.emitError() << "expected a projection with its bias";

  int64_t width = layer.projection ? node.getStaticDims(layer.projection, 2,
                                                        "a projection")[0]
                                   : layer.cells;
  for (const LSTMGate &gate : layer.gates) {
    node.requireDims(gate.weights, {layer.cells, depth}, "weights");
    node.requireDims(gate.recurrentWeights, {layer.cells, width},
                     "recurrent weights");
    for (Value vector : {gate.bias, gate.peephole, gate.gain})
      node.requireDims(vector, {layer.cells}, "a bias, peephole or gain");
  }
  node.requireDims(layer.projection, {width, layer.cells}, "a projection");
  node.requireDims(layer.projectionBias, {width}, "a projection's bias");
  layer.output =
      node.apply<ReshapeOp>(node[OutputState], node.indices({batch, width}));
  layer.cell = node.apply<ReshapeOp>(node[CellState],
                                     node.indices({batch, layer.cells}));
  return layer;
}

static Results importLSTM(Node &node) {
  node.requireOptions<LSTMOptions>();
  int64_t timeAxis = node.getOption(&LSTMOptions::time_major) ? 0 : 1;
  Dims dims = node.getStaticDims(node[0], 3, "an input");
  LSTMLayer layer = readLayer(node, dims[1 - timeAxis], dims[2]);
  std::unique_ptr<LSTMCell> arithmetic =
      node.hasFailed() ? nullptr : LSTMCell::create(node, layer);
  if (node.hasFailed())
    return {};

  Value fromInput = arithmetic->weighInput(node[0]);
  Scan scan{dims[timeAxis], {layer.output, layer.cell}, {{timeAxis}}};
  Results last = scan.build(node, [&](Value step, ValueRange state) -> Results {
    Value sums = arithmetic->addRecurrence(
        scan.read(node, fromInput, step, {timeAxis}), state[0]);
    auto getGate = [&](Gate place, Value cell) {
      int64_t position = place - layer.gates.front().place;
      return arithmetic->finishSums(
          layer.gates[position],
          node.slice(sums, 1, position * layer.cells, layer.cells), cell);
    };
    std::optional<Formula> input;
    if (layer.gates.front().place == Input)
      input = getGate(Input, state[1]);
    Formula forget = getGate(Forget, state[1]);
    Value cell = arithmetic->updateCell(state[1], input, forget,
                                        getGate(Update, state[1]));
    Value output = arithmetic->computeOutput(cell, getGate(Output, cell));
    return {output, cell, output};
  });
  if (node.hasFailed())
    return {};
  node.assignVariableTensor(OutputState, last[0]);
  node.assignVariableTensor(CellState, last[1]);
  return {last[2]};
}

ArrayRef<OperatorInfo> qgraph::tflite::getLSTMOperators() {
  static const OperatorInfo operators[] = {
      {BuiltinOperator::UNIDIRECTIONAL_SEQUENCE_LSTM,
       "xWwwwWwwwPPPPpppWPxpPPPP>x", Float | Quantized8, importLSTM},
  };
  return operators;
}
