"""The four commands. One program holds them all, and goes by the name that it is called."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).with_name("quant-tools"), sys.argv)
