//===- NpyFuzzer.cpp - Fuzzes the .npy reader -----------------------------===//

#include "Support/Array.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  auto array = expectedToOptional(quantopt::parseNpy({data, size}));
  if (!array)
    return 0;
  // What is read must come back from being written.
  auto again = expectedToOptional(quantopt::parseNpy(formatNpy(*array)));
  if (!again || again->shape != array->shape || again->bytes != array->bytes)
    std::abort();
  return 0;
}
