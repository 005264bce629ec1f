//===- Pooling.cpp - MaxPool and AveragePool ------------------------------===//

#include "Windows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

/// The padding that gives `ceil_mode` its last window, unless that would start
/// past the image.
static Dims getCeilPadding(Node &node, const Placement &window) {
  Dims extra(4, 0);
  if (node.getFlag("ceil_mode") &&
      !node.getString("auto_pad", "").starts_with("SAME"))
    for (size_t axis : {0, 1})
      extra[2 * axis + 1] = std::max<int64_t>(
          0, std::min(window.strides[axis],
                      window.taps[axis] - window.padding[2 * axis + 1]) -
                 1);
  return extra;
}

static FailureOr<Placement> readPool(Node &node, Value &image) {
  FailureOr<Placement> window = Placement::read(node, image, {});
  if (succeeded(window) && unlessAll(node, window->dilations, 1))
    return node.emitError() << "dilations are unsupported";
  return window;
}

static DenseI64ArrayAttr addPadding(Node &node, Dims padding,
                                    ArrayRef<int64_t> extra) {
  for (auto [cells, more] : llvm::zip_equal(padding, extra))
    cells += more;
  return unlessAll(node, padding, 0);
}

static Results importMaxPool(Node &node) {
  node.ignore({"storage_order"}); // It is about the indices, a second output.
  Type element = node.getElement(0);
  Value image = toImage(node, node[0]);
  FailureOr<Placement> window = readPool(node, image);
  if (failed(window))
    return {};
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
  FailureOr<Placement> window = readPool(node, image);
  bool countsPadding = node.getFlag("count_include_pad");
  if (failed(window) || (countsPadding && failed(window->resolve(node, image))))
    return input;
  Dims extra = getCeilPadding(node, *window);
  if (countsPadding && countsOverhang)
    for (auto [cells, more] : llvm::zip_equal(window->padding, extra))
      cells += std::exchange(more, 0);
  // The pool's own padding takes no part in an average.
  if (countsPadding && unlessAll(node, window->padding, 0)) {
    Dims cells(8, 0);
    llvm::copy(std::exchange(window->padding, Dims(4, 0)), cells.begin() + 2);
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
      {"MaxPool", "x", importMaxPool},
  };
  return operators;
}
