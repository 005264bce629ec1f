//===- Tensor.cpp - ONNX's types and constants ----------------------------===//

#include "Tensor.h"

#include "Dialect/Weights.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

Narrow qgraph::onnx::getNarrow(int64_t type) {
  for (Narrow narrow : {Narrow::Half, Narrow::UInt4, Narrow::Int4})
    if (type == static_cast<int64_t>(narrow))
      return narrow;
  return Narrow::No;
}

FailureOr<Type> qgraph::onnx::convertElement(int64_t type, MLIRContext *context,
                                             EmitErrorFn emitError) {
  Builder b(context);
  switch (type) {
  case TensorProto::FLOAT:
  case TensorProto::FLOAT16:
    return Type(b.getF32Type());
  case TensorProto::DOUBLE:
    return Type(b.getF64Type());
  case TensorProto::BOOL:
    return Type(b.getI1Type());
  case TensorProto::INT8:
  case llvm::to_underlying(Narrow::Int4):
    return Type(b.getI8Type());
  case TensorProto::UINT8:
  case llvm::to_underlying(Narrow::UInt4):
    return Type(b.getIntegerType(8, /*isSigned=*/false));
  case TensorProto::INT16:
    return Type(b.getI16Type());
  case TensorProto::UINT16:
    return Type(b.getIntegerType(16, /*isSigned=*/false));
  case TensorProto::INT32:
    return Type(b.getI32Type());
  case TensorProto::INT64:
    return Type(b.getI64Type());
  default:
    break;
  }
  // The types that came after the messages that we are built with.
  constexpr StringLiteral later[] = {
      "FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ", "UINT4",
      "INT4",         "FLOAT4E2M1",     "FLOAT8E8M0", "UINT2",          "INT2"};
  if (type <= TensorProto::UNDEFINED ||
      type > TensorProto::BFLOAT16 + std::ssize(later))
    return emitError() << "expected an element type, found the number " << type;
  if (type > TensorProto::BFLOAT16)
    return emitError() << "unsupported type "
                       << later[type - TensorProto::BFLOAT16 - 1];
  return emitError() << "unsupported type "
                     << TensorProto::DataType_Name(static_cast<int>(type));
}

FailureOr<TensorType> qgraph::onnx::convertType(const ValueInfoProto &info,
                                                MLIRContext *context,
                                                EmitErrorFn emitError) {
  if (info.type().value_case() == ::onnx::TypeProto::VALUE_NOT_SET)
    return emitError() << "expected a type";
  if (!info.type().has_tensor_type())
    return emitError() << "types other than dense tensors are unsupported";
  const auto &given = info.type().tensor_type();
  if (given.elem_type() == TensorProto::DOUBLE)
    return emitError() << "unsupported type DOUBLE for an input";
  FailureOr<Type> element =
      convertElement(given.elem_type(), context, emitError);
  if (failed(element))
    return failure();
  TensorType type = UnrankedTensorType::get(*element);
  if (given.has_shape())
    type = type.clone(llvm::map_to_vector(
        given.shape().dim(), [](const auto &dim) -> int64_t {
          return dim.has_dim_value() && dim.dim_value() >= 0
                     ? dim.dim_value()
                     : ShapedType::kDynamic;
        }));
  if (failed(verifyTensorType(type, emitError)))
    return failure();
  return type;
}

static bool isBeneath(StringRef file, StringRef folder) {
  SmallString<128> root;
  return !folder.empty() && !fs::real_path(folder, root) &&
         std::mismatch(path::begin(root), path::end(root), path::begin(file),
                       path::end(file))
                 .first == path::end(root);
}

/// Where `location` leads, links followed, if data may be read from there.
static FailureOr<std::string> findData(const DataFolders &folders,
                                       StringRef location,
                                       EmitErrorFn emitError) {
  if (folders.named.empty())
    return emitError() << "its data is in '" << location
                       << "', so the model must be read from a file";
  SmallString<128> given(location);
  path::remove_dots(given, /*remove_dot_dot=*/true);
  auto refuse = [&] {
    return emitError() << "its data file '" << location
                       << "' is outside the model's folder";
  };
  if (path::is_absolute(given) ||
      (!given.empty() && *path::begin(given) == ".."))
    return refuse();

  SmallString<128> file;
  if (std::error_code error = fs::real_path(folders.named + "/" + given, file))
    return emitError() << "cannot read its data file '" << location
                       << "': " << error.message();
  if (!isBeneath(file, folders.named) && !isBeneath(file, folders.real))
    return refuse();
  if (!fs::is_regular_file(file))
    return emitError() << "its data file '" << location
                       << "' is not a plain file";
  return std::string(file);
}

static FailureOr<std::string> readExternal(const TensorProto &tensor,
                                           uint64_t size,
                                           const DataFolders &folders,
                                           EmitErrorFn emitError) {
  StringRef location;
  uint64_t offset = 0;
  uint64_t length = size;
  for (const auto &entry : tensor.external_data()) {
    if (entry.key() == "location")
      location = entry.value();
    else if ((entry.key() == "offset" || entry.key() == "length") &&
             !llvm::to_integer(entry.value(),
                               entry.key() == "offset" ? offset : length, 10))
      return emitError() << "expected a count of bytes as the " << entry.key()
                         << ", found '" << entry.value() << "'";
  }
  if (length != size)
    return emitError() << "expected " << size << " bytes of data, found "
                       << length;
  FailureOr<std::string> file = findData(folders, location, emitError);
  if (failed(file))
    return failure();
  if (uint64_t whole = 0;
      fs::file_size(*file, whole) || offset > whole || size > whole - offset)
    return emitError() << "its data file '" << location
                       << "' is cut off: expected " << size << " bytes at "
                       << offset;
  auto buffer = llvm::MemoryBuffer::getFileSlice(*file, size, offset,
                                                 /*IsVolatile=*/true);
  if (!buffer)
    return emitError() << "cannot read its data file '" << location
                       << "': " << buffer.getError().message();
  return (*buffer)->getBuffer().str();
}

/// The low `width` bytes of each of `values`.
template <typename T>
static std::string pack(const google::protobuf::RepeatedField<T> &values,
                        int64_t width) {
  std::string bytes;
  for (T value : values)
    bytes.append(reinterpret_cast<const char *>(&value), width);
  return bytes;
}

static std::string takeInline(const TensorProto &tensor, int64_t width) {
  // The importer owns the message.
  if (tensor.has_raw_data())
    return std::move(*const_cast<TensorProto &>(tensor).mutable_raw_data());
  if (tensor.data_type() == TensorProto::FLOAT)
    return pack(tensor.float_data(), width);
  if (tensor.data_type() == TensorProto::DOUBLE)
    return pack(tensor.double_data(), width);
  return width == 8 ? pack(tensor.int64_data(), width)
                    : pack(tensor.int32_data(), width);
}

static std::string widenHalves(StringRef stored) {
  static const std::vector<float> values = [] {
    std::vector<float> all;
    for (uint64_t bits : llvm::seq(1 << 16))
      all.push_back(
          APFloat(APFloat::IEEEhalf(), APInt(16, bits)).convertToFloat());
    return all;
  }();
  std::string bytes(2 * stored.size(), 0);
  for (size_t at = 0; at < stored.size(); at += 2)
    std::memcpy(&bytes[2 * at],
                &values[llvm::support::endian::read16le(stored.data() + at)],
                4);
  return bytes;
}

FailureOr<ElementsAttr> TensorReader::take(const TensorProto &tensor,
                                           bool mayBeResource,
                                           EmitErrorFn emitError) {
  if (ElementsAttr known = taken.lookup(&tensor))
    return known;
  FailureOr<Type> element =
      convertElement(tensor.data_type(), context, emitError);
  Dims dims(tensor.dims().begin(), tensor.dims().end());
  if (failed(element) || failed(verifyWithinLimits(dims, emitError)))
    return failure();
  if (llvm::any_of(dims, [](int64_t size) { return size < 0; }))
    return emitError() << "shape [" << dims << "] has a negative size";
  auto type = RankedTensorType::get(dims, *element);
  Narrow narrow = getNarrow(tensor.data_type());
  int64_t ratio = narrow == Narrow::No ? 1 : 2;
  int64_t size = llvm::divideCeilSigned(getTensorBytes(type), ratio);
  FailureOr<std::string> bytes =
      tensor.data_location() == TensorProto::EXTERNAL
          ? readExternal(tensor, size, folders, emitError)
          : takeInline(tensor, llvm::divideCeilSigned(getElementBytes(*element),
                                                      ratio));
  if (failed(bytes))
    return failure();
  if (std::ssize(*bytes) != size)
    return emitError() << "expected " << size << " bytes of data, found "
                       << bytes->size();
  if (narrow != Narrow::No)
    bytes = narrow == Narrow::Half ? widenHalves(*bytes)
                                   : widenNibbles(*bytes, type.getNumElements(),
                                                  narrow == Narrow::Int4);
  if (mayBeResource && size >= leastResourceBytes && dims.size() > 1 &&
      !element->isInteger(1))
    return taken[&tensor] = createResource(type, "weights", std::move(*bytes));
  return taken[&tensor] =
             getConstantFromBytes(type, {bytes->data(), bytes->size()});
}

FailureOr<DenseElementsAttr> TensorReader::read(const TensorProto &tensor,
                                                EmitErrorFn emitError) {
  FailureOr<ElementsAttr> value =
      take(tensor, /*mayBeResource=*/false, emitError);
  if (failed(value))
    return failure();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(*value))
    return getConstantFromBytes(resource.getType(), resource.getData());
  return cast<DenseElementsAttr>(*value);
}

FailureOr<ElementsAttr> TensorReader::readWeights(const TensorProto &tensor,
                                                  EmitErrorFn emitError) {
  return take(tensor, /*mayBeResource=*/true, emitError);
}
