#!/usr/bin/env python3
"""Turns each line of text into a line of token numbers, or back. Needs `tokenizers`."""

import argparse
import sys

from tokenizers import Tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("direction", choices=["encode", "decode"])
    parser.add_argument("tokenizer", help="the model's tokenizer.json")
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_file(arguments.tokenizer)
    tokenizer.no_padding()
    for line in sys.stdin:
        if arguments.direction == "encode":
            print(*tokenizer.encode(line.rstrip("\r\n")).ids)
        else:
            print(tokenizer.decode([int(word) for word in line.split()]))


if __name__ == "__main__":
    main()
