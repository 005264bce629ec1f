#!/usr/bin/env python3
"""Print what a call from Python costs beyond one from C. Usage: call_cost.py MODEL."""

import re
import subprocess
import sys
import timeit
from pathlib import Path
from statistics import median

import numpy as np
import quant_opt

ROUNDS = 9
CALLS = 100


def main() -> None:
    net = quant_opt.load(sys.argv[1]).compile()
    arrays = [np.ones([size or 1 for size in x.shape or ()], x.dtype) for x in net.inputs]
    timer = timeit.Timer("net(*arrays)", globals={"net": net, "arrays": arrays})
    command = [str(Path(sys.executable).with_name("quant-run")), sys.argv[1], "--benchmark"]
    from_c, from_python = [], []
    for _ in range(ROUNDS):
        printed = subprocess.check_output(command, text=True)
        from_c.append(float(re.findall(r"latency: (\S+) us", printed)[0]))
        from_python.append(median(timer.repeat(200, CALLS)) / CALLS * 1e6)
    print(f"from C {median(from_c):.2f} us, from Python {median(from_python):.2f} us")


if __name__ == "__main__":
    main()
