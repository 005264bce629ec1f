"""A model as it is read, and what can be made of it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Unpack

from . import _core
from ._core import Error, LayerError, TensorInfo
from ._files import AnyPath, write_files
from ._network import Network, Source
from ._options import Names, Options, choose, convert, to_count, to_list
from ._samples import Samples, gather


class Model:
    """What `load` and `quantize` return."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __repr__(self) -> str:
        return f"<quant_opt.Model {self.inputs} -> {self.outputs}>"

    @property
    def inputs(self) -> list[TensorInfo]:
        return self._source.model.inputs

    @property
    def outputs(self) -> list[TensorInfo]:
        return self._source.model.outputs

    @property
    def layer_errors(self) -> list[LayerError]:
        """The layers that `quantize` put on integers, the noisiest first."""
        return list(self._source.errors)

    def compile(self, *, threads: int = 1, **options: Unpack[Options]) -> Network:
        """The keywords are the flags of `quant-compile`. A pair of sizes is a range."""
        if not 1 <= to_count("threads", threads) <= 1024:
            raise Error(f"threads: expected a number from 1 to 1024, got {threads}")
        return Network(self._source, convert(options), threads, is_named="name" in options)

    def emit(
        self,
        stage: Literal["imported", "info", "graph", "schedule", "loops", "llvm", "asm"],
        **options: Unpack[Options],
    ) -> str:
        """The text of a point on the way to machine code."""
        return self._source.model.print(choose("stage", stage, _core.Stage), convert(options))

    def save(self, path: AnyPath) -> None:
        """Writes MLIR, which `load` and the tools read."""
        if Path(path).suffix.lower() != ".mlir":
            raise Error(f"{path}: expected FILE.mlir; `compile().save` writes code")
        write_files({Path(path): self.emit("imported").encode()})

    def quantize(
        self,
        samples: Samples,
        *,
        ranges: Literal["least-squares", "min-max"] = "least-squares",
        keep_float: Names = (),
        keep_int16: Names = (),
    ) -> "Model":
        """An int8 model with the same inputs and outputs. A sample is `{name: array}`, or the
        array of the only input."""
        method = choose("ranges", ranges, _core.RangeMethod)
        model, errors = self._source.model.quantize(
            gather(samples), method, to_list(keep_float), to_list(keep_int16)
        )
        return Model(Source(model, self._source.title, errors))


def load(
    source: AnyPath | bytes | bytearray | memoryview,
    *,
    entry: str = "",
    match: Literal["tflite-2.19", "litert", "micro"] = "tflite-2.19",
    from_: Names = (),
    to: Names = (),
    given: Sequence[str] = (),
    data_folder: AnyPath = "",
) -> Model:
    """Reads a .tflite or ONNX model, a frozen GraphDef or MLIR, from a path or from its bytes."""
    lists = to_list(from_), to_list(to), to_list(given)
    runtime = choose("match", match, _core.Match)
    options = _core.LoadOptions(entry, *lists, os.fspath(data_folder), runtime)
    if isinstance(source, bytes | bytearray | memoryview):
        return Model(Source(_core.parse(bytes(source), "<bytes>", options), b"<bytes>", []))
    path = os.fsencode(source)
    return Model(Source(_core.load(path, options), path, []))
