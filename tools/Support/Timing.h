//===- Timing.h - --benchmark and --profile ---------------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_TIMING_H
#define QUANT_OPT_TOOLS_SUPPORT_TIMING_H

#include "Runner.h"

namespace quantopt {

enum class ProfileFormat : uint8_t { Table, Json };

/// A line with the median time of a run.
std::string measureLatency(Runner &runner);

/// Each layer's median time within whole runs, so with the caches as the layers
/// before it leave them. That of a layer in a loop is for all trips, and its
/// multiply-adds in `layers` become so too.
std::vector<double> timeLayers(Runner &runner,
                               llvm::MutableArrayRef<LayerInfo> layers);

std::string formatProfile(llvm::ArrayRef<LayerInfo> layers,
                          llvm::ArrayRef<double> times, ProfileFormat format);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_TIMING_H
