//===- Concat.cpp - Joining runs of bytes ---------------------------------===//

#include "Kernels/Families.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

Kernel qexec::getConcatKernel(ConcatOp op) {
  int64_t axis = getConstantAxis(op.getAxis(), op.getType().getRank());
  // Each of these is a run from every input.
  Polynomial lines = countElements(op, 0, axis);
  auto getRunBytes = [&](Value tensor) {
    return countElements(tensor, axis) *
           getElementBytes(getElementTypeOrSelf(tensor));
  };
  auto runs = llvm::map_to_vector(op.getInputs(), getRunBytes);
  auto join = [=, lineBytes = getRunBytes(op)](
                  KernelBuilder &b, const Polynomial &count,
                  ArrayRef<Address> inputs, const Address &output) {
    b.loopOverShare(b.get(count), [&](const Index &line) {
      Address to = output + b.times(line, lineBytes);
      for (auto [input, bytes] : llvm::zip_equal(inputs, runs)) {
        b.copy(input + b.times(line, bytes), to, b.get(bytes));
        to = to + b.get(bytes);
      }
    });
  };
  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) {
    auto inputs = llvm::map_to_vector(
        buffers.inputs, [](Value input) { return Address{input, 0}; });
    join(b, lines, inputs, {buffers.output, 0});
  };
  auto emitBand = [=](KernelBuilder &b, const Band &band) {
    band.forEachRow(b, [&](const Index &row, const Address &output) {
      auto inputs =
          llvm::map_to_vector(llvm::seq(runs.size()), [&](size_t input) {
            return band.locate(b, input, row);
          });
      join(b, countElements(op->getResult(0), 2, axis), inputs, output);
    });
  };
  return {.inputs = op.getInputs(),
          .isDivisible = lines != 1,
          .emit = emit,
          .band = BandKernel{emitBand}};
}
