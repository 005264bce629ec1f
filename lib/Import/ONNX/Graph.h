//===- Graph.h - The part of a graph that is needed -------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_GRAPH_H
#define QUANT_OPT_LIB_IMPORT_ONNX_GRAPH_H

#include "Tensor.h"
#include "quant-opt/Import/ONNX.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::qgraph::onnx {

Location locate(StringRef name, MLIRContext *context);
Location locate(const NodeProto &node, MLIRContext *context);

/// The part of a graph between the cuts. Tensors go by name.
struct Graph {
  static FailureOr<Graph> select(const GraphProto &file,
                                 const ONNXOptions &options,
                                 MLIRContext *context);

  /// Tensors named by the cut, then the model's own inputs in order.
  SmallVector<StringRef> inputs;
  SmallVector<StringRef> outputs;
  /// Each node after those that it reads.
  std::vector<const NodeProto *> nodes;
  llvm::StringMap<const TensorProto *> initializers;
};

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_GRAPH_H
