//===- Sizes.cpp - Sizes that arrive with each run ------------------------===//

#include "Sizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::qgraph;
using llvm::DynamicAPInt;

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

LogicalResult DimAttr::verify(EmitErrorFn emitError, StringRef name,
                              int64_t min, int64_t max, AffineMapAttr equals) {
  if (min < 0 || min > max || max < 1 || max > maxElements)
    return emitError() << "the range of '" << name << "' is " << min << ".."
                       << max << "; expected it in order, from 0 or more to "
                       << "between 1 and " << maxElements;
  if (equals &&
      (equals.getValue().getNumResults() != 1 || !readSizes(equals.getValue())))
    return emitError() << "'" << name << "' must equal one sum of products";
  return success();
}

LogicalResult qgraph::verifyDims(Operation *function, Attribute dims) {
  constexpr size_t mostDims = 64;
  auto list = dyn_cast<ArrayAttr>(dims);
  if (!list || !llvm::all_of(list, llvm::IsaPred<DimAttr>) ||
      list.size() > mostDims)
    return function->emitOpError()
           << QGraphDialect::dimsAttrName << " must be a list of at most "
           << mostDims << " #qgraph.dim";
  llvm::StringSet<> names;
  for (auto dim : list.getAsRange<DimAttr>()) {
    if (!names.insert(dim.getName()).second)
      return function->emitOpError("has two ranges for '")
             << dim.getName() << "'";
    if (!dim.getEquals())
      continue;
    AffineMap map = dim.getEquals().getValue();
    if (map.getNumSymbols() != list.size() ||
        llvm::any_of(llvm::enumerate(list), [&](auto other) {
          return cast<DimAttr>(other.value()).getEquals() &&
                 map.isFunctionOfSymbol(other.index());
        }))
      return function->emitOpError("needs '")
             << dim.getName() << "' to equal sizes that equal no others";
  }
  return success();
}

Ranges::Ranges(Operation *op) : context(op->getContext()) {
  while (op && !isa<FunctionOpInterface>(op))
    op = op->getParentOp();
  if (auto list = op ? op->getAttrOfType<ArrayAttr>(QGraphDialect::dimsAttrName)
                     : nullptr)
    llvm::append_range(dims, list.getAsRange<DimAttr>());
  for (auto [number, dim] : llvm::enumerate(dims)) {
    if (dim.getEquals())
      meanings.push_back(readSizes(dim.getEquals().getValue())->front());
    else
      meanings.push_back(dim.getMin() == dim.getMax()
                             ? dim.getMin()
                             : Polynomial::getSize(number));
  }
}

void Ranges::store(Operation *function) const {
  SmallVector<Attribute> list;
  for (auto [number, dim, meaning] : llvm::enumerate(dims, meanings))
    list.push_back(DimAttr::get(context, dim.getName(), dim.getMin(),
                                dim.getMax(),
                                meaning == Polynomial::getSize(number)
                                    ? nullptr
                                    : AffineMapAttr::get(toMap(meaning))));
  function->setAttr(QGraphDialect::dimsAttrName, ArrayAttr::get(context, list));
}

Polynomial Ranges::getAtMost(const Polynomial &size) const {
  return simplify(size).substitute(llvm::map_to_vector<4>(
      dims, [](DimAttr dim) { return Polynomial(dim.getMax()); }));
}

std::optional<bool> Ranges::isLess(const Polynomial &lhs,
                                   const Polynomial &rhs) const {
  DynamicAPInt least(0);
  DynamicAPInt most(0);
  Polynomial excess = simplify(rhs - lhs);
  for (const auto &[factors, coefficient] : excess.getTerms()) {
    DynamicAPInt atMin = coefficient;
    DynamicAPInt atMax = coefficient;
    for (unsigned size : factors) {
      atMin *= dims[size].getMin();
      atMax *= dims[size].getMax();
    }
    least += std::min(atMin, atMax);
    most += std::max(atMin, atMax);
  }
  return least > 0 || most <= 0 ? std::optional(least > 0) : std::nullopt;
}

LogicalResult Ranges::unify(const Polynomial &lhs, const Polynomial &rhs,
                            EmitErrorFn emitError) {
  Polynomial difference = simplify(lhs - rhs);
  if (difference == 0)
    return success();
  for (unsigned number :
       llvm::reverse(llvm::seq<unsigned>(isClosed ? 0 : dims.size()))) {
    Sizes without = meanings;
    without[number] = 0;
    Polynomial rest = difference.substitute(without);
    // Solves `factor * size + rest = 0`.
    std::optional<Polynomial> factor =
        (difference - rest).divide(Polynomial::getSize(number));
    std::optional<Polynomial> meaning = (rest * -1).divide(*factor);
    if (!meaning || meaning->isConstant() || !meaning->isRising() ||
        factor->substitute(without) != *factor)
      continue;
    without[number] = *meaning;
    for (Polynomial &each : meanings)
      each = each.substitute(without);
    return success();
  }
  return emitError() << "needs the sizes " << format(lhs) << " and "
                     << format(rhs) << " to be equal throughout their ranges";
}

std::string Ranges::format(const Polynomial &size) const {
  return size.format(
      llvm::map_to_vector(dims, [](DimAttr dim) { return dim.getName(); }));
}

//===----------------------------------------------------------------------===//
// Bounded tensors
//===----------------------------------------------------------------------===//

bool qgraph::isBounded(Type tensor) {
  auto ranked = dyn_cast<RankedTensorType>(tensor);
  return ranked && isa_and_present<AffineMapAttr>(ranked.getEncoding());
}

bool qgraph::isBounded(Operation *op) {
  auto holds = [](Type tensor) { return isBounded(tensor); };
  return llvm::any_of(op->getOperandTypes(), holds) ||
         llvm::any_of(op->getResultTypes(), holds);
}

Sizes qgraph::getSizes(Type tensor) {
  auto ranked = cast<RankedTensorType>(tensor);
  if (!isBounded(tensor))
    return llvm::to_vector_of<Polynomial, 4>(ranked.getShape());
  return *readSizes(cast<AffineMapAttr>(ranked.getEncoding()).getValue());
}

Polynomial qgraph::countElements(Value tensor, int64_t first, int64_t end) {
  Sizes sizes = getSizes(tensor);
  return multiplyAll(ArrayRef(sizes)
                         .take_front(end < 0 ? end + std::ssize(sizes) : end)
                         .drop_front(first));
}

Sizes qgraph::getSliceSizes(StridedSliceOp slice) {
  if (isBounded(slice.getType()))
    return getSizes(slice.getType());
  return llvm::map_to_vector<4>(slice.getSliceAxes(), [](SliceAxis axis) {
    return Polynomial(axis.size);
  });
}

FailureOr<RankedTensorType> qgraph::getBoundedType(ArrayRef<Polynomial> given,
                                                   Type element,
                                                   const Ranges &ranges,
                                                   EmitErrorFn emitError) {
  Sizes sizes;
  Dims most;
  for (const Polynomial &each : given) {
    const Polynomial &size = sizes.emplace_back(ranges.simplify(each));
    if (!size.isRising() || !ranges.isAtMost(0, size))
      return emitError() << "a size of " << ranges.format(size)
                         << ", which may fall or be negative, is unsupported";
    most.push_back(
        ranges.getAtMost(size).getConstant().value_or(llvm::maxIntN(64)));
  }
  if (failed(verifyWithinLimits(most, emitError)))
    return failure();
  if (llvm::all_of(sizes, std::mem_fn(&Polynomial::isConstant)))
    return RankedTensorType::get(most, element);
  return RankedTensorType::get(most, element,
                               AffineMapAttr::get(ranges.toMap(sizes)));
}

//===----------------------------------------------------------------------===//
// SizesOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> SizesOp::inferShape(Adaptor, EmitErrorFn) { return Shape(); }

LogicalResult SizesOp::verify() {
  if (getMap().getNumResults() != getType().getNumElements() ||
      !readSizes(getMap()))
    return emitOpError("needs a sum of products of symbols for each element");
  return success();
}

Value qgraph::emitPolynomial(ImplicitLocOpBuilder &b, const Polynomial &formula,
                             ValueRange sizes, Type type) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(
        b, type, APInt(64, value).trunc(type.getIntOrFloatBitWidth()));
  };
  Value sum = constant(0);
  for (const auto &[factors, coefficient] : formula.getTerms()) {
    Value term = constant(static_cast<int64_t>(coefficient));
    for (unsigned size : factors)
      term = b.createOrFold<arith::MulIOp>(sizes[size], term);
    sum = b.createOrFold<arith::AddIOp>(term, sum);
  }
  return sum;
}

std::optional<Sizes> qgraph::getSizeValues(Value tensor) {
  constexpr int64_t longest = 4 * maxRank;
  if (auto sizes = tensor.getDefiningOp<SizesOp>())
    return readSizes(sizes.getMap());
  DenseIntElementsAttr constant;
  if (!matchPattern(tensor, m_Constant(&constant)) ||
      !constant.getElementType().isSignlessInteger() || isQuantized(tensor) ||
      constant.size() > longest)
    return std::nullopt;
  return llvm::to_vector_of<Polynomial, 4>(*getConstantInts(tensor));
}
