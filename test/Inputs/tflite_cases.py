"""Seeded random .tflite models of one operator, over its shapes, types and options."""

import json
import math
import random
import struct
import subprocess
from pathlib import Path

from arrays import Array, find_type

SCHEMA = Path(__file__).resolve().parents[2] / "lib/Import/TFLite/Schema.fbs"
# The file's type, struct's letter, and the range of random values.
TYPES = {
    "f32": ("FLOAT32", "f", None),
    "i8": ("INT8", "b", (-128, 127)),
    "u8": ("UINT8", "B", (0, 255)),
    "i16": ("INT16", "h", (-32768, 32767)),
    "i32": ("INT32", "i", (-300, 300)),
    "i64": ("INT64", "q", (-30000, 30000)),
    "bool": ("BOOL", "?", (0, 1)),
}
QUANTIZED = ("i8", "u8", "i16")
# "hybrid" is float with int8 weights.
FORMS = ("f32", "i8", "u8", "i16", "i32", "bool", "hybrid")
WEIGHTED = {"CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL"}
PRODUCTS = WEIGHTED | {"MUL", "PRELU"}
RECURRENT = {"SVDF", "UNIDIRECTIONAL_SEQUENCE_LSTM"}
# See docs/numerics.md and docs/tflite.md.
WRONG_IN_REFERENCE = {
    ("tflite-2.19", "SUM", "i8"),
    ("micro", "EMBEDDING_LOOKUP", "hybrid"),
    ("micro", "SPACE_TO_BATCH_ND", "i8"),
    ("micro", "UNIDIRECTIONAL_SEQUENCE_LSTM", "hybrid"),
}
BUILDERS = {}


def to_float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


class Case(random.Random):
    """A model under construction."""

    def __init__(self, name, form, seed, bulk=1, build=None):
        super().__init__(f"{name} {form} {seed}")
        self.name, self.seed, self.is_hybrid = name, seed, form == "hybrid"
        self.type = "f32" if self.is_hybrid else form
        self.bulk = bulk
        self.buffers, self.subgraphs, self.runs = [{}], [], 1
        self.start_graph()
        self.aims_at_ties = name in PRODUCTS and form in QUANTIZED and seed % 3 == 2
        (build or BUILDERS[name])(self)
        if self.aims_at_ties:
            self.straddle_a_half()

    def start_graph(self):
        self.tensors, self.operators, self.outputs = [], [], []
        self.inputs, self.input_indices = [], []

    def get_graph(self):
        edges = {"inputs": self.input_indices, "outputs": self.outputs}
        return {"tensors": self.tensors, "operators": self.operators} | edges

    def subgraph(self, build):
        """Adds the subgraph whose outputs `build` gives, and gives its number."""
        outer = self.tensors, self.operators, self.outputs, self.inputs, self.input_indices
        self.start_graph()
        self.outputs = build()
        self.subgraphs.append(self.get_graph())
        self.tensors, self.operators, self.outputs, self.inputs, self.input_indices = outer
        return len(self.subgraphs)

    def list_operators(self):
        return [
            each for graph in (self.get_graph(), *self.subgraphs) for each in graph["operators"]
        ]

    def straddle_a_half(self):
        """Makes the ratio 1/2 if its product is rounded to float32, and just less if it is not.

        Negative odd values then round differently.
        """
        (operator,) = self.operators
        factors = operator["inputs"][self.name == "TRANSPOSE_CONV" :][:2]
        a, b, result = (self.tensors[i]["quantization"] for i in factors + self.outputs)
        first = to_float32(a["scale"][0])
        while to_float32(first * (second := to_float32(self.near(0.01)))) <= first * second:
            pass
        b["scale"] = [second] * len(b["scale"])
        result["scale"] = [2 * to_float32(first * second)]
        for bias in operator["inputs"][2 + (self.name == "TRANSPOSE_CONV") :]:
            if bias >= 0:
                self.tensors[bias]["quantization"]["scale"] = [first * second] * len(b["scale"])

    def transpose_beforehand(self, inputs):
        """Makes this a BATCH_MATMUL that 2.19 gets right, and gives that one's NumPy inputs."""
        if self.name != "BATCH_MATMUL":
            return inputs
        (operator,) = self.operators
        lhs, rhs = (self.tensors[index] for index in operator["inputs"])
        if not operator["options"].get("transpose_lhs") or rhs["shape"][-3:-2] != [1]:
            return inputs
        transposed = inputs[0].swapaxes(-1, -2).copy()
        operator["options"]["transpose_lhs"], lhs["shape"] = False, transposed.shape
        return [transposed, *inputs[1:]]

    def near(self, centre):
        return centre * 2 ** self.uniform(-1, 1)

    def flip(self):
        return self.random() < 0.5

    def shape(self, rank=None):
        rank = rank or self.randint(1, 4)
        sizes = [self.randint(1, 5) for _ in range(rank - 1)] + [self.randint(2, 40)]
        return [sizes[0] * self.bulk, *sizes[1:]]

    def image(self):
        return [
            self.randint(1, 2) * self.bulk,
            self.randint(5, 11),
            self.randint(5, 11),
            self.randint(2, 20),
        ]

    def activation(self):
        return self.choice(["NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1"])

    def span(self, reach, type=None):
        """A scale and a zero point that cover about `reach` on each side."""
        type = type or self.type
        if type not in QUANTIZED:
            return None
        low, high = TYPES[type][2]
        zero = 0 if type == "i16" else (low + high) // 2 + self.randint(-60, 60)
        return [self.near(2 * reach / (high - low))], zero

    def fixed(self, scale, zero):
        """The result type that the format prescribes, given for int8."""
        if self.type == "i16":
            return [2.0**-15], 0
        return ([scale], zero + 128 * (self.type == "u8")) if self.type in QUANTIZED else None

    def result(self, span=None, type=None, axis=0, shape=(), **fields):
        kind = "RESOURCE" if type == "handle" else TYPES[type or self.type][0]
        tensor = {"name": f"t{len(self.tensors)}", "type": kind, "shape": shape} | fields
        if span:
            scales, zero = span
            zeros = [zero] * len(scales)
            tensor["quantization"] = dict(scale=scales, zero_point=zeros, quantized_dimension=axis)
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def data(self, shape, span=None, type=None, values=None, constant=False, axis=0):
        type = type or self.type
        _, letter, limits = TYPES[type]
        draw = (lambda: self.randint(*limits)) if limits else (lambda: self.uniform(-4, 4))
        if span and self.aims_at_ties:
            limits = span[1] - 2, span[1] + 2
        if not isinstance(values, list):
            values = [(values or (lambda x: x))(draw()) for _ in range(math.prod(shape))]
        packed = struct.pack(f"<{len(values)}{letter}", *values)
        index = self.result(span, type, axis, shape)
        if constant:
            self.tensors[index]["buffer"] = len(self.buffers)
            self.buffers.append({"data": list(packed)})
        else:
            self.inputs.append(Array(find_type(letter), tuple(shape), packed))
            self.input_indices.append(index)
        return index

    def ints(self, values, shape=None):
        shape = [len(values)] if shape is None else shape
        return self.data(shape, type="i32", values=list(values), constant=True)

    def add(self, inputs, outputs, table=None, name=None, **options):
        operator = {"name": name or self.name, "inputs": inputs, "outputs": outputs}
        if table:
            operator |= {"options_type": table + "Options", "options": options}
        self.operators.append(operator)
        self.outputs = outputs
        return operator

    def copy(self, shape, operands=list, table=None, count=1, **options):
        """An operator that keeps its first input's type. `operands` gives the others."""
        span = self.span(4)
        inputs = [self.data(shape, span), *operands()]
        self.add(inputs, [self.result(span) for _ in range(count)], table, **options)

    def write(self, folder, flatc="flatc"):
        codes = []

        def encode(name, custom_options=None, **operator):
            codes.append({"code": name, "version": 1 + (name == "BROADCAST_TO")})
            if custom_options:
                codes[-1] = {"code": "CUSTOM", "custom_code": name}
                (path := folder / "options.json").write_text(json.dumps(custom_options))
                subprocess.run([flatc, "--binary", "--flexbuffers", "-o", folder, path], check=True)
                operator["custom_options"] = list(path.with_suffix(".bin").read_bytes())
            return operator | {"opcode_index": len(codes) - 1}

        graphs = [
            graph | {"operators": [encode(**operator) for operator in graph["operators"]]}
            for graph in (self.get_graph(), *self.subgraphs)
        ]
        model = dict(version=3, operator_codes=codes, subgraphs=graphs, buffers=self.buffers)
        (folder / "case.json").write_text(json.dumps(model))
        subprocess.run([flatc, "--binary", "-o", folder, SCHEMA, folder / "case.json"], check=True)
        return folder / "case.tflite"


def builds(names):
    def register(function):
        BUILDERS.update(dict.fromkeys(names.split(), function))
        return function

    return register


@builds("""ABS CEIL ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU LOG LOGICAL_NOT LOGISTIC NEG RELU RELU6
    RELU_0_TO_1 RELU_N1_TO_1 ROUND RSQRT SQRT SQUARE TANH SIN COS SIGN ZEROS_LIKE""")
def unary(c):
    span = c.span(c.choice([0.5, 4, 12]))
    if c.type == "i16" and c.flip():
        span = [2.0 ** -c.randint(10, 13)], 0
    least = span[1] if span else 0.1 if c.type == "f32" else 1
    above_zero = c.name in ("RSQRT", "SQRT") or (c.name == "LOG" and not span)
    x = c.data([3 * c.bulk, 300], span, values=(lambda v: max(v, least)) if above_zero else None)
    result = {"LOGISTIC": c.fixed(1 / 256, -128), "TANH": c.fixed(1 / 128, 0)}.get(
        c.name, c.span(4)
    )
    options = {
        "GELU": {"table": "Gelu", "approximate": c.flip()},
        "LEAKY_RELU": {"table": "LeakyRelu", "alpha": c.uniform(-0.5, 1.5)},
    }
    c.add([x], [c.result(result)], **options.get(c.name, {}))


COMPARISONS = "EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL"


@builds(
    COMPARISONS
    + """ ADD SUB MUL DIV FLOOR_DIV FLOOR_MOD MAXIMUM MINIMUM PRELU LOGICAL_AND
    LOGICAL_OR SQUARED_DIFFERENCE POW"""
)
def binary(c):
    shape = c.shape()
    other = [c.choice([size, size, 1]) for size in shape[c.randint(0, len(shape)) :]]
    spans = [c.span(4), c.span(4), c.span(20 if c.name == "SQUARED_DIFFERENCE" else 6)]
    options = {}
    if c.name in ("ADD", "SUB", "MUL", "DIV"):
        options = {"table": c.name.title(), "activation": c.activation()}
    if c.name in ("ADD", "SUB") and c.type == "i16" and c.flip():
        spans = [([2.0**-12], 0), ([2.0 ** -c.randint(12, 15)], 0), ([2.0**-12], 0)]
        options["power_of_two"] = c.flip()
        other = shape
    if c.name == "DIV" and spans[0]:
        # With a smaller ratio, the reference shifts small quotients by more than 31 bits.
        spans[2] = [spans[0][0][0] / spans[1][0][0] / c.near(300)], spans[2][1]
    if c.name in ("MAXIMUM", "MINIMUM"):
        spans = spans[:1] * 3
    zero = spans[1][1] if spans[1] else 0
    divides = c.name in ("DIV", "FLOOR_DIV", "FLOOR_MOD")
    inputs = [
        c.data(shape, spans[0], values=abs if (c.name, c.type) == ("POW", "f32") else None),
        c.data(other, spans[1], values=lambda v: v + (divides and v == zero), constant=c.flip()),
    ]
    result = c.result(type="bool") if c.name in COMPARISONS.split() else c.result(spans[2])
    c.add(inputs, [result], **options)


@builds("ADD_N ATAN2")
def of_one_shape(c):
    shape, span = c.shape(), c.span(4)
    c.add([c.data(shape, span) for _ in range(2 + (c.name == "ADD_N"))], [c.result(span)])


@builds("SELECT SELECT_V2")
def select(c):
    shape, span = c.shape(), c.span(4)
    picked = c.choice([shape, shape[:1] if c.name == "SELECT" else shape[-1:]])
    c.add([c.data(picked, type="bool"), c.data(shape, span), c.data(shape, span)], [c.result(span)])


@builds("CAST")
def cast(c):
    to = c.choice([type for type in TYPES if type != c.type])
    is_unsigned = to == "u8" and c.type == "f32"
    c.add([c.data(c.shape(), values=abs if is_unsigned else None)], [c.result(type=to)])


@builds("QUANTIZE")
def quantize(c):
    to = c.choice(["i8", "i16"] if c.type == "i16" else ["i8", "u8"] + ["i16"] * (c.type != "u8"))
    c.add([c.data(c.shape(), c.span(4))], [c.result(c.span(4, to), to)])


@builds("DEQUANTIZE")
def dequantize(c):
    c.add([c.data(c.shape(), c.span(4))], [c.result(type="f32")])


@builds("FAKE_QUANT")
def fake_quant(c):
    c.copy(c.shape(), table="FakeQuant", min=-c.near(2), max=c.near(2), num_bits=c.randint(2, 8))


def weighted(c, image, shape, axis=0, has_bias=True):
    """The input, weights, bias and result of a convolution or a dense layer."""
    channels, span = shape[axis], c.span(4)
    x = c.data(image, span)
    type = "i8" if c.is_hybrid or c.type == "i16" else c.type
    count = channels if type == "i8" and (c.flip() or (c.is_hybrid and axis)) else 1
    scales = [c.near(0.004) for _ in range(count)]
    quantization = (scales, c.randint(100, 150) * (type == "u8")) if type in QUANTIZED else None
    at_least = (lambda v: max(v, -127)) if type == "i8" else None
    weights = c.data(shape, quantization, type, at_least, constant=True, axis=axis)
    bias = -1
    if has_bias:
        bias_type = {"f32": "f32", "i16": "i64"}.get(c.type, "i32")
        bias_span = span and ([span[0][0] * scale for scale in scales], 0)
        bias = c.data([channels], bias_span, bias_type, constant=True)
    return x, weights, bias, c.result(c.span(2 * math.sqrt(math.prod(shape) / channels)))


def window(c):
    padding = c.choice(["SAME", "VALID"])
    return {"padding": padding, "stride_h": c.randint(1, 3), "stride_w": c.randint(1, 3)}


@builds("CONV_2D DEPTHWISE_CONV_2D")
def convolution(c):
    image, taps = c.image(), [c.randint(1, 3), c.randint(1, 3)]
    options = window(c) | {"dilation_h": c.randint(1, 2), "dilation_w": c.randint(1, 2)}
    if c.name == "CONV_2D":
        *inputs, result = weighted(c, image, [c.randint(2, 40), *taps, image[3]])
        options["table"] = "Conv2D"
    else:
        options |= {"table": "DepthwiseConv2D", "depth_multiplier": c.choice([1, 1, 2])}
        *inputs, result = weighted(c, image, [1, *taps, image[3] * options["depth_multiplier"]], 3)
    c.add(inputs, [result], activation=c.activation(), **options)


@builds("CONV_3D")
def volume_convolution(c):
    volume, taps = [2, c.randint(5, 7), *c.image()[1:]], [c.randint(1, 3) for _ in range(3)]
    options = window(c) | {"stride_d": c.randint(1, 3), "dilation_d": c.randint(1, 2)}
    weights = c.data([*taps, volume[4], 5], constant=True)
    inputs = [c.data(volume), weights, c.data([5], constant=True)]
    c.add(inputs, [c.result()], "Conv3D", activation=c.activation(), **options)


@builds("DENSIFY")
def densify(c):
    """Some blocks of 2x4 in a matrix of 6x12."""
    rows = [sorted(c.sample(range(3), count)) for count in (2, 0, 1)]
    span = c.span(4)
    stored = c.data([3 * 2 * 4], span, constant=True)
    kind = c.choice(["Ints", "Shorts", "Octets"])
    listed = {"format": "SPARSE_CSR", "segments_type": kind, "indices_type": kind}
    listed |= {"segments": {"values": [0, 2, 2, 3]}, "indices": {"values": rows[0] + rows[2]}}
    levels = [{"dense_size": 3}, listed, {"dense_size": 2}, {"dense_size": 4}]
    sparsity = {"traversal_order": [0, 1, 2, 3], "block_map": [0, 1], "levels": levels}
    c.tensors[stored] |= {"shape": [6, 12], "sparsity": sparsity}
    c.add([stored], [dense := c.result(span)])
    c.add([dense, c.data([1, 12], span)], [c.result(span)], "Concatenation", "CONCATENATION")


@builds("TRANSPOSE_CONV")
def transpose_convolution(c):
    image, taps, options = c.image(), [c.randint(1, 5), c.randint(1, 5)], window(c)
    strides, channels = [options["stride_h"], options["stride_w"]], c.randint(2, 20)
    sizes = [
        (size - 1) * stride + (1 if options["padding"] == "SAME" else tap) + c.randrange(stride)
        for size, tap, stride in zip(image[1:3], taps, strides, strict=True)
    ]
    x, weights, bias, result = weighted(c, image, [channels, *taps, image[3]], has_bias=c.flip())
    inputs = [c.ints([image[0], *sizes, channels]), weights, x] + [bias] * (bias >= 0)
    c.add(inputs, [result], "TransposeConv", activation=c.activation(), **options)


@builds("FULLY_CONNECTED")
def fully_connected(c):
    shape = c.shape(c.randint(2, 3))
    *inputs, result = weighted(c, shape, [c.randint(2, 70), shape[-1]], has_bias=c.flip())
    options = {"keep_num_dims": c.flip(), "asymmetric_inputs": c.flip()}
    c.add(inputs, [result], "FullyConnected", activation=c.activation(), **options)


@builds("BATCH_MATMUL")
def batch_matmul(c):
    rows, depth, columns = (c.randint(2, 40) for _ in range(3))
    rows *= c.bulk
    # With two batch axes, the reference's hybrid kernel reads other rows' scales.
    batch = [c.randint(2, 3) for _ in range(c.randint(0, 1 if c.is_hybrid else 2))]
    flags = {"transpose_lhs": c.flip(), "transpose_rhs": c.flip(), "asymmetric_inputs": c.flip()}
    lhs = batch + [rows, depth][:: -1 if flags["transpose_lhs"] else 1]
    rhs = [c.choice([size, 1]) for size in batch[c.randint(0, len(batch)) :]]
    rhs += [depth, columns][:: -1 if flags["transpose_rhs"] else 1]
    span, type = (([c.near(0.01)], 0), "i8") if c.is_hybrid else (c.span(1), None)
    inputs = [c.data(lhs, c.span(4)), c.data(rhs, span, type, constant=c.flip())]
    c.add(inputs, [c.result(c.span(4 * math.sqrt(depth)))], "BatchMatMul", **flags)


@builds("AVERAGE_POOL_2D MAX_POOL_2D")
def pool(c):
    taps = {"window_h": c.randint(1, 4), "window_w": c.randint(1, 4)}
    c.copy(c.image(), table="Pool2D", activation=c.activation(), **taps, **window(c))


@builds("MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL")
def reduce(c):
    shape, span = c.shape(), c.span(4)
    axes = [c.randrange(-len(shape), len(shape)) for _ in range(c.randint(1, 2))]
    result = {"MEAN": c.span(2), "SUM": c.span(20)}.get(c.name, span)
    if (c.name, c.type) == ("SUM", "i16") and c.seed % 2 == 0:
        result = span
    c.add([c.data(shape, span), c.ints(axes)], [c.result(result)], "Reducer", keep_dims=c.flip())


@builds("REDUCE_PROD")
def product(c):
    shape, axes = ([3], [0]) if c.type == "i32" else ([2, 7, 2], [-1, 0])
    c.copy(shape, lambda: [c.ints(axes)], "Reducer", keep_dims=c.flip())


@builds("CUMSUM")
def running_sum(c):
    shape, flags = c.shape(), {"exclusive": c.flip(), "reverse": c.flip()}
    c.copy(shape, lambda: [c.ints([c.randrange(-len(shape), len(shape))], [])], "Cumsum", **flags)


@builds("LOCAL_RESPONSE_NORMALIZATION")
def local_response(c):
    options = dict(radius=c.randint(1, 3), bias=c.near(1), alpha=c.near(0.2), beta=c.near(0.6))
    c.copy(c.image(), table="LocalResponseNormalization", **options)


@builds("UNSORTED_SEGMENT_PROD")
def segment_product(c):
    c.copy([3], lambda: [c.ints([0, 2, 0]), c.ints([3], [])])


@builds("ARG_MAX ARG_MIN")
def arg_reduce(c):
    shape, wide = c.shape(), c.flip()
    inputs = [c.data(shape, c.span(4)), c.ints([c.randrange(-len(shape), len(shape))])]
    result = c.result(type="i64" if wide else "i32")
    c.add(inputs, [result], "Arg" + c.name[4:].title(), type="INT64" if wide else "INT32")


@builds("SOFTMAX LOG_SOFTMAX L2_NORMALIZATION")
def normalize(c):
    x = c.data([20, c.randint(1, 100)], c.span(c.choice([0.5, 4, 30])))
    if c.name == "LOG_SOFTMAX":
        c.add([x], [c.result(c.fixed(1 / 16, 127))])
    elif c.name == "L2_NORMALIZATION":
        c.add([x], [c.result(c.fixed(1 / 128, 0))], "L2Norm")
    elif c.type == "i8" and c.flip():
        c.add([x], [c.result(([2.0**-16], -32768), "i16")], "Softmax", beta=c.near(1))
    else:
        c.add([x], [c.result(c.fixed(1 / 256, -128))], "Softmax", beta=c.near(1))


@builds("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def resize(c):
    mode, size = c.randrange(3), [c.randint(1, 40), c.randint(1, 40)]
    options = {"align_corners": mode == 1, "half_pixel": mode == 2}
    c.copy(c.image(), lambda: [c.ints(size)], c.name.title().replace("_", ""), **options)


@builds("SPACE_TO_DEPTH DEPTH_TO_SPACE")
def depth_move(c):
    (n, h, w, d), side = c.shape(4), c.randint(1, 3)
    shape = [n, h * side, w * side, d] if c.name == "SPACE_TO_DEPTH" else [n, h, w, d * side**2]
    c.copy(shape, table=c.name.title().replace("_", ""), block=side)


def pad_to_blocks(c, shape, block):
    margins = []
    for size, side in zip(shape[1:-1], block, strict=True):
        before = c.randint(0 if margins else 1, 3)
        margins += [before, -(size + before) % side + side * c.randint(0, 1)]
    return margins


@builds("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND")
def batch_move(c):
    shape = c.image()[c.randint(0, 1) :]
    block = [c.randint(1, 3) for _ in shape[2:]]
    if c.name == "SPACE_TO_BATCH_ND":
        margins = pad_to_blocks(c, shape, block)
    else:
        shape[0] *= math.prod(block)
        margins = [c.randint(0, 2) for _ in block * 2]
    c.copy(shape, lambda: [c.ints(block), c.ints(margins, [len(block), 2])])


@builds("STRIDED_SLICE")
def strided_slice(c):
    shape = [size + 2 for size in c.shape()]
    begin, end, steps = [], [], []
    masks = dict.fromkeys(["begin_mask", "end_mask", "shrink_mask", "new_axis_mask"], 0)
    masks["ellipsis_mask"] = int(c.flip())
    count = c.randint(1, len(shape))
    sizes = [1, *shape[len(shape) - count + 1 :]] if masks["ellipsis_mask"] else shape[:count]
    for i, size in enumerate(sizes):
        step, ends = c.choice([1, 1, 2, 3, -1, -2]), sorted(c.sample(range(size + 2), 2))
        first, last = [min(ends[0], size - 2), ends[1]][:: 1 if step > 0 else -1]
        kind = c.choice(["begin_mask", "end_mask", "shrink_mask", None]) if size > 1 else None
        if kind == "shrink_mask":
            first, step = c.randrange(size), 1
        if kind:
            masks[kind] |= 1 << i
        begin.append(first - size if c.flip() and first < size else first)
        end.append(last)
        steps.append(step)
    if len(shape) < 4 and c.flip():
        masks["new_axis_mask"] = 1 << len(begin)
        begin, end, steps = [*begin, 0], [*end, 0], [*steps, 1]
    c.copy(shape, lambda: map(c.ints, [begin, end, steps]), "StridedSlice", **masks)


@builds("SLICE")
def slice_(c):
    shape = c.shape()
    begin = [c.randrange(size) for size in shape]
    sizes = [c.choice([-1, c.randint(1, size - at)]) for size, at in zip(shape, begin, strict=True)]
    c.copy(shape, lambda: map(c.ints, [begin, sizes]))


@builds("SPLIT SPLIT_V")
def split(c):
    shape, count = c.shape(), c.randint(1, 4)
    axis = c.randrange(-len(shape), len(shape))
    sizes = [c.randint(1, 6) for _ in range(count)] if c.name == "SPLIT_V" else [3] * count
    shape[axis] = sum(sizes)
    if c.name == "SPLIT":
        c.copy(shape, lambda: [c.ints([axis], [])], "Split", count, parts=count)
        c.operators[0]["inputs"].reverse()
    else:
        sizes[c.randrange(count)] *= c.choice([1, 0])
        sizes = [size or -1 for size in sizes]
        c.copy(shape, lambda: [c.ints(sizes), c.ints([axis], [])], "SplitV", count, parts=count)


@builds("GATHER")
def gather(c):
    shape = c.shape()
    axis = c.randrange(len(shape))

    def indices():
        return [c.data([2, 3], type="i32", values=lambda v: v % shape[axis])]

    c.copy(shape, indices, "Gather", axis=axis)


@builds("GATHER_ND")
def gather_nd(c):
    shape = c.shape()
    depth, outer = c.randint(1, len(shape)), c.shape(2)[: c.randint(0, 2)]
    values = [c.randrange(size) for _ in range(math.prod(outer)) for size in shape[:depth]]
    type = c.choice(["i32", "i64"])
    c.copy(shape, lambda: [c.data([*outer, depth], None, type, values, constant=c.flip())])


@builds("SCATTER_ND")
def scatter_nd(c):
    span, shape = c.span(4), [3, 4, c.randint(2, 9)]
    places = c.data([9, 2], type="i32", values=lambda v: v % 3, constant=c.flip())
    c.add([places, c.data([9, shape[2]], span), c.ints(shape)], [c.result(span)])


@builds("ONE_HOT")
def one_hot(c):
    span, places = c.span(4), c.data([3, 5], type="i32", values=lambda v: v % 6 - 1)
    values = [c.data([], span, constant=True) for _ in range(2)]
    c.add([places, c.ints([4], []), *values], [c.result(span)], "OneHot", axis=c.randint(-1, 2))


@builds("EMBEDDING_LOOKUP")
def embedding(c):
    span, rows = c.span(4), c.data([4], type="i32", values=lambda v: v % 6)
    if c.is_hybrid:
        table = c.data([6, 9], ([c.near(0.1) for _ in range(6)], 0), "i8", constant=True)
    else:
        table = c.data([6, 9], span, constant=True)
    c.add([rows, table], [c.result(span)])


@builds("BROADCAST_ARGS")
def broadcast_shapes(c):
    c.add([c.data([3], values=[2, 1, 5]), c.data([2], values=[7, 1])], [c.result()])


@builds("PAD PADV2 MIRROR_PAD")
def pad(c):
    shape, repeats = c.shape(), c.flip()
    cells = [c.randint(0, min(size - 1 + repeats, 3)) for size in shape for _ in range(2)]
    cells[-1] = max(cells[-1], 1)
    options = {"table": "MirrorPad", "repeats_edge": repeats} if c.name == "MIRROR_PAD" else {}
    span = c.span(4)
    inputs = [c.data(shape, span), c.ints(cells, [len(shape), 2])]
    if c.name == "PADV2":
        inputs.append(c.data([], span, constant=True))
    c.add(inputs, [c.result(span)], **options)


@builds("TRANSPOSE TILE RESHAPE EXPAND_DIMS BROADCAST_TO")
def rearrange(c):
    shape = c.shape(c.randint(1, 5))
    operand = {
        "TRANSPOSE": c.sample(range(len(shape)), len(shape)),
        "TILE": [c.randint(1, 3) for _ in shape[1:]] + [c.randint(2, 3)],
        "RESHAPE": [shape[-1], -1],
        "EXPAND_DIMS": [c.randint(-len(shape), len(shape))],
        "BROADCAST_TO": [2] + [3 if size == 1 else size for size in shape],
    }[c.name]
    c.copy(shape, lambda: [c.ints(operand)])


@builds("REVERSE_V2")
def reverse(c):
    shape = c.shape()
    c.copy(shape, lambda: [c.ints([c.randrange(len(shape))])])


@builds("SQUEEZE")
def squeeze(c):
    c.copy([1, *c.shape(3)], table="Squeeze", axes=c.choice([[], [0], [-4]]))


@builds("CONCATENATION PACK")
def join(c):
    shape, span, count = c.shape(), c.span(4), c.randint(2, 4)
    options = {"count": count} if c.name == "PACK" else {}
    axis = c.randrange(-len(shape), len(shape))
    inputs = [c.data(shape, span) for _ in range(count)]
    c.add(inputs, [c.result(span)], c.name.title(), axis=axis, **options)


@builds("UNPACK")
def unpack(c):
    shape = c.shape(3)
    axis = c.randrange(2)
    span = c.span(4)
    results = [c.result(span) for _ in range(shape[axis])]
    c.add([c.data(shape, span)], results, "Unpack", count=shape[axis], axis=axis)


@builds("SHAPE")
def shape_of(c):
    c.add([c.data(c.shape(), c.span(4))], [c.result(type="i32")], "Shape", type="INT32")


@builds("FILL")
def fill(c):
    span = c.span(4)
    c.add([c.ints(c.shape()), c.data([], span)], [c.result(span)])


@builds("RANGE")
def count_up(c):
    start, step = c.randint(-9, 9), c.choice([1, 3, -2])
    bounds = [start, start + step * c.randint(1, 9) + c.randint(0, 1), step]
    c.add(
        [
            c.data([], values=[bound * {"i32": 1, "f32": 0.75}.get(c.type, 0)], constant=True)
            for bound in bounds
        ],
        [c.result()],
    )


def get_forms(name):
    return FORMS if name in WEIGHTED | RECURRENT | {"EMBEDDING_LOOKUP"} else FORMS[:-1]
