"""The ONNX ops of transformers, narrow types, and graphs whose sizes have ranges."""

from graphs import constant, fixed, floats, given, op, some
from onnx_cases import CUBE, FLOAT, NARROW, case, ms


def ranged(*roots, why="", **options):
    """Two cases. In the second, each open axis has a range that passes its size."""
    case(*roots, why=why, **options)
    second = case(*roots, why=f"{why} with ranges".strip(), **options)
    inputs, open_axes = second.graph.inputs, second.graph.open_axes
    sizes = {inputs[name].shape[axis] for name in inputs for axis in open_axes[name]}
    second.flags = [f"--dim=n{size}=1..{size + 5}" for size in sorted(sizes)]


def tokens(width, length=5, batch=2):
    return floats(batch, length, width, within=(-1, 1), open_axes=(1,))


def heads(count, length, size=8):
    return floats(2, count, length, size, within=(-1, 1), open_axes=(2,))


def table(*shape, within=(-1, 1)):
    return fixed(floats(*shape, within=within))


def scales(*shape):
    return table(*shape, within=(0.01, 0.05))


def stored(type, *shape, **options):
    return fixed(some(type, *shape, **options))


def flags(*shape):
    return some("i32", *shape, within=(0, 1), open_axes=(len(shape) - 1,))


# Functions and ranges.
for name in ("Sin", "Cos"):
    case(op(name, CUBE), op(name, floats(40, within=(-3e4, 3e4))))
case(op("Range", 0.5, 3.1, 0.25), op("Range", 1.0, -2.0, -1.0), why="of floats")
case(ms("Gelu", CUBE), ms("BiasGelu", CUBE, table(4)))
case(ms("FastGelu", CUBE), ms("FastGelu", CUBE, table(4)))
case(ms("QuickGelu", CUBE), ms("QuickGelu", CUBE, alpha=1.0))

# Float16.
AWKWARD = given("f32", [0.1, -1 / 3, 65519.0, 65520.0, 1e-7, 2.98e-8, 6e-5, -0.0, 2049.0, 2051.0])
case(op("Cast", AWKWARD, to=NARROW["f16"]), why="to float16")
case(op("Cast", some("f16", 9), to=FLOAT), why="from float16", is_exact=True)
case(op("Add", some("f16", 3, 4), stored("f16", 4)), why="in float16")

# Four bits.
for type in ("i4", "ui4"):
    zero = stored(type, 3)
    ranged(
        op(
            "DequantizeLinear",
            op("QuantizeLinear", floats(2, 3, 4, open_axes=(0,)), [0.2, 0.4, 0.8], zero),
            *([0.2, 0.4, 0.8], zero),
        ),
        why=f"after quantizing to {type}",
        is_exact=True,
    )
    blocks = stored(type, 40, 7), scales(3, 7), stored(type, 3, 7)
    weights = op("DequantizeLinear", *blocks, axis=0, block_size=16)
    ranged(op("MatMul", tokens(40), weights), why=f"with blocks of {type}")


def packed(depth, columns, bits=4, size=32, zeros=None, has_bias=False, **attributes):
    count = -(-depth // size)
    operands = [stored("ui8", columns, count, size * bits // 8), scales(columns, count)]
    operands += [zeros and zeros(columns, count), None, table(columns) if has_bias else None]
    sizes = dict(K=depth, N=columns, bits=bits, block_size=size)
    return ms("MatMulNBits", tokens(depth), *operands, **sizes, **attributes)


def nibbles(columns, count):
    return stored("ui8", columns, (count + 1) // 2)


def whole_floats(columns, count):
    return constant("f32", [float(i % 16) for i in range(columns * count)], [columns, count])


ranged(packed(96, 20), packed(70, 3, size=16, zeros=nibbles, has_bias=True))
case(packed(64, 5, zeros=whole_floats), why="with float zero points")
case(packed(64, 5, bits=8), packed(64, 5, bits=2), why="of other widths")
ranged(
    packed(96, 20, accuracy_level=4),
    packed(96, 70, zeros=nibbles, accuracy_level=4),
    why="on bytes",
)
ROWS = some("i64", 2, 3, within=(-6, 5), open_axes=(1,))
ranged(
    ms("GatherBlockQuantized", stored("i4", 6, 40), ROWS, scales(6, 3), block_size=16),
    ms("GatherBlockQuantized", stored("ui4", 6, 33), ROWS, scales(6, 3), block_size=16),
    ms("GatherBlockQuantized", stored("ui8", 6, 24), ROWS, scales(6, 3), block_size=16),
)
case(
    *[
        ms("GatherBlockQuantized", data, ROWS, scales(6, 3), zeros, block_size=16, **attributes)
        for data, zeros, attributes in (
            (stored("i4", 6, 48), stored("i4", 6, 3), {}),
            (stored("ui8", 6, 24), stored("ui8", 6, 2), {}),
            (stored("ui8", 6, 48), stored("ui8", 6, 3), {"bits": 8}),
        )
    ],
    why="with zero points",
)
case(
    *[
        ms("GatherBlockQuantized", stored("i4", 20, 6), ROWS, scales(2, 6), block_size=16, **axes)
        for axes in ({"quantize_axis": 0}, {"quantize_axis": 0, "gather_axis": 1})
    ],
    why="along other axes",
)

# Products.
BYTES = stored("i8", 24, 18, within=(-60, 60))
ranged(
    ms("DynamicQuantizeMatMul", tokens(24), BYTES, 0.01),
    ms("DynamicQuantizeMatMul", tokens(24), BYTES, scales(18), stored("i8", 18), table(18)),
)
ZEROS = constant("ui8", 130), constant("i8", 0)
case(ms("MatMulIntegerToFloat", some("ui8", 2, 5, 24), BYTES, 0.02, scales(18), *ZEROS, table(18)))
case(
    ms("FusedMatMul", floats(2, 5, 3), floats(2, 4, 5), transA=1, transB=1, alpha=0.5),
    ms("FusedMatMul", floats(3, 2, 5), floats(5, 2, 4), transBatchA=1, transBatchB=1),
)

# Norms.
for width in (16, 10):
    x, gain, why = tokens(width), table(width), f"of {width}"
    ranged(op("RMSNormalization", x, gain), why=why, opset=23)
    ranged(op("LayerNormalization", x, gain, table(width)), why=why)
    ranged(ms("SkipLayerNormalization", x, tokens(width), gain, table(width), gain), why=why)
case(op("SimplifiedLayerNormalization", CUBE, table(3, 4), axis=1, epsilon=0.1))
SKIPPED = ms("SkipSimplifiedLayerNormalization", CUBE, floats(3, 4), table(4), table(4), count=4)
case(op("Add", SKIPPED[0], SKIPPED[3]), why="of the results of a skip norm")
IDS = some("i32", 2, 5, within=(0, 6), open_axes=(1,)), flags(2, 5)
PADDING = given("i32", [1, 1, 1, 0, 0, 1, 1, 1, 1, 1], [2, 5])
SHAPES = (7, 16), (12, 16), (2, 16), (16,), (16,)
ranged(ms("EmbedLayerNormalization", *IDS, *[table(*shape) for shape in SHAPES], count=2))
case(
    ms("EmbedLayerNormalization", *IDS, *[table(*shape) for shape in SHAPES], PADDING, count=3),
    why="with a mask",
)
CODED = [stored("ui8", *shape) for shape in SHAPES]
PARAMETERS = [0.01, 0.02, 0.03, 0.01, 0.02, *[constant("ui8", 120 + i) for i in range(5)]]
case(ms("QEmbedLayerNormalization", *IDS, *CODED, PADDING, *PARAMETERS, count=2))

# Rotary embeddings.
PLACES = some("i64", 2, 5, within=(0, 19), open_axes=(1,))
for interleaved in (0, 1):
    angles, half = (table(20, 4), table(20, 4)), (table(20, 2), table(20, 2))
    options = dict(interleaved=interleaved)
    part = dict(rotary_embedding_dim=4, num_heads=3, **options)
    ranged(
        op("RotaryEmbedding", heads(3, 5), *angles, PLACES, **options),
        op("RotaryEmbedding", tokens(24), *half, PLACES, **part),
        op("RotaryEmbedding", heads(3, 5), tokens(4), tokens(4), **options),
        why=f"interleaved {interleaved}",
        opset=23,
    )
    ranged(
        ms("RotaryEmbedding", tokens(24), PLACES, *angles, **options),
        ms("RotaryEmbedding", heads(3, 5), given("i64", [3]), *half, **part),
        why=f"interleaved {interleaved}",
    )


# ONNX's attention.
def attention(*rest, why, **attributes):
    root = op("Attention", heads(4, 3), heads(2, 5), heads(2, 5, 6), *rest, **attributes)
    (case if rest else ranged)(root, why=why, opset=24)


attention(why="grouped")
attention(why="causal", is_causal=1, scale=0.2)
attention(why="capped", softcap=0.5)
attention(floats(3, 5), why="with a mask")
attention(given("i1", [0] * 5 + [1, 0] * 5, [3, 5]), why="with a row that sees nothing")
attention(None, heads(2, 4), heads(2, 4, 6), why="with a cache", count=3)
attention(None, None, None, given("i64", [4, 5]), why="with lengths")
attention(floats(3, 9), heads(2, 4), heads(2, 4, 6), why="scores", count=4, qk_matmul_output_mode=3)
JOINED = tokens(32), tokens(16, 7), tokens(12, 7)
ranged(op("Attention", *JOINED, q_num_heads=4, kv_num_heads=2), why="of joined heads", opset=23)

# ONNX Runtime's.
PROJECTION = table(10, 48), table(48)
for why, mask in {
    "": None,
    "with lengths": given("i32", [3, 5]),
    "with ends and starts": given("i32", [4, 5, 1, 0]),
    "with flags": PADDING,
}.items():
    case(ms("Attention", tokens(10), *PROJECTION, mask, num_heads=2), why=why)
ranged(ms("Attention", tokens(10), *PROJECTION, num_heads=2, unidirectional=1), why="causal")
case(
    ms(
        "Attention", tokens(10), *PROJECTION, None, None, floats(1, 2, 5, 5), num_heads=2, scale=0.1
    ),
    ms("Attention", tokens(10), *PROJECTION, num_heads=2, qkv_hidden_sizes=[12, 12, 24]),
    why="with a bias, or other sizes",
)
PAST = floats(2, 2, 2, 3, 8, within=(-1, 1))
case(
    ms("Attention", tokens(10), *PROJECTION, None, PAST, num_heads=2, unidirectional=1, count=2),
    why="with a cache",
)
QUANTIZED = some("ui8", 2, 5, 10), stored("i8", 10, 48, within=(-60, 60)), table(48), 0.01, 0.01
case(ms("QAttention", *QUANTIZED, given("i32", [3, 5]), *ZEROS, num_heads=2))
CROSS = tokens(16, 3), tokens(16), tokens(12)
ranged(ms("MultiHeadAttention", *CROSS, table(44), num_heads=2))
case(ms("MultiHeadAttention", *CROSS, None, PADDING, floats(2, 1, 3, 5), num_heads=2), why="masked")
SELF = tokens(16), tokens(16), tokens(16), None, None, None, heads(2, 4), heads(2, 4)
ranged(ms("MultiHeadAttention", *SELF, num_heads=2, unidirectional=1, count=3), why="with a cache")


def grouped(length, past, *rest, is_packed=False, batch=1, lengths=None, **attributes):
    widths = [128, None, None] if is_packed else [64, 32, 32]
    operands = [width and tokens(width, length, batch) for width in widths]
    for _ in range(2):
        operands.append(floats(batch, 2, past, 16, open_axes=(2,)) if past else None)
    operands += [given("i32", lengths or [past + length - 1] * batch), given("i32", past + length)]
    sizes = dict(num_heads=4, kv_num_heads=2, count=3)
    return ms("GroupQueryAttention", *operands, *rest, **sizes, **attributes)


ANGLES = table(40, 8), table(40, 8)
ranged(grouped(5, 0), grouped(1, 6, batch=2), grouped(3, 4, is_packed=True))
ranged(
    grouped(5, 0, *ANGLES, do_rotary=1),
    grouped(1, 6, *ANGLES, do_rotary=1, rotary_interleaved=1),
    why="rotated",
)
case(grouped(7, 0, local_window_size=2), grouped(2, 5, softcap=0.7), why="windowed or capped")
case(grouped(2, 3, smooth_softmax=1), why="smooth", refusal=True)

# Shape arithmetic, as exporters write it.
X = floats(3, 7, 6, open_axes=(0, 1))
LENGTH = op("Gather", op("Shape", X), 1)
COUNTED = op("Range", 0, LENGTH, 1)
ranged(
    op("Reshape", X, op("Concat", [-1], op("Unsqueeze", op("Mul", LENGTH, 2), [0]), [3], axis=0)),
    op("Slice", table(20, 4), [0], op("Unsqueeze", LENGTH, [0]), [0]),
    op("Where", op("LessOrEqual", COUNTED, op("Unsqueeze", COUNTED, [1])), 0.0, -1.0),
    op("Concat", X, X, axis=1),
    op("Slice", X, [-1], [2**62], [1]),
    op("Transpose", X, perm=[2, 0, 1]),
    op("ReduceSum", X, [1]),
    op("Softmax", X, axis=1),
    op("MatMul", X, op("Transpose", X, perm=[0, 2, 1])),
    why="by the sizes",
)
IMAGES = floats(3, 2, 8, 8, open_axes=(0,))
POOLED = op("MaxPool", op("Conv", IMAGES, table(4, 2, 3, 3)), kernel_shape=[2, 2])
ranged(op("Gemm", op("Flatten", op("GlobalAveragePool", POOLED)), table(4, 3)), why="of a batch")

# Weights that are large enough to be resources, among ops that would fold others.
WORDS, CODES = table(300, 56), stored("ui8", 300, 220, within=(100, 160))
PICKED = some("i64", 2, 3, within=(-300, 299), open_axes=(1,))
ranged(
    op("Gather", WORDS, PICKED),
    op("QuantizeLinear", op("Gather", WORDS, PICKED), 0.01),
    op("Gather", WORDS, [1, 5]),
    op("DequantizeLinear", op("Gather", CODES, PICKED), 0.5),
    op("MatMul", tokens(300, 3), WORDS),
    why="from large tables",
)
ranged(
    op("MatMulInteger", some("ui8", 2, 300, open_axes=(0,)), CODES, None, constant("ui8", 130)),
    ms("DynamicQuantizeMatMul", tokens(300), CODES, 0.01, constant("ui8", 130)),
    why="with large weights",
)
