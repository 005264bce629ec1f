//===- Members.cpp - The kernels inside a dispatch of several ops ---------===//

#include "Members.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

std::optional<size_t> qexec::findProducer(DispatchOp dispatch, Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!op || op->getParentOp() != dispatch)
    return std::nullopt;
  return std::distance(dispatch.getBody()->begin(), op->getIterator());
}

Kernel qexec::joinKernels(DispatchOp dispatch, ArrayRef<Kernel> members) {
  Kernel joined;
  SmallVector<decltype(Kernel::pack)> packs;
  for (const Kernel &member : members) {
    for (Value input : member.inputs)
      if (!findProducer(dispatch, input) &&
          !llvm::is_contained(joined.inputs, input))
        joined.inputs.push_back(input);
    joined.scratchBytes =
        std::max(joined.scratchBytes, member.getScratchStride());
    if (member.pack)
      packs.push_back(member.pack);
  }
  joined.pack = [packs]() -> FailureOr<Tables> {
    Tables all;
    for (const auto &pack : packs) {
      FailureOr<Tables> tables = pack();
      if (failed(tables))
        return failure();
      std::ranges::move(*tables, std::back_inserter(all));
    }
    return all;
  };
  return joined;
}

Value qexec::getInputBuffer(ArrayRef<Value> inputs,
                            const KernelBuffers &buffers, Value tensor) {
  return buffers.inputs[llvm::find(inputs, tensor) - inputs.begin()];
}
