//===- Subgraph.cpp - A checked view of a model's tensors -----------------===//

#include "Subgraph.h"

#include "Dialect/Weights.h"
#include "Options.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::Subgraph;

template <typename T>
static int64_t sizeOf(const flatbuffers::Vector<T> *vector) {
  return vector ? vector->size() : 0;
}

/// The generated verifier skips the kinds of options that our schema lacks.
static bool verifyOptionTables(const tflite::Model &model,
                               flatbuffers::Verifier &verifier) {
  for (const tflite::SubGraph *graph : tflite::elementsOf(model.subgraphs()))
    for (const tflite::Operator *op : tflite::elementsOf(graph->operators()))
      if (const auto *table = static_cast<const uint8_t *>(op->options());
          table && !(verifier.VerifyTableStart(table) && verifier.EndTable()))
        return false;
  return true;
}

FailureOr<Subgraph> Subgraph::open(llvm::MemoryBufferRef file,
                                   MLIRContext *context) {
  constexpr uint32_t schemaVersion = 3;
  Location loc = UnknownLoc::get(context);
  // Weights or a zip of metadata may follow the flatbuffer.
  ArrayRef<uint8_t> flatbuffer = llvm::arrayRefFromStringRef(
      file.getBuffer().take_front(FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  flatbuffers::Verifier verifier(flatbuffer.data(), flatbuffer.size());
  if (!VerifyModelBuffer(verifier) ||
      !verifyOptionTables(*GetModel(flatbuffer.data()), verifier))
    return emitError(loc, "expected a whole .tflite flatbuffer; the file is "
                          "cut off or damaged");
  const Model *model = GetModel(flatbuffer.data());
  if (model->version() != schemaVersion)
    return emitError(loc, "expected .tflite schema version ")
           << schemaVersion << ", found " << model->version();
  if (sizeOf(model->subgraphs()) == 0)
    return emitError(loc, "expected a subgraph, the model has none");
  return Subgraph(file.getBuffer(), model, 0).openOther(0, loc);
}

FailureOr<Subgraph> Subgraph::openOther(int64_t other, Location loc) const {
  if (other < 0 || other >= sizeOf(model->subgraphs()))
    return emitError(loc) << "subgraph " << other << " is named, the model has "
                          << sizeOf(model->subgraphs());
  Subgraph subgraph(bytes, model, other);
  if (failed(verifyNodeCount(sizeOf(subgraph.getGraph().operators()), loc)))
    return failure();
  if (failed(subgraph.verifyIndices(loc)))
    return failure();
  for (const Operator *op : elementsOf(subgraph.getGraph().operators()))
    if (subgraph.getOpcode(*op) == BuiltinOperator::DENSIFY)
      subgraph.densified.insert_range(elementsOf(op->outputs()));
  return subgraph;
}

LogicalResult Subgraph::verifyIndices(Location loc) const {
  auto inRange = [&](const Twine &user, StringRef kind, int64_t index,
                     int64_t count) {
    if (index >= 0 && index < count)
      return true;
    emitError(loc) << user << " refers to " << kind << " " << index
                   << ", the model has " << count;
    return false;
  };
  auto areTensors = [&](const Twine &user, ArrayRef<int32_t> indices,
                        bool optional) {
    return llvm::all_of(indices, [&](int32_t index) {
      return (optional && index == absentTensor) ||
             inRange(user, "tensor", index, sizeOf(getGraph().tensors()));
    });
  };

  if (!areTensors("a model input", elementsOf(getGraph().inputs()), false) ||
      !areTensors("a model output", elementsOf(getGraph().outputs()), false))
    return failure();
  for (auto [i, tensor] : llvm::enumerate(elementsOf(getGraph().tensors())))
    if (tensor->buffer() != 0 &&
        !inRange("tensor #" + Twine(i), "buffer", tensor->buffer(),
                 sizeOf(model->buffers())))
      return failure();
  for (auto [i, op] : llvm::enumerate(elementsOf(getGraph().operators()))) {
    std::string user = "node #" + std::to_string(i);
    if (!inRange(user, "operator code", op->opcode_index(),
                 sizeOf(model->operator_codes())) ||
        !areTensors(user, elementsOf(op->inputs()), true) ||
        !areTensors(user, elementsOf(op->intermediates()), false) ||
        !areTensors(user, elementsOf(op->outputs()), false))
      return failure();
  }
  return success();
}

tflite::BuiltinOperator Subgraph::getOpcode(const Operator &op) const {
  const OperatorCode *code = model->operator_codes()->Get(op.opcode_index());
  return std::max(code->code(),
                  static_cast<BuiltinOperator>(code->legacy_code()));
}

StringRef Subgraph::getCustomName(const Operator &op) const {
  const OperatorCode *code = model->operator_codes()->Get(op.opcode_index());
  return getOpcode(op) == BuiltinOperator::CUSTOM ? textOf(code->custom_code())
                                                  : "";
}

std::string Subgraph::getOperatorName(const Operator &op) const {
  BuiltinOperator opcode = getOpcode(op);
  if (opcode == BuiltinOperator::CUSTOM)
    return ("CUSTOM '" + getCustomName(op) + "'").str();
  std::string name = EnumNameBuiltinOperator(opcode);
  return name.empty() ? "number " + std::to_string(static_cast<int>(opcode))
                      : name;
}

std::string Subgraph::getTensorName(int32_t index) const {
  StringRef name = textOf(getTensor(index).name());
  return name.empty() ? "tensor" + std::to_string(index) : name.str();
}

InFlightDiagnostic Subgraph::emitTensorError(int32_t index,
                                             Location loc) const {
  return emitError(loc) << "tensor '" << getTensorName(index) << "': ";
}

/// The width of an integer type that the dialect holds, or 0.
static unsigned getIntegerWidth(tflite::TensorType type) {
  using enum tflite::TensorType;
  switch (type) {
  case BOOL:
    return 1;
  case INT4: // It is widened as it is read.
  case INT8:
  case UINT8:
    return 8;
  case INT16:
    return 16;
  case INT32:
    return 32;
  case INT64:
    return 64;
  default:
    return 0;
  }
}

static bool hasScales(const tflite::Tensor &tensor) {
  // Old converters write a scale of 0 on tensors that are not quantized.
  return tensor.quantization() &&
         llvm::any_of(tflite::elementsOf(tensor.quantization()->scale()),
                      [](float scale) { return scale != 0; });
}

bool Subgraph::hasData(const Tensor &tensor) const {
  if (tensor.buffer() == 0)
    return false;
  const Buffer &buffer = *model->buffers()->Get(tensor.buffer());
  return sizeOf(buffer.data()) != 0 || buffer.offset() > 1;
}

bool Subgraph::isHalfConstant(int32_t index) const {
  const Tensor &tensor = getTensor(index);
  return tensor.type() == TensorType::FLOAT16 &&
         (hasData(tensor) || densified.contains(index));
}

const tflite::Blocks *Subgraph::getBlocks(int32_t index) const {
  const QuantizationParameters *parameters = getTensor(index).quantization();
  return parameters ? parameters->details_as_Blocks() : nullptr;
}

std::string Subgraph::findUnsupportedFeature(int32_t index) const {
  const Tensor &tensor = getTensor(index);
  if (hasUnknownField(&tensor) || hasUnknownField(tensor.quantization()))
    return "tensors with fields from a later schema";
  if (tensor.sparsity() &&
      (tensor.type() == TensorType::INT4 || hasUnknownField(tensor.sparsity())))
    return "sparse INT4 tensors, or those of a later schema";
  if (tensor.external_buffer() != 0)
    return "weights in another file";
  if (const Blocks *blocks = getBlocks(index)) {
    if (tensor.type() != TensorType::INT4 || hasUnknownField(blocks) ||
        blocks->zero_points() > 0 || isQuantized(index) ||
        blocks->scales() < 0 ||
        blocks->scales() >= sizeOf(getGraph().tensors()) ||
        !isHalfConstant(blocks->scales()))
      return "blocks other than INT4 with float16 scales alone";
  } else if (tensor.quantization() &&
             tensor.quantization()->details_type() != Details::NONE) {
    return "custom or multi-axis quantization";
  }
  if (tensor.type() == TensorType::INT4 && !hasData(tensor))
    return "INT4 tensors that are not constant";
  if (tensor.type() == TensorType::INT16 && isQuantized(index) &&
      tensor.quantization()->scale()->size() > 1)
    return "per-axis INT16 tensors";
  if (isHalfConstant(index) || tensor.type() == TensorType::FLOAT32 ||
      tensor.type() == TensorType::RESOURCE ||
      getIntegerWidth(tensor.type()) != 0)
    return "";
  std::string name = EnumNameTensorType(tensor.type());
  return name.empty() ? "tensors of an unknown type" : name + " tensors";
}

// A bias's own scale takes no part in any result, so wider integers are plain.
bool Subgraph::isQuantized(int32_t index) const {
  const Tensor &tensor = getTensor(index);
  unsigned width = getIntegerWidth(tensor.type());
  return (width == 8 || width == 16) && hasScales(tensor);
}

FailureOr<Type> Subgraph::getElementType(int32_t index, Location loc) const {
  Builder b(loc.getContext());
  auto emitError = [&] { return emitTensorError(index, loc); };
  const Tensor &tensor = getTensor(index);
  if (std::string feature = findUnsupportedFeature(index); !feature.empty())
    return emitError() << feature << " are unsupported";
  if (tensor.type() == TensorType::FLOAT32 || isHalfConstant(index))
    return Type(b.getF32Type());
  // A handle is the constant name of its variable.
  if (tensor.type() == TensorType::RESOURCE)
    return Type(b.getType<StringType>());
  bool isSigned = tensor.type() != TensorType::UINT8;
  unsigned width = getIntegerWidth(tensor.type());
  if (!isQuantized(index))
    return Type(isSigned ? b.getIntegerType(width)
                         : b.getIntegerType(8, /*isSigned=*/false));

  const QuantizationParameters &parameters = *tensor.quantization();
  auto scales = llvm::to_vector_of<double>(elementsOf(parameters.scale()));
  SmallVector<int64_t> zeroPoints = elementsOf(parameters.zero_point());
  if (zeroPoints.size() == 1)
    zeroPoints.resize(scales.size(), zeroPoints.front());
  if (zeroPoints.size() != scales.size())
    return emitError() << "expected a zero point for each of " << scales.size()
                       << " scales, found " << zeroPoints.size();
  // A dead channel may have scale 0, which the quantized types refuse. The
  // least positive scale gives the same multiplier: zero.
  llvm::replace(scales, 0.0, double{std::numeric_limits<float>::denorm_min()});

  unsigned flags = isSigned ? quant::QuantizationFlags::Signed : 0;
  int64_t min =
      quant::QuantizedType::getDefaultMinimumForInteger(isSigned, width);
  int64_t max =
      quant::QuantizedType::getDefaultMaximumForInteger(isSigned, width);
  int32_t axis =
      sizeOf(tensor.shape()) == 1 ? 0 : parameters.quantized_dimension();
  Type type;
  if (scales.size() == 1)
    type = quant::UniformQuantizedType::getChecked(
        emitError, flags, b.getIntegerType(width), b.getF32Type(), scales[0],
        zeroPoints[0], min, max);
  else
    type = quant::UniformQuantizedPerAxisType::getChecked(
        emitError, flags, b.getIntegerType(width), b.getF32Type(),
        ArrayRef(scales), ArrayRef(zeroPoints), axis, min, max);
  if (!type ||
      failed(verifyTensorType(UnrankedTensorType::get(type), emitError)))
    return failure();
  return type;
}

FailureOr<RankedTensorType> Subgraph::getType(int32_t index,
                                              Location loc) const {
  auto emitError = [&] { return emitTensorError(index, loc); };
  FailureOr<Type> element = getElementType(index, loc);
  if (failed(element))
    return failure();
  Dims dims = dimsOf(getTensor(index).shape());
  if (llvm::any_of(dims, [](int64_t dim) { return dim < 0; }))
    return emitError() << "shape " << formatDims(dims)
                       << " has a negative size";
  auto type = RankedTensorType::get(dims, *element);
  if (failed(verifyTensorType(type, emitError)))
    return failure();
  return type;
}

StringRef Subgraph::getBytes(const Buffer &buffer) const {
  if (buffer.offset() > 1)
    return bytes.substr(buffer.offset(), buffer.size());
  return buffer.data()
             ? llvm::toStringRef({buffer.data()->data(), buffer.data()->size()})
             : StringRef();
}

FailureOr<DenseElementsAttr> Subgraph::getData(int32_t index,
                                               Location loc) const {
  FailureOr<RankedTensorType> type = getType(index, loc);
  if (failed(type))
    return failure();
  if (isa<StringType>(type->getElementType()))
    return DenseElementsAttr();
  StringRef data;
  if (uint32_t slot = getTensor(index).buffer(); slot != 0) {
    const Buffer &buffer = *model->buffers()->Get(slot);
    data = getBytes(buffer);
    if (buffer.offset() > 1 && data.size() != buffer.size())
      return emitTensorError(index, loc)
             << "its data lies past the end; the file is cut off";
  }
  ShapedType stored = isHalfConstant(index)
                          ? type->clone(Float16Type::get(loc.getContext()))
                          : *type;
  bool isPacked = getTensor(index).type() == TensorType::INT4;
  int64_t needed =
      llvm::divideCeilSigned(getTensorBytes(stored), isPacked ? 2 : 1);
  auto emitError = [&] { return emitTensorError(index, loc); };
  FailureOr<Bytes> dense;
  if (const Sparsity *sparsity = getTensor(index).sparsity()) {
    if (failed(verifyConstantSize(*type, emitError)))
      return failure();
    if (dense = densify(*sparsity, data, stored); failed(dense))
      return emitError() << "its sparse indices do not fit its shape and data";
    data = {dense->data(), dense->size()};
  }
  if (data.empty() && needed != 0)
    return DenseElementsAttr();
  // Like the reference, accept a buffer that is longer than its tensor.
  if (std::ssize(data) < needed)
    return emitTensorError(index, loc)
           << "shape " << formatDims(type->getShape()) << " needs " << needed
           << " bytes, its buffer has " << data.size();
  if (failed(verifyConstantSize(*type, emitError)))
    return failure();
  if (isPacked) {
    std::string codes =
        widenNibbles(data, type->getNumElements(), /*isSigned=*/true);
    return getConstantFromBytes(stored, {codes.data(), codes.size()});
  }
  DenseElementsAttr constant =
      getConstantFromBytes(stored, ArrayRef(data.begin(), needed));
  if (!isHalfConstant(index))
    return constant;
  return constant.mapValues(type->getElementType(), [](const APFloat &half) {
    return APInt::floatToBits(half.convertToFloat());
  });
}
