import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import quant_opt

SUBTRACT = b"""
func.func @main(%a: tensor<?x2xf32> {qgraph.name = "a"}, %b: tensor<2xf32> {qgraph.name = "b"})
    -> tensor<?x2xf32> {
  %y = qgraph.sub %a, %b : (tensor<?x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}"""
A, B = np.arange(6, dtype=np.float32).reshape(3, 2), np.array([10, 20], np.float32)


@pytest.fixture(scope="module")
def subtract():
    return quant_opt.load(SUBTRACT).compile(shapes={"a": [(1, 4), 2]})


def test_a_model_describes_its_edges(digits, digit):
    (image,), (scores,) = digits.inputs, digits.outputs
    assert (image.dtype, image.shape[1:]) == (digit.dtype, digit.shape[1:])
    assert scores.shape[-1] == 10
    assert quant_opt.load(SUBTRACT).inputs[0].shape == (None, 2)
    (stored,) = digits.compile(io="quantized").inputs
    assert stored.dtype == np.int8 and len(stored.scales) == len(stored.zero_points) == 1


def test_it_runs_from_a_path_or_from_bytes(examples, net, digit):
    (scores,) = net(digit)
    assert scores.argmax() == 3
    other = quant_opt.load((examples / "digits.tflite").read_bytes())
    assert np.array_equal(other.compile(kernels="loops", threads=2)(digit)[0], scores)


def test_a_graphdef_is_known_by_its_bytes():
    dtype = b"\x2a\x0b\x0a\x05dtype\x12\x02\x30\x01"
    node = b"\x0a\x01x\x12\x0bPlaceholder" + dtype
    assert quant_opt.load(b"\x0a" + bytes([len(node)]) + node, to="x").inputs[0].name == "x"


def test_outputs_are_new_arrays(net, digit):
    (first,) = net(digit)
    kept = first.copy()
    assert not np.array_equal(net(np.zeros_like(digit))[0], kept)
    assert np.array_equal(first, kept)


def test_inputs_go_by_position_or_by_name_at_any_size_in_range(subtract):
    for outputs in subtract(A, B), subtract(A, b=B), subtract(b=B, a=A):
        assert np.array_equal(outputs[0], A - B)
    assert np.array_equal(subtract(A[:1], B)[0], A[:1] - B)


def test_any_layout_of_an_array_works(subtract):
    unaligned = np.frombuffer(b" " + A.tobytes(), np.float32, offset=1).reshape(A.shape)
    for a in np.asfortranarray(A), A[::-1], A.astype(">f4"), unaligned, np.broadcast_to(B, (4, 2)):
        assert np.array_equal(subtract(a, B)[0], a - B)


def test_a_bound_input_leaves_the_model():
    net = quant_opt.load(SUBTRACT).compile(shapes=[A.shape], bind={"b": B})
    assert np.array_equal(net(A)[0], A - B)


@pytest.mark.parametrize(
    ("arrays", "named", "message"),
    [
        ([A, B.astype(float)], {}, "input 'b': expected float32 .* got float64"),
        ([A, None], {}, "input 'b': expected float32 .* got object"),
        ([A, B[:1]], {}, "input 'b': expected 2xf32, got 1xf32"),
        ([A.ravel()[:3], B], {}, "input 'a': expected 3x2xf32, got 3xf32"),
        ([np.tile(A, (2, 1)), B], {}, "is 6, outside its range 1..4"),
        ([A], {}, "input 'b' is missing"),
        ([A, B, B], {}, "got 3 inputs"),
        ([A], {"a": A}, "input 'a' is given twice"),
        ([A], {"c": B}, "no input is named 'c'; expected 'a' .*, 'b'"),
    ],
)
def test_a_wrong_input_says_what_was_expected(subtract, arrays, named, message):
    with pytest.raises(quant_opt.Error, match=message):
        subtract(*arrays, **named)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fold": "all"}, "fold: expected one of .*exact"),
        ({"cpus": "haswell"}, "keyword: expected one of .*cpu"),
        ({"cpu": "z80"}, "z80"),
        ({"threads": 0}, "from 1 to 1024"),
        ({"dims": {"n": -1}}, "dims: expected a whole number"),
        ({"max_workspace": 1}, "workspace"),
    ],
)
def test_a_wrong_option_is_named(digits, options, message):
    with pytest.raises(quant_opt.Error, match=message):
        digits.compile(**options)


def test_a_bad_model_gives_the_tools_message(tmp_path):
    with pytest.raises(quant_opt.Error, match=r"none\.onnx: cannot read"):
        quant_opt.load(tmp_path / "none.onnx")
    with pytest.raises(quant_opt.Error, match="empty"):
        quant_opt.load(b"")


def test_state_goes_on_and_is_saved_and_reset(examples):
    net = quant_opt.load(examples / "listen.mlir").compile()
    sound = np.sin(np.arange(160, dtype=np.float32)).reshape(1, 160, 1, 1)
    first = net(sound)
    saved = net.save_state()
    second = net(sound)
    assert second != first
    net.load_state(saved)
    net.profile(sound)
    with pytest.raises(quant_opt.Error, match="expected a saved state"):
        net.load_state(b"text")
    assert net(sound) == second
    net.reset_state()
    assert net(sound) == first


def test_threads_may_share_a_network(subtract):
    def check(i):
        return np.array_equal(subtract(A[: i % 3 + 1] + i, B)[0], A[: i % 3 + 1] + i - B)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(check, range(2000)))


def test_a_run_releases_the_gil():
    """With no forced switch, the other thread can take a turn only inside a call."""
    net = quant_opt.load(SUBTRACT).compile(shapes={"a": [1 << 20, 2]})
    a, go, turns = np.zeros((1 << 20, 2), np.float32), threading.Event(), []
    thread = threading.Thread(target=lambda: go.wait() and turns.append(1))
    thread.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        assert any(net(a, B) and turns for _ in range(10_000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_profile_goes_into_the_report(net, digit, tmp_path):
    profile = net.profile(digit)
    assert any("conv" in layer["kernel"] for layer in profile["layers"])
    net.report(tmp_path / "report.html", profile)
    assert "All layers together take" in (tmp_path / "report.html").read_text()
    assert f"{net.describe()['workspace_size']:,} workspace" in net.summary()
