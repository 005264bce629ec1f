//===- Resize.cpp - Resizing as loops -------------------------------------===//

#include "quant-opt/Dialect/Resize.h"
#include "Generic.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

Kernel loops::getResizeKernel(ResizeOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    SmallVector<Access> fields;
    for (unsigned axis : {1, 2}) {
      Value table = view(b, buffers.tables[axis - 1],
                         {op.getType().getDimSize(axis), NumResizeFields},
                         b.getI32Type());
      for (ResizeField field : {LowInput, HighInput, HighWeight})
        fields.push_back(
            {table,
             {b.getAffineDimExpr(axis), b.getAffineConstantExpr(field)}});
    }
    Value input = viewAs(b, buffers.inputs[0], op.getInput());
    generic(b, fields, whole(viewAs(b, buffers.output, op.getOutput())),
            [&](ValueRange rows) {
              ValueRange columns = rows.drop_front(NumResizeFields);
              auto toIndex = [&](Value value) -> Value {
                return arith::IndexCastOp::create(b, b.getIndexType(), value);
              };
              SmallVector<Value> corners;
              for (ResizeField y : {LowInput, HighInput})
                for (ResizeField x : {LowInput, HighInput})
                  corners.push_back(memref::LoadOp::create(
                      b, input,
                      ValueRange{linalg::IndexOp::create(b, 0),
                                 toIndex(rows[y]), toIndex(columns[x]),
                                 linalg::IndexOp::create(b, 3)}));
              return interpolate(b, op, corners, rows[HighWeight],
                                 columns[HighWeight]);
            });
  };
  return {
      .inputs = {op.getInput()},
      .pack =
          [op] { return Tables{getResizeTable(op, 1), getResizeTable(op, 2)}; },
      .emit = emit};
}
