//===- Resize.cpp - Bilinear resizing, with the channels in lanes ---------===//

#include "quant-opt/Dialect/Resize.h"
#include "Kernels/Families.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// A row of a resize table.
struct Neighbours {
  std::array<Index, 2> inputs;
  Value weight;
};
} // namespace

static Neighbours readNeighbours(KernelBuilder &b, Value table,
                                 const Index &position, int64_t lanes) {
  auto locate = [&](ResizeField field) {
    return Address{table, (position * NumResizeFields + int64_t{field}) * 4};
  };
  auto read = [&](ResizeField field) -> Value {
    return arith::IndexCastOp::create(
        b, b.getIndexType(), b.loadScalar(locate(field), b.getI32Type()));
  };
  return {{read(LowInput), read(HighInput)},
          b.loadSplat(locate(HighWeight), b.getI32Type(), lanes)};
}

Kernel qexec::getResizeKernel(ResizeOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    ArrayRef<int64_t> from = op.getInput().getType().getShape();
    ArrayRef<int64_t> to = op.getType().getShape();
    Type element = getMemoryType(op.getInput());
    int64_t bytes = getElementBytes(element);
    int64_t lanes = getSpanWidth(to[3], b.target.lanes);
    b.loopOverShare(to[0] * to[1], [&](const Index &index) {
      auto [image, row] = b.split(index, to[0], to[1]);
      Neighbours y = readNeighbours(b, buffers.tables[0], row, lanes);
      b.loop(to[2], [&](const Index &column) {
        Neighbours x = readNeighbours(b, buffers.tables[1], column, lanes);
        b.forEachSpan(to[3], lanes, [&](const Index &, const Index &channel) {
          Values corners;
          for (const Index &down : y.inputs)
            for (const Index &along : x.inputs) {
              Index pixel = (image * from[1] + down) * from[2] + along;
              corners.push_back(
                  b.load({buffers.inputs[0], (pixel * to[3] + channel) * bytes},
                         element, lanes));
            }
          b.store(interpolate(b, op, corners, y.weight, x.weight),
                  {buffers.output,
                   ((index * to[2] + column) * to[3] + channel) * bytes});
        });
      });
    });
  };
  return {
      .inputs = {op.getInput()},
      .isDivisible = true,
      .pack =
          [op] { return Tables{getResizeTable(op, 1), getResizeTable(op, 2)}; },
      .emit = emit};
}
