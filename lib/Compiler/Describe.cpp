//===- Describe.cpp - What a compiled model says of itself ----------------===//

#include "Internal.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace quantopt;

/// Goes up when the C interface gains something.
constexpr int interfaceVersion = 3;

static std::string asText(const std::string &name) {
  return json::isUTF8(name) ? name : json::fixUTF8(name);
}

static json::Array describeDims(std::span<const SizeRange> ranges) {
  json::Array list;
  for (const auto &[name, min, max] : ranges)
    list.push_back(
        json::Object{{"name", asText(name)}, {"min", min}, {"max", max}});
  return list;
}

static json::Array describeTensors(std::span<const TensorInfo> tensors) {
  json::Array list;
  for (const TensorInfo &info : tensors) {
    json::Object tensor{{"name", asText(info.name)},
                        {"type", formatType({}, info.type)},
                        {"shape", info.shape}};
    if (!info.sizeNames.empty())
      tensor["sizes"] = json::Array(map_range(info.sizeNames, asText));
    if (!info.scales.empty()) {
      tensor["scales"] = info.scales;
      tensor["zero_points"] = info.zeroPoints;
    }
    if (info.scales.size() > 1)
      tensor["axis"] = info.quantizedAxis;
    list.push_back(std::move(tensor));
  }
  return list;
}

std::string CompiledModel::describe() const {
  return formatv(
      "{0}", json::Value(json::Object{{"interface_version", interfaceVersion},
                                      {"name", name},
                                      {"target", target},
                                      {"cpu", cpu},
                                      {"cpu_features", requiredFeatures},
                                      {"workspace_size", workspaceSize},
                                      {"state_size", stateSize},
                                      {"dims", describeDims(ranges)},
                                      {"inputs", describeTensors(inputs)},
                                      {"outputs", describeTensors(outputs)}}));
}

void quantopt::addSelfDescription(Module &module, const CompiledModel &model,
                                  const TargetMachine &machine) {
  IRBuilder<> b(module.getContext());
  auto declare = [&](StringRef suffix, Type *result) {
    Function *function = Function::Create(
        FunctionType::get(result, /*isVarArg=*/false),
        Function::ExternalLinkage, model.name + suffix, module);
    function->setDoesNotThrow();
    return function;
  };
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "",
                                      declare("_describe", b.getPtrTy())));
  b.CreateRet(b.CreateGlobalString(model.describe(), "text.description"));
  emitCpuCheck(*declare("_cpu_supported", b.getInt32Ty()), machine);
  // A program may call these before it knows that the CPU can run the model.
  for (StringRef suffix :
       {"_cpu_supported", "_describe", "_error_text", "_output_shape",
        "_reset_state", "_state_size", "_workspace_size"})
    if (Function *function = module.getFunction(model.name + suffix.str()))
      compileForAnyCpu(*function, machine);
}
