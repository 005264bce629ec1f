//===- Qemu.cpp - Running AArch64 code on another machine -----------------===//

#include "Qemu.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <filesystem>
#include <fstream>

using namespace llvm;

static testing::AssertionResult
linkAndRun(const std::string &folder, const std::vector<uint8_t> &expected) {
  std::string program = folder + "/program";
  if (sys::ExecuteAndWait(LLD, {LLD, "--entry=start", AARCH64_RUNNER,
                                folder + "/model.o", "-o", program}) != 0)
    return testing::AssertionFailure() << "it did not link";
  std::string input = folder + "/input";
  std::string output = folder + "/output";
  if (int status = sys::ExecuteAndWait(
          QEMU_AARCH64, {QEMU_AARCH64, "-cpu", "max", program}, std::nullopt,
          {input, output, std::nullopt}))
    return testing::AssertionFailure() << "it ended with status " << status;
  auto result = MemoryBuffer::getFile(output);
  if (!result || (*result)->getBuffer() != toStringRef(expected))
    return testing::AssertionFailure() << "its output differs";
  return testing::AssertionSuccess();
}

testing::AssertionResult
harness::givesUnderQemu(const quantopt::CompiledModel &model,
                        const std::vector<std::vector<uint8_t>> &inputs,
                        const std::vector<uint8_t> &expected) {
  std::string message;
  raw_string_ostream os(message);
  support::endian::Writer writer(os, endianness::little);
  writer.write<uint64_t>(inputs.size());
  for (const std::vector<uint8_t> &input : inputs)
    writer.write<uint64_t>(input.size());
  writer.write<uint64_t>(expected.size());
  for (const std::vector<uint8_t> &input : inputs)
    os << toStringRef(input);

  SmallString<128> path;
  if (std::error_code error =
          sys::fs::createUniqueDirectory("quant-opt-qemu", path))
    return testing::AssertionFailure() << error.message();
  std::string folder(path);
  std::ofstream(folder + "/model.o") << model.object;
  std::ofstream(folder + "/input") << message;
  testing::AssertionResult result = linkAndRun(folder, expected);
  std::filesystem::remove_all(folder);
  return result;
}
