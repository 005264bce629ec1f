//===- Harness.cpp - Compare every lowering with the reference ------------===//

#include "Harness.h"

#include "Emulator.h"
#include "quant-opt/Compiler/Compiler.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <fmt/format.h>
#include <regex>
#include <sys/mman.h>
#include <unistd.h>

using namespace harness;

std::ostream &harness::operator<<(std::ostream &os, const Backend &backend) {
  return os << backend.name;
}

std::vector<Backend> harness::getBackends() {
  return {{"loops", "", "loops", 2},
#ifdef __x86_64__
          {"portable", "x86-64", "portable", 4},
          {"avx2", "haswell", "avx2", 8},
          {"avxvnni", "alderlake", "avxvnni", 8},
          {"avx512", "skylake-avx512", "avx512", 16},
          {"avx512vnni", "cascadelake", "avx512vnni", 16},
          {"avx512vbmi", "icelake-server", "avx512vbmi", 16},
          {"neon", "cortex-a72", "neon", 4, getAArch64()},
          {"neondot", "neoverse-n1", "neondot", 4, getAArch64()},
          {"i8mm", "neoverse-v1", "i8mm", 4, getAArch64()},
#else
          {"neon", "generic", "neon", 4},
#endif
          {"neon32", "cortex-a9", "neon32", 4, getArmv7()},
          {"simd128", "generic", "simd128", 4, getWasm()},
          {"helium", "cortex-m55", "helium", 4, getCortexM("cortex-m55")},
          {"dsp", "cortex-m4", "dsp", 1, getCortexM("cortex-m4")},
          {"thumb1", "cortex-m0plus", "thumb1", 1, getCortexM("cortex-m0plus")},
          {"rv32", "generic", "rv32", 1, getRiscv32()}};
}

void Sweep::SetUp() {
  if (const auto &target = GetParam().target; target && !target->isInstalled())
    GTEST_SKIP() << "it needs " << target->compiler << " and "
                 << target->emulator;
}

//===----------------------------------------------------------------------===//
// Graph
//===----------------------------------------------------------------------===//

std::string harness::formatElement(Type type) {
  return fmt::format("!quant.uniform<{}8:f32, {:.17e}:{}>",
                     type.isSigned ? 'i' : 'u', double{type.scale},
                     type.zeroPoint);
}

std::string harness::formatClamp(Output output) {
  return fmt::format("clamp [{}, {}]", output.low, output.high);
}

std::string harness::formatPlacement(const Window &window) {
  return fmt::format("strides [{}] padding [{}]",
                     fmt::join(window.strides, ", "),
                     fmt::join(window.padding, ", "));
}

std::string harness::formatTensor(const Shape &shape,
                                  const std::string &element) {
  return fmt::format("tensor<{}{}{}>", fmt::join(shape, "x"),
                     shape.empty() ? "" : "x", element);
}

static std::string formatHex(const std::vector<int32_t> &values, int bytes) {
  std::string text;
  for (uint32_t value : values)
    for (int i = 0; i < bytes; ++i)
      text += fmt::format("{:02X}", value >> (8 * i) & 0xff);
  return "dense<\"0x" + text + "\">";
}

std::string Graph::addOperand(const std::string &type) {
  operandTypes.push_back(type);
  return fmt::format("%v{}", operandTypes.size());
}

std::string Graph::addInput(const Tensor &tensor) {
  std::string name =
      addOperand(formatTensor(tensor.shape, formatElement(tensor.type)));
  inputs.push_back(tensor);
  arguments.push_back(name + ": " + operandTypes.back());
  return name;
}

std::string Graph::addConstant(const Tensor &tensor,
                               const std::string &element) {
  std::string name = addOperand(formatTensor(
      tensor.shape, element.empty() ? formatElement(tensor.type) : element));
  constants += fmt::format(
      "{} = qgraph.constant {} : {} as {}\n", name, formatHex(tensor.values, 1),
      formatTensor(tensor.shape, tensor.type.isSigned ? "i8" : "ui8"),
      operandTypes.back());
  return name;
}

std::string Graph::addInts(const Shape &shape,
                           const std::vector<int32_t> &values) {
  std::string name = addOperand(formatTensor(shape, "i32"));
  constants += fmt::format("{} = qgraph.constant {} : {}\n", name,
                           formatHex(values, 4), operandTypes.back());
  return name;
}

std::string Graph::finish(const std::string &op, const Tensor &result) const {
  return fmt::format("func.func @main({0}) -> {1} {{\n{2}"
                     "%y = qgraph.{3} : ({4}) -> {1}\nreturn %y : {1}\n}}\n",
                     fmt::join(arguments, ", "),
                     formatTensor(result.shape, resultElement.empty()
                                                    ? formatElement(result.type)
                                                    : resultElement),
                     constants, op, fmt::join(operandTypes, ", "));
}

//===----------------------------------------------------------------------===//
// Random data
//===----------------------------------------------------------------------===//

Shape Sweep::around(int64_t tile) {
  tile = std::max<int64_t>(tile, 2);
  return {1,        tile - 1,     tile,        tile + 1,
          2 * tile, 2 * tile + 1, 3 * tile,    4 * tile - 1,
          4 * tile, 4 * tile + 1, 9 * tile + 3};
}

// Not the standard distributions, which differ between libraries.
int64_t Random::uniform(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(random() % (high - low + 1));
}

std::vector<Bytes> Random::makeInputs(const quantopt::Model &model,
                                      bool withExtremes) {
  const float extremes[] = {NAN, INFINITY, -INFINITY, -0.0F, 1e30F};
  std::vector<Bytes> inputs;
  for (const quantopt::TensorInfo &info : model.getInputs()) {
    Bytes &bytes = inputs.emplace_back(info.getByteSize());
    std::ranges::generate(bytes, [&] { return uniform(0, 255); });
    for (size_t i = 0;
         info.type == quantopt::ElementType::F32 && i < bytes.size();
         i += sizeof(float)) {
      float value = static_cast<float>(uniform(-160, 160)) / 20;
      if (withExtremes && uniform(0, 15) == 0)
        value = extremes[uniform(0, std::ssize(extremes) - 1)];
      std::memcpy(&bytes[i], &value, sizeof(float));
    }
  }
  return inputs;
}

float Sweep::near(float centre) {
  return centre * std::exp2(static_cast<float>(uniform(-1000, 1000)) / 1000);
}

Type Sweep::randomType(float scale) {
  Type type{uniform(0, 2) != 0, near(scale)};
  type.zeroPoint = static_cast<int>(uniform(type.min(), type.max()));
  return type;
}

Output Sweep::randomOutput(Type type) {
  switch (uniform(0, 3)) {
  case 0:
    return {type, type.zeroPoint, type.max()};
  case 1:
    return {type, type.min() + static_cast<int>(uniform(0, 60)),
            type.max() - static_cast<int>(uniform(0, 60))};
  default:
    return {type, type.min(), type.max()};
  }
}

Tensor Sweep::randomTensor(const Shape &shape, Type type) {
  return reference::generate(shape, type, [&](const Shape &) {
    return std::clamp(
        static_cast<int>(uniform(type.min() - 42, type.max() + 42)), type.min(),
        type.max());
  });
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

namespace {
/// Bytes that begin, or end, at a page that faults. All around is garbage.
class GuardedBuffer {
public:
  GuardedBuffer(size_t size, bool atEnd, uint8_t garbage, size_t alignment = 1)
      : size(size), span((size / page + 1) * page), garbage(garbage),
        base(static_cast<uint8_t *>(mmap(nullptr, span + 2 * page, PROT_NONE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        offset(atEnd ? (span - size) / alignment * alignment : 0) {
    mprotect(base + page, span, PROT_READ | PROT_WRITE);
    std::memset(base + page, garbage, span);
  }
  GuardedBuffer(const GuardedBuffer &) = delete;
  GuardedBuffer &operator=(const GuardedBuffer &) = delete;
  ~GuardedBuffer() { munmap(base, span + 2 * page); }

  uint8_t *data() const { return base + page + offset; }
  void makeReadOnly() const { mprotect(base + page, span, PROT_READ); }
  bool isUntouchedOutside() const {
    auto isGarbage = [&](uint8_t byte) { return byte == garbage; };
    return std::all_of(base + page, data(), isGarbage) &&
           std::all_of(data() + size, base + page + span, isGarbage);
  }

private:
  size_t page = sysconf(_SC_PAGESIZE);
  size_t size, span;
  uint8_t garbage;
  uint8_t *base;
  size_t offset;
};
} // namespace

/// The last part first, so that none can lean on what another left.
static void runBackwards(void *, quantopt::ThreadPool::Task task, void *context,
                         size_t count) {
  while (count != 0)
    task(context, --count);
}

static testing::AssertionResult gives(const Program &program,
                                      const std::vector<Bytes> &inputs,
                                      const Bytes &expected, bool atEnd) {
  uint8_t garbage = atEnd ? 0xa5 : 0x7e;
  std::deque<GuardedBuffer> inputBuffers;
  std::vector<const void *> pointers;
  for (const Bytes &input : inputs) {
    const auto &buffer =
        inputBuffers.emplace_back(input.size(), atEnd, garbage);
    std::ranges::copy(input, buffer.data());
    buffer.makeReadOnly();
    pointers.push_back(buffer.data());
  }
  GuardedBuffer output(expected.size(), atEnd, garbage);
  GuardedBuffer workspace(program.workspaceSize, atEnd, garbage, 64);
  void *outputPointer = output.data();
  if (!program.run(pointers.data(), &outputPointer, workspace.data(),
                   {runBackwards, nullptr, atEnd ? 1U : 5U}))
    return testing::AssertionFailure() << "the run failed";
  if (!output.isUntouchedOutside() || !workspace.isUntouchedOutside())
    return testing::AssertionFailure() << "it wrote outside a buffer";
  for (size_t i = 0; i < expected.size(); ++i)
    if (output.data()[i] != expected[i])
      return testing::AssertionFailure()
             << "element " << i << " is byte " << +output.data()[i]
             << ", expected " << +expected[i];
  return testing::AssertionSuccess();
}

std::vector<Bytes> harness::run(const quantopt::Model &model,
                                const quantopt::CompileOptions &options,
                                const std::vector<Bytes> &inputs) {
  auto compiled = model.compile(options);
  if (!compiled) {
    ADD_FAILURE() << compiled.error().messages.front();
    return {};
  }
  std::vector<const void *> inputPointers;
  inputPointers.reserve(inputs.size());
  for (const Bytes &input : inputs)
    inputPointers.push_back(input.data());
  std::vector<Bytes> outputs;
  std::vector<void *> outputPointers;
  outputPointers.reserve(compiled->outputs.size());
  for (const quantopt::TensorInfo &info : compiled->outputs)
    outputPointers.push_back(outputs.emplace_back(info.getByteSize()).data());
  GuardedBuffer workspace(compiled->workspaceSize, /*atEnd=*/true, 0xa5, 64);
  EXPECT_FALSE(compiled->load()->run(inputPointers.data(),
                                     outputPointers.data(), workspace.data()));
  return outputs;
}

void Sweep::expectResult(const Graph &graph, const std::string &op,
                         const Tensor &expected, bool mayUseLoops) {
  std::string text = graph.finish(op, expected);
  SCOPED_TRACE(text.substr(text.rfind("%y = "), 900));
  auto model = quantopt::Model::parse(text, "sweep.mlir");
  ASSERT_TRUE(model) << model.error().messages.front();

  std::vector<Bytes> inputs;
  for (const Tensor &input : graph.getInputs())
    inputs.emplace_back(input.values.begin(), input.values.end());
  expectBytes(*model, inputs, {expected.values.begin(), expected.values.end()},
              mayUseLoops ? std::nullopt : std::optional(wantedKernel));
}

void Sweep::expectSameAsLoops(const std::string &text,
                              const std::string &kernel) {

  SCOPED_TRACE(text.substr(0, 200) + text.substr(text.rfind("%y = ")));
  auto model = quantopt::Model::parse(text, "sweep.mlir");
  ASSERT_TRUE(model) << model.error().messages.front();
  std::vector<Bytes> inputs = makeInputs(*model);
  expectBytes(*model, inputs,
              run(*model, {.kernels = quantopt::Kernels::Loops}, inputs).at(0),
              kernel);
}

/// The schedule of `model`, whose one dispatch has a plan from `drawPlan`.
static quantopt::Result<quantopt::Model>
replacePlan(const quantopt::Model &model,
            const quantopt::CompileOptions &options,
            const std::function<std::string()> &drawPlan) {
  std::string schedule = *model.print(quantopt::Stage::Schedule, options);
  size_t decided =
      std::min(schedule.find(" scratch("), schedule.find(" tables("));
  size_t region = schedule.find(" {\n", decided);
  constexpr int mostDraws = 5000;
  for (int draw = 1;; ++draw) {
    auto edited = quantopt::Model::parse(
        std::string(schedule).replace(decided, region - decided,
                                      " parts 3 plan " + drawPlan()),
        "edited.mlir");
    if (draw == mostDraws ||
        (edited && edited->print(quantopt::Stage::Schedule)))
      return edited;
  }
}

/// The schedule of `model`, with its dispatches but no other decision.
static quantopt::Result<quantopt::Model>
keepDispatches(const quantopt::Model &model,
               const quantopt::CompileOptions &options) {
  static const std::regex decided(
      R"( (budget|at) \d+| (scratch\(|tables\(|parts |plan )[^{]*)");
  return quantopt::Model::parse(
      std::regex_replace(*model.print(quantopt::Stage::Schedule, options),
                         decided, " "),
      "edited.mlir");
}

void Sweep::expectBytes(const quantopt::Model &original,
                        const std::vector<Bytes> &inputs, const Bytes &expected,
                        const std::optional<std::string> &kernel) {
  const Backend &backend = GetParam();
  quantopt::CompileOptions options;
  if (backend.target)
    options.target = backend.target->triple;
  options.edgesInWorkspace = isSqueezed && casesRun % 2 != 0;
  // Half have so little room that they take other plans.
  if (casesRun % 4 < 2 || kernel == "winograd")
    options.spareWorkspace = 1 << 24;
  // Every other case is divided between threads, however small it is.
  if (casesRun++ % 2 == 0)
    options.cyclesPerPart = 1;
  if (backend.cpu.empty())
    options.kernels = quantopt::Kernels::Loops;
  else
    options.cpu = backend.cpu;
  options.leastWorkspace = isSqueezed;
  auto edited = drawPlan ? replacePlan(original, options, drawPlan) : original;
  if (isSqueezed && !options.edgesInWorkspace && casesRun % 3 != 0) {
    edited = keepDispatches(original, options);
    options.leastWorkspace = false;
  }
  ASSERT_TRUE(edited) << edited.error().messages.front();
  const quantopt::Model &model = *edited;
  auto compiled = model.compile(options);
  ASSERT_TRUE(compiled) << compiled.error().messages.front();
  if (kernel)
    EXPECT_NE(compiled->object.find(*kernel + "_" + backend.kernelName + "_"),
              std::string::npos);
  for (const quantopt::LayerInfo &layer : compiled->layers)
    chainsRun += layer.stages.empty() ? 0 : 1;

  if (backend.target) {
    EXPECT_TRUE(givesUnderQemu(*backend.target, *compiled, inputs, expected));
    return;
  }
  Program program{compiled->workspaceSize};
  if (auto executable = compiled->load())
    program.run = [loaded = *executable](auto... buffers) {
      return !loaded.run(buffers...);
    };
  else
    program = emulate(*model.print(quantopt::Stage::LLVM, options));
  EXPECT_TRUE(gives(program, inputs, expected, /*atEnd=*/true));
  EXPECT_TRUE(gives(program, inputs, expected, /*atEnd=*/false));
}
