"""Compares quant-run with a real interpreter, on random models of each operator.

Run it with the Python of an environment that has the runtime that --match names.
"""

import argparse
import collections
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from tflite_cases import BUILDERS, Case, get_forms

# See docs/numerics.md.
WRONG_IN_REFERENCE = {("tflite-2.19", "SUM", "i8"), ("micro", "SPACE_TO_BATCH_ND", "i8")}


def load_runtime(match):
    """A function from a model, its inputs and the number of outputs to those outputs."""
    if match == "micro":
        from tflite_micro.python.tflite_micro import runtime

        def run_micro(model, inputs, count):
            interpreter = runtime.Interpreter.from_file(str(model), arena_size=1 << 26)
            for index, value in enumerate(inputs):
                interpreter.set_input(value, index)
            interpreter.invoke()
            return [interpreter.get_output(index) for index in range(count)]

        return run_micro

    if match == "litert":
        from ai_edge_litert.interpreter import Interpreter, OpResolverType
    else:
        from tensorflow.lite.python.interpreter import Interpreter, OpResolverType

    def run(model, inputs, _):
        interpreter = Interpreter(
            str(model), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )
        interpreter.allocate_tensors()
        for detail, value in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(detail["index"], value)
        interpreter.invoke()
        return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]

    return run


def run_apart(runtime, model, inputs, count):
    """None if the runtime refuses the model, which it may do by aborting."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    if (child := os.fork()) == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            sender.send(runtime(model, inputs, count))
        finally:
            os._exit(0)
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        os.waitpid(child, 0)


def run_ours(arguments, model, inputs, folder, kernels):
    """The outputs, or the error's text."""
    command = [arguments.bin / "quant-run", model, f"--output-dir={folder}/{kernels}"]
    for index, value in enumerate(inputs):
        np.save(folder / f"in{index}.npy", value)
        command.append(f"--input={folder}/in{index}.npy")
    flags = [f"--match={arguments.match}", f"--kernels={kernels}"]
    done = subprocess.run(command + flags, capture_output=True, text=True, timeout=60)
    if done.returncode != 0:
        return f"status {done.returncode}: {done.stderr.strip()}"
    return [np.load(path) for path in sorted((folder / kernels).iterdir())]


def describe_difference(got, want):
    if got.shape != want.shape or got.dtype != want.dtype:
        return f"got {got.dtype}{got.shape}, expected {want.dtype}{want.shape}"
    if got.dtype == np.float32:
        wrong = ~np.isclose(got, want, rtol=1e-5, atol=1e-5 * max(1, np.abs(want).max(initial=0)))
    else:
        wrong = got != want
    if not wrong.any():
        return None
    return f"{wrong.sum()} of {wrong.size} differ: got {got[wrong][0]}, expected {want[wrong][0]}"


def transpose_beforehand(case, inputs):
    """The inputs of an equal BATCH_MATMUL that 2.19 gets right; see docs/numerics.md."""
    (operator,) = case.operators
    lhs, rhs = (case.tensors[index] for index in operator["inputs"])
    if not operator["options"]["transpose_lhs"] or rhs["shape"][-3:-2] != [1]:
        return inputs
    transposed = inputs[0].swapaxes(-1, -2).copy()
    operator["options"]["transpose_lhs"], lhs["shape"] = False, transposed.shape
    return [transposed, *inputs[1:]]


def check(arguments, runtime, case, folder):
    inputs = [
        np.frombuffer(data, f"<{letter}").reshape(shape) for letter, shape, data in case.inputs
    ]
    model = case.write(folder)
    ours = run_ours(arguments, model, inputs, folder, "vector")
    if not isinstance(ours, str):
        loops = run_ours(arguments, model, inputs, folder, "loops")
        # Micro infers no shapes.
        for index, output in zip(case.outputs, ours, strict=True):
            case.tensors[index]["shape"] = output.shape
        if (arguments.match, case.name) == ("tflite-2.19", "BATCH_MATMUL"):
            inputs = transpose_beforehand(case, inputs)
        case.write(folder)
    wanted = run_apart(runtime, model, inputs, len(case.outputs))
    if isinstance(ours, str):
        if not ours.startswith("status 1:"):
            return ours
        return "refused" if wanted is None or "unsupported" in ours else ours
    if any(a.tobytes() != b.tobytes() for a, b in zip(ours, loops, strict=True)):
        return "the kernels and the loops differ"
    if wanted is None:
        return "no reference"
    return next(filter(None, map(describe_difference, ours, wanted)), "equal")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder that holds quant-run")
    parser.add_argument("operators", nargs="*", default=sorted(BUILDERS))
    parser.add_argument("--match", default="tflite-2.19")
    parser.add_argument("--seeds", type=int, default=10, help="models for each operator and type")
    parser.add_argument(
        "--bulk",
        type=int,
        default=1,
        help="times as much data; some hundreds show a ratio's last bits",
    )
    arguments = parser.parse_args()
    runtime = load_runtime(arguments.match)
    totals = collections.Counter()
    for name in arguments.operators:
        for form in get_forms(name):
            if (arguments.match, name, form) in WRONG_IN_REFERENCE:
                continue
            for seed in range(arguments.seeds):
                with tempfile.TemporaryDirectory() as folder:
                    outcome = check(
                        arguments, runtime, Case(name, form, seed, arguments.bulk), Path(folder)
                    )
                if outcome not in ("equal", "refused", "no reference"):
                    print(f"{name} {form} seed {seed}: {outcome}", flush=True)
                    outcome = "wrong"
                totals[outcome] += 1
                if outcome == "refused" and seed == 0:
                    break
    print(", ".join(f"{count} {outcome}" for outcome, count in totals.most_common()))
    sys.exit(totals["wrong"] != 0)


if __name__ == "__main__":
    main()
