//===- Subgraph.h - A checked view of a model's tensors ---------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_SUBGRAPH_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_SUBGRAPH_H

#include "Schema_generated.h"
#include "quant-opt/Dialect/QGraph.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::qgraph::tflite {

/// A flatbuffer vector's elements; none if it is absent.
template <typename T>
auto elementsOf(const flatbuffers::Vector<T> *vector) {
  SmallVector<typename flatbuffers::Vector<T>::return_type> elements;
  for (flatbuffers::uoffset_t i = 0; vector && i < vector->size(); ++i)
    elements.push_back(vector->Get(i));
  return elements;
}

/// The verifier lets 64-bit elements lie at any multiple of four bytes.
inline SmallVector<int64_t>
elementsOf(const flatbuffers::Vector<int64_t> *vector) {
  SmallVector<int64_t> elements;
  for (size_t i = 0; vector && i < vector->size(); ++i)
    elements.push_back(static_cast<int64_t>(
        llvm::support::endian::read64le(vector->Data() + 8 * i)));
  return elements;
}

inline Dims dimsOf(const flatbuffers::Vector<int32_t> *vector) {
  return llvm::to_vector_of<int64_t, 4>(elementsOf(vector));
}

inline StringRef textOf(const flatbuffers::String *string) {
  return string ? StringRef(string->c_str(), string->size()) : StringRef();
}

/// The bytes of a tensor of `type`, with zeros for those that are not `stored`.
/// Fails if the parts do not fit together.
FailureOr<Bytes> densify(const Sparsity &sparsity, StringRef stored,
                         ShapedType type);

/// The index that stands for an absent optional input.
constexpr int32_t absentTensor = -1;

/// One of a model's subgraphs. Once it is open, every index in it is in range.
class Subgraph {
public:
  /// Verifies the file, and gives its first subgraph.
  static FailureOr<Subgraph> open(llvm::MemoryBufferRef file,
                                  MLIRContext *context);

  FailureOr<Subgraph> openOther(int64_t other, Location loc) const;

  uint32_t getNumber() const { return number; }
  const Model &getModel() const { return *model; }
  const SubGraph &getGraph() const { return *model->subgraphs()->Get(number); }
  const Tensor &getTensor(int32_t index) const {
    return *getGraph().tensors()->Get(index);
  }

  BuiltinOperator getOpcode(const Operator &op) const;
  /// Empty unless the opcode is CUSTOM.
  StringRef getCustomName(const Operator &op) const;
  /// "CONV_2D", or "CUSTOM 'name'".
  std::string getOperatorName(const Operator &op) const;
  /// The tensor's own name, or one made from its index.
  std::string getTensorName(int32_t index) const;

  /// What keeps a tensor out of the dialect; empty if nothing does.
  std::string findUnsupportedFeature(int32_t index) const;
  /// Whether it holds 8- or 16-bit quantized values.
  bool isQuantized(int32_t index) const;
  /// Null unless it has a scale for each block. Its value is then the plain
  /// codes.
  const Blocks *getBlocks(int32_t index) const;

  FailureOr<Type> getElementType(int32_t index, Location loc) const;
  /// The type with the stored shape.
  FailureOr<RankedTensorType> getType(int32_t index, Location loc) const;
  /// A buffer's bytes, or as many of them as the file has.
  StringRef getBytes(const Buffer &buffer) const;
  /// The tensor's stored data, or null if it has none.
  FailureOr<DenseElementsAttr> getData(int32_t index, Location loc) const;

private:
  Subgraph(StringRef bytes, const Model *model, uint32_t number)
      : bytes(bytes), model(model), number(number) {}

  bool hasData(const Tensor &tensor) const;
  /// Such weights are read as float32, which holds them exactly.
  bool isHalfConstant(int32_t index) const;
  LogicalResult verifyIndices(Location loc) const;
  InFlightDiagnostic emitTensorError(int32_t index, Location loc) const;

  StringRef bytes;
  const Model *model;
  uint32_t number;
  /// The results of DENSIFY, which are constants too.
  DenseSet<int32_t> densified;
};

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_SUBGRAPH_H
