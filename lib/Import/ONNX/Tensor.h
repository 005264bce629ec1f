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

/// The types that are held in a wider one: float16 in f32, and four bits in a
/// byte. The values are ONNX's.
enum class Narrow : uint8_t { No = 0, Half = 10, UInt4 = 21, Int4 = 22 };

/// Both take a `TensorProto::DataType`.
Narrow getNarrow(int64_t type);
FailureOr<Type> convertElement(int64_t type, MLIRContext *context,
                               EmitErrorFn emitError);

FailureOr<TensorType> convertType(const ValueInfoProto &info,
                                  MLIRContext *context, EmitErrorFn emitError);

/// External data is found from `named`, and must lie beneath one of the two.
struct DataFolders {
  StringRef named, real;
};

/// Reads the tensors of one file. It takes their bytes out of the message, so
/// that those are in memory once.
class TensorReader {
public:
  TensorReader(DataFolders folders, MLIRContext *context)
      : folders(folders), context(context) {}

  FailureOr<DenseElementsAttr> read(const TensorProto &tensor,
                                    EmitErrorFn emitError);
  /// The same, or for a large matrix a resource.
  FailureOr<ElementsAttr> readWeights(const TensorProto &tensor,
                                      EmitErrorFn emitError);

private:
  FailureOr<ElementsAttr> take(const TensorProto &tensor, bool mayBeResource,
                               EmitErrorFn emitError);

  DataFolders folders;
  MLIRContext *context;
  DenseMap<const TensorProto *, ElementsAttr> taken;
};

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_TENSOR_H
