"""Compares quant-run with ONNX Runtime, on random graphs that its quantizer writes in each form.

Floats may differ in their last bits, so a cast may round a value that is at a tie the other way.
Each tensor that differs must be such a cast's, and differ by one step at such places alone. It then
becomes an input with ONNX Runtime's values, and the rest of the graph is compared again.
"""

import argparse
import collections
import logging
import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from arrays import Array
from cases import run_here
from onnx import helper, numpy_helper
from onnx_graphs import Network
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType
from runtimes import run_apart, run_onnx

# Beside the form, the types of activations and weights.
FORMS = {
    "QDQ u8": (QuantFormat.QDQ, QuantType.QUInt8, QuantType.QInt8),
    "QDQ s8": (QuantFormat.QDQ, QuantType.QInt8, QuantType.QInt8),
    "QDQ 16": (QuantFormat.QDQ, QuantType.QUInt16, QuantType.QInt8),
    "QOperator u8": (QuantFormat.QOperator, QuantType.QUInt8, QuantType.QUInt8),
    "QOperator s8": (QuantFormat.QOperator, QuantType.QInt8, QuantType.QInt8),
    "dynamic u8": (None, None, QuantType.QUInt8),
    "dynamic s8": (None, None, QuantType.QInt8),
}
# Of a tensor's largest magnitude.
FLOAT_ERROR = 2e-5


class Samples(quantization.CalibrationDataReader):
    def __init__(self, network):
        self.samples = iter([{"x": network.draw_input()} for _ in range(4)])

    def get_next(self):
        return next(self.samples, None)


def quantize(network, form, path):
    format, activations, weights = FORMS[form]
    # With seven bits no kernel of ONNX Runtime saturates a pair of products.
    options = dict(weight_type=weights, reduce_range=True, per_channel=network.flip())
    if format is None:
        quantization.quantize_dynamic(network.finish(), path, **options)
    else:
        options |= dict(quant_format=format, activation_type=activations)
        quantization.quantize_static(network.finish(), path, Samples(network), **options)
    return onnx.load(path)


def save(model, outputs, path):
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    onnx.save(model, path)
    return path


def agrees(got, want):
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return False
    error = FLOAT_ERROR * np.nanmax(np.abs(want), initial=1e-9) if want.dtype.kind == "f" else 0
    return np.allclose(got, want, rtol=0, atol=error, equal_nan=True)


def is_at_ties(node, got, tensors):
    """Whether `got` differs from the codes of `node` only as a cast may."""
    if "Quantize" not in node.op_type or got.shape != (want := tensors[node.output[0]]).shape:
        return False
    scale = tensors[node.output[1] if len(node.output) > 1 else node.input[1]]
    steps = tensors[node.input[0]].astype(float) / scale
    is_tie = np.abs(steps % 1 - 0.5) <= FLOAT_ERROR * np.abs(steps).max()
    return np.all(np.abs(got.astype(int) - want) <= is_tie)


def compare(model, x, folder, flags):
    """The number of casts that round a tie the other way, or else what is wrong."""
    result, path = model.graph.output[0].name, folder / "compared.onnx"
    producers = {name: node for node in model.graph.node for name in node.output}
    tensors = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    values = run_apart(run_onnx, save(model, producers, path), [x])
    if values is None:
        return "no reference"
    tensors |= dict(zip(producers, values, strict=True), x=x)
    inputs = [x]

    def find_difference(names):
        save(model, names, path)
        shutil.rmtree(folder / "results", ignore_errors=True)
        outcome = run_here(path, [list(map(Array.from_numpy, inputs))], folder, flags)
        if isinstance(outcome, str):
            raise ValueError(outcome)
        pairs = zip(names, (each.to_numpy() for each in outcome), strict=True)
        return next(((name, got) for name, got in pairs if not agrees(got, tensors[name])), None)

    codes = [name for name in producers if tensors[name].dtype.itemsize < 4 and name != result]
    while find_difference([result]):
        name, got = find_difference([*codes, result]) or (result, None)
        if name == result or not is_at_ties(producers[name], got, tensors):
            return f"{name} differs"
        codes.remove(name)
        producers[name].output[0] = name + " unused"
        type = helper.np_dtype_to_tensor_dtype(got.dtype)
        model.graph.input.append(helper.make_tensor_value_info(name, type, got.shape))
        inputs.append(tensors[name])
    return len(inputs) - 1


def check(seed, folder=None):
    form = list(FORMS)[seed % len(FORMS)]
    flags = [f"--fold={['default', 'exact'][seed % 3 // 2]}"] + ["--kernels=loops"] * (
        seed % 5 == 0
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder, network = folder or Path(temporary), Network(seed)
        x = network.draw_input()
        if (model := run_apart(quantize, network, form, folder / "model.onnx")) is None:
            return "no reference"
        try:
            outcome = compare(model, x, folder, flags)
        except ValueError as error:
            outcome = str(error)
    if isinstance(outcome, int):
        return "equal but for ties" if outcome else "equal"
    if outcome != "no reference":
        print(f"seed {seed}, {form}, {' '.join(flags)}: {outcome}", flush=True)
    return outcome if outcome == "no reference" else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder that holds quant-run")
    parser.add_argument("--graphs", type=int, default=1100, help="a few have no reference")
    parser.add_argument("--seed", type=int, help="check this graph alone, and leave its files here")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{arguments.bin.resolve()}{os.pathsep}{os.environ['PATH']}"
    logging.disable(logging.WARNING)
    if arguments.seed is not None:
        totals = collections.Counter([check(arguments.seed, Path())])
    else:
        with multiprocessing.Pool() as pool:
            totals = collections.Counter(pool.imap_unordered(check, range(arguments.graphs)))
    print(", ".join(f"{count} {outcome}" for outcome, count in totals.most_common()))
    sys.exit(totals["wrong"] != 0)


if __name__ == "__main__":
    main()
