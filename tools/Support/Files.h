//===- Files.h - The files that tools write ---------------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_FILES_H
#define QUANT_OPT_TOOLS_SUPPORT_FILES_H

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace quantopt {

/// Creates it and those above it, or exits with an error.
void createFolder(const std::string &path);

struct OutputFile {
  /// "-" is standard output. A link is followed.
  std::string path;
  std::string contents;
};

/// Writes all the files, or fails and leaves the old ones as they were. No two
/// may be one file, and none the file at `modelPath`.
void writeFiles(llvm::ArrayRef<OutputFile> files,
                const std::string &modelPath = "-");

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_FILES_H
