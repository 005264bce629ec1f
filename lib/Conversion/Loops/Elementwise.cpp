//===- Elementwise.cpp - Elementwise ops as loops -------------------------===//

#include "Generic.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::loops;

Layer loops::getElementwiseLayer(Operation *op) {
  auto emit = [op](ImplicitLocOpBuilder &b, const LayerBuffers &buffers) {
    forEachElement(b, op, buffers, [&](ValueRange stored) {
      return computeInIntegers(b, op, stored);
    });
  };
  return {.inputs = op->getOperands(), .emit = emit};
}

Layer loops::getCastLayer(Operation *op) {
  auto quantizeOp = dyn_cast<QuantizeOp>(op);
  Type type = getElementTypeOrSelf(quantizeOp ? Value(op->getResult(0))
                                              : op->getOperand(0));
  SmallVector<Quantization> channels = getChannelQuantizations(type);
  Layer layer{.inputs = op->getOperands(), .tables = {Bytes(), Bytes()}};
  for (const Quantization &channel : channels) {
    appendBytes<float>(layer.tables[0], channel.scale);
    appendBytes<int32_t>(layer.tables[1], channel.zeroPoint);
  }
  layer.emit = [=](ImplicitLocOpBuilder &b,
                   const LayerBuffers &buffers) mutable {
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
  return layer;
}

Layer loops::getLookupLayer(LookupOp op) {
  auto emit = [op](ImplicitLocOpBuilder &b,
                   const LayerBuffers &buffers) mutable {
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
