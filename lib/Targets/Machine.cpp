//===- Machine.cpp - The CPU that code is built for -----------------------===//

#include "quant-opt/Kernels/Machine.h"
#include "Target.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/ARMTargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>

using namespace llvm;

static void initializeTargets() {
  static std::once_flag once;
  std::call_once(once, [] {
  // Only these, so that a static link leaves out the others.
#define INITIALIZE(NAME)                                                       \
  LLVMInitialize##NAME##TargetInfo();                                          \
  LLVMInitialize##NAME##Target();                                              \
  LLVMInitialize##NAME##TargetMC();                                            \
  LLVMInitialize##NAME##AsmPrinter();                                          \
  LLVMInitialize##NAME##AsmParser()
    INITIALIZE(AArch64);
    INITIALIZE(ARM);
    INITIALIZE(RISCV);
    INITIALIZE(WebAssembly);
    INITIALIZE(X86);
#undef INITIALIZE
  });
}

/// Sorted, so that the same flags give the same object. Removing a feature
/// removes those that imply it, so that goes first.
static void sortRemovalsFirst(std::vector<std::string> &features) {
  sort(features, std::greater<>());
}

static std::vector<std::string> getHostFeatures() {
  std::vector<std::string> features;
  for (const auto &feature : sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  sortRemovalsFirst(features);
  return features;
}

static bool isKnownFeature(const MCSubtargetInfo &subtarget, StringRef flag) {
  return (flag.consume_front("+") || flag.consume_front("-")) &&
         any_of(subtarget.getAllProcessorFeatures(),
                [&](const SubtargetFeatureKV &row) { return flag == row.Key; });
}

/// What the triple's ABI adds to a CPU, or takes from it. Firmware for a
/// soft-float ABI leaves the FPU switched off.
static std::vector<std::string> getAbiFeatures(const Triple &triple,
                                               StringRef cpu) {
  if (triple.isWasm())
    return {"+simd128"};
  if (triple.isRISCV()) {
    // Linux takes RV64GC for granted, and a microcontroller RV32IMAC.
    if (triple.isOSLinux())
      return {"+m", "+a", "+c", "+f", "+d"};
    std::vector<std::string> features{triple.isHardFloatABI() ? "+f" : "-f"};
    if (cpu == "generic" || cpu.starts_with("generic-rv"))
      features.insert(features.end(), {"+m", "+a", "+c"});
    return features;
  }
  if (!triple.isARM() && !triple.isThumb())
    return {};
  // Android's own compiler takes it for granted.
  if (triple.isAndroid())
    return {"+neon"};
  if (triple.isOSBinFormatELF() && !triple.isHardFloatABI())
    return {"-fpregs"};
  // LLVM leaves a named CPU's NEON to the front end.
  ARM::FPUKind fpu = ARM::getDefaultFPU(cpu, ARM::parseCPUArch(cpu));
  if (ARM::getFPUNeonSupportLevel(fpu) != ARM::NeonSupportLevel::None)
    return {"+neon"};
  return {};
}

/// As on Arm, a triple that ends in "eabihf" passes floats in registers.
static std::string getRiscvAbi(const Triple &triple,
                               const MCSubtargetInfo &cpu) {
  std::string abi = triple.isArch64Bit() ? "lp64" : "ilp32";
  if (triple.isOSLinux())
    return abi + "d";
  if (!triple.isHardFloatABI())
    return abi;
  return abi + (cpu.checkFeatures("+d") ? "d" : "f");
}

std::string mlir::qexec::completeTriple(StringRef name, StringRef cpu) {
  ARM::ArchKind kind = ARM::parseCPUArch(cpu);
  if (ARM::parseArchProfile(ARM::getArchName(kind)) != ARM::ProfileKind::M)
    return name.str();
  bool hasFpu = ARM::getDefaultFPU(cpu, kind) != ARM::FK_NONE;
  Triple triple(Triple::normalize(!name.empty() ? name
                                  : hasFpu      ? "arm-none-eabihf"
                                                : "arm-none-eabi"));
  if (triple.getArchName() == "arm" || triple.getArchName() == "thumb")
    triple.setArchName(("thumb" + ARM::getSubArch(kind)).str());
  return triple.str();
}

Expected<std::unique_ptr<TargetMachine>>
mlir::qgraph::createTargetMachine(StringRef tripleName, StringRef cpu,
                                  StringRef features) {
  initializeTargets();
  Triple triple(tripleName);
  std::string message;
  const Target *target = TargetRegistry::lookupTarget(triple, message);
  if (triple.getArch() == Triple::UnknownArch)
    return createStringError("unknown target '" + tripleName + "'");
  bool hasKernels = triple.isX86_64() || triple.isAArch64() ||
                    triple.isRISCV() || triple.isARM() || triple.isThumb() ||
                    triple.getArch() == Triple::wasm32;
  if (!target || !hasKernels || !triple.isLittleEndian() || triple.isX32() ||
      triple.getArch() == Triple::aarch64_32)
    return createStringError("the target '" + tripleName +
                             "' is unsupported: it must be little-endian "
                             "x86-64, Arm, RISC-V or wasm32");

  // LLVM would warn about a name that it does not know, and carry on.
  std::unique_ptr<MCSubtargetInfo> generic(
      target->createMCSubtargetInfo(triple, "", ""));
  std::vector<std::string> flags = getAbiFeatures(triple, cpu);
  if (triple.isRISCV() && cpu == "generic")
    cpu = triple.isArch64Bit() ? "generic-rv64" : "generic-rv32";
  // No Mac with an Arm CPU is older.
  if (triple.isAArch64() && triple.isMacOSX() && cpu == "generic")
    cpu = "apple-m1";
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

  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  // Firmware is linked with `--gc-sections`.
  options.FunctionSections = options.DataSections = triple.isOSUnknown();
  if (triple.isRISCV())
    options.MCOptions.ABIName = getRiscvAbi(
        triple, *std::unique_ptr<MCSubtargetInfo>(target->createMCSubtargetInfo(
                    triple, cpu, join(flags, ","))));
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      triple, cpu, join(flags, ","), options,
      triple.isWasm() ? Reloc::Static : Reloc::PIC_));
  if (triple.getArch() == Triple::x86_64 &&
      !machine->getMCSubtargetInfo()->checkFeatures("+64bit,+sse2"))
    return createStringError("CPU '" + cpu + "' is below the x86-64 baseline");
  return machine;
}

std::string mlir::qexec::getFeatureChanges(const TargetMachine &machine) {
  const MCSubtargetInfo &actual = *machine.getMCSubtargetInfo();
  std::unique_ptr<TargetMachine> named = cantFail(qgraph::createTargetMachine(
      machine.getTargetTriple().str(), machine.getTargetCPU(), ""));
  FeatureBitset changed =
      actual.getFeatureBits() ^ named->getMCSubtargetInfo()->getFeatureBits();
  std::vector<std::string> flags;
  for (const SubtargetFeatureKV &row : actual.getAllProcessorFeatures())
    if (changed.test(row.Value))
      flags.push_back((actual.hasFeature(row.Value) ? "+" : "-") +
                      std::string(row.Key));
  sortRemovalsFirst(flags);
  return join(flags, ",");
}
