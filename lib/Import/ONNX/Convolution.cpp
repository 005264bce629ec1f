//===- Convolution.cpp - Convolutions, plain and transposed ---------------===//

#include "../Taps.h"
#include "Codes.h"
#include "Windows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

/// Builds a convolution of the dialect from its image, weights and window.
using BuildFn = function_ref<Value(Value, Value, const Placement &)>;

/// The convolution of the node's first input. Its padding holds `zero`, which
/// is null for floats.
static Results convolve(Node &node, Value weights, Value zero, BuildFn build) {
  Value image = toImage(node, node[0]);
  Value filters = toImage(node, weights);
  if (node.hasFailed())
    return {};
  // The dialect takes the number of groups from the shapes.
  int64_t groups = node.getInt("group", 1);
  int64_t channels = node.getDims(image).back();
  int64_t groupInputs = node.getDims(filters).back();
  if (groups < 1 || groups > maxElements ||
      (ShapedType::isStaticShape({channels, groupInputs}) &&
       groups * groupInputs != channels))
    return node.emitError() << "weights " << formatDims(node.getDims(weights))
                            << " in " << groups << " groups do not fit input "
                            << formatDims(node.getDims(node[0]));
  FailureOr<Placement> window =
      Placement::read(node, image, Dims(node.getDims(weights).drop_front(2)));
  if (failed(window))
    return {};
  Taps depth =
      Taps::slide(node, window->takeAxes(node, image, window->taps.size() - 2));
  if (node.hasFailed())
    return {};
  return {fromImage(
      node, depth.convolve(node, image, filters, zero, [&](Value x, Value w) {
        return build(x, w, *window);
      }))};
}

template <typename OpT, typename... Operands>
static Value create(Node &node, const Placement &window, Type result,
                    Operands... operands) {
  auto finish = [&](auto... rounding) {
    return node.create<OpT>(
        result, operands..., unlessAll(node, window.strides, 1),
        unlessAll(node, window.dilations, 1),
        unlessAll(node, window.padding, 0), window.same, rounding...);
  };
  if constexpr (std::is_same_v<OpT, Conv2DOp>)
    return finish(ArrayAttr(), getRescale(node, result));
  else
    return finish();
}

static Results importConv(Node &node) {
  return convolve(node, node[1], {},
                  [&](Value x, Value w, const Placement &window) {
                    return create<Conv2DOp>(node, window, node.b.getF32Type(),
                                            x, w, node[2]);
                  });
}

static Results importConvInteger(Node &node) {
  Value imageZero = readZeroPoint(node, 2, node.getElement(0));
  Value weightZero = readZeroPoint(node, 3, node.getElement(1));
  return convolve(
      node, node[1], imageZero, [&](Value x, Value w, const Placement &window) {
        return create<IntegerConv2DOp>(node, window, node.b.getI32Type(), x, w,
                                       imageZero, weightZero);
      });
}

static Results importQLinearConv(Node &node) {
  Parameters x = Parameters::read(node, 1, node.getElement(0));
  Parameters w = Parameters::read(node, 4, node.getElement(3));
  Parameters y = Parameters::read(node, 6, node.getElement(7));
  for (Value scale : {x.scale, y.scale})
    (void)verifyOneElement(scale, "an image's scale",
                           [&] { return node.emitError(); });
  return convolve(
      node, node[3], x.zeroPoint,
      [&](Value image, Value weights, const Placement &window) {
        if (!x.getType() || !w.getType(0) || !y.getType()) {
          Value sums =
              create<IntegerConv2DOp>(node, window, node.b.getI32Type(), image,
                                      weights, x.zeroPoint, w.zeroPoint);
          return requantize(node, sums, node[8], Formula(x.scale) * w.scale, y);
        }
        image = node.reinterpret(image, x.getType());
        weights = node.reinterpret(weights, w.getType(0));
        return node.reinterpret(create<Conv2DOp>(node, window, y.getType(),
                                                 image, weights, node[8]),
                                y.getStorage());
      });
}

//===----------------------------------------------------------------------===//
// ConvTranspose
//===----------------------------------------------------------------------===//

/// Lays `weights` out by `move`, beneath their cast if they have one, where
/// they stay a constant of bytes. Scales along axis 1 serve each of the
/// `groups`.
static Value moveWeights(Node &node, Value weights, int64_t groups,
                         function_ref<Value(Value)> move) {
  auto cast = weights.getDefiningOp<DequantizeOp>();
  std::optional<int64_t> axis =
      cast ? getQuantizedAxis(cast.getInput().getType()) : 0;
  if (axis.value_or(1) != 1)
    return move(weights);
  Type type = getElementTypeOrSelf(cast.getInput());
  Value moved = move(node.reinterpret(cast.getInput(), getStorageType(type)));
  if (axis) {
    SmallVector<Quantization> channels;
    for (int64_t group = 0; group < groups; ++group)
      channels.append(getChannelQuantizations(type));
    type = getQuantizedType(node.b.getContext(), channels, 0);
  }
  return node.create<DequantizeOp>(node.b.getF32Type(),
                                   node.reinterpret(moved, type));
}

/// Puts `dilation - 1` zeros after each tap along an axis.
static Value dilate(Node &node, Value weights, int64_t axis, int64_t dilation) {
  if (dilation == 1)
    return weights;
  Value apart =
      node.pad(node.expandDims(weights, axis + 1), axis + 1, 0, dilation - 1);
  return node.regroup(apart, axis, 2, -1);
}

/// The result's size along each axis. Sets the padding before each, which is
/// what the result leaves out.
static Dims placeResult(Node &node, Placement &window,
                        ArrayRef<int64_t> input) {
  Dims extra = readSpatial(node, "output_padding", 1, 0);
  Dims sizes = node.getInts("output_shape");
  // It may have the batch and the channels too.
  if (sizes.size() == extra.size() + 2)
    sizes.erase(sizes.begin(), sizes.begin() + 2);
  bool isGiven = !sizes.empty();
  if (isGiven &&
      (sizes.size() != extra.size() || *llvm::min_element(sizes) < 1))
    node.emitError() << "expected a positive output_shape for each axis";
  if (node.hasFailed())
    return {};
  if (extra.size() == 1) {
    extra.insert(extra.begin(), 0);
    sizes.insert(sizes.begin(), 1);
  }
  sizes.resize(extra.size());
  bool isUpper = node.getString("auto_pad", "") == "SAME_UPPER";
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    int64_t stride = window.strides[axis];
    int64_t whole =
        (input[axis] - 1) * stride + extra[axis] + window.getReach(axis);
    int64_t &before = window.padding[2 * axis];
    int64_t spare = before + window.padding[2 * axis + 1];
    if (isGiven || window.same) {
      spare =
          std::max<int64_t>(0, whole - (isGiven ? size : input[axis] * stride));
      before = isUpper ? spare / 2 : spare - spare / 2;
    }
    if (!isGiven)
      size = whole - spare;
    if (size < 1 || size > maxElements)
      node.emitError() << "the result would have a size of " << size;
  }
  return sizes;
}

static Results importConvTranspose(Node &node) {
  Value image = toImage(node, node[0]);
  int64_t rank = node.getRank(node[0]);
  Dims dims = node.getStaticDims(node[1], rank, "weights");
  int64_t groups = node.getInt("group", 1);
  if (node.hasFailed())
    return {};
  ArrayRef<int64_t> input = node.getDims(image).drop_front();
  if (ShapedType::isDynamicShape(input))
    node.emitUnknown("an image of open size", image, Need::Shape);
  if (groups < 1 || dims[0] % groups != 0 || dims[0] != input.back() ||
      llvm::is_contained(dims, 0))
    return node.emitError()
           << "weights " << formatDims(dims) << " in " << groups
           << " groups do not fit input " << formatDims(node.getDims(node[0]));
  FailureOr<Placement> window =
      Placement::readAttributes(node, Dims(ArrayRef(dims).drop_front(2)));
  if (failed(window))
    return {};
  Dims sizes = placeResult(node, *window, input);
  if (node.hasFailed())
    return {};
  size_t leading = sizes.size() - 2;
  Taps depth = Taps::scatter(node, window->takeAxes(node, image, leading),
                             ArrayRef(sizes).take_front(leading));

  Value filters = moveWeights(node, node[1], groups, [&](Value weights) {
    Dims order = getAxesFrom(0, rank + 1);
    std::swap(order[1], order[2]);
    weights = node.transpose(node.regroup(weights, 0, 1, {groups, -1}), order);
    return toImage(node, node.regroup(weights, 0, 2, -1));
  });
  return {fromImage(
      node, depth.convolve(node, image, filters, {}, [&](Value x, Value w) {
        Values shape{node.getSize(x, 0)};
        for (int64_t axis : {0, 1}) {
          w = dilate(node, w, 1 + axis, window->dilations[axis]);
          shape.push_back(
              node.index(window->padding[2 * axis] + sizes[leading + axis]));
        }
        shape.push_back(node.index(dims[1] * groups));
        Value list = node.create<PackOp>(node.b.getI64Type(), shape, 0);
        Value result = node.apply<TransposeConv2DOp>(
            x, w, list, node[2], unlessAll(node, window->strides, 1),
            /*same_padding=*/false, ArrayAttr(), RescaleAttr());
        for (int64_t axis : {0, 1})
          if (int64_t before = window->padding[2 * axis])
            result =
                node.slice(result, 1 + axis, before, sizes[leading + axis]);
        return result;
      }))};
}

ArrayRef<Operator> qgraph::onnx::getConvolutionOperators() {
  static const Operator operators[] = {
      {"Conv", "ffF", importConv},
      {"ConvInteger", "qqQQ", importConvInteger},
      {"ConvTranspose", "ffF", importConvTranspose},
      {"QLinearConv", "qfqqfqfqI", importQLinearConv},
  };
  return operators;
}
