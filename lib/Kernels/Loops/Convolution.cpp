//===- Convolution.cpp - Weighted sums as loops ---------------------------===//

#include "Generic.h"
#include <bit>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

namespace {
/// The table of a quantized layer has a row of these for each output channel.
enum ChannelField : uint8_t {
  WeightZeroPoint,
  FirstWord,
  SecondWord,
  NumFields
};

struct WeightedSumEmitter {
  void operator()(KernelBuilder &b, const KernelBuffers &buffers);
  void accumulate(KernelBuilder &b, const KernelBuffers &buffers);
  void finish(KernelBuilder &b, const KernelBuffers &buffers);
  Access getField(KernelBuilder &b, const KernelBuffers &buffers,
                  ChannelField field) const;

  WeightedSumOpInterface op;
  ConvShape shape;
  Polynomial batch;
  ScratchLayout::Part padded, sums;
};
} // namespace

/// Counters 3 and 4 of every nest here are the group and the channel in it.
Access WeightedSumEmitter::getField(KernelBuilder &b,
                                    const KernelBuffers &buffers,
                                    ChannelField field) const {
  return {view(b, buffers.tables[0],
               {shape.groups, shape.groupOutputs, NumFields}, b.getI32Type()),
          {b.getAffineDimExpr(3), b.getAffineDimExpr(4),
           b.getAffineConstantExpr(field)}};
}

void WeightedSumEmitter::accumulate(KernelBuilder &b,
                                    const KernelBuffers &buffers) {
  auto [n, y, x, g, o, ky, kx, c] = getCounters<8>(b);
  const auto &[rows, columns] = shape.window;
  Type element = getMemoryType(op.getInput());
  Access image{viewSized(b, buffers.scratch,
                         {batch, rows.padded(), columns.padded(), shape.groups,
                          shape.groupInputs},
                         element, padded.offset),
               {n, y * rows.stride + ky * rows.dilation,
                x * columns.stride + kx * columns.dilation, g, c}};
  Dims weightDims{shape.groups, shape.groupOutputs, rows.taps, columns.taps,
                  shape.groupInputs};
  Access weights{{}, {g, o, ky, kx, c}};
  if (shape.layout == WeightLayout::HWIO) {
    std::ranges::rotate(weightDims, weightDims.begin() + 2);
    weights.subscripts = {ky, kx, c, g, o};
  }
  weights.array =
      view(b, buffers.inputs[1], weightDims, getMemoryType(op.getWeights()));
  Access output = whole(sums.view(b, buffers));
  fillWithZero(b, output.array);

  if (element.isF32()) {
    generic(b, {image, weights}, output, [&](ValueRange v) -> Value {
      return multiplyAdd(b, v[2], v[0], v[1]);
    });
    return;
  }
  bool signedWeights = getQuantization(op.getWeights().getType()).isSigned;
  generic(b, {image, weights, getField(b, buffers, WeightZeroPoint)}, output,
          [&](ValueRange v) -> Value {
            Value input =
                centre(b, v[0], getQuantization(op.getInput().getType()));
            Value weight =
                arith::SubIOp::create(b, widen(b, v[1], signedWeights), v[2]);
            return multiplyAdd(b, v[3], input, weight);
          });
}

void WeightedSumEmitter::finish(KernelBuilder &b,
                                const KernelBuffers &buffers) {
  bool quantized = isQuantized(op.getInput());
  Access total = whole(sums.view(b, buffers));
  if (op.getBias()) {
    Value bias = view(b, buffers.inputs[2], {shape.groups, shape.groupOutputs},
                      sums.element);
    generic(b, broadcast(bias, getDims(total.array)), total,
            [&](ValueRange v) -> Value {
              if (quantized)
                return arith::AddIOp::create(b, v[1], v[0]);
              return arith::AddFOp::create(b, v[1], v[0]);
            });
  }
  Access output = whole(viewSized(b, buffers.output, sums.sizes,
                                  getMemoryType(op->getResult(0))));
  if (!op.getRescaleAttr()) {
    generic(b, total, output, [&](ValueRange v) {
      return clampFloat(b, v[0], op.getClampAttr());
    });
    return;
  }
  generic(b,
          {total, getField(b, buffers, FirstWord),
           getField(b, buffers, SecondWord)},
          output, [&](ValueRange v) {
            Value scaled = scaleByWords(b, op.getRescaleAttr().getMethod(),
                                        v[0], v[1], v[2]);
            return storeScaled(b, scaled, getResultQuantization(op));
          });
}

void WeightedSumEmitter::operator()(KernelBuilder &b,
                                    const KernelBuffers &buffers) {
  const Window &window = shape.window;
  Value image =
      viewSized(b, buffers.inputs[0],
                {batch, window.y.input, window.x.input, shape.inputChannels()},
                padded.element);
  Value zero = getRealZero(b, op.getInput());
  padImage(b, image, padded.view(b, buffers), window, zero);
  accumulate(b, buffers);
  finish(b, buffers);
}

static Bytes getChannelTable(WeightedSumOpInterface op, int64_t channels) {
  Requantization requantization =
      op.getRescaleAttr() ? getRequantization(op) : Requantization();
  Bytes table;
  for (int64_t channel = 0; channel < channels; ++channel) {
    auto [first, second] = requantization.getWords(channel);
    appendBytes<int32_t>(
        table, {getQuantization(op.getWeights().getType(), channel).zeroPoint,
                first, second});
  }
  return table;
}

Kernel loops::getWeightedSumKernel(WeightedSumOpInterface op) {
  ConvShape shape = op.getConvShape();
  bool quantized = isQuantized(op.getInput());
  Polynomial batch =
      countElements(op.getInput(), 0, isa<MatMulOp>(op) ? -1 : 1);
  ScratchLayout scratch(op);
  auto padded =
      scratch.add(getPaddedSizes(batch, shape.window, shape.inputChannels()),
                  getMemoryType(op.getInput()));
  auto sums =
      scratch.add({batch, shape.window.y.output(), shape.window.x.output(),
                   shape.groups, shape.groupOutputs},
                  getSumType(op));
  Kernel kernel{.inputs = op->getOperands(),
                .scratchBytes = scratch.getBytes(),
                .emit = WeightedSumEmitter{op, shape, batch, padded, sums}};
  if (quantized)
    kernel.pack = [=] {
      return oneTable(getChannelTable(op, shape.outputChannels()));
    };
  return kernel;
}

Kernel loops::getBatchMatMulKernel(BatchMatMulOp op) {
  ScratchLayout scratch(op);
  auto sums = scratch.add(getSizes(op), getSumType(op));

  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Access total = whole(sums.view(b, buffers));
    Access lhs = broadcast(viewAs(b, buffers.inputs[0], op.getLhs()),
                           getDims(total.array));
    Access rhs = broadcast(viewAs(b, buffers.inputs[1], op.getRhs()),
                           getDims(total.array));
    lhs.subscripts.back() = rhs.subscripts[rhs.subscripts.size() - 2] =
        b.getAffineDimExpr(sums.sizes.size());
    fillWithZero(b, total.array);
    generic(b, {lhs, rhs}, total, [&](ValueRange v) {
      Value factor = toFactor(b, v[0], op.getLhs());
      return multiplyAdd(b, v[2], factor, toFactor(b, v[1], op.getRhs()));
    });
    generic(b, total, whole(viewAs(b, buffers.output, op.getOutput())),
            [&](ValueRange v) { return finishSum(b, op, v[0]); });
  };
  return {.inputs = op->getOperands(),
          .scratchBytes = scratch.getBytes(),
          .emit = emit};
}
