"""A .tflite model for each rule of the reference kernels that random models do not reach."""

import math

from arrays import Array, pack_nibbles
from tflite_cases import BUILDERS, Case

INF = math.inf
EDGES = [0.0, -0.0, 0.25, -0.25, 0.5, -0.5, 1.5, -2.5, 3e38, -3e38, INF, -INF]
RULES = {}


def rule(names, why, forms="f32", is_exact=True, refusal=False):
    def register(build):
        for name in names.split():
            for form in forms.split():
                case = RULES[f"{name} {form} {why}"] = Case(name, form, 0, build=build)
                case.is_exact, case.refusal = is_exact, refusal

    return register


@rule("ABS CEIL FLOOR NEG RELU RELU_0_TO_1 RELU_N1_TO_1 ROUND SQUARE", "at zero and infinity")
def unary_edges(c):
    c.add([c.data([len(EDGES)], values=EDGES)], [c.result()])


@rule("ELU", "near zero", is_exact=False)
def small_elu(c):
    c.add([c.data([2], values=[-1e-6, -3e-8])], [c.result()])


@rule("GELU", "in the tail", is_exact=False)
def gelu_tail(c):
    c.add([c.data([1], values=[-6.0])], [c.result()], "Gelu")


@rule("ADD SUB MUL DIV", "stays finite")
def finite_arithmetic(c):
    x, y = c.data([len(EDGES)], values=EDGES), c.data([], values=[-2.0])
    for activation in ("NONE", "RELU"):
        c.add([x, y], [c.result()], c.name.title(), activation=activation)
    c.outputs = [operator["outputs"][0] for operator in c.operators]


@rule("MUL", "to subnormals")
def subnormal_product(c):
    x = c.data([8], values=[c.near(1e-20) for _ in range(8)])
    c.add([x, x], [c.result()], "Mul")


@rule("FULLY_CONNECTED BATCH_MATMUL", "overflows")
def overflowing_product(c):
    inputs = [c.data([2, 1], values=[3e38, -3e38]), c.data([1, 1], values=[2.0], constant=True)]
    c.add(inputs, [c.result()], "BatchMatMul" if c.name == "BATCH_MATMUL" else "FullyConnected")


@rule("MAX_POOL_2D AVERAGE_POOL_2D", "stays finite")
def finite_pool(c):
    window = dict(window_h=1, window_w=1, stride_h=1, stride_w=1)
    c.add([c.data([1, 1, 2, 1], values=[INF, -INF])], [c.result()], "Pool2D", **window)


@rule("REDUCE_MAX REDUCE_MIN", "of nothing", "f32 i8 u8 i16 i32")
def empty_extreme(c):
    c.copy([2, 0], lambda: [c.ints([1])], "Reducer")


@rule("CONV_2D FULLY_CONNECTED TRANSPOSE_CONV", "with 32-bit sums and no bias", "i16")
def narrow_sums(c):
    is_dense = c.name == "FULLY_CONNECTED"
    image = [] if is_dense else [1, 1]
    x = c.data([50, *image, 3], ([0.001], 0))
    weights = c.data([40, *image, 3], ([0.01], 0), "i8", lambda v: max(v, -127), constant=True)
    inputs = [c.ints([50, 1, 1, 40]), weights, x] if c.name == "TRANSPOSE_CONV" else [x, weights]
    if c.name == "CONV_2D":  # It must have a bias.
        inputs.append(c.data([40], ([1e-5], 0), "i32", constant=True))
    table = {"CONV_2D": "Conv2D", "TRANSPOSE_CONV": "TransposeConv"}.get(c.name, "FullyConnected")
    strides = {} if is_dense else dict(stride_h=1, stride_w=1)
    c.add(inputs, [c.result(([0.0037], 0))], table, bias_type="INT32", **strides)


@rule("STRIDED_SLICE", "with ends as offsets")
def offsets(c):
    bounds = [-3, 4, -9, 7], [2, 2, 3, -2], [1, 1, 2, -1]
    options = dict(end_is_offset=True, begin_mask=2)
    c.copy([5, 5, 5, 5], lambda: map(c.ints, bounds), "StridedSlice", **options)


@rule("RESHAPE", "ignores int64 sizes")
def wide_shape(c):
    def sizes():
        return [c.data([2], type="i64", values=[2, 3], constant=True)]

    c.copy([6], sizes, "Reshape", new_shape=[3, 2])


@rule("ARG_MAX SHAPE", "with another type in the options", refusal=True)
def type_in_options(c):
    inputs = [c.data([2, 3])] + [c.ints([1])] * (c.name == "ARG_MAX")
    c.add(inputs, [c.result(type="i32")], c.name.title().replace("_", ""), type="INT64")


@rule("PAD SPACE_TO_BATCH_ND", "with a zero point and no scale", "i8 u8")
def zero_scale(c):
    span = [0.0], 7
    operands = [c.ints([0, 0, 1, 1, 0, 0], [3, 2])]
    if c.name != "PAD":
        operands = [c.ints([2]), c.ints([1, 1], [1, 2])]
    c.add([c.data([1, 2, 1], span), *operands], [c.result(span)])


@rule("FULLY_CONNECTED", "with per-channel zero points", "i8", refusal=True)
def weight_zero_points(c):
    weights = c.data([2, 3], ([0.01, 0.02], 5), constant=True)
    c.add([c.data([1, 3], c.span(4)), weights], [c.result(c.span(4))], "FullyConnected")


@rule("SPLIT", "into another number of parts")
def wrong_count(c):
    c.add([c.ints([0], []), c.data([6])], [c.result(), c.result()], "Split", parts=3)


@rule("TILE", "a negative number of times")
def negative_tile(c):
    c.copy([2], lambda: [c.ints([-1])])


@rule("SOFTMAX", "on another batch", is_exact=False)
def larger_batch(c):
    x, sizes, scores = c.data([1, 4]), c.result(type="i32"), c.result()
    c.add([x], [sizes], "Shape", "SHAPE", type="INT32")
    c.add([x], [scores], "Softmax", beta=1.0)
    c.add([scores, sizes], [c.result()], name="RESHAPE")
    c.inputs = [Array.of("f32", [3, 4], [c.uniform(-4, 4) for _ in range(12)])]


@rule("TRANSPOSE", "by a permutation that is an input")
def late_permutation(c):
    c.copy([2, 3, 2], lambda: [c.data([3], type="i32", values=[2, 0, 1])])


@rule("FILL", "to sizes from quantized arithmetic")
def quantized_sizes(c):
    def step(name, inputs, result):
        c.add(inputs, [result], name=name)
        return result

    sizes = step("CAST", [c.ints([2, 4])], c.result())
    sizes = step("QUANTIZE", [sizes], c.result(([0.125], -128), "i8"))
    factor = c.data([], ([0.5], 0), "i8", [3], constant=True)
    sizes = step("MUL", [sizes, factor], c.result(([0.25], -128), "i8"))
    sizes = step("CAST", [step("DEQUANTIZE", [sizes], c.result())], c.result(type="i32"))
    step("FILL", [sizes, c.data([])], c.result())


@rule("CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED", "with four bits", "i8")
def narrow_weights(c):
    BUILDERS[c.name](c)
    weights = c.tensors[c.operators[0]["inputs"][1]]
    buffer = c.buffers[weights["buffer"]]
    weights["type"], buffer["data"] = "INT4", list(pack_nibbles(bytes(buffer["data"])))
