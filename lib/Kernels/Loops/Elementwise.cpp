//===- Elementwise.cpp - Elementwise ops as loops -------------------------===//

#include "Generic.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

Kernel loops::getCastKernel(Operation *op) {
  auto quantizeOp = dyn_cast<QuantizeOp>(op);
  Type type = getElementTypeOrSelf(quantizeOp ? Value(op->getResult(0))
                                              : op->getOperand(0));
  SmallVector<Quantization> channels = getChannelQuantizations(type);
  Kernel kernel{.inputs = op->getOperands()};
  kernel.pack = [channels] {
    Bytes scales;
    Bytes zeroPoints;
    for (const Quantization &channel : channels) {
      appendBytes<float>(scales, channel.scale);
      appendBytes<int32_t>(zeroPoints, channel.zeroPoint);
    }
    return Tables{scales, zeroPoints};
  };
  kernel.emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(type);
    AffineExpr channel =
        perAxis ? b.getAffineDimExpr(perAxis.getQuantizedDimension())
                : b.getAffineConstantExpr(0);
    Dims count{std::ssize(channels)};
    SmallVector<Access> inputs{
        whole(viewAs(b, buffers.inputs[0], op->getOperand(0))),
        {view(b, buffers.tables[0], count, b.getF32Type()), {channel}},
        {view(b, buffers.tables[1], count, b.getI32Type()), {channel}}};
    generic(b, inputs, whole(viewAs(b, buffers.output, op->getResult(0))),
            [&](ValueRange v) {
              if (quantizeOp)
                return quantize(b, v[0], v[1], v[2], getResultQuantization(op),
                                quantizeOp.getRounding());
              return dequantize(b, v[0], channels[0].isSigned, v[1], v[2]);
            });
  };
  return kernel;
}

Kernel loops::getLookupKernel(LookupOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Quantization first = getQuantization(op.getInput().getType());
    first.zeroPoint = first.getStorageRange().min;
    Access input = whole(viewAs(b, buffers.inputs[0], op.getInput()));
    generic(b, input, whole(viewAs(b, buffers.output, op.getOutput())),
            [&](ValueRange v) -> Value {
              Value entry = arith::IndexCastOp::create(b, b.getIndexType(),
                                                       centre(b, v[0], first));
              return memref::LoadOp::create(b, buffers.inputs[1], entry);
            });
  };
  return {.inputs = op->getOperands(), .emit = emit};
}
