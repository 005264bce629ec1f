//===- Link.cpp - From an object to a shared library ----------------------===//

#include "Internal.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Triple.h"

#include <dlfcn.h>
#include <fstream>
#include <sys/mman.h>

using namespace llvm;
using namespace quantopt;

namespace {
/// A file that is in no folder, so that not even a signal leaves it behind. A
/// child process inherits it, and opens it by `path`.
struct MemoryFile {
  std::error_code create(StringRef contents = "") {
    int descriptor = memfd_create("quant-opt", /*flags=*/0);
    if (descriptor < 0)
      return errnoAsErrorCode();
    path = "/proc/self/fd/" + std::to_string(descriptor);
    raw_fd_ostream &os = stream.emplace(descriptor, /*shouldClose=*/true);
    os << contents;
    os.flush();
    std::error_code error = os.error();
    os.clear_error();
    return error;
  }

  FailureOr<std::string> read() const {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    std::string bytes(std::max<std::streamoff>(file.tellg(), 0), 0);
    if (!file.seekg(0).read(bytes.data(), std::ssize(bytes)))
      return failure();
    return bytes;
  }

  std::string path;
  std::optional<raw_fd_ostream> stream;
};
} // namespace

/// A wheel has the linker among its tools, beside the module or the program
/// that holds this code.
static ErrorOr<std::string> findLinker() {
  Dl_info module{.dli_fname = ""};
  dladdr(reinterpret_cast<void *>(findLinker), &module);
  for (const std::string &own :
       {std::string(module.dli_fname), sys::fs::getMainExecutable("", nullptr)})
    if (auto tools =
            sys::findProgramByName("quant-tools", sys::path::parent_path(own)))
      return tools;
  if (auto linker =
          sys::findProgramByName("ld.lld", {QUANT_OPT_LLVM_TOOLS_DIR}))
    return linker;
  return sys::findProgramByName("ld.lld");
}

Result<std::string> CompiledModel::linkSharedLibrary() const {
  Triple triple(target);
  if (!triple.isOSBinFormatELF() && !triple.isWasm())
    return makeError(
        "linking for " + target +
        " is unsupported; write an object, for that system's linker");
  ErrorOr<std::string> linker = findLinker();
  if (!linker)
    return makeError("a shared library needs ld.lld, which is not installed");

  MemoryFile input;
  MemoryFile output;
  MemoryFile log;
  for (std::error_code error :
       {input.create(object), output.create(), log.create()})
    if (error)
      return makeError("cannot write a temporary file: " + error.message());

  SmallVector<StringRef> arguments{"ld.lld", "-shared"};
  if (triple.isWasm())
    arguments = {"wasm-ld", "--no-entry", "--export-dynamic",
                 "--export=__heap_base", "--strip-all"};
  arguments.append({input.path, "-o", "-"});
  int status = sys::ExecuteAndWait(*linker, arguments,
                                   /*Env=*/std::nullopt,
                                   {StringRef(), output.path, log.path});
  FailureOr<std::string> result = (status == 0 ? output : log).read();
  if (failed(result))
    return makeError("cannot read what ld.lld wrote");
  if (status != 0)
    return makeError("ld.lld failed: " + StringRef(*result).trim());
  return std::move(*result);
}
