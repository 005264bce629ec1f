"""Reads a kernel's assembly, and has llvm-mca schedule the loop that multiplies most.

usage: inner_loop.py CPU MNEMONIC PER_CYCLE LEAST < assembly

Prints the share of the CPU's peak, of PER_CYCLE such instructions in a cycle,
that the loop reaches. Fails if that is below LEAST percent.
"""

import re
import subprocess
import sys

ITERATIONS = 200


def innermost_loops(assembly):
    """Each block that branches back to its own label."""
    for label, body in re.findall(r"^(\.L\w+):.*\n((?:[\t ].*\n)+)", assembly, re.M):
        lines = [re.split("//|@", line)[0].strip() for line in body.splitlines()]
        lines = [line for line in lines if line and not line.startswith(".")]
        for end, line in enumerate(lines):
            if line.endswith(label):
                yield [label + ":", *lines[: end + 1]]


def main(cpu, mnemonic, per_cycle, least):
    def count(loop):
        return sum(bool(re.fullmatch(mnemonic, line.split()[0])) for line in loop)

    loop = max(innermost_loops(sys.stdin.read()), key=count)
    triple = "thumbv8.1m.main" if cpu == "cortex-m55" else "thumbv7em" if "-m" in cpu else "aarch64"
    command = ["llvm-mca", f"-mtriple={triple}", f"-mcpu={cpu}", f"-iterations={ITERATIONS}"]
    report = subprocess.run(
        command, input="\n".join(loop), capture_output=True, text=True, check=True
    ).stdout
    cycles = int(re.search(r"Total Cycles: +(\d+)", report)[1]) / ITERATIONS
    share = 100 * count(loop) / float(per_cycle) / cycles
    print(f"{count(loop)} multiplies in {cycles:.1f} cycles: {share:.0f}% of the peak")
    if share < int(least):
        sys.exit("\n".join(loop))


main(*sys.argv[1:])
