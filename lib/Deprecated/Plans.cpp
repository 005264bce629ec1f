//===- Plans.cpp - The released targets, plans and memory plan ------------===//

#include "quant-opt/Kernels/Plans.h"

#include "Kernels/Products/Plans.h"
#include "Schedule/Placement.h"
#include "quant-opt/Conversion/MemoryPlan.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace mlir;
using namespace mlir::qgraph;

MemoryPlan qgraph::planMemory(ArrayRef<BufferLifetime> buffers,
                              int64_t alignment) {
  // Steps are any integers, of which only the order counts.
  SmallVector<int64_t> steps;
  for (const BufferLifetime &buffer : buffers)
    steps.append({buffer.first, buffer.last});
  llvm::sort(steps);
  auto rank = [&](int64_t step) {
    return llvm::lower_bound(steps, step) - steps.begin();
  };
  SmallVector<qexec::Allocation> allocations;
  for (auto [bytes, first, last] : buffers)
    allocations.push_back({bytes, {rank(first), rank(last)}});
  MemoryPlan plan{.bytes = qexec::assignOffsets(allocations, alignment)};
  for (const qexec::Allocation &allocation : allocations)
    plan.offsets.push_back(*allocation.offset);
  return plan;
}

//===----------------------------------------------------------------------===//
// Targets
//===----------------------------------------------------------------------===//

constexpr Target avx512vnni{.name = "avx512vnni",
                            .requiredFeatures =
                                "+avx512vnni,+avx512bw,+avx512vl",
                            .lanes = 16,
                            .registers = 32,
                            .dotBytes = "llvm.x86.avx512.vpdpbusd.512",
                            .dotWords = "llvm.x86.avx512.vpdpwssd.512",
                            .dotWordsAccumulates = true,
                            .packWords = "llvm.x86.avx512.packssdw.512",
                            .packSignedBytes = "llvm.x86.avx512.packsswb.512",
                            .packUnsignedBytes = "llvm.x86.avx512.packuswb.512",
                            .shuffleBytes = "llvm.x86.avx512.pshuf.b.512"};

static constexpr Target withVBMI(Target target) {
  target.name = "avx512vbmi";
  target.requiredFeatures = "+avx512vnni,+avx512vbmi,+avx512vl";
  target.permuteBytes = "llvm.x86.avx512.vpermi2var.qi.512";
  return target;
}

constexpr Target targets[] = {
    withVBMI(avx512vnni),
    avx512vnni,
    {.name = "avxvnni",
     .requiredFeatures = "+avxvnni",
     .lanes = 8,
     .registers = 16,
     .dotBytes = "llvm.x86.avx512.vpdpbusd.256",
     .dotWords = "llvm.x86.avx512.vpdpwssd.256",
     .dotWordsAccumulates = true,
     .packWords = "llvm.x86.avx2.packssdw",
     .packSignedBytes = "llvm.x86.avx2.packsswb",
     .packUnsignedBytes = "llvm.x86.avx2.packuswb",
     .shuffleBytes = "llvm.x86.avx2.pshuf.b"},
    {.name = "avx512",
     .requiredFeatures = "+avx512bw,+avx512vl",
     .lanes = 16,
     .registers = 32,
     .dotWords = "llvm.x86.avx512.pmaddw.d.512",
     .packWords = "llvm.x86.avx512.packssdw.512",
     .packSignedBytes = "llvm.x86.avx512.packsswb.512",
     .packUnsignedBytes = "llvm.x86.avx512.packuswb.512",
     .shuffleBytes = "llvm.x86.avx512.pshuf.b.512"},
    {.name = "avx2",
     .requiredFeatures = "+avx2",
     .lanes = 8,
     .registers = 16,
     .dotWords = "llvm.x86.avx2.pmadd.wd",
     .packWords = "llvm.x86.avx2.packssdw",
     .packSignedBytes = "llvm.x86.avx2.packsswb",
     .packUnsignedBytes = "llvm.x86.avx2.packuswb",
     .shuffleBytes = "llvm.x86.avx2.pshuf.b"},
    {.name = "neondot",
     .architecture = "aarch64",
     .requiredFeatures = "+dotprod",
     .lanes = 4,
     .registers = 32,
     .dotBytes = "llvm.aarch64.neon.sdot",
     .dotBytesAreSigned = true,
     .extendLookup = "llvm.aarch64.neon.tbx4"},
    {.name = "portable", .architecture = "", .lanes = 4, .registers = 16},
};

ArrayRef<Target> qgraph::getTargets() { return targets; }

const Target &qgraph::selectTarget(const llvm::MCSubtargetInfo &subtarget) {
  StringRef architecture =
      llvm::Triple::getArchTypeName(subtarget.getTargetTriple().getArch());
  for (const Target &target : getTargets().drop_back())
    if (target.architecture == architecture &&
        subtarget.checkFeatures(target.requiredFeatures))
      return target;
  return getTargets().back();
}

namespace {
/// A row, which may be a client's own, as far as the cost model needs it.
struct RowTarget : qexec::Target {
  explicit RowTarget(const qgraph::Target &row)
      : qexec::Target(row.name, llvm::Triple::UnknownArch, "", row.lanes,
                      row.registers) {
    if (!row.dotBytes.empty())
      add<qexec::ByteDotMicrokernel>("", row.dotBytes.str(), false);
    add<qexec::WordPairMicrokernel>("", row.dotWordsAccumulates);
  }

  const qexec::LaneMicrokernel &get(DotKind dot) const {
    return *llvm::find_if(getLaneMicrokernels(), [&](const auto &each) {
      return each.traits.depth == getDotDepth(dot);
    });
  }
};
} // namespace

//===----------------------------------------------------------------------===//
// Plans
//===----------------------------------------------------------------------===//

/// Sizes that do not depend on the target are worked out for this one.
static const RowTarget &getAnyTarget() {
  static const RowTarget target(avx512vnni);
  return target;
}

static qexec::ConvPlan upgrade(const ConvPlan &old,
                               const RowTarget &target = getAnyTarget()) {
  qexec::ConvPlan plan(old.shape, target.get(old.dot));
  plan.shape = old.shape;
  plan.rowStep = old.rowStep;
  plan.runTaps = old.runTaps;
  plan.tile = {old.tile.pixels, old.tile.vectors};
  plan.bandRows = old.bandRows;
  plan.weightsOuter = !old.pixelsOuter;
  plan.narrowWeights = old.narrowWeights;
  plan.weightOffset = old.weightOffset;
  return plan;
}

static qexec::BilinearPlan upgrade(const WinogradPlan &old,
                                   const RowTarget &target = getAnyTarget()) {
  qexec::BilinearPlan plan(qexec::Scheme::Winograd, old.band.shape,
                           target.get(DotKind::Words));
  plan.band = upgrade(old.band, target);
  return plan;
}

static qexec::DepthwisePlan upgrade(const DepthwisePlan &old) {
  return {old.shape, &getAnyTarget().get(old.dot), {}, old.phases};
}

static DotKind getDot(const qexec::Microkernel &microkernel) {
  if (microkernel.traits.kind == qexec::FactorKind::Floats)
    return DotKind::Floats;
  return microkernel.traits.depth == 2 ? DotKind::Words : DotKind::Bytes;
}

static ConvPlan downgrade(const qexec::ConvPlan &plan, int64_t maxScratch) {
  return {plan.shape,
          getDot(*plan.microkernel),
          {plan.tile.pixels, plan.tile.vectors},
          plan.bandRows,
          plan.rowStep,
          plan.runTaps,
          plan.narrowWeights,
          plan.weightOffset,
          !plan.weightsOuter,
          maxScratch};
}

/// Weights that fit bytes only less `offset`, if at all.
static qexec::Factors getFactors(bool weightsFitBytes,
                                 std::optional<int32_t> offset) {
  if (!weightsFitBytes && !offset)
    return {qexec::FactorKind::Words};
  int32_t middle = weightsFitBytes ? 0 : *offset;
  return {qexec::FactorKind::Bytes, {middle - 128, middle + 127}};
}

DotKind qgraph::chooseDot(const Target &target, bool weightsFitBytes) {
  return weightsFitBytes && !target.dotBytes.empty() ? DotKind::Bytes
                                                     : DotKind::Words;
}

ConvPlan qgraph::planConvolution(const ConvShape &shape, bool weightsFitBytes,
                                 const Target &target,
                                 std::optional<int32_t> weightOffset,
                                 int64_t maxScratch) {
  return downgrade(
      qexec::planConvolution(shape, getFactors(weightsFitBytes, weightOffset),
                             RowTarget(target), {maxScratch}),
      maxScratch);
}

ConvPlan qgraph::planFloatConvolution(const ConvShape &shape,
                                      const Target &target,
                                      int64_t maxScratch) {
  return downgrade(qexec::planConvolution(shape, {qexec::FactorKind::Floats},
                                          RowTarget(target), {maxScratch}),
                   maxScratch);
}

std::optional<WinogradPlan> qgraph::planWinograd(const ConvPlan &direct,
                                                 const Target &row) {
  RowTarget target(row);
  if (auto plan =
          qexec::planBilinear(qexec::Scheme::Winograd, upgrade(direct, target),
                              {qexec::FactorKind::Bytes}, {direct.maxScratch}))
    return WinogradPlan{downgrade(plan->band, anyScratch)};
  return std::nullopt;
}

DepthwisePlan qgraph::planDepthwise(const ConvShape &shape,
                                    bool weightsFitBytes, const Target &row) {
  RowTarget target(row);
  qexec::DepthwisePlan plan =
      qexec::planDepthwise(shape, getFactors(weightsFitBytes, {}), target);
  return {shape,
          getDot(*plan.microkernel),
          {plan.tile.pixels, plan.tile.vectors},
          plan.getTapGroups(),
          plan.phases,
          plan.getRowStep()};
}

bool qgraph::isStreamed(int64_t bytes) { return qexec::isStreamed(bytes); }

bool qgraph::isDepthwise(const ConvShape &shape) {
  constexpr int64_t maxTaps = 100;
  return qexec::DepthwisePlan::takes(shape) && shape.groupOutputs == 1 &&
         shape.window.taps() <= maxTaps;
}

int64_t WinogradPlan::getScratchBytes(const Target &target) const {
  return upgrade(*this, RowTarget(target)).getScratchBytes();
}

#define FORWARD(Plan, size)                                                    \
  int64_t Plan::size() const { return upgrade(*this).size(); }
FORWARD(ConvPlan, getRunSteps)
FORWARD(ConvPlan, getSteps)
FORWARD(ConvPlan, getStagedRows)
FORWARD(ConvPlan, getStagedRowBytes)
FORWARD(ConvPlan, getScratchBytes)
FORWARD(WinogradPlan, getPatchesPerRow)
FORWARD(WinogradPlan, getPatches)
FORWARD(WinogradPlan, getSteps)
FORWARD(WinogradPlan, getPlaceBytes)
FORWARD(WinogradPlan, getPatchesOffset)
FORWARD(WinogradPlan, getSumsOffset)
FORWARD(WinogradPlan, getWeightBytes)
FORWARD(DepthwisePlan, getGroupDistance)
FORWARD(DepthwisePlan, getRingRows)
FORWARD(DepthwisePlan, getStagedRowBytes)
#undef FORWARD
