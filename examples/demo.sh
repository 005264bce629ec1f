#!/usr/bin/env bash
# demo.sh BUILD_DIR: runs the example model from C, then both lowerings of it.
set -euo pipefail
examples=$(dirname "$0")
build=$1
results=$build/examples/results

echo "== digits.tflite, compiled to digits.o"
"$build/bin/quant-compile" "$examples/digits.tflite" --emit=info
echo "== classify.c, linked with digits.o and nothing else"
"$build/examples/classify" "$examples/digit.npy"
echo "== loops and vector kernels"
for kernels in loops vector; do
  printf '%-7s' "$kernels"
  "$build/bin/quant-run" "$examples/digits.tflite" --input="$examples/digit.npy" \
    --kernels="$kernels" --benchmark --output-dir="$results/$kernels"
done
cmp "$results/loops/out0.npy" "$results/vector/out0.npy"
echo "their outputs agree, byte for byte"
