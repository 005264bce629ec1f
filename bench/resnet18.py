"""timm's trained ResNet-18 as a float ONNX model, with its batch norms folded."""

from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from side_by_side import Array

SIDE = 224
CLASSES = 1000
EPSILON = 1e-5


class Builder:
    def __init__(self) -> None:
        self.weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value.astype(np.float32), name))
        return name

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def convolve(self, x: str, conv: str, norm: str, stride: int) -> str:
        gamma, beta, mean, variance = (
            self.weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        factor = gamma / np.sqrt(variance + EPSILON)
        filters = self.weights[f"{conv}.weight"] * factor[:, None, None, None]
        operands = self.constant(filters), self.constant(beta - mean * factor)
        return self.add(
            "Conv", x, *operands, strides=[stride] * 2, pads=[filters.shape[2] // 2] * 4
        )

    def block(self, x: str, name: str) -> str:
        stride = 2 if f"{name}.downsample.0.weight" in self.weights else 1
        y = self.add("Relu", self.convolve(x, f"{name}.conv1", f"{name}.bn1", stride))
        y = self.convolve(y, f"{name}.conv2", f"{name}.bn2", 1)
        if stride == 2:
            x = self.convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return self.add("Relu", self.add("Add", y, x))


def build() -> onnx.ModelProto:
    b = Builder()
    x = b.add("Relu", b.convolve("image", "conv1", "bn1", 2))
    x = b.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for layer in range(1, 5):
        for block in range(2):
            x = b.block(x, f"layer{layer}.{block}")
    x = b.add("Flatten", b.add("GlobalAveragePool", x))
    dense = (b.constant(b.weights[name]) for name in ("fc.weight", "fc.bias"))
    logits = b.add("Gemm", x, *dense, transB=1)
    graph = helper.make_graph(
        b.nodes,
        "resnet18",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, SIDE, SIDE])],
        [helper.make_tensor_value_info(logits, TensorProto.FLOAT, [1, CLASSES])],
        b.constants,
    )
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
