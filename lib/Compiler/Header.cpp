//===- Header.cpp - The C header of a compiled model ----------------------===//

#include "Internal.h"

#include "quant-opt/Conversion/CInterface.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <fmt/ranges.h>

using namespace quantopt;

constexpr std::string_view headerTemplate =
    R"(/* The model "{name}", compiled by quant-opt.
 *
{signature} */

#ifndef {name}_MODEL_H
#define {name}_MODEL_H

#include <stddef.h>
#include <stdint.h>

#define {name}_WORKSPACE_SIZE {workspace}
#define {name}_WORKSPACE_ALIGNMENT {alignment}

#define {name}_TARGET {target}
/* The optional instruction sets that the code may use. */
#define {name}_CPU_FEATURES {features}

{inputs}
{outputs}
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

/* JSON: the interface's version, the target, and the inputs and outputs. */
const char *{name}_describe(void);

/* 0 if this CPU lacks one of {name}_CPU_FEATURES. */
int {name}_cpu_supported(void);

/* {name}_run, with a typed argument for each input and output. */
#ifdef __GNUC__
__attribute__((unused))
#endif
static inline int {name}_invoke({parameters}void *workspace) {{
  const void *const inputs[] = {{{inputList}}};
  void *const outputs[] = {{{outputList}}};
  return {name}_run(inputs, outputs, workspace);
}}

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

/// An octal escape has a fixed length, so the next character cannot join it.
static std::string asStringLiteral(llvm::StringRef text) {
  std::string literal = "\"";
  for (char c : text) {
    if (!llvm::isPrint(c) || llvm::StringRef("\"\\?*").contains(c))
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    else
      literal += c;
  }
  return literal + "\"";
}

static std::string getCType(ElementType type) {
  if (type == ElementType::F32)
    return "float";
  bool isSigned = type != ElementType::Bool && formatType({}, type)[0] == 'i';
  return fmt::format("{}int{}_t", isSigned ? "" : "u",
                     8 * getElementSize(type));
}

/// A short word in capitals that none of `taken` equals.
static std::string makeMacroWord(llvm::StringRef name, size_t index,
                                 llvm::StringSet<> &taken) {
  constexpr size_t maxLength = 48;
  std::string word;
  for (char c : name.take_front(maxLength))
    if (llvm::isAlnum(c) || (!word.empty() && word.back() != '_'))
      word += llvm::isAlnum(c) ? llvm::toUpper(c) : '_';
  word = llvm::StringRef(word).rtrim('_').str();
  while (word.empty() || !taken.insert(word).second)
    word += (word.empty() ? "" : "_") + std::to_string(index);
  return word;
}

/// `kind` is "INPUT" or "OUTPUT".
static std::string defineTensors(const std::string &name, llvm::StringRef kind,
                                 std::span<const TensorInfo> tensors) {
  std::string text =
      fmt::format("#define {}_NUM_{}S {}\n", name, kind.str(), tensors.size());
  llvm::StringSet<> taken;
  for (auto [index, info] : llvm::enumerate(tensors)) {
    auto define = [&](std::string_view field, const auto &value) {
      text += fmt::format("#define {}_{}{}_{} {}\n", name, kind.str(), index,
                          field, value);
    };
    text += fmt::format("\n#define {}_{}_{} {}\n", name, kind.str(),
                        makeMacroWord(info.name, index, taken), index);
    define("NAME", asStringLiteral(info.name));
    define("TYPE", getCType(info.type));
    define("RANK", info.shape.size());
    if (!info.shape.empty())
      define("SHAPE", fmt::format("{{{}}}", fmt::join(info.shape, ", ")));
    define("COUNT", info.getByteSize() / getElementSize(info.type));
    define("BYTES", info.getByteSize());
    if (info.scales.size() == 1) {
      define("SCALE", fmt::format("{:.8e}f", info.scales[0]));
      define("ZERO_POINT", fmt::format("({})", info.zeroPoints[0]));
    } else if (!info.scales.empty()) {
      define("AXIS", info.quantizedAxis);
      define("SCALES",
             fmt::format("{{{:.8e}f}}", fmt::join(info.scales, "f, ")));
      define("ZERO_POINTS",
             fmt::format("{{{}}}", fmt::join(info.zeroPoints, ", ")));
    }
  }
  return text;
}

std::string quantopt::writeHeader(const CompiledModel &model) {
  std::string signature;
  for (const std::string &line : formatSignature(model.inputs, model.outputs))
    signature += " * " + asCommentText(line) + "\n";
  std::string statuses;
  for (auto [value, status] : llvm::enumerate(mlir::qgraph::runStatuses))
    statuses += fmt::format("#define {}_{} {} /* {} */\n", model.name,
                            status.macro.str(), value, status.text.str());
  std::string parameters;
  auto list = [&](std::span<const TensorInfo> tensors, const char *qualifier,
                  const char *stem) {
    std::vector<std::string> names;
    for (const TensorInfo &info : tensors) {
      names.push_back(stem + std::to_string(names.size()));
      parameters += fmt::format("{}{} *{}, ", qualifier, getCType(info.type),
                                names.back());
    }
    // C has no empty arrays.
    return names.empty() ? "NULL" : llvm::join(names, ", ");
  };
  std::string inputList = list(model.inputs, "const ", "input");
  std::string outputList = list(model.outputs, "", "output");

  return fmt::format(
      headerTemplate, fmt::arg("alignment", Executable::workspaceAlignment),
      fmt::arg("target", asStringLiteral(model.target)),
      fmt::arg("features",
               asStringLiteral(llvm::join(model.requiredFeatures, " "))),
      fmt::arg("inputs", defineTensors(model.name, "INPUT", model.inputs)),
      fmt::arg("outputs", defineTensors(model.name, "OUTPUT", model.outputs)),
      fmt::arg("parameters", parameters), fmt::arg("inputList", inputList),
      fmt::arg("outputList", outputList), fmt::arg("name", model.name),
      fmt::arg("signature", signature),
      fmt::arg("workspace", model.workspaceSize),
      fmt::arg("statuses", statuses));
}
