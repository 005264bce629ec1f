#!/usr/bin/env python3
"""Run ResNet-18 and MiniLM in quant-opt and in ONNX Runtime, in turns, one thread each.

Usage: onnx_models.py [BIN_DIR]. The models come from Hugging Face. `./dev bench-onnx` runs it.
"""

import sys
import tempfile
from collections.abc import Callable, Iterable
from itertools import combinations, product
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime as ort
import skimage
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from tokenizers import Tokenizer

import resnet18
from side_by_side import Array, Compiled, time_in_turns

PHOTOS = ["astronaut", "chelsea", "coffee", "rocket"]
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225])
ENCODER = "Xenova/all-MiniLM-L6-v2"
TOKENS = 128
TEXTS = 32
SENTENCES = [
    "A compiler turns the network into plain machine code.",
    "The ferry leaves at dawn unless the fog is too thick.",
    "Knead the dough, let it rest for an hour, and bake it until the crust is dark.",
    "Rain fell on the northern hills all week, and by Sunday the river had left its bed.",
    "Nobody in the orchestra had seen the score before the first rehearsal.",
    "Prices rose more slowly in the spring than the bank had expected.",
    "The goalkeeper saved two penalties and was carried off the field.",
    "Owls hunt by ear, and can find a mouse under a foot of snow.",
]

Feed: TypeAlias = dict[str, Array]
# What to compare of an output, given the inputs.
View: TypeAlias = Callable[[Array, Feed], Array]


def open_session(model: Path, optimize: bool) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    if not optimize:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def cosine(a: Array, b: Array) -> float:
    return float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))


def compare(
    bin_dir: Path, model: Path, feeds: list[Feed], flags: list[str], views: dict[str, View]
) -> None:
    """Print the agreement on all `feeds`, and the times on the last."""
    sessions = {"unoptimised": open_session(model, False), "optimised": open_session(model, True)}
    outputs = {name: [s.run(None, feed)[0] for feed in feeds] for name, s in sessions.items()}
    compiled = Compiled(bin_dir, model, outputs["optimised"][:1], flags)
    outputs["quant-opt"] = [compiled.bind(*feed.values())().copy() for feed in feeds]
    for (name, view), (left, right) in product(views.items(), combinations(outputs, 2)):
        cosines = [
            cosine(view(a, feed), view(b, feed))
            for a, b, feed in zip(outputs[left], outputs[right], feeds, strict=True)
        ]
        least, mean = min(cosines), np.mean(cosines)
        print(f"  {name}, {left} and {right}: least cosine {least:.4f}, mean {mean:.4f}")
    feed = feeds[-1]
    peer = sessions["optimised"]
    print(" ", time_in_turns(lambda: peer.run(None, feed), compiled.bind(*feed.values())))


def read_photo(name: str, mirrored: bool) -> Feed:
    pixels = skimage.transform.resize(getattr(skimage.data, name)(), (resnet18.SIDE,) * 2)
    pixels = ((pixels[:, ::-1] if mirrored else pixels) - IMAGENET_MEAN) / IMAGENET_DEVIATION
    return {"image": np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)}


class Calibration:
    def __init__(self, feeds: Iterable[Feed]) -> None:
        self.feeds = iter(feeds)

    def get_next(self) -> Feed | None:
        return next(self.feeds, None)


def run_resnet(bin_dir: Path, folder: Path) -> None:
    feeds = [read_photo(name, mirrored=False) for name in PHOTOS]
    for activations in (quantization.QuantType.QInt8, quantization.QuantType.QUInt8):
        print(f"ResNet-18, QDQ, {activations} activations")
        model = folder / f"resnet18_{activations}.onnx"
        quantization.quantize_static(
            resnet18.build(),
            model,
            Calibration(read_photo(name, mirrored=True) for name in PHOTOS),
            quant_format=quantization.QuantFormat.QDQ,
            per_channel=True,
            activation_type=activations,
        )
        compare(bin_dir, model, feeds, [], {"logits": lambda output, _: output})


def run_encoder(bin_dir: Path) -> None:
    print(f"MiniLM, {TOKENS} tokens")
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.enable_padding(length=TOKENS)
    tokenizer.enable_truncation(TOKENS)
    random = np.random.default_rng(1)
    texts = [" ".join(random.choice(SENTENCES, random.integers(1, 10))) for _ in range(TEXTS)]
    feeds: list[Feed] = [
        {
            "input_ids": np.array([text.ids], np.int64),
            "attention_mask": np.array([text.attention_mask], np.int64),
            "token_type_ids": np.array([text.type_ids], np.int64),
        }
        for text in tokenizer.encode_batch(texts)
    ]
    model = Path(hf_hub_download(ENCODER, "onnx/model_quantized.onnx"))
    views: dict[str, View] = {
        "sentence embedding": lambda output, feed: output[feed["attention_mask"] == 1].mean(0),
        "all hidden states": lambda output, _: output,
    }
    compare(bin_dir, model, feeds, ["--dim=batch_size=1", f"--dim=sequence_length={TOKENS}"], views)


def main() -> None:
    bin_dir = Path(sys.argv[1] if len(sys.argv) > 1 else "build/bin")
    print("ONNX Runtime", ort.__version__)
    with tempfile.TemporaryDirectory() as folder:
        run_resnet(bin_dir, Path(folder))
    run_encoder(bin_dir)


if __name__ == "__main__":
    main()
