//===- Depthwise.cpp - Depthwise convolutions -----------------------------===//

#include "Kernels/Bands.h"
#include "Packing.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// Goes down a band, one strip after another.
class DepthwiseEmitter {
public:
  DepthwiseEmitter(WeightedSumOpInterface op, const DepthwisePlan &plan,
                   KernelBuilder &b, const Band &band)
      : plan(plan), input(getStagedType(op, band)),
        epilogue(op, b.target, plan.floatScale, band.flipsOutput),
        layout(plan, epilogue), b(b), band(band) {}

  void emit();

private:
  struct Strip {
    /// Its first column of results, and the first of the input that it stages.
    Index pixel, input;
    Index channel;
  };

  void fillPadding();
  Address getRingRow(const Index &staged);
  Value getInputRow(const Strip &strip, const Index &row);
  void stageRow(const Strip &strip, const Index &staged, const Index &top);
  void stageFor(const Strip &strip, const Index &row);
  Values addTap(ValueRange sums, const Address &inputs, const Address &weights);
  void computeTile(function_ref<Address(Index)> getWindow, const Address &block,
                   const Address &output);
  void computeRow(const Strip &strip, const Index &row);

  const DepthwisePlan &plan;
  Quantization input;
  Epilogue epilogue;
  BlockLayout layout;
  KernelBuilder &b;
  const Band &band;
  const KernelBuffers &buffers = band.buffers;
  const LaneMicrokernel &microkernel = *plan.microkernel;
  const WindowAxis &y = plan.shape.window.y;
  const WindowAxis &x = plan.shape.window.x;
  int64_t channels = plan.shape.outputChannels();
  int64_t stagedChannels = plan.getStripDepth();
  int64_t depth = microkernel.traits.depth;
  /// The size of one channel of a staged pixel.
  int64_t laneBytes = microkernel.getStepBytes();
  int64_t storedBytes = input.bits / 8;
  /// The elements that a strip's columns have in a row of the input.
  int64_t stripSize = plan.getStripInputs() * plan.shape.groups;
  /// Code does not grow with a filter beyond this.
  bool unrollsColumns = x.taps <= 16;
  bool unrollsGroups = plan.getTapGroups() * x.taps <= 32;
};
} // namespace

/// As `KernelBuilder::reduce` from zero, but with no loop if `unrolls`.
static Values repeat(KernelBuilder &b, bool unrolls, int64_t count, Values sums,
                     function_ref<Values(Index, ValueRange)> body) {
  if (!unrolls)
    return b.reduce(0, count, sums, body);
  for (int64_t i = 0; i < count; ++i)
    sums = body(i, sums);
  return sums;
}

void DepthwiseEmitter::fillPadding() {
  Index top = band.first * y.stride - y.before;
  Index bottom = top + (band.count - 1) * y.stride + y.reach();
  auto fillRow = [&] {
    b.fill({buffers.scratch, plan.getPaddingRowOffset()}, stripSize,
           b.getIntegerType(input.bits), input.zeroPoint);
  };
  // Few bands reach above or below the image.
  if (y.isPadded())
    b.branch(b.isLess(b.min(top, Index(y.input) - bottom), 0), fillRow);
  b.loop(plan.getRingRows(), [&](const Index &slot) {
    Address row{buffers.scratch, slot * plan.getStagedRowBytes()};
    auto fillPixels = [&](int64_t first, int64_t count) {
      b.fill(row + first * stagedChannels * laneBytes,
             count * stagedChannels * depth, microkernel.getFactorType(b),
             microkernel.getZeroPoint(input));
    };
    fillPixels(0, x.before);
    fillPixels(x.before + plan.getStripInputs(), x.after);
  });
}

Address DepthwiseEmitter::getRingRow(const Index &staged) {
  return {buffers.scratch,
          b.remainder(staged, plan.getRingRows()) * plan.getStagedRowBytes()};
}

/// A row of the input, or the row of padding if there is no such row.
Value DepthwiseEmitter::getInputRow(const Strip &strip, const Index &row) {
  Value inside = b.isInside(row, y.input);
  Value real = b.view(band.locate(b, 0, row) +
                          strip.input * (plan.shape.groups * storedBytes),
                      stripSize * storedBytes);
  return arith::SelectOp::create(
      b, inside, real,
      b.view({buffers.scratch, plan.getPaddingRowOffset()},
             stripSize * storedBytes));
}

/// `top` is the input row of the group's first tap.
void DepthwiseEmitter::stageRow(const Strip &strip, const Index &staged,
                                const Index &top) {
  Values rows;
  // Taps past the filter have zero weights, so any row serves them.
  for (int64_t tap = 0; tap < depth; ++tap)
    rows.push_back(tap < y.taps + (plan.phases - 1) * y.stride
                       ? getInputRow(strip, top + tap * y.dilation)
                       : rows.back());
  int64_t copies = plan.shape.groupOutputs;
  Address to = getRingRow(staged) + x.before * stagedChannels * laneBytes;
  auto stageChunk = [&](const Index &first, const Index &place, int64_t size) {
    Values parts;
    for (Value row : rows) {
      Value part = b.load({row, first * storedBytes},
                          b.getIntegerType(input.bits), size);
      if (copies != 1)
        part = b.shuffle(part, part, size * copies,
                         [&](int64_t lane) { return lane / copies; });
      // Words interleave more cheaply once they are wide; bytes do not mind.
      parts.push_back(microkernel.toInputs(b, part, input.isSigned));
    }
    b.store(b.interleave(parts), to + place * (copies * laneBytes));
  };
  int64_t lanes = std::max(std::min<int64_t>(16, 2 * b.target.registerBytes()),
                           2 * b.target.lanes);
  int64_t width = getSpanWidth(lanes / copies + 1, lanes);
  // With all of their channels, the pixels are one run.
  int64_t runs = plan.stripChannels == 0 ? 1 : plan.getStripInputs();
  int64_t runSize = plan.stripChannels == 0 ? stripSize : stagedChannels;
  b.loop(runs, [&](const Index &run) {
    b.forEachChunk(runSize, width, [&](const Index &first, int64_t size) {
      stageChunk(run * channels + strip.channel + first, run * runSize + first,
                 size);
    });
  });
}

/// Stages what the band's `row`th row needs, and the one before did not.
void DepthwiseEmitter::stageFor(const Strip &strip, const Index &row) {
  Index top = band.first * y.stride - y.before;
  if (plan.isStagedByTap())
    return b.loop(plan.getTapGroups(), [&](const Index &group) {
      stageRow(strip, group,
               top + row * y.stride + group * (depth * y.dilation));
    });
  auto getFirstStaged = [&](const Index &outputRow) {
    return b.quotient(outputRow, plan.phases) * plan.getRingAdvance();
  };
  Index first = getFirstStaged(row);
  Index hasEarlier = b.min(row, 1);
  Index earlierEnd =
      getFirstStaged(row - hasEarlier) + hasEarlier * plan.getRingRows();
  b.loop(b.max(first, earlierEnd), first + plan.getRingRows(),
         [&](const Index &staged) {
           stageRow(strip, staged, top + staged * plan.getRowStep());
         });
}

/// `inputs` are those of the tile's first pixel and channel.
Values DepthwiseEmitter::addTap(ValueRange sums, const Address &inputs,
                                const Address &weights) {
  auto [pixels, vectors] = plan.tile;
  Values next(sums);
  for (int64_t v = 0; v < vectors; ++v) {
    Value factor = layout.loadWeights(b, weights, v);
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      int64_t lane = pixel * x.stride * stagedChannels + v * b.target.lanes;
      Value &sum = next[pixel * vectors + v];
      sum =
          microkernel.multiply(b, sum,
                               b.load(inputs + lane * laneBytes, b.getI8Type(),
                                      b.target.lanes * laneBytes),
                               factor);
    }
  }
  return next;
}

/// `getWindow` gives, for a group of taps, the first pixel's first input.
void DepthwiseEmitter::computeTile(function_ref<Address(Index)> getWindow,
                                   const Address &block,
                                   const Address &output) {
  auto addGroup = [&](const Index &group, ValueRange outer) {
    Address window = getWindow(group);
    return repeat(
        b, unrollsColumns, x.taps, outer,
        [&](const Index &tap, ValueRange sums) {
          return addTap(
              sums, window + tap * (x.dilation * stagedChannels * laneBytes),
              block + layout.weightsOffset +
                  (group * x.taps + tap) * layout.stepBytes);
        });
  };
  Values sums = repeat(
      b, unrollsGroups, plan.getTapGroups(),
      microkernel.start(b, plan.tile, layout.loadBiases(b, block)), addGroup);
  epilogue.storeTile(b, plan.tile, sums, layout.locateOperands(block), channels,
                     output, channels);
}

void DepthwiseEmitter::computeRow(const Strip &strip, const Index &row) {
  int64_t span = plan.tile.vectors * b.target.lanes;
  Index firstBlock =
      b.remainder(row, plan.phases) * llvm::divideCeilSigned(channels, span) +
      b.quotient(strip.channel, span);
  Address blocks{buffers.tables[0], firstBlock * layout.bytes};
  Index firstStaged = b.quotient(row, plan.phases) * plan.getRingAdvance();
  auto locateGroup = [&](const Index &group) {
    return getRingRow(firstStaged + group * plan.getGroupDistance());
  };
  SmallVector<Address> unrolled;
  for (int64_t group = 0; unrollsGroups && group < plan.getTapGroups(); ++group)
    unrolled.push_back(locateGroup(group));
  b.forEachSpan(
      plan.getStripWidth(), plan.tile.pixels,
      [&](const Index &, const Index &inStrip) {
        Index pixel = strip.pixel + inStrip;
        Index column = pixel * x.stride - strip.input;
        b.forEachSpan(
            stagedChannels, span,
            [&](const Index &block, const Index &channel) {
              computeTile(
                  [&](const Index &group) {
                    return (unrollsGroups ? unrolled[group.constant]
                                          : locateGroup(group)) +
                           (column * stagedChannels + channel) * laneBytes;
                  },
                  blocks + block * layout.bytes,
                  {buffers.output, (row * x.output() + pixel) * channels +
                                       strip.channel + channel});
            });
      });
}

// A strip at an edge stages more of the inside in place of its padding. So each
// stages as many columns, and the padding stays where it is.
void DepthwiseEmitter::emit() {
  fillPadding();
  b.forEachSpan(
      x.output(), plan.getStripWidth(), [&](const Index &, const Index &pixel) {
        Index firstInput = b.min(b.max(pixel * x.stride - x.before, 0),
                                 x.input - plan.getStripInputs());
        b.loop(channels / stagedChannels, [&](const Index &part) {
          Strip strip{pixel, firstInput, part * stagedChannels};
          b.loop(0, band.count, [&](const Index &row) {
            stageFor(strip, row);
            computeRow(strip, row);
          });
        });
      });
}

static FailureOr<DepthwisePlan> readPlan(DepthwisePlanAttr attr, Operation *op,
                                         const Target &target) {
  auto sum = dyn_cast<WeightedSumOpInterface>(op);
  if (!isWeightedSum(op) || !DepthwisePlan::takes(sum.getConvShape()))
    return emitPlanError(op)
           << "it is no depthwise convolution with constant weights";
  DepthwisePlan plan{
      sum.getConvShape(),
      findMicrokernel(target.getLaneMicrokernels(), attr.getMicrokernel(), op),
      {attr.getPixels(), attr.getVectors()},
      attr.getPhases(),
      attr.getStripPixels(),
      attr.getStripChannels(),
      attr.getFloatScale()};
  if (!plan.microkernel ||
      failed(verifyFloatScale(plan.floatScale, op, target)) ||
      failed(
          verifyPlanRange(op, "phases", plan.phases, 1, plan.getMaxPhases())) ||
      failed(verifyPlanRange(op, "strip_pixels", plan.stripPixels, 0,
                             plan.shape.window.x.output())) ||
      failed(verifyTile(op, *plan.microkernel, plan.tile, plan.getStripWidth(),
                        plan.shape.outputChannels())))
    return failure();
  if (plan.stripChannels != 0 && !plan.canSplitChannels(plan.stripChannels))
    return emitPlanError(op) << "strip_channels must be whole tiles, and "
                                "divide channels that have no multiplier";
  return plan;
}

static FailureOr<Tables> pack(WeightedSumOpInterface op,
                              const DepthwisePlan &plan) {
  WeightedSum sum(op);
  if (failed(sum.verifyValues(*plan.microkernel)))
    return failure();
  FailureOr<Epilogue> epilogue =
      sum.getEpilogue(plan.microkernel->target, plan.floatScale);
  if (failed(epilogue))
    return failure();
  return oneTable(packDepthwise(sum, plan, *epilogue));
}

FailureOr<Kernel> qexec::getPlannedKernel(DepthwisePlanAttr attr, Operation *op,
                                          const Target &target) {
  FailureOr<DepthwisePlan> plan = readPlan(attr, op, target);
  if (failed(plan))
    return failure();
  auto sum = cast<WeightedSumOpInterface>(op);
  auto emit = [=](KernelBuilder &b, const Band &band) {
    DepthwiseEmitter(sum, *plan, b, band).emit();
  };
  Kernel kernel = getKernelByBands(op, sum.getInput(), {emit, /*numTables=*/1});
  kernel.scratchBytes = plan->getScratchBytes(getStagedType(op).bits / 8);
  kernel.pack = [=] { return pack(sum, *plan); };
  offerFlips(*kernel.band, op, *plan->microkernel);
  return kernel;
}
