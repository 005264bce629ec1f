"""Print the op reference's examples as an MLIR module, one function each."""

import re
import sys
from pathlib import Path


def example_in(section):
    return re.search(r"```mlir\n(.*?)```", section, re.DOTALL)[1]


introduction, *ops = re.split(r"^### `qgraph\.", Path(sys.argv[1]).read_text(), flags=re.MULTILINE)
assert ops
print(example_in(introduction))
for section in ops:
    name = re.match(r"\w+", section)[0]
    example = example_in(section)
    assert f"qgraph.{name} " in example, name
    operands = re.findall(r"%\w+", example)[1:]
    types = re.findall(r"tensor<[^>]*>", example)
    arguments = ", ".join(f"{n}: {t}" for n, t in zip(operands, types, strict=False))
    print(f"func.func @{name}({arguments}) {{\n{example}return\n}}")
