"""Checks each case of a format against the real runtime's recorded results, or records them."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import runtimes
from arrays import Array, agrees
from cases import FORMATS, list_cases, list_frames, make_parser, run_here

# These have shape rules alone, and are never run.
INPUT_PIPELINE = {"DecodeJpeg", "DecodePng", "SparseReorder", "SparseToDense", "StringSplit"}


def get_table(format):
    return Path(__file__).with_name(f"{format}_results.txt")


def read_table(format):
    lines = get_table(format).read_text().splitlines()
    return dict(line.split(": ") for line in lines if not line.startswith("#"))


def judge(case, outcome, wanted):
    """What is wrong with the outputs or the message in `outcome`, if anything is."""
    if wanted == "error" or case.refusal:
        word = "unsupported" if case.refusal else "error:"
        is_refused = (
            isinstance(outcome, str) and outcome.startswith("status 1:") and word in outcome
        )
        return None if is_refused else f"expected '{word}', got {str(outcome)[:200]}"
    if isinstance(outcome, str):
        return outcome
    for index, (array, want) in enumerate(zip(outcome, wanted.split(" | "), strict=True)):
        if not agrees(array.summarize(), want, case.is_exact):
            return f"output {index}\n  is       {array.summarize()}\n  expected {want}"
    return None


def check(arguments, cases):
    table = read_table(arguments.format)

    def check_one(name):
        with tempfile.TemporaryDirectory() as temporary:
            case, folder = cases[name], Path(temporary)
            model = case.write(folder, arguments)
            for flag in ("--kernels=vector", "--kernels=loops"):
                outcome = run_here(model, list_frames(case), folder, [*case.flags, flag])
                if fault := judge(case, outcome, table[name]):
                    return f"{name}, {flag}: {fault}"
        return None

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = list(filter(None, pool.map(check_one, table)))
    for name, case in cases.items():
        if name not in table and not getattr(case, "is_optional", False):
            faults.append(f"{name}: no result; run ./dev record")
    command = ["quant-translate", f"--list-ops={arguments.format}"]
    untested = set(subprocess.check_output(command, text=True).split()) - INPUT_PIPELINE
    for name, result in table.items():
        if result != "error" and not cases[name].refusal:
            untested -= cases[name].operators
    faults += [f"{name}: no case gives its values" for name in sorted(untested)]
    print(*faults, f"{len(table)} cases, {len(faults)} faults", sep="\n")
    return bool(faults)


def load_runtime(format):
    """The runtime's name, and a function from a case, its model and its frames to the outputs."""
    if format == "onnx":
        import onnxruntime

        name = f"ONNX Runtime {onnxruntime.__version__}, unoptimised"
        return name, lambda case, model, frames: runtimes.run_onnx(model, *frames)
    import tensorflow

    if format == "graphdef":
        name = f"TensorFlow {tensorflow.__version__}, without oneDNN and Grappler"
        return name, lambda case, model, frames: runtimes.run_graphdef(model, *frames, case.outputs)
    interpret = runtimes.load_tflite("tflite-2.19")

    def run(case, model, frames):
        frames = list(map(case.model.transpose_beforehand, frames))
        return interpret(case.model.write(model.parent), frames, None)

    return f"TensorFlow Lite {tensorflow.__version__}, BUILTIN_REF", run


def record(arguments, cases):
    runtime, run = load_runtime(arguments.format)
    lines = [f"# From {runtime}. `./dev record` writes this file."]
    for name, case in cases.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            model = case.write(folder, arguments)
            frames = [[x.to_numpy() for x in inputs] for inputs in list_frames(case)]
            results = runtimes.run_apart(run, case, model, frames)
            if getattr(case, "is_optional", False) and (
                results is None or "unsupported" in run_here(model, list_frames(case), folder, [])
            ):
                continue
        summaries = [Array.from_numpy(each).summarize() for each in results or []]
        lines.append(f"{name}: {' | '.join(summaries) or 'error'}")
    get_table(arguments.format).write_text("\n".join(lines) + "\n")


def main():
    parser = make_parser(__doc__)
    parser.add_argument("format", choices=FORMATS)
    parser.add_argument("--record", action="store_true", help="needs the runtime installed")
    arguments = parser.parse_args()
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    sys.exit((record if arguments.record else check)(arguments, list_cases(arguments.format)))


if __name__ == "__main__":
    main()
