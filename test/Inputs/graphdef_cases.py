"""A small graph for each TensorFlow op, and for each of its rules that is easy to miss."""

import random
import re
from dataclasses import dataclass

from graphs import NAN, Body, Graph, Node, constant, fixed, floats, given, op, quote, some

ELEMENTS = {"f32": "FLOAT", "ui8": "QUINT8", "i8": "QINT8", "i32": "INT32", "i64": "INT64"}
ELEMENTS["i1"] = "BOOL"
OUTPUT_NAMES = {"AddV2": "z", "Less": "z", "Mul": "z", "Sub": "z", "Tanh": "y"}
CASES = {}


@dataclass
class Spelt:
    """An attribute's value, as the file writes it."""

    text: str


def dtype(name):
    return Spelt(f"type: DT_{name}")


def describe_shape(sizes):
    return "{ " + "".join(f"dim {{ size: {size} }} " for size in sizes) + "}"


def shape(*sizes):
    return Spelt("shape " + describe_shape(sizes))


FLOAT, BYTES, SUMS = dtype("FLOAT"), dtype("QUINT8"), dtype("QINT32")


def describe_node(name, kind, operands, attributes):
    text = f'{{ name: "{name}" op: "{kind}" input: {operands}'
    for key, value in attributes.items():
        if isinstance(value, Spelt):
            value = value.text
        elif isinstance(value, list):
            value = f"list {{ i: {value} }}"
        else:
            value = {bool: "b", int: "i", float: "f", str: "s"}[type(value)] + f": {value!r}"
        text += f'\n  attr {{ key: "{key.rstrip("_")}" value {{ {value} }} }}'
    return text + " }\n"


def describe_nodes(graph, library):
    """The constants and the nodes. The functions that they name are added to `library`."""
    for name, array in graph.constants.items():
        element = ELEMENTS[array.type]
        value = f"dtype: DT_{element} tensor_shape {describe_shape(array.shape)}"
        value = Spelt(f"tensor {{ {value} tensor_content: {quote(array.data)} }}")
        yield describe_node(name, "Const", [], {"dtype": dtype(element), "value": value})
    for name, node, operands in graph.nodes:
        attributes = dict(node.attributes)
        # The last operands may be ones that the node only waits for.
        for place in range(len(operands) - attributes.pop("waits", 0), len(operands)):
            operands = [*operands]
            operands[place] = "^" + operands[place].partition(":")[0]
        for key, value in attributes.items():
            if isinstance(value, Function):
                library.append(describe_function(name + key, value, graph, library))
                attributes[key] = Spelt(f'func {{ name: "{name}{key}" }}')
        yield describe_node(name, node.name, operands, attributes)


@dataclass(eq=False)
class Function(Body):
    results: tuple = ()


def describe_function(name, function, outer, library):
    graph, outputs = outer.open(function, name + "_", sees_outside=False)
    text = f'signature {{ name: "{name}"'
    for parameter, array in graph.inputs.items():
        text += f' input_arg {{ name: "{parameter}" type: DT_{ELEMENTS[array.type]} }}'
    for place, type in enumerate(function.results):
        text += f' output_arg {{ name: "r{place}" type: DT_{ELEMENTS[type]} }}'
    text += " }\n" + "".join("node_def " + node for node in describe_nodes(graph, library))
    text += "".join(f'ret {{ key: "r{i}" value: "{each}" }}' for i, each in enumerate(outputs))
    # A function names a tensor by its op's output, too.
    kinds = dict.fromkeys(graph.constants, "Const") | {n: node.name for n, node, _ in graph.nodes}
    for node, kind in kinds.items():
        output = OUTPUT_NAMES.get(kind, "output")
        text = re.sub(rf"""(?<!name: ")\b{node}(:0)?(?=['"])""", f"{node}:{output}:0", text)
    return f"function {{ {text} }}\n"


class Case:
    """Attributes that only repeat the inputs' types are left out; the recorder adds them."""

    def __init__(self, name, roots, is_exact, refusal):
        self.name, self.is_exact, self.refusal = name, is_exact, refusal
        self.graph = Graph(random.Random(name), "i32", ":")
        results = [each for root in roots for each in (root if isinstance(root, Node) else [root])]
        self.outputs = list(map(self.graph.add, results))
        self.inputs = list(self.graph.inputs.values())
        self.operators = {node.name for _, node, _ in self.graph.nodes}
        self.operators |= {"Const"} if self.graph.constants else set()
        self.flags = [f"--to={name}" for name in self.outputs]

    def cut(self, name, node):
        return Case(name, [node], False, False)

    def write(self, folder, _):
        nodes, library = [], []
        for name, array in self.graph.inputs.items():
            attributes = {"dtype": dtype(ELEMENTS[array.type]), "shape": shape(*array.shape)}
            nodes.append(describe_node(name, "Placeholder", [], attributes))
        nodes += describe_nodes(self.graph, library)
        text = "".join("node " + node for node in nodes) + f"library {{ {''.join(library)} }}\n"
        # Old enough to have every op that we take.
        (folder / "case.pbtxt").write_text(text + "versions { producer: 12 }\n")
        return folder / "case.pbtxt"


def case(*roots, why="", is_exact=False, refusal=False):
    """The outputs are the results of all the `roots`, and the first names the case."""
    first = roots[0] if isinstance(roots[0], Node) else roots[0].node
    name = f"{first.name} {why}".strip()
    assert name not in CASES, name
    CASES[name] = Case(name, roots, is_exact, refusal)


IMAGE, CUBE = floats(1, 6, 7, 2), floats(2, 3, 4)
WINDOW = dict(ksize=[1, 3, 2, 1], strides=[1, 2, 3, 1], padding="SAME")
MARGINS = dict(padding="EXPLICIT", explicit_paddings=[0, 0, 2, 1, 0, 1, 0, 0])

# Floats.
for name in ("Add", "AddV2", "Sub", "Mul"):
    case(op(name, CUBE, floats(3, 1)), is_exact=True)
for name in "Equal NotEqual Greater GreaterEqual Less LessEqual".split():
    case(op(name, some("i32", 4, 4, within=(0, 2)), some("i32", 4, within=(0, 2))))
case(op("Equal", floats(2), floats(3), incompatible_shape_error=False), why="unlike", refusal=True)
case(op("BiasAdd", CUBE, floats(4)), is_exact=True)
case(op("Relu", CUBE), op("Relu6", floats(9, within=(-3, 9))), is_exact=True)
case(op("Rsqrt", floats(9, within=(0.1, 9))))
case(op("Softmax", floats(3, 5)))
case(op("Sigmoid", CUBE), op("Tanh", CUBE), op("Abs", CUBE))
for name in "Exp LeakyRelu Neg Reciprocal Sqrt Square".split():
    case(op(name, CUBE if name != "Sqrt" else floats(9, within=(0, 9))))
case(op("RealDiv", CUBE, floats(4)), op("AddN", CUBE, floats(2, 3, 4), CUBE), is_exact=True)
case(op("ArgMax", CUBE, 1))
case(op("LRN", floats(1, 2, 2, 7), depth_radius=2, alpha=0.3, beta=0.75))
case(
    *(op("ResizeBilinear", IMAGE, [9, 4], align_corners=flag) for flag in (False, True)),
    op("ResizeBilinear", IMAGE, [9, 4], half_pixel_centers=True),
)
BLOCKS = op("SpaceToBatchND", IMAGE, [2, 3], constant("i32", [1, 1, 0, 2], [2, 2]))
case(BLOCKS, op("BatchToSpaceND", BLOCKS, [2, 3], constant("i32", [0, 1, 2, 0], [2, 2])))
for name in ("Maximum", "Minimum"):
    case(op(name, given("f32", [1, NAN, 3, 0]), given("f32", [2, 2, NAN, -1])), is_exact=True)

# Integers and logic.
COUNTS, FLAGS = some("i32", 2, 3), some("i1", 3, 4)
case(*(op(name, COUNTS, some("i32", 3)) for name in ("AddV2", "Sub", "Mul")), why="of integers")
case(*(op("Cast", CUBE, DstT=dtype(to)) for to in ("INT32", "INT64", "BOOL")))
case(*(op(name, FLAGS, some("i1", 4)) for name in ("LogicalAnd", "LogicalOr")))
case(op("LogicalNot", FLAGS), op("All", FLAGS, [0]), op("Any", FLAGS, [0], keep_dims=True))
case(op("Select", given("i1", [0, 1]), CUBE, floats(2, 3, 4)), op("SelectV2", FLAGS, CUBE, 0.5))
for why, holds in (("after an Assert", 1), ("after an Assert that fails", 0)):
    case(op("Identity", CUBE, op("Assert", given("i1", holds), CUBE), waits=1), why=why)

# Reductions and products.
for name in ("Max", "Min", "Sum", "Mean"):
    case(op(name, CUBE, [0, -1], keep_dims=True), op(name, CUBE, [1]))
case(op("MatMul", floats(3, 2), floats(4, 3), transpose_a=True, transpose_b=True, grad_a=True))
case(
    op("MatMul", floats(3, 3), floats(3, 3), transpose_a=False, transpose_a_=True),
    why="the last entry wins",
)
case(op("MatMul", floats(3, 3), floats(3, 3), transpose_a=1), why="attribute of the wrong kind")
for name in ("Conv2D", "DepthwiseConv2dNative"):
    filters = fixed(floats(3, 2, 2, 3))
    case(op(name, IMAGE, filters, strides=[1, 2, 2, 1], padding="SAME"))
    case(op(name, IMAGE, filters, strides=[1, 1, 1, 1], **MARGINS), why="explicit")
case(op("MaxPool", IMAGE, **WINDOW), op("MaxPool", IMAGE, **WINDOW | MARGINS), is_exact=True)
case(op("AvgPool", IMAGE, **WINDOW))
STATISTICS = floats(2), floats(2), floats(2), floats(2, within=(0.5, 2))
for name in ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"):
    case(op(name, IMAGE, *STATISTICS, is_training=False, epsilon=0.01))

# Movement.
case(op("Identity", op("StopGradient", CUBE), op("NoOp"), waits=1))
case(op("IdentityN", floats(2), some("i32", 3), count=2))
case(op("PlaceholderWithDefault", [1.0, 2.0], dtype=FLOAT, shape=shape(2)))
case(op("Shape", CUBE, out_type=dtype("INT64")))
case(op("Reshape", CUBE, [4, -1]), op("ExpandDims", floats(3), -1))
case(op("Squeeze", floats(1, 3, 1), squeeze_dims=[2]))
case(op("Fill", [2, 3], floats()), op("Range", 9, 1, -3), op("Transpose", CUBE, [2, 0, 1]))
case(op("Split", -1, CUBE, num_split=2, count=2))
case(op("ConcatV2", CUBE, floats(2, 1, 4), -2))
case(op("Pack", floats(3), floats(3), axis=1), op("Unpack", floats(3, 2), num=2, axis=1, count=2))
case(op("GatherV2", CUBE, given("i32", [2, 0, 1, 1], [2, 2]), 1, batch_dims=1))
CELLS = constant("i32", [1, 0, 0, 2], [2, 2])
case(op("Pad", floats(2, 2), CELLS), op("PadV2", floats(2, 2), CELLS, 9.0))
BOUNDS = [1, 0, -1], [2, 0, 0], [1, 1, -2]
case(op("StridedSlice", CUBE, *BOUNDS, new_axis_mask=2, end_mask=4))
case(op("StridedSlice", CUBE, [1], [2], [1], begin_mask=1, shrink_axis_mask=1), why="masked shrink")
case(
    op("Reshape", CUBE, op("Pack", *reversed([*op("Unpack", op("Shape", CUBE), num=3, count=3)]))),
    why="to unpacked sizes",
)

# Fake quantization.
CHANNELS = [-1.0, -2.0, 0.0, -3.0], [1.0, 0.5, 2.0, 3.0]
for form, operands, attributes in (
    ("Args", (), dict(min=-1.5, max=2.0, num_bits=5)),
    ("Vars", (given("f32", -1.5), 2.0), dict(narrow_range=True)),
    ("VarsPerChannel", CHANNELS, dict(num_bits=4)),
):
    name, count = "FakeQuantWithMinMax" + form, 3 if operands else 1
    case(op(name, CUBE, *operands, **attributes))
    case(op(name + "Gradient", floats(2, 3, 4), CUBE, *operands, count=count, **attributes))
for version in ("V2", "V4"):
    name = "QuantizeAndDequantize" + version
    case(
        op(name, CUBE, 0.0, 0.0, num_bits=4),
        op(name, CUBE, -2.0, 3.0, range_given=True, round_mode="HALF_UP"),
    )
case(op("QuantizeAndDequantizeV2", CUBE, 0.0, 0.0, round_mode="HALF_DOWN"), why="unknown rounding")
case(op("QuantizeAndDequantizeV3", CUBE, -2.0, 3.0, given("i32", 5), narrow_range=True))


# Ops on ranges.
def ranged(name, *operands, **attributes):
    return op(name, *operands, count=3, **attributes)


for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED"):
    case(ranged("QuantizeV2", CUBE, given("f32", -3.0), 2.5, T=dtype("QINT8"), mode=mode), why=mode)
    case(op("Dequantize", some("ui8", 12), -3.0, 2.5, mode=mode), why=mode)
CODES, OTHERS = some("ui8", 1, 6, 7, 2), some("ui8", 2)
RANGE, RANGES = (given("f32", -2.0), 7.0), (given("f32", -2.0), 7.0, -1.0, 1.5)
PRODUCT = ranged("QuantizedMatMul", some("ui8", 5, 3), some("ui8", 5, 4), *RANGES, transpose_a=True)
case(PRODUCT)
case(op("RequantizationRange", *PRODUCT, count=2))
case(ranged("Requantize", *PRODUCT, -9.0, 9.0, out_type=BYTES))
case(ranged("QuantizeDownAndShrinkRange", *PRODUCT, out_type=BYTES))
FILTERS = fixed(some("ui8", 3, 2, 2, 3))
case(ranged("QuantizedConv2D", CODES, FILTERS, *RANGES, strides=[1, 2, 2, 1], padding="SAME"))
case(ranged("QuantizedBiasAdd", CODES, OTHERS, *RANGES, out_type=SUMS))
for name in ("QuantizedAdd", "QuantizedMul"):
    case(ranged(name, CODES, OTHERS, *RANGES))
for name in ("QuantizedRelu", "QuantizedRelu6"):
    case(ranged(name, CODES, *RANGE, out_type=BYTES))
for name in ("QuantizedMaxPool", "QuantizedAvgPool"):
    case(ranged(name, CODES, *RANGE, **WINDOW))
case(ranged("QuantizedReshape", CODES, [4, -1], *RANGE))
case(ranged("QuantizedConcat", 0, OTHERS, some("ui8", 5), -2.0, -1.0, 7.0, 1.5))
case(
    ranged(
        "QuantizedBatchNormWithGlobalNormalization",
        *(CODES, *RANGE),
        *(operand for low in (-1.0, 0.5, -2.0, 0.0) for operand in (some("ui8", 2), low, 3.0)),
        out_type=SUMS,
        variance_epsilon=0.01,
        scale_after_normalization=True,
    )
)

# Tensor arrays.
ROWS, LENGTHS = floats(3, 2), constant("i64", [1, 0, 2])
for version in ("", "V2", "V3"):

    def on(array, name, *operands, version=version, **attributes):
        return op("TensorArray" + name + version, array, *operands, **attributes)

    def create(version=version, **attributes):
        return op("TensorArray" + version, 3, dtype=FLOAT, clear_after_read=False, **attributes)

    array = create(element_shape=shape(2))
    flow = on(array, "Write", 2, floats(2), on(array, "Scatter", [1, 0], floats(2, 2), 0.0))
    item = on(array, "Read", 1, flow, dtype=FLOAT)
    case(item, on(array, "Gather", [2, 0], flow, dtype=FLOAT), on(array, "Size", flow))
    case(op("Identity", item, on(array, "Close", item, waits=1), waits=1), why="closed" + version)
    grad = on(array, "Grad", flow, source="loss")
    twice = on(grad, "Write", 0, floats(2), on(grad, "Write", 0, floats(2), flow))
    case(on(grad, "Gather", [0, 1], twice, dtype=FLOAT), why="of gradients")
    array = create()
    case(on(array, "Concat", on(array, "Split", ROWS, LENGTHS, 0.0), dtype=FLOAT, count=2))
array = op("TensorArray", 3, dtype=FLOAT)
case(op("TensorArrayPack", array, op("TensorArrayUnpack", array, ROWS, 0.0), dtype=FLOAT))
array = op("TensorArrayV3", 3, dtype=FLOAT, identical_element_shapes=True)
flow = op("TensorArrayWriteV3", array, 0, floats(2), 0.0)
case(op("TensorArrayReadV3", array, 1, flow, dtype=FLOAT), why="unwritten, of identical shape")
case(op("TensorArrayWriteV3", array, 1, floats(3), flow), why="not of identical shape")


# Tensor lists.
def lists(name, *operands, **attributes):
    return op("TensorList" + name, *operands, element_dtype=FLOAT, **attributes)


def push(limit):
    empty = op("EmptyTensorList", [2], limit, element_dtype=FLOAT)
    return lists("PushBack", lists("PushBack", empty, floats(2)), floats(2))


FULL = lists("FromTensor", ROWS, [2])
case(lists("Stack", push(2), [2], num_elements=2), op("TensorListLength", push(-1)))
case(lists("Stack", push(1), [2]), why="past max_num_elements")
case(lists("Stack", FULL, [2], num_elements=2), why="not num_elements")
case(lists("GetItem", FULL, 1, [2]), lists("Gather", FULL, [2, 0], -1))
case(
    lists("Stack", lists("Scatter", ROWS, [3, 0, 1], [2]), [2]),
    lists("Stack", lists("ScatterV2", ROWS, [3, 0, 1], [2], 5), [2]),
    lists("Stack", lists("ScatterIntoExistingList", FULL, floats(1, 2), [1]), [2]),
    why="of scatters",
)
case(lists("Concat", lists("Split", ROWS, [-1, 2], LENGTHS), count=2))
for why, known in (("leading_dims", [-1, 2]), ("leading_dims, and no known shape", -1)):
    holed = lists("SetItem", lists("Reserve", known, 3), 1, floats(2, 2))
    case(lists("ConcatV2", holed, known, constant("i64", [1, 2, 3]), count=2), why=why)


# TensorFlow 1's conditionals and loops.
def cond(flag, x, if_true, if_false):
    switch = op("Switch", x, flag, count=2)
    return op("Merge", if_false(switch[0]), if_true(switch[1]))


def loop(frame, trips, initial, advance, shared=(), zero=0, one=1):
    """The last values. `advance` gives the next from the counter, them and the `shared` ones."""
    merges = [op("Merge", op("Enter", x, frame_name=frame)) for x in (zero, *initial)]
    limit, *shared = (op("Enter", x, frame_name=frame, is_constant=True) for x in (trips, *shared))
    goes_on = op("LoopCond", op("Less", merges[0], limit))
    switches = [op("Switch", merge, goes_on, count=2) for merge in merges]
    done, *carried = (op("Identity", switch[1]) for switch in switches)
    one = op("Enter", one, frame_name=frame, is_constant=True)
    following = op("AddV2", done, one), *advance(done, *carried, *shared)
    for merge, value in zip(merges, following, strict=True):
        merge.operands += (op("NextIteration", value),)
    return [op("Exit", switch[0]) for switch in switches[1:]]


def squash(_, x, y):
    return [op("Tanh", op("AddV2", x, y))]


def loop_inside(done, x, y, *counts):
    return loop("inner", done, [x], lambda _, x, y: [op("Sub", y, op("Tanh", x))], [y], *counts)


def stack_rows(done, total, flow, rows, rows_flow, results):
    total = op("AddV2", total, op("TensorArrayReadV3", rows, done, rows_flow, dtype=FLOAT))
    return total, op("TensorArrayWriteV3", results, done, total, flow)


STATE = floats(2, 3)
SIDES = (lambda x: op("Tanh", x)), (lambda x: op("Mul", x, x))
case(*(cond(given("i1", holds), STATE, *SIDES) for holds in (1, 0)))
for why, trips in (("", 3), ("after no trips", 0)):
    case(*loop("loop", given("i32", trips), [STATE], squash, [floats(3)]), why=why)
case(*loop("outer", 4, [STATE], loop_inside, [floats(3), 0, 1]), why="of a loop in a loop")
case(
    *loop("loop", 2, [STATE], lambda i, x, axis: [op("ConcatV2", x, x, axis)], [0]),
    why="of a value that grows",
    refusal=True,
)
rows, results = (op("TensorArrayV3", 3, dtype=FLOAT, count=2) for _ in range(2))
filled = op("TensorArrayScatterV3", rows, [0, 1, 2], ROWS, rows[1])
total, flow = loop("loop", 3, [floats(2), results[1]], stack_rows, [rows, filled, results])
case(total, op("TensorArrayGatherV3", results, [0, 1, 2], flow, dtype=FLOAT), why="with arrays")

# TensorFlow 2's.
COUNTER = some("i32")
BRANCHES = dict(
    then_branch=Function(lambda x: [op("Tanh", x)], (STATE,), ("f32",)),
    else_branch=Function(lambda x: [op("Mul", x, 2.0)], (STATE,), ("f32",)),
    Tout=Spelt("list { type: DT_FLOAT }"),
)
PARTS = dict(
    cond=Function(lambda i, _: [op("Less", i, 4)], (COUNTER, STATE), ("i1",)),
    body=Function(
        lambda i, x: [op("AddV2", i, 1), *squash(i, x, 0.5)], (COUNTER, STATE), ("i32", "f32")
    ),
)
for prefix in ("", "Stateless"):
    case(
        *(op(prefix + "If", flag, STATE, **BRANCHES) for flag in (given("i1", 1), given("i32", 0)))
    )
    case(op(prefix + "While", given("i32", 1), STATE, count=2, **PARTS))
