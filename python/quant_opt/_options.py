"""The tools' flags, as keywords."""

from collections.abc import Mapping, Sequence
from enum import Enum
from numbers import Integral
from typing import Literal, TypedDict, TypeVar

from numpy.typing import ArrayLike

from . import _core
from ._core import Error
from ._samples import to_binding

Choice = TypeVar("Choice", bound=Enum)
Size = int | tuple[int, int]
Names = str | Sequence[str]


class Options(TypedDict, total=False):
    name: str
    shapes: Mapping[str, Sequence[Size]] | Sequence[Sequence[Size]]
    dims: Mapping[str, Size]
    bind: Mapping[str, ArrayLike]
    fold: Literal["default", "none", "exact", "integer"]
    kernels: Literal["vector", "loops"]
    io: Literal["model", "quantized"]
    target: str
    cpu: Names
    features: Names
    spare_workspace: int
    max_workspace: int | Literal["min"]
    edges_in_workspace: bool
    cache_in_state: bool


def to_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def check_choice(keyword: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise Error(f"{keyword}: expected one of {', '.join(choices)}; got {value!r}")


def choose(keyword: str, value: str, kind: type[Choice]) -> Choice:
    check_choice(keyword, value, list(kind.__members__))
    return kind[value]


def to_count(keyword: str, value: object) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) < 2**63:
        raise Error(f"{keyword}: expected a whole number that is not negative, got {value!r}")
    return int(value)


def add_sizes(options: _core.CompileOptions, given: Options) -> None:
    def read(keyword: str, name: str, size: Size) -> int | None:
        """None if it is a range, which is then added."""
        if not isinstance(size, tuple | list) or len(size) != 2:
            return to_count(keyword, size)
        least, most = (to_count(keyword, end) for end in size)
        options.ranges += [_core.SizeRange(name, least, most)]
        return None

    shapes = given.get("shapes", {})
    for name, shape in shapes.items() if isinstance(shapes, Mapping) else (("", s) for s in shapes):
        sizes = [read("shapes", "", size) for size in shape]
        options.shapes += [_core.InputShape(name, [-1 if s is None else s for s in sizes])]
    for name, size in given.get("dims", {}).items():
        if (fixed := read("dims", name, size)) is not None:
            options.dimensions += [_core.NamedDimension(name, fixed)]


def convert(given: Options) -> _core.CompileOptions:
    for keyword in given:
        check_choice("keyword", keyword, list(Options.__annotations__))
    options = _core.CompileOptions()
    add_sizes(options, given)
    options.bindings = [to_binding(*entry) for entry in given.get("bind", {}).items()]
    options.name = given.get("name", options.name)
    options.fold = choose("fold", given.get("fold", "default"), _core.Fold)
    options.kernels = choose("kernels", given.get("kernels", "vector"), _core.Kernels)
    check_choice("io", given.get("io", "model"), ["model", "quantized"])
    options.quantized_edges = given.get("io") == "quantized"
    options.target = given.get("target", options.target)
    options.cpu = ",".join(to_list(given.get("cpu", options.cpu)))
    options.features = ",".join(to_list(given.get("features", [])))
    spare = given.get("spare_workspace", options.spare_workspace)
    options.spare_workspace = to_count("spare_workspace", spare)
    options.least_workspace = given.get("max_workspace") == "min"
    if "max_workspace" in given and not options.least_workspace:
        options.max_workspace = to_count("max_workspace", given["max_workspace"])
    options.edges_in_workspace = given.get("edges_in_workspace", False)
    options.cache_in_state = given.get("cache_in_state", False)
    return options
