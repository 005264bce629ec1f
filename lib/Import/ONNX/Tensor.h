//===- Tensor.h - ONNX's types and constants --------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_TENSOR_H
#define QUANT_OPT_LIB_IMPORT_ONNX_TENSOR_H

#include "quant-opt/Dialect/QGraph.h"

#include <onnx/onnx_pb.h>

namespace mlir::qgraph::onnx {

using ::onnx::AttributeProto;
using ::onnx::GraphProto;
using ::onnx::ModelProto;
using ::onnx::NodeProto;
using ::onnx::TensorProto;
using ::onnx::ValueInfoProto;

/// The element type for a `TensorProto::DataType`.
FailureOr<Type> convertElement(int64_t type, MLIRContext *context,
                               EmitErrorFn emitError);

FailureOr<TensorType> convertType(const ValueInfoProto &info,
                                  MLIRContext *context, EmitErrorFn emitError);

/// `dataFolder` is as in `ONNXOptions`.
FailureOr<DenseElementsAttr> readTensor(const TensorProto &tensor,
                                        StringRef dataFolder,
                                        MLIRContext *context,
                                        EmitErrorFn emitError);

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_TENSOR_H
