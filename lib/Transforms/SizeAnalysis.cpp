//===- SizeAnalysis.cpp - The sizes of all tensors of a graph -------------===//

#include "SizeAnalysis.h"

#include "Dialect/ControlFlow.h"
#include "Expansion.h"

using namespace mlir;
using namespace mlir::qgraph;

static bool isOpen(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && !type.hasStaticShape();
}

FailureOr<SizeAnalysis> SizeAnalysis::begin(func::FuncOp graph) {
  SizeAnalysis known(graph);
  ArrayRef<DimAttr> dims = known.ranges.getDims();
  for (BlockArgument input :
       llvm::filter_to_vector(graph.getArguments(), isOpen)) {
    auto names = graph.getArgAttrOfType<ArrayAttr>(
        input.getArgNumber(), QGraphDialect::dimNamesAttrName);
    auto refuse = [&] {
      return emitError(input.getLoc()) << "input " << input.getArgNumber()
                                       << " has an open size with no range";
    };
    if (!names)
      return refuse();
    Sizes sizes;
    for (auto [size, name] :
         llvm::zip_equal(getDims(input), names.getAsValueRange<StringAttr>())) {
      const DimAttr *dim = std::ranges::find(dims, name, &DimAttr::getName);
      if (ShapedType::isDynamic(size) && dim == dims.end())
        return refuse();
      sizes.push_back(ShapedType::isDynamic(size)
                          ? Polynomial::getSize(dim - dims.begin())
                          : size);
    }
    known.set(input, sizes);
  }
  return known;
}

FailureOr<SizeAnalysis> SizeAnalysis::run(func::FuncOp graph) {
  if (Ranges(graph).getDims().empty())
    return SizeAnalysis(graph);
  FailureOr<SizeAnalysis> known = begin(graph);
  if (failed(known) || llvm::any_of(getGraphOps(graph), [&](Operation *op) {
        return failed(known->visit(op));
      }))
    return failure();
  known->ranges.store(graph);
  return known;
}

LogicalResult SizeAnalysis::visit(Operation *op) {
  if (isa<func::ReturnOp>(op) || (llvm::none_of(op->getOperands(), isOpen) &&
                                  llvm::none_of(op->getResults(), isOpen)))
    return success();
  auto shaped = dyn_cast<InferShapedTypeOpInterface>(op);
  if (!shaped || !llvm::all_of(op->getOperands(),
                               [&](Value operand) { return knows(operand); }))
    return op->emitOpError("is unsupported with sizes that arrive at run time");
  if (failed(refineResultTypes(shaped)))
    return failure();
  FailureOr<Sizes> result =
      inferSizes(op, ranges, [&](Value tensor) { return get(tensor); });
  if (failed(result))
    return failure();
  if (op->getNumResults() != 0)
    set(op->getResult(0), *result);
  return success();
}

void SizeAnalysis::set(Value tensor, Sizes given) {
  auto dims = llvm::map_to_vector(given, [&](const Polynomial &size) {
    return ranges.simplify(size).getConstant().value_or(ShapedType::kDynamic);
  });
  tensor.setType(cast<TensorType>(tensor.getType()).clone(dims));
  sizes[tensor] = std::move(given);
}

bool SizeAnalysis::knows(Value tensor) const {
  return !isOpen(tensor) || sizes.contains(tensor);
}

Sizes SizeAnalysis::get(Value tensor) const {
  if (!isOpen(tensor))
    return getSizes(tensor);
  return llvm::map_to_vector<4>(sizes.at(tensor), [&](const Polynomial &size) {
    return ranges.simplify(size);
  });
}

Value SizeAnalysis::create(ImplicitLocOpBuilder &b, ArrayRef<Polynomial> values,
                           RankedTensorType type) const {
  SmallVector<APInt> constants;
  for (const Polynomial &value : values) {
    if (!value.isConstant())
      return SizesOp::create(b, type, ranges.toMap(values));
    constants.emplace_back(type.getElementTypeBitWidth(), *value.getConstant(),
                           /*isSigned=*/true, /*implicitTrunc=*/true);
  }
  return ConstantOp::create(b, type, DenseElementsAttr::get(type, constants));
}
