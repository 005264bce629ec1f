"""Seeded random .tflite models of the operators that remember, loop or detect."""

import math

from tflite_cases import QUANTIZED, builds
from tflite_rules import rule

LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"
DETECTION = "TFLite_Detection_PostProcess"
# Enough for what the first run stores to be moved, and moved again.
RUNS = 4


def step(c, name, inputs, shape, span=None, type=None, **options):
    """Adds an operator with one result, and gives that. Micro needs its shape."""
    result = c.result(span, type, shape=shape)
    c.add(inputs, [result], name=name, **options)
    return result


def get_scale(c, tensor):
    return c.tensors[tensor]["quantization"]["scale"][0]


def matrix(c, shape, type="i8"):
    """Weights whose sums with values near 1 stay near 1."""
    reach = 1.5 / math.sqrt(shape[-1])
    if c.type == "f32" and not c.is_hybrid:
        return c.data(shape, values=lambda v: v * reach / 4, constant=True)
    most = 127 if type == "i8" else 32767
    return c.data(shape, ([c.near(reach / most)], 0), type, lambda v: max(v, -most), constant=True)


def bias(c, size, factor, weights):
    """One for the products of those two tensors."""
    if c.type not in QUANTIZED:
        return c.data([size], type="f32", values=lambda v: v / 8, constant=True)
    scale = get_scale(c, weights) * (get_scale(c, factor) if factor >= 0 else 2**-10)
    return c.data([size], ([scale], 0), "i32", lambda v: v * 9, constant=True)


# Recurrent layers.


@builds(LSTM)
def lstm(c, **chosen):
    def has(feature):
        # Seeds that are even give the plain layer, which is all that Micro has.
        return chosen.get(feature, False) if chosen else c.seed % 2 and c.flip()

    batch, steps, depth, cells = c.randint(1, 3), c.randint(2, 6), *c.sample(range(3, 40), 2)
    is_integer, time_major = c.type in QUANTIZED, c.flip()
    is_coupled, has_peepholes, has_norm = has("coupled"), has("peepholes"), has("norm")
    has_projection = has("projection")
    # The reference's int8 peepholes are wrong unless the two sizes are equal.
    width = c.randint(3, 20) if has_projection and not (has_peepholes and is_integer) else cells

    def for_gates(make, is_there=True, gates="ifgo"):
        return [make() if is_there and not (is_coupled and gate == "i") else -1 for gate in gates]

    lead = [steps, batch] if time_major else [batch, steps]
    x, span = c.data([*lead, depth], c.span(2)), c.span(1)
    weights = for_gates(lambda: matrix(c, [cells, depth]))
    inputs = [x, *weights, *for_gates(lambda: matrix(c, [cells, width]))]
    vector_type = "i16" if is_integer else "i8"
    inputs += for_gates(lambda: matrix(c, [cells], vector_type), has_peepholes, "ifo")
    inputs += for_gates(lambda: bias(c, cells, x, weights[1]))
    projection = matrix(c, [width, cells]) if has_projection else -1
    inputs += [projection, bias(c, width, x, projection) if has_projection else -1]
    cell = (([2.0 ** -c.randint(9, 13)], 0), "i16") if is_integer else ()
    inputs.append(c.result(span, shape=[batch, width], is_variable=True))
    inputs.append(c.result(*cell, shape=[batch, cells], is_variable=True))
    gain = (([c.near(2**-14)], 0), "i16") if is_integer else (None, "f32")
    inputs += for_gates(lambda: c.data([cells], *gain, constant=True), has_norm)
    options = {
        "activation": "TANH",
        "cell_clip": c.choice([0, 0.8, 10]),
        "projection_clip": c.choice([0, 0.4]) * has_projection,
        "time_major": time_major,
        "asymmetric_inputs": c.flip(),
    }
    result = c.result(span, shape=[*lead, width])
    operator = c.add(inputs, [result], "UnidirectionalSequenceLSTM", **options)
    if is_integer:
        spans = [([c.near(2**-11)], 0) for _ in range(4)] + [c.span(1, "i8")]
        types = ["i16"] * 4 + ["i8"]
        operator["intermediates"] = list(map(c.result, spans, types))
    c.runs = RUNS


for features in ("coupled peepholes", "norm", "projection", "coupled peepholes norm projection"):
    rule(LSTM, "with " + features, "f32 hybrid i8", is_exact=False)(
        lambda c, features=features: lstm(c, **dict.fromkeys(features.split(), True))
    )


@builds("SVDF")
def svdf(c):
    batch, depth, units = c.randint(1, 3), c.randint(3, 40), c.randint(2, 20)
    rank, memory, is_integer = c.randint(1, 3), c.randint(3, 8), c.type in QUANTIZED
    x, features = c.data([batch, depth], c.span(2)), matrix(c, [units * rank, depth])
    time = matrix(c, [units * rank, memory], "i16" if is_integer else "i8")
    stored = (([c.near(2**-9)], 0), "i16") if is_integer else ()
    state = c.result(*stored, shape=[batch, units * rank * memory], is_variable=True)
    inputs = [x, features, time, bias(c, units, state, time) if c.flip() else -1, state]
    activation = "RELU" if is_integer else c.choice(["NONE", "RELU", "TANH"])
    result = c.result(c.span(3), shape=[batch, units])
    c.add(inputs, [result], "SVDF", rank=rank, activation=activation, asymmetric_inputs=c.flip())
    c.runs = RUNS


# Variables, branches and loops.


def handle(c, name):
    result = c.result(type="handle")
    c.add([], [result], "VarHandle", "VAR_HANDLE")["options"]["name"] = name
    return result


def initialize(c, name, shape, span=None, type=None):
    def build():
        value = c.data(shape, span, type, constant=True)
        c.add([handle(c, name), value], [], name="ASSIGN_VARIABLE")
        return []

    c.add([], [], "CallOnce", "CALL_ONCE", subgraph=c.subgraph(build))


@builds("ASSIGN_VARIABLE CALL_ONCE READ_VARIABLE VAR_HANDLE")
def history(c):
    """The window of a streaming convolution, and the history as it was read before."""
    kept, new, width, span = c.randint(2, 9), c.randint(1, 3), c.randint(1, 20), c.span(4)
    initialize(c, "history", [kept, width], span)
    variable = handle(c, "history")
    old = step(c, "READ_VARIABLE", [variable], [kept, width], span)
    parts = [old, c.data([new, width], span)]
    window = step(c, "CONCATENATION", parts, [kept + new, width], span, table="Concatenation")
    bounds = c.ints([new, 0]), c.ints([kept, width])
    last = step(c, "SLICE", [window, *bounds], [kept, width], span)
    c.add([variable, last], [], name="ASSIGN_VARIABLE")
    c.outputs, c.runs = [window, old], RUNS


def roll(c, x, shape, span):
    """`x` with its first row moved to the end."""
    rows, width = shape
    parts = [
        step(c, "SLICE", [x, c.ints([first, 0]), c.ints([count, width])], [count, width], span)
        for first, count in ((1, rows - 1), (0, 1))
    ]
    return step(c, "CONCATENATION", parts, shape, span, table="Concatenation")


def count(c, value, name, other, type="i32"):
    return step(c, name, [value, other], [], type=type, table="Add" if name == "ADD" else None)


@builds("IF")
def branch(c):
    shape, span = [c.randint(2, 5), c.randint(1, 20)], c.span(4)
    branches = {
        "then_subgraph": c.subgraph(lambda: [roll(c, c.data(shape, span), shape, span)]),
        "else_subgraph": c.subgraph(lambda: [c.data(shape, span)]),
    }
    x = c.data(shape, span)
    flags = [c.data([], type="bool", values=[holds]) for holds in (True, False)]
    c.outputs = [step(c, "IF", [flag, x], shape, span, table="If", **branches) for flag in flags]


def repeat(c, trips, initial, declare, advance):
    """A WHILE that counts to the input `trips`. `declare` gives the other values that it carries,
    and `advance` their next ones from the counter and them."""

    def counters():
        return [c.data([], type="i32") for _ in range(2)]

    def test():
        (done, limit), _ = counters(), declare()
        return [count(c, done, "LESS", limit, "bool")]

    def body():
        (done, limit), carried = counters(), declare()
        return [count(c, done, "ADD", c.ints([1], [])), limit, *advance(done, *carried)]

    inputs = [c.ints([0], []), c.data([], type="i32", values=[trips]), *initial]
    results = list(range(len(c.tensors), len(c.tensors) + len(inputs)))
    c.tensors += [c.tensors[each] | {"name": f"last{each}", "buffer": 0} for each in inputs]
    parts = {"condition_subgraph": c.subgraph(test), "body_subgraph": c.subgraph(body)}
    c.add(inputs, results, "While", "WHILE", **parts)
    return results[2:]


@builds("WHILE")
def loop(c, trips=None):
    """Two values that change places on each trip, so that neither can be written in place."""
    shape, span = [c.randint(4, 7), c.randint(1, 20)], c.span(4)

    def declare():
        return [c.data(shape, span) for _ in range(2)]

    trips = c.randint(2, 5) if trips is None else trips
    c.outputs = repeat(c, trips, declare(), declare, lambda _, a, b: [b, roll(c, a, shape, span)])


rule("WHILE", "of no trips")(lambda c: loop(c, 0))


@rule("WHILE", "that adds to a variable", "i32")
def loop_with_state(c):
    def advance(done):
        variable = handle(c, "total")
        total = count(c, step(c, "READ_VARIABLE", [variable], []), "ADD", done)
        c.add([variable, total], [], name="ASSIGN_VARIABLE")
        return []

    initialize(c, "total", [])
    repeat(c, 5, [], list, advance)
    c.outputs, c.runs = [step(c, "READ_VARIABLE", [handle(c, "total")], [])], RUNS


@rule("WHILE", "that fills a list")
def loop_with_list(c):
    """As the converter writes it: the list is joined from its head, the item and its tail."""

    def declare():
        return [c.data([5, 3]), c.data([1, 3])]

    def advance(done, items, item):
        def start_with(scalar, rest):
            first = step(c, "EXPAND_DIMS", [scalar, c.ints([0], [])], [1], type="i32")
            parts = [first, c.ints([rest])]
            return step(c, "CONCATENATION", parts, [2], type="i32", table="Concatenation")

        after = count(c, done, "ADD", c.ints([1], []))
        head = step(c, "SLICE", [items, c.ints([0, 0]), start_with(done, -1)], [])
        tail = step(c, "SLICE", [items, start_with(after, 0), c.ints([-1, -1])], [])
        joined = step(c, "CONCATENATION", [head, item, tail], [5, 3], table="Concatenation")
        return [joined, step(c, "ADD", [item, item], [1, 3], table="Add")]

    c.outputs = repeat(c, 4, declare(), declare, advance)


@rule("WHILE", "whose value grows", refusal=True)
def growing_loop(c):
    def advance(_, x):
        return [step(c, "CONCATENATION", [x, x], [4], table="Concatenation")]

    c.outputs = repeat(c, 2, [c.data([2])], lambda: [c.data([2])], advance)


# Detection.


@builds("TOPK_V2")
def top_k(c):
    shape, span = c.shape(), c.span(4)
    inputs = [c.data(shape, span), c.ints([c.randint(1, shape[-1])], [])]
    c.add(inputs, [c.result(span), c.result(type="i32")])


@rule("TOPK_V2", "with ties", "f32 i8")
def top_k_ties(c):
    span = c.span(4)
    inputs = [c.data([16], span, values=lambda v: round(v) % 3), c.ints([12], [])]
    c.add(inputs, [c.result(span), c.result(type="i32")])


@builds("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5")
def suppression(c, most=None):
    def scalar(value):
        return c.data([], type="f32", values=[value], constant=c.flip())

    boxes, is_soft = c.randint(20, 60), c.name.endswith("V5")
    inputs = [c.data([boxes, 4]), c.data([boxes], values=abs), c.ints([most or 6], [])]
    inputs += [scalar(c.near(0.3)), scalar(c.near(1))] + ([scalar(c.near(0.5))] if is_soft else [])
    scores = [c.result()] if is_soft else []
    c.add(inputs, [c.result(type="i32"), *scores, c.result(type="i32")])


rule("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", "with rows to spare", is_exact=False)(
    lambda c: suppression(c, 70)
)


@builds(DETECTION)
def detection(c, is_regular=False, most=4, classes_each=1):
    boxes, classes = c.randint(40, 90), c.randint(3, 6)
    columns, is_float = classes + c.flip(), c.type not in QUANTIZED
    # The reference breaks a tie among one box's classes by the order of a heap.
    scores = [code for _ in range(boxes) for code in c.sample(range(128), columns)]
    anchors = [c.randint(20, 100) for _ in range(boxes * 4)]
    if c.type == "f32":
        scores, anchors = ([code / 128 for code in codes] for codes in (scores, anchors))
    span = None if is_float else ([1 / 128], 0)
    inputs = [
        c.data([1, boxes, 4], c.span(4)),
        c.data([1, boxes, columns], span, values=scores),
        c.data([boxes, 4], span, values=anchors, constant=True),
    ]
    operator = c.add(inputs, [c.result(type="f32") for _ in range(4)])
    operator["custom_options"] = {
        "max_detections": most,
        "max_classes_per_detection": classes_each,
        "detections_per_class": 3,
        "use_regular_nms": is_regular,
        "num_classes": classes,
        "nms_score_threshold": 0.25,
        "nms_iou_threshold": c.near(0.25),
    } | dict(y_scale=10.0, x_scale=9.0, h_scale=5.0, w_scale=6.0)


for why, options in {
    "with several classes for a box": dict(classes_each=2),
    "class by class": dict(is_regular=True, most=8),
    "class by class, with rows to spare": dict(is_regular=True, most=30),
}.items():
    rule(DETECTION, why, "f32 u8", is_exact=False)(lambda c, o=options: detection(c, **o))
