//===- Products.cpp - Convolutions and matrix products --------------------===//
//
// Each comes in floats, as raw integer sums, and as sums that are requantized.
//
//===----------------------------------------------------------------------===//

#include "Codes.h"
#include "Windows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static RescaleAttr getRescale(Node &node, Type result) {
  return result.isF32() ? RescaleAttr()
                        : node.b.getAttr<RescaleAttr>(RescaleMethod::Float,
                                                      RatioPrecision::F32);
}

/// What the integer ops of ONNX Runtime do with their `sums`. `bias` may be
/// null.
static Value requantize(Node &node, Value sums, Value bias,
                        const Formula &scale, const Parameters &result) {
  Value ratio = node.evaluate(scale / result.scale);
  Value steps = node.evaluate(f32(bias ? Formula(sums) + bias : sums) * ratio);
  return quantize(node, steps,
                  {createFloat(node.b, node.b.getLoc(), 1), result.zeroPoint});
}

//===----------------------------------------------------------------------===//
// Convolutions
//===----------------------------------------------------------------------===//

namespace {
/// A node's image and weights in the dialect's layout.
struct Convolution {
  static FailureOr<Convolution> read(Node &node, Value weights);

  template <typename OpT, typename... Operands>
  Value build(Node &node, Type result, Operands... operands) const;

  Value image, weights;
  Placement window;
};
} // namespace

FailureOr<Convolution> Convolution::read(Node &node, Value weights) {
  Value image = toImage(node, node[0]);
  Value filters = toImage(node, weights);
  if (node.hasFailed())
    return failure();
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
    return failure();
  return Convolution{image, filters, *window};
}

template <typename OpT, typename... Operands>
Value Convolution::build(Node &node, Type result, Operands... operands) const {
  auto create = [&](auto... rounding) {
    return node.create<OpT>(
        result, operands..., unlessAll(node, window.strides, 1),
        unlessAll(node, window.dilations, 1),
        unlessAll(node, window.padding, 0), window.same, rounding...);
  };
  if constexpr (std::is_same_v<OpT, Conv2DOp>)
    return create(ArrayAttr(), getRescale(node, result));
  else
    return create();
}

static Results importConv(Node &node) {
  FailureOr<Convolution> conv = Convolution::read(node, node[1]);
  if (failed(conv))
    return {};
  return Values{fromImage(node, conv->build<Conv2DOp>(node, node.b.getF32Type(),
                                                      conv->image,
                                                      conv->weights, node[2]))};
}

static Results importConvInteger(Node &node) {
  FailureOr<Convolution> conv = Convolution::read(node, node[1]);
  if (failed(conv))
    return {};
  Value imageZero = readZeroPoint(node, 2, node.getElement(0));
  Value weightZero = readZeroPoint(node, 3, node.getElement(1));
  return Values{fromImage(node, conv->build<IntegerConv2DOp>(
                                    node, node.b.getI32Type(), conv->image,
                                    conv->weights, imageZero, weightZero))};
}

static Results importQLinearConv(Node &node) {
  FailureOr<Convolution> conv = Convolution::read(node, node[3]);
  if (failed(conv))
    return {};
  Parameters x = Parameters::read(node, 1, node.getElement(0));
  Parameters w = Parameters::read(node, 4, node.getElement(3));
  Parameters y = Parameters::read(node, 6, node.getElement(7));
  for (Value scale : {x.scale, y.scale})
    (void)verifyOneElement(scale, "an image's scale",
                           [&] { return node.emitError(); });
  if (x.getType() && w.getType(0) && y.getType()) {
    Value image = node.reinterpret(conv->image, x.getType());
    Value result = conv->build<Conv2DOp>(
        node, y.getType(), image, node.reinterpret(conv->weights, w.getType(0)),
        node[8]);
    return Values{fromImage(node, node.reinterpret(result, y.getStorage()))};
  }
  Value sums =
      conv->build<IntegerConv2DOp>(node, node.b.getI32Type(), conv->image,
                                   conv->weights, x.zeroPoint, w.zeroPoint);
  return Values{fromImage(
      node, requantize(node, sums, node[8], Formula(x.scale) * w.scale, y))};
}

//===----------------------------------------------------------------------===//
// Matrix products
//===----------------------------------------------------------------------===//

/// NumPy's rule: a vector is one row on the left and one column on the right,
/// and that axis leaves the result.
static Results multiplyAsMatrices(Node &node, Value lhs, Value rhs,
                                  function_ref<Value(Value, Value)> multiply) {
  Dims added;
  if (node.getRank(lhs) == 1) {
    lhs = node.expandDims(lhs, 0);
    added.push_back(-2);
  }
  if (node.getRank(rhs) == 1) {
    rhs = node.expandDims(rhs, 1);
    added.push_back(-1);
  }
  Value product = multiply(lhs, rhs);
  return Values{added.empty() ? product : node.squeeze(product, added)};
}

/// A `bias` needs a matrix on the right.
static Value multiply(Node &node, Type result, Value lhs, Value rhs,
                      Value bias = {}) {
  if (node.getRank(rhs) != 2)
    return node.create<BatchMatMulOp>(result, lhs, rhs, ArrayAttr(),
                                      getRescale(node, result));
  return node.create<MatMulOp>(result, lhs, rhs, bias,
                               /*transposeWeights=*/false, ArrayAttr(),
                               getRescale(node, result));
}

/// A vector of the left factor's parameters has one for each row.
static Value alongRows(Node &node, Value parameter) {
  return node.getRank(parameter) == 1 ? node.expandDims(parameter, 1)
                                      : parameter;
}

static Value multiplyIntegers(Node &node, Value lhs, Value rhs, Value lhsZero,
                              Value rhsZero) {
  return node.create<IntegerMatMulOp>(node.b.getI32Type(), lhs, rhs,
                                      alongRows(node, lhsZero), rhsZero);
}

Value qgraph::onnx::buildMatMul(Node &node, Value lhs, Value rhs) {
  return multiplyAsMatrices(node, lhs, rhs,
                            [&](Value left, Value right) {
                              return multiply(node, node.b.getF32Type(), left,
                                              right);
                            })
      .front();
}

static Value times(Node &node, Value tensor, float factor) {
  return factor == 1
             ? tensor
             : node.combine<MulOp>(
                   tensor, createFloat(node.b, node.b.getLoc(), factor));
}

static Results importFusedMatMul(Node &node) {
  auto readFactor = [&](size_t input, StringRef transposes, StringRef rotates) {
    Dims order = getAxesFrom(0, node.getRank(node[input]));
    // The first axis becomes that of the rows.
    if (node.getFlag(rotates) && order.size() > 2)
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    if (node.getFlag(transposes) && order.size() > 1)
      std::swap(order.back(), order.end()[-2]);
    return node.transpose(node[input], order);
  };
  Value lhs = readFactor(0, "transA", "transBatchA");
  Value product =
      buildMatMul(node, lhs, readFactor(1, "transB", "transBatchB"));
  return Values{times(node, product, node.getFloat("alpha", 1))};
}

// These are the steps of a plain export, so both forms reach one kernel.
Value qgraph::onnx::multiplyToFloats(Node &node, Value lhs,
                                     const Parameters &left, Value rhs,
                                     const Parameters &right, Value bias) {
  Value real =
      multiplyAsMatrices(node, lhs, rhs, [&](Value rows, Value columns) {
        Value sums = multiplyIntegers(node, rows, columns, left.zeroPoint,
                                      right.zeroPoint);
        Value scale =
            node.combine<MulOp>(alongRows(node, left.scale), right.scale);
        return node.combine<MulOp>(node.evaluate(f32(sums)), scale);
      }).front();
  return bias ? node.combine<AddOp>(real, bias) : real;
}

static Results importDynamicMatMul(Node &node) {
  Values cast = quantizeDynamically(node, node[0]);
  return Values{multiplyToFloats(node, cast[0], {cast[1], cast[2]}, node[1],
                                 Parameters::read(node, 2, node.getElement(1)),
                                 node[4])};
}

static Results importMatMulToFloat(Node &node) {
  Parameters left{node[2], readZeroPoint(node, 4, node.getElement(0))};
  Parameters right{node[3], readZeroPoint(node, 5, node.getElement(1))};
  return Values{multiplyToFloats(node, node[0], left, node[1], right, node[6])};
}

static Results importMatMulInteger(Node &node) {
  Value lhsZero = readZeroPoint(node, 2, node.getElement(0));
  Value rhsZero = readZeroPoint(node, 3, node.getElement(1));
  return multiplyAsMatrices(node, node[0], node[1], [&](Value lhs, Value rhs) {
    return multiplyIntegers(node, lhs, rhs, lhsZero, rhsZero);
  });
}

/// QLinearMatMul and QGemm, whose first six inputs are alike. Without `y` the
/// result is floats, which count steps of `unit` if that is given.
static Value multiplyCodes(Node &node, Value lhs, Value rhs, Value bias,
                           float alpha, std::optional<Parameters> y,
                           Value unit = {}) {
  Parameters a = Parameters::read(node, 1, node.getElement(0));
  Parameters b = Parameters::read(node, 4, node.getElement(3));
  Type weights = node.getRank(rhs) == 2 ? b.getType(1) : b.getType();
  bool biasFits = !bias || node.getDims(bias) == node.getDims(rhs).take_back();
  if (y && y->getType() && a.getType() && weights && biasFits && alpha == 1) {
    lhs = node.reinterpret(lhs, a.getType());
    return node.reinterpret(
        multiply(node, y->getType(), lhs, node.reinterpret(rhs, weights), bias),
        y->getStorage());
  }
  Value sums = multiplyIntegers(node, lhs, rhs, a.zeroPoint, b.zeroPoint);
  Formula scale = Formula(alongRows(node, a.scale)) * alpha * b.scale;
  if (y)
    return requantize(node, sums, bias, scale, *y);
  return node.evaluate(f32(bias ? Formula(sums) + bias : sums) *
                       node.evaluate(unit ? scale / unit : scale));
}

static Results importQLinearMatMul(Node &node) {
  return multiplyAsMatrices(node, node[0], node[3], [&](Value lhs, Value rhs) {
    return multiplyCodes(node, lhs, rhs, /*bias=*/{}, /*alpha=*/1,
                         Parameters::read(node, 6, node.getElement(7)));
  });
}

static Value readGemmFactor(Node &node, size_t input, StringRef transposeFlag) {
  if (node.getRank(node[input]) != 2)
    node.emitError() << "input " << input
                     << ": all but matrices are unsupported, found shape "
                     << formatDims(node.getDims(node[input]));
  return node.getFlag(transposeFlag) ? node.transpose(node[input], {1, 0})
                                     : node[input];
}

static Results importGemm(Node &node) {
  Value lhs = readGemmFactor(node, 0, "transA");
  Value product = multiply(node, node.b.getF32Type(), lhs,
                           readGemmFactor(node, 1, "transB"));
  product = times(node, product, node.getFloat("alpha", 1));
  float beta = node.getFloat("beta", 1);
  return Values{node[2] && beta != 0
                    ? node.combine<AddOp>(product, times(node, node[2], beta))
                    : product};
}

static Results importQGemm(Node &node) {
  Value lhs = readGemmFactor(node, 0, "transA");
  Value rhs = readGemmFactor(node, 3, "transB");
  std::optional<Parameters> y;
  // The zero point alone decides whether the result is quantized.
  if (node[8])
    y = {node[7] ? node[7] : createFloat(node.b, node.b.getLoc(), 1), node[8]};
  return Values{multiplyCodes(node, lhs, rhs, node[6],
                              node.getFloat("alpha", 1), y, node[7])};
}

ArrayRef<Operator> qgraph::onnx::getProductOperators() {
  static const Operator operators[] = {
      {"Conv", "ffF", importConv},
      {"ConvInteger", "qqQQ", importConvInteger},
      {"Gemm", "nnN", importGemm},
      {"MatMul", "nn",
       [](Node &n) -> Results { return Values{buildMatMul(n, n[0], n[1])}; }},
      {"MatMulInteger", "qqQQ", importMatMulInteger, 1},
      {"QLinearConv", "qfqqfqfqI", importQLinearConv},
      {"QLinearMatMul", "qfqqfqfq", importQLinearMatMul},
      {"com.microsoft.DynamicQuantizeMatMul", "fqfQF", importDynamicMatMul, 1},
      {"com.microsoft.FusedMatMul", "nn", importFusedMatMul},
      {"com.microsoft.MatMulIntegerToFloat", "qqffQQF", importMatMulToFloat, 1},
      {"com.microsoft.QGemm", "qfqqfqIFQ", importQGemm},
  };
  return operators;
}
