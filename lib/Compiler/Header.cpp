//===- Header.cpp - The C header of a compiled model ----------------------===//

#include "Internal.h"

#include "quant-opt/Conversion/CInterface.h"
#include "llvm/ADT/StringExtras.h"

#include <fmt/format.h>

using namespace quantopt;

constexpr std::string_view headerTemplate =
    R"(/* The model "{name}", compiled by quant-opt.
 *
{signature} */

#ifndef {name}_MODEL_H
#define {name}_MODEL_H

#include <stddef.h>

#define {name}_WORKSPACE_SIZE {workspace}

/* What {name}_run returns. */
{statuses}
#ifdef __cplusplus
extern "C" {{
#endif

size_t {name}_workspace_size(void);

/* Inputs and outputs are dense arrays, in the order above, that do not overlap.
 * The workspace is aligned to 64 bytes and may hold anything; it may be null if
 * its size is 0. Calls with separate workspaces may run at the same time. */
int {name}_run(const void *const *inputs, void *const *outputs, void *workspace);

/* The same on up to `threads` threads, with the same results. `parallel_for` must
 * call task(context, index) for each index below `count`, in any order and on
 * any threads, and return when all are done. */
int {name}_run_parallel(const void *const *inputs, void *const *outputs, void *workspace,
    void (*parallel_for)(void *pool, void (*task)(void *context, size_t index),
                         void *context, size_t count),
    void *pool, size_t threads);

const char *{name}_error_text(int code);

#ifdef __cplusplus
}}
#endif

#endif
)";

/// Escapes what could end a comment, open one or form a trigraph, and anything
/// that a compiler might read in another encoding.
static std::string asCommentText(llvm::StringRef text) {
  std::string escaped;
  for (char c : text) {
    if (c == '*' || c == '?' || !llvm::isPrint(c))
      escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    else
      escaped += c;
  }
  return escaped;
}

std::string quantopt::writeHeader(const CompiledModel &model) {
  std::string signature;
  for (const std::string &line : formatSignature(model.inputs, model.outputs))
    signature += " * " + asCommentText(line) + "\n";
  std::string statuses;
  for (auto [value, status] : llvm::enumerate(mlir::qgraph::runStatuses))
    statuses += fmt::format("#define {}_{} {} /* {} */\n", model.name,
                            status.macro.str(), value, status.text.str());
  return fmt::format(headerTemplate, fmt::arg("name", model.name),
                     fmt::arg("signature", signature),
                     fmt::arg("workspace", model.workspaceSize),
                     fmt::arg("statuses", statuses));
}
