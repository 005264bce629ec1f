//===- KernelBuilder.cpp - Loops and memory in vector kernels -------------===//

#include "KernelBuilder.h"
#include "Target.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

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

Index KernelBuilder::get(const Polynomial &size) { return times(1, size); }

Index KernelBuilder::times(const Index &index, const Polynomial &size) {
  Index sum;
  for (const auto &[factors, coefficient] : size.getTerms()) {
    Index term = index;
    for (unsigned dim : factors)
      term = multiply(term, dims[dim]);
    sum = sum + term * static_cast<int64_t>(coefficient);
  }
  return sum;
}

Index KernelBuilder::select(Value condition, const Index &ifTrue,
                            const Index &ifFalse) {
  Value first = materialize(ifTrue);
  return createOrFold<arith::SelectOp>(condition, first, materialize(ifFalse));
}

Index KernelBuilder::multiply(const Index &lhs, const Index &rhs) {
  return combine<arith::MulIOp>(*this, lhs, rhs);
}

Index KernelBuilder::min(const Index &lhs, const Index &rhs) {
  return combine<arith::MinSIOp>(*this, lhs, rhs);
}

Index KernelBuilder::max(const Index &lhs, const Index &rhs) {
  return combine<arith::MaxSIOp>(*this, lhs, rhs);
}

Index KernelBuilder::quotient(const Index &dividend, const Index &divisor) {
  return combine<arith::DivUIOp>(*this, dividend, divisor);
}

Index KernelBuilder::remainder(const Index &dividend, const Index &divisor) {
  return combine<arith::RemUIOp>(*this, dividend, divisor);
}

Value KernelBuilder::isLess(const Index &lhs, const Index &rhs) {
  Value value = materialize(lhs);
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, value,
                               materialize(rhs));
}

Value KernelBuilder::isInside(const Index &index, const Index &size) {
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
  auto op = scf::IfOp::create(*this, condition,
                              /*withElseRegion=*/static_cast<bool>(ifFalse));
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.thenBlock());
  ifTrue();
  if (!ifFalse)
    return;
  setInsertionPointToStart(op.elseBlock());
  ifFalse();
}

void KernelBuilder::choose(const Index &index, int64_t count,
                           function_ref<void(int64_t)> body) {
  auto cases = llvm::to_vector(llvm::seq(count - 1));
  auto op = scf::IndexSwitchOp::create(*this, TypeRange(), materialize(index),
                                       cases, cases.size());
  InsertionGuard guard(*this);
  for (int64_t value : llvm::seq(count)) {
    createBlock(value + 1 == count ? &op.getDefaultRegion()
                                   : &op.getCaseRegions()[value]);
    body(value);
    scf::YieldOp::create(*this);
  }
}

void KernelBuilder::forEachSpan(const Index &total, int64_t span,
                                function_ref<void(Index, Index)> body) {
  bool isKnown = total.terms.empty();
  loop(0, quotient(total + (span - 1), span), [&](const Index &index) {
    body(index, isKnown ? getSpanStart(index, span, total.constant)
                        : min(index * span, total - span));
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

IndexRange KernelBuilder::getShare(const Index &total) {
  if (!part)
    return {0, total};
  // This is `index * total / parts`, whose product may not fit an index.
  Value each = combine<arith::DivUIOp>(*this, total, parts);
  Value rest = combine<arith::RemUIOp>(*this, total, parts);
  auto getStart = [&](const Index &index) {
    Index whole = combine<arith::MulIOp>(*this, index, each);
    Value spare = combine<arith::MulIOp>(*this, index, rest);
    return Index(
        materialize(whole + combine<arith::DivUIOp>(*this, spare, parts)));
  };
  return {getStart(part), getStart(Index(part) + 1)};
}

void KernelBuilder::loopOverShare(const Index &total,
                                  function_ref<void(Index)> body) {
  auto [begin, end] = getShare(total);
  loop(begin, end, body);
}

/// Covers what chunks of `width` leave of `total`.
static void forEachRest(KernelBuilder &b, const Index &total, int64_t width,
                        function_ref<void(Index, int64_t)> body) {
  if (total.terms.empty()) {
    if (int64_t rest = total.constant % width; rest != 0)
      body(total - rest, rest);
    return;
  }
  Index done = b.quotient(total, width) * width;
  for (int64_t size = width; size != 1;) {
    size = std::max<int64_t>(size / 8, 1);
    Index count = b.quotient(total - done, size);
    b.loop(count, [&](const Index &index) { body(done + index * size, size); });
    done = done + count * size;
  }
}

static Index countChunks(KernelBuilder &b, const Index &total, int64_t width) {
  return total.terms.empty() ? total.constant / width
                             : b.quotient(total, width);
}

void KernelBuilder::forEachChunkOfShare(
    const Index &total, int64_t width,
    function_ref<void(Index, int64_t)> body) {
  if (!part)
    return forEachChunk(total, width, body);
  bool isKnown = total.terms.empty();
  if (!isKnown || total.constant >= width)
    loopOverShare(countChunks(*this, total, width),
                  [&](const Index &index) { body(index * width, width); });
  // A share of one item falls to the last part.
  if (!isKnown || total.constant % width != 0)
    loopOverShare(
        1, [&](const Index &) { forEachRest(*this, total, width, body); });
}

void KernelBuilder::forEachChunk(const Index &total, int64_t width,
                                 function_ref<void(Index, int64_t)> body) {
  loop(countChunks(*this, total, width),
       [&](const Index &index) { body(index * width, width); });
  forEachRest(*this, total, width, body);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value KernelBuilder::getPointer(const Address &place) {
  Value base =
      memref::ExtractAlignedPointerAsIndexOp::create(*this, place.buffer);
  return materialize(Index(base) + place.offset);
}

Value KernelBuilder::view(const Address &place, int64_t bytes) {
  return memref::ViewOp::create(*this, MemRefType::get({bytes}, getI8Type()),
                                place.buffer, materialize(place.offset),
                                ValueRange());
}

Value KernelBuilder::load(const Address &from, Type element, int64_t count,
                          int64_t lanes) {
  assert(count > 0 && count <= lanes && "the elements must fit the vector");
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

Value KernelBuilder::loadRegister(const Address &from) {
  auto type = VectorType::get({target.registerBytes()}, getI8Type());
  return bitcast(vector::LoadOp::create(*this, type, from.buffer,
                                        materialize(from.offset),
                                        /*nontemporal=*/false, llvm::Align(4)),
                 getI32Type());
}

Value KernelBuilder::loadScalar(const Address &from, Type element) {
  // See test/Workarounds/two-byte-load.ll.
  if (element.isInteger(16)) {
    Value view =
        memref::ViewOp::create(*this, MemRefType::get({}, element), from.buffer,
                               materialize(from.offset), ValueRange());
    return memref::LoadOp::create(*this, view, ValueRange(),
                                  /*nontemporal=*/false,
                                  /*alignment=*/llvm::Align(1));
  }
  return vector::ExtractOp::create(*this, load(from, element, 1), 0);
}

Value KernelBuilder::loadSplat(const Address &from, Type element,
                               int64_t lanes) {
  return spread(loadScalar(from, element), lanes);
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

void KernelBuilder::copy(const Address &from, const Address &to,
                         const Index &bytes) {
  forEachChunk(bytes, 2 * target.registerBytes(),
               [&](const Index &first, int64_t size) {
                 store(load(from + first, getI8Type(), size), to + first);
               });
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

int64_t qexec::getLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

int64_t qexec::getSpanWidth(int64_t total, int64_t most) {
  return std::min(most, static_cast<int64_t>(
                            llvm::bit_floor(static_cast<uint64_t>(total))));
}

Value KernelBuilder::splat(IntegerType element, int64_t lanes, int64_t value) {
  APInt bits(element.getWidth(), value, /*isSigned=*/true,
             /*implicitTrunc=*/true);
  return arith::ConstantOp::create(
      *this, DenseElementsAttr::get(VectorType::get({lanes}, element), bits));
}

Value KernelBuilder::zeroRegister() {
  return splat(getI32Type(), target.lanes, 0);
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
  assert(first + count <= getLanes(vector) && "the slice passes the end");
  if (count == getLanes(vector))
    return vector;
  return shuffle(vector, vector, count,
                 [&](int64_t lane) { return first + lane; });
}

Value KernelBuilder::concat(Value lhs, Value rhs) {
  return shuffle(lhs, rhs, getLanes(lhs) + getLanes(rhs),
                 [](int64_t lane) { return lane; });
}

Value KernelBuilder::interleave(ValueRange vectors) {
  int64_t count = std::ssize(vectors);
  assert(llvm::is_contained({1, 2, 4}, count) && "a shuffle has two operands");
  if (count == 1)
    return vectors[0];
  int64_t size = getLanes(vectors[0]);
  Value lhs = count == 2 ? vectors[0] : concat(vectors[0], vectors[1]);
  Value rhs = count == 2 ? vectors[1] : concat(vectors[2], vectors[3]);
  return shuffle(lhs, rhs, count * size,
                 [&](int64_t i) { return i % count * size + i / count; });
}

// Each round interleaves the first half of the rows with the second. As many
// rounds as there are bits in a row's number leave the columns in order.
Values KernelBuilder::transpose(ValueRange given) {
  Values rows(given);
  int64_t height = std::ssize(rows);
  int64_t width = getLanes(rows[0]);
  for (int64_t round = 1; round < height; round *= 2) {
    Values next;
    for (int64_t i = 0; i < height; ++i)
      next.push_back(shuffle(
          rows[i / 2], rows[i / 2 + height / 2], width, [&](int64_t lane) {
            return lane % 2 * width + i % 2 * (width / 2) + lane / 2;
          }));
    rows = next;
  }
  return rows;
}

Value KernelBuilder::addHalves(Value floats) {
  for (int64_t half = getLanes(floats) / 2; half != 0; half /= 2) {
    Value lower = slice(floats, 0, half);
    floats = arith::AddFOp::create(*this, lower, slice(floats, half, half));
  }
  return floats;
}

Value KernelBuilder::spread(Value scalar, int64_t lanes) {
  return vector::BroadcastOp::create(
      *this, VectorType::get({lanes}, getElementTypeOrSelf(scalar)), scalar);
}

Value KernelBuilder::call(StringRef intrinsic, Type element,
                          ValueRange operands) {
  auto type = VectorType::get(
      {target.registerBytes() / getElementBytes(element)}, element);
  return LLVM::CallIntrinsicOp::create(*this, type, getStringAttr(intrinsic),
                                       operands)
      .getResult(0);
}

Value KernelBuilder::fence(Value bytes) {
  Value floats = bitcast(bytes, getF32Type());
  return bitcast(call("llvm.arithmetic.fence", getF32Type(), floats),
                 getI8Type());
}
