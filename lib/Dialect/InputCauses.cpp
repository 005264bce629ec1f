//===- InputCauses.cpp - The inputs that keep a shape unknown -------------===//

#include "InputCauses.h"
#include "ControlFlow.h"

#include "ShapeArithmetic.h"

using namespace mlir;
using namespace mlir::qgraph;

/// Integers, or a vector of floats that may be scales. Other inputs are data.
static bool canBind(Value input) {
  auto type = cast<TensorType>(input.getType());
  return couldDecideShape(input) ||
         (type.getElementType().isF32() && !type.hasStaticShape() &&
          type.hasRank() && type.getRank() == 1);
}

static bool passesValuesOn(Operation *op) {
  return followsFromConstants(op) || op->hasTrait<IsArrayOp>() ||
         isa<ConstantOp, LinearDequantizeOp, LinearQuantizeOp>(op);
}

InputCauses InputCauses::find(ArrayRef<Value> tensors, Need need) {
  InputCauses causes;
  SetVector<std::pair<Value, Need>> needed;
  auto add = [&](ValueRange more, Need kind) {
    for (Value tensor : more)
      if (auto type = dyn_cast<TensorType>(tensor.getType());
          type && (kind == Need::Value || !type.hasStaticShape()))
        needed.insert({tensor, kind});
  };
  add(tensors, need);
  // The list grows as it is read.
  for (size_t next = 0; next < needed.size();) {
    auto [tensor, kind] = needed[next++];
    Operation *op = tensor.getDefiningOp();
    if (Value source = getFirstSource(tensor)) {
      // Control flow keeps a shape, but is not run to find a value.
      causes.suffice &= kind == Need::Shape;
      add(kind == Need::Shape ? ValueRange(source) : ValueRange(), kind);
    } else if (!op && kind == Need::Shape) {
      causes.hasOpenShape = true;
    } else if (!op && canBind(tensor)) {
      causes.toBind.push_back(cast<BlockArgument>(tensor).getArgNumber());
    } else if (!op) {
      causes.suffice = false;
    } else if (kind == Need::Shape || isa<ShapeOp>(op)) {
      add(op->getOperands(), Need::Shape);
      add(getCompileTimeOperands(op), Need::Value);
    } else if (!isa<ArraySizeOp>(op)) {
      causes.suffice &= passesValuesOn(op);
      add(op->getOperands(), Need::Value);
    }
  }
  llvm::sort(causes.toBind);
  return causes;
}

/// In an error's metadata, beside the positions of the inputs to bind.
constexpr int64_t openShapeMark = -1;

InputCauses InputCauses::read(Diagnostic &error) {
  InputCauses causes;
  for (const DiagnosticArgument &entry : error.getMetadata()) {
    if (entry.getAsInteger() == openShapeMark)
      causes.hasOpenShape = true;
    else
      causes.toBind.push_back(entry.getAsInteger());
  }
  return causes;
}

InFlightDiagnostic qgraph::blameInputs(InFlightDiagnostic error, Value tensor,
                                       Need need) {
  InputCauses causes = InputCauses::find(tensor, need);
  Diagnostic *diagnostic = error.getUnderlyingDiagnostic();
  if (!diagnostic || !causes.suffice || causes.empty())
    return error;
  for (int64_t position : causes.toBind)
    diagnostic->getMetadata().emplace_back(position);
  if (causes.hasOpenShape)
    diagnostic->getMetadata().emplace_back(openShapeMark);
  error << "; fix the input behind it with "
        << (causes.toBind.empty() ? "--shape" : "--bind");
  return error;
}
