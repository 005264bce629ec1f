//===- SizeAnalysis.h - The sizes of all tensors of a graph -----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_SIZEANALYSIS_H
#define QUANT_OPT_LIB_TRANSFORMS_SIZEANALYSIS_H

#include "Dialect/Sizes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::qgraph {

/// It knows tensors by their addresses, so none that it has seen may be erased.
class SizeAnalysis {
public:
  /// Knows the inputs.
  static FailureOr<SizeAnalysis> begin(func::FuncOp graph);
  /// Knows all of a graph that has been through `--infer-sizes`.
  static FailureOr<SizeAnalysis> run(func::FuncOp graph);

  /// Works out the sizes of the results of `op`, and refines their types.
  LogicalResult visit(Operation *op);
  void set(Value tensor, Sizes given);
  bool knows(Value tensor) const;
  Sizes get(Value tensor) const;

  /// A constant, or else a `qgraph.sizes`.
  Value create(ImplicitLocOpBuilder &b, ArrayRef<Polynomial> values,
               RankedTensorType type) const;
  Value createVector(ImplicitLocOpBuilder &b,
                     ArrayRef<Polynomial> values) const {
    return create(b, values,
                  RankedTensorType::get(std::ssize(values), b.getI64Type()));
  }
  Value createScalar(ImplicitLocOpBuilder &b, const Polynomial &value) const {
    return create(b, value, RankedTensorType::get({}, b.getI64Type()));
  }

  Ranges ranges;

private:
  explicit SizeAnalysis(func::FuncOp graph) : ranges(graph) {}

  DenseMap<Value, Sizes> sizes;
};

/// The elements of the one result of `op`, if those are integers that follow
/// from the sizes.
std::optional<Sizes> computeSizeValues(Operation *op,
                                       const SizeAnalysis &known);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_SIZEANALYSIS_H
