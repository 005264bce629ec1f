//===- Files.cpp - The files that tools write -----------------------------===//

#include "Support/Files.h"

#include "Support/Output.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"

#include <filesystem>
#include <unistd.h>

using namespace llvm;
using namespace quantopt;
namespace fs = sys::fs;

static void check(std::error_code error, const OutputFile &file) {
  if (error)
    fail(file.path + ": cannot write: " + error.message());
}

static void write(raw_fd_ostream &os, const OutputFile &file) {
  os << file.contents;
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  check(error, file);
}

/// The stream that `path` leads to, as /dev/stdout does; else null.
static raw_fd_ostream *findStandardStream(StringRef path) {
  if (path == "-")
    return &outs();
  for (auto [descriptor, stream] :
       {std::pair(STDOUT_FILENO, &outs()), std::pair(STDERR_FILENO, &errs())})
    if (fs::file_status open, named; !fs::status(descriptor, open) &&
                                     !fs::status(path, named) &&
                                     fs::equivalent(open, named))
      return stream;
  return nullptr;
}

/// A rename would replace a stream, a device or a pipe, not write to it.
static bool isWrittenInPlace(const OutputFile &file) {
  return findStandardStream(file.path) ||
         (fs::exists(file.path) && !fs::is_regular_file(file.path));
}

static void writeInPlace(const OutputFile &file) {
  if (raw_fd_ostream *stream = findStandardStream(file.path))
    return write(*stream, file);
  std::error_code error;
  raw_fd_ostream os(file.path, error);
  check(error, file);
  write(os, file);
}

/// Where the file will be, at the end of any links. It need not exist.
static std::filesystem::path followLinks(const OutputFile &file) {
  std::error_code error;
  std::filesystem::path place = std::filesystem::absolute(file.path, error);
  // This stops at a link to nothing, and fails on a cycle.
  while (!error &&
         fs::is_symlink_file((place = weakly_canonical(place, error)).string()))
    place = place.parent_path() / read_symlink(place, error);
  check(error, file);
  return place;
}

/// Writes `file` beside `place`, under a name that a failure or a signal
/// removes.
static std::string stage(const OutputFile &file,
                         const std::filesystem::path &place) {
  // The folder stays out of the pattern, as it may have a '%' of its own.
  SmallString<32> name;
  fs::createUniquePath(".%%%%%%%%%%%%.tmp", name, /*MakeAbsolute=*/false);
  std::string path = place.parent_path() / name.c_str();
  sys::RemoveFileOnSignal(path);
  std::error_code error;
  raw_fd_ostream os(path, error, fs::CD_CreateNew);
  check(error, file);
  if (ErrorOr<fs::perms> old = fs::getPermissions(place.string()))
    check(fs::setPermissions(path, *old), file);
  write(os, file);
  return path;
}

void quantopt::writeFiles(ArrayRef<OutputFile> files,
                          const std::string &modelPath) {
  struct Staged {
    const OutputFile &file;
    std::string path, place;
  };
  std::vector<Staged> staged;
  StringSet<> places;
  for (const OutputFile &file : files) {
    if (isWrittenInPlace(file))
      continue;
    std::filesystem::path place = followLinks(file);
    if (modelPath != "-" && fs::equivalent(modelPath, file.path))
      fail(file.path + ": this output would replace the model");
    if (!places.insert(place.string()).second)
      fail(file.path + ": two outputs would be written to this file");
    staged.push_back({file, stage(file, place), place});
  }
  for (const OutputFile &file : make_filter_range(files, isWrittenInPlace))
    writeInPlace(file);
  for (const auto &[file, path, place] : staged)
    check(fs::rename(path, place), file);
}

void quantopt::createFolder(const std::string &path) {
  if (std::error_code error = fs::create_directories(path))
    fail(path + ": cannot create the folder: " + error.message());
}
