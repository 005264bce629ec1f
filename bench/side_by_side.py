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
SECONDS_PER_TURN = 0.1


def addresses(arrays: Sequence[Array]) -> "ctypes.Array[ctypes.c_void_p]":
    return (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))


class Compiled:
    """A model, called through its C interface."""

    def __init__(
        self, bin_dir: Path, model: Path, like: Sequence[Array], flags: Sequence[str] = ()
    ) -> None:
        """The outputs have the shapes and types of `like`."""
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder, "net.so")
            command = [bin_dir / "quant-compile", model, *flags, "--quiet", "-o", library]
            subprocess.run(list(map(str, command)), check=True)
            self.net = ctypes.CDLL(str(library))
        self.net.net_workspace_size.restype = ctypes.c_size_t
        self.memory = np.empty(self.net.net_workspace_size() + ALIGNMENT, np.uint8)
        self.outputs = [np.zeros_like(array) for array in like]

    def bind(self, *inputs: Array, pool: Sequence[object] = ()) -> Callable[[], Array]:
        """A call that gives the first output. The caller keeps `inputs` alive.

        `pool` holds the last three arguments of NAME_run_parallel.
        """
        function = self.net.net_run_parallel if pool else self.net.net_run
        workspace = ctypes.c_void_p(-(-self.memory.ctypes.data // ALIGNMENT) * ALIGNMENT)
        arguments = addresses(inputs), addresses(self.outputs), workspace, *pool

        def run() -> Array:
            if status := function(*arguments):
                raise RuntimeError(f"net_run returned {status}")
            return self.outputs[0]

        return run


def race(runners: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Each runner's median seconds for a call. They take turns, so noise falls on all alike."""
    samples: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(ROUNDS):
        for name, run in runners.items():
            run()
            calls, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < SECONDS_PER_TURN:
                run()
                calls += 1
            samples[name].append(elapsed / calls)
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def time_in_turns(peer: Callable[[], object], ours: Callable[[], object]) -> str:
    theirs, own = race({"peer": peer, "ours": ours}).values()
    return f"peer {theirs * 1e3:.2f} ms, quant-opt {own * 1e3:.2f} ms, ratio {theirs / own:.2f}"
