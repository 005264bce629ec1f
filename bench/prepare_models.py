#!/usr/bin/env python3
"""Put .tflite models in a folder, each with reference results and a copy in ONNX.

Usage: prepare_models.py FOLDER [MODEL.tflite...]. Without models it makes Keras's MobileNets,
EfficientNet-B0 and ResNet-50 in int8, with seeded random weights.
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
import tf2onnx

NETWORKS: dict[str, Callable[..., keras.Model]] = {
    "mobilenet_v1": keras.applications.MobileNet,
    "mobilenet_v2": keras.applications.MobileNetV2,
    "efficientnet_b0": keras.applications.EfficientNetB0,
    "resnet50": keras.applications.ResNet50,
}
IMAGE = (224, 224, 3)


def make(name: str) -> bytes:
    keras.utils.set_random_seed(1)
    images = np.random.default_rng(1).uniform(-1, 1, (4, *IMAGE)).astype(np.float32)
    # A softmax would leave hardly any bits of the outputs to check.
    network = NETWORKS[name](
        weights=None, classifier_activation=None, input_tensor=keras.Input(IMAGE, batch_size=1)
    )
    # Untrained batch norms would let the signal die out, so they take these images' statistics.
    for layer in network.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    network(images[:1], training=True)

    converter = tf.lite.TFLiteConverter.from_keras_model(network)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image[None]] for image in images)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def save_reference(model: Path) -> None:
    """From TensorFlow 2.19's reference kernels, which define our results; LiteRT's differ."""
    resolver = tf.lite.experimental.OpResolverType.BUILTIN_REF
    interpreter = tf.lite.Interpreter(str(model), experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    random = np.random.default_rng(1)
    inputs = []
    for detail in interpreter.get_input_details():
        inputs.append(random.integers(-128, 128, detail["shape"]).astype(detail["dtype"]))
        interpreter.set_tensor(detail["index"], inputs[-1])
    interpreter.invoke()
    outputs = [interpreter.get_tensor(d["index"]) for d in interpreter.get_output_details()]
    np.savez(model.with_suffix(".inputs.npz"), *inputs)
    np.savez(model.with_suffix(".outputs.npz"), *outputs)


def main() -> None:
    folder, *given = map(Path, sys.argv[1:])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for model in given:
        shutil.copyfile(model, folder / model.name)
    for name in [] if given else NETWORKS:
        (folder / f"{name}.tflite").write_bytes(make(name))
    for model in folder.glob("*.tflite"):
        save_reference(model)
        tf2onnx.convert.from_tflite(str(model), opset=17, output_path=model.with_suffix(".onnx"))


if __name__ == "__main__":
    main()
