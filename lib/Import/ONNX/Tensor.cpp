//===- Tensor.cpp - ONNX's types and constants ----------------------------===//

#include "Tensor.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

FailureOr<Type> qgraph::onnx::convertElement(int64_t type, MLIRContext *context,
                                             EmitErrorFn emitError) {
  Builder b(context);
  switch (type) {
  case TensorProto::FLOAT:
    return Type(b.getF32Type());
  case TensorProto::BOOL:
    return Type(b.getI1Type());
  case TensorProto::INT8:
    return Type(b.getI8Type());
  case TensorProto::UINT8:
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

/// Where `location` leads, links followed, if that is beneath `folder`.
static FailureOr<std::string> findBeneath(StringRef folder, StringRef location,
                                          EmitErrorFn emitError) {
  if (folder.empty())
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

  SmallString<128> root;
  SmallString<128> file;
  for (std::error_code error :
       {fs::real_path(folder, root), fs::real_path(folder + "/" + given, file)})
    if (error)
      return emitError() << "cannot read its data file '" << location
                         << "': " << error.message();
  if (std::mismatch(path::begin(root), path::end(root), path::begin(file),
                    path::end(file))
          .first != path::end(root))
    return refuse();
  if (!fs::is_regular_file(file))
    return emitError() << "its data file '" << location
                       << "' is not a plain file";
  return std::string(file);
}

static FailureOr<Bytes> readExternal(const TensorProto &tensor, uint64_t size,
                                     StringRef folder, EmitErrorFn emitError) {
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
  FailureOr<std::string> file = findBeneath(folder, location, emitError);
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
  return Bytes((*buffer)->getBufferStart(), (*buffer)->getBufferEnd());
}

/// The low `width` bytes of each of `values`.
template <typename T>
static Bytes pack(const google::protobuf::RepeatedField<T> &values,
                  int64_t width) {
  Bytes bytes;
  for (T value : values)
    llvm::append_range(bytes,
                       ArrayRef(reinterpret_cast<const char *>(&value), width));
  return bytes;
}

static Bytes readInline(const TensorProto &tensor, Type element) {
  if (tensor.has_raw_data())
    return Bytes(tensor.raw_data().begin(), tensor.raw_data().end());
  int64_t width = getElementBytes(element);
  if (element.isF32())
    return pack(tensor.float_data(), width);
  return element.isInteger(64) ? pack(tensor.int64_data(), width)
                               : pack(tensor.int32_data(), width);
}

FailureOr<DenseElementsAttr> qgraph::onnx::readTensor(const TensorProto &tensor,
                                                      StringRef dataFolder,
                                                      MLIRContext *context,
                                                      EmitErrorFn emitError) {
  FailureOr<Type> element =
      convertElement(tensor.data_type(), context, emitError);
  Dims dims(tensor.dims().begin(), tensor.dims().end());
  if (failed(element) || failed(verifyWithinLimits(dims, emitError)))
    return failure();
  if (llvm::any_of(dims, [](int64_t size) { return size < 0; }))
    return emitError() << "shape [" << dims << "] has a negative size";
  auto type = RankedTensorType::get(dims, *element);
  int64_t size = getTensorBytes(type);
  FailureOr<Bytes> bytes =
      tensor.data_location() == TensorProto::EXTERNAL
          ? readExternal(tensor, size, dataFolder, emitError)
          : readInline(tensor, *element);
  if (failed(bytes))
    return failure();
  if (std::ssize(*bytes) != size)
    return emitError() << "expected " << size << " bytes of data, found "
                       << bytes->size();
  return getConstantFromBytes(type, *bytes);
}
