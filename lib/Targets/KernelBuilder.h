//===- KernelBuilder.h - Loops and memory in vector kernels -----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TARGETS_KERNELBUILDER_H
#define QUANT_OPT_LIB_TARGETS_KERNELBUILDER_H

#include "Dialect/Sizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "quant-opt/Dialect/Arithmetic.h"

namespace mlir::qexec {

class Target;

constexpr int64_t cacheLine = 64;

/// Where the `index`th of the spans that cover `total` starts. One that would
/// pass the end moves back and overlaps the one before, so none is cut short.
constexpr int64_t getSpanStart(int64_t index, int64_t span, int64_t total) {
  return std::max<int64_t>(0, std::min(index * span, total - span));
}

/// A linear expression in index values. Arithmetic on it emits nothing, so
/// addresses read as formulas and their constant parts fold away.
struct Index {
  Index(int64_t constant = 0) : constant(constant) {}
  Index(Value value);

  Index operator+(const Index &other) const;
  Index operator*(int64_t factor) const;
  Index operator-(const Index &other) const { return *this + other * -1; }

  SmallVector<std::pair<Value, int64_t>, 4> terms;
  int64_t constant = 0;
};

/// A place in a byte buffer.
struct Address {
  Value buffer;
  Index offset;

  Address operator+(const Index &bytes) const {
    return {buffer, offset + bytes};
  }
};

/// The indices from `begin` up to `end`.
struct IndexRange {
  Index begin, end;
};

using Values = SmallVector<Value>;

class KernelBuilder : public ImplicitLocOpBuilder {
public:
  KernelBuilder(const ImplicitLocOpBuilder &b, const Target &target)
      : ImplicitLocOpBuilder(b), target(target) {}

  Value materialize(const Index &index);
  /// The value that `size` has in this run.
  Index get(const qgraph::Polynomial &size);
  Index times(const Index &index, const qgraph::Polynomial &size);
  Index multiply(const Index &lhs, const Index &rhs);
  Index min(const Index &lhs, const Index &rhs);
  Index max(const Index &lhs, const Index &rhs);
  /// The dividend must not be negative.
  Index quotient(const Index &dividend, const Index &divisor);
  Index remainder(const Index &dividend, const Index &divisor);
  Index select(Value condition, const Index &ifTrue, const Index &ifFalse);
  Value isLess(const Index &lhs, const Index &rhs);
  /// Whether `0 <= index < size`.
  Value isInside(const Index &index, const Index &size);

  /// A loop that carries values. A single iteration gets no loop.
  Values reduce(const Index &begin, const Index &end, ValueRange initial,
                function_ref<Values(Index, ValueRange)> body);
  void loop(const Index &begin, const Index &end,
            function_ref<void(Index)> body);
  void loop(const Index &count, function_ref<void(Index)> body) {
    loop(0, count, body);
  }
  void branch(Value condition, function_ref<void()> ifTrue,
              function_ref<void()> ifFalse = nullptr);
  /// A branch for each value below `count` that `index` may have.
  void choose(const Index &index, int64_t count,
              function_ref<void(int64_t)> body);

  /// Covers `total` with spans of one size, as `getSpanStart` places them.
  /// `body` takes a span's index and its start. A total that is known only at
  /// run time must hold a span.
  void forEachSpan(const Index &total, int64_t span,
                   function_ref<void(Index, Index)> body);
  /// Covers `total` with chunks of `width` and then a shorter one. `body` takes
  /// a chunk's start and its size. A total that is known only at run time ends
  /// in several shorter ones.
  void forEachChunk(const Index &total, int64_t width,
                    function_ref<void(Index, int64_t)> body);

  /// Where `forEachSpan` starts its `index`th span.
  Index getSpanStart(const Index &index, int64_t span, int64_t total);
  /// The two digits of an index below `outer * inner`.
  std::pair<Index, Index> split(const Index &index, int64_t outer,
                                int64_t inner);

  /// The share of `total` items that falls to this part of the dispatch. It may
  /// be empty.
  IndexRange getShare(const Index &total);
  /// `loop` and `forEachChunk`, over that share.
  void loopOverShare(const Index &total, function_ref<void(Index)> body);
  void forEachChunkOfShare(const Index &total, int64_t width,
                           function_ref<void(Index, int64_t)> body);

  /// The address itself, as an index.
  Value getPointer(const Address &place);
  /// The bytes at `place`, as a buffer of their own.
  Value view(const Address &place, int64_t bytes);
  /// Reads `count` elements, and no more bytes, into a vector of `lanes`. Spare
  /// lanes are zero.
  Value load(const Address &from, Type element, int64_t count, int64_t lanes);
  Value load(const Address &from, Type element, int64_t count) {
    return load(from, element, count, count);
  }
  /// Reads a register of i32, from a multiple of four bytes.
  Value loadRegister(const Address &from);
  Value loadScalar(const Address &from, Type element);
  /// Reads one element into each of `lanes`.
  Value loadSplat(const Address &from, Type element, int64_t lanes);
  /// Reads `count` bytes, a register's lanes at a time, unwidened.
  Values loadBytesByLanes(const Address &from, int64_t count);
  /// Asks for one of `shares` equal parts of bytes that will be read later.
  /// They need not exist.
  void prefetchShare(const Address &from, int64_t bytes, const Index &index,
                     int64_t shares);
  void store(Value vector, const Address &to);
  void copy(const Address &from, const Address &to, const Index &bytes);
  /// Writes `count` copies of an integer.
  void fill(const Address &to, int64_t count, IntegerType element,
            int64_t value);

  Value splat(IntegerType element, int64_t lanes, int64_t value);
  Value zeroRegister();
  /// The same bits as a vector of `element`.
  Value bitcast(Value vector, Type element);
  /// Lane `i` of the result is lane `pick(i)` of `lhs` followed by `rhs`.
  Value shuffle(Value lhs, Value rhs, int64_t lanes,
                function_ref<int64_t(int64_t)> pick);
  Value slice(Value vector, int64_t first, int64_t count);
  Value concat(Value lhs, Value rhs);
  /// One, two or four vectors as one, an element of each in turn.
  Value interleave(ValueRange vectors);
  /// A power of two of equally long `rows`, column by column, in vectors of
  /// that length.
  Values transpose(ValueRange rows);
  /// Adds the upper half of a vector of floats to the lower, until one is left.
  Value addHalves(Value floats);
  /// A scalar in each of `lanes`.
  Value spread(Value scalar, int64_t lanes);
  /// Calls an LLVM intrinsic that gives a register of `element`.
  Value call(StringRef intrinsic, Type element, ValueRange operands);
  /// The same register, which LLVM cannot trace back to the shuffle that made
  /// it.
  Value fence(Value bytes);

  const Target &target;
  /// The share of the dispatch to compute; null if it is not divided.
  Value part, parts;
  /// The program's `qgraph.dims`, as indices.
  Values dims;
};

int64_t getLanes(Value vector);

/// The widest power of two, up to `most`, whose spans can cover `total`.
int64_t getSpanWidth(int64_t total, int64_t most);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_TARGETS_KERNELBUILDER_H
