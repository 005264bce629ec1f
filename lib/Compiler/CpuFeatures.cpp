//===- CpuFeatures.cpp - The instruction sets that code needs -------------===//

#include "Internal.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/RISCVISAInfo.h"

#include <map>

using namespace llvm;

namespace {
/// A feature that code generation may use unasked, and the bits in which the
/// CPU reports it. Hypervisors hide many others, which must not stop a run.
struct CpuidBit {
  StringLiteral feature;
  uint32_t leaf, subleaf;
  /// EAX, EBX, ECX or EDX.
  unsigned word;
  unsigned bit;
  /// The registers that the operating system must save, as bits of XCR0.
  uint32_t state = 0;
  /// Any of this many bits, from `bit` up, shows the feature.
  unsigned width = 1;
};

struct IdField {
  StringLiteral feature;
  StringLiteral systemRegister;
  /// The first of four bits, which hold a level.
  unsigned bit;
  unsigned least = 1;
};
} // namespace

constexpr uint32_t extended = 0x80000001;
constexpr uint32_t ymm = 0x6;
constexpr uint32_t zmm = 0xe6;
constexpr uint32_t apx = 1 << 19;
constexpr CpuidBit cpuidBits[] = {
    {"sse3", 1, 0, 2, 0},
    {"ssse3", 1, 0, 2, 9},
    {"sse4.1", 1, 0, 2, 19},
    {"sse4.2", 1, 0, 2, 20},
    {"movbe", 1, 0, 2, 22},
    {"popcnt", 1, 0, 2, 23},
    {"fma", 1, 0, 2, 12, ymm},
    {"avx", 1, 0, 2, 28, ymm},
    {"f16c", 1, 0, 2, 29, ymm},
    {"bmi", 7, 0, 1, 3},
    {"bmi2", 7, 0, 1, 8},
    {"gfni", 7, 0, 2, 8},
    {"avx2", 7, 0, 1, 5, ymm},
    {"avx512f", 7, 0, 1, 16, zmm},
    {"avx512dq", 7, 0, 1, 17, zmm},
    {"avx512ifma", 7, 0, 1, 21, zmm},
    {"avx512cd", 7, 0, 1, 28, zmm},
    {"avx512bw", 7, 0, 1, 30, zmm},
    {"avx512vl", 7, 0, 1, 31, zmm},
    {"avx512vbmi", 7, 0, 2, 1, zmm},
    {"avx512vbmi2", 7, 0, 2, 6, zmm},
    {"avx512vnni", 7, 0, 2, 11, zmm},
    {"avx512bitalg", 7, 0, 2, 12, zmm},
    {"avx512vpopcntdq", 7, 0, 2, 14, zmm},
    {"avx512fp16", 7, 0, 3, 23, zmm},
    {"avx512bf16", 7, 1, 0, 5, zmm},
    {"avx10.1", 7, 1, 3, 19, zmm},
    {"avxvnni", 7, 1, 0, 4, ymm},
    {"avxifma", 7, 1, 0, 23, ymm},
    {"avxvnniint8", 7, 1, 3, 4, ymm},
    {"avxneconvert", 7, 1, 3, 5, ymm},
    {"avxvnniint16", 7, 1, 3, 10, ymm},
    {"ccmp", 7, 1, 3, 21, apx},
    {"cf", 7, 1, 3, 21, apx},
    {"egpr", 7, 1, 3, 21, apx},
    {"ndd", 7, 1, 3, 21, apx},
    {"nf", 7, 1, 3, 21, apx},
    {"ppx", 7, 1, 3, 21, apx},
    {"push2pop2", 7, 1, 3, 21, apx},
    {"zu", 7, 1, 3, 21, apx},
    {"avx10.2", 0x24, 0, 1, 1, zmm, 7}, // A version number above 1.
    {"sahf", extended, 0, 2, 0},
    {"lzcnt", extended, 0, 2, 5},
    {"sse4a", extended, 0, 2, 6},
    {"xop", extended, 0, 2, 11, ymm},
    {"fma4", extended, 0, 2, 16, ymm},
    {"tbm", extended, 0, 2, 21},
};

// Not every assembler knows the later registers by name.
constexpr StringLiteral isar2 = "S3_0_C0_C6_2";
constexpr StringLiteral isar3 = "S3_0_C0_C6_3";
constexpr StringLiteral zfr0 = "S3_0_C0_C4_4";
constexpr IdField idFields[] = {
    {"dotprod", "ID_AA64ISAR0_EL1", 44},
    {"sha3", "ID_AA64ISAR0_EL1", 32}, // For its three-way logic.
    {"i8mm", "ID_AA64ISAR1_EL1", 52},
    {"fptoint", "ID_AA64ISAR1_EL1", 32},
    {"fullfp16", "ID_AA64PFR0_EL1", 16},
    {"sve", "ID_AA64PFR0_EL1", 32},
    {"sve2", zfr0, 0},
    {"sve2p1", zfr0, 0, 2},
    {"mops", isar2, 16},
    {"cssc", isar2, 52},
    {"cmpbr", isar2, 52, 2},
    {"faminmax", isar3, 4},
    {"fprcvt", isar3, 28},
};

/// Those of 32-bit Arm, which a program cannot ask its CPU about.
constexpr StringLiteral armFeatures[] = {
    "thumb2",    "dsp",       "hwdiv",         "hwdiv-arm", "vfp2sp",
    "vfp3d16sp", "vfp4d16sp", "fp-armv8d16sp", "fullfp16",  "fp64",
    "d32",       "neon",      "dotprod",       "i8mm",      "lob",
    "mve",       "mve.fp"};

static bool has(const TargetMachine &machine, StringRef feature) {
  return machine.getMCSubtargetInfo()->checkFeatures(("+" + feature).str());
}

template <typename Row>
static SmallVector<Row> getEnabled(ArrayRef<Row> rows,
                                   const TargetMachine &machine) {
  return filter_to_vector<4>(
      rows, [&](const Row &row) { return has(machine, row.feature); });
}

std::vector<std::string>
quantopt::getRequiredFeatures(const TargetMachine &machine) {
  std::vector<std::string> names;
  if (machine.getTargetTriple().isX86())
    for (const CpuidBit &row : getEnabled<CpuidBit>(cpuidBits, machine))
      names.emplace_back(row.feature);
  if (machine.getTargetTriple().isAArch64())
    for (const IdField &row : getEnabled<IdField>(idFields, machine))
      names.emplace_back(row.feature);
  if (machine.getTargetTriple().isARM() || machine.getTargetTriple().isThumb())
    for (StringRef feature : armFeatures)
      if (has(machine, feature))
        names.emplace_back(feature);
  if (machine.getTargetTriple().isWasm() && has(machine, "simd128"))
    names.emplace_back("simd128");
  if (machine.getTargetTriple().isRISCV())
    for (const SubtargetFeatureKV &row :
         machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
      if (StringRef name = row.Key;
          name != "i" && RISCVISAInfo::isSupportedExtensionFeature(name))
        names.emplace_back(name);
  return names;
}

bool quantopt::isTested(const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  if (triple.isWasm())
    return has(machine, "simd128");
  if (!triple.isOSBinFormatELF())
    return false;
  if (triple.isRISCV())
    return has(machine, "m") && !has(machine, "e");
  if (triple.isAArch64())
    return has(machine, "neon");
  if (triple.isX86())
    return true;
  // Armv8-M Baseline is the one M profile that has its own features, and no
  // Thumb-2.
  if (has(machine, "mclass"))
    return has(machine, "thumb2") || !has(machine, "v8m");
  return has(machine, "aclass") && has(machine, "neon");
}

bool quantopt::canCheckCpu(const TargetMachine &machine) {
  // Linux answers for AArch64's ID registers; other systems would stop the
  // program.
  const Triple &triple = machine.getTargetTriple();
  return triple.isX86() || (triple.isAArch64() && triple.isOSLinux());
}

void quantopt::compileForAnyCpu(Function &function,
                                const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  if (!triple.isX86() && !triple.isAArch64())
    return;
  function.addFnAttr("target-cpu", triple.isX86() ? "x86-64" : "generic");
  function.addFnAttr("target-features", "");
}

static Value *callAssembly(IRBuilder<> &b, Type *result, const Twine &text,
                           StringRef constraints,
                           ArrayRef<Value *> operands = {}) {
  auto *type = FunctionType::get(
      result,
      map_to_vector(operands,
                    [](Value *operand) { return operand->getType(); }),
      false);
  return b.CreateCall(
      InlineAsm::get(type, text.str(), constraints, /*hasSideEffects=*/true),
      operands);
}

/// Returns 0 unless `condition` holds, and goes on.
static void require(IRBuilder<> &b, Value *condition) {
  Function *function = b.GetInsertBlock()->getParent();
  auto *next = BasicBlock::Create(b.getContext(), "", function);
  auto *lacking = BasicBlock::Create(b.getContext(), "", function);
  b.CreateCondBr(condition, next, lacking);
  IRBuilder<>(lacking).CreateRet(b.getInt32(0));
  b.SetInsertPoint(next);
}

static void checkX86(IRBuilder<> &b, ArrayRef<CpuidBit> rows) {
  Type *word = b.getInt32Ty();
  std::map<std::pair<uint32_t, uint32_t>, Value *> leaves;
  auto read = [&](uint32_t leaf, uint32_t subleaf, unsigned index) {
    Value *&words = leaves[{leaf, subleaf}];
    if (!words)
      words = callAssembly(b, StructType::get(word, word, word, word), "cpuid",
                           "={ax},={bx},={cx},={dx},0,2",
                           {b.getInt32(leaf), b.getInt32(subleaf)});
    return b.CreateExtractValue(words, index);
  };
  auto requireBits = [&](Value *value, uint32_t bits) {
    require(b, b.CreateICmpEQ(b.CreateAnd(value, bits), b.getInt32(bits)));
  };
  uint32_t state = 0;
  for (const CpuidBit &row : rows) {
    // A leaf past the last one gives another's contents.
    if (!leaves.contains({row.leaf, row.subleaf}))
      require(b, b.CreateICmpUGE(read(row.leaf & 0x80000000, 0, 0),
                                 b.getInt32(row.leaf)));
    require(b, b.CreateIsNotNull(b.CreateAnd(
                   read(row.leaf, row.subleaf, row.word),
                   maskTrailingOnes<uint32_t>(row.width) << row.bit)));
    state |= row.state;
  }
  if (state == 0)
    return;
  constexpr uint32_t hasXgetbv = 1 << 27;
  requireBits(read(1, 0, 2), hasXgetbv);
  Value *saved = callAssembly(b, StructType::get(word, word), "xgetbv",
                              "={ax},={dx},{cx}", b.getInt32(0));
  requireBits(b.CreateExtractValue(saved, 0), state);
}

void quantopt::emitCpuCheck(Function &function, const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  IRBuilder<> b(BasicBlock::Create(function.getContext(), "", &function));
  if (triple.isX86())
    checkX86(b, getEnabled<CpuidBit>(cpuidBits, machine));
  else if (canCheckCpu(machine))
    for (const IdField &row : getEnabled<IdField>(idFields, machine)) {
      Value *fields = callAssembly(b, b.getInt64Ty(),
                                   "mrs $0, " + row.systemRegister, "=r");
      Value *level = b.CreateAnd(b.CreateLShr(fields, row.bit), 0xf);
      require(b, b.CreateICmpUGE(level, b.getInt64(row.least)));
    }
  b.CreateRet(b.getInt32(1));
}
