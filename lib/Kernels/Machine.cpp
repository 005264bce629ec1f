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
    InitializeAllAsmParsers();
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

  if (!triple.isLittleEndian() ||
      !(triple.isX86_64() || triple.isAArch64() || triple.isRISCV() ||
        triple.isARM() || triple.isThumb()) ||
      triple.isX32() || triple.getArch() == Triple::aarch64_32)
    return createStringError(
        "the target '" + tripleName +
        "' is unsupported: it must be little-endian x86-64, Arm or RISC-V");

  // LLVM would warn about a name that it does not know, and carry on.
  std::unique_ptr<MCSubtargetInfo> generic(
      target->createMCSubtargetInfo(triple, "", ""));
  std::vector<std::string> flags;
  TargetOptions options;
  if (triple.isRISCV()) {
    // Linux takes RV64GC for granted, and a microcontroller RV32IMAC.
    flags = {"+m", "+a", "+c"};
    if (triple.isOSLinux())
      flags.insert(flags.end(), {"+f", "+d"});
    options.MCOptions.ABIName =
        std::string(triple.isArch64Bit() ? "lp64" : "ilp32") +
        (triple.isOSLinux() ? "d" : "");
    if (cpu == "generic")
      cpu = triple.isArch64Bit() ? "generic-rv64" : "generic-rv32";
  }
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

  options.AllowFPOpFusion = FPOpFusion::Strict;
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      triple, cpu, join(flags, ","), options, Reloc::PIC_));
  if (triple.getArch() == Triple::x86_64 &&
      !machine->getMCSubtargetInfo()->checkFeatures("+64bit,+sse2"))
    return createStringError("CPU '" + cpu + "' is below the x86-64 baseline");
  return machine;
}
