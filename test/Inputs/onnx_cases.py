"""A small model for each ONNX op, and for each rule of ONNX Runtime's that is easy to miss."""

import random
import subprocess

from arrays import pack_nibbles
from graphs import INF, NAN, Body, Graph, Tensor, constant, fixed, floats, given, op, quote, some

ELEMENTS = {"f32": 1, "ui8": 2, "i8": 3, "ui16": 4, "i16": 5, "i32": 6, "i64": 7, "i1": 9}
NARROW = {"f16": 10, "ui4": 21, "i4": 22}
FLOAT, INT64 = ELEMENTS["f32"], ELEMENTS["i64"]
CASES = {}


def describe_tensor(array):
    dims = "".join(f"dims: {size} " for size in array.shape)
    data = pack_nibbles(array.data) if array.type.endswith("i4") else array.data
    return f"{dims}data_type: {(ELEMENTS | NARROW)[array.type]} raw_data: {quote(data)}"


def describe_attribute(name, value, graph, node):
    if isinstance(value, Tensor):
        body = f"type: TENSOR t {{ {describe_tensor(value.draw(None))} }}"
    elif isinstance(value, Body):
        body = f"type: GRAPH g {describe_graph(*graph.open(value, node + name, sees_outside=True))}"
    elif isinstance(value, list):
        kind = {str: "strings", float: "floats", int: "ints"}[[*value, 0][0].__class__]
        body = f"type: {kind.upper()} {kind}: {value}"
    elif isinstance(value, str):
        body = f'type: STRING s: "{value}"'
    else:
        body = f"type: FLOAT f: {value}" if isinstance(value, float) else f"type: INT i: {value}"
    return f'attribute {{ name: "{name}" {body} }}'


def describe_graph(graph, outputs):
    lines = []
    for name, array in graph.inputs.items():
        dims = "".join(
            f'dim {{ dim_param: "n{size}" }}'
            if axis in graph.open_axes[name]
            else f"dim {{ dim_value: {size} }}"
            for axis, size in enumerate(array.shape)
        )
        type = f"tensor_type {{ elem_type: {(ELEMENTS | NARROW)[array.type]} shape {{ {dims} }} }}"
        lines.append(f'input {{ name: "{name}" type {{ {type} }} }}')
    for name, array in graph.constants.items():
        lines.append(f'initializer {{ name: "{name}" {describe_tensor(array)} }}')
    for name, node, operands in graph.nodes:
        domain, _, kind = node.name.rpartition(".")
        results = [f"{name}_{index}" for index in range(node.count)]
        lines.append(f'node {{ op_type: "{kind}" domain: "{domain}"')
        lines.append(f"input: {operands} output: {results}")
        lines += [describe_attribute(*entry, graph, name) for entry in node.attributes.items()]
        lines.append("}")
    lines += [f'output {{ name: "{name}" }}' for name in outputs]
    return f'{{ name: "{graph.prefix}"\n' + "\n".join(lines) + "}"


def encode(tools, message, text):
    command = [*tools.protoc_onnx, f"--encode=onnx.{message}Proto"]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


class Case:
    """If `is_exact`, floats must be ONNX Runtime's to the bit. If `refusal` is given, ONNX Runtime
    runs the model and we say `unsupported`."""

    def __init__(self, name, roots, opsets, is_exact, refusal):
        self.name, self.opsets, self.is_exact, self.refusal = name, opsets, is_exact, refusal
        self.graph = Graph(random.Random(name), "i64", "_")
        self.outputs = [self.graph.add(result) for root in roots for result in root]
        self.inputs = list(self.graph.inputs.values())
        self.operators = {node.name for _, node, _ in self.graph.nodes}
        self.flags = []
        # Gives further fields of the model.
        self.more = lambda tools: b""
        self.text = describe_graph(self.graph, self.outputs)

    def cut(self, name, node):
        return Case(name, [node], self.opsets, False, False)

    def write(self, folder, tools):
        text = "".join(f"opset_import {{ version: {version} }} " for version in self.opsets)
        text += 'opset_import { domain: "com.microsoft" version: 1 } ir_version: 10\n'
        encoded = encode(tools, "Model", f"{text} graph {self.text}")
        (folder / "case.onnx").write_bytes(encoded + self.more(tools))
        return folder / "case.onnx"


def case(*roots, why="", opset=21, is_exact=False, refusal=False):
    """The outputs are the results of all the `roots`, and the first names the case."""
    name = f"{roots[0].name} {why}".strip()
    assert name not in CASES, name
    opsets = opset if isinstance(opset, list) else [opset]
    CASES[name] = Case(name, roots, opsets, is_exact, refusal)
    return CASES[name]


def ms(name, *operands, **attributes):
    return op("com.microsoft." + name, *operands, **attributes)


def codes(type, *shape, scale, zero, **options):
    return some(type, *shape, **options), scale, constant(type, zero)


def weights(type, *shape, scale, zero):
    # Small, so that no kernel of ONNX Runtime saturates a pair of products.
    limits = (-60, 60) if type == "i8" else (100, 160)
    return fixed(some(type, *shape, within=limits)), scale, constant(type, zero)


EDGES = given("f32", [0.0, -0.0, 0.25, -0.25, 0.5, -0.5, 1.5, -2.5, 3e9, INF, -INF, NAN])
IMAGE = floats(1, 2, 7, 6)
CUBE = floats(2, 3, 4)
INTEGERS = given("i32", [7, -7, 7, -7, 0, 2**31 - 1, -(2**31)])
DIVISORS = given("i32", [2, 2, -2, -2, 5, 3, 7])
WIDE = given("i64", [2**62 + 1, -(2**62) - 3, -(2**63), 5])
NOTHING = constant("i64", [])
SIDES = ("UPPER", "LOWER")

# Elementwise ops.
for name in "Abs Ceil Floor Neg Reciprocal Relu Round Sign Sqrt Identity IsNaN".split():
    case(op(name, EDGES), is_exact=True)
for name in "Elu Erf Exp Gelu HardSigmoid HardSwish LeakyRelu Mish Sigmoid Softplus Tanh".split():
    case(op(name, CUBE))
for name in "Atan Celu Cosh Selu Shrink Sinh Softsign Tan ThresholdedRelu".split():
    case(op(name, CUBE), op(name, given("f32", [1e-6, -0.001])))
for name in ("Acos", "Asin"):
    inside = given("f32", [-1, -0.7, -1e-5, 0, 0.3, 0.45, 0.999, 1, 2])
    case(op(name, inside))
case(op("Atan", EDGES), why="edges")
case(op("Selu", CUBE, alpha=2.0, gamma=3.0), op("Shrink", CUBE, bias=0.5, lambd=1.5), why="given")
case(op("Selu", CUBE, beta=1.0), why="with an unknown attribute")
case(op("IsInf", EDGES), op("IsInf", EDGES, detect_negative=0))
for name in ("BitwiseAnd", "BitwiseOr", "BitwiseXor"):
    case(op(name, INTEGERS, DIVISORS), op(name, some("ui8", 9), some("ui8", 1)))
case(op("BitwiseNot", INTEGERS), op("BitwiseNot", some("ui8", 9)))
case(
    *(op("Mod", EDGES, y, fmod=1) for y in (0.3, -1e-30, 0.0, INF)), why="of floats", is_exact=True
)
THIRDS = op("Div", op("Cast", given("i64", [2**50 + 1, -7]), to=11), op("Cast", 3, to=11))
case(
    op("Cast", op("Floor", op("Concat", THIRDS, op("Neg", THIRDS), axis=0)), to=INT64),
    op("Cast", op("Sqrt", op("Transpose", op("Abs", op("Cast", floats(9, 17), to=11)))), to=FLOAT),
    op("Less", op("Gather", THIRDS, given("i64", [1, 0])), THIRDS),
    why="through double",
    is_exact=True,
)
case(op("Log", floats(9, within=(0.01, 50))))
case(op("Swish", CUBE, alpha=0.5), opset=24)
case(op("Gelu", CUBE, approximate="tanh"), why="tanh")
case(op("Elu", CUBE, alpha=2.0), op("HardSigmoid", CUBE, alpha=0.3, beta=0.1), why="attributes")
for name in ("Softplus", "Mish"):
    case(op(name, given("f32", [-20.0])), op(name, given("f32", [-60.0])), why="tail")
for name in "Add Sub Mul Div Max Min Sum Mean PRelu".split():
    case(op(name, CUBE, floats(3, 1)))
for name in "Equal Greater GreaterOrEqual Less LessOrEqual".split():
    case(op(name, some("i32", 4, 4, within=(0, 2)), some("i32", 4, within=(0, 2))))
for name in ("And", "Or", "Xor"):
    case(op(name, some("i1", 3, 4), some("i1", 4)))
case(op("Not", some("i1", 9)))
case(op("Where", some("i1", 3, 1), CUBE, floats(4)))
case(op("Dropout", CUBE, 0.5))
case(*(op("Cast", floats(8, within=(0, 99)), to=to) for to in ELEMENTS.values()))
case(op("CastLike", INTEGERS, CUBE), is_exact=True)
case(op("Clip", CUBE, -1.0, 2.0), op("Clip", INTEGERS, None, constant("i32", 3)))
case(op("Clip", EDGES, -1.0), op("Clip", EDGES, None, given("f32", 1.0)), why="open", is_exact=True)
case(op("Clip", EDGES), why="open, opset 10", opset=10, is_exact=True)
case(op("Div", INTEGERS, DIVISORS), op("Div", WIDE, given("i64", [-3])), why="integers")
case(op("Mod", INTEGERS, DIVISORS), op("Mod", INTEGERS, DIVISORS, fmod=1), op("Mod", WIDE, [7]))
for name in ("Div", "Mod"):
    case(op(name, INTEGERS, given("i32", [0])), why="by zero")
case(op("Pow", floats(12, within=(0.1, 9)), floats(12)), op("Pow", CUBE, 3.0))
case(
    op("Pow", given("f32", [2, 10, -3, 7, 0.25, 2]), given("f32", [15, 9, 5, 8, -1.5, 127])),
    *(op("Pow", EDGES, y) for y in (-1.0, 0.0, 0.5, 5.0, -4.0, INF, -INF)),
    op("Pow", given("f32", [-1, 1]), given("i64", [2**40 + 1, 3])),
    why="exact",
    is_exact=True,
)


def define_leak(tools):
    """A function whose attribute has a default. The schema at hand may be too old to spell that."""
    function = """name: "Leak" domain: "my" input: "x" output: "y" opset_import { version: 21 }
        node { op_type: "LeakyRelu" input: "x" output: "y"
               attribute { name: "alpha" ref_attr_name: "slope" type: FLOAT } }"""
    default = encode(tools, "Attribute", 'name: "slope" type: FLOAT f: 0.25')
    whole = encode(tools, "Function", function) + bytes([11 << 3 | 2, len(default)]) + default
    domain = encode(tools, "Model", 'opset_import { domain: "my" version: 1 }')
    return domain + bytes([25 << 3 | 2, 1, len(whole)]) + whole


case(op("my.Leak", CUBE), op("my.Leak", CUBE, slope=2.0), is_exact=True).more = define_leak

# Shapes and indexing.
case(op("Constant", value=given("f32", [1.5, 2])), op("Constant", value_ints=[3, 4]))
case(op("ConstantOfShape", [2, 3], value=given("i32", [7])))
case(op("Range", 10, 1, -4))
case(op("Shape", CUBE, start=-2), op("Size", CUBE))
case(op("Reshape", CUBE, [0, -1]), op("Flatten", CUBE, axis=2))
case(op("Squeeze", floats(1, 3, 1), [-1]), op("Unsqueeze", floats(3), [2, 0]))
case(op("Transpose", CUBE, perm=[1, 2, 0]), op("Expand", floats(3, 1), [2, 1, 2]))
case(*(op("DepthToSpace", floats(1, 8, 2, 3), blocksize=2, mode=m) for m in ("DCR", "CRD")))
case(op("SpaceToDepth", floats(1, 2, 4, 6), blocksize=2))
case(op("Concat", CUBE, floats(2, 1, 4), axis=-2))
case(op("Gather", CUBE, given("i64", [-1, 0, 2]), axis=1))
case(op("Gather", CUBE, given("i64", [3]), axis=1), why="outside")
case(op("Slice", CUBE, [1, -1], [9, 0], [0, 2], [1, -2]))
case(
    *(op("Slice", floats(5), [3], [end], [0], [-1]) for end in (2**31 - 1, 2**63 - 1, 99)),
    why="backwards to the largest integer",
)
case(op("Split", CUBE, [1, 3], axis=2, count=2), op("Split", floats(5), num_outputs=3, count=3))
case(op("Split", floats(5), [6, -1], count=2), why="negative")
case(op("Split", floats(5), num_outputs=4, count=4), why="too many parts")
case(op("Split", floats(5), count=2), why="uneven, opset 13", opset=13)
case(op("Tile", floats(2, 2), [2, 3]))
case(op("Tile", floats(2), [-1]), why="negative")
case(*(op("Pad", CUBE, [0, 1, 2, 1, 0, 1], mode=m) for m in ("edge", "reflect", "wrap")))
case(op("Pad", CUBE, [1, -1], 9.0, [1]), why="constant")
case(op("Trilu", CUBE, -1), op("Trilu", CUBE, upper=0))
case(
    op("NonZero", constant("i32", [1, 0, 0, 3, 4, 0], [2, 3])), op("NonZero", given("f32", [0, 2]))
)
case(op("EyeLike", floats(3, 4), k=1), op("EyeLike", floats(2, 2), dtype=INT64))
PLACES = some("i64", 2, 5, 3, within=(-3, 2))
case(op("GatherElements", CUBE, PLACES, axis=1), op("GatherElements", CUBE, fixed(PLACES), axis=-2))
case(op("GatherElements", CUBE, given("i64", [4], [1, 1, 1]), axis=2), why="outside")
TUPLES = some("i64", 2, 3, 2, within=(-2, 1))
case(op("GatherND", CUBE, TUPLES), op("GatherND", CUBE, TUPLES, batch_dims=1))
case(op("GatherND", CUBE, given("i64", [0, 3])), why="outside")
REDUCTIONS = ("add", "mul", "min", "max")
case(
    op("ScatterElements", CUBE, given("i64", [2, -3, 1, 0], [1, 2, 2]), floats(1, 2, 2), axis=1),
    *(
        op("ScatterElements", CUBE, PLACES, floats(2, 5, 3), axis=1, reduction=r)
        for r in REDUCTIONS
    ),
)
case(
    op("ScatterND", CUBE, constant("i64", [1, -1, 0, 2], [2, 2]), floats(2, 4)),
    op("ScatterND", CUBE, given("i64", [1], [1, 1]), floats(1, 3, 4)),
    *(op("ScatterND", CUBE, TUPLES, floats(2, 3, 4), reduction=r) for r in REDUCTIONS),
)
case(op("ScatterND", CUBE, given("i64", [2], [1, 1]), floats(1, 3, 4)), why="outside")
case(op("Scatter", floats(5), given("i64", [3, 0]), floats(2)), opset=9)
case(*(op("OneHot", given("i64", [0, -1, 7, 2], [2, 2]), 3, [0.5, 2.0], axis=a) for a in (-1, 1)))
case(
    op("ReverseSequence", CUBE, given("i64", [1, 2, 2])),
    op("ReverseSequence", CUBE, given("i64", [3, 2]), batch_axis=0, time_axis=1),
)
case(
    op("Slice", CUBE, starts=[1], ends=[9], axes=[2]),
    op("TopK", CUBE, k=2, count=2),
    op("Upsample", IMAGE, scales=[1.0, 1.0, 2.0, 1.5]),
    why="opset 7",
    opset=7,
)

# Reductions.
for kind in "L1 L2 LogSumExp Max Mean Min Prod Sum SumSquare".split():
    name = "Reduce" + kind
    case(
        op(name, CUBE, [0, -1], keepdims=0),
        op(name, CUBE, [1]),
        op(name, CUBE, NOTHING, noop_with_empty_axes=1),
    )
for name in ("ReduceMax", "ReduceMin"):
    case(*(op(name, some(t, 2, 0), [1]) for t in ("i8", "ui8", "i32", "f32")), why="of nothing")
case(op("ReduceProd", given("i64", [2, 3, 7])), why="of sizes")
case(op("ReduceLogSum", floats(3, 4, within=(0.1, 9)), axes=[1]), opset=13)
case(op("ReduceLogSumExp", given("f32", [900, 901, -INF, -INF], [2, 2]), [1]), why="far out")
case(op("Hardmax", CUBE, axis=1))
case(op("LpNormalization", CUBE, axis=1), op("LpNormalization", given("f32", [0, 0]), p=1))
case(op("GlobalLpPool", IMAGE), op("GlobalLpPool", IMAGE, p=3))
case(op("MeanVarianceNormalization", IMAGE), op("MeanVarianceNormalization", CUBE, axes=[2]))
case(op("GroupNormalization", floats(2, 6, 3, 2), floats(6), floats(6), num_groups=2))
case(op("LRN", floats(1, 6, 2, 3), size=3, alpha=0.5, beta=0.6, bias=2.0))
case(op("CumProd", CUBE, 1), op("CumProd", CUBE, 2, exclusive=1, reverse=1), opset=26)
case(op("CumSum", some("i64", 32768), 0), op("CumSum", some("i32", 9, 37), 0), why="long")
for name in ("ArgMax", "ArgMin"):
    ties = some("i32", 3, 9, within=(0, 2))
    case(op(name, ties, axis=1), op(name, ties, select_last_index=1, keepdims=0))
case(op("TopK", CUBE, [3], count=2), op("TopK", ties, [2], axis=0, largest=0, count=2))
case(op("CumSum", CUBE, 1), op("CumSum", CUBE, -1, exclusive=1, reverse=1))
for name in ("Softmax", "LogSoftmax"):
    case(op(name, CUBE), op(name, CUBE, axis=0))
    case(op(name, CUBE), why="opset 11", opset=11)
case(op("Softmax", CUBE), why="the last opset wins", opset=[11, 13])
case(op("GlobalAveragePool", IMAGE), op("GlobalMaxPool", IMAGE))
case(op("LayerNormalization", CUBE, floats(3, 4), floats(3, 4), axis=1, count=3))
case(op("InstanceNormalization", IMAGE, floats(2), floats(2)))
STATISTICS = floats(2), floats(2), floats(2), floats(2, within=(0.5, 2))
case(op("BatchNormalization", IMAGE, *STATISTICS, epsilon=0.01))
case(op("BatchNormalization", IMAGE, *STATISTICS, count=5), why="training", opset=11, refusal=True)

# Windows and products.
FILTERS = fixed(floats(4, 1, 3, 2))
case(op("Conv", IMAGE, FILTERS, floats(4), group=2, pads=[1, 0, 2, 1], dilations=[1, 2]))
case(op("MatMul", CUBE, floats(4, 5)), op("MatMul", floats(3), CUBE))
case(op("Gemm", floats(3, 2), floats(4, 3), floats(4), transA=1, transB=1, alpha=0.5, beta=2.0))
case(
    op("Einsum", CUBE, floats(2, 5, 4), equation="bid, bjd -> bij"),
    op("Einsum", CUBE, floats(4, 2), floats(2, 5), equation="...a,aB,Bc"),
    op("Einsum", floats(3, 2, 3), equation="iji->j"),
    op("Einsum", floats(3), floats(3), equation="i,i"),
    op("Einsum", floats(1, 3, 2), CUBE, equation="...ij,...ik->k...j"),
)
case(op("Einsum", CUBE, equation="ij->i"), why="of the wrong rank")
SIGNAL = floats(2, 50, 1)
case(op("STFT", SIGNAL, 5, fixed(floats(20))), op("STFT", SIGNAL, 9, None, 16, onesided=0))
VOLUME = floats(2, 4, 5, 4, 5)
DEEP = dict(strides=[2, 1, 2], pads=[1, 0, 1, 2, 1, 0], dilations=[2, 1, 1])
case(
    op("Conv", VOLUME, fixed(floats(6, 2, 2, 3, 2)), floats(6), group=2, **DEEP),
    op("Conv", VOLUME, fixed(floats(3, 4, 2, 2, 2)), auto_pad="SAME_LOWER", strides=[2, 2, 2]),
    why="of a volume",
)
SPREAD = fixed(floats(2, 3, 3, 2))
case(
    op("ConvTranspose", IMAGE, SPREAD, floats(3), strides=[2, 3], pads=[1, 0, 2, 1]),
    op("ConvTranspose", IMAGE, SPREAD, floats(6), strides=[2, 2], group=2, output_padding=[1, 0]),
    op("ConvTranspose", IMAGE, floats(2, 1, 2, 3), strides=[3, 1], dilations=[2, 2]),
    op("ConvTranspose", IMAGE, SPREAD, strides=[2, 2], output_shape=[14, 11]),
    *(op("ConvTranspose", IMAGE, SPREAD, strides=[2, 2], auto_pad=f"SAME_{s}") for s in SIDES),
    op("ConvTranspose", CUBE, fixed(floats(3, 2, 8)), strides=[4], pads=[2, 2]),
    op("ConvTranspose", VOLUME, fixed(floats(4, 1, 3, 2, 2)), group=2, **DEEP),
)
for name in ("MaxPool", "AveragePool", "LpPool"):
    case(
        op(name, IMAGE, kernel_shape=[2, 3], dilations=[2, 2], pads=[1, 1, 0, 2], strides=[2, 1]),
        op(name, VOLUME, kernel_shape=[3, 2, 2], ceil_mode=1, **DEEP),
        op(name, VOLUME, kernel_shape=[2, 3, 2], strides=[2, 2, 2], auto_pad="SAME_UPPER"),
        why="dilated, and of a volume",
    )
case(op("AveragePool", VOLUME, kernel_shape=[3, 2, 2], count_include_pad=1, **DEEP), why="padded")
FLAT = some("ui8", 2, 2, 5, 4, within=(0, 1))
case(
    op("MaxPool", FLAT, kernel_shape=[2, 3], pads=[1, 1, 1, 1], count=2),
    op("MaxPool", VOLUME, kernel_shape=[2, 2, 3], storage_order=1, count=2),
    why="with indices",
)
HALVES = dict(kernel_shape=[2, 2], strides=[2, 2])
case(op("MaxUnpool", *op("MaxPool", floats(2, 2, 4, 6), **HALVES, count=2), **HALVES))
CEILING = dict(kernel_shape=[3, 2], strides=[3, 4], pads=[1, 0, 1, 0], ceil_mode=1)
case(op("MaxPool", IMAGE, **CEILING), op("MaxPool", some("i8", 1, 2, 9), kernel_shape=[3]))
case(*(op("AveragePool", IMAGE, count_include_pad=flag, **CEILING) for flag in (0, 1)))
MASKED = given("f32", [-INF, -INF], [1, 1, 2])
case(op("MaxPool", MASKED, kernel_shape=[2]), op("GlobalMaxPool", MASKED), why="of -inf")
for side in ("SAME_UPPER", "SAME_LOWER"):
    spare = dict(auto_pad=side, strides=[7, 7])
    images = [floats(1, 1, 11, 12), floats(1, 1, 13, 14, open_axes=(2, 3))]
    case(
        *(op("Conv", image, fixed(floats(1, 1, 2, 2)), **spare) for image in images),
        *(op("AveragePool", image, kernel_shape=[2, 2], **spare) for image in images),
        why=side + " with cells to spare",
    )

# Resize.
ROW = given("f32", list(range(20)), [1, 1, 1, 20])
for mode in ("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"):
    at = dict(coordinate_transformation_mode=mode)
    roundings = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    case(
        op("Resize", IMAGE, None, [1.0, 1.0, 1.5, 0.7], mode="linear", **at),
        *(op("Resize", ROW, None, None, [1, 1, 1, 6], nearest_mode=m, **at) for m in roundings),
        why=mode,
    )
case(op("Resize", given("f32", list(range(30))), None, None, [13]), why="exact tie")
case(op("Resize", floats(3, 3), None, [1.3, 1.3], mode="linear"), why="same size")
case(op("Resize", floats(3, 3), None, [2.0, 1.3], mode="linear"), why="one size stays")
case(op("Resize", floats(5), [0.6]), why="opset 10", opset=10)
case(op("Resize", floats(5), None, [-2.0]), why="negative scale")
SCALES = [1.0, 1.0, 2.0, 0.6]
case(
    *(op("Resize", some(t, 1, 2, 7, 9), None, SCALES, mode="linear") for t in ("ui8", "i8", "f32")),
    op("Resize", some("ui8", 5, 9), None, [1.0, 3.0], mode="linear"),
    op("Resize", some("i8", 2, 3, 9), None, [1.0, 1.0, 1.7], mode="linear"),
    op("Resize", VOLUME, None, [1.0, 1.0, 2.0, 1.5, 0.7], mode="linear"),
    why="to the bit",
    is_exact=True,
)
case(
    op("Resize", IMAGE, None, SCALES, mode="cubic"),
    op("Resize", IMAGE, None, SCALES, mode="cubic", cubic_coeff_a=-0.5, exclude_outside=1),
    *(
        op("Resize", IMAGE, None, None, [1, 2, 3, 4], mode=m, antialias=1)
        for m in ("linear", "cubic")
    ),
    why="by a filter",
)
case(
    op("Resize", IMAGE, None, None, [4, 9], axes=[3, 2], keep_aspect_ratio_policy="not_larger"),
    op(
        "Resize",
        IMAGE,
        None,
        SCALES,
        mode="linear",
        coordinate_transformation_mode="half_pixel_symmetric",
    ),
    why="in proportion",
)
case(op("Upsample", IMAGE, [1.0, 1.0, 2.0, 3.0], mode="linear"), opset=9)
GRID = floats(2, 3, 4, 2, within=(-1.7, 1.7))
for mode in ("nearest", "linear", "cubic"):
    case(
        *(
            op(
                "GridSample",
                floats(2, 3, 5, 4),
                GRID,
                mode=mode,
                padding_mode=edge,
                align_corners=a,
            )
            for edge in ("zeros", "border", "reflection")
            for a in (0, 1)
        ),
        why=mode,
    )
case(op("GridSample", VOLUME, floats(2, 2, 2, 3, 3, within=(-1.2, 1.2))), why="of a volume")
case(
    op("AffineGrid", floats(2, 2, 3), [2, 1, 3, 4]),
    op("AffineGrid", floats(1, 3, 4), [1, 1, 2, 3, 4], align_corners=1),
)

# Quantized ops. Round scales and odd zero points give many ties.
PER_AXIS = [0.5, 0.25, 0.1], constant("i8", [-3, 0, 9])
for prefix in ("", "com.microsoft."):
    case(op(prefix + "QuantizeLinear", CUBE, *PER_AXIS))
    case(op(prefix + "DequantizeLinear", some("i8", 2, 3), *PER_AXIS), is_exact=True)
case(op("QuantizeLinear", given("f32", EDGES.values[:-1]), 0.5, constant("i16", 3)), why="16 bits")
case(op("DynamicQuantizeLinear", CUBE, count=3), is_exact=True)
X, W = codes("ui8", 1, 4, 5, 5, scale=0.1, zero=121), weights("i8", 3, 4, 2, 3, scale=0.02, zero=0)
A, B = codes("ui8", 3, 8, scale=0.1, zero=121), weights("i8", 8, 5, scale=0.02, zero=3)
Y = 0.3, constant("ui8", 127)
case(op("QLinearConv", *X, *W, *Y, fixed(some("i32", 3)), pads=[1, 1, 0, 1]))
case(op("ConvInteger", X[0], W[0], X[2], strides=[2, 1]))
CELLS, KERNELS = (
    codes("ui8", 1, 2, 4, 4, 4, scale=0.1, zero=121),
    weights("i8", 3, 2, 3, 2, 2, scale=0.02, zero=0),
)
case(
    op("QLinearConv", *CELLS, *KERNELS, *Y, pads=[1] * 6),
    op("ConvInteger", CELLS[0], KERNELS[0], given("ui8", 99), pads=[1] * 6),
    why="of a volume",
)
REAL = op("DequantizeLinear", *X)
TAPS = fixed(some("i8", 4, 3, 3, 3)), [0.01, 0.02, 0.03]
case(
    op("Conv", REAL, op("DequantizeLinear", *W), floats(3)),
    *(
        op("ConvTranspose", REAL, op("DequantizeLinear", *TAPS), strides=[2, 2], group=g)
        for g in (1, 2)
    ),
    why="of codes, to floats",
)
case(ms("QLinearWhere", some("i1", 8), *A, *codes("ui8", 3, 1, scale=0.3, zero=127), *Y))
case(op("QLinearMatMul", *A, *B, *Y))
case(op("MatMulInteger", A[0], B[0], A[2], B[2]))
case(ms("QGemm", *A, *B, fixed(some("i32", 5)), *Y), ms("QGemm", *A, *B, alpha=0.5))
case(ms("QGemm", *A, *B, None, Y[0]), ms("QGemm", *A, *B, None, None, Y[1]), why="half a type")
for type, zero in (("ui8", 127), ("i8", -3)):
    result = 0.2, constant(type, zero)
    rows, column = (codes(type, 64, n, scale=0.1, zero=zero + n % 5) for n in (64, 1))
    other = codes(type, 64, 64, scale=0.15, zero=zero - 6)
    for name in ("QLinearAdd", "QLinearMul"):
        pairs = (*rows, *other), (*other, *column), (*column, *other)
        case(*(ms(name, *pair, *result) for pair in pairs), why=type)
    image = codes(type, 2, 8, 7, 6, scale=0.1, zero=zero + 4)
    windows = [
        dict(kernel_shape=[2, 2]),
        dict(kernel_shape=[3, 2], channels_last=1, auto_pad="SAME_UPPER"),
        dict(kernel_shape=[7, 6]),
        dict(CEILING, count_include_pad=1),
        CEILING,
    ]
    case(*(ms("QLinearAveragePool", *image, 0.1, result[1], **each) for each in windows), why=type)
    layouts = (ms("QLinearGlobalAveragePool", *image, *result, channels_last=n) for n in (0, 1))
    case(*layouts, why=type)
    case(ms("QLinearLeakyRelu", *rows, *result, alpha=0.25), why=type)
    case(ms("QLinearSigmoid", *rows, 1 / 256, result[1]), why=type)
    case(ms("QLinearConcat", *result, *rows, *column, axis=1), why=type)
    least = constant(type, 0 if type == "ui8" else -128)
    case(
        ms("QLinearSoftmax", *image, 1 / 256, least, opset=11),
        ms("QLinearSoftmax", *image, 1 / 255, least, opset=13, axis=1),
        ms("QLinearSoftmax", *image, 0.003, result[1], opset=12, axis=2),
        why=type,
    )

# Shapes that become known late.
OPEN = floats(1, 2, 7, 6, open_axes=(2, 3))
case(op("ReduceSum", CUBE, given("i64", [1])), why="axes as an input")
case(
    op("Squeeze", op("Unsqueeze", CUBE, given("i64", [1, 3])), given("i64", [3])),
    op("CumSum", CUBE, given("i64", 2)),
    op("Slice", CUBE, [1], [3], given("i64", [2])),
    op("Pad", CUBE, given("i64", [1, 2]), None, given("i64", [2]), mode="edge"),
    why="axes as inputs",
)
case(op("Resize", IMAGE, None, given("f32", [1, 1, 2, 0.5])), why="scales as an input")
case(op("Reshape", CUBE, op("Concat", op("Shape", CUBE, end=0), [6, 4], axis=0)), why="empty part")
case(op("Conv", OPEN, FILTERS, group=2, auto_pad="SAME_LOWER", strides=[2, 2]), why="open image")
for type in ("ui8", "ui16"):
    sizes = op("Cast", op("Shape", OPEN), to=FLOAT)
    for _ in range(2):
        cast = 0.25, constant(type, 0)
        sizes = op("DequantizeLinear", op("QuantizeLinear", sizes, *cast), *cast)
        sizes = op("Mul", sizes, [1.0, 1.0, 1.5, 1.2])
    case(op("Resize", OPEN, None, None, op("Cast", sizes, to=INT64)), why=f"sizes in {type}")
side = op("ReduceMax", op("Shape", OPEN))
case(op("Expand", floats(1), op("Pad", side, [1, 0], 2)), why="to the longest side")

# Branches and loops. A body may read the tensors that the outer graph has elsewhere.
STATE, TRIP, FLAG = floats(2, 3), some("i64"), some("i1")
BRANCHES = dict(
    then_branch=Body(lambda: [op("Relu", STATE), op("Identity", [1, 2])]),
    else_branch=Body(lambda: [op("Neg", STATE), op("Shape", STATE)]),
)
case(*(op("If", given("i1", holds), count=2, **BRANCHES) for holds in (1, 0)), op("Abs", STATE))


def grow(trip, _, x):
    y = op("Add", op("Mul", x, 1.5), op("Cast", trip, to=FLOAT))
    return op("Less", op("ReduceMax", y, keepdims=0), 40.0), y


def scan_rows(total, row):
    total = op("Add", op("Mul", total, 0.5), row)
    return total, op("Neg", total)


GROW = Body(grow, (TRIP, FLAG, STATE))
for why, trips in (("", 3), ("until its condition fails", 99), ("of no trips", 0)):
    case(op("Loop", given("i64", trips), given("i1", 1), STATE, body=GROW), why=why)
STACK = Body(
    lambda i, on, x: [op("Identity", on), *scan_rows(x, grow(i, on, x)[1])], GROW.parameters
)
case(op("Loop", 4, constant("i1", 1), STATE, body=STACK, count=2), why="with a scan output")
DOUBLE = Body(
    lambda _, on, x: [op("Identity", on), op("Concat", x, x, axis=0)],
    (TRIP, FLAG, floats(2, 3, open_axes=(0,))),
)
case(op("Loop", 2, constant("i1", 1), STATE, body=DOUBLE), why="whose value grows", refusal=True)
SCAN = dict(body=Body(scan_rows, (STATE, STATE)), num_scan_inputs=1, count=2)
BACKWARDS = dict(scan_input_directions=[1], scan_input_axes=[1], scan_output_axes=[-1])
case(
    op("Scan", STATE, floats(5, 2, 3), **SCAN),
    op("Scan", STATE, floats(2, 4, 3), **SCAN, **BACKWARDS),
    op("Scan", STATE, floats(5, 2, 3), **SCAN, scan_output_directions=[1]),
)


def small(*shape):
    return fixed(floats(*shape, within=(-0.5, 0.5)))


def recurrent(name, direction="forward", lengths=None, is_full=False, **attributes):
    """Five steps of two rows, from 7 values to 6. If `is_full` it has every optional operand."""
    ways, rows = 1 + (direction == "bidirectional"), 6 * {"RNN": 1, "GRU": 3, "LSTM": 4}[name]
    states = [floats(ways, 2, 6, within=(-1, 1)) for _ in range(1 + (name == "LSTM"))]
    operands = [floats(5, 2, 7), small(ways, rows, 7), small(ways, rows, 6)]
    if is_full:
        operands += [small(ways, 2 * rows), lengths and given("i32", lengths), *states]
        operands += [small(ways, 18)] * (name == "LSTM")
    attributes |= dict(direction=direction, hidden_size=6)
    return op(name, *operands, count=1 + len(states), **attributes)


for name in ("RNN", "GRU", "LSTM"):
    case(recurrent(name), recurrent(name, "reverse", is_full=True, clip=0.7))
    case(recurrent(name, "bidirectional", [3, 0], True), why="of unequal sequences")
case(recurrent("GRU", is_full=True, linear_before_reset=1), why="that resets last")
case(recurrent("LSTM", is_full=True, input_forget=1), why="coupled")
PARAMETERS = dict(activation_alpha=[0.3, 0.9], activation_beta=[0.4, 1.2])
case(
    recurrent("LSTM", activations=["HardSigmoid", "ScaledTanh", "Softsign"], **PARAMETERS),
    recurrent("RNN", activations=["LeakyRelu"], activation_alpha=[0.2]),
    recurrent("RNN", "bidirectional", activations=["Relu", "Tanh"]),
    why="with other activations",
)
for ways, direction, scales in ((1, "forward", ()), (2, "bidirectional", (24,))):
    matrices = [fixed(some("i8", ways, depth, 24, within=(-60, 60))) for depth in (7, 6)]
    scale = fixed(floats(ways, *scales, within=(0.004, 0.01)))
    zero = fixed(some("i8", ways, *scales, within=(0, 0)))
    operands = floats(5, 2, 7), *matrices, small(ways, 48), *[None] * 4, *[scale, zero] * 2
    layer = ms("DynamicQuantizeLSTM", *operands, direction=direction, hidden_size=6, count=3)
    case(layer, why=direction)
