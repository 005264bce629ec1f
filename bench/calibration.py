#!/usr/bin/env python3
"""Quantize two trained networks with quant-opt and with their formats' own tools, from the same
samples, and print each result's signal-to-noise ratio on other photos.

`./dev bench-python` runs it.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime as ort
import quant_opt
import skimage
import tensorflow as tf
from onnxruntime import quantization

import mobilenet_v2
import resnet18
from onnx_models import IMAGENET_DEVIATION, IMAGENET_MEAN, Calibration
from side_by_side import Array

SEEN = ["astronaut", "coffee", "immunohistochemistry", "grass"]
UNSEEN = ["chelsea", "rocket", "camera", "coins"]
CROPS = 8

Run = Callable[[Array], Array]


def crop_photos(names: list[str]) -> Array:
    random = np.random.default_rng(1)
    crops = []
    for name in names * CROPS:
        photo = np.atleast_3d(getattr(skimage.data, name)()) / 255 * np.ones(3)
        side = int(min(photo.shape[:2]) * random.uniform(0.5, 1))
        top, left = (random.integers(size - side + 1) for size in photo.shape[:2])
        crop = photo[top : top + side, left : left + side]
        crops.append(skimage.transform.resize(crop, (resnet18.SIDE,) * 2))
    return np.asarray((np.array(crops)[:, None] - IMAGENET_MEAN) / IMAGENET_DEVIATION, np.float32)


def run_ours(model: quant_opt.Model) -> Run:
    net = model.compile()
    assert "stay in float" not in net.summary()
    return lambda image: net(image)[0]


def compare(model: bytes, exact: Run, peers: dict[str, Run], seen: Array, unseen: Array) -> None:
    ours = quant_opt.load(model)
    contenders = {
        "quant-opt": run_ours(ours.quantize(seen)),
        "quant-opt, min-max": run_ours(ours.quantize(seen, ranges="min-max")),
    }
    signal = np.array([exact(image) for image in unseen])
    for name, run in (contenders | peers).items():
        noise = np.array([run(image) for image in unseen]) - signal
        print(f"  {name}: {10 * np.log10(np.sum(signal**2) / np.sum(noise**2)):.1f} dB")


def run_onnx(model: bytes) -> Run:
    # Its fused kernels saturate on a CPU without VNNI, which is no fault of the quantization.
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = ort.InferenceSession(model, options)
    return lambda image: session.run(None, {"image": image})[0]


def compare_onnx(seen: Array, unseen: Array) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        samples = Calibration({"image": image} for image in seen)
        quantization.quantize_static(resnet18.build(), path, samples, per_channel=True)
        peers = {"quantize_static": run_onnx(path.read_bytes())}
    model = resnet18.build().SerializeToString()
    compare(model, run_onnx(model), peers, seen, unseen)


def run_tflite(model: bytes) -> Run:
    interpreter = tf.lite.Interpreter(model_content=model)
    interpreter.allocate_tensors()

    def run(image: Array) -> Array:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], image)
        interpreter.invoke()
        return np.array(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))

    return run


def compare_tflite(seen: Array, unseen: Array) -> None:
    converter = tf.lite.TFLiteConverter.from_keras_model(mobilenet_v2.build())
    model = converter.convert()
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image] for image in seen)
    peers = {"the TFLite converter": run_tflite(converter.convert())}
    compare(model, run_tflite(model), peers, seen, unseen)


def main() -> None:
    photos = crop_photos(SEEN), crop_photos(UNSEEN)
    print("ResNet-18")
    compare_onnx(*(np.ascontiguousarray(np.moveaxis(each, -1, 2)) for each in photos))
    print("MobileNet V2")
    compare_tflite(*photos)


if __name__ == "__main__":
    main()
