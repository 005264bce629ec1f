//===- Pooling.cpp - Pools over windows -----------------------------------===//

#include "../Positions.h"
#include "../Taps.h"
#include "Windows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

/// The padding that gives `ceil_mode` its last window, unless that would start
/// past the image.
static Dims getCeilPadding(Node &node, const Placement &window) {
  Dims extra(window.padding.size(), 0);
  if (node.getFlag("ceil_mode") &&
      !node.getString("auto_pad", "").starts_with("SAME"))
    for (size_t axis : llvm::seq(window.taps.size()))
      extra[2 * axis + 1] = std::max<int64_t>(
          0, std::min(window.strides[axis],
                      window.getReach(axis) - window.padding[2 * axis + 1]) -
                 1);
  return extra;
}

/// Whether the dialect's pools have such a window.
static bool isPlain(const Placement &window) {
  return window.dilations == Dims{1, 1};
}

/// The axes of any window.
static SmallVector<WindowAxis> getAxes(Node &node, Placement window,
                                       Value image) {
  if (window.same &&
      llvm::any_of(window.dilations, [](int64_t step) { return step != 1; }))
    node.emitError() << "auto_pad with dilations is unsupported";
  if (failed(window.resolve(node, image)))
    return {};
  for (auto [cells, more] :
       llvm::zip_equal(window.padding, getCeilPadding(node, window)))
    cells += more;
  return window.takeAxes(node, image, window.taps.size());
}

/// `[batch, windows, taps, channels]` to `[batch, windows, channels]`.
static Value reduceTaps(Node &node, Reduction kind, Value cells) {
  return reduce(node, kind, cells, 2, /*keepDims=*/false);
}

/// Where in the whole input the first largest of each window's `cells` lies.
static Value locateLargest(Node &node, Taps taps, Value cells) {
  int64_t area = llvm::product_of(taps.inputs);
  // The first axis is then the one that varies fastest.
  if (node.getFlag("storage_order"))
    for (int32_t &cell : taps.cells) {
      int64_t turned = 0;
      for (int64_t size : llvm::reverse(taps.inputs))
        turned = turned * size + std::exchange(cell, cell / size) % size;
      cell = static_cast<int32_t>(turned);
    }
  Formula tap =
      node.create<ArgReduceOp>(node.b.getI64Type(), Reduction::Max, cells, 2);
  auto count = [&](int64_t axis, int64_t place) -> Formula {
    return node.alongAxis(node.countTo(node.getSize(cells, axis)), place, 3);
  };
  Value entry = node.evaluate(count(1, 1) * node.index(taps.perWindow) + tap);
  Value table = node.regroup(taps.getTable(node, 0), 0, 2, -1);
  Formula plane = count(0, 0) * node.getSize(cells, 3) + count(3, 2);
  return node.evaluate(plane * node.index(area) + node.gather(table, entry, 0));
}

static Results gatherLargest(Node &node, Value image, const Placement &window) {
  Taps taps = Taps::slide(node, getAxes(node, window, image));
  // Reading a cell again changes nothing, and needs no padding.
  for (int64_t each = 0; !node.hasFailed() && each < taps.countWindows();
       ++each) {
    MutableArrayRef<int32_t> cells = taps.getWindow(each);
    auto *inside = llvm::find_if(
        cells, [](int32_t cell) { return cell != Taps::outside; });
    if (inside == cells.end())
      return node.emitError()
             << "a window of nothing but padding is unsupported";
    llvm::replace(cells, Taps::outside, int32_t{*inside});
  }
  if (node.hasFailed())
    return {};
  Value cells = taps.gather(node, image, {});
  Value largest = reduceTaps(node, Reduction::Max, cells);
  if (node.getElement(0).isF32())
    largest = node.evaluate(max(largest, std::numeric_limits<float>::lowest()));
  Results results{largest};
  if (node.hasOutput(1))
    results.push_back(locateLargest(node, taps, cells));
  for (Value &result : results)
    result = fromImage(node, taps.unfold(node, result));
  return results;
}

/// The padding in `counted` counts towards the divisor.
static Value gatherAverage(Node &node, Value image, const Placement &window,
                           ArrayRef<int64_t> counted) {
  SmallVector<WindowAxis> axes = getAxes(node, window, image);
  Taps taps = Taps::slide(node, axes);
  for (auto [index, axis] : llvm::enumerate(axes)) {
    axis.input += counted[2 * index] + counted[2 * index + 1];
    axis.before -= counted[2 * index];
    axis.after -= counted[2 * index + 1];
  }
  Taps wider = Taps::slide(node, axes);
  if (node.hasFailed())
    return image;
  auto counts = llvm::map_to_vector(
      llvm::seq(wider.countWindows()), [&](int64_t each) -> int64_t {
        return wider.perWindow -
               llvm::count(wider.getWindow(each), Taps::outside);
      });
  Formula sums = reduceTaps(node, Reduction::Sum, taps.gather(node, image, {}));
  Formula divisors = node.expandDims(node.indices(counts), 1);
  return taps.unfold(node, node.evaluate(sums / f32(max(divisors, 1))));
}

static Results importLpPool(Node &node) {
  Value image = toImage(node, node[0]);
  FailureOr<Placement> window = Placement::read(node, image, {});
  if (failed(window))
    return {};
  Taps taps = Taps::slide(node, getAxes(node, *window, image));
  if (node.hasFailed())
    return {};
  Formula norms = getNorm(node, image, [&](Value terms) {
    return reduceTaps(node, Reduction::Sum, taps.gather(node, terms, {}));
  });
  return {fromImage(node, taps.unfold(node, node.evaluate(norms)))};
}

static Results importMaxUnpool(Node &node) {
  int64_t rank = node.getRank(node[0]);
  Dims dims =
      node.getStaticDims(node[0], std::max<int64_t>(rank, 3), "an input");
  FailureOr<Placement> window = Placement::readAttributes(node, {});
  if (failed(window))
    return {};
  size_t axis = rank == 3 ? 1 : 0;
  for (int64_t &size : llvm::drop_begin(dims, 2)) {
    size = (size - 1) * window->strides[axis] + window->taps[axis] -
           window->padding[2 * axis] - window->padding[2 * axis + 1];
    ++axis;
  }
  // ONNX and ONNX Runtime disagree on what the indices then count.
  if (node[2] && node.getConstantList(2, "sizes") != dims)
    return node.emitError() << "an output_shape other than " << formatDims(dims)
                            << " is unsupported";
  Value zeros = node.apply<BroadcastOp>(createFloat(node.b, node.b.getLoc(), 0),
                                        node.indices(dims));
  Positions positions{zeros, node.regroup(zeros, 0, rank, -1), node[1]};
  return {positions.scatter(node, node[0])};
}

static DenseI64ArrayAttr addPadding(Node &node, Dims padding,
                                    ArrayRef<int64_t> extra) {
  for (auto [cells, more] : llvm::zip_equal(padding, extra))
    cells += more;
  return unlessAll(node, padding, 0);
}

static Results importMaxPool(Node &node) {
  node.ignore({"storage_order"}); // It is about the second output.
  Type element = node.getElement(0);
  Value image = toImage(node, node[0]);
  FailureOr<Placement> window = Placement::read(node, image, {});
  if (failed(window))
    return {};
  if (!isPlain(*window) || node.hasOutput(1) || element.isF64())
    return gatherLargest(node, image, *window);
  if (element.isInteger(8))
    image =
        node.reinterpret(image, getQuantizedType(node.b.getContext(),
                                                 getByteQuantization(element)));
  Value pooled = node.apply<MaxPoolOp>(
      image, window->taps, unlessAll(node, window->strides, 1),
      addPadding(node, window->padding, getCeilPadding(node, *window)),
      window->same,
      // ONNX Runtime starts from the least finite float.
      element.isF32()
          ? node.b.getF64ArrayAttr({std::numeric_limits<float>::lowest(),
                                    std::numeric_limits<float>::infinity()})
          : ArrayAttr());
  return Values{fromImage(
      node, element.isInteger(8) ? node.reinterpret(pooled, element) : pooled)};
}

Value qgraph::onnx::buildAveragePool(Node &node, Value input,
                                     bool countsOverhang) {
  Value image = toImage(node, input);
  FailureOr<Placement> window = Placement::read(node, image, {});
  bool countsPadding = node.getFlag("count_include_pad");
  if (failed(window) || (countsPadding && failed(window->resolve(node, image))))
    return input;
  Dims extra = getCeilPadding(node, *window);
  Dims counted(extra.size(), 0);
  for (auto [cells, own, more] :
       llvm::zip_equal(counted, window->padding, extra))
    cells =
        countsPadding ? own + (countsOverhang ? std::exchange(more, 0) : 0) : 0;
  // ONNX and ONNX Runtime disagree on whether the overhang then counts.
  if (countsPadding && unlessAll(node, window->dilations, 1) &&
      unlessAll(node, extra, 0))
    node.emitError()
        << "count_include_pad with both dilations and ceil_mode is unsupported";
  if (!isPlain(*window))
    return fromImage(node, gatherAverage(node, image, *window, counted));
  // The pool's own padding takes no part in an average.
  if (unlessAll(node, counted, 0)) {
    Dims cells(8, 0);
    llvm::copy(counted, cells.begin() + 2);
    llvm::fill(window->padding, 0);
    Value list = node.indices(cells);
    image = node.apply<PadOp>(
        image, node.apply<ReshapeOp>(list, node.indices({4, 2})), Value());
  }
  return fromImage(node,
                   node.apply<AveragePoolOp>(
                       image, window->taps, unlessAll(node, window->strides, 1),
                       addPadding(node, window->padding, extra), window->same,
                       ArrayAttr(), /*truncate=*/false, RescaleAttr()));
}

ArrayRef<Operator> qgraph::onnx::getPoolOperators() {
  static const Operator operators[] = {
      {"AveragePool", "f",
       [](Node &n) -> Results { return Values{buildAveragePool(n, n[0])}; }},
      {"LpPool", "f", importLpPool},
      {"MaxPool", "x", importMaxPool},
      {"MaxUnpool", "fiI", importMaxUnpool},
  };
  return operators;
}
