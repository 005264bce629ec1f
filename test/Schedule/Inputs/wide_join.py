"""Prints a graph that joins x, x + 1, x + 2... along axis 1.

usage: wide_join.py pack|concat COUNT
"""

import sys

op, count = sys.argv[1], int(sys.argv[2])
part = "tensor<2xi32>" if op == "pack" else "tensor<2x1xi32>"
whole = f"tensor<2x{count}xi32>"
print(f"func.func @main(%v0: {part}) -> {whole} {{")
for i in range(1, count):
    print(f"""%v{i} = qgraph.map %v{i - 1} : ({part}) -> {part} {{
    ^element(%e: i32):
      %one = arith.constant 1 : i32
      %next = arith.addi %e, %one : i32
      qgraph.yield %next : i32
    }}""")
values = ", ".join(f"%v{i}" for i in range(count))
types = ", ".join([part] * count)
if op == "pack":
    print(f"%y = qgraph.pack {values} axis 1 : ({types}) -> {whole}")
else:
    print("%axis = qgraph.constant dense<1> : tensor<i32>")
    print(f"%y = qgraph.concat {values} along %axis : ({types}, tensor<i32>) -> {whole}")
print(f"return %y : {whole}\n}}")
