//===- Bilinear.h - What Winograd and Strassen share ------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_PRODUCTS_BILINEAR_H
#define QUANT_OPT_LIB_KERNELS_PRODUCTS_BILINEAR_H

#include "Packing.h"

namespace mlir::qexec {

/// Stages a band, transforms its patches, multiplies at each place, and
/// transforms the sums back. A scheme supplies the two transforms.
class BilinearEmitter {
public:
  BilinearEmitter(qgraph::WeightedSumOpInterface op, const BilinearPlan &plan,
                  KernelBuilder &b, const KernelBuffers &buffers);
  virtual ~BilinearEmitter() = default;

  void emit();
  void emit(const Band &band);

protected:
  /// From the staged band to `getInputs`. A stage's band may have fewer `rows`
  /// than the plan's.
  virtual void transformInputs(const Index &rows) = 0;
  /// From `getSums` to the results of a block, whose first channel is at
  /// `output`.
  virtual void transformSums(const Index &block, const Address &output,
                             const Index &rows) = 0;

  Address getInputs(const Index &place, const Index &patch) const;
  /// A register for each place.
  Values loadSums(const Index &patch, int64_t vector);
  Value add(Value lhs, Value rhs) { return arith::AddIOp::create(b, lhs, rhs); }
  Value subtract(Value lhs, Value rhs) {
    return arith::SubIOp::create(b, lhs, rhs);
  }

  const BilinearPlan &plan;
  qgraph::Quantization input;
  Epilogue epilogue;
  BlockLayout layout;
  KernelBuilder &b;
  const KernelBuffers &buffers;
  const qgraph::ConvShape &shape = plan.band.shape;
  Tile tile = plan.band.tile;

private:
  Address getSums(const Index &place, const Index &patch) const;
  void multiplyTile(const Index &place, const Index &group,
                    const Index &firstPatch, const Address &weights);
  void computeBand(const Address &output, const Index &rows,
                   const IndexRange &blocks);

  const Microkernel &microkernel = *plan.band.microkernel;
  int64_t span = tile.vectors * b.target.lanes;
  int64_t numBlocks = llvm::divideCeilSigned(plan.getPlaceOutputs(), span);
  /// The size of a block's weights for one place.
  int64_t placeWeightBytes = plan.getSteps() * layout.stepBytes;
};

/// What both plans choose.
struct BilinearChoices {
  Scheme scheme;
  StringRef microkernel;
  Tile tile;
  int64_t bandRows;
  bool wholeRows, floatScale;
};
FailureOr<BilinearPlan> readBilinearPlan(const BilinearChoices &choices,
                                         Operation *op, const Target &target);

/// A filter with a tap for each place, and its weights still zero. The input's
/// zero point has gone into the bias.
WeightedSum getPlaceFilter(const WeightedSum &sum, const BilinearPlan &plan);

/// Its table of weights.
qgraph::Bytes packPlaceFilter(const WeightedSum &filter,
                              const BilinearPlan &plan,
                              const Epilogue &epilogue);

using PackBilinearFn = FailureOr<Tables>(qgraph::WeightedSumOpInterface,
                                         const BilinearPlan &);

/// The kernel for `attr`, a plan of the emitter's scheme.
template <typename Emitter>
FailureOr<Kernel> getBilinearKernel(auto attr, bool wholeRows, Operation *root,
                                    const Target &target, PackBilinearFn *pack,
                                    size_t numTables) {
  FailureOr<BilinearPlan> read =
      readBilinearPlan({Emitter::scheme,
                        attr.getMicrokernel(),
                        {attr.getPixels(), attr.getVectors()},
                        attr.getBandRows(),
                        wholeRows,
                        attr.getFloatScale()},
                       root, target);
  if (failed(read))
    return failure();
  BilinearPlan plan = *read;
  auto op = cast<qgraph::WeightedSumOpInterface>(root);
  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) {
    Emitter(op, plan, b, buffers).emit();
  };
  auto emitBand = [=](KernelBuilder &b, const Band &band) {
    Emitter(op, plan, b, band.buffers).emit(band);
  };
  return Kernel{.name = attr.getMnemonic().str(),
                .inputs = {op.getInput()},
                .scratchBytes = plan.getScratchBytes(),
                .isDivisible = true,
                .pack = [=] { return pack(op, plan); },
                .emit = emit,
                .band = BandKernel{emitBand, numTables, plan.band.bandRows}};
}

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_PRODUCTS_BILINEAR_H
