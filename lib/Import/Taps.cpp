//===- Taps.cpp - Windows as gathers --------------------------------------===//

#include "Taps.h"

using namespace mlir;
using namespace mlir::qgraph;

constexpr int64_t maxTableEntries = 1 << 26;

/// Adds an innermost axis to `outer`. `locate` takes an output and a tap.
static Taps extend(NodeBuilder &node, Taps outer, const WindowAxis &axis,
                   int64_t outputs,
                   function_ref<int64_t(int64_t, int64_t)> locate) {
  if (outputs < 1)
    node.emitError() << "a window of " << axis.reach() << " does not fit in "
                     << axis.padded();
  else if (std::max<int64_t>(std::ssize(outer.cells), 1) >
           maxTableEntries / outputs / std::max<int64_t>(axis.taps, 1))
    node.emitError() << "more than " << maxTableEntries
                     << " taps in all such windows are unsupported";
  Taps all{outer.inputs, outer.outputs, outer.perWindow * axis.taps, {}};
  all.inputs.push_back(axis.input);
  all.outputs.push_back(node.hasFailed() ? 0 : outputs);
  for (int64_t window : llvm::seq(all.countWindows()))
    for (int32_t cell : outer.getWindow(window / outputs))
      for (int64_t tap : llvm::seq(axis.taps)) {
        int64_t at = locate(window % outputs, tap);
        all.cells.push_back(cell == Taps::outside || at < 0 || at >= axis.input
                                ? Taps::outside
                                : static_cast<int32_t>(cell * axis.input + at));
      }
  return all;
}

Taps Taps::slide(NodeBuilder &node, ArrayRef<WindowAxis> axes) {
  Taps taps;
  for (const WindowAxis &axis : axes)
    taps = extend(node, std::move(taps), axis,
                  axis.padded() < axis.reach() ? 0 : axis.output(),
                  [&](int64_t output, int64_t tap) {
                    return output * axis.stride - axis.before +
                           tap * axis.dilation;
                  });
  return taps;
}

Taps Taps::scatter(NodeBuilder &node, ArrayRef<WindowAxis> axes,
                   ArrayRef<int64_t> outputs) {
  Taps taps;
  for (auto [axis, count] : llvm::zip_equal(axes, outputs))
    taps = extend(node, std::move(taps), axis, count,
                  [&](int64_t output, int64_t tap) {
                    int64_t at = output + axis.before - tap * axis.dilation;
                    return at % axis.stride == 0 ? at / axis.stride : outside;
                  });
  return taps;
}

Value Taps::getTable(NodeBuilder &node, int32_t spare) const {
  std::vector<int32_t> entries = cells;
  std::ranges::replace(entries, outside, spare);
  return node.constant(DenseElementsAttr::get(
      RankedTensorType::get({countWindows(), perWindow}, node.b.getI32Type()),
      ArrayRef(entries)));
}

Value Taps::gather(NodeBuilder &node, Value tensor, Value filler) const {
  int64_t count = llvm::product_of(inputs);
  Value rows = node.regroup(tensor, 1, std::ssize(inputs), count);
  if (llvm::is_contained(cells, outside))
    rows = node.pad(rows, 1, 0, 1, filler);
  return node.gather(rows, getTable(node, static_cast<int32_t>(count)), 1);
}

Value Taps::unfold(NodeBuilder &node, Value tensor) const {
  return node.regroup(tensor, 1, 1, outputs);
}

Value Taps::convolve(NodeBuilder &node, Value image, Value weights,
                     Value filler,
                     function_ref<Value(Value, Value)> convolve) const {
  if (inputs.empty())
    return convolve(image, weights);
  int64_t rank = std::ssize(inputs) + 4;
  int64_t groupInputs = node.getStaticDims(weights, rank, "weights").back();
  if (node.hasFailed())
    return image;
  Value slices = node.regroup(gather(node, image, filler), 0, 2, -1);
  slices = node.regroup(slices, 4, 1, {-1, groupInputs});
  slices = node.regroup(node.transpose(slices, {0, 2, 3, 4, 1, 5}), 3, 3, -1);
  Value filters = node.regroup(weights, 1, std::ssize(inputs), perWindow);
  filters = node.regroup(node.transpose(filters, {0, 2, 3, 1, 4}), 3, 2, -1);
  Value result = convolve(slices, filters);
  return unfold(node, node.regroup(result, 0, 1, {-1, countWindows()}));
}

Formula qgraph::sumNearbySquares(NodeBuilder &node, Value tensor, int64_t axis,
                                 int64_t before, int64_t after) {
  constexpr int64_t widest = 255;
  if (before < 0 || after < 0 || before > widest - after - 1) {
    node.emitError() << "all but windows of 1 to " << widest
                     << " channels are unsupported";
    return tensor;
  }
  Formula size = node.getSize(tensor, axis);
  Value padded = node.pad(tensor, axis, before, after);
  Formula sum = 0.0;
  for (int64_t tap : llvm::seq_inclusive<int64_t>(0, before + after)) {
    Value begin = node.index(tap);
    Formula x = node.slice(padded, axis, begin, node.evaluate(size + begin));
    sum = sum + x * x;
  }
  return sum;
}
