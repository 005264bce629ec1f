"""What the benchmarks share: calling a compiled model, and timing it beside a peer."""

import ctypes
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

ALIGNMENT = 64
ROUNDS = 15
CALLS = 10


class Compiled:
    """A model with one float output, called through its C interface."""

    def __init__(
        self, bin_dir: Path, model: Path, output_shape: Sequence[int], flags: Sequence[str] = ()
    ) -> None:
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder, "net.so")
            subprocess.run([bin_dir / "quant-compile", model, *flags, "-o", library], check=True)
            self.net = ctypes.CDLL(str(library))
        self.net.net_workspace_size.restype = ctypes.c_size_t
        self.memory = np.empty(self.net.net_workspace_size() + ALIGNMENT, np.uint8)
        self.output = np.empty(output_shape, np.float32)

    def __call__(self, *arrays: Array) -> Array:
        inputs = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
        outputs = (ctypes.c_void_p * 1)(self.output.ctypes.data)
        workspace = ctypes.c_void_p(-(-self.memory.ctypes.data // ALIGNMENT) * ALIGNMENT)
        if status := self.net.net_run(inputs, outputs, workspace):
            raise RuntimeError(f"net_run returned {status}")
        return self.output


def time_in_turns(peer: Callable[[], object], ours: Callable[[], object]) -> str:
    """The median times of both, and their ratio."""
    times: list[list[float]] = [[], []]
    for _ in range(ROUNDS):
        for run, seconds in zip((peer, ours), times, strict=True):
            run()
            start = time.perf_counter()
            for _ in range(CALLS):
                run()
            seconds.append((time.perf_counter() - start) / CALLS)
    theirs, own = (statistics.median(seconds) * 1e3 for seconds in times)
    return f"peer {theirs:.2f} ms, quant-opt {own:.2f} ms, ratio {theirs / own:.2f}"
