"""From the samples that people have to one array for each input."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import Binding, Error

Sample = Mapping[str, ArrayLike] | ArrayLike
Samples = Iterable[Sample] | Mapping[str, ArrayLike]


def to_binding(name: str, value: ArrayLike) -> Binding:
    array = np.asarray(value)
    dtype = np.float32 if array.dtype.name == "float64" else array.dtype.newbyteorder("=")
    return Binding(name, array.astype(dtype, copy=False))


def stack(samples: Iterable[Sample]) -> dict[str, NDArray[Any]]:
    columns: dict[str, list[NDArray[Any]]] = {}
    for index, sample in enumerate(samples):
        arrays = sample if isinstance(sample, Mapping) else {"": sample}
        if index > 0 and arrays.keys() != columns.keys():
            raise Error(f"sample {index} has the inputs {[*arrays]}, and the first {[*columns]}")
        for name, value in arrays.items():
            # A generator may fill one array again and again.
            column = columns.setdefault(name, [])
            column.append(np.array(value))
            if column[-1].shape != column[0].shape:
                shapes = f"{column[-1].shape}, and the first {column[0].shape}"
                raise Error(f"sample {index} of input '{name}' has the shape {shapes}")
    if not columns:
        raise Error("the samples are empty")
    return {name: np.stack(column) for name, column in columns.items()}


def gather(samples: Samples) -> list[Binding]:
    """A mapping has all of an input's samples in one array, as a .npz file does."""
    stacked = samples if isinstance(samples, Mapping) else stack(samples)
    return [to_binding(name, array) for name, array in stacked.items()]
