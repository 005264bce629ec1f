//===- CInterface.h - What NAME_run returns ---------------------*- C++ -*-===//

#ifndef QUANT_OPT_CONVERSION_CINTERFACE_H
#define QUANT_OPT_CONVERSION_CINTERFACE_H

#include "llvm/ADT/StringRef.h"

#include <array>

namespace mlir::qgraph {

/// Programs rely on these values: add new ones at the end.
enum class RunStatus : uint8_t {
  Ok,
  BadWorkspace,
  BadIndex,
  BadRange,
  BadDomain
};

struct RunStatusInfo {
  /// The header defines `NAME_<macro>`.
  llvm::StringLiteral macro;
  /// What `NAME_error_text` returns.
  llvm::StringLiteral text;
};

/// Indexed by `RunStatus`.
constexpr std::array<RunStatusInfo, 5> runStatuses = {{
    {"OK", "no error"},
    {"ERROR_WORKSPACE", "the workspace is null or not aligned to 64 bytes"},
    {"ERROR_INDEX", "a gather index is out of range"},
    {"ERROR_RANGE", "a quantization range is reversed, empty or above zero"},
    {"ERROR_DOMAIN",
     "an integer divisor is zero, or a value under a root is negative"},
}};

} // namespace mlir::qgraph

#endif // QUANT_OPT_CONVERSION_CINTERFACE_H
