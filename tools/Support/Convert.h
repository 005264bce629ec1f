//===- Convert.h - Between stored and real values ---------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_CONVERT_H
#define QUANT_OPT_TOOLS_SUPPORT_CONVERT_H

#include "Array.h"

namespace quantopt {

/// Whether `convert` can take `array` to the element type of `info`.
bool isConvertible(const Array &array, const TensorInfo &info);

/// Floats are quantized, ties away from zero, and other numbers keep their
/// value. An integer that does not fit is an error.
llvm::Expected<Array> convert(const Array &array, const TensorInfo &info);

/// The scale and the zero point of element `index`: 1 and 0 if there are none.
std::pair<float, int32_t> getQuantization(const Array &array,
                                          const TensorInfo &info, size_t index);

/// The real value of each element, for which `info` may give scales.
std::vector<double> getRealValues(const Array &array,
                                  const TensorInfo &info = {});

/// `array` as floats if `info` is quantized, else as it is.
Array dequantize(const Array &array, const TensorInfo &info);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_CONVERT_H
