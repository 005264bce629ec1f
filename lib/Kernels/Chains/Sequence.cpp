//===- Sequence.cpp - Several ops as loops, one after another -------------===//

#include "Members.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

Kernel qexec::getSequenceKernel(DispatchOp dispatch) {
  SmallVector<Operation *> ops = dispatch.getComputedOps();
  auto members = llvm::map_to_vector<0>(ops, getLoopsKernel);
  Kernel kernel = joinKernels(dispatch, members);
  kernel.name = "chain_loops";

  // The last result goes there too if it would overwrite what is being read.
  bool isCopied = dispatch.getOverwrittenEarly() != nullptr;
  SmallVector<int64_t> offsets;
  auto getBytes = [](Operation *op) {
    return getTensorBytes(op->getResult(0).getType());
  };
  for (Operation *op : ArrayRef(ops).drop_back(isCopied ? 0 : 1)) {
    offsets.push_back(kernel.scratchBytes);
    kernel.scratchBytes += alignBuffer(getBytes(op));
  }

  kernel.emit = [=, outside = kernel.inputs](KernelBuilder &b,
                                             const KernelBuffers &buffers) {
    Values results;
    for (auto [offset, op] : llvm::zip_first(offsets, ops))
      results.push_back(b.view({buffers.scratch, offset}, getBytes(op)));
    results.resize(ops.size(), buffers.output);
    ValueRange tables = buffers.tables;
    for (auto [member, result] : llvm::zip_equal(members, results)) {
      Values inputs = llvm::map_to_vector(member.inputs, [&](Value tensor) {
        std::optional<size_t> producer = findProducer(dispatch, tensor);
        return producer ? results[*producer]
                        : getInputBuffer(outside, buffers, tensor);
      });
      size_t numTables = member.pack ? member.pack()->size() : 0;
      member.emit(
          b, {inputs, tables.take_front(numTables), result, buffers.scratch});
      tables = tables.drop_front(numTables);
    }
    if (isCopied)
      b.copy({results.back(), 0}, {buffers.output, 0}, getBytes(ops.back()));
  };
  return kernel;
}
