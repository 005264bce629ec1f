//===- Describe.cpp - What a compiled model says of itself ----------------===//

#include "Internal.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace quantopt;

/// Goes up when the C interface gains something.
constexpr int interfaceVersion = 1;

static json::Array describeTensors(std::span<const TensorInfo> tensors) {
  json::Array list;
  for (const TensorInfo &info : tensors) {
    json::Object tensor{{"name", json::isUTF8(info.name)
                                     ? info.name
                                     : json::fixUTF8(info.name)},
                        {"type", formatType({}, info.type)},
                        {"shape", info.shape}};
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
}
