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
    if name == "yield":  # It is part of the example of map.
        continue
    example = example_in(section)
    if name == "variable":
        print(example)
        continue
    operands = re.findall(r"%\w+", example.split(f"qgraph.{name} ")[1].splitlines()[0])
    # The function type follows the last " : (", or is a constant's own.
    types = re.findall(r"tensor<[^>]*>", example.split(": (")[-1])
    arguments = ", ".join(f"{n}: {t}" for n, t in zip(operands, types, strict=False))
    print(f"func.func @{name}({arguments}) {{\n{example}return\n}}")
