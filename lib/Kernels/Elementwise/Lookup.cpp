//===- Lookup.cpp - Table lookup ------------------------------------------===//

#include "Kernels/Broadcast.h"
#include "Kernels/Families.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

std::optional<Kernel> qexec::getLookupKernel(LookupOp op,
                                             const Target &target) {
  DenseElementsAttr constant;
  if (!matchPattern(op.getTable(), m_Constant(&constant)))
    return std::nullopt;
  bool isSigned = getQuantization(op.getInput().getType()).isSigned;
  auto pack = [=, &target] {
    // Order the entries by bit pattern.
    Bytes table = getConstantBytes(constant);
    if (isSigned)
      std::ranges::rotate(table, table.begin() + std::ssize(table) / 2);
    return oneTable(target.packLookupTable(table));
  };
  auto emit = [](KernelBuilder &b, const Stretch &stretch) {
    int64_t width = b.target.registerBytes();
    LookupFn lookUp = b.target.prepareLookup(b, stretch.tables[0]);
    b.forEachChunkOfShare(
        b.get(stretch.axes[0].size), width,
        [&](const Index &first, int64_t size) {
          Value bytes =
              b.load(stretch.inputs[0] + first, b.getI8Type(), size, width);
          b.store(b.slice(lookUp(bytes), 0, size), stretch.output + first);
        });
  };
  Kernel kernel = getPointwiseKernel(op, op.getInput(), /*numTables=*/1, emit);
  kernel.pack = pack;
  return kernel;
}
