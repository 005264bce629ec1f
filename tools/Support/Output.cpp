//===- Output.cpp - Errors and files that tools write ---------------------===//

#include "Support/Output.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using quantopt::OutputFile;

void quantopt::fail(const Error &error) {
  for (const std::string &message : error.messages)
    WithColor::error() << message << "\n";
  std::exit(1);
}

void quantopt::fail(const Twine &message) { fail(Error{{message.str()}}); }

static Error writeAndFlush(raw_fd_ostream &os, const OutputFile &file) {
  os << file.contents;
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return errorCodeToError(error);
}

/// Writes `file` beside its place, unless it is a stream, a device or a pipe,
/// which a rename would replace.
static Error
stage(const OutputFile &file,
      std::vector<std::pair<sys::fs::TempFile, StringRef>> &staged) {
  if (file.path == "-")
    return writeAndFlush(outs(), file);
  if (sys::fs::exists(file.path) && !sys::fs::is_regular_file(file.path)) {
    std::error_code error;
    raw_fd_ostream os(file.path, error);
    return error ? errorCodeToError(error) : writeAndFlush(os, file);
  }
  auto temporary = sys::fs::TempFile::create(file.path + ".%%%%%%.tmp");
  if (!temporary)
    return temporary.takeError();
  raw_fd_ostream os(temporary->FD, /*shouldClose=*/false);
  staged.emplace_back(std::move(*temporary), file.path);
  return writeAndFlush(os, file);
}

void quantopt::writeFiles(ArrayRef<OutputFile> files) {
  std::vector<std::pair<sys::fs::TempFile, StringRef>> staged;
  auto check = [&](llvm::Error error, StringRef path) {
    if (!error)
      return;
    for (auto &entry : staged)
      consumeError(entry.first.discard());
    fail(path + ": cannot write: " + toString(std::move(error)));
  };
  for (const OutputFile &file : files)
    check(stage(file, staged), file.path);
  for (auto &[temporary, path] : staged)
    check(temporary.keep(path), path);
}

std::string quantopt::toValidUTF8(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

std::string quantopt::toPrintable(StringRef text) {
  std::string printable;
  raw_string_ostream os(printable);
  while (!text.empty()) {
    StringRef letter = text.take_front(getNumBytesForUTF8(text.front()));
    if (letter.size() > 1 && sys::unicode::columnWidthUTF8(letter) >= 0)
      os << letter;
    else
      os.write_escaped(letter);
    text = text.drop_front(letter.size());
  }
  return printable;
}

void quantopt::createFolder(const std::string &path) {
  if (std::error_code error = sys::fs::create_directories(path))
    fail(path + ": cannot create the folder: " + error.message());
}
