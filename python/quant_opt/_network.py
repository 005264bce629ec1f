"""A compiled model."""

import json
import os
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._core import Error, LayerError, TensorInfo
from ._files import AnyPath, write_files


@dataclass
class Source:
    model: _core.Model
    title: bytes
    errors: list[LayerError]


class Network(_core.Network):
    """What `Model.compile` returns. Call it with an array for each input."""

    def __init__(
        self, source: Source, options: _core.CompileOptions, threads: int, *, is_named: bool
    ) -> None:
        self._source, self._options, self._threads = source, options, threads
        self._is_named = is_named
        self._compiled = source.model.compile(options)
        super().__init__(self._compiled, threads)
        for line in self._compiled.warnings:
            warnings.warn(line, stacklevel=3)

    def __repr__(self) -> str:
        return f"<quant_opt.Network {self.inputs} -> {self.outputs}>"

    @property
    def inputs(self) -> list[TensorInfo]:
        """A size that has a range is at its largest."""
        return self._compiled.inputs

    @property
    def outputs(self) -> list[TensorInfo]:
        return self._compiled.outputs

    def summary(self) -> str:
        """What `quant-compile` prints: sizes, the target, and the layers that are slow."""
        return self._compiled.summarize() + "".join(f"note: {n}\n" for n in self._compiled.notes)

    def describe(self) -> dict[str, Any]:
        """What `NAME_describe` returns in C."""
        return dict(json.loads(self._compiled.describe()))

    @cached_property
    def _by_layer(self) -> _core.Network:
        options = _core.CompileOptions(self._options)
        options.export_layers = True
        return _core.Network(self._source.model.compile(options), self._threads)

    def profile(self, /, *arrays: ArrayLike, **named: ArrayLike) -> dict[str, Any]:
        """Each layer's time, as `quant-run --profile=json` gives it. The state stays as it is."""
        return dict(json.loads(self._by_layer._profile(*arrays, **named)))

    def report(self, path: AnyPath, profile: dict[str, Any] | None = None) -> None:
        """Writes an HTML page on the layers, the folds and the memory."""
        times = [layer["time_us"] for layer in profile["layers"]] if profile else []
        page = self._compiled.report(self._source.title, self._source.errors, times)
        write_files({Path(path): page})

    def save(self, path: AnyPath) -> None:
        """Writes FILE.o, .obj, .so or .wasm, and FILE.h. Unless `compile` was given a name, the C
        functions take theirs from FILE, for which the model is compiled again."""
        path = Path(path)
        library = ".wasm" if self._compiled.target.startswith("wasm") else ".so"
        if path.suffix.lower() not in (".o", ".obj", library):
            raise Error(f"{path}: expected FILE.o, FILE.obj or FILE{library}")
        options = _core.CompileOptions(self._options)
        if not self._is_named:
            options.name = _core.make_identifier(os.fsencode(path.stem))
        is_same = options.name == self._options.name
        compiled = self._compiled if is_same else self._source.model.compile(options)
        code = compiled.link() if path.suffix.lower() == library else compiled.object
        write_files({path: code, path.with_suffix(".h"): compiled.header})
