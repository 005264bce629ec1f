"""Compiles quantized neural networks to native code.

net = quant_opt.load("model.tflite").compile()
outputs = net(image)
"""

from importlib.metadata import version

from ._core import Error, LayerError, TensorInfo
from ._model import Model, load
from ._network import Network

__all__ = ["Error", "LayerError", "Model", "Network", "TensorInfo", "load"]
__version__ = version("quant-opt")
