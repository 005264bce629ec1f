//===- Network.h - A compiled model that takes NumPy arrays -----*- C++ -*-===//

#ifndef QUANT_OPT_PYTHON_NETWORK_H
#define QUANT_OPT_PYTHON_NETWORK_H

#include "Support/Runner.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <mutex>
#include <nanobind/nanobind.h>

namespace quantopt {

nanobind::object toDType(ElementType type);
/// Fails if no element type is `dtype`.
ElementType toElementType(nanobind::handle dtype);
/// A model's names need not be UTF-8.
nanobind::str toText(llvm::StringRef text);

/// It has one workspace and one state, so threads that call it take turns.
class Network {
public:
  Network(std::shared_ptr<const CompiledModel> compiled, int64_t threads);

  nanobind::list call(const nanobind::args &arrays,
                      const nanobind::kwargs &named);
  /// As JSON. The model must export its layers.
  std::string profile(const nanobind::args &arrays,
                      const nanobind::kwargs &named);

  void resetState();
  nanobind::bytes saveState();
  void loadState(const nanobind::bytes &file);

private:
  /// Calls `work` without the GIL, once the runner has these inputs and new
  /// outputs, and returns those.
  nanobind::list withArrays(const nanobind::args &arrays,
                            const nanobind::kwargs &named,
                            llvm::function_ref<void()> work);
  llvm::SmallVector<nanobind::handle>
  order(const nanobind::args &arrays, const nanobind::kwargs &named) const;
  /// An array that compiled code can read: `value` itself, if it is one.
  nanobind::object conform(nanobind::handle value, size_t input) const;
  /// Loads the code on first use, as a model for another machine is only saved.
  Runner &getRunner();
  /// Calls `work` without the GIL, when it is this thread's turn.
  void inTurn(llvm::function_ref<void(Runner &)> work);

  std::shared_ptr<const CompiledModel> compiled;
  int64_t threads;
  std::optional<Runner> runner;
  std::mutex turn;
  nanobind::object numpy, makeEmpty;
  std::vector<nanobind::object> inputTypes, outputTypes, outputShapes;
};

} // namespace quantopt

#endif // QUANT_OPT_PYTHON_NETWORK_H
