#!/usr/bin/env python3
"""Time NAME_run_parallel on two threads beside NAME_run. Usage: threads.py BIN_DIR MODEL..."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from side_by_side import Array, Compiled, race

THREADS = 2


def load_pool() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "pool.so"), Path(__file__).with_name("pool.c")
        compiler = os.environ.get("CC", "clang-22")
        subprocess.run(
            [compiler, "-shared", "-fPIC", source, "-lpthreadpool", "-o", library], check=True
        )
        return ctypes.CDLL(str(library))


def make_arrays(compiled: Compiled, side: str) -> list[Array]:
    compiled.net.net_describe.restype = ctypes.c_char_p
    types = {"i8": np.int8, "ui8": np.uint8, "i16": np.int16, "f32": np.float32}
    return [
        np.random.default_rng(0)
        .integers(0, 100, tensor["shape"])
        .astype(types.get(tensor["type"], np.int64))
        for tensor in json.loads(compiled.net.net_describe())[side]
    ]


def measure(bin_dir: Path, model: Path, pool: Sequence[object]) -> str:
    """Two copies share no work, so they show the most that this machine gains from a thread."""
    first, second = Compiled(bin_dir, model, []), Compiled(bin_dir, model, [])
    inputs = make_arrays(first, "inputs")
    for compiled in (first, second):
        compiled.outputs = make_arrays(compiled, "outputs")
    run, run_copy = first.bind(*inputs), second.bind(*inputs)
    with ThreadPoolExecutor(1) as helper:

        def run_both() -> None:
            copy = helper.submit(run_copy)
            run()
            copy.result()

        times = race({"one": run, "two": first.bind(*inputs, pool=pool), "both": run_both})
    one, two, both = (seconds * 1e3 for seconds in times.values())
    return f"| {model.stem} | {one:.1f} | {two:.1f} | {one / two:.2f} | {2 * one / both:.2f} |"


def main() -> None:
    bin_dir, *models = map(Path, sys.argv[1:])
    library = load_pool()
    library.createPool.restype = ctypes.c_void_p
    size = ctypes.c_size_t(THREADS)
    pool = (library.parallelFor, ctypes.c_void_p(library.createPool(size)), size)
    print("| Model | One thread, ms | Two, ms | Ratio | Two copies at once |")
    print("|---|---:|---:|---:|---:|")
    for model in models:
        print(measure(bin_dir, model, pool))


if __name__ == "__main__":
    main()
