//===- Weights.h - Large constants, and rows of blocks ----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_WEIGHTS_H
#define QUANT_OPT_LIB_DIALECT_WEIGHTS_H

#include "mlir/IR/DialectResourceBlobManager.h"
#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// From this size on, weights stay out of the context where their reader
/// allows.
constexpr int64_t leastResourceBytes = 64 * 1024;

/// A resource of `type` that keeps `owner`, a container of its bytes, as it is.
template <typename Owner>
DenseResourceElementsAttr createResource(ShapedType type, StringRef name,
                                         Owner owner) {
  auto kept = std::make_unique<Owner>(std::move(owner));
  ArrayRef<char> data(kept->data(), kept->size());
  return DenseResourceElementsAttr::get(
      type, name,
      UnmanagedAsmResourceBlob::allocateWithAlign(
          data, /*align=*/1,
          [kept = std::move(kept)](void *, size_t, size_t) {}));
}

/// The bytes of a `qgraph.constant`, dense or a resource.
class ConstantData {
public:
  explicit ConstantData(ElementsAttr value);
  /// Nothing unless `tensor` is such a constant.
  static std::optional<ConstantData> find(Value tensor);

  ArrayRef<char> get() const { return expanded.empty() ? stored : expanded; }

private:
  ArrayRef<char> stored;
  Bytes expanded;
};

/// `tensor`, or a dense constant in place of a resource.
Value makeDense(OpBuilder &b, Value tensor);

/// A byte for each of `count` values of four bits, the low half first.
std::string widenNibbles(StringRef packed, int64_t count, bool isSigned);

/// Where the parts of a matrix of `BlocksType` lie.
struct BlockRows {
  explicit BlockRows(Type tensor);

  struct Block {
    float scale;
    uint8_t zeroPoint;
  };
  Block getBlock(const char *row, int64_t block) const;
  uint8_t getCode(const char *row, int64_t term) const {
    auto byte = static_cast<uint8_t>(row[codesOffset + term * bits / 8]);
    return bits == 8 ? byte : (byte >> (term % 2 * 4)) & 15;
  }

  int64_t rows, depth, bits, blockSize, blocks;
  int64_t zeroPointsOffset, codesOffset, rowBytes;
};

/// Gives a row's blocks, and a code for each of its terms.
using FillRowFn = function_ref<void(
    int64_t row, MutableArrayRef<BlockRows::Block>, MutableArrayRef<uint8_t>)>;
/// A constant matrix of `BlocksType`.
Value createBlockWeights(ImplicitLocOpBuilder &b, int64_t rows, int64_t depth,
                         int64_t bits, int64_t blockSize, FillRowFn fill);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_WEIGHTS_H
