//===- WeightedSum.h - Products with known weights --------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_PRODUCTS_WEIGHTEDSUM_H
#define QUANT_OPT_LIB_KERNELS_PRODUCTS_WEIGHTEDSUM_H

#include "Kernels/Epilogue.h"
#include "Kernels/Families.h"
#include "Plans.h"

namespace mlir::qexec {

/// The values of an op that `isWeightedSum`.
struct WeightedSum {
  explicit WeightedSum(qgraph::WeightedSumOpInterface op);

  qgraph::ConvShape shape;
  qgraph::Quantization input;
  /// Less their zero points, in `shape.layout`.
  std::vector<int16_t> weights;
  /// In place of those, for a float op.
  std::vector<float> floatWeights;
  /// Zeros for a float op, whose epilogue adds the bias.
  std::vector<int32_t> bias;

  Factors getFactors() const;
  /// `sum(function(weight))` over an output channel's weights.
  int64_t sumWeights(int64_t channel, function_ref<int(int)> function) const;
  /// Whether a lane of 32 bits gives the op's sums.
  bool fitsLanes() const;
  /// Whether sums of a few inputs, or of a few weights, fit 16 bits.
  bool hasSmallFactors() const;
  /// Whether a lane would hold four times any sum of stored inputs and weights.
  bool hasTwoSpareBits() const;
  /// Checks that `microkernel` gives the op's sums, with `offset` taken from
  /// each weight.
  LogicalResult verifyValues(const Microkernel &microkernel,
                             int32_t offset = 0) const;
  /// What any inputs can make of each channel's sum, with its bias.
  SmallVector<SumRange> getSumRanges() const;
  /// Fails if `floatScale` is not exact on those.
  FailureOr<Epilogue> getEpilogue(const Target &target, bool floatScale) const;

private:
  /// The most that a sum changes if each input does by one.
  int64_t getLargestGain() const;

  Operation *op;
};

/// Whether `op` has constant weights and bias, and an input that can be staged.
bool isWeightedSum(Operation *op);

/// The input's type, or for floats one of 32 bits whose zero point is 0.
qgraph::Quantization getStagedType(Operation *op);

/// That type, as `band` holds it.
qgraph::Quantization getStagedType(Operation *op, const Band &band);

/// Says whether `op`'s stage gains from flipped bytes, and can give them.
void offerFlips(BandKernel &band, Operation *op,
                const Microkernel &microkernel);

/// The one of `candidates` that a plan names, if it takes the op's input.
template <typename Range>
auto findMicrokernel(Range candidates, StringRef name, Operation *op)
    -> decltype(&*candidates.begin()) {
  unsigned bits = getStagedType(op).bits;
  SmallVector<StringRef> names;
  for (const auto &candidate : candidates) {
    if (candidate.getFactorBytes() * 8 < bits ||
        (candidate.traits.kind == FactorKind::Floats) != (bits == 32))
      continue;
    if (candidate.traits.name == name)
      return &candidate;
    names.push_back(candidate.traits.name);
  }
  emitPlanError(op) << "the microkernel is '" << name << "'; expected '"
                    << llvm::join(names, "' or '") << "'";
  return nullptr;
}

/// Checks that `tile` lies within `pixels` and `channels`, and that with
/// `moreVectors` it fits the registers.
LogicalResult verifyTile(Operation *op, const Microkernel &microkernel,
                         Tile tile, int64_t pixels, int64_t channels,
                         int64_t moreVectors = 0);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_PRODUCTS_WEIGHTEDSUM_H
