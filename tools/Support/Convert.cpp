//===- Convert.cpp - Between stored and real values -----------------------===//

#include "Convert.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;
using namespace quantopt;

std::pair<float, int32_t> quantopt::getQuantization(const Array &array,
                                                    const TensorInfo &info,
                                                    size_t index) {
  if (info.scales.empty())
    return {1, 0};
  size_t channel = 0;
  if (std::cmp_less(info.quantizedAxis, array.shape.size()))
    channel =
        index /
        countElements(std::span(array.shape).subspan(info.quantizedAxis + 1)) %
        info.scales.size();
  return {info.scales[channel], info.zeroPoints[channel]};
}

std::vector<double> quantopt::getRealValues(const Array &array,
                                            const TensorInfo &info) {
  std::vector<double> reals;
  array.forEach([&](auto value) {
    auto [scale, zeroPoint] = getQuantization(array, info, reals.size());
    reals.push_back((static_cast<double>(value) - zeroPoint) * scale);
  });
  return reals;
}

Array quantopt::dequantize(const Array &array, const TensorInfo &info) {
  if (info.scales.empty())
    return array;
  Array result{ElementType::F32, array.shape};
  for (double real : getRealValues(array, info))
    result.append(static_cast<float>(real));
  return result;
}

// Integers for a quantized input might be real or stored, so they are refused.
bool quantopt::isConvertible(const Array &array, const TensorInfo &info) {
  if (info.isOpaque)
    return false;
  return isFloat(info.type) || isFloat(array.type) != info.scales.empty();
}

Expected<Array> quantopt::convert(const Array &array, const TensorInfo &info) {
  Array result{info.type, array.shape};
  size_t index = 0;
  bool fits = true;
  withNativeType(info.type, [&]<typename To>(To) {
    // A long double holds every 64-bit integer.
    constexpr long double least = std::numeric_limits<To>::lowest();
    constexpr long double most = std::numeric_limits<To>::max();
    array.forEach([&](auto given) {
      long double value = given;
      if (!info.scales.empty()) {
        auto [scale, zeroPoint] = getQuantization(array, info, index++);
        float steps = std::round(static_cast<float>(given) / scale);
        value = std::clamp<long double>((std::isnan(steps) ? 0 : steps) +
                                            static_cast<float>(zeroPoint),
                                        least, most);
      }
      fits = fits && (std::is_floating_point_v<To> ||
                      (value >= least && value <= most));
      result.append(static_cast<To>(fits ? value : 0));
    });
  });
  if (!fits)
    return createStringError("a value does not fit " +
                             formatType({}, info.type));
  return result;
}
