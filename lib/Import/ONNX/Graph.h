//===- Graph.h - The part of a graph that is needed -------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_GRAPH_H
#define QUANT_OPT_LIB_IMPORT_ONNX_GRAPH_H

#include "Tensor.h"
#include "quant-opt/Import/ONNX.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::qgraph::onnx {

/// Its own, or else its first result's.
StringRef getName(const NodeProto &node);
Location locate(StringRef name, MLIRContext *context);
Location locate(const NodeProto &node, MLIRContext *context);

/// The names that the subgraphs of `node`, or `graph`, use and do not define.
SmallVector<StringRef> findCaptures(const NodeProto &node);
SmallVector<StringRef> findCaptures(const GraphProto &graph);

/// The part of a graph between the cuts. Tensors go by name.
struct Graph {
  /// A subgraph may use the tensors that are `captured` from outside it.
  static FailureOr<Graph> select(const GraphProto &file,
                                 ArrayRef<StringRef> captured,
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
