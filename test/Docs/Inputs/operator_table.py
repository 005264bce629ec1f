"""operator_table.py PAGE: prints docs/operators.md as it should be.

The TFLite rows come from compiling models of each operator. The other rows are kept, and must name
exactly the operators that their importer takes.
"""

import collections
import multiprocessing
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "Inputs"))
import tflite_flow_cases  # noqa: F401 (it adds builders)
from tflite_cases import Case, get_forms


def list_operators(format):
    command = ["quant-translate", f"--list-ops={format}"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def lower(name, form, seed):
    """The lowered model, or None if it is unsupported."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["quant-compile", Case(name, form, seed).write(Path(folder)), "--emit=loops"]
        command += ["--target=x86_64-linux-gnu", "--cpu=haswell"]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0 and "unsupported" not in done.stderr:
        raise RuntimeError(f"{name} {form}: {done.stderr}")
    return done.stdout or None


def describe(name):
    types, on_loops = [], []
    for form in get_forms(name):
        if first := lower(name, form, 0):
            types.append(form)
            others = (lower(name, form, seed) for seed in range(1, 6))
            if "_loops_" in first and all("_loops_" in other for other in others):
                on_loops.append(form)
    return " ".join(types), "all" if on_loops == types else " ".join(on_loops)


def main():
    lines = Path(sys.argv[1]).read_text().splitlines()
    for title, format in [("ONNX", "onnx"), ("TensorFlow", "graphdef")]:
        cells = [line.split(" | ")[1] for line in lines if line.startswith(f"| {title} |")]
        if wrong := set(", ".join(cells).split(", ")) ^ set(list_operators(format)):
            sys.exit(f"the {title} rows and the importer disagree on {sorted(wrong)}")

    names = list_operators("tflite")
    rows = collections.defaultdict(list)
    with multiprocessing.Pool() as pool:
        for name, row in zip(names, pool.map(describe, names), strict=True):
            rows[row].append(name)
    for line in lines:
        if not line.startswith("| TFLite |"):
            print(line)
        if line.startswith("|---"):
            for (types, on_loops), group in rows.items():
                print(f"| TFLite | {', '.join(group)} | {types} | {on_loops} |")


if __name__ == "__main__":
    main()
