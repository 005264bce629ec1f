"""The cases of each format, and how the tools run one."""

import argparse
import collections
import shlex
import subprocess

import graphdef_cases
import onnx_cases
import onnx_transformer_cases  # noqa: F401 (it adds cases)
import tflite_cases
import tflite_flow_cases  # noqa: F401 (it adds builders and rules)
from arrays import Array
from graphs import Node, Result, find_data_type, retype
from tflite_rules import RULES

FORMATS = ("tflite", "onnx", "graphdef")
TYPES = ("f32", "i8", "ui8", "i32", "i64", "i1")


class TFLiteCase:
    def __init__(self, name, model):
        self.name, self.model, self.inputs, self.flags = name, model, model.inputs, []
        self.operators = {operator["name"] for operator in model.list_operators()}
        self.runs = model.runs
        self.is_exact = getattr(model, "is_exact", False)
        self.refusal = getattr(model, "refusal", False)
        # Every operator is tried in every type, though few have them all.
        self.is_optional = name not in RULES

    def write(self, folder, tools):
        return self.model.write(folder, tools.flatc)


def reads_nodes(node):
    return any(isinstance(each, Node | Result) for each in node.operands)


def list_examples(format):
    """Each op's nodes, with their cases. The plainest come first."""
    examples = collections.defaultdict(list)
    for case in (onnx_cases if format == "onnx" else graphdef_cases).CASES.values():
        for _, node, _ in [] if case.refusal else case.graph.nodes:
            examples[node.name].append((case, node))
    for uses in examples.values():
        uses.sort(
            key=lambda use: (reads_nodes(use[1]), not find_data_type(use[1]), " " in use[0].name)
        )
    return examples


def vary_types(format):
    """Each op's first example in the other types."""
    for name, [(case, node), *_] in list_examples(format).items():
        if (own := find_data_type(node)) and not reads_nodes(node):
            for type in (each for each in TYPES if each != own):
                variant = case.cut(f"{name} as {type}", retype(node, own, type))
                variant.is_optional = True
                yield variant.name, variant


def list_cases(format):
    if format != "tflite":
        return (onnx_cases if format == "onnx" else graphdef_cases).CASES | dict(vary_types(format))
    models = {
        f"{name} {form} {seed}": tflite_cases.Case(name, form, seed)
        for name in sorted(tflite_cases.BUILDERS)
        for form in tflite_cases.get_forms(name)
        # The second aims at ties.
        for seed in ((0, 2) if name in tflite_cases.PRODUCTS else (0,))
        if ("tflite-2.19", name, form) not in tflite_cases.WRONG_IN_REFERENCE
    }
    return {name: TFLiteCase(name, model) for name, model in (models | RULES).items()}


def make_parser(description):
    """With the programs that encode models. Our own tools are taken from the PATH."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--flatc", default="flatc")
    parser.add_argument(
        "--protoc-onnx", type=shlex.split, default="protoc -I/usr/include onnx/onnx.proto"
    )
    return parser


def save_inputs(inputs, folder):
    paths = [folder / f"in{index}.npy" for index in range(len(inputs))]
    for array, path in zip(inputs, paths, strict=True):
        array.save(path)
    return paths


def list_frames(case):
    """The inputs of each run. Only a case with state has several."""
    return [[x.rotate(run) for x in case.inputs] for run in range(getattr(case, "runs", 1))]


def run_here(model, frames, folder, flags):
    """The outputs of quant-run's last run, or else its message. The state is left in `folder`."""
    (folder / "state").unlink(missing_ok=True)
    command = ["quant-run", model, *flags, f"--output-dir={folder}/results"]
    command += [f"--state={folder}/state"] * (len(frames) > 1)
    for inputs in frames:
        paths = [f"--input={path}" for path in save_inputs(inputs, folder)]
        done = subprocess.run(command + paths, capture_output=True, text=True, timeout=600)
        if done.returncode != 0:
            return f"status {done.returncode}: {done.stderr.strip()}"
    paths = sorted((folder / "results").iterdir(), key=lambda path: int(path.stem[3:]))
    return [Array.parse(path.read_bytes()) for path in paths]
