//===- Microkernel.h - The inner step of a sum of products ------*- C++ -*-===//
//
// Convolutions and matmuls stage their inputs, walk over tiles and store the
// results. All that depends on the multiplying instruction is here.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_TARGETS_MICROKERNEL_H
#define QUANT_OPT_LIB_TARGETS_MICROKERNEL_H

#include "KernelBuilder.h"

namespace mlir::qexec {

/// What a microkernel multiplies.
enum class FactorKind : uint8_t { Bytes, Words, Floats };

constexpr int64_t getFactorBytes(FactorKind kind) {
  return int64_t{1} << llvm::to_underlying(kind);
}

/// The sums that stay in registers: pixels by vectors of channels. A vector has
/// a channel for each of the target's lanes.
struct Tile {
  int64_t pixels = 1;
  int64_t vectors = 1;
};

/// Gives a vector's weights for one step, as `locateWeight` orders them.
using LoadWeightsFn = function_ref<Value(int64_t vector)>;

/// All the terms of a tile's sums. Their inputs lie in runs, and their weights
/// one after another.
struct Terms {
  /// Where each pixel's first run starts.
  ArrayRef<Address> pixels;
  Address weights;
  struct Loop {
    int64_t trips, strideBytes;
  };
  /// Over the runs, the outer one first.
  std::array<Loop, 2> loops;
  int64_t runSteps;
  /// The steps in one trip of the loop along a run.
  int64_t unroll;
  /// Whether each run starts at a multiple of four bytes.
  bool areAligned;
};

/// Adds `depth` terms at a time to each sum of a tile. Between `start` and
/// `finish` the sums lie in registers however it likes.
class Microkernel {
public:
  struct Traits {
    /// What plans call it.
    StringRef name;
    FactorKind kind;
    int64_t depth;
    /// Words are always signed.
    bool takesSignedBytes = false;
    /// The byte weights for which it is exact.
    qgraph::StoredRange byteWeights{-128, 127};
    /// What it wants added to each of those as it is stored.
    int32_t weightBias = 0;
    /// Whether it has `sum` in place of `step`. Its weights are then bytes,
    /// even if its inputs are words.
    bool ownsLoops = false;
  };

  Microkernel(const Target &target, const Traits &traits)
      : target(target), traits(traits) {}
  virtual ~Microkernel() = default;

  /// Whether the target's registers hold `tile`, and the step can take it.
  virtual bool fits(Tile tile) const = 0;
  /// The cycles of a step whose operands are in the nearest cache. They count
  /// only against those of the same target's other microkernels.
  virtual double getStepCycles(Tile tile, bool widensWeights) const = 0;

  /// Where among a vector's weights for one step a lane's `term` lies.
  virtual int64_t locateWeight(int64_t lane, int64_t term) const {
    return lane * traits.depth + term;
  }

  /// The first sums, from a register of i32 for each vector.
  virtual Values start(KernelBuilder &b, Tile tile, ValueRange initial) const;
  /// Each of `pixels` is where that pixel's next `depth` inputs lie.
  virtual Values step(KernelBuilder &b, Tile tile, ValueRange sums,
                      ArrayRef<Address> pixels,
                      LoadWeightsFn loadWeights) const = 0;
  virtual Values sum(KernelBuilder &, Tile, ValueRange, const Terms &) const {
    llvm_unreachable("it does not own its loops");
  }
  /// A register for each vector of each pixel in turn. Floats travel as their
  /// bits.
  virtual Values finish(KernelBuilder &, Tile, ValueRange sums) const {
    return sums;
  }

  /// The size of an input or a weight.
  int64_t getFactorBytes() const { return qexec::getFactorBytes(traits.kind); }
  /// The size of one pixel's inputs, or one channel's weights, for a step.
  int64_t getStepBytes() const { return traits.depth * getFactorBytes(); }
  IntegerType getFactorType(Builder &b) const {
    return b.getIntegerType(8 * getFactorBytes());
  }
  /// Whether `input` has bytes of the other signedness, which move by 128.
  bool flipsSign(const qgraph::Quantization &input) const {
    return traits.kind == FactorKind::Bytes &&
           input.isSigned != traits.takesSignedBytes;
  }
  /// Stored values as inputs.
  Value toInputs(KernelBuilder &b, Value stored, bool isSigned) const;
  /// The zero point of what `toInputs` gives.
  int32_t getZeroPoint(const qgraph::Quantization &input) const;

  const Target &target;
  const Traits traits;
};

/// A microkernel whose instruction keeps the lanes apart, so that each can have
/// inputs of its own. Depthwise convolutions and run-time weights need that.
class LaneMicrokernel : public Microkernel {
public:
  /// `accumulates` says that one instruction both multiplies and adds.
  LaneMicrokernel(const Target &target, const Traits &traits, bool accumulates)
      : Microkernel(target, traits), accumulates(accumulates) {}

  /// Adds to each lane the products of its `depth` inputs and weights.
  Value multiply(KernelBuilder &b, Value sums, Value inputs,
                 Value weights) const;

  bool fits(Tile tile) const override;
  double getStepCycles(Tile tile, bool widensWeights) const override;
  Values step(KernelBuilder &b, Tile tile, ValueRange sums,
              ArrayRef<Address> pixels, LoadWeightsFn loadWeights) const final;

private:
  /// As `multiply`, with factors that are vectors of `getFactorType`.
  virtual Value emitMultiply(KernelBuilder &b, Value sums, Value inputs,
                             Value weights) const = 0;

  bool accumulates;
};

/// Four bytes in each lane, by an intrinsic that takes the sums, the inputs and
/// the weights.
class ByteDotMicrokernel : public LaneMicrokernel {
public:
  ByteDotMicrokernel(const Target &target, StringRef name,
                     std::string intrinsic, bool takesSignedBytes)
      : LaneMicrokernel(target, {name, FactorKind::Bytes, 4, takesSignedBytes},
                        /*accumulates=*/true),
        intrinsic(std::move(intrinsic)) {}

private:
  Value emitMultiply(KernelBuilder &b, Value sums, Value inputs,
                     Value weights) const override;

  std::string intrinsic;
};

/// Two words in each lane, by `Target::addPairProducts`.
class WordPairMicrokernel : public LaneMicrokernel {
public:
  WordPairMicrokernel(const Target &target, StringRef name, bool accumulates)
      : LaneMicrokernel(target, {name, FactorKind::Words, 2}, accumulates) {}

private:
  Value emitMultiply(KernelBuilder &b, Value sums, Value inputs,
                     Value weights) const override;
};

/// One signed integer in each lane, widened.
class SingleTermMicrokernel : public LaneMicrokernel {
public:
  SingleTermMicrokernel(const Target &target, FactorKind kind)
      : LaneMicrokernel(target,
                        {kind == FactorKind::Bytes ? "bytes" : "words", kind,
                         /*depth=*/1, /*takesSignedBytes=*/true},
                        /*accumulates=*/true) {}

private:
  Value emitMultiply(KernelBuilder &b, Value sums, Value inputs,
                     Value weights) const override;
};

/// One float in each lane, so that a sum meets its terms in order.
class FloatMicrokernel : public LaneMicrokernel {
public:
  explicit FloatMicrokernel(const Target &target)
      : LaneMicrokernel(target, {"floats", FactorKind::Floats, 1},
                        /*accumulates=*/false) {}

private:
  Value emitMultiply(KernelBuilder &b, Value sums, Value inputs,
                     Value weights) const override;
};

/// The type of the same bytes once their top bits are flipped.
qgraph::Quantization flipSign(qgraph::Quantization type);

/// Stored 8- or 16-bit values as i16.
Value toWords(KernelBuilder &b, Value stored, bool isSigned);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_TARGETS_MICROKERNEL_H
