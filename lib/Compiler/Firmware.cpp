//===- Firmware.cpp - Objects for a system with no OS ---------------------===//

#include "Internal.h"

#include "llvm/IR/Module.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Binary.h"

using namespace llvm;

void quantopt::nameWeightSection(Module &module, StringRef name) {
  for (GlobalVariable &global : module.globals())
    if (global.getName().starts_with("table_"))
      global.setSection((".rodata.weights." + name).str());
}

Expected<std::string> quantopt::removeStackNote(StringRef object) {
  objcopy::ConfigManager config;
  cantFail(config.Common.ToRemove.addMatcher(objcopy::NameOrPattern::create(
      ".note.GNU-stack", objcopy::MatchStyle::Literal,
      [](llvm::Error error) { return error; })));
  auto binary = cantFail(object::createBinary(MemoryBufferRef(object, "")));
  std::string bytes;
  raw_string_ostream os(bytes);
  if (llvm::Error error = objcopy::executeObjcopyOnBinary(config, *binary, os))
    return error;
  return bytes;
}
