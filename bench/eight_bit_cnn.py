#!/usr/bin/env python3
"""Time an eight-bit GraphDef CNN in quant-opt and in TensorFlow, in turns, one thread each.

Usage: eight_bit_cnn.py [BIN_DIR]. Needs tensorflow-cpu 2.19. The graph has seeded random
weights, and the form that TensorFlow's own eight-bit rewriter gave to frozen networks.
"""

import sys
import tempfile
from pathlib import Path
from typing import TypeAlias

import numpy as np
import tensorflow as tf

from side_by_side import Compiled, time_in_turns

# Codes, and the least and greatest value of their range.
Coded: TypeAlias = tuple[tf.Tensor, tf.Tensor, tf.Tensor]

SIDE = 64
CHANNELS = [3, 32, 64, 128, 128]
CLASSES = 100
ops = tf.raw_ops
random = np.random.default_rng(1)


def constant(*shape: int) -> Coded:
    codes = random.integers(0, 256, shape, np.uint8)
    return tf.constant(codes, tf.quint8), tf.constant(-0.11), tf.constant(0.1)


def narrow(x: Coded) -> Coded:
    wide = {"input": x[0], "input_min": x[1], "input_max": x[2]}
    low, high = ops.RequantizationRange(**wide)
    codes, low, high = ops.Requantize(
        **wide, requested_output_min=low, requested_output_max=high, out_type=tf.quint8
    )
    return codes, low, high


def convolve(x: Coded, inputs: int, outputs: int) -> Coded:
    w, bias = constant(3, 3, inputs, outputs), constant(outputs)
    sums = ops.QuantizedConv2D(
        input=x[0],
        min_input=x[1],
        max_input=x[2],
        filter=w[0],
        min_filter=w[1],
        max_filter=w[2],
        strides=[1, 1, 1, 1],
        padding="SAME",
    )
    x = narrow(sums)
    sums = ops.QuantizedBiasAdd(
        input=x[0],
        min_input=x[1],
        max_input=x[2],
        bias=bias[0],
        min_bias=bias[1],
        max_bias=bias[2],
        out_type=tf.qint32,
    )
    x = narrow(sums)
    codes, low, high = ops.QuantizedRelu(features=x[0], min_features=x[1], max_features=x[2])
    return codes, low, high


def build() -> int:
    """Add the network to the default graph, and return its multiply-adds."""
    image = tf.compat.v1.placeholder(tf.float32, (1, SIDE, SIDE, CHANNELS[0]), "image")
    x = ops.QuantizeV2(input=image, min_range=-1.0, max_range=1.0, T=tf.quint8, mode="MIN_FIRST")
    side, products = SIDE, 0
    for layer in range(1, len(CHANNELS)):
        x = convolve(x, CHANNELS[layer - 1], CHANNELS[layer])
        products += side * side * 9 * CHANNELS[layer - 1] * CHANNELS[layer]
        if layer > 1:
            two = [1, 2, 2, 1]
            x = ops.QuantizedMaxPool(
                input=x[0], min_input=x[1], max_input=x[2], ksize=two, strides=two, padding="VALID"
            )
            side //= 2
    depth = side * side * CHANNELS[-1]
    x = ops.QuantizedReshape(tensor=x[0], shape=[1, depth], input_min=x[1], input_max=x[2])
    w = constant(depth, CLASSES)
    x = narrow(ops.QuantizedMatMul(a=x[0], min_a=x[1], max_a=x[2], b=w[0], min_b=w[1], max_b=w[2]))
    ops.Dequantize(input=x[0], min_range=x[1], max_range=x[2], mode="MIN_FIRST", name="logits")
    return products + depth * CLASSES


def main() -> None:
    bin_dir = Path(sys.argv[1] if len(sys.argv) > 1 else "build/bin")
    image = random.uniform(-1, 1, (1, SIDE, SIDE, CHANNELS[0])).astype(np.float32)
    with tf.Graph().as_default() as graph:
        products = build()
    threads = {"intra_op_parallelism_threads": 1, "inter_op_parallelism_threads": 1}
    session = tf.compat.v1.Session(graph=graph, config=tf.compat.v1.ConfigProto(**threads))
    theirs = session.run("logits:0", {"image:0": image})
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "net.pb")
        model.write_bytes(graph.as_graph_def().SerializeToString())
        compiled = Compiled(bin_dir, model, [theirs], ["--to=logits"])

    steps = np.abs(compiled.bind(image)() - theirs).max() / (np.ptp(theirs) / 255)
    print(f"{products / 1e6:.0f} million multiply-adds; largest difference {steps:.4f} steps")
    print(time_in_turns(lambda: session.run("logits:0", {"image:0": image}), compiled.bind(image)))


if __name__ == "__main__":
    main()
