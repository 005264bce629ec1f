import ctypes
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import quant_opt

PACKAGE = Path(quant_opt.__file__).parent
SYSTEM_LIBRARIES = {"libc", "libm", "libpthread", "libstdc++", "libgcc_s", "libz"}


def run_tool(name, *arguments):
    command = [Path(sys.executable).with_name(name), *arguments]
    return subprocess.run(command, env={}, capture_output=True, text=True, check=True).stdout


def test_a_saved_library_gives_the_same_bytes(net, digit, tmp_path):
    net.save(tmp_path / "my net.so")
    assert "int my_net_run(" in (tmp_path / "my net.h").read_text()
    library = ctypes.CDLL(tmp_path / "my net.so")
    memory = np.empty(library.my_net_workspace_size() + 64, np.uint8)
    scores = np.empty((1, 10), np.float32)
    inputs, outputs = (ctypes.byref(ctypes.c_void_p(x.ctypes.data)) for x in (digit, scores))
    assert library.my_net_run(inputs, outputs, ctypes.c_void_p(memory.ctypes.data + 63 & -64)) == 0
    assert np.array_equal(scores, net(digit)[0])


def test_code_for_another_machine_is_saved_but_not_run(digits, digit, tmp_path):
    net = digits.compile(target="wasm32", name="web")
    net.save(tmp_path / "net.wasm")
    assert re.match(rb"\0asm.*web_run", (tmp_path / "net.wasm").read_bytes(), re.DOTALL)
    with pytest.raises(quant_opt.Error, match="wasm32"):
        net(digit)
    with pytest.raises(quant_opt.Error, match=r"expected .*FILE\.wasm"):
        net.save(tmp_path / "net.so")


def test_a_failed_save_keeps_the_old_file(digits, tmp_path):
    (tmp_path / "net.o").write_text("old")
    (tmp_path / "net.h").mkdir()
    with pytest.raises(quant_opt.Error, match=r"net\.h: cannot write"):
        digits.compile(name="net").save(tmp_path / "net.o")
    assert (tmp_path / "net.o").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_the_four_tools_are_commands(examples, tmp_path):
    graph = tmp_path / "graph.mlir"
    run_tool("quant-translate", "--import", examples / "digits.tflite", "-o", graph)
    assert "qgraph.conv2d" in run_tool("quant-opt", graph, "--optimize-graph")
    assert "0.99609375" in run_tool("quant-run", graph, f"--input={examples}/digit.npy")
    run_tool("quant-compile", graph, "-o", tmp_path / "net.so")
    assert ctypes.CDLL(tmp_path / "net.so").net_cpu_supported() == 1


def test_a_tool_takes_the_linker_from_beside_itself(examples, tmp_path):
    (tmp_path / "quant_opt.libs").symlink_to(PACKAGE.with_suffix(".libs"))
    (folder := tmp_path / "package").mkdir()
    (folder / "quant-tools").write_text("#!/bin/sh\necho linked\n")
    (folder / "quant-tools").chmod(0o755)
    copy = shutil.copy(PACKAGE / "quant-tools", folder / "copy")
    command = ["elsewhere/quant-compile", examples / "digits.tflite", "-o", tmp_path / "net.so"]
    subprocess.run(command, executable=copy, check=True)
    assert (tmp_path / "net.so").read_text() == "linked\n"


def test_it_needs_only_the_libraries_of_any_linux():
    for binary in PACKAGE / "quant-tools", *PACKAGE.glob("_core*.so"):
        found = subprocess.check_output(["ldd", binary], text=True)
        outside = re.findall(r"(\S+)\.so\S* => (?!.*quant_opt\.libs)", found)
        assert {"libc"} <= set(outside) <= SYSTEM_LIBRARIES


def test_it_has_the_licences_of_what_it_bundles():
    licences = {path.stem for path in (PACKAGE / "licenses").iterdir()}
    bundled = [re.match("lib[a-z]+", x.name)[0] for x in PACKAGE.with_suffix(".libs").iterdir()]
    assert {"llvm-22-dev", "nanobind", *(f"{name}-dev" for name in bundled)} <= licences


def test_the_readme_runs(examples, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)
    exec(re.search("```python\n(.*?)```", (examples.parent / "README.md").read_text(), re.S)[1], {})
    assert capsys.readouterr().out == "3\n"
    assert (tmp_path / "digits.h").exists()
