//===- Link.cpp - From an object to a shared library ----------------------===//

#include "Internal.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace quantopt;

namespace {
/// A file that is removed with this object.
struct ScratchFile {
  std::error_code create(StringRef extension, StringRef contents = "") {
    int descriptor = -1;
    if (std::error_code error = sys::fs::createTemporaryFile(
            "quant-opt", extension, descriptor, path))
      return error;
    remover.setFile(path);
    raw_fd_ostream os(descriptor, /*shouldClose=*/true);
    os << contents;
    os.close();
    std::error_code error = os.error();
    os.clear_error();
    return error;
  }

  SmallString<128> path;
  FileRemover remover;
};
} // namespace

Result<std::string> CompiledModel::linkSharedLibrary() const {
  ErrorOr<std::string> linker =
      sys::findProgramByName("ld.lld", {QUANT_OPT_LLVM_TOOLS_DIR});
  if (!linker)
    linker = sys::findProgramByName("ld.lld");
  if (!linker)
    return makeError("a shared library needs ld.lld, which is not installed");

  ScratchFile input;
  ScratchFile output;
  ScratchFile log;
  for (std::error_code error :
       {input.create("o", object), output.create("so"), log.create("log")})
    if (error)
      return makeError("cannot write a temporary file: " + error.message());

  int status = sys::ExecuteAndWait(
      *linker, {*linker, "-shared", input.path, "-o", output.path},
      /*Env=*/std::nullopt, {StringRef(), log.path.str(), log.path.str()});
  auto result = MemoryBuffer::getFile(status == 0 ? output.path : log.path);
  if (!result)
    return makeError("cannot read what ld.lld wrote: " +
                     result.getError().message());
  if (status != 0)
    return makeError("ld.lld failed: " + (*result)->getBuffer().trim());
  return (*result)->getBuffer().str();
}
