//===- FakeQuantOps.cpp - Simulated quantization --------------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

static std::optional<int64_t> getChannelAxis(FakeQuantForm form) {
  return form == FakeQuantForm::PerChannel ? std::optional(-1) : std::nullopt;
}

FailureOr<Shapes> FakeQuantOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  if (failed(inferRangeShape(input, op.getMin(), op.getMax(),
                             getChannelAxis(op.getForm()), emitError)))
    return failure();
  return Shapes{input};
}

FailureOr<Shapes> FakeQuantGradOp::inferShape(Adaptor op,
                                              EmitErrorFn emitError) {
  constexpr size_t maxPerChannelRank = 4;
  FailureOr<Shape> input =
      mergeEqual(getShapeOf(op.getGradient()), getShapeOf(op.getInput()),
                 "the gradient's and the input's shapes", emitError);
  if (failed(input))
    return failure();
  std::optional<int64_t> axis = getChannelAxis(op.getForm());
  if (axis && input->hasRank() && input->getDims().size() > maxPerChannelRank)
    return emitError() << "input must be at most rank " << maxPerChannelRank
                       << ", has shape " << formatDims(input->getDims());
  FailureOr<Shape> range =
      inferRangeShape(*input, op.getMin(), op.getMax(), axis, emitError);
  if (failed(range))
    return failure();
  bool merges = op.getForm() != FakeQuantForm::Args;
  return Shapes{merges ? *input : getShapeOf(op.getGradient()), *range, *range};
}

FailureOr<Shapes> FakeQuantScaledOp::inferShape(Adaptor op,
                                                EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  if (failed(inferRangeShape(input, op.getMin(), op.getMax(), op.getAxis(),
                             emitError)))
    return failure();
  return Shapes{input};
}
