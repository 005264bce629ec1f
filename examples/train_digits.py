#!/usr/bin/env python3
"""Train and quantize digits.tflite, and write digit.npy, beside this script.

Needs tensorflow-cpu 2.19 and scikit-learn. The training data is scikit-learn's copy of
"Optical Recognition of Handwritten Digits" (E. Alpaydin and C. Kaynak, UCI Machine
Learning Repository): 1,797 images of 8x8 pixels.
"""

from pathlib import Path
from typing import TypeAlias

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

Images: TypeAlias = NDArray[np.float32]

FOLDER = Path(__file__).resolve().parent
SHAPE = (8, 8, 1)
SHADES = " .+#"
# Not from the data set, so the model has never seen it.
DRAWN_THREE = [
    " .+##+  ",
    " .#..#+ ",
    "    .#. ",
    "   ##+  ",
    "    +#. ",
    "     +# ",
    " .#..#+ ",
    "  +##+  ",
]


def train(images: Images, labels: NDArray[np.int64]) -> tf.keras.Model:
    layers = tf.keras.layers
    image = tf.keras.Input(SHAPE, batch_size=None, name="image")
    stem = layers.Conv2D(32, 3, padding="same", activation="relu")(image)
    x = layers.DepthwiseConv2D(3, padding="same", activation="relu")(stem)
    x = layers.Add()([stem, layers.Conv2D(32, 1)(x)])
    x = layers.Conv2D(32, 3, padding="same", activation="relu")(layers.MaxPool2D()(x))
    output = layers.Dense(10, activation="softmax")(layers.Flatten()(x))
    model = tf.keras.Model(image, {"probabilities": output})
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(images, {"probabilities": labels}, epochs=25, verbose=0)
    return model


def quantize(model: tf.keras.Model, images: Images) -> bytes:
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image[None]] for image in images[:300])
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    return bytes(converter.convert())


def classify(model: bytes, images: Images) -> Images:
    """The probabilities that the reference kernels give."""
    reference = tf.lite.experimental.OpResolverType.BUILTIN_REF
    interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=reference)
    results = interpreter.get_signature_runner()(image=images)
    return np.asarray(results["probabilities"], np.float32)


def main() -> None:
    tf.keras.utils.set_random_seed(1)
    digits = load_digits()
    images = (digits.images / 16).astype(np.float32).reshape(-1, *SHAPE)
    train_images, test_images, train_labels, test_labels = train_test_split(
        images, digits.target, test_size=0.2, random_state=1
    )
    model = quantize(train(train_images, train_labels), train_images)
    (FOLDER / "digits.tflite").write_bytes(model)

    shades = [[SHADES.index(pixel) / 3 for pixel in row] for row in DRAWN_THREE]
    drawn = np.array(shades, np.float32).reshape(1, *SHAPE)
    np.save(FOLDER / "digit.npy", drawn)

    accuracy = np.mean(classify(model, test_images).argmax(1) == test_labels)
    print(f"int8 accuracy on {len(test_labels)} held-out images: {accuracy:.1%}")
    print("probabilities for digit.npy:", classify(model, drawn)[0].tolist())


if __name__ == "__main__":
    main()
