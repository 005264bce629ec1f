//===- ModelFuzzer.cpp - Fuzzes an importer and the graph passes ----------===//

#include "quant-opt/Compiler/Compiler.h"

#include <cstdlib>

/// A failure must say why.
template <typename T>
static void requireReason(const quantopt::Result<T> &result) {
  if (!result && result.error().messages.empty())
    std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  auto model = quantopt::Model::parse({data, size}, FILE_NAME);
  requireReason(model);
  if (model)
    requireReason(model->print(quantopt::Stage::Graph));
  return 0;
}
