//===- Attention.cpp - Attention, a few queries at a time -----------------===//
//
// No more scores exist than those of one tile of queries. Keys are the lanes of
// the first product, and the terms of a value those of the second, so every sum
// meets its terms in order whatever the registers' width.
//
//===----------------------------------------------------------------------===//

#include "Heads.h"
#include "Kernels/Products/WeightedSum.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

using Formulas = ArrayRef<Formula>;

constexpr int64_t partialSums = AttentionOp::partialSums;

namespace {
/// The scratch holds a group's keys in *panels*, each of a tile's keys with the
/// terms outermost. Then come a tile's rows of scores, and their divisors.
struct AttentionLayout : HeadShape {
  AttentionLayout(AttentionOp op, Tile tile, const Target &target)
      : HeadShape(op), tile(tile), span(tile.vectors * target.lanes) {}

  Tile tile;
  int64_t span;
  int64_t panels = llvm::divideCeilSigned(mostKeys, span);
  int64_t panelBytes = 4 * span * keySize;
  int64_t scoresOffset = panels * panelBytes;
  /// The last exponentials may pass the last panel.
  int64_t scoreRowBytes = 4 * (panels * span + partialSums);
  int64_t divisorsOffset = scoresOffset + tile.pixels * scoreRowBytes;
  int64_t scratchBytes = divisorsOffset + 4 * tile.pixels;
};

class AttentionEmitter {
public:
  AttentionEmitter(AttentionOp op, const AttentionLayout &layout,
                   const LaneMicrokernel &microkernel, KernelBuilder &b,
                   const KernelBuffers &buffers)
      : layout(layout), microkernel(microkernel), b(b), heads(op, b, buffers),
        scratch{buffers.scratch, 0} {}

  void emit();

private:
  Address locateScores(const Index &row) const {
    return scratch + layout.scoresOffset + row * layout.scoreRowBytes;
  }
  /// For a tile, `sum(rows[pixel][term] * load(term, vector))`.
  Values multiply(ArrayRef<Address> rows, const Index &terms, int64_t vectors,
                  function_ref<Value(Index, int64_t)> load);
  void stageKeys(const Heads::Place &group);
  void computeDots(ArrayRef<Heads::Place> queries);
  void takeExponentials(const Heads::Place &query, const Index &row);
  void weighValues(ArrayRef<Heads::Place> queries);

  const AttentionLayout &layout;
  const LaneMicrokernel &microkernel;
  KernelBuilder &b;
  Heads heads;
  Address scratch;
  int64_t lanes = b.target.lanes;
  Type real = b.getF32Type();
  Index panels = b.quotient(heads.keys + (layout.span - 1), layout.span);
};
} // namespace

Values AttentionEmitter::multiply(ArrayRef<Address> rows, const Index &terms,
                                  int64_t vectors,
                                  function_ref<Value(Index, int64_t)> load) {
  Tile tile{layout.tile.pixels, vectors};
  return b.reduce(
      0, terms, Values(tile.pixels * vectors, b.zeroRegister()),
      [&](const Index &term, ValueRange sums) {
        auto inputs = llvm::map_to_vector<0>(
            rows, [&](const Address &row) { return row + term * 4; });
        return microkernel.step(b, tile, sums, inputs,
                                [&](int64_t v) { return load(term, v); });
      });
}

// Past the last key, a panel repeats it.
void AttentionEmitter::stageKeys(const Heads::Place &group) {
  b.loop(panels * layout.tile.vectors, [&](const Index &square) {
    Address to = scratch +
                 b.quotient(square, layout.tile.vectors) * layout.panelBytes +
                 b.remainder(square, layout.tile.vectors) * (4 * lanes);
    b.forEachChunk(layout.keySize, lanes, [&](const Index &term, int64_t size) {
      auto rows = llvm::map_to_vector<0>(llvm::seq(lanes), [&](int64_t lane) {
        Index key = b.min(square * lanes + lane, heads.keys - 1);
        return b.load(heads.locateKey(group, key) + term * 4, real, size,
                      lanes);
      });
      Values columns = b.transpose(rows);
      for (int64_t column : llvm::seq(size))
        b.store(columns[column], to + (term + column) * (4 * layout.span));
    });
  });
}

void AttentionEmitter::computeDots(ArrayRef<Heads::Place> queries) {
  auto rows = llvm::map_to_vector<0>(queries, [&](const Heads::Place &query) {
    return heads.locateQuery(query);
  });
  int64_t vectors = layout.tile.vectors;
  b.loop(panels, [&](const Index &panel) {
    Address keys = scratch + panel * layout.panelBytes;
    Values dots = multiply(
        rows, layout.keySize, vectors, [&](const Index &term, int64_t v) {
          return b.loadRegister(keys + (term * layout.span + v * lanes) * 4);
        });
    for (int64_t i : llvm::seq(std::ssize(dots)))
      b.store(dots[i], locateScores(i / vectors) +
                           (panel * layout.span + i % vectors * lanes) * 4);
  });
}

void AttentionEmitter::takeExponentials(const Heads::Place &query,
                                        const Index &row) {
  Address scores = locateScores(row);
  b.forEachChunk(heads.keys, partialSums, [&](const Index &key, int64_t size) {
    Value dots = b.load(scores + key * 4, real, size);
    b.store(heads.finishScores(dots, query, key), scores + key * 4);
  });
  // These add nothing, and let the rest go in whole vectors.
  Value lowest = b.spread(
      arith::ConstantOp::create(
          b, b.getF32FloatAttr(-std::numeric_limits<float>::infinity())),
      partialSums);
  b.store(lowest, scores + heads.keys * 4);
  Index chunks = b.quotient(heads.keys + (partialSums - 1), partialSums);
  auto locate = [&](const Index &chunk) {
    return scores + chunk * (4 * partialSums);
  };
  auto getLarger = [&](Value best, Value next) {
    return computeFormula(b, {best, next},
                          [](Formulas v) { return max(v[0], v[1]); });
  };
  Value largest =
      b.reduce(0, chunks, lowest, [&](const Index &chunk, ValueRange best) {
        return Values{
            getLarger(best[0], b.load(locate(chunk), real, partialSums))};
      })[0];
  for (int64_t distance = partialSums / 2; distance != 0; distance /= 2)
    largest = getLarger(
        largest, b.shuffle(largest, largest, partialSums,
                           [&](int64_t lane) { return lane ^ distance; }));

  Value sums =
      b.reduce(0, chunks, floatLike(b, lowest, 0),
               [&](const Index &chunk, ValueRange sum) {
                 Value weights = computeFormula(
                     b, {b.load(locate(chunk), real, partialSums), largest},
                     [](Formulas v) { return exp(v[0] - v[1]); });
                 b.store(weights, locate(chunk));
                 return Values{arith::AddFOp::create(b, sum[0], weights)};
               })[0];
  b.store(b.spread(heads.getDivisor(sums), 1),
          scratch + layout.divisorsOffset + row * 4);
}

void AttentionEmitter::weighValues(ArrayRef<Heads::Place> queries) {
  auto rows =
      llvm::map_to_vector<0>(llvm::seq(layout.tile.pixels),
                             [&](int64_t row) { return locateScores(row); });
  b.forEachChunk(
      layout.valueSize, layout.span, [&](const Index &first, int64_t width) {
        int64_t vectors = llvm::divideCeilSigned(width, lanes);
        auto getSize = [&](int64_t v) {
          return std::min(lanes, width - v * lanes);
        };
        Values sums = multiply(
            rows, heads.keys, vectors, [&](const Index &key, int64_t v) {
              return b.load(heads.locateValue(queries[0], key) +
                                (first + v * lanes) * 4,
                            real, getSize(v), lanes);
            });
        for (int64_t i : llvm::seq(std::ssize(sums))) {
          auto [row, v] = std::pair(i / vectors, i % vectors);
          Value divisor = b.loadSplat(scratch + layout.divisorsOffset + row * 4,
                                      real, lanes);
          Value results =
              arith::DivFOp::create(b, b.bitcast(sums[i], real), divisor);
          b.store(b.slice(results, 0, getSize(v)),
                  heads.locateResult(queries[row]) + (first + v * lanes) * 4);
        }
      });
}

// A part takes a share of all tiles, and stages each group that it meets. Past
// the last row, a tile repeats it.
void AttentionEmitter::emit() {
  int64_t height = layout.tile.pixels;
  Index tiles = b.quotient(heads.rows + (height - 1), height);
  IndexRange share = b.getShare(b.multiply(heads.groups, tiles));
  b.loop(share.begin, share.end, [&](const Index &item) {
    Index group = b.quotient(item, b.max(tiles, 1));
    Index tile = b.remainder(item, b.max(tiles, 1));
    auto find = [&](const Index &row) {
      return heads.find(group, b.min(tile * height + row, heads.rows - 1));
    };
    auto queries = llvm::map_to_vector<0>(llvm::seq(height), find);
    b.branch(b.isLess(b.min(tile, item - share.begin), 1),
             [&] { stageKeys(queries[0]); });
    computeDots(queries);
    b.loop(height, [&](const Index &row) { takeExponentials(find(row), row); });
    weighValues(queries);
  });
}

AttentionPlanAttr qexec::planAttention(AttentionOp op, const Target &target) {
  HeadShape shape(op);
  int64_t vectors =
      std::min(target.registers / 8,
               llvm::divideCeilSigned(std::max(shape.mostKeys, shape.valueSize),
                                      target.lanes));
  vectors = std::max<int64_t>(vectors, 1);
  int64_t rows = std::min<int64_t>(6, shape.mostQueries * shape.sharers);
  while (rows > 1 && !FloatMicrokernel(target).fits({rows, vectors}))
    --rows;
  return AttentionPlanAttr::get(op.getContext(), rows, vectors);
}

FailureOr<Kernel> qexec::getPlannedKernel(AttentionPlanAttr plan, Operation *op,
                                          const Target &target) {
  auto attention = dyn_cast<AttentionOp>(op);
  if (!attention)
    return emitPlanError(op) << "it is no attention";
  const LaneMicrokernel *microkernel =
      findMicrokernel(target.getLaneMicrokernels(), "floats", op);
  Tile tile{plan.getRows(), plan.getVectors()};
  if (failed(verifyTile(op, *microkernel, tile, maxTilePixels,
                        maxTileVectors * target.lanes)))
    return failure();
  AttentionLayout layout(attention, tile, target);
  return Kernel{
      .inputs = op->getOperands(),
      .scratchBytes = layout.scratchBytes,
      .isDivisible = true,
      .emit = [=](KernelBuilder &b, const KernelBuffers &buffers) {
        AttentionEmitter(attention, layout, *microkernel, b, buffers).emit();
      }};
}
