//===- ElementaryTest.cpp - exp, log, tanh and erf ------------------------===//

#include "Harness.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

using namespace harness;

/// Compares `name` with `exact` on floats of every size and sign. Results too
/// small for a normal float may be zero.
static void expectClose(const char *name, double (*exact)(double),
                        double relativeError) {
  std::vector<float> values{INFINITY, -INFINITY, 0, 1};
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 40009)
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  auto model = quantopt::Model::parse(fmt::format(R"(
    !t = tensor<{}xf32>
    func.func @main(%x: !t) -> !t {{
      %y = qgraph.map %x : (!t) -> !t {{
      ^element(%e: f32):
        %r = math.{} %e : f32
        qgraph.yield %r : f32
      }}
      return %y : !t
    }})",
                                                  values.size(), name),
                                      "map.mlir");
  ASSERT_TRUE(model);
  Bytes input(values.size() * sizeof(float));
  std::memcpy(input.data(), values.data(), input.size());
  std::vector<float> results(values.size());
  std::memcpy(results.data(), run(*model, {}, {input}).at(0).data(),
              input.size());

  for (size_t i = 0; i < values.size(); ++i) {
    auto expected = static_cast<float>(exact(values[i]));
    if (std::isnan(expected))
      ASSERT_TRUE(std::isnan(results[i])) << values[i];
    else if (std::isinf(expected))
      ASSERT_EQ(results[i], expected) << values[i];
    else
      ASSERT_NEAR(results[i], expected,
                  std::abs(expected) * relativeError + 0x1p-123)
          << values[i];
  }
}

TEST(Elementary, Exp) { expectClose("exp", std::exp, 5e-7); }
TEST(Elementary, Log) { expectClose("log", std::log, 5e-7); }
TEST(Elementary, Tanh) { expectClose("tanh", std::tanh, 5e-7); }
TEST(Elementary, Erf) { expectClose("erf", std::erf, 5e-7); }
