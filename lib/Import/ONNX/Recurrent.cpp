//===- Recurrent.cpp - RNN, GRU and LSTM as loops -------------------------===//

#include "../Regions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

namespace {
enum Operand : uint8_t {
  Input,
  Weights,
  RecurrentWeights,
  Bias,
  Lengths,
  FirstOutput,
  FirstCell,
  Peepholes,
  // DynamicQuantizeLSTM has a scale and a zero point for each matrix.
  WeightScale,
  RecurrentScale = WeightScale + 2
};

using Activation = std::function<Formula(const Formula &)>;

/// What both directions share. The input is [steps, batch, depth] here.
struct Layer {
  Layer(Node &node, int64_t gates, ArrayRef<StringRef> defaultActivations);
  Value toTimeMajor(Value tensor) {
    return tensor && isBatchMajor ? node.transpose(tensor, {1, 0, 2}) : tensor;
  }

  Node &node;
  bool isBatchMajor, isDynamic;
  StringRef order;
  Value input;
  int64_t gates, directions, steps, batch, hidden;
  float clip;
  SmallVector<Activation> activations;
};

/// One direction of a layer.
struct Direction {
  Value pick(Value tensor) const {
    return node.squeeze(node.takeRows(tensor, number, 1), 0);
  }
  /// The biases of `count` gates: 0 for the input's, 1 for the recurrence's.
  Value getBias(int64_t half, int64_t first, int64_t count) const;
  Value weighDynamically(Value rows, Operand matrix) const;
  /// `rows` times the weights of `count` gates, plus their bias.
  Value weigh(Value rows, Operand matrix, int64_t first, int64_t count) const;
  Value weighAll(Value rows, Operand matrix) const {
    return weigh(rows, matrix, 0, layer.gates);
  }
  Value getGate(Value sums, int64_t gate) const {
    return node.slice(sums, 1, gate * layer.hidden, layer.hidden);
  }
  const Activation &getActivation(size_t which) const {
    return layer
        .activations[number * layer.activations.size() / layer.directions +
                     which];
  }
  Formula activate(size_t which, const Formula &x) const {
    return getActivation(which)(clamp(x, -layer.clip, layer.clip));
  }

  Node &node;
  const Layer &layer;
  int64_t number;
};

/// Takes the input's part of the sums and the state, and gives the next state.
/// The output comes first.
using StepFn =
    function_ref<Values(const Direction &, Value fromInput, ValueRange state)>;
} // namespace

static Activation readActivation(Node &node, StringRef name,
                                 ArrayRef<float> &alphas,
                                 ArrayRef<float> &betas) {
  auto take = [&](ArrayRef<float> &list) {
    if (!list.empty())
      return list.consume_front();
    node.emitError() << "the activation " << name
                     << " is unsupported without its parameters";
    return 0.0F;
  };
  using Term = const Formula &;
  std::string kind = name.lower();
  if (kind == "sigmoid")
    return sigmoid;
  if (kind == "tanh")
    return [](Term x) { return tanh(x); };
  if (kind == "relu")
    return [](Term x) { return max(x, 0.0); };
  if (kind == "softsign")
    return [](Term x) { return x / (1 + abs(x)); };
  if (kind == "leakyrelu")
    return [alpha = take(alphas)](Term x) {
      return select(x < 0.0, x * alpha, x);
    };
  if (kind == "affine")
    return [alpha = take(alphas), beta = take(betas)](Term x) {
      return x * alpha + beta;
    };
  if (kind == "hardsigmoid")
    return [alpha = take(alphas), beta = take(betas)](Term x) {
      return clamp(x * alpha + beta, 0.0, 1.0);
    };
  if (kind == "scaledtanh")
    return [alpha = take(alphas), beta = take(betas)](Term x) {
      return alpha * tanh(x * beta);
    };
  node.emitError() << "unsupported activation '" << name << "'";
  return sigmoid;
}

static SmallVector<Activation> readActivations(Node &node, int64_t directions,
                                               ArrayRef<StringRef> defaults) {
  SmallVector<StringRef> names;
  if (const AttributeProto *given =
          node.find("activations", AttributeProto::STRINGS))
    llvm::append_range(names, given->strings());
  size_t count = directions * defaults.size();
  if (names.empty())
    for (size_t i : llvm::seq(count))
      names.push_back(defaults[i % defaults.size()]);
  // An RNN's default names two, however many directions it has.
  if (names.size() != count && (count != 1 || names.size() != 2))
    node.emitError() << "expected " << count << " activations, found "
                     << names.size();
  names.resize(count, "tanh");

  auto readList = [&](StringRef name) {
    const AttributeProto *list = node.find(name, AttributeProto::FLOATS);
    return list ? ArrayRef(list->floats().data(), list->floats_size())
                : ArrayRef<float>();
  };
  ArrayRef<float> alphas = readList("activation_alpha");
  ArrayRef<float> betas = readList("activation_beta");
  return llvm::map_to_vector(names, [&](StringRef name) {
    return readActivation(node, name, alphas, betas);
  });
}

Layer::Layer(Node &node, int64_t gates, ArrayRef<StringRef> defaultActivations)
    : node(node), isBatchMajor(node.getFlag("layout")),
      isDynamic(!node.getElement(Weights).isF32()),
      order(node.getString("direction", "forward")),
      input(toTimeMajor(node[Input])), gates(gates),
      directions(order == "bidirectional" ? 2 : 1),
      clip(node.getFloat("clip", std::numeric_limits<float>::infinity())),
      activations(readActivations(node, directions, defaultActivations)) {
  if (!llvm::is_contained({"forward", "reverse", "bidirectional"}, order))
    node.emitError()
        << "expected the direction forward, reverse or bidirectional, found '"
        << order << "'";
  if (!(clip > 0))
    node.emitError() << "expected a positive clip, found " << clip;
  Dims dims = node.getStaticDims(input, 3, "an input");
  steps = dims[0];
  batch = dims[1];
  hidden = node.getStaticDims(node[RecurrentWeights], 3,
                              "a matrix of weights")[isDynamic ? 1 : 2];
  if (int64_t given = node.getInt("hidden_size", hidden); given != hidden)
    node.emitError() << "hidden_size is " << given << ", and the weights have "
                     << hidden;
  for (auto [matrix, depth] :
       {std::pair(Weights, dims[2]), std::pair(RecurrentWeights, hidden)})
    node.requireDims(node[matrix],
                     isDynamic ? Dims{directions, depth, gates * hidden}
                               : Dims{directions, gates * hidden, depth},
                     "weights");
  node.requireDims(node[Bias], {directions, 2 * gates * hidden}, "a bias");
  node.requireDims(node[Lengths], {batch}, "sequence lengths");
  node.requireDims(node[Peepholes], {directions, 3 * hidden}, "peepholes");
  for (Operand state : {FirstOutput, FirstCell})
    node.requireDims(node[state],
                     isBatchMajor ? Dims{batch, directions, hidden}
                                  : Dims{directions, batch, hidden},
                     "an initial state");
}

Value Direction::getBias(int64_t half, int64_t first, int64_t count) const {
  return node[Bias] ? node.takeRows(pick(node[Bias]),
                                    (half * layer.gates + first) * layer.hidden,
                                    count * layer.hidden)
                    : Value();
}

/// All of `rows` share the range that they are quantized in.
Value Direction::weighDynamically(Value rows, Operand matrix) const {
  auto bytes =
      UnrankedTensorType::get(node.b.getIntegerType(8, /*isSigned=*/false));
  Values stored = node.finish(DynamicQuantizeOp::create(
      node.b, bytes, UnrankedTensorType::get(node.b.getF32Type()), bytes,
      rows));
  size_t scale = matrix == Weights ? WeightScale : RecurrentScale;
  Value weights = pick(node[matrix]);
  Formula sums =
      f32(node.create<IntegerMatMulOp>(node.b.getI32Type(), stored[0], weights,
                                       stored[2], pick(node[scale + 1])));
  Formula reals = sums * (Formula(stored[1]) * pick(node[scale]));
  Value bias = getBias(matrix == Weights ? 0 : 1, 0, layer.gates);
  return node.evaluate(bias ? reals + bias : reals);
}

Value Direction::weigh(Value rows, Operand matrix, int64_t first,
                       int64_t count) const {
  if (layer.isDynamic)
    return weighDynamically(rows, matrix);
  Value weights = node.takeRows(pick(node[matrix]), first * layer.hidden,
                                count * layer.hidden);
  return node.apply<MatMulOp>(
      rows, weights, getBias(matrix == Weights ? 0 : 1, first, count),
      /*transposeWeights=*/true, ArrayAttr(), RescaleAttr());
}

/// Gives the last state, and then the outputs of all steps. A sequence keeps
/// its state, and gives zeros, in the steps that are past its length.
static Results runDirection(const Direction &direction, Layer &layer,
                            ArrayRef<Operand> states, StepFn step) {
  Node &node = layer.node;
  Scan::Stack along{.isReversed =
                        layer.order == "reverse" || direction.number == 1};
  Value lengths = node[Lengths] ? node.expandDims(node[Lengths], 1) : Value();
  Scan scan{layer.steps, {}, {along}};
  for (Operand state : states)
    scan.initial.push_back(
        node[state] ? direction.pick(layer.toTimeMajor(node[state]))
                    : node.apply<BroadcastOp>(
                          createFloat(node.b, node.b.getLoc(), 0),
                          node.indices({layer.batch, layer.hidden})));
  Value fromInput = direction.weighAll(layer.input, Weights);
  Results last =
      scan.build(node, [&](Value count, ValueRange state) -> Results {
        Values next =
            step(direction, scan.read(node, fromInput, count, along), state);
        next.push_back(next.front());
        if (!lengths)
          return next;
        Formula isInside =
            (along.isReversed
                 ? static_cast<double>(layer.steps - 1) - Formula(count)
                 : count) < lengths;
        for (auto [place, value] : llvm::enumerate(next))
          value = node.evaluate(
              select(isInside, value,
                     place < state.size() ? Formula(state[place]) : 0.0));
        return next;
      });
  // ONNX Runtime ends an empty sequence with zeros, not with its first state.
  if (lengths && !node.hasFailed())
    for (Value &state : MutableArrayRef<Value>(last).take_front(states.size()))
      state = node.evaluate(select(0.0 < Formula(lengths), state, 0.0));
  return last;
}

static Results runLayer(Layer &layer, ArrayRef<Operand> states, StepFn step) {
  Node &node = layer.node;
  if (node[Lengths] && !node.hasFailed())
    node.require(
        (0.0 <= Formula(node[Lengths])) &
            (Formula(node[Lengths]) <= static_cast<double>(layer.steps)),
        "a sequence length is negative, or longer than the input");
  SmallVector<Results, 2> runs;
  for (int64_t number = 0; number < layer.directions && !node.hasFailed();
       ++number)
    runs.push_back(runDirection({node, layer, number}, layer, states, step));
  if (node.hasFailed())
    return {};
  auto join = [&](size_t place, int64_t axis) {
    if (runs.size() == 1)
      return node.expandDims(runs[0][place], axis);
    return node.create<PackOp>(
        node.b.getF32Type(), ValueRange{runs[0][place], runs[1][place]}, axis);
  };
  Value outputs = join(states.size(), 1);
  Results results{layer.isBatchMajor ? node.transpose(outputs, {2, 0, 1, 3})
                                     : outputs};
  for (size_t place : llvm::seq(states.size()))
    results.push_back(join(place, layer.isBatchMajor ? 1 : 0));
  return results;
}

static Results importRNN(Node &node) {
  Layer layer(node, 1, {"tanh"});
  return runLayer(
      layer, FirstOutput,
      [&](const Direction &d, Value fromInput, ValueRange state) {
        return Values{node.evaluate(d.activate(
            0, Formula(fromInput) + d.weighAll(state[0], RecurrentWeights)))};
      });
}

// The gates are update, reset and new.
static Results importGRU(Node &node) {
  Layer layer(node, 3, {"sigmoid", "tanh"});
  bool resetsLast = node.getFlag("linear_before_reset");
  return runLayer(
      layer, FirstOutput,
      [&](const Direction &d, Value fromInput, ValueRange state) {
        Value last = state[0];
        Value fromState =
            d.weigh(last, RecurrentWeights, 0, resetsLast ? 3 : 2);
        auto getGate = [&](int64_t gate) {
          Formula part = d.getGate(fromInput, gate);
          return d.activate(0, part + d.getGate(fromState, gate));
        };
        auto [kept, reset] = std::array{getGate(0), getGate(1)};
        Formula remembered = resetsLast ? reset * d.getGate(fromState, 2)
                                        : d.weigh(node.evaluate(reset * last),
                                                  RecurrentWeights, 2, 1);
        Formula fresh = d.activate(1, d.getGate(fromInput, 2) + remembered);
        return Values{node.evaluate((1 - kept) * fresh + kept * last)};
      });
}

// The gates are input, output, forget and cell.
static Results importLSTM(Node &node) {
  Layer layer(node, 4, {"sigmoid", "tanh", "tanh"});
  bool isCoupled = node.getFlag("input_forget");
  if (layer.isDynamic) {
    if (node[Lengths])
      node.emitError() << "sequence lengths are unsupported, as they change "
                          "which values share a range";
    for (Value parameter : ArrayRef(node.inputs).drop_front(WeightScale))
      node.requireDims(parameter,
                       node.getRank(parameter) == 1
                           ? Dims{layer.directions}
                           : Dims{layer.directions, 4 * layer.hidden},
                       "a scale or a zero point");
  }
  return runLayer(
      layer, {FirstOutput, FirstCell},
      [&](const Direction &d, Value fromInput, ValueRange state) {
        Value sums = node.evaluate(Formula(fromInput) +
                                   d.weighAll(state[0], RecurrentWeights));
        auto getGate = [&](int64_t gate, Value cell) {
          Formula sum = d.getGate(sums, gate);
          return d.activate(
              0,
              node[Peepholes]
                  ? sum + Formula(cell) * node.takeRows(d.pick(node[Peepholes]),
                                                        gate * layer.hidden,
                                                        layer.hidden)
                  : sum);
        };
        Formula added = getGate(0, state[1]);
        Formula kept = isCoupled ? 1 - added : getGate(2, state[1]);
        Value cell = node.evaluate(kept * state[1] +
                                   added * d.activate(1, d.getGate(sums, 3)));
        return Values{
            node.evaluate(getGate(1, cell) * d.getActivation(2)(cell)), cell};
      });
}

ArrayRef<Operator> qgraph::onnx::getRecurrentOperators() {
  static const Operator operators[] = {
      {"GRU", "nnnNIN", importGRU},
      {"LSTM", "nnnNINNN", importLSTM},
      {"RNN", "nnnNIN", importRNN},
      {"com.microsoft.DynamicQuantizeLSTM", "fqqFIFFFfqfq", importLSTM},
  };
  return operators;
}
