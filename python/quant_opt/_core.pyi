from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

class Error(Exception): ...

class TensorInfo:
    @property
    def name(self) -> str: ...
    @property
    def dtype(self) -> np.dtype[Any] | None: ...
    @property
    def shape(self) -> tuple[int | None, ...] | None: ...
    @property
    def size_names(self) -> list[str]: ...
    @property
    def scales(self) -> list[float]: ...
    @property
    def zero_points(self) -> list[int]: ...
    @property
    def quantized_axis(self) -> int: ...

class LayerError:
    @property
    def name(self) -> str: ...
    @property
    def signal_to_noise(self) -> float: ...

class Binding:
    def __init__(self, name: str, array: NDArray[Any], /) -> None: ...

class InputShape:
    def __init__(self, name: str, shape: list[int], /) -> None: ...

class SizeRange:
    def __init__(self, name: str, least: int, most: int, /) -> None: ...

class NamedDimension:
    def __init__(self, name: str, size: int, /) -> None: ...

Match = Enum("Match", "tflite-2.19 litert micro")
Fold = Enum("Fold", "default none exact integer")
Kernels = Enum("Kernels", "vector loops")
RangeMethod = Enum("RangeMethod", "least-squares min-max")
Stage = Enum("Stage", "imported info graph schedule loops llvm asm")

class LoadOptions:
    def __init__(
        self,
        entry: str,
        from_: list[str],
        to: list[str],
        given: list[str],
        folder: str,
        match: Match,
        /,
    ) -> None: ...

class CompileOptions:
    name: str
    shapes: list[InputShape]
    dimensions: list[NamedDimension]
    ranges: list[SizeRange]
    bindings: list[Binding]
    fold: Fold
    kernels: Kernels
    target: str
    cpu: str
    features: str
    spare_workspace: int
    max_workspace: int | None
    least_workspace: bool
    quantized_edges: bool
    edges_in_workspace: bool
    cache_in_state: bool
    export_layers: bool
    def __init__(self, other: CompileOptions = ..., /) -> None: ...

class Compilation:
    inputs: list[TensorInfo]
    outputs: list[TensorInfo]
    target: str
    warnings: list[str]
    notes: list[str]
    object: bytes
    header: bytes
    def describe(self) -> str: ...
    def summarize(self) -> str: ...
    def link(self) -> bytes: ...
    def report(self, title: bytes, errors: list[LayerError], times: list[float], /) -> bytes: ...

class Model:
    inputs: list[TensorInfo]
    outputs: list[TensorInfo]
    def compile(self, options: CompileOptions, /) -> Compilation: ...
    def print(self, stage: Stage, options: CompileOptions, /) -> str: ...
    def quantize(
        self,
        samples: list[Binding],
        ranges: RangeMethod,
        keep_float: list[str],
        keep_int16: list[str],
        /,
    ) -> tuple[Model, list[LayerError]]: ...

class Network:
    def __init__(self, compiled: Compilation, threads: int, /) -> None: ...
    def __call__(self, /, *arrays: ArrayLike, **named: ArrayLike) -> list[NDArray[Any]]: ...
    def _profile(self, /, *arrays: ArrayLike, **named: ArrayLike) -> str: ...
    def reset_state(self) -> None: ...
    def save_state(self) -> bytes: ...
    def load_state(self, file: bytes, /) -> None: ...

def load(path: bytes, options: LoadOptions, /) -> Model: ...
def parse(contents: bytes, name: str, options: LoadOptions, /) -> Model: ...
def make_identifier(stem: bytes, /) -> str: ...
