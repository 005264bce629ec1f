//===- ConvolutionTest.cpp - Sweeps of the weighted sums ------------------===//

#include "Harness.h"
#include "Targets/Target.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

using namespace harness;

namespace {
enum class Form : uint8_t { Conv, Depthwise, MatMul, TransposedMatMul };

struct Layer {
  Form form = Form::Conv;
  /// NHWC. A matmul's rows are the batch.
  Shape image;
  int64_t outputs;
  Window window = {};
  int64_t groups = 1;
  bool weightsAreInput = false;
};

struct Operands {
  Tensor input;
  reference::Filter filter;
  Output output;
};

struct Option {
  std::string name;
  std::vector<std::string> values;
};

class WeightedSum : public Sweep {
protected:
  /// Scaled so that results spread over the output's range.
  Operands randomOperands(const Layer &layer);
  Window randomWindow(int64_t height, int64_t width);
  void check(const Layer &layer, const Operands &operands);
  void check(const Layer &layer) { check(layer, randomOperands(layer)); }
  /// With a random plan of `family`, which has `options` besides its tile.
  void checkDrawn(const mlir::qexec::Microkernel &microkernel,
                  const std::string &family, const Layer &layer,
                  const std::vector<Option> &options);
};
} // namespace

Operands WeightedSum::randomOperands(const Layer &layer) {
  auto [height, width] = layer.window.taps;
  int64_t depth = layer.image[3] / layer.groups;
  Type inputType = randomType(0.05F);
  // Signed weights are symmetric and per channel; unsigned ones are neither.
  Type weightType{inputType.isSigned, near(0.01F),
                  inputType.isSigned ? 0 : static_cast<int>(uniform(100, 150))};
  reference::Filter filter{
      randomTensor({layer.outputs, height, width, depth}, weightType)};
  // Quantizers leave out -128, and a microkernel may rely on that.
  if (weightType.isSigned && uniform(0, 1) == 0)
    std::ranges::replace(filter.weights.values, -128, -127);
  for (int64_t c = 0; c < layer.outputs; ++c) {
    filter.scales.push_back(weightType.isSigned ? near(0.01F)
                                                : weightType.scale);
    filter.bias.push_back(static_cast<int32_t>(uniform(-9000, 9000)));
  }
  auto terms = static_cast<float>(height * width * depth);
  Tensor input = randomTensor(layer.image, inputType);
  return {input, filter, randomOutput(randomType(0.1F * std::sqrt(terms)))};
}

Window WeightedSum::randomWindow(int64_t height, int64_t width) {
  Window window;
  for (size_t i : {0, 1}) {
    window.taps[i] = uniform(1, 5);
    window.strides[i] = uniform(1, 3);
    window.dilations[i] = uniform(0, 2) == 0 ? uniform(2, 3) : 1;
    int64_t reach = (window.taps[i] - 1) * window.dilations[i] + 1;
    window.padding[2 * i] = uniform(0, 2);
    window.padding[2 * i + 1] =
        std::max(uniform(0, 2),
                 reach - window.padding[2 * i] - (i == 0 ? height : width));
  }
  return window;
}

/// The reference's weights in the op's own layout, and their channel axis.
static std::pair<Tensor, int> arrange(Form form, const Tensor &w) {
  switch (form) {
  case Form::Conv:
    return {w, 0};
  case Form::TransposedMatMul:
    return {{{w.shape[0], w.shape[3]}, w.type, w.values}, 0};
  case Form::MatMul:
    return {reference::generate(
                {w.shape[3], w.shape[0]}, w.type,
                [&](const Shape &at) { return w.at({at[1], 0, 0, at[0]}); }),
            1};
  case Form::Depthwise:
    return {reference::generate({1, w.shape[1], w.shape[2], w.shape[0]}, w.type,
                                [&](const Shape &at) {
                                  return w.at({at[3], at[1], at[2], 0});
                                }),
            3};
  }
  std::abort();
}

void WeightedSum::check(const Layer &layer, const Operands &operands) {
  auto [input, filter, output] = operands;
  auto [weights, axis] = arrange(layer.form, filter.weights);
  std::string perChannel;
  if (layer.weightsAreInput)
    std::ranges::fill(filter.scales, weights.type.scale);
  else if (weights.type.isSigned)
    perChannel =
        fmt::format("!quant.uniform<i8:f32:{}, {{{:.17e}}}>", axis,
                    fmt::join(std::vector<double>(filter.scales.begin(),
                                                  filter.scales.end()),
                              ", "));
  Tensor expected = reference::convolve(input, filter, layer.window, output);

  bool isMatMul = weights.shape.size() == 2;
  std::string name = layer.form == Form::Conv ? "conv2d" : "depthwise_conv2d";
  std::string clauses =
      fmt::format("{} dilations [{}]", formatPlacement(layer.window),
                  fmt::join(layer.window.dilations, ", "));
  if (isMatMul) {
    input.shape = {input.shape[0], input.shape[3]};
    expected.shape = {expected.shape[0], expected.shape[3]};
    name = "matmul";
    clauses = layer.form == Form::MatMul ? "" : "transpose_weights";
  }
  Graph graph;
  std::string x = graph.addInput(input);
  std::string w = layer.weightsAreInput
                      ? graph.addInput(weights)
                      : graph.addConstant(weights, perChannel);
  std::string bias = graph.addInts({layer.outputs}, filter.bias);
  bool isCropped = std::ranges::min(layer.window.padding) < 0;
  expectResult(
      graph,
      fmt::format("{} {}, {}, {} {} {} rescale <{}>", name, x, w, bias, clauses,
                  formatClamp(output),
                  output.scalesInFloat ? "float, f32" : "two_step, f64"),
      expected, layer.weightsAreInput || isCropped);
}

constexpr Window same3x3{.taps = {3, 3}, .padding = {1, 1, 1, 1}};

TEST_P(WeightedSum, PointwiseAroundTheTile) {
  for (int64_t outputs : around(getLanes()))
    check({Form::Conv,
           {1, uniform(1, 4), uniform(1, 7), uniform(1, 20)},
           outputs});
  for (int64_t pixels : {1, 2, 5, 6, 7, 8, 9, 13, 65})
    check({Form::Conv, {1, pixels, 1, uniform(1, 9)}, 2 * getLanes()});
}

TEST_P(WeightedSum, ConvolutionWindows) {
  for (int i = 0; i < 16; ++i) {
    Shape image{uniform(1, 2), uniform(1, 11), uniform(1, 11), uniform(1, 9)};
    check({Form::Conv, image, uniform(1, 3 * getLanes()),
           randomWindow(image[1], image[2])});
  }
}

TEST_P(WeightedSum, GroupsAndDepthMultipliers) {
  for (int i = 0; i < 5; ++i) {
    int64_t groups = uniform(1, 4);
    check({Form::Conv,
           {1, 6, 5, groups * uniform(1, 5)},
           groups * uniform(1, getLanes() + 2),
           randomWindow(6, 5),
           groups});
    check({Form::Depthwise,
           {1, 5, 6, groups},
           groups * uniform(1, 9),
           randomWindow(5, 6),
           groups});
  }
}

TEST_P(WeightedSum, SeveralBands) {
  check({Form::Conv, {2, 37, 19, 40}, 3, same3x3});
  check({Form::Conv, {1, 41, 23, 33}, 5});
}

TEST_P(WeightedSum, WeightsLargerThanTheCache) {
  check({Form::Conv, {1, 3, 4, 250}, 67, same3x3});
}

TEST_P(WeightedSum, DepthwiseAroundTheTile) {
  for (int64_t channels : around(getLanes()))
    check({Form::Depthwise,
           {1, uniform(1, 5), uniform(1, 10), channels},
           channels,
           same3x3,
           channels});
}

TEST_P(WeightedSum, DepthwiseWindows) {
  for (int i = 0; i < 16; ++i) {
    Shape image{uniform(1, 2), uniform(1, 12), uniform(1, 12),
                uniform(2, 3 * getLanes())};
    check({Form::Depthwise, image, image[3], randomWindow(image[1], image[2]),
           image[3]});
  }
}

TEST_P(WeightedSum, LargeAndSparseFilters) {
  wantedKernel = "depthwise_conv2d";
  check({Form::Depthwise, {1, 12, 12, 3}, 3, {.taps = {11, 11}}, 3});
  check({Form::Depthwise, {1, 4, 23, 9}, 18, {.taps = {3, 19}}, 9});
  Window sparse{.taps = {5, 3}, .dilations = {9, 4}, .padding = {18, 7, 4, 4}};
  check({Form::Depthwise, {1, 20, 6, 17}, 17, sparse, 17});
  wantedKernel = "conv2d";
  check({Form::Conv, {2, 20, 6, 3}, 17, sparse});
}

TEST_P(WeightedSum, MatMulAroundTheTile) {
  for (int64_t outputs : around(getLanes()))
    check({outputs % 2 == 0 ? Form::MatMul : Form::TransposedMatMul,
           {outputs % 3 == 0 ? uniform(2, 9) : 1, 1, 1, uniform(1, 70)},
           outputs});
}

TEST_P(WeightedSum, WeightsAtRunTimeAndCropping) {
  check({Form::Conv, {1, 5, 5, 4}, 6, same3x3, 2, /*weightsAreInput=*/true});
  check({Form::MatMul, {3, 1, 1, 7}, 5, {}, 1, /*weightsAreInput=*/true});
  check({Form::Conv,
         {1, 7, 7, 3},
         4,
         {.taps = {2, 2}, .padding = {-1, 1, 2, -2}}});
}

TEST_P(WeightedSum, ScalingInFloat) {
  for (int64_t outputs : around(getLanes())) {
    Layer layer{Form::Conv, {1, 4, 5, 3}, outputs, randomWindow(4, 5)};
    if (outputs % 2 != 0)
      layer = {Form::Depthwise, {1, 4, 5, outputs}, outputs, same3x3, outputs};
    Operands operands = randomOperands(layer);
    operands.output.scalesInFloat = true;
    check(layer, operands);
  }
}

// Targets with a byte product gain too little by it.
TEST_P(WeightedSum, Winograd) {
  if (std::set<std::string>{"portable", "avx2", "avx512"}.contains(
          GetParam().name))
    wantedKernel = "winograd";
  for (int64_t outputs : {std::max<int64_t>(getLanes() - 1, 1), 2 * getLanes(),
                          4 * getLanes() + 3}) {
    Window window{.taps = {3, 3},
                  .padding = {uniform(0, 1), 1, uniform(0, 2), 1}};
    Layer layer{
        Form::Conv,
        {uniform(1, 2), uniform(9, 12), uniform(9, 12), uniform(63, 66)},
        outputs,
        window};
    check(layer);
  }
}

void WeightedSum::checkDrawn(const mlir::qexec::Microkernel &microkernel,
                             const std::string &family, const Layer &layer,
                             const std::vector<Option> &options) {
  drawPlan = [&] {
    std::string plan = fmt::format(R"(#qexec.{}<microkernel = "{}")", family,
                                   microkernel.traits.name.str());
    plan += fmt::format(", pixels = {}", uniform(1, uniform(2, 12)));
    plan += fmt::format(", vectors = {}", uniform(1, uniform(1, 5)));
    for (const auto &[name, values] : options)
      plan += ", " + name + " = " + values[uniform(0, std::ssize(values) - 1)];
    bool scalesInFloats =
        microkernel.target.prefersFloatScaler() && uniform(0, 1) == 0;
    return plan + (scalesInFloats ? ", float_scale = true>" : ">");
  };
  Operands operands = randomOperands(layer);
  Tensor &weights = operands.filter.weights;
  int most = std::min(100, microkernel.traits.byteWeights.max - 10);
  for (int32_t &weight : weights.values)
    weight = std::clamp(weight, weights.type.zeroPoint - most,
                        weights.type.zeroPoint + most);
  check(layer, operands);
}

// A person may write plans that the cost model would never pick.
TEST_P(WeightedSum, AnyPlanThatIsAccepted) {
  using mlir::qexec::FactorKind;
  const mlir::qexec::Target *target =
      mlir::qexec::findTarget(GetParam().kernelName);
  if (!target)
    GTEST_SKIP() << "loops have one plan";
  const std::vector<std::string> flag{"false", "true"};
  const std::vector<std::string> unrolls{"1", "2", "5", "12"};
  const Option bandRows{"band_rows", {"1", "2", "3", "4", "5", "7"}};
  for (int round = 0; round < 3; ++round) {
    int64_t channels = uniform(2, 4 * getLanes());
    for (const auto &microkernel : target->getMicrokernels()) {
      if (microkernel.traits.kind == FactorKind::Floats)
        continue;
      Shape image{uniform(1, 2), 7, 6, uniform(1, 19)};
      checkDrawn(
          microkernel, "conv",
          {Form::Conv, image, channels, randomWindow(7, 6)},
          {bandRows,
           {"weights_outer", flag},
           {"narrow_weights", flag},
           {"whole_rows", flag},
           {"unroll",
            microkernel.traits.ownsLoops ? unrolls : std::vector{unrolls[0]}},
           {"weight_offset", {"0", "0", "-9", "7"}}});
      if (microkernel.traits.kind != FactorKind::Words ||
          microkernel.traits.ownsLoops)
        continue;
      checkDrawn(microkernel, "winograd",
                 {Form::Conv, image, channels, same3x3}, {bandRows});
      image[3] *= 2;
      Window pointwise{.strides = {uniform(1, 2), 1}, .padding = {0, 0, round}};
      checkDrawn(microkernel, "strassen",
                 {Form::Conv, image, 2 * channels, pointwise},
                 {bandRows, {"whole_rows", flag}});
    }
    channels = round == 0 ? 64 : channels;
    for (const auto &microkernel : target->getLaneMicrokernels())
      if (microkernel.traits.kind != FactorKind::Floats)
        checkDrawn(microkernel, "depthwise",
                   {Form::Depthwise,
                    {1, 9, 16, channels},
                    channels,
                    randomWindow(9, 16),
                    channels},
                   {{"phases", {"1", "2", "4"}},
                    {"strip_pixels", {"0", "1", "3", "5"}},
                    {"strip_channels", {round == 0 ? "32" : "0"}}});
  }
}

// Without VNNI, x86 adds pairs of such products in 16 bits, and they just fit.
TEST_P(WeightedSum, ExtremeProductsOfSevenBits) {
  for (int weight : {-65, -64, 64, 65}) {
    for (Form form : {Form::Conv, Form::Depthwise}) {
      Layer layer{
          form, {1, 4, 4, 16}, 16, same3x3, form == Form::Conv ? 1 : 16};
      Operands operands = randomOperands(layer);
      Tensor &weights = operands.filter.weights;
      std::ranges::fill(weights.values, weights.type.zeroPoint + weight);
      std::ranges::fill(operands.input.values, operands.input.type.max());
      operands.input.type.zeroPoint = operands.input.type.max() - 20;
      check(layer, operands);
    }
  }
}

// Pairs of such products overflow 16 bits.
TEST_P(WeightedSum, ExtremeProducts) {
  for (Form form : {Form::Conv, Form::Depthwise, Form::Conv, Form::Depthwise}) {
    Layer layer{form, {1, 4, 4, 16}, 16, same3x3, form == Form::Conv ? 1 : 16};
    Operands operands = randomOperands(layer);
    for (Tensor *tensor : {&operands.input, &operands.filter.weights})
      for (int &value : tensor->values)
        value = uniform(0, 7) == 0 ? tensor->type.min() : tensor->type.max();
    operands.output.type.scale *= form == Form::Conv ? 20 : 4;
    check(layer, operands);
  }
}

TEST_P(WeightedSum, BiasesWrapAndRatiosOfEverySize) {
  for (int exponent : {-40, -26, -16, 0, 6, 9, 12, 30}) {
    Layer layer{Form::Conv, {1, 3, 3, 2}, getLanes() + 3};
    Operands operands = randomOperands(layer);
    operands.output.type.scale =
        std::ldexp(operands.output.type.scale, -exponent);
    operands.filter.bias[0] = std::numeric_limits<int32_t>::max();
    operands.filter.bias[1] = std::numeric_limits<int32_t>::min();
    check(layer, operands);
  }
}

// With small sums and power-of-two ratios, every other result is a tie.
TEST_P(WeightedSum, Ties) {
  for (float ratio : {0.5F, 0.25F, 0.125F, 0.375F}) {
    Type unit;
    Layer layer{Form::Conv, {1, 256, 1, 1}, 2};
    Tensor ramp = reference::generate(layer.image, unit, [](const Shape &at) {
      return static_cast<int>(at[1]) - 128;
    });
    for (bool inFloat : {false, true})
      check(layer, {ramp,
                    {{{2, 1, 1, 1}, unit, {1, -1}}, {ratio, ratio}, {0, 1}},
                    {unit, -128, 127, inFloat}});
  }
}

INSTANTIATE_SWEEP(WeightedSum);
