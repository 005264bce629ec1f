#!/bin/sh
# Compiles the models of two-models.c into this folder, with the given flags.
set -e
inputs=$(dirname "$0")
quant-compile "$inputs/../../../examples/digits.tflite" --io=quantized -o one.o "$@"
quant-compile "$inputs/blocks.mlir" -o two.o "$@"
