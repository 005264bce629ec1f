//===- Winograd.cpp - 3x3 convolution with fewer products -----------------===//
//
// For four inputs d and three weights g, with
//   D = (d0 - d2, d1 + d2, d2 - d1, d1 - d3)
//   G = (2 g0, g0 + g1 + g2, g0 - g1 + g2, 2 g2)
// and m = D * G place by place, twice the two results are m0 + m1 + m2 and
// m1 - m2 - m3. Done along both axes, D and G fit 16 bits, and the sums are
// exactly four times the convolution's.
//
//===----------------------------------------------------------------------===//

#include "Bilinear.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

constexpr int64_t places = 16;

/// Applies `transform` to the rows of a square, and then to the columns.
template <typename T, typename Fn>
static SmallVector<T> transformSquare(ArrayRef<T> square, size_t side,
                                      Fn transform) {
  SmallVector<T> across;
  for (size_t row = 0; row < side; ++row)
    llvm::append_range(across, transform(square.slice(row * side, side)));
  size_t width = across.size() / side;
  SmallVector<T> result(width * width);
  for (size_t column = 0; column < width; ++column) {
    SmallVector<T, 4> line;
    for (size_t row = 0; row < side; ++row)
      line.push_back(across[row * width + column]);
    for (auto [row, value] : llvm::enumerate(transform(ArrayRef<T>(line))))
      result[row * width + column] = value;
  }
  return result;
}

static WeightedSum transformWeights(const WeightedSum &sum,
                                    const BilinearPlan &plan) {
  WeightedSum result = getPlaceFilter(sum, plan);
  const ConvShape &shape = result.shape;
  for (int64_t channel = 0; channel < shape.groupOutputs; ++channel) {
    for (int64_t input = 0; input < shape.groupInputs; ++input) {
      std::array<int, 9> filter{};
      for (int64_t tap = 0; tap < 9; ++tap)
        filter[tap] = sum.weights[sum.shape.weightIndex(channel, tap, input)];
      auto transformed = transformSquare<int>(filter, 3, [](ArrayRef<int> g) {
        return std::array{2 * g[0], g[0] + g[1] + g[2], g[0] - g[1] + g[2],
                          2 * g[2]};
      });
      for (int64_t place = 0; place < places; ++place)
        result.weights[shape.weightIndex(channel, place, input)] =
            static_cast<int16_t>(transformed[place]);
    }
  }
  return result;
}

namespace {
class WinogradEmitter : public BilinearEmitter {
public:
  static constexpr Scheme scheme = Scheme::Winograd;
  using BilinearEmitter::BilinearEmitter;

private:
  using PatchFn = function_ref<void(const Index &patch, const Index &row,
                                    const Index &column)>;
  void forEachPatch(PatchFn body);
  void transformInputs(const Index &) override;
  void transformSums(const Index &block, const Address &output,
                     const Index &rows) override;
};
} // namespace

// Along an odd size, the last patch overlaps the one before.
void WinogradEmitter::forEachPatch(PatchFn body) {
  b.forEachSpan(plan.band.bandRows, 2, [&](const Index &y, const Index &row) {
    b.forEachSpan(shape.window.x.output(), 2,
                  [&](const Index &x, const Index &column) {
                    body(y * plan.getPatchesPerRow() + x, row, column);
                  });
  });
}

void WinogradEmitter::transformInputs(const Index &) {
  int64_t channels = shape.groupInputs;
  forEachPatch([&](const Index &patch, const Index &row, const Index &column) {
    b.forEachChunk(
        channels, 2 * b.target.lanes, [&](const Index &first, int64_t size) {
          Values square;
          for (int64_t place = 0; place < places; ++place) {
            Index offset = (row + place / 4) * plan.band.getStagedRowBytes() +
                           ((column + place % 4) * channels + first) * 2;
            square.push_back(
                b.load({buffers.scratch, offset}, b.getI16Type(), size));
          }
          square = transformSquare<Value>(square, 4, [&](ArrayRef<Value> d) {
            return std::array{subtract(d[0], d[2]), add(d[1], d[2]),
                              subtract(d[2], d[1]), subtract(d[1], d[3])};
          });
          for (int64_t place = 0; place < places; ++place)
            b.store(square[place], getInputs(place, patch) + first * 2);
        });
  });
}

// In a band that is cut short, the patches past its rows hold garbage. A row of
// results depends only on the three rows of inputs that are its own.
void WinogradEmitter::transformSums(const Index &block, const Address &output,
                                    const Index &rows) {
  Address head{buffers.tables[0], block * layout.bytes};
  int64_t channels = shape.groupOutputs;
  forEachPatch([&](const Index &patch, const Index &row, const Index &column) {
    Values biases = layout.loadBiases(b, head);
    Values results(4 * tile.vectors);
    for (int64_t v = 0; v < tile.vectors; ++v) {
      Values square = loadSums(patch, v);
      square = transformSquare<Value>(square, 4, [&](ArrayRef<Value> m) {
        return std::array{add(add(m[0], m[1]), m[2]),
                          subtract(subtract(m[1], m[2]), m[3])};
      });
      for (auto [pixel, fourfold] : llvm::enumerate(square)) {
        results[pixel * tile.vectors + v] =
            add(biases[v],
                arith::ShRSIOp::create(b, fourfold, intLike(b, fourfold, 2)));
      }
    }
    for (int64_t y : {0, 1}) {
      auto store = [&] {
        epilogue.storeTile(
            b, {2, tile.vectors},
            ArrayRef(results).slice(2 * y * tile.vectors, 2 * tile.vectors),
            layout.locateOperands(head), channels,
            output + ((row + y) * shape.window.x.output() + column) * channels,
            channels);
      };
      if (rows.terms.empty())
        store();
      else
        b.branch(b.isLess(row + y, rows), store);
    }
  });
}

static FailureOr<Tables> pack(WeightedSumOpInterface op,
                              const BilinearPlan &plan) {
  WeightedSum sum(op);
  if (!sum.hasTwoSpareBits())
    return emitPlanError(op) << "its sums may need more than 30 bits";
  FailureOr<Epilogue> epilogue =
      sum.getEpilogue(plan.band.microkernel->target, plan.band.floatScale);
  if (failed(epilogue))
    return failure();
  return oneTable(
      packPlaceFilter(transformWeights(sum, plan), plan, *epilogue));
}

FailureOr<Kernel> qexec::getPlannedKernel(WinogradPlanAttr attr, Operation *op,
                                          const Target &target) {
  return getBilinearKernel<WinogradEmitter>(attr, /*wholeRows=*/true, op,
                                            target, pack, /*numTables=*/1);
}
