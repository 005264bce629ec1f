//===- FoldingTest.cpp - Exact folds on random graphs ---------------------===//

#include "Harness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

using namespace harness;

namespace {
struct Value {
  std::string name;
  /// Of rank 4.
  Shape shape;
  std::string element = "f32";

  std::string type() const { return formatTensor(shape, element); }
};

/// Casts, with the ops that folds look through between them.
class RandomGraph {
public:
  explicit RandomGraph(Random &random) : random(random) {}

  std::string build();

private:
  std::string pickType(const Shape &shape);
  Value emit(const std::string &op, const std::vector<Value> &operands,
             const Shape &shape, const std::string &element = "f32",
             const std::string &region = "");
  Value constant(const std::string &value, const Shape &shape,
                 const std::string &element);
  Value list(const Shape &values) {
    return constant(fmt::format("[{}]", fmt::join(values, ", ")),
                    {std::ssize(values)}, "i64");
  }
  Value dequantize(const Value &x) {
    return emit("dequantize {}", {x}, x.shape);
  }
  Value quantize(const Value &x);
  Value compute(const Value &x);
  Value move(const Value &x);
  Value pad(const Value &x);

  Random &random;
  std::string body;
  int count = 0;
  std::vector<Value> reals, results;
};
} // namespace

/// There are few, so that equal types often meet.
std::string RandomGraph::pickType(const Shape &shape) {
  const char *const types[] = {"i8:f32, 0.5:-3",         "i8:f32, 0.5:-3",
                               "u8:f32, 0.5:125",        "i8:f32, 0.1:-128",
                               "i8<-127:127>:f32, 0.03", "i8:f32, 3.0e36"};
  if (int64_t choice = random.uniform(0, 7); choice < std::ssize(types))
    return fmt::format("!quant.uniform<{}>", types[choice]);
  int64_t axis = random.uniform(0, 3);
  std::vector<std::string> channels;
  channels.reserve(shape[axis]);
  for (int64_t i = 0; i < shape[axis]; ++i)
    channels.push_back(fmt::format("0.{}:{}", i + 1, i % 100));
  return fmt::format("!quant.uniform<i8:f32:{}, {{{}}}>", axis,
                     fmt::join(channels, ", "));
}

/// The operands take the place of the braces in `op`.
Value RandomGraph::emit(const std::string &op,
                        const std::vector<Value> &operands, const Shape &shape,
                        const std::string &element, const std::string &region) {
  Value result{fmt::format("%v{}", count++), shape, element};
  std::string text = op;
  std::vector<std::string> types;
  for (const Value &operand : operands) {
    text.replace(text.find("{}"), 2, operand.name);
    types.push_back(operand.type());
  }
  body += fmt::format("{} = qgraph.{} : ({}) -> {} {}\n", result.name, text,
                      fmt::join(types, ", "), result.type(), region);
  return result;
}

Value RandomGraph::constant(const std::string &value, const Shape &shape,
                            const std::string &element) {
  Value result{fmt::format("%v{}", count++), shape, element};
  body += fmt::format("{} = qgraph.constant dense<{}> : {}\n", result.name,
                      value, result.type());
  return result;
}

Value RandomGraph::quantize(const Value &x) {
  const char *const roundings[] = {"ties_even", "ties_away", "ties_up"};
  std::string op = fmt::format("quantize {{}} rounding <{}>",
                               roundings[random.uniform(0, 2)]);
  return emit(op, {x}, x.shape, pickType(x.shape));
}

Value RandomGraph::compute(const Value &x) {
  const char *const bounds[] = {"0.0, 6.0", "-1.25, 1.25", "0.75, 70.0"};
  const Value &other = reals[random.uniform(0, std::ssize(reals) - 1)];
  switch (random.uniform(0, 4)) {
  case 0:
    return emit("add {}, {}", {x, constant("0.35", {}, "f32")}, x.shape);
  case 1:
    return emit("mul {}, {}", {x, other.shape == x.shape ? other : x}, x.shape);
  case 2:
    return emit("map {}", {x}, x.shape, "f32",
                "{\n^element(%e: f32):\n%t = math.tanh %e : f32\nqgraph.yield "
                "%t : f32\n}");
  default:
    return emit(fmt::format("clamp {{}} [{}]", bounds[random.uniform(0, 2)]),
                {x}, x.shape);
  }
}

Value RandomGraph::pad(const Value &x) {
  auto [n, h, w, c] =
      std::array{x.shape[0], x.shape[1], x.shape[2], x.shape[3]};
  Value cells = constant("[[0, 0], [1, 0], [0, 1], [0, 0]]", {4, 2}, "i64");
  Value padded =
      random.uniform(0, 2) == 0
          ? emit("pad {}, {}, {}", {x, cells, constant("0.3", {}, "f32")},
                 {n, h + 1, w + 1, c})
          : emit("pad {}, {}", {x, cells}, {n, h + 1, w + 1, c});
  switch (random.uniform(0, 2)) {
  case 0:
    return emit("max_pool {} window [2, 2]", {padded}, x.shape);
  case 1:
    return emit(
        "conv2d {}, {}",
        {padded, dequantize(quantize(constant("-0.4", {2, 2, 2, c}, "f32")))},
        {n, h, w, 2});
  default:
    return padded;
  }
}

Value RandomGraph::move(const Value &x) {
  Shape order{0, 1, 2, 3};
  std::swap(order[random.uniform(0, 3)], order[random.uniform(0, 3)]);
  std::swap(order[0], order[random.uniform(0, 3)]);
  Shape reordered{x.shape[order[0]], x.shape[order[1]], x.shape[order[2]],
                  x.shape[order[3]]};
  int64_t axis = order[0];
  Shape shape = x.shape;
  switch (random.uniform(0, 5)) {
  case 0:
    return emit(fmt::format("transpose {{}} [{}]", fmt::join(order, ", ")), {x},
                reordered);
  case 1:
    reordered[1] *= std::exchange(reordered[0], 1);
    return emit("reshape {}, {}", {x, list(reordered)}, reordered);
  case 2: {
    Shape steps(4, 1);
    steps[axis] = -2;
    shape[axis] = (shape[axis] + 1) / 2;
    return emit("strided_slice {}, {}, {}, {} begin_mask 15 end_mask 15",
                {x, list(steps), list(steps), list(steps)}, shape);
  }
  case 3: {
    Value indices = list({std::exchange(shape[axis], 2) - 1, 0});
    return emit("gather {}, {} along {}",
                {x, indices, constant(std::to_string(axis), {}, "i64")}, shape);
  }
  case 4:
    shape[axis] *= 2;
    return emit(
        "concat {}, {} along {}",
        {x, dequantize(quantize(x)), constant(std::to_string(axis), {}, "i64")},
        shape);
  default:
    return pad(x);
  }
}

std::string RandomGraph::build() {
  Shape shape{2, 3, 2, 4};
  Value real{"%real", shape};
  Value stored{"%stored", shape, pickType(shape)};
  reals = {real, dequantize(stored)};
  for (int step = 0; step < 14; ++step) {
    // Mostly a chain, with some second readers.
    Value x = reals[reals.size() - 1 -
                    (random.uniform(0, 4) == 0
                         ? random.uniform(0, std::ssize(reals) - 1)
                         : 0)];
    int64_t choice = random.uniform(0, 2);
    reals.push_back(choice == 0   ? dequantize(quantize(x))
                    : choice == 1 ? compute(x)
                                  : move(x));
    if (int64_t exposed = random.uniform(0, 11); exposed < 2)
      results.push_back(exposed == 0 ? x : quantize(x));
    else if (exposed == 2)
      results.push_back(emit("arg_reduce <max> {} axis 0", {x},
                             {x.shape.begin() + 1, x.shape.end()}, "i64"));
  }
  results.push_back(quantize(reals.back()));

  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const Value &result : results) {
    names.push_back(result.name);
    types.push_back(result.type());
  }
  return fmt::format("func.func @main(%real: {0}, %stored: {1}) -> ({2}) "
                     "{{\n{3}return {4} : {2}\n}}",
                     real.type(), stored.type(), fmt::join(types, ", "), body,
                     fmt::join(names, ", "));
}

TEST(Folding, ExactFoldsChangeNoBit) {
  Random random;
  std::set<std::string> foldsMade;
  auto record = [&](const std::string &line) {
    if (size_t start = line.find(": made "); start != std::string::npos)
      foldsMade.insert(
          line.substr(start + 7, line.find(':', start + 1) - start - 7));
  };
  for (int i = 0; i < 120; ++i) {
    std::string text = RandomGraph(random).build();
    SCOPED_TRACE(text);
    auto model = quantopt::Model::parse(text, "random.mlir");
    ASSERT_TRUE(model) << model.error().messages.front();
    std::vector<Bytes> inputs =
        random.makeInputs(*model, /*withExtremes=*/i % 2 == 0);
    auto kernels =
        i % 4 == 0 ? quantopt::Kernels::Vector : quantopt::Kernels::Loops;
    ASSERT_EQ(
        run(*model, {.fold = quantopt::Fold::None, .kernels = kernels}, inputs),
        run(*model,
            {.fold = quantopt::Fold::Exact,
             .kernels = kernels,
             .explainFold = record},
            inputs));
  }
  EXPECT_EQ(foldsMade,
            (std::set<std::string>{"absorb-clamp", "cancel-pair", "fold-pad",
                                   "move-cast", "quantize-constant",
                                   "rank-stored", "tabulate"}));
}
