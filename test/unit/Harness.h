//===- Harness.h - Compare every lowering with the reference ----*- C++ -*-===//

#ifndef QUANT_OPT_TEST_UNIT_HARNESS_H
#define QUANT_OPT_TEST_UNIT_HARNESS_H

#include "Qemu.h"
#include "Reference.h"

#include "quant-opt/Compiler/Compiler.h"
#include <gtest/gtest.h>
#include <random>
#include <string>

namespace harness {

using reference::Output;
using reference::Shape;
using reference::Tensor;
using reference::Type;
using reference::Window;

/// One way to compile a model. It is emulated if this CPU cannot run it.
struct Backend {
  std::string name;
  /// Empty for loops.
  std::string cpu;
  /// What the names of its vector kernels hold.
  std::string kernelName;
  /// The 32-bit lanes in its registers.
  int64_t lanes;
  /// Nothing for this machine's architecture.
  std::optional<ForeignTarget> target;
};

std::ostream &operator<<(std::ostream &os, const Backend &backend);

std::vector<Backend> getBackends();

/// A function of one op, under construction.
class Graph {
public:
  /// These return the operand's name.
  std::string addInput(const Tensor &tensor);
  std::string addConstant(const Tensor &tensor,
                          const std::string &element = "");
  std::string addInts(const Shape &shape, const std::vector<int32_t> &values);

  /// `op` is the text from the op's name to its last clause. It must take the
  /// operands in the order in which they were added.
  std::string finish(const std::string &op, const Tensor &result) const;
  const std::vector<Tensor> &getInputs() const { return inputs; }

  /// If set, the result's element type, in place of its quantized one.
  std::string resultElement;

private:
  std::string addOperand(const std::string &type);

  std::vector<Tensor> inputs;
  std::vector<std::string> arguments, operandTypes;
  std::string constants;
};

std::string formatElement(Type type);
std::string formatTensor(const Shape &shape, const std::string &element);
std::string formatClamp(Output output);
/// The strides and the padding.
std::string formatPlacement(const Window &window);

using Bytes = std::vector<uint8_t>;

/// Compiles `model` for this CPU and gives its outputs.
std::vector<Bytes> run(const quantopt::Model &model,
                       const quantopt::CompileOptions &options,
                       const std::vector<Bytes> &inputs);

/// Seeded random data.
class Random {
public:
  void reseed(uint64_t seed) { random.seed(seed); }
  int64_t uniform(int64_t low, int64_t high);
  /// Floats are often ties. With `withExtremes` some are NaN or infinite.
  std::vector<Bytes> makeInputs(const quantopt::Model &model,
                                bool withExtremes = false);

private:
  std::mt19937_64 random{2026};
};

/// A fixture that runs on each backend, with seeded random data.
class Sweep : public testing::TestWithParam<Backend>, protected Random {
protected:
  void SetUp() override;
  int64_t getLanes() const { return GetParam().lanes; }
  /// Sizes below, at and above one, two and four times `tile`.
  static Shape around(int64_t tile);

  /// `centre`, times a factor from 1/2 to 2.
  float near(float centre);
  Type randomType(float scale);
  /// Sometimes unclamped, sometimes a ReLU, sometimes any range.
  Output randomOutput(Type type);
  /// A quarter of the values are the type's extremes.
  Tensor randomTensor(const Shape &shape, Type type);

  /// Runs the op with its buffers against guard pages and garbage in the
  /// workspace. Unless `mayUseLoops`, a vector backend must have a kernel for
  /// it.
  void expectResult(const Graph &graph, const std::string &op,
                    const Tensor &expected, bool mayUseLoops = false);
  /// Likewise for a function of one result, against its own loops. A vector
  /// backend must use `kernel`.
  void expectSameAsLoops(const std::string &text, const std::string &kernel);

  /// If set, the kernel that `expectResult` asks for.
  std::string wantedKernel;
  /// If set, draws plans for the op, until the compiler accepts one.
  std::function<std::string()> drawPlan;
  /// If set, the workspace is the smallest. Or the chains are those that make
  /// it so, and are then planned anew with more room.
  bool isSqueezed = false;
  int64_t chainsRun = 0;

private:
  void expectBytes(const quantopt::Model &original,
                   const std::vector<Bytes> &inputs, const Bytes &expected,
                   const std::optional<std::string> &kernel);

  int64_t casesRun = 0;
};

#define INSTANTIATE_SWEEP(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(harness::getBackends()), \
                           testing::PrintToStringParamName())

} // namespace harness

#endif // QUANT_OPT_TEST_UNIT_HARNESS_H
