from pathlib import Path

import numpy as np
import pytest
import quant_opt


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def digits(examples):
    return quant_opt.load(examples / "digits.tflite")


@pytest.fixture(scope="session")
def net(digits):
    return digits.compile()


@pytest.fixture
def digit(examples):
    return np.load(examples / "digit.npy")
