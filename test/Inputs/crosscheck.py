"""Compares quant-run with a real interpreter, on random models of each operator.

Run it with the Python of an environment that has the runtime that --match names.
"""

import argparse
import collections
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from cases import list_frames, run_here
from runtimes import load_tflite, run_apart
from tflite_cases import BUILDERS, WRONG_IN_REFERENCE, Case, get_forms


def run_ours(arguments, model, case, folder, kernels):
    """The outputs, or the error's text."""
    flags = [f"--match={arguments.match}", f"--kernels={kernels}"]
    outcome = run_here(model, list_frames(case), folder, flags)
    return outcome if isinstance(outcome, str) else [each.to_numpy() for each in outcome]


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


def check(arguments, runtime, case, folder):
    frames = [[each.to_numpy() for each in inputs] for inputs in list_frames(case)]
    model = case.write(folder)
    ours = run_ours(arguments, model, case, folder, "vector")
    if not isinstance(ours, str):
        loops = run_ours(arguments, model, case, folder, "loops")
        # Micro infers no shapes.
        for index, output in zip(case.outputs, ours, strict=True):
            case.tensors[index]["shape"] = output.shape
        if arguments.match == "tflite-2.19":
            frames = list(map(case.transpose_beforehand, frames))
        case.write(folder)
    wanted = run_apart(runtime, model, frames, len(case.outputs))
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
    os.environ["PATH"] = f"{arguments.bin.resolve()}{os.pathsep}{os.environ['PATH']}"
    runtime = load_tflite(arguments.match)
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
