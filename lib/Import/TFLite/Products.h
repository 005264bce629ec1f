//===- Products.h - Sums of products, in each form --------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_PRODUCTS_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_PRODUCTS_H

#include "Node.h"

namespace mlir::qgraph::tflite {

/// What tells one convolution or matmul from another.
struct Products {
  Value input, weights;
  /// Null if there is none.
  Value bias;
  /// None at all if the kernel does not even keep floats finite.
  std::optional<Activation> activation;
  /// The width of int16 sums; FLOAT32 leaves it to the bias.
  TensorType biasType = TensorType::FLOAT32;
  RatioPrecision precision = RatioPrecision::F64;
  RescaleMethod method = RescaleMethod::TwoStep;
  /// With float inputs and int8 weights: the input's axes that share a scale
  /// found at run time, and whether it comes with a zero point.
  Dims scaledAxes;
  bool isAsymmetric = true;
  /// Whether the sums are then multiplied by the two scales in turn, not by
  /// their product.
  bool scalesInTurn = false;
};

/// Builds the op itself, on the given input, for a result of `element`.
using MultiplyFn = function_ref<Value(Type element, Value input, Value bias,
                                      ArrayAttr clamp, RescaleAttr rescale)>;

/// One op for float and 8-bit inputs. The int16 and hybrid forms are raw sums
/// and a map.
Value buildProducts(Node &node, const Products &products, MultiplyFn multiply);
/// For a matrix of weights that has a scale for each of these `blocks`.
Value buildBlockProducts(Node &node, const Products &products,
                         const Blocks &blocks);

/// The rows of matrices of weights, as one. The recurrent kernels take int8
/// with one scale for each matrix, and ignore its zero point.
Value joinWeights(Node &node, ArrayRef<Value> tensors);

/// `bias + input * transpose(weights)` along the last axis, with no activation:
/// floats if `input` is, and else raw i32 sums. `bias` may be null.
Value weigh(Node &node, Value input, Value weights, Value bias,
            bool isAsymmetric);

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_PRODUCTS_H
