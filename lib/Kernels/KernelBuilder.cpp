//===- KernelBuilder.cpp - Loops and memory in vector kernels -------------===//

#include "KernelBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

Index::Index(Value value) {
  if (std::optional<int64_t> known = getConstantIntValue(value))
    constant = *known;
  else
    terms.emplace_back(value, 1);
}

Index Index::operator+(const Index &other) const {
  Index sum = *this;
  sum.terms.append(other.terms);
  sum.constant += other.constant;
  return sum;
}

Index Index::operator*(int64_t factor) const {
  Index product(constant * factor);
  if (factor != 0)
    for (auto [value, weight] : terms)
      product.terms.emplace_back(value, weight * factor);
  return product;
}

// The constant goes last, where LLVM folds it into an addressing mode.
Value KernelBuilder::materialize(const Index &index) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(*this, value);
  };
  Value sum;
  auto add = [&](Value term) {
    sum = sum ? arith::AddIOp::create(*this, sum, term) : term;
  };
  for (auto [value, weight] : index.terms)
    add(weight == 1 ? value
                    : arith::MulIOp::create(*this, value, constant(weight)));
  if (!sum || index.constant != 0)
    add(constant(index.constant));
  return sum;
}

template <typename OpT>
static Value combine(KernelBuilder &b, const Index &lhs, const Index &rhs) {
  Value first = b.materialize(lhs);
  return b.createOrFold<OpT>(first, b.materialize(rhs));
}

Index KernelBuilder::min(const Index &lhs, const Index &rhs) {
  return combine<arith::MinSIOp>(*this, lhs, rhs);
}

Index KernelBuilder::max(const Index &lhs, const Index &rhs) {
  return combine<arith::MaxSIOp>(*this, lhs, rhs);
}

Index KernelBuilder::quotient(const Index &dividend, int64_t divisor) {
  return combine<arith::DivUIOp>(*this, dividend, divisor);
}

Index KernelBuilder::remainder(const Index &dividend, int64_t divisor) {
  return combine<arith::RemUIOp>(*this, dividend, divisor);
}

Value KernelBuilder::isInside(const Index &index, int64_t size) {
  Value value = materialize(index);
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, value,
                               materialize(size));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Values KernelBuilder::reduce(const Index &begin, const Index &end,
                             ValueRange initial,
                             function_ref<Values(Index, ValueRange)> body) {
  if (begin.terms.empty() && end.terms.empty()) {
    if (end.constant <= begin.constant)
      return initial;
    if (end.constant == begin.constant + 1)
      return body(begin, initial);
  }
  Value lower = materialize(begin);
  Value upper = materialize(end);
  auto loop = scf::ForOp::create(
      *this, lower, upper, materialize(1), initial,
      [&](OpBuilder &nested, Location, Value counter, ValueRange carried) {
        InsertionGuard guard(*this);
        setInsertionPointToEnd(nested.getInsertionBlock());
        scf::YieldOp::create(*this, body(counter, carried));
      });
  return loop.getResults();
}

void KernelBuilder::loop(const Index &begin, const Index &end,
                         function_ref<void(Index)> body) {
  reduce(begin, end, {}, [&](const Index &counter, ValueRange) {
    body(counter);
    return Values();
  });
}

void KernelBuilder::branch(Value condition, function_ref<void()> ifTrue,
                           function_ref<void()> ifFalse) {
  auto op = scf::IfOp::create(*this, condition, /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.thenBlock());
  ifTrue();
  setInsertionPointToStart(op.elseBlock());
  ifFalse();
}

void KernelBuilder::forEachSpan(int64_t total, int64_t span,
                                function_ref<void(Index, Index)> body) {
  loop(llvm::divideCeilSigned(total, span), [&](const Index &index) {
    body(index, getSpanStart(index, span, total));
  });
}

Index KernelBuilder::getSpanStart(const Index &index, int64_t span,
                                  int64_t total) {
  bool overlaps = total > span && total % span != 0;
  return overlaps ? min(index * span, total - span) : index * span;
}

std::pair<Index, Index> KernelBuilder::split(const Index &index, int64_t outer,
                                             int64_t inner) {
  if (outer == 1)
    return {0, index};
  if (inner == 1)
    return {index, 0};
  return {quotient(index, inner), remainder(index, inner)};
}

IndexRange KernelBuilder::getShare(int64_t total) {
  if (!part)
    return {0, total};
  return {combine<arith::DivUIOp>(*this, Index(part) * total, parts),
          combine<arith::DivUIOp>(*this, (Index(part) + 1) * total, parts)};
}

void KernelBuilder::loopOverShare(int64_t total,
                                  function_ref<void(Index)> body) {
  auto [begin, end] = getShare(total);
  loop(begin, end, body);
}

void KernelBuilder::forEachChunkOfShare(
    int64_t total, int64_t width, function_ref<void(Index, int64_t)> body) {
  if (!part)
    return forEachChunk(total, width, body);
  if (total >= width)
    loopOverShare(total / width,
                  [&](const Index &index) { body(index * width, width); });
  // A share of one item falls to the last part.
  if (int64_t rest = total % width; rest != 0)
    loopOverShare(1, [&](const Index &) { body(total - rest, rest); });
}

void KernelBuilder::forEachChunk(int64_t total, int64_t width,
                                 function_ref<void(Index, int64_t)> body) {
  loop(total / width, [&](const Index &index) { body(index * width, width); });
  if (int64_t rest = total % width; rest != 0)
    body(total - rest, rest);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value KernelBuilder::load(const Address &from, Type element, int64_t count,
                          int64_t lanes) {
  auto type = VectorType::get({count * getElementBytes(element)}, getI8Type());
  Value loaded = bitcast(vector::LoadOp::create(*this, type, from.buffer,
                                                materialize(from.offset)),
                         element);
  if (count == lanes)
    return loaded;
  Value zero = arith::ConstantOp::create(*this, getZeroAttr(loaded.getType()));
  return shuffle(loaded, zero, lanes,
                 [&](int64_t lane) { return std::min(lane, count); });
}

Value KernelBuilder::loadScalar(const Address &from, Type element) {
  return vector::ExtractOp::create(*this, load(from, element, 1), 0);
}

Value KernelBuilder::loadSplat(const Address &from, Type element,
                               int64_t lanes) {
  Value scalar = loadScalar(from, element);
  return vector::BroadcastOp::create(*this, VectorType::get({lanes}, element),
                                     scalar);
}

Values KernelBuilder::loadBytesByLanes(const Address &from, int64_t count) {
  Values parts;
  for (int64_t first = 0; first < count; first += target.lanes)
    parts.push_back(load(from + first, getI8Type(),
                         std::min(target.lanes, count - first), target.lanes));
  return parts;
}

void KernelBuilder::prefetchShare(const Address &from, int64_t bytes,
                                  const Index &index, int64_t shares) {
  constexpr uint32_t secondLevel = 2;
  int64_t share = llvm::divideCeilSigned(bytes, shares);
  for (int64_t line = 0; line < share; line += cacheLine)
    memref::PrefetchOp::create(*this, from.buffer,
                               materialize(from.offset + index * share + line),
                               /*isWrite=*/false, secondLevel,
                               /*isDataCache=*/true);
}

void KernelBuilder::store(Value vector, const Address &to) {
  Value bytes = bitcast(vector, getI8Type());
  vector::StoreOp::create(*this, bytes, to.buffer, materialize(to.offset));
}

void KernelBuilder::fill(const Address &to, int64_t count, IntegerType element,
                         int64_t value) {
  int64_t bytes = getElementBytes(element);
  forEachChunk(count, target.registerBytes() / bytes,
               [&](const Index &first, int64_t size) {
                 store(splat(element, size, value), to + first * bytes);
               });
}

//===----------------------------------------------------------------------===//
// Lanes
//===----------------------------------------------------------------------===//

int64_t kernels::getLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

int64_t kernels::getSpanWidth(int64_t total, int64_t most) {
  return std::min(most, static_cast<int64_t>(
                            llvm::bit_floor(static_cast<uint64_t>(total))));
}

Value KernelBuilder::splat(IntegerType element, int64_t lanes, int64_t value) {
  APInt bits(element.getWidth(), value, /*isSigned=*/true,
             /*implicitTrunc=*/true);
  return arith::ConstantOp::create(
      *this, DenseElementsAttr::get(VectorType::get({lanes}, element), bits));
}

Value KernelBuilder::bitcast(Value vector, Type element) {
  int64_t bytes =
      getLanes(vector) * getElementBytes(getElementTypeOrSelf(vector));
  auto type = VectorType::get({bytes / getElementBytes(element)}, element);
  if (type == vector.getType())
    return vector;
  return vector::BitCastOp::create(*this, type, vector);
}

Value KernelBuilder::shuffle(Value lhs, Value rhs, int64_t lanes,
                             function_ref<int64_t(int64_t)> pick) {
  return vector::ShuffleOp::create(*this, lhs, rhs,
                                   llvm::map_to_vector(llvm::seq(lanes), pick));
}

Value KernelBuilder::slice(Value vector, int64_t first, int64_t count) {
  if (count == getLanes(vector))
    return vector;
  return shuffle(vector, vector, count,
                 [&](int64_t lane) { return first + lane; });
}

Value KernelBuilder::concat(Value lhs, Value rhs) {
  return shuffle(lhs, rhs, getLanes(lhs) + getLanes(rhs),
                 [](int64_t lane) { return lane; });
}
