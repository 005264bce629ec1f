//===- Compare.cpp - How two runs' tensors differ -------------------------===//

#include "Compare.h"
#include "Convert.h"
#include "Output.h"

#include "llvm/ADT/StringMap.h"

#include <fmt/format.h>

#include <cmath>
#include <deque>

using namespace llvm;
using namespace quantopt;

namespace {
struct Difference {
  size_t count = 0;
  /// In steps, if either side is quantized.
  double largest = 0;
  double signal = 0, noise = 0;
};
} // namespace

static Difference measure(const NamedTensor &ours, const NamedTensor &theirs,
                          double tolerance) {
  // Stored values that come without scales mean what ours do.
  bool sharesScales =
      theirs.info.scales.empty() && theirs.array.type == ours.array.type;
  std::vector<double> got = getRealValues(ours.array, ours.info);
  std::vector<double> wanted =
      getRealValues(theirs.array, sharesScales ? ours.info : theirs.info);
  bool hasFloats = isFloat(ours.array.type) || isFloat(theirs.array.type);
  const NamedTensor &scaled = ours.info.scales.empty() ? theirs : ours;
  size_t size = getElementSize(ours.array.type);
  Difference difference;
  for (auto [index, value, reference] : enumerate(got, wanted)) {
    if (std::isfinite(reference))
      difference.signal += reference * reference;
    // Doubles cannot tell all 64-bit integers apart.
    bool hasOtherBits = size == 8 && theirs.array.type == ours.array.type &&
                        std::memcmp(&ours.array.bytes[8 * index],
                                    &theirs.array.bytes[8 * index], 8) != 0;
    bool isEqual =
        hasFloats ? static_cast<float>(value) == static_cast<float>(reference)
                  : value == reference && !hasOtherBits;
    if (isEqual || (std::isnan(value) && std::isnan(reference)))
      continue;
    double error =
        std::isnan(value - reference) ? INFINITY : std::abs(value - reference);
    difference.noise += error * error;
    difference.largest = std::max(
        difference.largest,
        error / getQuantization(scaled.array, scaled.info, index).first);
    difference.count += hasFloats && error <= tolerance ? 0 : 1;
  }
  return difference;
}

/// The share of a quantized tensor that lies at either end of its type.
static std::string formatSaturation(const NamedTensor &tensor) {
  if (tensor.info.scales.empty() || tensor.array.bytes.empty())
    return "-";
  double count = 0;
  tensor.array.forEach([&]<typename T>(T value) {
    count += value == std::numeric_limits<T>::lowest() ||
                     value == std::numeric_limits<T>::max()
                 ? 1
                 : 0;
  });
  return fmt::format(
      "{:.1f}%",
      100 * count / static_cast<double>(countElements(tensor.array.shape)));
}

Comparison quantopt::compareTensors(ArrayRef<NamedTensor> ours,
                                    ArrayRef<NamedTensor> theirs,
                                    double tolerance) {
  StringMap<std::deque<const NamedTensor *>> byName;
  for (const NamedTensor &tensor : theirs)
    byName[toValidUTF8(tensor.info.name)].push_back(&tensor);

  constexpr std::string_view columns = "{:>6} {:>21} {:>13} {:>8} {:>9}  {}\n";
  std::string table = fmt::format(columns, "tensor", "differences", "largest",
                                  "SNR, dB", "saturated", "name");
  std::string first;
  size_t pairs = 0;
  for (auto [index, tensor] : enumerate(ours)) {
    std::deque<const NamedTensor *> &candidates =
        byName[toValidUTF8(tensor.info.name)];
    if (candidates.empty())
      continue;
    const NamedTensor &other = *candidates.front();
    candidates.pop_front();
    ++pairs;
    std::string name = toPrintable(tensor.info.name);
    bool differs = tensor.array.shape != other.array.shape;
    if (differs) {
      table +=
          fmt::format("{:>6} is {}, against {}  {}\n", index,
                      formatType(tensor.array.shape, tensor.array.type),
                      formatType(other.array.shape, other.array.type), name);
    } else {
      auto [count, largest, signal, noise] = measure(tensor, other, tolerance);
      differs = count != 0;
      bool isInSteps =
          !tensor.info.scales.empty() || !other.info.scales.empty();
      table += fmt::format(
          columns, index,
          fmt::format("{} of {}", count, countElements(tensor.array.shape)),
          fmt::format("{:.4g}{}", largest, isInSteps ? " steps" : ""),
          noise == 0 ? "inf"
                     : fmt::format("{:.1f}", 10 * std::log10(signal / noise)),
          formatSaturation(tensor), name);
    }
    if (differs && first.empty())
      first = fmt::format("first difference: tensor {}, '{}'\n", index, name);
  }
  if (pairs == 0)
    fail("no tensor to compare with has the name of one in this model");
  if (pairs != ours.size() || pairs != theirs.size())
    table +=
        fmt::format("without a counterpart: {} of this run, {} of the other\n",
                    ours.size() - pairs, theirs.size() - pairs);
  return {table + (first.empty() ? "no difference\n" : first), !first.empty()};
}
