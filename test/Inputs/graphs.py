"""Small graphs as nested calls, for the tables of ONNX and GraphDef cases."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from arrays import Array

INF, NAN = math.inf, math.nan
RANGES = {
    "f32": (-4, 4),
    "f16": (-4, 4),
    "i1": (0, 1),
    "i4": (-8, 7),
    "ui4": (0, 15),
    "i8": (-128, 127),
    "ui8": (0, 255),
    "i16": (-32768, 32767),
    "ui16": (0, 65535),
    "i32": (-300, 300),
    "i64": (-300, 300),
}


@dataclass(eq=False)
class Tensor:
    """An input of the graph, or a constant. Without values it has random ones."""

    type: str
    shape: tuple
    values: list | None = None
    limits: tuple | None = None
    is_constant: bool = False
    # The axes whose size the file leaves open.
    open_axes: tuple = ()

    def draw(self, generator):
        values = self.values
        if values is None:
            pick = generator.uniform if self.type.startswith("f") else generator.randint
            limits = self.limits or RANGES[self.type]
            values = [pick(*limits) for _ in range(math.prod(self.shape))]
        return Array.of(self.type, self.shape, values)


def some(type, *shape, within=None, open_axes=()):
    return Tensor(type, shape, limits=within, open_axes=open_axes)


def floats(*shape, **options):
    return some("f32", *shape, **options)


def given(type, values, shape=None):
    if not isinstance(values, list):
        return Tensor(type, (), [values])
    return Tensor(type, tuple(shape or [len(values)]), values)


def fixed(tensor):
    return Tensor(tensor.type, tensor.shape, tensor.values, tensor.limits, is_constant=True)


def constant(type, values, shape=None):
    return fixed(given(type, values, shape))


@dataclass(eq=False)
class Node:
    name: str
    operands: tuple
    attributes: dict
    count: int = 1

    def __getitem__(self, index):
        return Result(self, index)

    def __iter__(self):
        return (self[index] for index in range(self.count))


@dataclass
class Result:
    node: Node
    index: int


def op(name, *operands, count=1, **attributes):
    """An operand is a tensor, a node, one of a node's results, None, or numbers for a constant."""
    return Node(name, operands, attributes, count)


@dataclass(eq=False)
class Body:
    """A graph that is an attribute. `build` gives its outputs from its `parameters`."""

    build: Callable
    parameters: tuple = ()


@dataclass
class Graph:
    """The nodes behind `root` in running order, each with its name and its operands' names."""

    generator: random.Random
    index_type: str
    separator: str
    inputs: dict = field(default_factory=dict)
    constants: dict = field(default_factory=dict)
    nodes: list = field(default_factory=list)
    open_axes: dict = field(default_factory=dict)
    names: dict = field(default_factory=dict)
    prefix: str = "t"

    def open(self, body, prefix, sees_outside):
        """The graph of `body`, and its outputs' names."""
        names = dict(self.names) if sees_outside else {}
        inner = Graph(self.generator, self.index_type, self.separator, names=names, prefix=prefix)
        parameters = [replace(each) for each in body.parameters]
        for parameter in parameters:
            inner.add(parameter)
        return inner, [inner.add(result) for result in body.build(*parameters)]

    def add(self, operand):
        if operand is None:
            return ""
        if isinstance(operand, Result):
            self.add(operand.node)
            return f"{self.names[operand.node]}{self.separator}{operand.index}"
        if not isinstance(operand, Node | Tensor):
            first = [*operand, 0][0] if isinstance(operand, list) else operand
            operand = constant("f32" if isinstance(first, float) else self.index_type, operand)
        if operand not in self.names:
            name = self.names[operand] = f"{self.prefix}{len(self.names)}"
            if isinstance(operand, Node):
                self.nodes.append((name, operand, [self.add(each) for each in operand.operands]))
            else:
                place = self.constants if operand.is_constant else self.inputs
                place[name] = operand.draw(self.generator)
                self.open_axes[name] = operand.open_axes
        return self.names[operand] + (f"{self.separator}0" if isinstance(operand, Node) else "")


def find_data_type(node):
    """The type of the first input behind `node`. A condition counts only if there is no other."""

    seen = set()

    def visit(operand):
        operand = operand.node if isinstance(operand, Result) else operand
        if isinstance(operand, Tensor) and not operand.is_constant:
            yield operand.type
        elif isinstance(operand, Node) and operand not in seen:
            seen.add(operand)
            for each in operand.operands:
                yield from visit(each)

    return min(visit(node), key=lambda type: type == "i1", default=None)


def retype(node, old, new):
    """`node` with small values of the `new` type in each operand of the `old`."""
    limits = (0, 1) if new == "i1" else (1, 5)
    operands = [
        constant("f32", each) if isinstance(each, float) else each for each in node.operands
    ]
    operands = [
        replace(each, type=new, values=None, limits=limits)
        if isinstance(each, Tensor) and each.type == old
        else each
        for each in operands
    ]
    return replace(node, operands=operands)


def quote(data):
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'
