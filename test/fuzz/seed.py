"""Gathers the fuzzers' first inputs: seed.py BUILD CORPUS, after the lit tests have run."""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

tests = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(tests / "Inputs"))
from tflite_cases import BUILDERS, Case, get_forms  # noqa: E402

build, corpus = map(Path, sys.argv[1:])


def add(format, data):
    if 0 < len(data) < 20_000:
        (corpus / format).mkdir(parents=True, exist_ok=True)
        (corpus / format / hashlib.sha1(data).hexdigest()).write_bytes(data)


def encode_graph(text):
    schema = tests.parent / "lib/Import/GraphDef/GraphDef.proto"
    package = re.search(r"package (.*);", schema.read_text())[1]
    command = ["protoc", "-I", schema.parent, schema, f"--encode={package}.GraphDef"]
    return subprocess.run(command, input=text, capture_output=True).stdout


for path in [*tests.rglob("*"), *(build / "test").rglob("*"), *tests.parent.glob("examples/*")]:
    if not path.is_file():
        continue
    if path.suffix in (".tflite", ".onnx", ".pb", ".npy"):
        add(path.suffix[1:], path.read_bytes())
    elif path.suffix == ".pbtxt":
        add("pb", encode_graph(path.read_bytes()))
    elif path.suffix == ".mlir":
        for part in path.read_bytes().split(b"// -----"):
            add("mlir", re.sub(rb"(?m)^\s*//.*\n", b"", part))

with tempfile.TemporaryDirectory() as folder:
    for name in BUILDERS:
        for form in get_forms(name):
            add("tflite", Case(name, form, 0).write(Path(folder)).read_bytes())
