//===- InputOps.cpp - Input pipelines -------------------------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

constexpr int64_t unknown = ShapedType::kDynamic;

FailureOr<Shapes> DecodeImageOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(getDimsOfRank(op.getContents(), 0, "contents", emitError)))
    return failure();
  int64_t channels = op.getChannels();
  if (channels < 0)
    return emitError() << "channels must be non-negative, are " << channels;
  return Shapes{
      Shape(Dims{unknown, unknown, channels == 0 ? unknown : channels})};
}

FailureOr<Shapes> StringSplitOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(getDimsOfRank(op.getInput(), 1, "input", emitError)) ||
      failed(getDimsOfRank(op.getDelimiter(), 0, "delimiter", emitError)))
    return failure();
  return Shapes{Shape(Dims{unknown, 2}), Shape(Dims{unknown}), Shape(Dims{2})};
}

FailureOr<Shapes> SparseToDenseOp::inferShape(Adaptor op,
                                              EmitErrorFn emitError) {
  FailureOr<Dims> length = getDimsOfRank(op.getShape(), 1, "shape", emitError);
  if (failed(length) || failed(verifyRank(length->front(), emitError)))
    return failure();
  if (Shape given = readElementShape(op.getShape()); given.hasRank())
    return Shapes{given};
  return Shapes{length->front() == unknown
                    ? Shape()
                    : Shape(Dims(length->front(), unknown))};
}

FailureOr<Shapes> SparseReorderOp::inferShape(Adaptor op,
                                              EmitErrorFn emitError) {
  FailureOr<Dims> indices =
      getDimsOfRank(op.getIndices(), 2, "indices", emitError);
  if (failed(indices))
    return failure();
  FailureOr<Dims> values =
      getDimsOfRank(op.getValues(), 1, "values", emitError);
  if (failed(values) ||
      failed(getDimsOfRank(op.getShape(), 1, "shape", emitError)))
    return failure();
  return Shapes{Shape(*indices), Shape(*values)};
}
