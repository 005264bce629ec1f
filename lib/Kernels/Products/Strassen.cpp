//===- Strassen.cpp - 1x1 convolution with fewer products -----------------===//
//
// Two pixels are the rows of a matrix x, whose columns are the halves of their
// channels. The weights w are halved both ways too. Seven products
//   m0 = (x00 + x11) (w00 + w11)    m4 = (x00 + x01) w11
//   m1 = (x10 + x11) w00            m5 = (x10 - x00) (w00 + w01)
//   m2 = x00 (w01 - w11)            m6 = (x01 - x11) (w10 + w11)
//   m3 = x11 (w10 - w00)
// give the four quarters of x w:
//   m0 + m3 - m4 + m6    m2 + m4
//   m1 + m3              m0 - m1 + m2 + m5.
// The factors fit 16 bits, and the sums are exact even where they wrap.
//
//===----------------------------------------------------------------------===//

#include "Bilinear.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static WeightedSum transformWeights(const WeightedSum &sum,
                                    const BilinearPlan &plan) {
  WeightedSum result = getPlaceFilter(sum, plan);
  const ConvShape &half = result.shape;
  for (int64_t channel = 0; channel < half.groupOutputs; ++channel) {
    for (int64_t input = 0; input < half.groupInputs; ++input) {
      auto w = [&](int64_t inputHalf, int64_t outputHalf) -> int {
        return sum.weights[sum.shape.weightIndex(
            channel + outputHalf * half.groupOutputs, 0,
            input + inputHalf * half.groupInputs)];
      };
      int64_t place = 0;
      for (int weight :
           {w(0, 0) + w(1, 1), w(0, 0), w(0, 1) - w(1, 1), w(1, 0) - w(0, 0),
            w(1, 1), w(0, 0) + w(0, 1), w(1, 0) + w(1, 1)})
        result.weights[half.weightIndex(channel, place++, input)] =
            static_cast<int16_t>(weight);
    }
  }
  return result;
}

namespace {
class StrassenEmitter : public BilinearEmitter {
public:
  static constexpr Scheme scheme = Scheme::Strassen;
  using BilinearEmitter::BilinearEmitter;

private:
  Address locateStaged(const Index &pixel);
  void transformInputs(const Index &rows) override;
  void transformSums(const Index &block, const Address &output,
                     const Index &rows) override;

  int64_t width = shape.window.x.output();
};
} // namespace

Address StrassenEmitter::locateStaged(const Index &pixel) {
  const ConvPlan &band = plan.band;
  auto [row, column] = b.split(pixel, band.bandRows, width);
  return {buffers.scratch,
          row * (band.getRowDistance() * band.getStagedRowBytes()) +
              column * (shape.window.x.stride * band.getStagedPixelBytes())};
}

// Of an odd number of pixels, the last patch overlaps the one before.
void StrassenEmitter::transformInputs(const Index &rows) {
  int64_t half = plan.getPlaceInputs();
  b.forEachSpan(rows * width, 2, [&](const Index &patch, const Index &pixel) {
    std::array pixels{locateStaged(pixel), locateStaged(pixel + 1)};
    b.forEachChunk(
        half, 2 * b.target.lanes, [&](const Index &first, int64_t size) {
          auto load = [&](int64_t row, int64_t column) {
            return b.load(pixels[row] + (first + column * half) * 2,
                          b.getI16Type(), size);
          };
          auto [x00, x01, x10, x11] =
              std::array{load(0, 0), load(0, 1), load(1, 0), load(1, 1)};
          int64_t place = 0;
          for (Value value :
               {add(x00, x11), add(x10, x11), x00, x11, add(x00, x01),
                subtract(x10, x00), subtract(x01, x11)})
            b.store(value, getInputs(place++, patch) + first * 2);
        });
  });
}

void StrassenEmitter::transformSums(const Index &block, const Address &output,
                                    const Index &rows) {
  int64_t half = plan.getPlaceOutputs();
  std::array<Address, 2> heads{
      {{buffers.tables[0], block * layout.bytes},
       {buffers.tables[1],
        block * BlockLayout(plan.band, /*steps=*/0, epilogue).bytes}}};
  b.forEachSpan(rows * width, 2, [&](const Index &patch, const Index &pixel) {
    // For each half of the outputs, the first pixel and then the second.
    std::array<Values, 2> results;
    results.fill(Values(2 * tile.vectors));
    for (int64_t v = 0; v < tile.vectors; ++v) {
      Values m = loadSums(patch, v);
      results[0][v] = add(subtract(add(m[0], m[3]), m[4]), m[6]);
      results[1][v] = add(m[2], m[4]);
      results[0][tile.vectors + v] = add(m[1], m[3]);
      results[1][tile.vectors + v] = add(add(subtract(m[0], m[1]), m[2]), m[5]);
    }
    for (auto [side, head, sums] : llvm::enumerate(heads, results)) {
      Values biases = layout.loadBiases(b, head);
      for (auto [i, sum] : llvm::enumerate(sums))
        sum = add(sum, biases[i % tile.vectors]);
      epilogue.storeTile(
          b, {2, tile.vectors}, sums, layout.locateOperands(head), half,
          output + pixel * (2 * half) + static_cast<int64_t>(side) * half,
          2 * half);
    }
  });
}

/// The second table has the biases and the epilogue for the outputs' second
/// half.
static FailureOr<Tables> pack(WeightedSumOpInterface op,
                              const BilinearPlan &plan) {
  WeightedSum sum(op);
  const Microkernel &microkernel = *plan.band.microkernel;
  if (failed(sum.verifyValues(microkernel)))
    return failure();
  if (!sum.hasSmallFactors())
    return emitPlanError(op) << "its weights need more than 10 bits";
  FailureOr<Epilogue> epilogue =
      sum.getEpilogue(microkernel.target, plan.band.floatScale);
  if (failed(epilogue))
    return failure();
  Tables tables =
      oneTable(packPlaceFilter(transformWeights(sum, plan), plan, *epilogue));
  int64_t half = plan.getPlaceOutputs();
  tables.push_back(packHeads(sum, half, half, plan.band, *epilogue));
  return tables;
}

FailureOr<Kernel> qexec::getPlannedKernel(StrassenPlanAttr attr, Operation *op,
                                          const Target &target) {
  FailureOr<Kernel> kernel = getBilinearKernel<StrassenEmitter>(
      attr, attr.getWholeRows(), op, target, pack, /*numTables=*/2);
  if (failed(kernel))
    return failure();
  // A band may have a single row, which must hold a patch.
  ConvShape shape = cast<WeightedSumOpInterface>(op).getConvShape();
  if (!attr.getWholeRows() || shape.window.x.output() == 1)
    kernel->band.reset();
  return kernel;
}
