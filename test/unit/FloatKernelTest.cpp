//===- FloatKernelTest.cpp - Float kernels, against the loops -------------===//

#include "MatchesLoops.h"

using namespace harness;

TEST_P(MatchesLoops, FloatConvolution) {
  for (int64_t outputs : around(getLanes())) {
    int64_t groups = uniform(1, 2);
    Shape filter{outputs * groups, uniform(1, 3), uniform(1, 3), uniform(1, 5)};
    check(
        formatTensor({uniform(1, 2), 5, 6, filter[3] * groups}, "f32"), unused,
        "f32",
        constant("%w", filter) + constant("%bias", {filter[0]}) +
            fmt::format(
                "%y = qgraph.conv2d %a, %w, %bias strides [{}, 1] same_padding "
                "clamp [-1.0, 2.0] : (!a, {}, tensor<{}xf32>) -> !y",
                uniform(1, 2), formatTensor(filter, "f32"), filter[0]),
        "conv2d");
  }
}

TEST_P(MatchesLoops, FloatDepthwise) {
  for (int64_t channels : {int64_t{2}, getLanes() + 1, 4 * getLanes()}) {
    Shape filter{1, uniform(1, 4), 3, channels * uniform(1, 2)};
    check(formatTensor({2, 5, 6, channels}, "f32"), unused, "f32",
          constant("%w", filter) +
              fmt::format("%y = qgraph.depthwise_conv2d %a, %w strides [1, {}] "
                          "same_padding : (!a, {}) -> !y",
                          uniform(1, 2), formatTensor(filter, "f32")),
          "depthwise_conv2d");
  }
}

TEST_P(MatchesLoops, RawSums) {
  std::string weights = formatElement({.zeroPoint = 3});
  for (int64_t outputs : around(getLanes())) {
    int64_t depth = uniform(1, 40);
    check(formatTensor({uniform(1, 9), depth}, formatElement(randomType(1))),
          unused, "i32",
          constant("%w", {depth, outputs}, weights) +
              fmt::format("%y = qgraph.matmul %a, %w : (!a, {}) -> !y",
                          formatTensor({depth, outputs}, weights)),
          "matmul");
  }
}

TEST_P(MatchesLoops, BatchMatMul) {
  for (int64_t columns : around(getLanes())) {
    bool isFloat = columns % 2 == 0;
    auto element = [&](float scale) {
      return isFloat ? "f32" : formatElement(randomType(scale));
    };
    int64_t depth = uniform(1, 9);
    std::string a = formatTensor({2, 1, uniform(1, 11), depth}, element(0.05F));
    std::string b = formatTensor({3, depth, columns}, element(0.05F));
    check(a, b, element(0.5F),
          fmt::format("%y = qgraph.batch_matmul %a, %b {} : (!a, !b) -> !y",
                      isFloat ? "" : "rescale <float, f32>"),
          "batch_matmul");
  }
}

TEST_P(MatchesLoops, Reductions) {
  const char *const kinds[] = {"min", "max", "sum"};
  for (int64_t size : around(getLanes())) {
    std::string element = uniform(0, 2) == 0 ? "i32" : "f32";
    std::string type = formatTensor({uniform(2, 10), size}, element);
    check(
        type, unused, element,
        fmt::format("%axes = qgraph.constant dense<{}> : tensor<1xi64>\n%y = "
                    "qgraph.reduce <{}> %a, %axes : (!a, tensor<1xi64>) -> !y",
                    uniform(0, 1), kinds[size % 3]),
        "reduce");
  }
}

TEST_P(MatchesLoops, FloatAverages) {
  for (int64_t channels : around(getLanes()))
    check(formatTensor({2, 5, 4, channels}, "f32"), unused, "f32",
          "%y = qgraph.average_pool %a window [3, 2] same_padding clamp [-0.5, "
          "0.25] : (!a) -> !y",
          "average_pool");
}

TEST_P(MatchesLoops, PoolsOfWideElements) {
  const char *const words = "!quant.uniform<i16:f32, 0.5>";
  for (int64_t channels : {int64_t{1}, getLanes() + 1, 4 * getLanes()})
    for (auto [op, element] : {std::pair("max_pool", "f32"),
                               {"max_pool", words},
                               {"average_pool", words}})
      check(
          formatTensor({2, 5, 4, channels}, element), unused, element,
          fmt::format(
              "%y = qgraph.{} %a window [3, 2] same_padding : (!a) -> !y", op),
          op);
}

TEST_P(MatchesLoops, SoftmaxOfBytes) {
  if (GetParam().name == "portable")
    GTEST_SKIP() << "it runs as loops there";
  Shape lengths = around(getLanes());
  lengths.insert(lengths.end(), {2, 3, 4, 1001});
  for (int64_t length : lengths)
    check(formatTensor({length <= 4 ? 37 : 3, length},
                       formatElement(randomType(0.06F))),
          unused, formatElement({.scale = 1.0F / 256, .zeroPoint = -128}),
          "%y = qgraph.softmax %a beta 1.0 : (!a) -> !y", "softmax");
}

TEST_P(MatchesLoops, ConcatAndBroadcast) {
  for (int64_t size : {int64_t{1}, getLanes() + 1, 9 * getLanes()}) {
    for (int64_t axis : {0, 1, 2}) {
      Shape shape{2, 3, size};
      std::string a = formatTensor(shape, "i16");
      shape[axis] += 2;
      check(a, formatTensor(shape, "i16"), "i16",
            fmt::format("%axis = qgraph.constant dense<{}> : tensor<i64>\n%y = "
                        "qgraph.concat %a, %b along %axis : (!a, !b, "
                        "tensor<i64>) -> !y",
                        axis),
            "concat");
      Shape small = shape;
      small[axis] = 1;
      check(
          formatTensor(small, "i8"), unused, "i8",
          fmt::format("%shape = qgraph.constant dense<[{}]> : tensor<3xi64>\n"
                      "%y = qgraph.broadcast %a, %shape : (!a, tensor<3xi64>) "
                      "-> !y",
                      fmt::join(shape, ", ")),
          "broadcast");
    }
  }
}

TEST_P(MatchesLoops, SoftmaxAndFusedMaps) {
  for (int64_t size : {int64_t{3}, 2 * getLanes(), 4 * getLanes() + 1}) {
    std::string type = formatTensor({3, size}, "f32");
    check(type, unused, "f32", "%y = qgraph.softmax %a beta 0.5 : (!a) -> !y",
          rowsOr("map"));
    check(type, formatTensor({size}, formatElement(randomType(0.01F))),
          formatElement(randomType(0.02F)), R"(
      %real = qgraph.dequantize %b : (!b) -> tensor<*xf32>
      %curved = qgraph.map %a : (!a) -> !a {
      ^element(%e: f32):
        %0 = math.erf %e : f32
        %1 = math.tanh %0 : f32
        qgraph.yield %1 : f32
      }
      %sum = qgraph.add %curved, %real : (!a, tensor<*xf32>) -> !a
      %y = qgraph.quantize %sum rounding <ties_up> : (!a) -> !y)",
          "map");
  }
}

TEST_P(MatchesLoops, RescalingInFloat) {
  for (int64_t channels : {int64_t{3}, 4 * getLanes() + 1}) {
    std::string a =
        formatTensor({1, 5, 4, channels}, formatElement(randomType(0.05F)));
    std::string b = formatTensor({channels}, formatElement(randomType(0.05F)));
    std::string y = formatElement(randomType(0.05F));
    check(a, b, y,
          "%y = qgraph.sub %a, %b rescale <float, f32> : (!a, !b) -> !y",
          "sub");
    check(a, b, y,
          "%y = qgraph.average_pool %a window [3, 2] same_padding rescale "
          "<float, f32> : (!a) -> !y",
          "average_pool");
    check(a, b, y,
          "%axes = qgraph.constant dense<[1, 2]> : tensor<2xi64>\n%y = "
          "qgraph.mean %a, %axes rescale <float, f32> : (!a, tensor<2xi64>) -> "
          "!y",
          "mean");
    check(a, b, "f32",
          "%t = qgraph.dequantize %a : (!a) -> tensor<*xf32>\n%y = "
          "qgraph.transpose %t [0, 2, 1, 3] : (tensor<*xf32>) -> !y",
          "transpose");
  }
}

TEST_P(MatchesLoops, SwishBecomesATable) {
  for (int i = 0; i < 4; ++i) {
    std::string gate = formatElement({.scale = 1.0F / 256, .zeroPoint = -128});
    check(formatTensor({1000}, formatElement(randomType(0.05F))), unused,
          formatElement(randomType(0.03F)),
          constant("%table", {256}, gate) +
              fmt::format("%gate = qgraph.lookup %a, %table : (!a, "
                          "tensor<256x{0}>) -> tensor<*x{0}>\n"
                          "%y = qgraph.mul %a, %gate rescale <two_step, f32> : "
                          "(!a, tensor<*x{0}>) -> !y",
                          gate),
          "lookup");
  }
}

static std::vector<Backend> getVectorBackends() {
  std::vector<Backend> backends = getBackends();
  std::erase_if(backends, [](const Backend &each) { return each.cpu.empty(); });
  return backends;
}

INSTANTIATE_TEST_SUITE_P(, MatchesLoops, testing::ValuesIn(getVectorBackends()),
                         testing::PrintToStringParamName());
