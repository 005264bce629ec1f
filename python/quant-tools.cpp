//===- quant-tools.cpp - The tools and the linker as one program ----------===//
#include "Tools.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

LLD_HAS_DRIVER(elf)
LLD_HAS_DRIVER(wasm)

static int runLinker(int argc, char **argv) {
  return lld::lldMain(
             llvm::ArrayRef(argv, argc), llvm::outs(), llvm::errs(),
             {{lld::Gnu, &lld::elf::link}, {lld::Wasm, &lld::wasm::link}})
      .retCode;
}

// The name that it is called by chooses.
int main(int argc, char **argv) {
  auto *run = llvm::StringSwitch<int (*)(int, char **)>(
                  llvm::sys::path::filename(argv[0]))
                  .Case("quant-compile", runCompile)
                  .Case("quant-opt", runOpt)
                  .Case("quant-run", runRun)
                  .Case("quant-translate", runTranslate)
                  .Default(runLinker);
  return run(argc, argv);
}
