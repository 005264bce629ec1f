//===- CInterface.h - What a compiled model asks of its caller --*- C++ -*-===//

#ifndef QUANT_OPT_CONVERSION_CINTERFACE_H
#define QUANT_OPT_CONVERSION_CINTERFACE_H

#include "llvm/ADT/StringRef.h"

#include <array>

namespace mlir::qgraph {

/// Workspace buffers and constant tables start at multiples of this. On a
/// microcontroller the tables, and the workspace itself, need less.
constexpr int64_t bufferAlignment = 64;
constexpr int64_t maxWorkspaceBytes = int64_t{1} << 34;

/// Attributes of a lowered graph's function. It takes the arrays of pointers to
/// the inputs and to the outputs, the workspace, and `step`, `part` and
/// `parts`, and computes that share of one step. The parts of a step may run at
/// the same time.
constexpr llvm::StringLiteral workspaceSizeAttrName = "qgraph.workspace_size";
/// Where in the workspace a step that fails leaves its `RunStatus`, if one may.
constexpr llvm::StringLiteral statusOffsetAttrName = "qgraph.status_offset";
/// The most parts that each step takes.
constexpr llvm::StringLiteral maxPartsAttrName = "qgraph.max_parts";
/// Deprecated. With it, the function takes each input and then each output in
/// place of the two arrays.
constexpr llvm::StringLiteral numInputsAttrName = "qgraph.num_inputs";

/// Programs rely on these values: add new ones at the end.
enum class RunStatus : uint8_t {
  Ok,
  BadWorkspace,
  BadIndex,
  BadRange,
  BadDomain,
  BadState,
  BadDims
};

struct RunStatusInfo {
  /// The header defines `NAME_<macro>`.
  llvm::StringLiteral macro;
  /// What `NAME_error_text` returns.
  llvm::StringLiteral text;
};

/// Indexed by `RunStatus`.
constexpr std::array<RunStatusInfo, 7> runStatuses = {{
    {"OK", "no error"},
    {"ERROR_WORKSPACE", "the workspace is null or not aligned"},
    {"ERROR_INDEX", "a gather index is out of range"},
    {"ERROR_RANGE", "a quantization range is reversed, empty or above zero"},
    {"ERROR_DOMAIN", "an integer divisor is zero, a value under a root is "
                     "negative, or another of the model's checks fails"},
    {"ERROR_STATE", "the state is null or not aligned"},
    {"ERROR_DIMS", "a size is outside its range, or does not fit the others"},
}};

} // namespace mlir::qgraph

#endif // QUANT_OPT_CONVERSION_CINTERFACE_H
