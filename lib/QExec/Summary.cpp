//===- Summary.cpp - A schedule, as reports show it -----------------------===//

#include "Summary.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static std::string formatShapes(ArrayRef<Operation *> ops) {
  auto format = [](TypeRange types) {
    SmallVector<std::string> shapes;
    for (Type type : types)
      if (ArrayRef<int64_t> dims = cast<ShapedType>(type).getShape();
          !dims.empty())
        shapes.push_back(llvm::join(llvm::map_range(dims, llvm::itostr), "x"));
    return llvm::join(shapes, ", ");
  };
  size_t shown = ops.size() == 1 ? 2 : 1;
  return format(ops.front()->getOperands().take_front(shown).getTypes()) +
         " -> " + format(ops.back()->getResultTypes());
}

static SmallVector<Operation *> getOps(const Step &step) {
  auto dispatch = dyn_cast<DispatchOp>(step.op);
  return dispatch ? dispatch.getComputedOps() : SmallVector<Operation *>();
}

StepSummary::StepSummary(const Step &step)
    : StepSummary(getOps(step), step.op->getLoc()) {}

StepSummary::StepSummary(ArrayRef<Operation *> ops, Location loc)
    : resultElement(NoneType::get(loc.getContext())) {
  if (auto name =
          (ops.empty() ? loc : ops[0]->getLoc())->findInstanceOf<NameLoc>())
    node = name.getName();
  if (ops.empty())
    return;
  shapes = formatShapes(ops);
  for (Operation *op : ops)
    multiplyAdds += countMultiplyAdds(op);
  if (ops.back()->getNumResults() != 0)
    resultElement = getElementTypeOrSelf(ops.back()->getResult(0));
}

SmallVector<BufferSummary> qexec::summarizeBuffers(ProgramOp program) {
  SmallVector<BufferSummary> rows;
  for (auto [buffer, lifetime] : findLifetimes(program))
    if (buffer.isInWorkspace() && !buffer.isStatus())
      rows.push_back({*buffer.getOffset(), buffer.getBytes(), lifetime,
                      buffer.isScratch()});
  llvm::sort(rows, [](const BufferSummary &a, const BufferSummary &b) {
    return std::pair(a.isScratch, a.lifetime.first) <
           std::pair(b.isScratch, b.lifetime.first);
  });
  return rows;
}
