//===- Machine.cpp - The CPU that code is built for -----------------------===//

#include "quant-opt/Kernels/Machine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>

using namespace llvm;

static void initializeTargets() {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
  });
}

/// Sorted, so that the same flags give the same object. What the host lacks
/// goes first, since removing a feature removes those that imply it.
static std::vector<std::string> getHostFeatures() {
  std::vector<std::string> features;
  for (const auto &feature : sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  sort(features, std::greater<>());
  return features;
}

static bool isKnownFeature(const MCSubtargetInfo &subtarget, StringRef flag) {
  return (flag.consume_front("+") || flag.consume_front("-")) &&
         any_of(subtarget.getAllProcessorFeatures(),
                [&](const SubtargetFeatureKV &row) { return flag == row.Key; });
}

Expected<std::unique_ptr<TargetMachine>>
mlir::qgraph::createTargetMachine(StringRef tripleName, StringRef cpu,
                                  StringRef features) {
  initializeTargets();
  Triple triple(tripleName);
  std::string message;
  const Target *target = TargetRegistry::lookupTarget(triple, message);
  if (!target)
    return createStringError("unknown target '" + tripleName + "'");

  if (!triple.isArch64Bit() || !triple.isLittleEndian())
    return createStringError(
        "the target '" + tripleName +
        "' is unsupported: it must be 64-bit and little-endian");

  // LLVM would warn about a name that it does not know, and carry on.
  std::unique_ptr<MCSubtargetInfo> generic(
      target->createMCSubtargetInfo(triple, "", ""));
  std::vector<std::string> flags;
  if (cpu == "native") {
    if (triple.getArch() != Triple(sys::getProcessTriple()).getArch())
      return createStringError("this machine's CPU does not run " + tripleName);
    cpu = sys::getHostCPUName();
    flags = getHostFeatures();
  } else if (!generic->isCPUStringValid(cpu)) {
    return createStringError("unknown CPU '" + cpu + "' for " + tripleName);
  }
  SmallVector<StringRef> given;
  features.split(given, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef flag : given) {
    if (!isKnownFeature(*generic, flag))
      return createStringError("unknown CPU feature '" + flag +
                               "'; expected one such as +avx2 or -fma");
    flags.push_back(flag.str());
  }

  // With VBMI, LLVM 22 never finishes legalizing some byte shuffles.
  if (triple.isX86())
    flags.emplace_back("-avx512vbmi");

  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      triple, cpu, join(flags, ","), options, Reloc::PIC_));
  if (triple.getArch() == Triple::x86_64 &&
      !machine->getMCSubtargetInfo()->checkFeatures("+64bit,+sse2"))
    return createStringError("CPU '" + cpu + "' is below the x86-64 baseline");
  return machine;
}

/// Whether code generation may use the feature unasked. Hypervisors hide many
/// others, which must not stop a run.
static bool affectsGeneratedCode(StringRef feature) {
  static constexpr StringLiteral families[] = {
      "avx",   "bmi",   "ccmp", "cf", "egpr",    "f16c", "fma",       "gfni",
      "lzcnt", "movbe", "ndd",  "nf", "popcnt",  "ppx",  "push2pop2", "sse",
      "ssse",  "tbm",   "xop",  "zu", "dotprod", "i8mm", "sve"};
  return any_of(families,
                [&](StringRef family) { return feature.starts_with(family); });
}

std::vector<std::string>
mlir::qgraph::findMissingHostFeatures(const TargetMachine &machine) {
  StringMap<bool> host = sys::getHostCPUFeatures();
  std::vector<std::string> missing;
  for (const SubtargetFeatureKV &feature :
       machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
    if (affectsGeneratedCode(feature.Key) && host.contains(feature.Key) &&
        !host.lookup(feature.Key))
      missing.emplace_back(feature.Key);
  return missing;
}
