//===- Epilogue.h - Exact requantization in registers -----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_EPILOGUE_H
#define QUANT_OPT_LIB_KERNELS_EPILOGUE_H

#include "KernelBuilder.h"

namespace mlir::qgraph::kernels {

/// Multiplies registers of i32 by ratios, as `scaleByWords` does.
///
/// Where every multiplier shifts right, by `n`, the two roundings are one step:
///   (x * M + 2^30 + ((2^(n-1) - (x < 0)) << 31)) >> 32 >> (n - 1).
/// Even and odd lanes are multiplied apart and their high halves gathered by
/// one shuffle, which swaps the middle two of every four lanes.
class Scaler {
public:
  /// Without `exactIfNegative`, a negative result may come out one higher.
  Scaler(const Requantization &requantization, bool exactIfNegative);

  /// The registers of constants that `apply` takes.
  int64_t getNumOperands() const;
  /// Their contents, for a channel in each lane.
  SmallVector<int32_t> getOperandWords(ArrayRef<int64_t> channels) const;
  Values loadOperands(KernelBuilder &b, const Address &table) const;
  /// The operands for a ratio that all channels share.
  Values getConstantOperands(KernelBuilder &b) const;

  Value apply(KernelBuilder &b, Value values, ValueRange operands) const;
  /// Where `apply` leaves the result for `lane`.
  int64_t getResultLane(int64_t lane) const;

private:
  Requantization requantization;
  bool isFused;
  bool exactIfNegative;
};

/// `scale` by one multiplier, with every lane left in its place.
Value scaleInOrder(KernelBuilder &b, Value values, Multiplier multiplier);

/// Takes registers of sums to results.
class Epilogue {
public:
  /// Gives stored bytes.
  explicit Epilogue(const Requantization &requantization);
  /// Gives what `op` does: stored bytes, raw sums, or floats. A float's bias
  /// is the first operand in the table, as it is added last.
  explicit Epilogue(WeightedSumOpInterface op);

  const Scaler &getScaler() const { return scaler; }

  /// Requantizes up to four registers by a multiplier that all channels share,
  /// and stores the first `count` bytes.
  void storeUniform(KernelBuilder &b, ValueRange sums, int64_t count,
                    const Address &to) const;

  /// Requantizes a tile, whose sums go pixel by pixel, with the operands that
  /// `table` holds for each of its vectors. Stores `channels` results for each
  /// pixel, `pixelStride` apart. The offset of `to` counts results too.
  void storeTile(KernelBuilder &b, Tile tile, ValueRange sums,
                 const Address &table, int64_t channels, const Address &to,
                 int64_t pixelStride) const;

private:
  enum class Result : uint8_t {
    Stored,
    RawSums,
    WideSums,
    Floats,
    FloatsWithBias
  };

  Value finishWord(KernelBuilder &b, Value sums, ValueRange operands) const;

  /// Up to four scaled registers as one register of bytes, in order.
  Value narrow(KernelBuilder &b, ValueRange scaled) const;

  Requantization requantization;
  Scaler scaler;
  Result result = Result::Stored;
  ArrayAttr floatClamp;
};

} // namespace mlir::qgraph::kernels

#endif // QUANT_OPT_LIB_KERNELS_EPILOGUE_H
