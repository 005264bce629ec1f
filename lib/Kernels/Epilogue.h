//===- Epilogue.h - From sums in registers to stored results ----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_EPILOGUE_H
#define QUANT_OPT_LIB_KERNELS_EPILOGUE_H

#include "Kernel.h"

namespace mlir::qexec {

class Epilogue {
public:
  /// Gives stored bytes. With `floatScale`, `prove` must succeed before the
  /// operands are used.
  Epilogue(const qgraph::Requantization &requantization, const Target &target,
           bool floatScale = false);
  /// Gives what `op` does: stored bytes, raw sums, or floats. Its bias must be
  /// constant. `flipsSign` changes the top bit of bytes, but no operand.
  Epilogue(qgraph::WeightedSumOpInterface op, const Target &target,
           bool floatScale, bool flipsSign = false);

  /// Whether it gives the right bytes for a range of sums in each channel.
  bool prove(ArrayRef<SumRange> ranges) { return scaler->prove(ranges); }

  /// The size of the constants for so many vectors of channels: the scaler's
  /// operands, or the bias of floats, which is added last.
  int64_t getOperandBytes(int64_t vectors) const;
  /// Whether a table holds them once for all channels, which saves flash.
  bool sharesOperands() const { return isShared; }
  /// Appends them, for a channel in each lane of each vector.
  void packOperands(ArrayRef<int64_t> channels, qgraph::Bytes &table) const;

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
  void setRequantization(const qgraph::Requantization &requantization,
                         const Target &target, bool floatScale);
  int64_t getNumWordOperands() const;
  Values loadOperands(KernelBuilder &b, const Address &table, int64_t vectors,
                      int64_t vector) const;
  /// The results for one register of sums.
  Value finishAlone(KernelBuilder &b, Value sums, ValueRange operands) const;
  /// Up to four scaled registers as one register of bytes, in order.
  Value narrow(KernelBuilder &b, ValueRange scaled) const;

  int64_t lanes;
  /// Null unless the results are stored bytes, of the type `output`.
  std::unique_ptr<Scaler> scaler;
  qgraph::Quantization output{};
  bool isShared = false;
  /// Whether the scaler's last operand, a shift, is stored as bytes. Those of
  /// all vectors follow the other operands.
  bool hasByteShifts = false;

  /// For the other results: i32, i64 or f32.
  Type wideResult;
  DenseFPElementsAttr floatBias;
  ArrayAttr floatClamp;
};

/// Whether a plan for `op` may ask for `float_scale`, whatever its values.
bool takesFloatScale(Operation *op, const Target &target);
/// Fails if a plan asks for it all the same.
LogicalResult verifyFloatScale(bool floatScale, Operation *op,
                               const Target &target);
/// For when `Epilogue::prove` fails.
LogicalResult emitUnprovedError(Operation *op);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_EPILOGUE_H
