#!/usr/bin/env python3
"""Time the .tflite models of a folder beside the peers, and put the results in the docs.

Usage: tflite_models.py BIN_DIR FOLDER. `./dev bench` prepares the folder and the environment.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import openvino
from ai_edge_litert.interpreter import Interpreter

import report
from side_by_side import Array, Compiled, race

Run = Callable[[], object]


def load_litert(model: Path, inputs: list[Array]) -> Run:
    interpreter = Interpreter(str(model), num_threads=1)
    interpreter.allocate_tensors()
    for detail, value in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(detail["index"], value)
    return lambda: interpreter.invoke()


def load_openvino(model: Path, inputs: list[Array]) -> Run:
    compiled = openvino.Core().compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": 1})
    request = compiled.create_infer_request()
    request.infer(inputs)
    return lambda: request.infer()


def load_onnxruntime(model: Path, inputs: list[Array]) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.with_suffix(".onnx"), options)
    feed = {info.name: value for info, value in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: session.run(None, feed)


def measure(bin_dir: Path, model: Path) -> report.Row:
    inputs = list(np.load(model.with_suffix(".inputs.npz")).values())
    expected = list(np.load(model.with_suffix(".outputs.npz")).values())
    start = time.perf_counter()
    compiled = Compiled(bin_dir, model, expected)
    compile_seconds = time.perf_counter() - start
    run = compiled.bind(*inputs)
    run()
    if not all(map(np.array_equal, compiled.outputs, expected)):
        sys.exit(f"{model.name}: the outputs differ from the reference kernels'")
    times = race(
        {
            "XNNPACK": load_litert(model, inputs),
            "OpenVINO": load_openvino(model, inputs),
            "ONNX Runtime": load_onnxruntime(model, inputs),
            "quant-opt": run,
        }
    )
    return report.Row(model.stem, times.pop("quant-opt"), times, compile_seconds)


def measure_peaks() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "peak"), Path(__file__).with_name("peak.c")
        compiler = os.environ.get("CC", "clang-22")
        subprocess.run([compiler, "-O2", "-march=native", source, "-o", program], check=True)
        lines = subprocess.check_output([program], text=True).splitlines()
    return {name: float(rate) for name, rate in (line.split("\t") for line in lines)}


def main() -> None:
    bin_dir, folder = map(Path, sys.argv[1:])
    rows = [measure(bin_dir, model) for model in folder.glob("*.tflite")]
    report.publish(sorted(rows, key=lambda row: row.seconds), measure_peaks())


if __name__ == "__main__":
    main()
