//===- GrowCaches.cpp - Caches that stay in the state ---------------------===//

#include "Expansion.h"
#include "SizeAnalysis.h"
#include "mlir/Transforms/RegionUtils.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_GROWCACHESPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

namespace {
/// The first `length` rows along `axis` of a variable's new value.
struct Grown {
  Value whole;
  Polynomial length;
  int64_t axis;
};
} // namespace

/// The axis along which `output` is an input and more rows, if it is a cache.
static std::optional<int64_t> findCacheAxis(Value output) {
  auto concat = output.getDefiningOp<ConcatOp>();
  if (!concat || concat.getInputs().size() != 2 || !concat.getType().hasRank())
    return std::nullopt;
  Value past = concat.getInputs()[0];
  int64_t axis = getConstantAxis(concat.getAxis(), concat.getType().getRank());
  if (!isa<BlockArgument>(past) || !past.hasOneUse() ||
      !ShapedType::isDynamic(getDims(past)[axis]) ||
      concat.getType().getNumDynamicDims() != 1)
    return std::nullopt;
  return axis;
}

static FailureOr<Grown> grow(ConcatOp concat, int64_t axis, StringRef name,
                             const SizeAnalysis &known, SymbolTable &symbols) {
  ImplicitLocOpBuilder b(concat.getLoc(), concat);
  Sizes sizes = known.get(concat);
  Type element = concat.getType().getElementType();
  FailureOr<RankedTensorType> most = getBoundedType(
      sizes, element, known.ranges, [&] { return concat.emitOpError(); });
  if (failed(most))
    return failure();
  auto type = RankedTensorType::get(most->getShape(), element);
  Type storage = getStorageType(element);
  OpBuilder detached(b.getContext());
  StringAttr variable = symbols.insert(VariableOp::create(
      detached, b.getLoc(), name,
      DenseElementsAttr::get(type.clone(storage),
                             Attribute(b.getZeroAttr(storage))),
      type));
  Value old = ReadOp::create(b, type, variable.getValue());
  Value whole = PutOp::create(
      b, type, old, concat.getInputs()[1],
      known.createScalar(b, known.get(concat.getInputs()[0])[axis]), axis);
  AssignOp::create(b, variable.getValue(), whole);
  return Grown{whole, sizes[axis], axis};
}

/// Lets `attention` read its keys and values where they lie, if both have
/// grown.
static void readInPlace(AttentionOp attention,
                        const DenseMap<Value, Grown> &caches,
                        const SizeAnalysis &known) {
  auto isGrown = [&](Value tensor, AttentionOp::Part part) {
    return caches.contains(tensor) &&
           caches.at(tensor).axis == (attention.getHeadsLast()[part] ? 1 : 2);
  };
  if (attention.getLength() ||
      !isGrown(attention.getKeys(), AttentionOp::Keys) ||
      !isGrown(attention.getValues(), AttentionOp::Values))
    return;
  ImplicitLocOpBuilder b(attention.getLoc(), attention);
  attention.getLengthMutable().assign(
      known.createScalar(b, caches.at(attention.getKeys()).length));
  attention.getKeysMutable().assign(caches.at(attention.getKeys()).whole);
  attention.getValuesMutable().assign(caches.at(attention.getValues()).whole);
}

static LogicalResult growCaches(func::FuncOp graph, SymbolTable &symbols) {
  FailureOr<SizeAnalysis> known = SizeAnalysis::run(graph);
  if (failed(known))
    return failure();
  Operation *end = graph.front().getTerminator();
  BitVector inputs(graph.getNumArguments());
  BitVector outputs(graph.getNumResults());
  DenseMap<Value, Grown> caches;
  SmallVector<ConcatOp> concats;
  for (auto [edge, output] : llvm::enumerate(end->getOperands())) {
    std::optional<int64_t> axis = findCacheAxis(output);
    if (!axis || !known->knows(output) || caches.contains(output))
      continue;
    ConcatOp concat = concats.emplace_back(output.getDefiningOp<ConcatOp>());
    auto name = graph.getResultAttrOfType<StringAttr>(
        edge, QGraphDialect::nameAttrName);
    FailureOr<Grown> grown =
        grow(concat, *axis, name && !name.empty() ? name.getValue() : "cache",
             *known, symbols);
    if (failed(grown))
      return failure();
    caches[output] = *grown;
    inputs.set(cast<BlockArgument>(concat.getInputs()[0]).getArgNumber());
    outputs.set(edge);
  }
  if (caches.empty())
    return graph.emitError("there is no cache: no output is an input with more "
                           "rows, along the one "
                           "axis that has a range");

  graph.walk(
      [&](AttentionOp attention) { readInPlace(attention, caches, *known); });
  end->eraseOperands(outputs);
  for (ConcatOp concat : concats) {
    ImplicitLocOpBuilder b(concat.getLoc(), concat);
    Sizes ends = known->get(concat);
    auto [begin, last, step] =
        std::tuple{known->createVector(b, Sizes(ends.size(), 0)),
                   known->createVector(b, ends),
                   known->createVector(b, Sizes(ends.size(), 1))};
    concat.replaceAllUsesWith(Value(StridedSliceOp::create(
        b, concat.getType(), caches.at(concat).whole, begin, last, step)));
  }
  IRRewriter rewriter(graph.getContext());
  (void)runRegionDCE(rewriter, graph.getBody());
  return success(succeeded(graph.eraseArguments(inputs)) &&
                 succeeded(graph.eraseResults(outputs)));
}

namespace {
struct GrowCaches : qgraph::impl::GrowCachesPassBase<GrowCaches> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto graph : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (!graph.isExternal() && failed(growCaches(graph, symbols)))
        return signalPassFailure();
  }
};
} // namespace
