//===- Npz.cpp - Archives of arrays ---------------------------------------===//
#include "Array.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <minizip/unzip.h>

using namespace llvm;
using namespace quantopt;

static Expected<Binding> readEntry(unzFile archive) {
  std::string entry(UINT16_MAX + 1, 0);
  std::string bytes;
  int count = unzGetCurrentFileInfo64(archive, nullptr, entry.data(),
                                      entry.size(), nullptr, 0, nullptr, 0);
  StringRef name = StringRef(entry).split('\0').first;
  if (count == UNZ_OK)
    count = unzOpenCurrentFile(archive);
  if (count == UNZ_OK)
    for (std::array<char, 1 << 16> piece;
         (count = unzReadCurrentFile(archive, piece.data(), piece.size())) > 0;)
      bytes.append(piece.data(), count);
  if (count != UNZ_OK || unzCloseCurrentFile(archive) != UNZ_OK)
    return createStringError("'" + name + "' is damaged");
  name.consume_back(".npy");
  Expected<Array> array = parseNpy(bytes);
  if (!array)
    return createStringError("'" + name + "': " + toString(array.takeError()));
  StringRef number = name;
  bool isUnnamed = number.consume_front("arr_") && all_of(number, isDigit);
  return Binding{isUnnamed ? "" : name.str(), array->type,
                 std::move(array->shape), std::move(array->bytes)};
}

Expected<std::vector<Binding>> quantopt::readNpz(const std::string &path) {
  if (std::error_code error = sys::fs::access(path, sys::fs::AccessMode::Exist))
    return createStringError("cannot read the samples: " + error.message());
  unzFile archive = unzOpen64(path.c_str());
  if (!archive)
    return createStringError(
        "expected a .npz file of samples, as numpy.savez writes");
  scope_exit close([&] { unzClose(archive); });
  std::vector<Binding> arrays;
  for (int status = unzGoToFirstFile(archive); status == UNZ_OK;
       status = unzGoToNextFile(archive))
    if (llvm::Error error = readEntry(archive).moveInto(arrays.emplace_back()))
      return error;
  return arrays;
}
