import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import quant_opt

IMAGE, MIDDLE = "tensor<1x8x8x4xf32>", "tensor<1x8x8x16xf32>"
RANDOM = np.random.default_rng(1)
SAMPLES, UNSEEN = RANDOM.normal(1, 1, (2, 32, 1, 8, 8, 4)).astype(np.float32)


def constant(name, *shape):
    """Channels of very different sizes, which one scale would not serve."""
    values = (RANDOM.normal(size=shape).T * np.geomspace(0.1, 1, shape[0])).T.astype("<f4")
    type = f"tensor<{'x'.join(map(str, shape))}xf32>"
    return f'%{name} = qgraph.constant dense<"0x{values.tobytes().hex()}"> : {type}'


GRAPH = f"""
func.func @main(%x: {IMAGE} {{qgraph.name = "x"}}) -> {IMAGE} {{
  {constant("w", 16, 3, 3, 4)}
  {constant("v", 4, 1, 1, 16)}
  {constant("gain", 16)}
  {constant("shift", 16)}
  %a = qgraph.conv2d %x, %w same_padding : ({IMAGE}, tensor<16x3x3x4xf32>) -> {MIDDLE} loc("wide")
  %b = qgraph.mul %a, %gain : ({MIDDLE}, tensor<16xf32>) -> {MIDDLE}
  %c = qgraph.add %b, %shift : ({MIDDLE}, tensor<16xf32>) -> {MIDDLE}
  %y = qgraph.conv2d %c, %v : ({MIDDLE}, tensor<4x1x1x16xf32>) -> {IMAGE} loc("<narrow>")
  return %y : {IMAGE}
}}""".encode()


@pytest.fixture(scope="module")
def model():
    return quant_opt.load(GRAPH)


@pytest.fixture(scope="module")
def quantized(model):
    return model.quantize({"x": x} for x in SAMPLES)


def run(model, inputs=UNSEEN):
    net = model.compile()
    return np.array([net(x)[0] for x in inputs])


def decibels(model, quantized):
    exact = run(model)
    return 10 * np.log10(np.sum(exact**2) / np.sum((run(quantized) - exact) ** 2))


def test_it_is_close_and_on_integers_with_the_batch_norm_folded(model, quantized):
    assert 30 < decibels(model, quantized) < 60
    graph = quantized.emit("graph")
    convolutions = re.findall(r"qgraph.conv2d .*: \((.*)\) ->", graph)
    assert len(convolutions) == 2 and "qgraph.add" not in graph
    assert not any(re.match(r"tensor<[\dx]*f32>", types) for types in convolutions)


def test_the_error_has_no_mean_on_the_samples(model, quantized):
    error = (run(quantized, SAMPLES) - run(model, SAMPLES)).reshape(-1, 4)
    assert np.all(abs(error.mean(0)) < 0.15 * error.std(0))


def test_least_squares_cuts_off_an_outlier(model):
    samples = np.tile(SAMPLES, (64, 1, 1, 1, 1))
    samples[0, 0, 0, 0, 0] = 40
    wide = decibels(model, model.quantize(samples, ranges="min-max"))
    assert decibels(model, model.quantize(samples)) > wide + 1


def test_layers_are_ranked_and_may_be_kept_wider(model, quantized, tmp_path):
    first, second = quantized.layer_errors
    assert {first.name, second.name} == {"wide", "<narrow>"}
    assert first.signal_to_noise < second.signal_to_noise
    quantized.compile().report(tmp_path / "report.html")
    assert "<tr><td>&lt;narrow&gt;" in (tmp_path / "report.html").read_text()
    for keyword in "keep_float", "keep_int16":
        kept = model.quantize(SAMPLES, **{keyword: [first.name]})
        assert decibels(model, kept) > decibels(model, quantized)
    with pytest.raises(quant_opt.Error, match="is named 'other'"):
        model.quantize(SAMPLES, keep_float="other")


def test_every_form_of_samples_gives_one_model(model, quantized, tmp_path):
    quantized.save(tmp_path / "int8.mlir")
    assert np.array_equal(run(quant_opt.load(tmp_path / "int8.mlir")), run(quantized))
    for samples in SAMPLES, {"x": SAMPLES[:, 0]}, SAMPLES.astype(np.float64):
        assert model.quantize(samples).emit("graph") == quantized.emit("graph")

    (tmp_path / "float.mlir").write_bytes(GRAPH)
    np.savez_compressed(tmp_path / "samples.npz", np.asfortranarray(SAMPLES))
    tool = Path(sys.executable).with_name("quant-translate")
    command = [tool, "--import", "float.mlir", "--calibrate=samples.npz"]
    text = subprocess.check_output(command, cwd=tmp_path)
    assert np.array_equal(run(quant_opt.load(text)), run(quantized))


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([], "empty"),
        ({"x": SAMPLES[:0]}, "empty"),
        (SAMPLES[..., :3], "expected any number of 1x8x8x4xf32"),
        ([SAMPLES[0], SAMPLES[0, 0]], "sample 1 .* has the shape"),
        ([SAMPLES[0], SAMPLES[0] * np.inf], "not finite: see sample 1"),
        ([SAMPLES[0] * np.float32(5e37)], "not finite"),
        ({"y": SAMPLES}, "'y'"),
        (SAMPLES.astype(np.int8), "xi8; expected"),
    ],
)
def test_bad_samples_are_refused(model, samples, message):
    with pytest.raises(quant_opt.Error, match=message):
        model.quantize(samples)


def test_a_quantized_model_is_refused(digits, digit):
    with pytest.raises(quant_opt.Error, match="nothing to quantize"):
        digits.quantize([digit])
