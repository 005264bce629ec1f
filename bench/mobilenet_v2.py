"""Keras's MobileNet V2, with the weights that timm trained."""

import keras
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from resnet18 import EPSILON, SIDE

BLOCKS = [2, 3, 4, 3, 3, 1]


def list_layers() -> list[str]:
    """timm's names, in Keras's order."""
    names = ["conv_stem", "bn1"]
    names += [f"blocks.0.0.{part}" for part in ("conv_dw", "bn1", "conv_pw", "bn2")]
    for stage, count in enumerate(BLOCKS, 1):
        parts = "conv_pw", "bn1", "conv_dw", "bn2", "conv_pwl", "bn3"
        names += [f"blocks.{stage}.{block}.{part}" for block in range(count) for part in parts]
    return [*names, "conv_head", "bn2", "classifier"]


def build() -> keras.Model:
    weights = load_file(hf_hub_download("timm/mobilenetv2_100.ra_in1k", "model.safetensors"))
    image = keras.Input((SIDE, SIDE, 3), batch_size=1)
    network = keras.applications.MobileNetV2(
        weights=None, classifier_activation=None, input_tensor=image
    )
    for layer, name in zip((x for x in network.layers if x.weights), list_layers(), strict=True):
        own = weights[f"{name}.weight"]
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.epsilon = EPSILON
            parts = "weight", "bias", "running_mean", "running_var"
            layer.set_weights([weights[f"{name}.{part}"] for part in parts])
        elif isinstance(layer, keras.layers.Dense):
            layer.set_weights([own.T, weights[f"{name}.bias"]])
        else:
            is_depthwise = isinstance(layer, keras.layers.DepthwiseConv2D)
            layer.set_weights([own.transpose((2, 3, 0, 1) if is_depthwise else (2, 3, 1, 0))])
    return network
