//===- Observer.h - Runs a graph on samples ---------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_COMPILER_OBSERVER_H
#define QUANT_OPT_LIB_COMPILER_OBSERVER_H

#include "Internal.h"

namespace quantopt {

/// The samples of one input.
struct Samples {
  const void *get(int64_t sample) const {
    return &array->bytes[sample * array->bytes.size() / count];
  }

  const Binding *array;
  int64_t count;
  /// Of one.
  std::vector<int64_t> shape;
};

/// One for each input of `model`. They are as many, of the inputs' types and
/// shapes, and finite.
Result<std::vector<Samples>> matchSamples(const Model &model,
                                          llvm::StringRef fileName,
                                          std::span<const Binding> arrays);

/// A graph whose outputs are floats to look at, compiled for this machine.
class Observer {
public:
  /// Takes an output's index, its values, and the size of its last axis.
  using LookFn =
      llvm::function_ref<void(size_t, llvm::ArrayRef<float>, int64_t)>;

  static Result<Observer> create(const Model &graph,
                                 std::span<const Samples> samples);
  std::optional<Error> run(LookFn look,
                           llvm::function_ref<void(double)> progress) const;

private:
  std::span<const Samples> samples;
  CompiledModel compiled;
  Executable executable;
};

/// The shapes of one sample.
CompileOptions getOptionsFor(std::span<const Samples> samples);

} // namespace quantopt

#endif // QUANT_OPT_LIB_COMPILER_OBSERVER_H
