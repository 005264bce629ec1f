//===- State.cpp - A model's state, and its files -------------------------===//

#include "Internal.h"

#include "Dialect/State.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace quantopt;

void quantopt::hashWeights(ModuleOp module) {
  if (module.getOps<VariableOp>().empty() ||
      module->hasAttr(weightsHashAttrName))
    return;
  WeightsHash hash;
  module.walk([&](ConstantOp constant) {
    if (auto value = dyn_cast<DenseIntOrFPElementsAttr>(constant.getValue()))
      hash.add(getConstantBytes(value));
    else if (auto large =
                 dyn_cast<DenseResourceElementsAttr>(constant.getValue()))
      hash.add(large.getData());
  });
  hash.attachTo(module);
}

LogicalResult quantopt::describeState(ModuleOp module, CompiledModel &model) {
  FailureOr<StateLayout> layout = StateLayout::get(module);
  if (failed(layout))
    return failure();
  model.stateSize = layout->size;
  model.stateId = layout->getId();
  for (VariableOp variable : module.getOps<VariableOp>()) {
    FailureOr<TensorInfo> info = describeVariable(variable);
    if (failed(info))
      return failure();
    model.variables.push_back(*info);
  }
  return success();
}

namespace {
/// The state's bytes follow it.
struct FileHeader {
  static constexpr std::array<char, 8> expectedMagic{'q', 'o', 's', 't',
                                                     'a', 't', 'e', '\n'};
  static constexpr uint64_t currentVersion = 1;

  std::array<char, 8> magic;
  llvm::support::ulittle64_t version, id;
};
} // namespace

std::string CompiledModel::saveState(const void *state) const {
  FileHeader header{FileHeader::expectedMagic};
  header.version = FileHeader::currentVersion;
  header.id = stateId;
  auto bytes = std::bit_cast<std::array<char, sizeof(header)>>(header);
  return std::string(bytes.begin(), bytes.end())
      .append(static_cast<const char *>(state), stateSize);
}

std::optional<Error> CompiledModel::loadState(std::string_view file,
                                              void *state) const {
  FileHeader header{};
  if (file.copy(reinterpret_cast<char *>(&header), sizeof(header)) !=
          sizeof(header) ||
      header.magic != FileHeader::expectedMagic)
    return makeError("expected a saved state; this is another kind of file");
  if (header.version != FileHeader::currentVersion)
    return makeError("a state of version " + Twine(uint64_t{header.version}) +
                     " needs a later release of quant-opt");
  if (header.id != stateId)
    return makeError("this is the state of another model");
  file.remove_prefix(sizeof(header));
  if (file.size() != stateSize)
    return makeError("expected " + Twine(stateSize) +
                     " bytes of state, found " + Twine(file.size()) +
                     "; the file is cut off or damaged");
  file.copy(static_cast<char *>(state), stateSize);
  return std::nullopt;
}
