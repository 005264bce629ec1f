//===- Target.cpp - What kernels know of a CPU ----------------------------===//

#include "quant-opt/Kernels/Target.h"

#include "llvm/MC/MCSubtargetInfo.h"

using namespace mlir::qgraph;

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
    // These two have a byte product too, but it saturates each pair's sum.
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

llvm::ArrayRef<Target> mlir::qgraph::getTargets() { return targets; }

const Target &
mlir::qgraph::selectTarget(const llvm::MCSubtargetInfo &subtarget) {
  llvm::StringRef architecture =
      llvm::Triple::getArchTypeName(subtarget.getTargetTriple().getArch());
  for (const Target &target : getTargets().drop_back())
    if (target.architecture == architecture &&
        subtarget.checkFeatures(target.requiredFeatures))
      return target;
  return getTargets().back();
}
