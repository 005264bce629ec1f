//===- Definitions.cpp - Standard ops as functions of others --------------===//
//
// A list of axes may be an input or an attribute, as the opset has it. The ops
// that take it here accept either.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

#define REDUCTION "<axes, keepdims, noop_with_empty_axes> (x, axes) => (y)"
#define AXES                                                                   \
  "axes: ints = @axes, noop_with_empty_axes: int = @noop_with_empty_axes"
#define AS_ASKED "<" AXES ", keepdims: int = @keepdims>"

constexpr Definition definitions[] = {
    {"Celu", R"(<alpha> (x) => (y) {
       alpha = Constant<value_float: float = @alpha>()
       scaled = Div(x, alpha)
       unit = Elu(scaled)
       y = Mul(alpha, unit)
     })",
     "<alpha = 1.0>"},
    // Until opset 21 a whole group has one scale and one bias.
    {"GroupNormalization",
     R"(<epsilon, num_groups, stash_type> (x, scale, bias) => (y) {
       groups = Constant<value_int: int = @num_groups>()
       count = Unsqueeze<axes = [0]>(groups)
       one = Constant<value_ints = [1]>()
       rest = Constant<value_ints = [-1]>()
       unit = Constant<value_float = 1.0>()
       shape = Shape(x)
       batch = Shape<end = 1>(x)
       channels = Shape<start = 1, end = 2>(x)
       members = Div(channels, count)
       rows = Concat<axis = 0>(batch, count, rest)
       split = Concat<axis = 0>(batch, count, members, rest)
       each = Concat<axis = 0>(count, rest, one)
       grouped = Reshape(x, rows)
       standard = LayerNormalization<epsilon: float = @epsilon,
                                     stash_type: int = @stash_type>(grouped, unit)
       apart = Reshape(standard, split)
       factors = Reshape(scale, each)
       offsets = Reshape(bias, each)
       scaled = Mul(apart, factors)
       moved = Add(scaled, offsets)
       y = Reshape(moved, shape)
     })"},
    {"MeanVarianceNormalization", R"(<axes> (x) => (y) {
       mean = ReduceMean<axes: ints = @axes>(x)
       centred = Sub(x, mean)
       squares = Mul(centred, centred)
       variance = ReduceMean<axes: ints = @axes>(squares)
       deviation = Sqrt(variance)
       epsilon = Constant<value_float = 0.000000001>()
       divisor = Add(deviation, epsilon)
       y = Div(centred, divisor)
     })",
     "<axes = [0, 2, 3]>"},
    {"ReduceL1", REDUCTION R"({
       sizes = Abs(x)
       y = ReduceSum)" AS_ASKED R"((sizes, axes)
     })"},
    {"ReduceL2", REDUCTION R"({
       sums = ReduceSumSquare)" AS_ASKED R"((x, axes)
       y = Sqrt(sums)
     })"},
    {"ReduceLogSum", REDUCTION R"({
       sums = ReduceSum)" AS_ASKED R"((x, axes)
       y = Log(sums)
     })"},
    {"ReduceLogSumExp", REDUCTION R"({
       largest = ReduceMax<)" AXES R"(>(x, axes)
       zero = Constant<value_float = 0.0>()
       infinite = IsInf(largest)
       shift = Where(infinite, zero, largest)
       distances = Sub(x, shift)
       terms = Exp(distances)
       rest = ReduceLogSum)" AS_ASKED R"((terms, axes)
       shape = Shape(rest)
       offset = Reshape<allowzero = 1>(shift, shape)
       y = Add(rest, offset)
     })"},
    {"ReduceSumSquare", REDUCTION R"({
       squares = Mul(x, x)
       y = ReduceSum)" AS_ASKED R"((squares, axes)
     })"},
    {"Selu", R"(<alpha, gamma> (x) => (y) {
       gamma = Constant<value_float: float = @gamma>()
       unit = Elu<alpha: float = @alpha>(x)
       y = Mul(gamma, unit)
     })",
     "<alpha = 1.67326319, gamma = 1.05070102>"},
    {"Shrink", R"(<bias, lambd> (x) => (y) {
       bias = Constant<value_float: float = @bias>()
       limit = Constant<value_float: float = @lambd>()
       zero = Constant<value_float = 0.0>()
       real = CastLike(x, zero)
       size = Abs(real)
       side = Sign(real)
       step = Mul(side, bias)
       moved = Sub(real, step)
       outside = Greater(size, limit)
       shrunk = Where(outside, moved, zero)
       y = CastLike(shrunk, x)
     })",
     "<bias = 0.0, lambd = 0.5>"},
    {"Softsign", R"((x) => (y) {
       one = Constant<value_float = 1.0>()
       size = Abs(x)
       divisor = Add(one, size)
       y = Div(x, divisor)
     })"},
    {"ThresholdedRelu", R"(<alpha> (x) => (y) {
       alpha = Constant<value_float: float = @alpha>()
       zero = Constant<value_float = 0.0>()
       passes = Greater(x, alpha)
       y = Where(passes, x, zero)
     })",
     "<alpha = 1.0>"},
};

ArrayRef<Definition> qgraph::onnx::getDefinitions() { return definitions; }
