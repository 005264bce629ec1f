#!/usr/bin/env bash
# run.sh BUILD_DIR FOLDER: installs quant-opt in FOLDER, builds the firmware there and runs it.
set -euo pipefail
source=$(realpath "$(dirname "$0")")
folder=$(realpath -m "$2")

cmake --install "$1" --prefix "$folder/install" >/dev/null
cmake -S "$source" -B "$folder/out" -G Ninja --toolchain "$source/cortex-m4.cmake" \
  -DCMAKE_PREFIX_PATH="$folder/install" --log-level=WARNING
cmake --build "$folder/out" --target run </dev/null
