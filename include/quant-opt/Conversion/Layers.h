//===- Layers.h - From a graph to calls of layers ---------------*- C++ -*-===//
//
// Deprecated: the passes of the schedule replace all of this. It lets a client
// give each op a `Layer` of its own making.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_CONVERSION_LAYERS_H
#define QUANT_OPT_CONVERSION_LAYERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "quant-opt/Conversion/CInterface.h"
#include "quant-opt/Dialect/QGraph.h"

#include <functional>

namespace mlir::qgraph {

/// Further attributes of a function that `lowerGraphs` makes.
/// For each step a dictionary: `node`, `kernel`, `shapes`, `multiply_adds` and
/// the element type of the `result`.
constexpr StringLiteral stepsAttrName = "qgraph.steps";
/// For each buffer in the workspace: its offset, its size, its first and last
/// step, and 1 if it is scratch.
constexpr StringLiteral buffersAttrName = "qgraph.buffers";

/// The arguments of a layer's function, each a `memref<Nxi8>`. The output and
/// the scratch overlap nothing, and may hold anything on entry. But the input
/// of a pointwise op or a lookup may be the very same buffer as its output.
struct LayerBuffers {
  /// Unless `holds`, makes the run end with `code`, if nothing failed earlier.
  /// Later layers still run, so none may trust values to stay in bounds.
  void require(ImplicitLocOpBuilder &b, Value holds, RunStatus code) const;

  ValueRange inputs;
  ValueRange tables;
  /// Null if the op has no result.
  Value output;
  /// Null if the layer asked for none.
  Value scratch;
  /// The run's status byte; null unless the layer may fail.
  Value status;
  /// The share of the layer to compute; null if it is not divided. Each part
  /// has scratch of its own.
  Value part, parts;
};

/// How one op is computed.
struct Layer {
  /// Names the function: "conv2d_loops", "depthwise_avx2".
  std::string kernel;
  /// The tensors that the code reads.
  SmallVector<Value> inputs;
  /// Data worked out at compile time. Passing it as arguments lets layers of
  /// the same shape share their code.
  SmallVector<Bytes, 1> tables;
  int64_t scratchBytes = 0;
  bool mayFail = false;
  /// The most threads that it is worth dividing between.
  int64_t maxParts = 1;
  std::function<void(ImplicitLocOpBuilder &, const LayerBuffers &)> emit;
};

/// Plain linalg loops for any op that is neither a constant nor a view.
Layer getLoopsLayer(Operation *op);

/// Checks that `graph` has only core ops, with static shapes.
LogicalResult verifyCompilable(func::FuncOp graph);

/// Takes an op with static shapes and a result that is not empty, and the
/// scratch that its parts should share if they can.
using GetLayerFn = function_ref<Layer(Operation *op, int64_t room)>;

/// Lowers every graph in `module`. The room for scratch ends `spareBytes` above
/// 5/4 of the peak of live tensors.
LogicalResult lowerGraphs(ModuleOp module, GetLayerFn getLayer,
                          int64_t spareBytes = 0);

} // namespace mlir::qgraph

#endif // QUANT_OPT_CONVERSION_LAYERS_H
