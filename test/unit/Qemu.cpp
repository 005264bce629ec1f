//===- Qemu.cpp - Running code for other CPUs -----------------------------===//

#include "Qemu.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <filesystem>
#include <fstream>
#include <map>

using namespace llvm;
using namespace harness;

ForeignTarget harness::getAArch64() {
  return {"aarch64-linux-gnu", "aarch64-linux-gnu-gcc -static -nostdlib",
          "qemu-aarch64 -cpu max"};
}

ForeignTarget harness::getCortexM(const std::string &cpu) {
  auto onBoard = [&](const std::string &abi, const std::string &memory,
                     const std::string &board) -> ForeignTarget {
    return {abi == "hard" ? "arm-none-eabihf" : "arm-none-eabi",
            "arm-none-eabi-gcc -mcpu=" + cpu + " -mfloat-abi=" + abi +
                " -Wl,--section-start=.vectors=0," + memory,
            "qemu-system-arm -display none -serial none -monitor none -nic "
            "none -semihosting -M " +
                board + " -kernel"};
  };
  if (cpu == "cortex-m55")
    return onBoard("hard", "-Ttext=0x60000000 -DRAM=0x21000000", "mps3-an547");
  return onBoard("soft", "-Ttext=0x1000 -DRAM=0x20000000",
                 cpu == "cortex-m0plus"
                     ? "microbit -global nrf51-soc.sram-size=0x400000 -global "
                       "nrf51-soc.flash-size=0x400000"
                     : "mps2-an386");
}

ForeignTarget harness::getRiscv32() {
  return {"riscv32-none-elf",
          "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -nolibc "
          "-Wl,--no-relax",
          "qemu-riscv32 -cpu sifive-e31"};
}

ForeignTarget harness::getArmv7() {
  return {"armv7a-linux-gnueabihf",
          "arm-none-eabi-gcc -mcpu=cortex-a9 -mfloat-abi=hard "
          "-Wl,--no-enum-size-warning,-z,noexecstack",
          "qemu-arm -cpu cortex-a9"};
}

ForeignTarget harness::getWasm() {
  return {
      "wasm32", "clang-22 --target=wasm32", "node",
      "-nostdlib -Wl,--entry=start",
      std::filesystem::path(RUNNER_SOURCE).replace_filename("run-wasm.mjs")};
}

static ErrorOr<std::string> findProgram(StringRef command) {
  return sys::findProgramByName(command.split(' ').first);
}

bool ForeignTarget::isInstalled() const {
  return findProgram(compiler) && findProgram(emulator);
}

static int execute(const std::string &command, ArrayRef<StringRef> more,
                   ArrayRef<std::optional<StringRef>> redirects = {}) {
  SmallVector<StringRef> words;
  SplitString(command, words);
  append_range(words, more);
  return sys::ExecuteAndWait(*findProgram(command), words, std::nullopt,
                             redirects, /*SecondsToWait=*/60);
}

namespace {
/// Holds a target's runner, which is compiled once, and the files of each run.
struct Folder {
  explicit Folder(const ForeignTarget &target) {
    SmallString<128> created;
    EXPECT_FALSE(sys::fs::createUniqueDirectory("quant-opt-qemu", created));
    path = created.str();
    EXPECT_EQ(
        execute(target.compiler + " -O1 -ffreestanding -fomit-frame-pointer -c",
                {RUNNER_SOURCE, "-o", path + "/runner.o"}),
        0);
  }
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  std::string path;
};
} // namespace

static testing::AssertionResult
linkAndRun(const ForeignTarget &target, const std::string &folder,
           const std::vector<uint8_t> &expected) {
  std::string program = folder + "/program";
  if (execute(target.compiler + " " + target.linkFlags,
              {folder + "/runner.o", folder + "/model.o", "-o", program}) != 0)
    return testing::AssertionFailure() << "it did not link";
  std::string input = folder + "/input";
  std::string output = folder + "/output";
  std::filesystem::remove(output);
  SmallVector<StringRef> files{target.script, program};
  erase(files, "");
  if (int status =
          execute(target.emulator, files, {input, output, /*warnings=*/""}))
    return testing::AssertionFailure() << "it ended with status " << status;
  auto result = MemoryBuffer::getFile(output);
  if (!result || (*result)->getBuffer() != toStringRef(expected))
    return testing::AssertionFailure() << "its output differs";
  return testing::AssertionSuccess();
}

testing::AssertionResult
harness::givesUnderQemu(const ForeignTarget &target,
                        const quantopt::CompiledModel &model,
                        const std::vector<std::vector<uint8_t>> &inputs,
                        const std::vector<uint8_t> &expected) {
  std::string message;
  raw_string_ostream os(message);
  support::endian::Writer writer(os, endianness::little);
  writer.write<uint32_t>(1);
  writer.write<uint32_t>(inputs.size());
  writer.write<uint32_t>(1);
  for (const std::vector<uint8_t> &input : inputs)
    writer.write<uint32_t>(input.size());
  writer.write<uint32_t>(expected.size());
  for (const std::vector<uint8_t> &input : inputs)
    os << toStringRef(input);

  static std::map<std::string, Folder> folders;
  const std::string &folder =
      folders.try_emplace(target.compiler, target).first->second.path;
  std::ofstream(folder + "/model.o") << model.object;
  std::ofstream(folder + "/input") << message;
  return linkAndRun(target, folder, expected);
}
