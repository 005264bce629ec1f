//===- Timing.cpp - --benchmark and --profile -----------------------------===//

#include "Timing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <fmt/format.h>

#include "Output.h"
#include <chrono>

using namespace llvm;
using namespace quantopt;

// All times are in microseconds.
constexpr double budget = 500'000;
constexpr size_t fewestSamples = 5;

static double timeCall(function_ref<void()> call) {
  auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::micro>(
             std::chrono::steady_clock::now() - start)
      .count();
}

static double median(std::vector<double> samples) {
  sort(samples);
  return samples[samples.size() / 2];
}

std::string quantopt::measureLatency(Runner &runner) {
  int64_t calls = 1;
  auto runBatch = [&] {
    for (int64_t i = 0; i < calls; ++i)
      runner.run();
  };
  // A batch must be long enough for the clock.
  constexpr double shortestBatch = 20;
  while (timeCall(runBatch) < shortestBatch)
    calls *= 2;
  std::vector<double> batches;
  for (double spent = 0; spent < budget || batches.size() < fewestSamples;)
    spent += batches.emplace_back(timeCall(runBatch));
  return fmt::format("median latency: {:.3f} us over {} runs\n",
                     median(batches) / static_cast<double>(calls),
                     batches.size() * calls);
}

namespace {
struct Row {
  const LayerInfo &layer;
  double time, share;

  double getGigaMacs() const {
    return time == 0 ? 0
                     : static_cast<double>(layer.multiplyAdds) / time / 1000;
  }
};
} // namespace

static std::string formatJson(ArrayRef<Row> rows, double total) {
  json::Array layers;
  for (const Row &row : rows) {
    json::Array stages;
    for (const StageInfo &stage : row.layer.stages)
      stages.push_back(json::Object{{"name", toValidUTF8(stage.name)},
                                    {"kernel", stage.kernel},
                                    {"shapes", stage.shapes},
                                    {"ring_rows", stage.ringRows},
                                    {"ring_bytes", stage.ringBytes}});
    layers.push_back(json::Object{{"name", toValidUTF8(row.layer.name)},
                                  {"kernel", row.layer.kernel},
                                  {"shapes", row.layer.shapes},
                                  {"multiply_adds", row.layer.multiplyAdds},
                                  {"time_us", row.time},
                                  {"share", row.share},
                                  {"gmacs", row.getGigaMacs()},
                                  {"stages", std::move(stages)}});
  }
  return formatv("{0:2}\n",
                 json::Value(json::Object{{"layers", std::move(layers)},
                                          {"total_us", total}}));
}

static std::string formatTable(ArrayRef<Row> rows, double total) {
  size_t kernelWidth = 0;
  size_t shapesWidth = 0;
  constexpr std::string_view indent = "  ";
  for (const Row &row : rows) {
    kernelWidth = std::max(kernelWidth, row.layer.kernel.size());
    shapesWidth = std::max(shapesWidth, row.layer.shapes.size());
    for (const StageInfo &stage : row.layer.stages) {
      kernelWidth = std::max(kernelWidth, indent.size() + stage.kernel.size());
      shapesWidth = std::max(shapesWidth, stage.shapes.size());
    }
  }
  constexpr std::string_view columns =
      "{:>5} {:>10} {:>6} {:>7}  {:{}}  {:{}}  {}\n";
  std::string text =
      fmt::format(columns, "layer", "time, us", "share", "GMAC/s", "kernel",
                  kernelWidth, "shapes", shapesWidth, "name");
  for (auto [index, row] : enumerate(rows)) {
    text += fmt::format(columns, index, fmt::format("{:.1f}", row.time),
                        fmt::format("{:.1f}%", 100 * row.share),
                        row.layer.multiplyAdds == 0
                            ? ""
                            : fmt::format("{:.1f}", row.getGigaMacs()),
                        row.layer.kernel, kernelWidth, row.layer.shapes,
                        shapesWidth, toPrintable(row.layer.name));
    for (const StageInfo &stage : row.layer.stages)
      text += fmt::format(columns, "", "", "", "",
                          std::string(indent) + stage.kernel, kernelWidth,
                          stage.shapes, shapesWidth, toPrintable(stage.name));
  }
  return text + fmt::format("total {:10.1f}\n", total);
}

std::vector<double> quantopt::timeLayers(Runner &runner,
                                         MutableArrayRef<LayerInfo> layers) {
  constexpr size_t mostSamples = 1000;
  size_t count = layers.size();
  std::vector<std::vector<double>> samples(count);
  std::vector<int64_t> trips;
  double spent = 0;
  for (size_t run = 0;
       run < fewestSamples || (run < mostSamples && spent < 2 * budget);
       ++run) {
    trips.assign(count, 0);
    for (std::vector<double> &times : samples)
      times.push_back(0);
    for (size_t layer = 0; layer < count; layer = runner.getNextLayer(layer)) {
      double time = timeCall([&] { runner.runLayer(layer); });
      samples[layer].back() += time;
      spent += time;
      ++trips[layer];
    }
  }
  for (auto [layer, times] : zip_equal(layers, trips))
    layer.multiplyAdds *= times;
  std::vector<double> medians(count);
  transform(samples, medians.begin(), median);
  return medians;
}

std::string quantopt::formatProfile(ArrayRef<LayerInfo> layers,
                                    ArrayRef<double> times,
                                    ProfileFormat format) {
  std::vector<Row> rows;
  double total = sum_of(times);
  for (auto [layer, time] : zip_equal(layers, times))
    rows.push_back({layer, time});
  for (Row &row : rows)
    row.share = total == 0 ? 0 : row.time / total;
  return format == ProfileFormat::Json ? formatJson(rows, total)
                                       : formatTable(rows, total);
}
