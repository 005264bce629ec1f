//===- TensorFolder.cpp - A run's tensors, as files and an index ----------===//

#include "TensorFolder.h"
#include "Output.h"
#include "Values.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include <fmt/format.h>

using namespace llvm;
using namespace quantopt;

namespace {
struct Entry {
  std::string file, name;
  std::vector<double> scales;
  std::vector<int> zeroPoints;
  int64_t axis = 0;

  // NOLINTNEXTLINE(llvm-prefer-static-over-anonymous-namespace): found by ADL.
  friend bool fromJSON(const json::Value &value, Entry &entry,
                       json::Path path) {
    json::ObjectMapper fields(value, path);
    return fields && fields.map("file", entry.file) &&
           fields.map("name", entry.name) &&
           fields.mapOptional("scales", entry.scales) &&
           fields.mapOptional("zero_points", entry.zeroPoints) &&
           fields.mapOptional("axis", entry.axis);
  }
};
} // namespace

std::vector<OutputFile>
quantopt::formatTensorFolder(ArrayRef<NamedTensor> tensors,
                             const std::string &folder) {
  std::vector<OutputFile> files;
  std::string lines;
  for (const auto &[info, array] : tensors) {
    std::string file = fmt::format("{:04}.npy", files.size());
    json::Object entry{{"file", file}, {"name", toValidUTF8(info.name)}};
    if (!info.scales.empty()) {
      entry["scales"] = info.scales;
      entry["zero_points"] = info.zeroPoints;
    }
    if (info.scales.size() > 1)
      entry["axis"] = info.quantizedAxis;
    lines += formatv("{0}\n{1}", files.empty() ? "" : ",",
                     json::Value(std::move(entry)));
    files.push_back({fmt::format("{}/{}", folder, file), formatNpy(array)});
  }
  files.push_back({folder + "/index.json", "[" + lines + "\n]\n"});
  return files;
}

std::vector<NamedTensor> quantopt::readTensorFolder(const std::string &folder) {
  std::string path = folder + "/index.json";
  auto index = MemoryBuffer::getFile(path);
  if (!index)
    fail(path + ": cannot read: " + index.getError().message());
  StringRef text = (*index)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  std::vector<NamedTensor> tensors;
  for (const Entry &entry :
       orFail(json::parse<std::vector<Entry>>(text), path)) {
    Array array = readNpyFile(folder + "/" + entry.file);
    bool isPerAxis = entry.scales.size() > 1;
    if (entry.scales.size() != entry.zeroPoints.size() || entry.axis < 0 ||
        any_of(
            entry.scales, [](double scale) { return scale <= 0; }) ||
        (isPerAxis && (entry.axis >= std::ssize(array.shape) ||
                       array.shape[entry.axis] != std::ssize(entry.scales))))
      fail(path + ": the scales and zero points of " + entry.file +
           " do not fit it");
    tensors.push_back({{.name = entry.name,
                        .scales = {entry.scales.begin(), entry.scales.end()},
                        .zeroPoints = entry.zeroPoints,
                        .quantizedAxis = entry.axis},
                       std::move(array)});
  }
  return tensors;
}
