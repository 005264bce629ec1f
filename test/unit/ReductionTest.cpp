//===- ReductionTest.cpp - Sweeps of pools and mean -----------------------===//

#include "Harness.h"

#include <fmt/format.h>

using namespace harness;

namespace {
class Reduction : public Sweep {
protected:
  void checkPool(const Tensor &x, const Window &window, bool average) {
    Output output = randomOutput(x.type);
    Graph graph;
    std::string op =
        fmt::format("{}_pool {} window [{}] {} {}", average ? "average" : "max",
                    graph.addInput(x), fmt::join(window.taps, ", "),
                    formatPlacement(window), formatClamp(output));
    expectResult(graph, op, reference::pool(x, window, average, output));
  }

  void checkMean(const Shape &shape, const Shape &axes,
                 bool mayUseLoops = false) {
    Tensor x = randomTensor(shape, randomType(0.05F));
    Graph graph;
    std::string input = graph.addInput(x);
    std::string op = fmt::format(
        "mean {}, {} keep_dims rescale <two_step, f64>", input,
        graph.addInts({std::ssize(axes)}, {axes.begin(), axes.end()}));
    expectResult(graph, op, reference::mean(x, axes, randomType(0.05F)),
                 mayUseLoops);
  }
};
} // namespace

TEST_P(Reduction, PoolsAroundTheChunk) {
  for (int64_t channels : around(2 * getLanes())) {
    Window window;
    for (size_t i : {0, 1}) {
      window.taps[i] = uniform(1, 4);
      window.strides[i] = uniform(1, 3);
      for (size_t side : {0, 1})
        window.padding[2 * i + side] = uniform(-1, window.taps[i] - 1);
    }
    Shape shape{uniform(1, 2), uniform(6, 9), uniform(6, 9), channels};
    Tensor x = randomTensor(shape, randomType(0.05F));
    checkPool(x, window, /*average=*/false);
    checkPool(x, window, /*average=*/true);
  }
}

// Around the largest window that multiplies by a reciprocal, and far past it,
// with the largest sums on and just below a tie.
TEST_P(Reduction, LargeAverages) {
  for (int64_t width : {126, 127, 128, 129, 20000}) {
    Tensor x = reference::generate({1, 2, width, 2}, {.isSigned = false},
                                   [&](const Shape &at) {
                                     int64_t pixel = at[1] * width + at[2];
                                     return pixel < width + at[3] ? 254 : 255;
                                   });
    checkPool(x, {.taps = {2, width}}, /*average=*/true);
  }
}

TEST_P(Reduction, MeanAroundTheChunk) {
  for (int64_t size : around(getLanes())) {
    checkMean({2, uniform(1, 7), uniform(2, 7), size}, {1, 2});
    checkMean({3, size}, {1});
  }
}

TEST_P(Reduction, MeanOverOtherAxes) {
  checkMean({5, 3, 4}, {0});
  checkMean({5, 3, 4}, {0, 1, 2});
  checkMean({5, 1, 4}, {0, 2});
  checkMean({5, 3, 4}, {0, 2}, /*mayUseLoops=*/true);
}

INSTANTIATE_SWEEP(Reduction);
