//===- Scaler.h - Exact requantization in registers -------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TARGETS_SCALER_H
#define QUANT_OPT_LIB_TARGETS_SCALER_H

#include "KernelBuilder.h"

namespace mlir::qexec {

/// The i32 lanes in 128 bits, the unit within which shuffles are cheap.
constexpr int64_t quad = 4;

/// After a ReLU, negative results all become the zero point however they round.
inline bool keepsNegatives(const qgraph::Quantization &output) {
  return output.range.min < output.zeroPoint;
}

/// The least and the most that a channel's sum can be.
struct SumRange {
  int64_t least, most;
};

/// Multiplies registers of i32 by ratios. This one spells out `scaleByWords`; a
/// target may give the same values in fewer instructions.
class Scaler {
public:
  explicit Scaler(qgraph::Requantization requantization)
      : requantization(std::move(requantization)) {}
  virtual ~Scaler() = default;

  /// Whether it is exact for a range of sums in each channel. This comes before
  /// the operands are asked for.
  virtual bool prove(ArrayRef<SumRange>) { return true; }
  virtual bool addsZeroPoint() const { return false; }
  /// The registers of constants that `apply` takes.
  virtual int64_t getNumOperands() const;
  /// Their contents, for a channel in each lane.
  virtual SmallVector<int32_t>
  getOperandWords(ArrayRef<int64_t> channels) const;
  virtual Value apply(KernelBuilder &b, Value values,
                      ValueRange operands) const;
  /// Where `apply` leaves the result for `lane`. It swaps lanes, if anything,
  /// and within a quad.
  virtual int64_t getResultLane(int64_t lane) const { return lane; }

  /// The operands for a ratio that all channels share.
  Values getConstantOperands(KernelBuilder &b) const;

protected:
  qgraph::Requantization requantization;
};

/// For two-step multipliers that all shift right, on a target whose widest
/// multiply takes every other lane. With a shift of `n`, the two roundings are
///   (x * M + 2^30 + ((2^(n-1) - (x < 0)) << 31)) >> 32 >> (n - 1).
/// One shuffle gathers the high halves, and swaps the middle lanes of each
/// quad.
class EvenOddScaler : public Scaler {
public:
  EvenOddScaler(qgraph::Requantization requantization, bool exactIfNegative)
      : Scaler(std::move(requantization)), exactIfNegative(exactIfNegative) {}

  static bool takes(const qgraph::Requantization &requantization);

  int64_t getNumOperands() const override { return 4; }
  SmallVector<int32_t>
  getOperandWords(ArrayRef<int64_t> channels) const override;
  Value apply(KernelBuilder &b, Value values,
              ValueRange operands) const override;
  int64_t getResultLane(int64_t lane) const override;

private:
  bool exactIfNegative;
};

/// For Arm's vector units. Their doubling multiply is the first of the two
/// steps. Their rounding shift would be the second, but takes ties up, so a
/// negative value first goes down by one.
class RoundingShiftScaler : public Scaler {
public:
  RoundingShiftScaler(const qgraph::Requantization &requantization,
                      bool exactIfNegative);

  int64_t getNumOperands() const override { return shiftsLeft ? 3 : 2; }
  SmallVector<int32_t>
  getOperandWords(ArrayRef<int64_t> channels) const override;
  Value apply(KernelBuilder &b, Value values,
              ValueRange operands) const override;

private:
  enum Operand : uint8_t { Mantissa, NegatedRightShift, LeftShift };

  virtual Value multiplyHigh(KernelBuilder &b, Value lhs, Value rhs) const = 0;
  /// To the left, so the amounts are negative.
  virtual Value shiftRounding(KernelBuilder &b, Value values,
                              Value amounts) const = 0;

  bool exactIfNegative, shiftsLeft;
};

/// `scale` by one multiplier, with every lane left in its place.
Value scaleInOrder(KernelBuilder &b, Value values,
                   qgraph::Multiplier multiplier);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_TARGETS_SCALER_H
