import os
import platform
import shlex
import shutil
from pathlib import Path

import lit.formats

root = Path(__file__).resolve().parent.parent
build = Path(config.build_dir)

config.name = "quant-opt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "Python", "fuzz", "unit"]
config.test_source_root = str(root / "test")
config.test_exec_root = str(build / "test")
config.available_features.add(platform.machine())
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools_dir, config.environment["PATH"]]
)


def command(*words):
    return shlex.join(str(word) for word in words)


schema = root / "lib/Import/TFLite/Schema.fbs"
protoc_onnx = command(config.protoc, "-I", config.onnx_include_dir, "onnx/onnx.proto")
config.substitutions += [
    # For the scripts in test/Inputs that write models.
    ("%encoders", command("--flatc", config.flatc, "--protoc-onnx", protoc_onnx)),
    # "%flatc -o DIR NAME.json" writes DIR/NAME.tflite.
    ("%flatc", command(config.flatc, "--binary", "--force-defaults")),
    ("%tflite-schema", command(schema)),
    ("%protoc-onnx", protoc_onnx),
    ("%protoc", command(config.protoc, "-I", root / "lib/Import/GraphDef", "GraphDef.proto")),
    # A filter from ONNX's text syntax to a model.
    ("%onnx", command(build / "test/onnx-encode")),
    ("%cc", command(config.c_compiler)),
    ("%cxx", command(config.cxx_compiler)),
    ("%cmake", command(config.cmake)),
    ("%mlir-dir", command(config.mlir_dir)),
    ("%python", command(config.python)),
    ("%root", command(root)),
    ("%build", command(build)),
]

# Tests for other CPUs need a compiler for the caller, and an emulator.
for feature, *programs in [
    ("aarch64-tools", "aarch64-linux-gnu-gcc", "qemu-aarch64"),
    ("riscv64-tools", "riscv64-linux-gnu-gcc", "qemu-riscv64"),
    ("riscv32-tools", "riscv64-unknown-elf-gcc", "qemu-riscv32"),
    ("cortex-m-tools", "arm-none-eabi-gcc", "qemu-system-arm"),
    ("x86-emulator", "qemu-x86_64"),
    ("wasm-tools", "clang-22", "node"),
]:
    if all(map(shutil.which, programs)):
        config.available_features.add(feature)
if config.is_sanitized:
    config.available_features.add("sanitizers")
config.environment["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "")
