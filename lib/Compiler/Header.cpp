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

/* At most: code and constants; the workspace, the state and the inputs and
 * outputs that are not in it; and the stack of {name}_run. */
#define {name}_FLASH_SIZE {flash}
#define {name}_RAM_SIZE {ram}
#define {name}_STACK_SIZE {stack}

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
{state}{dims}
/* Inputs and outputs are dense arrays, in the order above, that do not overlap.
 * The workspace is aligned to {alignment} bytes and may hold anything; it may be null if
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

constexpr std::string_view stateTemplate = R"(
/* What one run leaves for the next. The caller owns it, and has one for each
 * stream. It is aligned like the workspace, and goes in outputs[{name}_NUM_OUTPUTS].
 * It holds no pointers, and fits any object that has the same {name}_STATE_ID. */
#define {name}_STATE_SIZE {size}
#define {name}_STATE_ID UINT64_C({id:#018x})
size_t {name}_state_size(void);
void {name}_reset_state(void *state);
)";

constexpr std::string_view dimsTemplate = R"(
/* The sizes of a run: an array of int64_t, which goes in inputs[{name}_NUM_INPUTS].
 * The shapes above are the largest. A run's arrays are dense in its own sizes. */
#define {name}_NUM_DIMS {count}
{ranges}
/* Writes the sizes that an output has in such a run. */
int {name}_output_shape(size_t output, const int64_t *dims, int64_t *shape);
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
  // Float16 comes as its bits.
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
static std::string
defineTensors(const std::string &name, llvm::StringRef kind,
              std::span<const TensorInfo> tensors,
              std::span<const std::optional<size_t>> offsets) {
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
    if (offsets[index])
      define("OFFSET", *offsets[index]);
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

static std::string declareDims(const CompiledModel &model) {
  if (model.ranges.empty())
    return "";
  std::string text;
  llvm::StringSet<> taken;
  for (auto [index, range] : llvm::enumerate(model.ranges))
    text +=
        fmt::format("\n#define {0}_DIM_{1} {2}\n#define {0}_DIM{2}_MIN {3}\n"
                    "#define {0}_DIM{2}_MAX {4}\n",
                    model.name, makeMacroWord(range.name, index, taken), index,
                    range.min, range.max);
  return fmt::format(dimsTemplate, fmt::arg("name", model.name),
                     fmt::arg("count", model.ranges.size()),
                     fmt::arg("ranges", text));
}

std::string quantopt::writeHeader(const CompiledModel &model) {
  std::string signature;
  for (const std::string &line :
       formatSignature(model.inputs, model.outputs, /*namesSizes=*/true))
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
  if (!model.ranges.empty()) {
    parameters += "const int64_t *dims, ";
    inputList = model.inputs.empty() ? "dims" : inputList + ", dims";
  }
  std::string outputList = list(model.outputs, "", "output");
  std::string state;
  if (model.stateSize != 0) {
    parameters += "void *state, ";
    outputList = model.outputs.empty() ? "state" : outputList + ", state";
    state = fmt::format(stateTemplate, fmt::arg("name", model.name),
                        fmt::arg("size", model.stateSize),
                        fmt::arg("id", model.stateId));
  }

  return fmt::format(
      headerTemplate, fmt::arg("alignment", model.alignment),
      fmt::arg("flash", model.codeBytes + model.constantBytes),
      fmt::arg("ram", model.getRamBytes()), fmt::arg("stack", model.stackBytes),
      fmt::arg("target", asStringLiteral(model.target)),
      fmt::arg("features",
               asStringLiteral(llvm::join(model.requiredFeatures, " "))),
      fmt::arg("inputs", defineTensors(model.name, "INPUT", model.inputs,
                                       model.inputOffsets)),
      fmt::arg("outputs", defineTensors(model.name, "OUTPUT", model.outputs,
                                        model.outputOffsets)),
      fmt::arg("parameters", parameters), fmt::arg("inputList", inputList),
      fmt::arg("outputList", outputList), fmt::arg("name", model.name),
      fmt::arg("signature", signature),
      fmt::arg("workspace", model.workspaceSize),
      fmt::arg("statuses", statuses), fmt::arg("state", state),
      fmt::arg("dims", declareDims(model)));
}
