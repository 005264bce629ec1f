//===- Target.h - What kernels know of an instruction set -------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TARGETS_TARGET_H
#define QUANT_OPT_LIB_TARGETS_TARGET_H

#include "Microkernel.h"
#include "Scaler.h"

#include "llvm/TargetParser/Triple.h"

namespace llvm {
class MCSubtargetInfo;
class TargetMachine;
} // namespace llvm

namespace mlir::qexec {

/// Takes a register of bytes to their entries in a table.
using LookupFn = std::function<Value(Value bytes)>;

/// What the cost models know of a core, in its cycles.
struct CoreCosts {
  /// To go round the loops over steps, over tiles and over bands.
  double step = 0.5, tile = 6, band = 30;
  /// The bytes that staging moves in one.
  double stagedBytes = 16;
  /// A product whose input is loaded for it alone.
  double laneProduct = 0.5;
  /// So many, in each run, are worth one more byte of code or of weights.
  double storedByte = 0;
};

/// An instruction set: its sizes, its microkernels, and the few other steps
/// that differ between CPUs. Each step is spelled in the vector dialect until a
/// target overrides it.
class Target {
public:
  /// `lanes` counts the 32-bit lanes of a register.
  Target(StringRef name, llvm::Triple::ArchType architecture,
         StringRef requiredFeatures, int64_t lanes, int64_t registers);
  Target(const Target &) = delete;
  Target &operator=(const Target &) = delete;
  virtual ~Target() = default;

  int64_t registerBytes() const { return 4 * lanes; }
  bool runsOn(const llvm::MCSubtargetInfo &cpu) const;
  /// Whether it is for one core with no caches, little RAM and little flash.
  virtual bool isMicrocontroller() const { return false; }
  virtual CoreCosts getCosts() const { return {}; }
  /// What tables and the workspace start at a multiple of.
  int64_t getAlignment() const { return isMicrocontroller() ? 8 : cacheLine; }

  /// Those for narrower factors come first.
  auto getMicrokernels() const {
    return llvm::make_pointee_range(microkernels);
  }
  /// Those among them whose lanes stay apart. Words and floats always have one.
  auto getLaneMicrokernels() const {
    return llvm::make_pointee_range(laneMicrokernels);
  }

  /// A rough peak, by which work is divided between threads.
  virtual int64_t getProductsPerCycle() const {
    bool hasBytes = microkernels.front()->traits.kind == FactorKind::Bytes;
    return lanes * (hasBytes ? 8 : 2);
  }

  /// Adds to each lane of `sums` the two products of its pairs of i16.
  virtual Value addPairProducts(KernelBuilder &b, Value sums, Value lhs,
                                Value rhs) const;

  /// Without `exactIfNegative`, a negative result may come out one higher.
  virtual std::unique_ptr<Scaler>
  createScaler(const qgraph::Requantization &requantization,
               bool exactIfNegative) const;
  /// Whether `FloatScaler` beats that one, on a CPU with fused multiply-add.
  virtual bool prefersFloatScaler() const { return false; }
  /// Up to four registers of i32, plus `base`, as one of bytes within
  /// `output`'s range. Each 128 bits of it come from the same 128 bits of each
  /// in turn.
  Value narrow(KernelBuilder &b, ValueRange scaled, int64_t base,
               const qgraph::Quantization &output) const;
  /// The cycles to scale, narrow and store a tile.
  virtual double getEpilogueCycles(Tile tile) const;

  /// A table of 256 bytes, in the order of their indices' bit patterns, as
  /// `prepareLookup` reads it.
  virtual qgraph::Bytes packLookupTable(qgraph::Bytes table) const {
    return table;
  }
  /// Emits what every lookup in `table` shares.
  virtual LookupFn prepareLookup(KernelBuilder &b, Value table) const;

  /// What schedules call it, and what ends its kernels' names.
  const StringRef name;
  /// Unknown if it runs anywhere.
  const llvm::Triple::ArchType architecture;
  const StringRef requiredFeatures;
  const int64_t lanes, registers;

protected:
  template <typename MicrokernelT, typename... Args>
  void add(Args &&...args) {
    auto added =
        std::make_unique<MicrokernelT>(*this, std::forward<Args>(args)...);
    // Of two for the same factors, the earlier wins a tie.
    auto insert = [kind = added->traits.kind](auto &list, auto pointer) {
      list.insert(llvm::partition_point(list,
                                        [&](const auto &other) {
                                          return other->traits.kind <= kind;
                                        }),
                  std::move(pointer));
    };
    if constexpr (std::is_base_of_v<LaneMicrokernel, MicrokernelT>)
      insert(laneMicrokernels, added.get());
    insert(microkernels, std::move(added));
  }

private:
  /// These narrow two registers into one, with saturation.
  virtual Value narrowToWords(KernelBuilder &b, Value lhs, Value rhs) const;
  virtual Value narrowToBytes(KernelBuilder &b, Value lhs, Value rhs,
                              bool isSigned) const;

  std::vector<std::unique_ptr<const Microkernel>> microkernels;
  std::vector<const LaneMicrokernel *> laneMicrokernels;
};

// Each instruction set's targets, in its file, the best first.
ArrayRef<const Target *> getX86Targets();
const Target &getI8mmTarget();
const Target &getNeonDotTarget();
const Target &getNeonTarget();
const Target &getNeon32Target();
const Target &getWasmTarget();
const Target &getHeliumTarget();
const Target &getDspTarget();
const Target &getThumb1Target();
ArrayRef<const Target *> getScalarTargets();
const Target &getPortableTarget();

/// The best first, and the portable one last.
ArrayRef<const Target *> getTargets();
/// Null if there is none of that name.
const Target *findTarget(StringRef name);
const Target &selectTarget(const llvm::MCSubtargetInfo &cpu);

/// Gives a Cortex-M the architecture that `triple` leaves open, and if that is
/// empty the hard-float ABI if it can have an FPU. Other triples stay.
std::string completeTriple(StringRef triple, StringRef cpu);

/// The features that `machine` has and its CPU by name lacks, or the reverse.
std::string getFeatureChanges(const llvm::TargetMachine &machine);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_TARGETS_TARGET_H
