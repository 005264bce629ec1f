"""Runs the op cases on each family of CPUs, emulated. They must give this machine's bytes."""

import json
import os
import re
import shlex
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from arrays import Array
from cases import FORMATS, list_cases, list_frames, make_parser, run_here, save_inputs
from values import read_table

RUNNER = Path(__file__).with_name("run-model.c")
STATE_FILE_HEADER = 24


@dataclass
class Family:
    flags: str
    compiler: str
    emulator: str
    link_flags: str = "-nostartfiles -e start -lm"


def cortex_m(triple, cpu, board, vectors=0, code=0x1000, ram=0x20000000):
    abi = "hard" if triple.endswith("hf") else "soft"
    places = f"-Wl,--section-start=.vectors={vectors:#x},-Ttext={code:#x} -DRAM={ram:#x}"
    quiet = "-display none -serial none -monitor none -nic none"
    return Family(
        f"--target={triple} --cpu={cpu}",
        f"arm-none-eabi-gcc -mcpu={cpu} -mfloat-abi={abi} {places}",
        f"qemu-system-arm -M {board} {quiet} -semihosting -kernel",
    )


def aarch64(features, cpu):
    flags = f"--target=aarch64-linux-gnu --features={features}"
    return Family(flags, "aarch64-linux-gnu-gcc -static", f"qemu-aarch64 -cpu {cpu}")


def riscv(bits, has_vectors):
    flags = "--target=riscv32-none-elf" if bits == 32 else "--target=riscv64-linux-gnu"
    compiler = "riscv64-linux-gnu-gcc -static"
    if bits == 32:
        compiler = "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -nolibc"
        compiler += " -L/usr/lib/picolibc/riscv64-unknown-elf/lib/rv32imac/ilp32"
        compiler += " -Wl,-u,sqrtf,-u,sqrt -lc"
    cpu = f"rv{bits},v=true,vlen=128,vext_spec=v1.0"
    if not has_vectors:
        cpu = "sifive-e31" if bits == 32 else "sifive-u54"
    return Family(
        flags + " --features=+v" * has_vectors,
        compiler + " -Wl,--no-relax",
        f"qemu-riscv{bits} -cpu {cpu}",
    )


LARGE_M0 = "microbit -global nrf51-soc.sram-size=0x400000 -global nrf51-soc.flash-size=0x400000"
# Each emulated CPU has no more than its family promises. `isTested` in the compiler follows this.
FAMILIES = {
    "m0plus": cortex_m("thumbv6m-none-eabi", "cortex-m0plus", LARGE_M0),
    "m3": cortex_m("thumbv7m-none-eabi", "cortex-m3", "mps2-an385"),
    "m4-soft": cortex_m("thumbv7em-none-eabi", "cortex-m4", "mps2-an386"),
    "m4": cortex_m("thumbv7em-none-eabihf", "cortex-m4", "mps2-an386"),
    "m33": cortex_m(
        "thumbv8m.main-none-eabihf", "cortex-m33", "mps2-an505", 0x10000000, 0x10001000, 0x38000000
    ),
    "m55": cortex_m(
        "thumbv8.1m.main-none-eabihf", "cortex-m55", "mps3-an547", 0, 0x60000000, 0x21000000
    ),
    "armv7-neon": Family(
        "--target=armv7a-linux-gnueabihf --cpu=cortex-a9 --features=+neon",
        "arm-none-eabi-gcc -mcpu=cortex-a9 -mfloat-abi=hard -Wl,--no-enum-size-warning",
        "qemu-arm -cpu cortex-a9",
    ),
    "aarch64": aarch64("", "cortex-a53"),
    "aarch64-dot": aarch64("+dotprod", "cortex-a76"),
    "aarch64-i8mm": aarch64("+dotprod,+i8mm", "max"),
    "aarch64-sve": aarch64("+sve", "a64fx"),
    "aarch64-dot-sve2": aarch64("+dotprod,+sve2", "max"),
    "rv32": riscv(32, has_vectors=False),
    "rv32-v": riscv(32, has_vectors=True),
    "rv64": riscv(64, has_vectors=False),
    "rv64-v": riscv(64, has_vectors=True),
    "wasm": Family(
        "--target=wasm32",
        "clang-22 --target=wasm32",
        "node " + shlex.quote(str(RUNNER.with_name("run-wasm.mjs"))),
        "-nostdlib -Wl,--entry=start",
    ),
}


# QEMU before 8.0 aborts on RISC-V's vector conversion from floats to integers.
EMULATOR_FAULT = "decode_save_opc: Assertion"


class Failure(Exception):
    pass


def call(command, *more, input=None):
    words = [*shlex.split(command), *more]
    try:
        done = subprocess.run(words, input=input, capture_output=True, timeout=600)
    except subprocess.TimeoutExpired:
        raise Failure(f"{words[0]} timed out") from None
    if done.returncode != 0 or b"no test runs" in done.stderr:
        raise Failure(f"{words[0]}: status {done.returncode}: {done.stderr.decode()[-300:]}")
    return done.stdout


def plan_inputs(model, frames, folder, flags):
    """The flags that fix the inputs' shapes, and the frames that are left to give. If one input
    decides a shape, all are bound."""
    inputs = frames[0]
    # The cases name a ranged dimension after its size.
    if sizes := [int(size) for size in re.findall(r"--dim=n(\d+)=", " ".join(flags))]:
        return flags, [[*inputs, Array.of("i64", [len(sizes)], sizes)]]
    shapes = ["--shape=" + "x".join(map(str, array.shape)) for array in inputs]
    command = ["quant-compile", "--emit=loops", "--kernels=loops", model, *flags, *shapes]
    if b"--bind" not in subprocess.run(command, capture_output=True).stderr:
        return flags + shapes, frames
    return flags + [f"--bind={path}" for path in save_inputs(inputs, folder)], [[]]


def same(got, want):
    if want.type != "f32":
        return got.data == want.data
    # Which NaN an instruction gives is the CPU's own business.
    return list(map(repr, got.values)) == list(map(repr, want.values))


def run_on(family, runner, model, flags, frames, wanted, folder):
    call(
        "quant-compile --quiet --name=model",
        model,
        *flags,
        *family.flags.split(),
        "-o",
        folder / "m.o",
    )
    objects = runner, folder / "m.o"
    call(family.compiler, *objects, *family.link_flags.split(), "-o", folder / "program")
    sizes = [len(frames), len(frames[0]), len(wanted), *(len(x.data) for x in frames[0] + wanted)]
    message = struct.pack(f"<{len(sizes)}I", *sizes)
    message += b"".join(array.data for inputs in frames for array in inputs)
    printed = call(family.emulator, folder / "program", input=message)
    for index, want in enumerate(wanted):
        got, printed = printed[: len(want.data)], printed[len(want.data) :]
        if not same(got := Array(want.type, want.shape, got), want):
            raise Failure(f"output {index} is {got.summarize()}, expected {want.summarize()}")
    if len(frames) > 1 and printed != (folder / "state").read_bytes()[STATE_FILE_HEADER:]:
        raise Failure("the state is not the one that this machine saved")


@dataclass
class SuiteCase:
    """One from a folder with a manifest.json, and a .npz of inputs for each model."""

    name: str
    model: Path
    inputs: list
    flags: list

    def write(self, *_):
        return self.model


def read_suite(folder):
    for entry in json.loads((folder / "manifest.json").read_text())["cases"]:
        if "model" not in entry or "error" in entry:
            continue
        with zipfile.ZipFile(folder / entry["data"]) as data:
            names = [name for name in data.namelist() if re.fullmatch(r"in\d+\.npy", name)]
            inputs = [Array.parse(data.read(f"in{index}.npy")) for index in range(len(names))]
        flags = entry.get("flags", []) + [f"--to={name}" for name in entry.get("outputs", [])]
        yield SuiteCase(entry["name"], folder / entry["model"], inputs, flags)


def main():
    parser = make_parser(__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--name", default="", help="only the cases that match this pattern")
    parser.add_argument(
        "--every", type=int, default=1, help="each family takes one case in so many"
    )
    parser.add_argument("--suite", type=Path, action="append", help="run these cases instead")
    parser.add_argument("--flag", action="append", default=[], help="passed to quant-compile")
    arguments = parser.parse_args()
    cases = [case for folder in arguments.suite or [] for case in read_suite(folder)]
    for format in [] if arguments.suite else FORMATS:
        known = list_cases(format)
        cases += [known[name] for name in read_table(format)]
    cases = [case for case in cases if re.search(arguments.name, case.name)]

    def check(place, case):
        chosen = [
            name for i, name in enumerate(arguments.families) if (place + i) % arguments.every == 0
        ]
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            model = chosen and case.write(folder, arguments)
            wanted = chosen and run_here(model, list_frames(case), folder, case.flags)
            # What this machine refuses is for other tests.
            if not chosen or isinstance(wanted, str):
                return []
            flags, frames = plan_inputs(model, list_frames(case), folder, case.flags)
            outcomes = []
            for name in chosen:
                try:
                    runner = Path(runners) / f"{name}.o"
                    run_on(
                        FAMILIES[name],
                        runner,
                        model,
                        flags + arguments.flag,
                        frames,
                        wanted,
                        folder,
                    )
                    outcomes.append("equal")
                except Failure as failure:
                    if EMULATOR_FAULT in str(failure):
                        outcomes.append("skipped, as this QEMU aborts")
                        continue
                    print(f"{name}: {case.name}: {failure}", flush=True)
                    outcomes.append("failed")
            return outcomes

    with tempfile.TemporaryDirectory() as runners, ThreadPoolExecutor(os.cpu_count()) as pool:
        for name in arguments.families:
            options = "-O1 -ffreestanding -fomit-frame-pointer -c -o"
            call(f"{FAMILIES[name].compiler} {options}", Path(runners) / f"{name}.o", RUNNER)
        outcomes = [each for some in pool.map(check, range(len(cases)), cases) for each in some]
    print(", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).most_common()))
    sys.exit(not outcomes or "failed" in outcomes)


if __name__ == "__main__":
    main()
