//===- Values.cpp - Values on the command line ----------------------------===//

#include "Support/Values.h"

#include "Support/Output.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace quantopt;

bool quantopt::isFile(StringRef text) {
  return text == "-" || sys::fs::exists(text);
}

// Names and paths may hold '=' themselves, so a file
// wins, and then the inline form, which has exactly one.
std::pair<StringRef, StringRef> quantopt::splitName(StringRef flag,
                                                    const Model &model) {
  if (isFile(flag))
    return {"", flag};
  for (size_t at = flag.find('='); at != StringRef::npos;
       at = flag.find('=', at + 1)) {
    StringRef name = flag.take_front(at);
    StringRef value = flag.drop_front(at + 1);
    bool isInputName = any_of(model.getInputs(), [&](const TensorInfo &input) {
      return name == input.name || name == input.alias;
    });
    if (isFile(value) || value.count('=') == 1 ||
        (isInputName && value.ends_with_insensitive(".npy")))
      return {name, value};
  }
  return {"", flag};
}

Array quantopt::readValue(StringRef value) {
  if (!isFile(value) && value.contains('=') &&
      !value.ends_with_insensitive(".npy"))
    return orFail(parseInline(value), value.take_front(40));
  return readNpyFile(value);
}

Array quantopt::readNpyFile(StringRef path) {
  auto file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    fail(path + ": cannot read the input: " + file.getError().message());
  return orFail(parseNpy((*file)->getBuffer()), path);
}
