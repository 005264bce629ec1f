//===- RandomGraphTest.cpp - Chains of ops, against their loops -----------===//
//
// With --gtest_shuffle, each --gtest_repeat has a new seed.
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

#include <algorithm>
#include <bit>
#include <fmt/ranges.h>

using namespace harness;

namespace {

struct Operand {
  std::string name;
  Shape shape;
  std::string element;

  std::string getType() const { return formatTensor(shape, element); }
  bool isFloat() const { return element == "f32"; }
};

/// Each step takes an NHWC image to another. Earlier ones are read again, so
/// that lifetimes overlap and results overwrite their operands.
class RandomGraph : public Sweep {
protected:
  void check(int graphs);

private:
  std::string generate();
  Operand emit(const std::string &op, const std::vector<Operand> &operands,
               const Shape &shape, const std::string &element,
               const std::string &clauses = "");
  Operand ints(const Shape &values, const Shape &shape);
  Operand constant(const Shape &shape, const std::string &element);
  std::string quantized() { return formatElement(randomType(0.05F)); }
  /// The element type and the clause of an op that rounds.
  std::pair<std::string, std::string> rounding(const Operand &x,
                                               bool isProduct = false);

  Operand convolve(const Operand &x);
  Operand combine(const Operand &x);
  Operand pool(const Operand &x);
  Operand convert(const Operand &x);
  Operand move(const Operand &x);

  std::string body;
  int count = 0;
  std::vector<Operand> earlier;
};

} // namespace

Operand RandomGraph::emit(const std::string &op,
                          const std::vector<Operand> &operands,
                          const Shape &shape, const std::string &element,
                          const std::string &clauses) {
  Operand result{fmt::format("%v{}", count++), shape, element};
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const Operand &operand : operands) {
    names.push_back(operand.name);
    types.push_back(operand.getType());
  }
  std::string list = fmt::format("{}", fmt::join(names, ", "));
  if (op == "concat")
    list.replace(list.rfind(','), 1, " along");
  body += fmt::format("{} = qgraph.{} {} {} : ({}) -> {}\n", result.name, op,
                      list, clauses, fmt::join(types, ", "), result.getType());
  return result;
}

Operand RandomGraph::ints(const Shape &values, const Shape &shape) {
  Operand result{fmt::format("%v{}", count++), shape, "i64"};
  std::string hex;
  for (uint64_t value : values)
    hex += fmt::format("{:016X}", __builtin_bswap64(value));
  body += fmt::format("{} = qgraph.constant dense<\"0x{}\"> : {}\n",
                      result.name, hex, result.getType());
  return result;
}

Operand RandomGraph::constant(const Shape &shape, const std::string &element) {
  Operand result{fmt::format("%v{}", count++), shape, element};
  std::string hex;
  for (int value : randomTensor(shape, {}).values)
    hex +=
        result.isFloat()
            ? fmt::format("{:08X}", __builtin_bswap32(std::bit_cast<uint32_t>(
                                        static_cast<float>(value) / 300)))
            : fmt::format("{:02X}", value & 0xff);
  std::string storage = element.find("<u8") == std::string::npos ? "i8" : "ui8";
  body += fmt::format("{} = qgraph.constant dense<\"0x{}\"> : {} as {}\n",
                      result.name, hex,
                      formatTensor(shape, result.isFloat() ? element : storage),
                      result.getType());
  return result;
}

std::pair<std::string, std::string> RandomGraph::rounding(const Operand &x,
                                                          bool isProduct) {
  if (x.isFloat())
    return {x.element, ""};
  const char *methods[] = {"two_step", "two_step", "float", "double"};
  return {quantized(), fmt::format(" rescale <{}, f64>",
                                   methods[uniform(0, isProduct ? 3 : 2)])};
}

Operand RandomGraph::convolve(const Operand &x) {
  int64_t kind = uniform(0, 3);
  int64_t stride = uniform(1, 2);
  Shape taps{uniform(1, 3), uniform(1, 3)};
  if (uniform(0, 1) == 0)
    taps.assign(2, uniform(0, 1) == 0 ? 1 : 3);
  Shape shape = x.shape;
  shape[3] = kind == 0 ? shape[3] : uniform(1, 40);
  bool isTransposed = kind == 1 && shape[1] * shape[2] < 60;
  for (size_t axis : {1, 2})
    shape[axis] = isTransposed ? shape[axis] * stride
                               : (shape[axis] + stride - 1) / stride;
  Shape filter{kind == 0 ? 1 : shape[3], taps[0], taps[1], x.shape[3]};
  Type type = randomType(0.003F);
  type.zeroPoint = type.isSigned ? 0 : 128 + type.zeroPoint % 16;
  std::vector<Operand> operands{
      x, constant(filter, x.isFloat() ? x.element : formatElement(type))};
  if (isTransposed)
    operands.push_back(ints(shape, {4}));
  auto [element, clause] = rounding(x, /*isProduct=*/true);
  std::string op = kind == 0 ? "depthwise_conv2d" : "conv2d";
  if (!isTransposed && uniform(0, 3) == 0)
    clause = fmt::format(" dilations [{}, 2]{}", uniform(2, 6), clause);
  return emit(
      isTransposed ? "transpose_conv2d" : op, operands, shape, element,
      fmt::format("strides [{0}, {0}] same_padding{1}", stride, clause));
}

Operand RandomGraph::combine(const Operand &x) {
  auto found = std::ranges::find_if(earlier, [&](const Operand &each) {
    return each.shape == x.shape && each.isFloat() == x.isFloat();
  });
  Operand other =
      found != earlier.end() && uniform(0, 2) != 0
          ? *found
          : constant({x.shape[3]}, x.isFloat() ? x.element : quantized());
  const char *ops[] = {"add", "sub", "mul"};
  auto [element, clause] = rounding(x);
  return emit(ops[uniform(0, 2)],
              uniform(0, 1) == 0 ? std::vector{x, other}
                                 : std::vector{other, x},
              x.shape, element, clause);
}

Operand RandomGraph::pool(const Operand &x) {
  Shape shape = x.shape;
  if (uniform(0, 2) != 0)
    return emit(uniform(0, 1) == 0 ? "max_pool" : "average_pool", {x}, shape,
                x.element,
                fmt::format("window [{}, 2] same_padding", uniform(1, 3)));
  int64_t axis = uniform(1, 2);
  shape[axis] = 1;
  auto [element, clause] = rounding(x);
  return emit("mean", {x, ints({axis}, {1})}, shape, element,
              "keep_dims" + clause);
}

Operand RandomGraph::convert(const Operand &x) {
  if (x.isFloat())
    return emit("quantize", {x}, x.shape, quantized(), "rounding <ties_away>");
  std::string element = quantized();
  switch (uniform(0, 2)) {
  case 0:
    return emit("dequantize", {x}, x.shape, "f32");
  case 1:
    return emit("lookup", {x, constant({256}, element)}, x.shape, element);
  default:
    Operand wide =
        emit("requantize", {x}, x.shape, "!quant.uniform<i16:f32, 0.0003>",
             "rescale <two_step, f64>");
    wide = emit("add", {wide, x}, x.shape, wide.element,
                "rescale <two_step, f64>");
    return emit("requantize", {wide}, x.shape, element,
                "rescale <two_step, f64>");
  }
}

Operand RandomGraph::move(const Operand &x) {
  Shape shape = x.shape;
  int64_t axis = uniform(1, 3);
  switch (uniform(0, 4)) {
  case 0: {
    Shape order{0, 1, 2, 3};
    std::swap(order[axis], order[axis % 3 + 1]);
    std::swap(shape[axis], shape[axis % 3 + 1]);
    return emit("transpose", {x}, shape, x.element,
                fmt::format("[{}]", fmt::join(order, ", ")));
  }
  case 1: {
    Shape begin(4, 0);
    begin[axis] = shape[axis] / 3;
    shape[axis] -= begin[axis];
    return emit(
        "strided_slice",
        {x, ints(begin, {4}), ints(x.shape, {4}), ints({1, 1, 1, 1}, {4})},
        shape, x.element);
  }
  case 2: {
    Shape cells(8, 0);
    shape[axis] += cells[2 * axis + uniform(0, 1)] = 2;
    return emit("pad", {x, ints(cells, {4, 2})}, shape, x.element);
  }
  case 3:
    shape[axis] *= 2;
    return emit("concat", {x, x, ints({axis}, {})}, shape, x.element);
  default:
    shape[1] = uniform(1, 12);
    shape[2] = uniform(1, 12);
    return emit("resize", {x, ints({shape[1], shape[2]}, {2})}, shape,
                x.element,
                !x.isFloat() && uniform(0, 1) == 0 ? "half_pixel fixed_point"
                                                   : "align_corners");
  }
}

std::string RandomGraph::generate() {
  body.clear();
  earlier.clear();
  Operand input{"%x",
                {uniform(1, 2), uniform(1, isSqueezed ? 40 : 12),
                 uniform(1, 12), uniform(1, 35)},
                quantized()};
  Operand x = convolve(input);
  constexpr std::array steps = {&RandomGraph::convolve, &RandomGraph::combine,
                                &RandomGraph::combine,  &RandomGraph::pool,
                                &RandomGraph::convert,  &RandomGraph::move};
  for (int64_t left = uniform(3, 9); left != 0; --left) {
    earlier.push_back(x);
    x = (this->*steps[uniform(0, steps.size() - 1)])(x);
  }
  return fmt::format(
      "func.func @main(%x: {0}) -> {1} {{\n{2}%y = qgraph.reinterpret {3} : "
      "({1}) -> {1}\nreturn %y : {1}\n}}",
      input.getType(), x.getType(), body, x.name);
}

void RandomGraph::check(int graphs) {
  int seed = GTEST_FLAG_GET(shuffle)
                 ? testing::UnitTest::GetInstance()->random_seed()
                 : 0;
  reseed(std::hash<std::string>()(GetParam().name) + seed + graphs);
  for (int graph = 0; graph < graphs && !HasFailure(); ++graph) {
    std::string text = generate();
    SCOPED_TRACE(text);
    expectSameAsLoops(text, "");
  }
}

TEST_P(RandomGraph, GivesWhatItsLoopsDo) { check(/*graphs=*/15); }

TEST_P(RandomGraph, GivesTheSameInChains) {
  if (GetParam().cpu.empty())
    GTEST_SKIP() << "loops are not chained";
  isSqueezed = true;
  check(/*graphs=*/18);
  EXPECT_GT(chainsRun, 3);
}

INSTANTIATE_SWEEP(RandomGraph);
