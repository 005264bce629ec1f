"""Prints docs/operators.md as it should be, with a table made from the cases of the value tests."""

import collections
import multiprocessing
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "Inputs"))
import tflite_cases
from cases import FORMATS, TYPES, TFLiteCase, list_examples, list_frames, make_parser, run_here
from graphs import Tensor, find_data_type, fixed, retype
from values import INPUT_PIPELINE, read_table

TITLES = {"tflite": "TFLite", "onnx": "ONNX", "graphdef": "TensorFlow"}
SPELLINGS = {"ui8": "u8", "i1": "bool"}

parser = make_parser(__doc__)
parser.add_argument("page", type=Path)
arguments = parser.parse_args()
tables = {format: read_table(format) for format in FORMATS}
examples = {format: list_examples(format) for format in ("onnx", "graphdef")}


def has_loops(case):
    """None if the case is about an error."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "quant-compile",
            case.write(Path(folder), arguments),
            *case.flags,
            "--emit=loops",
        ]
        command += ["--target=x86_64-linux-gnu", "--cpu=haswell"]
        lowered = subprocess.run(command, capture_output=True, text=True).stdout
    return "_loops_" in lowered if lowered else None


def runs(case):
    """For the forms of which TensorFlow Lite 2.19 gives no result."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        outcome = run_here(case.write(folder, arguments), list_frames(case), folder, [])
    if isinstance(outcome, str) and not outcome.startswith("status 1:"):
        raise RuntimeError(f"{case.name}: {outcome}")
    return not isinstance(outcome, str)


def with_weights(case, node, old, new):
    """A model of `node` alone, with constants for all but its first operand."""
    operands = list((node if old == new else retype(node, old, new)).operands)
    operands[1:] = [fixed(each) if isinstance(each, Tensor) else each for each in operands[1:]]
    return case.cut(node.name, replace(node, operands=operands))


def list_forms(format, name):
    """Each type that runs, with its models."""
    if format == "tflite":
        for form in tflite_cases.get_forms(name):
            first = TFLiteCase(name, tflite_cases.Case(name, form, 0))
            if f"{name} {form} 0" in tables[format] or runs(first):
                others = (tflite_cases.Case(name, form, seed) for seed in range(1, 4))
                yield form, [first, *(TFLiteCase(name, each) for each in others)]
    elif name == "Const":
        yield "constants", []
    elif name not in INPUT_PIPELINE:
        own = find_data_type(examples[format][name][0][1]) or "constants"
        for type in dict.fromkeys([*TYPES, own]):
            if type == own or f"{name} as {type}" in tables[format]:
                uses = [use for use in examples[format][name] if find_data_type(use[1]) == own]
                yield type, [with_weights(*use, own, type) for use in uses[:4]]


def describe(format, name):
    types, on_loops = [], []
    for form, models in list_forms(format, name):
        types.append(SPELLINGS.get(form, form))
        verdicts = (each for each in map(has_loops, models) if each is not None)
        if next(verdicts, False) and all(verdicts):
            on_loops.append(types[-1])
    if not types:
        return "none: shape rules only", ""
    return " ".join(types), "all" if on_loops == types else " ".join(on_loops)


def print_rows(format, pool):
    names = subprocess.check_output(["quant-translate", f"--list-ops={format}"], text=True).split()
    rows = collections.defaultdict(list)
    for name, row in zip(
        names, pool.starmap(describe, [(format, each) for each in names]), strict=True
    ):
        rows[row].append(name)
    for (types, on_loops), group in rows.items():
        print(f"| {TITLES[format]} | {', '.join(group)} | {types} | {on_loops} |")


def main():
    with multiprocessing.get_context("fork").Pool() as pool:
        for line in arguments.page.read_text().splitlines():
            if not line.startswith(tuple(f"| {title} |" for title in TITLES.values())):
                print(line)
            for format in FORMATS if line.startswith("|---") else ():
                print_rows(format, pool)


if __name__ == "__main__":
    main()
