//===- Target.cpp - The portable target, and the list of all --------------===//

#include "Target.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

Target::Target(StringRef name, llvm::Triple::ArchType architecture,
               StringRef requiredFeatures, int64_t lanes, int64_t registers)
    : name(name), architecture(architecture),
      requiredFeatures(requiredFeatures), lanes(lanes), registers(registers) {
  add<FloatMicrokernel>();
}

bool Target::runsOn(const llvm::MCSubtargetInfo &cpu) const {
  // Code for the A profile may be in either instruction set.
  const llvm::Triple &triple = cpu.getTargetTriple();
  bool isOwn = architecture == triple.getArch() ||
               (architecture == llvm::Triple::arm && triple.isThumb());
  return architecture == llvm::Triple::UnknownArch ||
         (isOwn && cpu.checkFeatures(requiredFeatures));
}

// The form in which LLVM recognises a CPU's own pairwise multiply-add.
Value Target::addPairProducts(KernelBuilder &b, Value sums, Value lhs,
                              Value rhs) const {
  Type wide = withElement(lhs, b.getI32Type());
  Value widened = arith::ExtSIOp::create(b, wide, lhs);
  Value products =
      arith::MulIOp::create(b, widened, arith::ExtSIOp::create(b, wide, rhs));
  auto everyOther = [&](int64_t first) {
    return b.shuffle(products, products, lanes,
                     [&](int64_t lane) { return 2 * lane + first; });
  };
  Value even = everyOther(0);
  return arith::AddIOp::create(b, sums,
                               arith::AddIOp::create(b, even, everyOther(1)));
}

std::unique_ptr<Scaler>
Target::createScaler(const Requantization &requantization,
                     bool exactIfNegative) const {
  if (EvenOddScaler::takes(requantization))
    return std::make_unique<EvenOddScaler>(requantization, exactIfNegative);
  return std::make_unique<Scaler>(requantization);
}

Value Target::narrowToWords(KernelBuilder &b, Value lhs, Value rhs) const {
  return saturate(b, b.concat(lhs, rhs), {-32768, 32767}, b.getI16Type());
}

Value Target::narrowToBytes(KernelBuilder &b, Value lhs, Value rhs,
                            bool isSigned) const {
  return saturate(b, b.concat(lhs, rhs),
                  Quantization{.isSigned = isSigned}.getStorageRange(),
                  b.getI8Type());
}

Value Target::narrow(KernelBuilder &b, ValueRange scaled, int64_t base,
                     const Quantization &output) const {
  assert(!scaled.empty() && scaled.size() <= 4 && "they fill one register");
  auto narrowPair = [&](size_t first) -> Value {
    Value lhs = scaled[first];
    Value rhs = scaled[std::min(first + 1, scaled.size() - 1)];
    Value words = narrowToWords(b, lhs, rhs);
    if (base == 0)
      return words;
    return LLVM::SAddSat::create(b, words, intLike(b, words, base));
  };
  Value low = narrowPair(0);
  Value high = scaled.size() > 2 ? narrowPair(2) : low;
  return clampStored(b, narrowToBytes(b, low, high, output.isSigned), output);
}

double Target::getEpilogueCycles(Tile tile) const {
  int64_t sums = tile.pixels * tile.vectors;
  int64_t stores = llvm::divideCeilSigned(sums, 4);
  return 2.0 * static_cast<double>(sums + stores + tile.vectors);
}

LookupFn Target::prepareLookup(KernelBuilder &b, Value table) const {
  return [&b, table](Value bytes) -> Value {
    Value indices = widen(b, bytes, /*isSigned=*/false);
    Value all = b.splat(b.getI1Type(), getLanes(bytes), 1);
    return vector::GatherOp::create(b, cast<VectorType>(bytes.getType()), table,
                                    b.materialize(0), indices, all, bytes);
  };
}

namespace {
struct PortableTarget : Target {
  PortableTarget()
      : Target("portable", llvm::Triple::UnknownArch, "", /*lanes=*/4,
               /*registers=*/16) {
    add<WordPairMicrokernel>("pairs", /*accumulates=*/false);
  }
};
} // namespace

const Target &qexec::getPortableTarget() {
  static const PortableTarget target;
  return target;
}

ArrayRef<const Target *> qexec::getTargets() {
  static const auto targets = [] {
    SmallVector<const Target *> all(getX86Targets());
    all.append({&getI8mmTarget(), &getNeonDotTarget(), &getNeonTarget(),
                &getNeon32Target(), &getWasmTarget(), &getHeliumTarget(),
                &getDspTarget(), &getThumb1Target()});
    llvm::append_range(all, getScalarTargets());
    all.push_back(&getPortableTarget());
    return all;
  }();
  return targets;
}

const Target *qexec::findTarget(StringRef name) {
  ArrayRef<const Target *> targets = getTargets();
  const auto *found = std::ranges::find(targets, name, &Target::name);
  return found == targets.end() ? nullptr : *found;
}

const Target &qexec::selectTarget(const llvm::MCSubtargetInfo &cpu) {
  return **llvm::find_if(
      getTargets(), [&](const Target *target) { return target->runsOn(cpu); });
}
