//===- Summary.cpp - What a compilation made, and its progress ------------===//

#include "Summary.h"
#include "Output.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <fmt/format.h>

using namespace llvm;
using namespace quantopt;

bool quantopt::isOnLoops(const LayerInfo &layer) {
  return layer.kernel.ends_with("_loops");
}

// A cast at the model's edge is no layer that was left in float.
bool quantopt::isInFloat(const LayerInfo &layer) {
  return layer.resultType == "f32" && !layer.kernel.starts_with("dequantize");
}

std::string quantopt::groupDigits(uint64_t number) {
  return formatv("{0:N}", number);
}

/// "in float: 2 conv2d, 1 map (the first is 'stem')", or nothing.
static std::string listLayers(StringRef heading, ArrayRef<LayerInfo> layers,
                              bool (*isListed)(const LayerInfo &)) {
  MapVector<StringRef, int> counts;
  std::string first;
  for (const LayerInfo &layer : make_filter_range(layers, isListed)) {
    if (counts.empty())
      first = toPrintable(StringRef(layer.name).take_front(60));
    ++counts[StringRef(layer.kernel).rsplit('_').first];
  }
  if (counts.empty())
    return "";
  auto parts = map_range(counts, [](const auto &entry) {
    return formatv("{0} {1}", entry.second, entry.first).str();
  });
  return fmt::format("{}: {}{}\n", heading.str(), join(parts, ", "),
                     first.empty() ? "" : " (the first is '" + first + "')");
}

std::string quantopt::summarize(const CompiledModel &model) {
  int64_t multiplyAdds = 0;
  for (const LayerInfo &layer : model.layers)
    multiplyAdds += layer.multiplyAdds;
  return fmt::format(
             "{}: {} layer{}, {} multiply-adds{}\n"
             "bytes: {} weights, {} code, {} workspace{}\n"
             "in all: {} flash, {} RAM, {} stack\n"
             "target: {}, cpu {}\n",
             model.name, model.layers.size(),
             model.layers.size() == 1 ? "" : "s", groupDigits(multiplyAdds),
             any_of(model.layers, std::mem_fn(&LayerInfo::isRepeated))
                 ? " (each loop counted once)"
                 : "",
             groupDigits(model.constantBytes), groupDigits(model.codeBytes),
             groupDigits(model.workspaceSize),
             model.stateSize == 0
                 ? ""
                 : ", " + groupDigits(model.stateSize) + " state",
             groupDigits(model.constantBytes + model.codeBytes),
             groupDigits(model.getRamBytes()), groupDigits(model.stackBytes),
             model.target, model.cpu) +
         listLayers("in float", model.layers, isInFloat) +
         listLayers("on plain loops", model.layers, isOnLoops);
}

std::string quantopt::makeIdentifier(StringRef stem) {
  std::string name = stem.str();
  std::ranges::replace_if(name, std::not_fn(isAlnum), '_');
  return name.empty() || isDigit(name.front()) ? "model_" + name : name;
}

/// Calls `work` with `options`, whose progress a terminal then shows.
template <typename Options, typename Fn>
static auto showProgress(Options &options, Fn work) {
  using Clock = std::chrono::steady_clock;
  constexpr StringLiteral clearLine = "\r\x1b[K";
  Clock::time_point start = Clock::now();
  bool isShown = false;
  if (errs().is_displayed())
    options.progress = [&](std::string_view phase, double share) {
      isShown = Clock::now() - start > std::chrono::milliseconds(500);
      if (isShown)
        errs() << clearLine << phase
               << (share > 0
                       ? fmt::format(
                             " [{:20}] {:.0f}%",
                             std::string(static_cast<size_t>(20 * share), '#'),
                             100 * share)
                       : "...");
    };
  auto result = work();
  options.progress = nullptr;
  if (isShown)
    errs() << clearLine;
  return orFail(std::move(result));
}

CompiledModel quantopt::compileWithProgress(const Model &model,
                                            CompileOptions options) {
  return showProgress(options, [&] { return model.compile(options); });
}

Model quantopt::quantizeWithProgress(const Model &model,
                                     QuantizeOptions options,
                                     std::vector<LayerError> &errors) {
  return showProgress(options,
                      [&] { return model.quantize(options, &errors); });
}
