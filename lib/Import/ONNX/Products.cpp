//===- Products.cpp - Matrix products -------------------------------------===//
//
// Each comes in floats, as raw integer sums, and as sums that are requantized.
//
//===----------------------------------------------------------------------===//

#include "Codes.h"

#include <numbers>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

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

// Frames are short, so their transform is a product with a matrix.
static Results importSTFT(Node &node) {
  constexpr int64_t longest = 4096;
  if (node.getRank(node[0]) != 3 || node.getDims(node[0])[2] != 1)
    return node.emitError() << "all but real signals, of shape [batch, length, "
                               "1], are unsupported";
  Dims step = node.getConstantList(1, "steps");
  Dims length = node[2] && !node[3] ? node.getStaticDims(node[2], 1, "a window")
                                    : node.getConstantList(3, "lengths");
  if (step.size() != 1 || length.size() != 1 || step[0] < 1 || length[0] < 1 ||
      length[0] > longest)
    return node.emitError()
           << "all but frames of 1 to " << longest
           << " samples, a positive step apart, are unsupported";
  node.requireDims(node[2], length, "a window");
  int64_t bins = node.getFlag("onesided", true) ? length[0] / 2 + 1 : length[0];
  SmallVector<float> waves;
  for (int64_t sample : llvm::seq(length[0]))
    for (int64_t bin : llvm::seq(bins)) {
      double angle = -2 * std::numbers::pi *
                     static_cast<double>(sample * bin % length[0]) /
                     static_cast<double>(length[0]);
      waves.append({static_cast<float>(std::cos(angle)),
                    static_cast<float>(std::sin(angle))});
    }
  Value width = node.index(length[0]);
  Formula spare = Formula(node.getSize(node[0], 1)) - width;
  node.require(0.0 <= spare, "the signal is shorter than a frame");
  Formula frames = node.expandDims(
      node.countTo(node.evaluate(divideIntegers(spare, node[1]) + 1)), 1);
  Value places = node.evaluate(frames * node[1] + node.countTo(width));
  Value samples = node.gather(node.squeeze(node[0], 2), places, 1);
  if (node[2])
    samples = node.combine<MulOp>(samples, node[2]);
  Value basis = node.regroup(node.floats(waves), 0, 1, {length[0], -1});
  return {node.regroup(buildMatMul(node, samples, basis), 2, 1, {bins, 2})};
}

ArrayRef<Operator> qgraph::onnx::getProductOperators() {
  static const Operator operators[] = {
      {"Gemm", "nnN", importGemm},
      {"MatMul", "nn",
       [](Node &n) -> Results { return Values{buildMatMul(n, n[0], n[1])}; }},
      {"MatMulInteger", "qqQQ", importMatMulInteger, 1},
      {"QLinearMatMul", "qfqqfqfq", importQLinearMatMul},
      {"STFT", "fiFI", importSTFT},
      {"com.microsoft.DynamicQuantizeMatMul", "fqfQF", importDynamicMatMul, 1},
      {"com.microsoft.FusedMatMul", "nn", importFusedMatMul},
      {"com.microsoft.MatMulIntegerToFloat", "qqffQQF", importMatMulToFloat, 1},
      {"com.microsoft.QGemm", "qfqqfqIFQ", importQGemm},
  };
  return operators;
}
