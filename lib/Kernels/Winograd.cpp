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

#include "Instructions.h"
#include "Kernels.h"
#include "Staging.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

constexpr int64_t places = WinogradPlan::places;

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

/// The weights as a 4x4 filter, with the input's zero point in the bias.
static WeightedSum transformWeights(const WeightedSum &sum) {
  WeightedSum result{sum.shape, sum.epilogue};
  ConvShape &shape = result.shape;
  shape.window.y.taps = shape.window.x.taps = 4;
  shape.layout = WeightLayout::OHWI;
  result.weights.resize(shape.groupOutputs * places * shape.groupInputs);
  for (int64_t channel = 0; channel < shape.groupOutputs; ++channel) {
    result.bias.push_back(static_cast<int32_t>(
        sum.bias[channel] -
        sum.input.zeroPoint * sum.sumWeights(channel, std::identity())));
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
struct WinogradKernel {
  WinogradPlan plan;
  Quantization input;
  Epilogue epilogue;
  BlockLayout layout;
};

class WinogradEmitter : WinogradKernel {
public:
  WinogradEmitter(const WinogradKernel &kernel, KernelBuilder &b,
                  const LayerBuffers &buffers)
      : WinogradKernel(kernel), b(b), buffers(buffers), shape(plan.band.shape),
        tile(plan.band.tile) {}

  void emit();

private:
  using PatchFn = function_ref<void(const Index &patch, const Index &row,
                                    const Index &column)>;
  void forEachPatch(PatchFn body);
  Address getInputs(const Index &place, const Index &patch) const;
  Address getSums(const Index &place, const Index &patch) const;
  Value add(Value lhs, Value rhs) { return arith::AddIOp::create(b, lhs, rhs); }
  Value subtract(Value lhs, Value rhs) {
    return arith::SubIOp::create(b, lhs, rhs);
  }

  void transformInputs();
  void multiplyTile(const Index &place, const Index &group,
                    const Index &firstPatch, const Address &weights);
  void transformSums(const Address &block, const Address &output);

  KernelBuilder &b;
  const LayerBuffers &buffers;
  const ConvShape &shape;
  Tile tile;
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

Address WinogradEmitter::getInputs(const Index &place,
                                   const Index &patch) const {
  return {buffers.scratch, place * plan.getPlaceBytes() +
                               patch * (plan.getSteps() * 4) +
                               plan.getPatchesOffset()};
}

Address WinogradEmitter::getSums(const Index &place, const Index &patch) const {
  Index vector = patch * (places * tile.vectors + 1) + place * tile.vectors;
  return {buffers.scratch,
          vector * b.target.registerBytes() + plan.getSumsOffset()};
}

// After an odd number of channels a word is left unset. Its weights are zero.
void WinogradEmitter::transformInputs() {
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

void WinogradEmitter::multiplyTile(const Index &place, const Index &group,
                                   const Index &firstPatch,
                                   const Address &weights) {
  int64_t steps = plan.getSteps();
  int64_t stepBytes = tile.vectors * layout.weightBytes;
  // Between them, the tiles of a place fetch the weights of the next.
  int64_t groups = llvm::divideCeilSigned(plan.getPatches(), tile.pixels);
  int64_t placeBytes = steps * stepBytes;

  Values zeros(tile.pixels * tile.vectors, b.zeroRegister());
  Values sums =
      b.reduce(0, steps, zeros, [&](const Index &k, ValueRange carried) {
        if (isStreamed(plan.getWeightBytes()))
          b.prefetchShare(weights + placeBytes, placeBytes, group * steps + k,
                          groups * steps);
        Values factors;
        for (int64_t v = 0; v < tile.vectors; ++v)
          factors.push_back(
              b.loadRegister(weights + k * stepBytes + v * layout.weightBytes));
        Values next;
        for (int64_t patch = 0; patch < tile.pixels; ++patch) {
          Value inputs =
              b.loadSplat(getInputs(place, firstPatch + patch) + k * 4,
                          b.getI32Type(), b.target.lanes);
          for (Value factor : factors)
            next.push_back(
                dot(b, DotKind::Words, carried[next.size()], inputs, factor));
        }
        return next;
      });
  for (int64_t i = 0; i < std::ssize(sums); ++i)
    b.store(sums[i], getSums(place, firstPatch + i / tile.vectors) +
                         i % tile.vectors * b.target.registerBytes());
}

void WinogradEmitter::transformSums(const Address &block,
                                    const Address &output) {
  int64_t channels = shape.groupOutputs;
  forEachPatch([&](const Index &patch, const Index &row, const Index &column) {
    Values results = loadBiases(b, {4, tile.vectors}, block);
    for (int64_t v = 0; v < tile.vectors; ++v) {
      Values square;
      for (int64_t place = 0; place < places; ++place)
        square.push_back(b.loadRegister(getSums(place, patch) +
                                        v * b.target.registerBytes()));
      square = transformSquare<Value>(square, 4, [&](ArrayRef<Value> m) {
        return std::array{add(add(m[0], m[1]), m[2]),
                          subtract(subtract(m[1], m[2]), m[3])};
      });
      for (auto [pixel, fourfold] : llvm::enumerate(square)) {
        Value &result = results[pixel * tile.vectors + v];
        result = add(result, arith::ShRSIOp::create(b, fourfold,
                                                    intLike(b, fourfold, 2)));
      }
    }
    for (int64_t y : {0, 1})
      epilogue.storeTile(
          b, {2, tile.vectors},
          ArrayRef(results).slice(2 * y * tile.vectors, 2 * tile.vectors),
          block + layout.scalerOffset, channels,
          output + ((row + y) * shape.window.x.output() + column) * channels,
          channels);
  });
}

void WinogradEmitter::emit() {
  int64_t placeWeights = plan.getSteps() * tile.vectors * layout.weightBytes;
  int64_t span = tile.vectors * b.target.lanes;
  forEachBand(
      b, plan.band, input, buffers,
      llvm::divideCeilSigned(shape.groupOutputs, span),
      [&](const Address &output, const IndexRange &blocks) {
        transformInputs();
        b.loop(blocks.begin, blocks.end, [&](const Index &index) {
          Address block{buffers.tables[0], index * layout.bytes};
          b.loop(places, [&](const Index &place) {
            b.forEachSpan(plan.getPatches(), tile.pixels,
                          [&](const Index &group, const Index &firstPatch) {
                            multiplyTile(place, group, firstPatch,
                                         block + layout.weightsOffset +
                                             place * placeWeights);
                          });
          });
          transformSums(
              block, output + b.getSpanStart(index, span, shape.groupOutputs));
        });
      });
}

/// Whether four times any sum of stored inputs and weights fits an int32.
static bool hasTwoSpareBits(const WeightedSum &sum) {
  return sum.input.bits == 8 && llvm::isInt<30>(255 * sum.getLargestGain());
}

std::optional<Layer> kernels::getWinogradLayer(Value input,
                                               const WeightedSum &sum,
                                               const ConvPlan &direct,
                                               const Target &target) {
  std::optional<WinogradPlan> plan = planWinograd(direct, target);
  if (!plan || !hasTwoSpareBits(sum))
    return std::nullopt;

  PackedWeights packed =
      packConvolution(transformWeights(sum), plan->band, target);
  WinogradKernel kernel{*plan, sum.input, sum.epilogue, packed.layout};
  Layer layer{.kernel = "winograd",
              .inputs = {input},
              .scratchBytes = plan->getScratchBytes(target),
              .maxParts = divisible};
  layer.tables.push_back(std::move(packed.table));
  layer.emit =
      emitWith(target, [kernel](KernelBuilder &b, const LayerBuffers &buffers) {
        WinogradEmitter(kernel, b, buffers).emit();
      });
  return layer;
}
