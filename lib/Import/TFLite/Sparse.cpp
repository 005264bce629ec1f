//===- Sparse.cpp - The dense form of pruned weights ----------------------===//
//
// Each level of the traversal has all the places of its axis, or, as in CSR, a
// list of them for each entry of the level above.
//
//===----------------------------------------------------------------------===//

#include "Subgraph.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

namespace {
struct Walk {
  struct Step {
    int64_t size, stride;
    bool isDense;
    Dims segments, indices;
  };

  /// Copies the elements beneath `entry` of the level above `rest`.
  LogicalResult copy(ArrayRef<Step> rest, int64_t entry, int64_t position);

  StringRef stored;
  MutableArrayRef<char> dense;
  size_t width;
};
} // namespace

LogicalResult Walk::copy(ArrayRef<Step> rest, int64_t entry, int64_t position) {
  if (rest.empty()) {
    if (stored.size() < width)
      return failure();
    llvm::copy(stored.take_front(width), &dense[position * width]);
    stored = stored.drop_front(width);
    return success();
  }
  const Step &step = rest.front();
  int64_t first = entry * step.size;
  int64_t end = first + step.size;
  if (!step.isDense) {
    if (entry + 1 >= std::ssize(step.segments))
      return failure();
    std::tie(first, end) =
        std::pair(step.segments[entry], step.segments[entry + 1]);
    if (first < 0 || first > end || end > std::ssize(step.indices))
      return failure();
  }
  for (int64_t next : llvm::seq(first, end)) {
    int64_t place = step.isDense ? next - first : step.indices[next];
    if (place < 0 || place >= step.size ||
        failed(copy(rest.drop_front(), next, position + place * step.stride)))
      return failure();
  }
  return success();
}

static Dims readList(IndexList kind, const void *list) {
  auto read = [](const auto *table) {
    return llvm::to_vector_of<int64_t, 4>(elementsOf(table->values()));
  };
  if (!list || kind == IndexList::NONE || kind > IndexList::MAX)
    return {};
  if (kind == IndexList::Ints)
    return read(static_cast<const Ints *>(list));
  return kind == IndexList::Shorts ? read(static_cast<const Shorts *>(list))
                                   : read(static_cast<const Octets *>(list));
}

FailureOr<Bytes> qgraph::tflite::densify(const Sparsity &sparsity,
                                         StringRef stored, ShapedType type) {
  Dims order = dimsOf(sparsity.traversal_order());
  Dims blocked = dimsOf(sparsity.block_map());
  SmallVector<const Level *> levels = elementsOf(sparsity.levels());
  if (std::ssize(order) != type.getRank() + std::ssize(blocked) ||
      std::ssize(blocked) > type.getRank() || levels.size() != order.size() ||
      !isPermutationVector(order) || type.getNumElements() == 0)
    return failure();
  Dims sizes(type.getShape());
  SmallVector<int64_t> strides = computeStrides(sizes);
  for (int64_t axis : blocked) {
    int64_t block = levels[llvm::find(order, std::ssize(sizes)) - order.begin()]
                        ->dense_size();
    if (axis < 0 || axis >= type.getRank() || block < 1 ||
        sizes[axis] % block != 0)
      return failure();
    sizes.push_back(block);
    strides.push_back(int64_t{strides[axis]});
    sizes[axis] /= block;
    strides[axis] *= block;
  }
  SmallVector<Walk::Step, 4> steps;
  for (auto [axis, level] : llvm::zip_equal(order, levels)) {
    bool isDense = level->format() == LevelFormat::DENSE;
    if (isDense ? level->dense_size() != sizes[axis]
                : level->format() != LevelFormat::SPARSE_CSR)
      return failure();
    steps.push_back({sizes[axis], strides[axis], isDense,
                     readList(level->segments_type(), level->segments()),
                     readList(level->indices_type(), level->indices())});
  }
  Bytes dense(getTensorBytes(type), 0);
  if (failed(Walk{stored, dense,
                  static_cast<size_t>(getElementBytes(type.getElementType()))}
                 .copy(steps, 0, 0)))
    return failure();
  return dense;
}
