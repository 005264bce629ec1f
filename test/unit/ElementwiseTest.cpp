//===- ElementwiseTest.cpp - Sweeps of elementwise ops and pad ------------===//

#include "Harness.h"

#include <fmt/format.h>

using namespace harness;

namespace {
class Elementwise : public Sweep {
protected:
  void check(const std::string &name, const Tensor &a, const Tensor &b,
             bool constantRhs = false) {
    bool isMul = name == "mul";
    Output output = randomOutput(randomType(isMul ? 0.3F : 0.07F));
    Graph graph;
    std::string lhs = graph.addInput(a);
    std::string rhs = constantRhs ? graph.addConstant(b) : graph.addInput(b);
    expectResult(graph,
                 fmt::format("{} {}, {} {} rescale <two_step, {}>", name, lhs,
                             rhs, formatClamp(output), isMul ? "f32" : "f64"),
                 isMul ? reference::multiply(a, b, output)
                       : reference::add(a, b, name == "add" ? 1 : -1, output));
  }

  Tensor randomOperand(const Shape &shape) {
    return randomTensor(shape, randomType(0.05F));
  }
  std::string randomName() {
    return std::array{"add", "sub", "mul"}[uniform(0, 2)];
  }

  /// Every stored value in turn, along the last axis longer than 1.
  static Tensor ramp(const Shape &shape, Type type) {
    int next = 0;
    return reference::generate(
        shape, type, [&](const Shape &) { return type.min() + next++ % 256; });
  }
};
} // namespace

TEST_P(Elementwise, AroundTheChunk) {
  for (int64_t size : around(4 * getLanes())) {
    Tensor a = randomOperand({size});
    Tensor b = randomOperand({size});
    check(randomName(), a, b);
  }
}

TEST_P(Elementwise, EveryPairOfValues) {
  for (const char *name : {"add", "sub", "mul", "add", "sub", "add"}) {
    Tensor a = ramp({256, 1}, randomType(0.05F));
    check(name, a, ramp({256}, randomType(0.05F)));
  }
  Type type = randomType(0.05F);
  check("add", ramp({256, 1}, type), ramp({256}, type));
  check("sub", ramp({256, 1}, type), ramp({256}, randomType(1e-7F)));
}

// Ratios from tiny to past the linear form's limit, and ties on both sides.
TEST_P(Elementwise, EveryPairAtAnyRatio) {
  for (int exponent = -12; exponent <= 8; exponent += 2) {
    Tensor a = ramp({256, 1}, randomType(std::ldexp(0.07F, exponent)));
    check(exponent % 4 == 0 ? "add" : "sub", ramp({256}, randomType(0.05F)), a);
  }
  Type half{.scale = 0.5F};
  Output output{{}, -128, 127};
  Tensor a = ramp({256, 1}, half);
  Tensor b = ramp({256}, half);
  Graph graph;
  std::string lhs = graph.addInput(a);
  expectResult(
      graph,
      fmt::format("add {}, {} rescale <two_step, f64>", lhs, graph.addInput(b)),
      reference::add(a, b, 1, output));
}

TEST_P(Elementwise, Broadcasting) {
  for (int i = 0; i < 20; ++i) {
    Shape lhs;
    Shape rhs;
    for (int64_t rank = uniform(0, 4); rank != 0; --rank) {
      int64_t size = uniform(1, rank == 1 ? 40 : 4);
      lhs.push_back(uniform(0, 2) == 0 ? 1 : size);
      if (!rhs.empty() || uniform(0, 2) != 0)
        rhs.push_back(uniform(0, 2) == 0 ? 1 : size);
    }
    Tensor a = randomOperand(lhs);
    Tensor b = randomOperand(rhs);
    check(randomName(), a, b, /*constantRhs=*/i % 2 == 0);
  }
}

TEST_P(Elementwise, ConstantForEachOfFewChannels) {
  for (int64_t channels : {2, 3, 7}) {
    Tensor a = randomOperand({5, 11, channels});
    Tensor b = randomOperand({channels});
    check(randomName(), a, b, /*constantRhs=*/true);
  }
}

TEST_P(Elementwise, Requantize) {
  for (float scale : {1e-9F, 1e-3F, 0.03F, 0.05F, 0.1F, 1.0F, 1e9F}) {
    Tensor x = ramp({256 + uniform(0, 70)}, randomType(0.05F));
    Output output = randomOutput(randomType(scale));
    Graph graph;
    std::string op = fmt::format("requantize {} {} rescale <two_step, f64>",
                                 graph.addInput(x), formatClamp(output));
    expectResult(graph, op, reference::requantize(x, output));
  }
}

TEST_P(Elementwise, Compare) {
  auto key = [](const Tensor &x, const Shape &at) {
    return reference::rescale(256 * (x.at(at) - x.type.zeroPoint),
                              x.type.scale);
  };
  for (int64_t size : around(getLanes())) {
    Tensor a = randomOperand({5, size});
    Tensor b = randomOperand({size % 2 == 0 ? 1 : 5, size % 3 == 0 ? 1 : size});
    Graph graph;
    graph.resultElement = "i1";
    std::string lhs = graph.addInput(a);
    std::string op = fmt::format("compare <le> {}, {} rescale <two_step, f64>",
                                 lhs, graph.addInput(b));
    expectResult(graph, op,
                 reference::generate(a.shape, {}, [&](const Shape &at) {
                   return key(a, at) <= key(b, at) ? 1 : 0;
                 }));
  }
}

TEST_P(Elementwise, Lookup) {
  // Each length of tail is another shuffle for LLVM.
  Shape sizes{1, 4 * getLanes() - 1};
  for (int64_t tail = 0; tail < 4 * getLanes(); ++tail)
    sizes.push_back(256 + tail);
  for (int64_t size : sizes) {
    Tensor x = ramp({size}, {.isSigned = size % 2 == 0});
    Tensor table = randomOperand({256});
    Graph graph;
    std::string input = graph.addInput(x);
    std::string op = "lookup " + input + ", " + graph.addConstant(table);
    expectResult(graph, op,
                 reference::generate(x.shape, table.type, [&](const Shape &at) {
                   return table.values[x.at(at) - x.type.min()];
                 }));
  }
}

TEST_P(Elementwise, Pad) {
  for (int i = 0; i < 10; ++i) {
    Shape shape;
    Shape padded;
    std::vector<int32_t> paddings;
    for (int64_t rank = uniform(1, 4); rank != 0; --rank) {
      shape.push_back(uniform(1, rank == 1 ? 70 : 4));
      padded.push_back(shape.back());
      bool isPadded = paddings.empty() || uniform(0, 1) == 0;
      for (int side : {0, 1})
        padded.back() += paddings.emplace_back(isPadded ? uniform(side, 3) : 0);
    }
    Tensor x = randomOperand(shape);
    Graph graph;
    std::string input = graph.addInput(x);
    std::string op =
        "pad " + input + ", " + graph.addInts({std::ssize(shape), 2}, paddings);
    expectResult(graph, op, reference::generate(padded, x.type, [&](Shape at) {
                   for (size_t axis = 0; axis < at.size(); ++axis) {
                     at[axis] -= paddings[2 * axis];
                     if (at[axis] < 0 || at[axis] >= shape[axis])
                       return x.type.zeroPoint;
                   }
                   return x.at(at);
                 }));
  }
}

INSTANTIATE_SWEEP(Elementwise);
