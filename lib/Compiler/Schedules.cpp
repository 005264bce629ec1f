//===- Schedules.cpp - Schedules that are read, and what they tell --------===//

#include "Internal.h"

#include "Kernels/Kernel.h"
#include "QExec/Summary.h"
#include "quant-opt/Kernels/Machine.h"
#include "llvm/Support/FormatVariadic.h"

#include <fmt/format.h>

using namespace mlir;
using namespace quantopt;

LogicalResult quantopt::verifyOptions(qexec::ProgramOp program,
                                      std::span<const TensorInfo> inputs,
                                      std::span<const GivenInput> given,
                                      const CompileOptions &options,
                                      WarnFn warn) {
  auto emitError = [&] {
    return mlir::emitError(UnknownLoc::get(program.getContext()));
  };
  if (!options.bindings.empty() || options.keepTensors)
    return emitError() << "a schedule's inputs and outputs are fixed; to bind "
                          "an input or keep tensors, give the model";
  // A run checks the sizes that it is left.
  for (auto [input, facts, type] :
       llvm::zip_equal(inputs, given, program.getArgumentTypes()))
    if (facts.shape && !qgraph::isBounded(type) && *facts.shape != input.shape)
      return emitError() << "input '" << input.name << "': expected "
                         << formatType(input) << ", got "
                         << formatType(*facts.shape, input.type);
  for (auto [isSet, flag] :
       {std::pair(!options.dimensions.empty() || !options.ranges.empty(),
                  "--dim"),
        std::pair(options.cacheInState, "--cache-in-state"),
        std::pair(options.fold != Fold::Default, "--fold"),
        std::pair(options.quantizedEdges, "--io"),
        std::pair(options.edgesInWorkspace, "--edges-in-workspace")})
    if (isSet)
      warn(Twine(flag) +
           " applies as a schedule is written, not as it is read");
  return success();
}

bool quantopt::isTargetOf(const llvm::TargetMachine &machine,
                          qexec::TargetAttr target) {
  std::unique_ptr<llvm::TargetMachine> wanted = cantFail(
      qgraph::createTargetMachine(llvm::Triple::normalize(target.getTriple()),
                                  target.getCpu(), target.getFeatures()));
  return machine.getTargetTriple() == wanted->getTargetTriple() &&
         machine.getTargetCPU() == wanted->getTargetCPU() &&
         qexec::getFeatureChanges(machine) == qexec::getFeatureChanges(*wanted);
}

static std::string describeElement(Type element) {
  if (isa<NoneType>(element))
    return "";
  std::string text = llvm::formatv("{0}", qgraph::getStorageType(element));
  if (qgraph::getQuantizedAxis(element))
    return text + ", per axis";
  if (!isa<quant::QuantizedType>(element))
    return text;
  qgraph::Quantization type = qgraph::getQuantization(element);
  return fmt::format("{}, scale {:.4g}, zero point {}", text, type.scale,
                     type.zeroPoint);
}

static std::vector<StageInfo> describeStages(const qexec::Step &step) {
  std::vector<StageInfo> stages;
  auto dispatch = dyn_cast<qexec::DispatchOp>(step.op);
  if (!dispatch)
    return stages;
  FailureOr<qexec::Kernel> kernel = qexec::getKernel(dispatch);
  for (const qexec::StageSummary &stage : kernel->stages) {
    qexec::StepSummary op(stage.op, dispatch.getLoc());
    stages.push_back({op.node.str(), stage.kernel, op.shapes, stage.ringRows,
                      stage.ringBytes});
  }
  return stages;
}

void quantopt::describeSchedule(qexec::ProgramOp program,
                                CompiledModel &model) {
  model.workspaceSize = *program.getWorkspace();
  model.alignment = qexec::getTarget(program).getAlignment();
  model.inputOffsets.resize(model.inputs.size());
  model.outputOffsets.resize(model.outputs.size());
  for (qexec::BufferOp edge : program.getBody()->getOps<qexec::BufferOp>())
    if (qexec::BufferOp holder = edge.getHolder())
      (edge.getArena() == qexec::Arena::Input
           ? model.inputOffsets
           : model.outputOffsets)[*edge.getEdge()] = holder.getOffset();
  for (const qexec::Step &each : getSteps(program)) {
    qexec::StepSummary step(each);
    model.layers.push_back(
        {step.node.str(), getStepName(each, qexec::getKernel), step.shapes,
         step.multiplyAdds, describeElement(step.resultElement),
         !each.loops.empty(), describeStages(each)});
  }
  for (auto [offset, bytes, lifetime, isScratch] : summarizeBuffers(program))
    model.buffers.push_back(
        {offset, bytes, lifetime.first, lifetime.last, isScratch});
}

size_t CompiledModel::getRamBytes() const {
  size_t bytes = workspaceSize + stateSize;
  for (auto [input, offset] : llvm::zip_equal(inputs, inputOffsets))
    bytes += offset ? 0 : input.getByteSize();
  for (auto [output, offset] : llvm::zip_equal(outputs, outputOffsets))
    bytes += offset ? 0 : output.getByteSize();
  return bytes;
}
