//===- FoldMovement.cpp - Folds across data movement ----------------------===//
//
// A dequantize moves towards the outputs and a quantize towards the inputs, so
// that bytes are moved in place of floats, and the two can meet.
//
//===----------------------------------------------------------------------===//

#include "FoldSet.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;

OperandRange qgraph::getMovedOperands(Operation *op) {
  OperandRange operands = op->getOperands();
  if (auto concat = dyn_cast<ConcatOp>(op))
    return concat.getInputs();
  if (isa<PackOp>(op))
    return operands;
  bool moves = isa<BroadcastOp, ExpandDimsOp, GatherOp, PadOp, ReshapeOp,
                   SqueezeOp, StridedSliceOp, TransposeOp>(op) ||
               (isa<MaxPoolOp>(op) && !clampsFiniteValues(op));
  return operands.take_front(moves ? 1 : 0);
}

/// A copy of `op` with other first operands, whose element type it takes.
static Operation *cloneOn(FoldBuilder &b, Operation *op, ValueRange moved) {
  Operation *copy = op->clone();
  copy->setOperands(0, moved.size(), moved);
  copy->removeAttr("clamp"); // Stored values are finite.
  auto type = cast<TensorType>(op->getResult(0).getType());
  copy->getResult(0).setType(type.clone(getElementTypeOrSelf(moved[0])));
  return b.insert(copy);
}

namespace {
/// A per-axis type, as an op changes it.
struct Channels {
  int64_t axis;
  SmallVector<Quantization> entries;

  bool pick(ArrayRef<int64_t> indices) {
    SmallVector<Quantization> picked;
    for (int64_t index : indices) {
      if (index < 0 || index >= std::ssize(entries))
        return false;
      picked.push_back(entries[index]);
    }
    entries = picked;
    return !entries.empty();
  }
};
} // namespace

constexpr int64_t maxRepeatedScales = 1 << 16;

/// The scales survive if one axis of the result spans all of their axis. Where
/// it spans others too, they repeat.
static bool followReshape(Operation *op, Channels &channels) {
  int64_t run = llvm::product_of(
      getDims(op->getOperand(0)).drop_front(channels.axis + 1));
  int64_t count = std::ssize(channels.entries);
  ArrayRef<int64_t> dims = getDims(op->getResult(0));
  if (llvm::is_contained(dims, 0))
    return false;
  for (channels.axis = 0; channels.axis < std::ssize(dims); ++channels.axis) {
    int64_t size = dims[channels.axis];
    int64_t stride = llvm::product_of(dims.drop_front(channels.axis + 1));
    if (run % stride == 0 && size * stride % (count * run) == 0 &&
        size <= std::max(count, maxRepeatedScales))
      return channels.pick(llvm::map_to_vector(llvm::seq(size), [&](int64_t i) {
        return i * stride / run % count;
      }));
  }
  return false;
}

static bool followSlice(StridedSliceOp op, Channels &channels) {
  if (op.getNewAxisMask() != 0 || op.getShrinkMask() != 0)
    return false;
  SliceAxis slice = op.getSliceAxes()[channels.axis];
  return channels.pick(
      llvm::map_to_vector(llvm::seq(slice.size), [&](int64_t i) {
        return slice.start + i * slice.step;
      }));
}

static bool followGather(GatherOp op, Channels &channels) {
  int64_t rank = op.getInput().getType().getRank();
  int64_t axis = getConstantAxis(op.getAxis(), rank);
  if (channels.axis > axis)
    channels.axis += op.getType().getRank() - rank;
  else if (channels.axis == axis)
    return op.getBatchDims() == 0 && getDims(op.getIndices()).size() == 1 &&
           channels.pick(getConstantInts(op.getIndices()).value_or(Dims()));
  return true;
}

static bool followConcat(ConcatOp op, ValueRange stored, Channels &channels) {
  if (getConstantAxis(op.getAxis(), op.getType().getRank()) != channels.axis)
    return llvm::all_equal(llvm::map_range(
        stored, [](Value v) { return getElementTypeOrSelf(v); }));
  for (Type type : stored.drop_front().getTypes()) {
    Quantization next = getQuantization(type);
    if (getQuantizedAxis(type) != channels.axis ||
        next.range != channels.entries[0].range ||
        next.isSigned != channels.entries[0].isSigned)
      return false;
    channels.entries.append(getChannelQuantizations(type));
  }
  return true;
}

/// The per-axis type of `op`'s result if it moved `stored`, or null.
static Type followChannels(Operation *op, ValueRange stored) {
  if (!hasStaticShapes(op) ||
      !llvm::all_of(getCompileTimeOperands(op),
                    [](Value v) { return getConstantInts(v).has_value(); }))
    return {};
  Type type = stored[0].getType();
  Channels channels{*getQuantizedAxis(type), getChannelQuantizations(type)};
  bool survives =
      TypeSwitch<Operation *, bool>(op)
          .Case([&](TransposeOp transpose) {
            channels.axis = invertPermutationVector(
                transpose.getPermutation())[channels.axis];
            return true;
          })
          .Case<ExpandDimsOp, ReshapeOp, SqueezeOp>(
              [&](Operation *) { return followReshape(op, channels); })
          .Case([&](StridedSliceOp slice) {
            return followSlice(slice, channels);
          })
          .Case([&](GatherOp gather) { return followGather(gather, channels); })
          .Case([&](ConcatOp concat) {
            return followConcat(concat, stored, channels);
          })
          .Default(false);
  return survives ? getQuantizedType(op->getContext(), channels.entries,
                                     channels.axis)
                  : Type();
}

// move(dequantize(x)) -> dequantize(move(x))
static Outcome dequantizeLater(Operation *op, FoldBuilder &b) {
  SmallVector<Value> stored;
  for (Value operand : getMovedOperands(op)) {
    auto dequantize = operand.getDefiningOp<DequantizeOp>();
    if (!dequantize)
      return Outcome::skipped();
    stored.push_back(dequantize.getInput());
  }
  if (stored.empty())
    return Outcome::skipped();
  if (auto pad = dyn_cast<PadOp>(op); pad && pad.getValue())
    return Outcome::refused(
        "the pad's value may lie between two stored values");

  Type element = getElementTypeOrSelf(stored[0]);
  if (op->hasAttr("clamp") && !survivesFloat(element))
    return Outcome::refused("a dequantized value may be infinite");
  if (getQuantizedAxis(element)) {
    element = followChannels(op, stored);
    if (!element)
      return Outcome::refused(
          "no axis of the result is known to carry the scales");
    // Ops that move elements do not take per-axis types.
    for (Value &tensor : stored)
      tensor = asStored(b, tensor);
  } else if (llvm::any_of(stored, [&](Value v) {
               return getElementTypeOrSelf(v) != element;
             })) {
    return Outcome::refused("the inputs have different quantized types");
  }

  StringRef name = op->getName().stripDialect();
  Value moved = reinterpret(b, cloneOn(b, op, stored)->getResult(0), element);
  b.rewriter.replaceOpWithNewOp<DequantizeOp>(op, op->getResult(0).getType(),
                                              moved);
  return Outcome::made("moved a dequantize past the " + name);
}

// quantize(move(x)) -> move(quantize(x))
static Outcome quantizeBefore(Operation *move, QuantizeOp op, FoldBuilder &b) {
  StringRef name = move->getName().stripDialect();
  if (getQuantizedAxis(op.getType()))
    return Outcome::refused("a per-axis quantize stays after the " + name);
  if (!move->hasOneUse())
    return Outcome::refused("the float result of the " + name +
                            " has another reader");
  auto pad = dyn_cast<PadOp>(move);
  StoredRange range = getClampedRange(op.getType(), op.getClampAttr());
  int32_t zero = getQuantization(op.getType()).zeroPoint;
  if (pad && (zero < range.min || zero > range.max))
    return Outcome::refused("the clamp would change the pad's zeros");

  auto quantize = [&](Value real) {
    return build<QuantizeOp>(b, op.getType().getElementType(), real,
                             op.getRounding(), op.getClampAttr());
  };
  SmallVector<Value> operands =
      llvm::map_to_vector(getMovedOperands(move), quantize);
  if (pad && pad.getValue())
    operands.append({pad.getPaddings(), quantize(pad.getValue())});
  Operation *moved = cloneOn(b, move, operands);
  moved->getResult(0).setType(op.getType());
  b.rewriter.replaceOp(op, moved);
  return Outcome::made("moved a quantize before the " + name);
}

static Outcome quantizeEarlier(QuantizeOp op, FoldBuilder &b) {
  Operation *move = op.getInput().getDefiningOp();
  // Before a slice or a gather there would be more to quantize.
  if (!move || getMovedOperands(move).empty() ||
      isa<GatherOp, StridedSliceOp>(move))
    return Outcome::skipped();
  if (isa<MaxPoolOp>(move))
    return Outcome::refused(
        "NaN wins a float max_pool, but not a quantized one");
  return quantizeBefore(move, op, b);
}

Outcome qgraph::quantizeBeforeMaxPool(QuantizeOp op, FoldBuilder &b) {
  auto pool = op.getInput().getDefiningOp<MaxPoolOp>();
  return pool && !clampsFiniteValues(pool) ? quantizeBefore(pool, op, b)
                                           : Outcome::skipped();
}

// conv(pad(x)) -> conv(x), whose own padding stands for real zero too. A pool's
// does not.
template <typename OpT>
static Outcome padInConvolution(OpT op, FoldBuilder &b) {
  auto pad = op.getInput().template getDefiningOp<PadOp>();
  if (!pad)
    return Outcome::skipped();
  Dims cells = getConstantInts(pad.getPaddings()).value_or(Dims());
  if (cells.size() != 8 || op.getSamePadding())
    return Outcome::refused("the padding is not known yet");
  if (pad.getValue() || cells[0] != 0 || cells[1] != 0 || cells[6] != 0 ||
      cells[7] != 0)
    return Outcome::refused("the pad adds more than zeros around the image");

  Dims padding(ArrayRef(cells).slice(2, 4));
  for (auto [total, own] :
       llvm::zip(padding, op.getPadding().value_or(ArrayRef<int64_t>())))
    total += own;
  if (!llvm::all_of(padding, llvm::isInt<32>))
    return Outcome::refused("the padding would be past its limit");
  b.rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(pad.getInput());
    op.setPadding(padding);
  });
  return Outcome::made("folded a pad into the convolution");
}

// matmul(flatten(transpose(x)), w) -> matmul(flatten(x), w with its rows in
// that order). Only integer sums may be reordered.
static Outcome transposeWeightsInstead(MatMulOp op, FoldBuilder &b) {
  auto flatten = op.getInput().getDefiningOp<ReshapeOp>();
  auto cast = op.getInput().getDefiningOp<ReinterpretOp>();
  if (cast)
    flatten = cast.getInput().getDefiningOp<ReshapeOp>();
  auto moved =
      flatten ? flatten.getInput().getDefiningOp<TransposeOp>() : nullptr;
  if (!moved || !isQuantized(op.getInput()) || !hasStaticShapes(op) ||
      !hasStaticShapes(moved) || !matchPattern(op.getWeights(), m_Constant()) ||
      getDims(moved).empty() || moved.getPermutation()[0] != 0 ||
      llvm::product_of(getDims(moved).drop_front()) !=
          getDims(op.getInput()).back())
    return Outcome::skipped();

  // With the output channels in front, the weights are shaped like the images.
  Value weights = asStored(b, op.getWeights());
  if (!op.getTransposeWeights())
    weights = transpose(b, weights, {1, 0});
  Dims matrix(getDims(weights));
  Dims images(getDims(moved));
  images[0] = matrix[0];
  weights = transpose(b, reshape(b, weights, images),
                      invertPermutationVector(moved.getPermutation()));
  weights = reshape(b, weights, matrix);
  if (!op.getTransposeWeights())
    weights = transpose(b, weights, {1, 0});
  weights = reinterpret(b, weights, getElementTypeOrSelf(op.getWeights()));
  Value rows =
      reinterpret(b, reshape(b, moved.getInput(), getDims(op.getInput())),
                  getElementTypeOrSelf(op.getInput()));
  b.rewriter.modifyOpInPlace(op,
                             [&] { op->setOperands(0, 2, {rows, weights}); });
  return Outcome::made("folded a transpose into the weights");
}

void qgraph::addMovementFolds(FoldSet &folds) {
  folds.add("move-cast", dequantizeLater);
  folds.add("move-cast", quantizeEarlier);
  folds.add("fold-pad", padInConvolution<Conv2DOp>);
  folds.add("fold-pad", padInConvolution<DepthwiseConv2DOp>);
  folds.add("fold-transpose", transposeWeightsInstead);
}
