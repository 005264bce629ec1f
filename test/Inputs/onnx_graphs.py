"""Seeded random float ONNX graphs, over signals, images and volumes."""

import math
import random

import numpy as np
import onnx
from onnx import helper, numpy_helper

OPSET = 21
LAYERS = []


class Network(random.Random):
    """A chain of layers on `[batch, channels, ...]`. `x` is its last tensor."""

    def __init__(self, seed):
        super().__init__(seed)
        self.values = np.random.default_rng(seed)
        self.nodes, self.constants = [], []
        rank = self.choice([1, 2, 2, 2, 3])
        sizes = [self.randint(4, {1: 40, 2: 14, 3: 6}[rank]) for _ in range(rank)]
        self.shape = self.input_shape = [self.randint(1, 2), self.randint(1, 8), *sizes]
        self.x = "x"
        layers = [self.choice([convolve, dense]), *self.choices(LAYERS, k=self.randint(2, 7))]
        self.shuffle(layers)
        for layer in layers:
            self.x = layer(self)
            (output,) = self.finish().graph.output
            self.shape = [each.dim_value for each in output.type.tensor_type.shape.dim]

    @property
    def sizes(self):
        return self.shape[2:]

    def flip(self):
        return self.random() < 0.5

    def constant(self, values):
        array = np.asarray(values)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape, terms=1):
        return self.constant(self.values.normal(0, 1 / math.sqrt(terms), shape))

    def op(self, kind, *inputs, **attributes):
        name = f"{kind}{len(self.nodes)}"
        inputs = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, inputs, [name + "_y"], name, **attributes))
        return name + "_y"

    def draw_input(self):
        return self.values.normal(0.3, 1, self.input_shape).astype(np.float32)

    def finish(self):
        edges = [
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
            for name, shape in (("x", self.input_shape), (self.x, None))
        ]
        graph = helper.make_graph(self.nodes, "random", *edges, self.constants)
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        return onnx.shape_inference.infer_shapes(model, strict_mode=True, data_prop=True)


def layer(weight):
    def register(function):
        LAYERS.extend([function] * weight)
        return function

    return register


def pick_window(n, is_dilated):
    taps = [n.randint(1, min(3, size)) for size in n.sizes]
    steps = [1 + (is_dilated and size > 2 * tap) for size, tap in zip(n.sizes, taps, strict=True)]
    strides = [n.randint(1, 1 + (size > 3)) for size in n.sizes]
    pads = [n.randint(0, tap // 2) for tap in taps * 2]
    return dict(kernel_shape=taps, dilations=steps, strides=strides, pads=pads)


def pick_groups(n):
    channels = n.shape[1]
    return n.choice([1, 1, channels, 2 - channels % 2])


@layer(6)
def convolve(n):
    window, groups = pick_window(n, n.flip()), pick_groups(n)
    shape = [groups * n.randint(1, max(1, 16 // groups)), n.shape[1] // groups]
    shape += window["kernel_shape"]
    operands = [n.weights(*shape, terms=math.prod(shape[1:]))] + [n.weights(shape[0])] * n.flip()
    return n.op("Conv", n.x, *operands, group=groups, **window)


@layer(2)
def spread(n):
    groups, taps = pick_groups(n), [n.randint(2, 4) for _ in n.sizes]
    strides = [n.randint(1, 1 + (math.prod(n.sizes) < 200)) for _ in n.sizes]
    shape = [n.shape[1], n.randint(1, max(1, 8 // groups)), *taps]
    operands = [n.weights(*shape, terms=shape[0])] + [n.weights(shape[1] * groups)] * n.flip()
    pads = [n.randint(0, (tap - 1) // 2) for tap in taps * 2]
    return n.op("ConvTranspose", n.x, *operands, group=groups, strides=strides, pads=pads)


@layer(3)
def pool(n):
    if n.flip():
        return n.op("MaxPool", n.x, **pick_window(n, n.random() < 0.3))
    window = pick_window(n, False)
    del window["dilations"]
    return n.op("AveragePool", n.x, count_include_pad=n.flip(), **window)


@layer(2)
def resize(n):
    grows = math.prod(n.sizes) < 200
    scales = [n.choice([2.0, 1.5] if grows or size < 4 else [0.5, 0.7]) for size in n.sizes]
    mode = n.choice(["nearest", "linear"] + ["cubic"] * (len(n.sizes) == 2))
    at = n.choice(["half_pixel", "asymmetric", "align_corners"])
    return n.op("Resize", n.x, "", [1, 1, *scales], mode=mode, coordinate_transformation_mode=at)


@layer(5)
def activate(n):
    names = "Relu Relu LeakyRelu Sigmoid Tanh HardSwish HardSigmoid Gelu Elu Selu Softsign Clip"
    kind = n.choice(names.split())
    return n.op(kind, n.x, *[0.0, 6.0] * (kind == "Clip"))


@layer(3)
def join(n):
    channels, ones = n.shape[1], [1] * len(n.sizes)
    branch = n.op("Conv", n.x, n.weights(channels, channels, *ones, terms=channels))
    kind = n.choice(["Add", "Add", "Sub", "Mul", "Concat", "Where"])
    if kind == "Where":
        return n.op(kind, n.values.random(n.sizes) < 0.5, n.x, branch)
    return n.op(kind, n.x, branch, **{"axis": 1} if kind == "Concat" else {})


@layer(1)
def excite(n):
    return n.op("Mul", n.x, n.op("Sigmoid", n.op("GlobalAveragePool", n.x)))


@layer(2)
def normalize(n):
    channels, last = n.shape[1], n.shape[-1]
    kind = n.choice(["Batch", "Instance", "Layer", "Lp"])
    # The deviation of a few values can be near zero, and magnify the last bits.
    if kind == "Batch" or (kind != "Lp" and last < 6):
        variances = n.values.uniform(0.5, 2, channels)
        return n.op("BatchNormalization", n.x, *(n.weights(channels) for _ in range(3)), variances)
    size = {"Instance": channels, "Layer": last, "Lp": 0}[kind]
    return n.op(kind + "Normalization", n.x, *(n.weights(size) for _ in range(2) if size))


@layer(2)
def dense(n):
    size = n.randint(2, 14)
    product = n.op("MatMul", n.x, n.weights(n.shape[-1], size, terms=n.shape[-1]))
    return n.op("Add", product, n.weights(size)) if n.flip() else product


@layer(1)
def attend(n):
    rows = n.op("Reshape", n.x, [*n.shape[:2], -1])
    if n.flip():
        scores = n.op("Einsum", rows, rows, equation="bid,bjd->bij")
    else:
        scores = n.op("MatMul", rows, n.op("Transpose", rows, perm=[0, 2, 1]))
    weights = n.op("Softmax", n.op("Mul", scores, 1 / math.prod(n.sizes)))
    return n.op("Reshape", n.op("MatMul", weights, rows), n.shape)


@layer(1)
def classify(n):
    rows, size = n.op("Flatten", n.op("GlobalAveragePool", n.x)), 2 ** len(n.sizes) * 3
    scores = n.op("Gemm", rows, n.weights(size, n.shape[1]), n.weights(size), transB=1)
    return n.op("Reshape", scores, [0, 3, *[2] * len(n.sizes)])


@layer(3)
def move(n):
    rank, last = len(n.shape), n.shape[-1]
    kind = n.choice(["Pad", "Slice", "Transpose", "GatherElements", "ScatterND", "CumSum"])
    if kind == "Pad":
        return n.op(kind, n.x, [1, 2], "", [-1], mode=n.choice(["constant", "edge"]))
    if kind == "Slice":
        return n.op(kind, n.x, [last // 3], [last], [-1])
    if kind == "Transpose":
        return n.op(kind, n.x, perm=[0, *n.sample(range(1, rank), rank - 1)])
    if kind == "GatherElements":
        return n.op(kind, n.x, n.values.integers(-last, last, n.shape), axis=-1)
    if kind == "ScatterND":
        return n.op(kind, n.x, [[0, n.randrange(n.shape[1])]], n.weights(1, *n.sizes))
    return n.op(kind, n.x, n.randrange(1, rank))


@layer(1)
def reduce(n):
    kind = "Reduce" + n.choice(["Mean", "Max", "Sum", "L2", "LogSumExp"])
    return n.op("Sub", n.x, n.op(kind, n.x, [n.randrange(1, len(n.shape))]))
