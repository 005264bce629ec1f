//===- Emulator.cpp - Run code for instruction sets that we lack ----------===//

#include "Emulator.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

/// The operands lie one after another, each `bytes` long.
using Emulation = void (*)(void *result, const char *operands, int64_t bytes);

/// vpmaddwd, vpdpwssd and vpdpbusd.
template <typename Lhs, typename Rhs, bool Accumulates>
static void dot(void *result, const char *operands, int64_t bytes) {
  constexpr int64_t depth = 4 / sizeof(Lhs);
  const char *factors = operands + (Accumulates ? bytes : 0);
  const auto *lhs = reinterpret_cast<const Lhs *>(factors);
  const auto *rhs = reinterpret_cast<const Rhs *>(factors + bytes);
  for (int64_t lane = 0; lane < bytes / 4; ++lane) {
    uint32_t sum =
        Accumulates ? reinterpret_cast<const uint32_t *>(operands)[lane] : 0;
    for (int64_t i = lane * depth; i < (lane + 1) * depth; ++i)
      sum += lhs[i] * rhs[i];
    static_cast<uint32_t *>(result)[lane] = sum;
  }
}

/// vpmaddubsw.
static void addBytePairs(void *result, const char *operands, int64_t bytes) {
  const auto *lhs = reinterpret_cast<const uint8_t *>(operands);
  const auto *rhs = reinterpret_cast<const int8_t *>(operands + bytes);
  for (int64_t i = 0; i < bytes; i += 2)
    static_cast<int16_t *>(result)[i / 2] = static_cast<int16_t>(std::clamp(
        lhs[i] * rhs[i] + lhs[i + 1] * rhs[i + 1], INT16_MIN, INT16_MAX));
}

/// vpackssdw, vpacksswb and vpackuswb.
template <typename From, typename To>
static void pack(void *result, const char *operands, int64_t bytes) {
  auto *next = static_cast<To *>(result);
  for (int64_t part = 0; part < bytes; part += 16)
    for (int64_t operand : {0, 1})
      for (From value : ArrayRef(reinterpret_cast<const From *>(
                                     operands + operand * bytes + part),
                                 16 / sizeof(From)))
        *next++ = static_cast<To>(
            std::clamp<From>(value, std::numeric_limits<To>::min(),
                             std::numeric_limits<To>::max()));
}

/// vpshufb.
static void shuffle(void *result, const char *operands, int64_t bytes) {
  for (int64_t i = 0; i < bytes; ++i) {
    auto index = static_cast<uint8_t>(operands[bytes + i]);
    static_cast<char *>(result)[i] =
        index >= 128 ? '\0' : operands[i / 16 * 16 + index % 16];
  }
}

/// vpermi2b, whose indices lie between the table's halves.
static void permute(void *result, const char *operands, int64_t bytes) {
  for (int64_t i = 0; i < bytes; ++i) {
    int64_t index = operands[bytes + i] & (2 * bytes - 1);
    static_cast<char *>(result)[i] =
        operands[index < bytes ? index : index + bytes];
  }
}

static Emulation findInstruction(StringRef intrinsic) {
  const std::pair<StringRef, Emulation> instructions[] = {
      {"pmadd.wd", dot<int16_t, int16_t, false>},
      {"pmaddw.d", dot<int16_t, int16_t, false>},
      {"pmadd.ub.sw", addBytePairs},
      {"pmaddubs.w", addBytePairs},
      {"vpdpwssd", dot<int16_t, int16_t, true>},
      {"vpdpbusd", dot<uint8_t, int8_t, true>},
      {"packssdw", pack<int32_t, int16_t>},
      {"packsswb", pack<int16_t, int8_t>},
      {"packuswb", pack<int16_t, uint8_t>},
      {"pshuf.b", shuffle},
      {"vpermi2var.qi", permute}};
  for (auto [name, instruction] : instructions)
    if (intrinsic.contains(name))
      return instruction;
  reportFatalInternalError("no emulation of " + intrinsic);
}

/// A function of the intrinsic's type that calls its emulation.
static Function *createStandIn(Function &intrinsic) {
  Function *standIn =
      Function::Create(intrinsic.getFunctionType(), Function::InternalLinkage,
                       "emulated", intrinsic.getParent());
  IRBuilder<> b(BasicBlock::Create(intrinsic.getContext(), "", standIn));
  Type *type = intrinsic.getReturnType();
  Value *result = b.CreateAlloca(type);
  Value *operands = b.CreateAlloca(type, b.getInt32(standIn->arg_size()));
  for (Argument &argument : standIn->args())
    b.CreateStore(&argument,
                  b.CreateConstGEP1_32(type, operands, argument.getArgNo()));
  auto address =
      reinterpret_cast<uintptr_t>(findInstruction(intrinsic.getName()));
  b.CreateCall(
      FunctionType::get(b.getVoidTy(),
                        {b.getPtrTy(), b.getPtrTy(), b.getInt64Ty()}, false),
      b.CreateIntToPtr(b.getInt64(address), b.getPtrTy()),
      {result, operands, b.getInt64(type->getPrimitiveSizeInBits() / 8)});
  b.CreateRet(b.CreateLoad(type, result));
  return standIn;
}

harness::Program harness::emulate(const std::string &llvmIR) {
  auto context = std::make_unique<LLVMContext>();
  SMDiagnostic problem;
  std::unique_ptr<Module> module =
      parseAssemblyString(llvmIR, problem, *context);
  if (!module)
    reportFatalInternalError(problem.getMessage());
  for (Function &function : make_early_inc_range(module->functions())) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    if (function.getName().starts_with("llvm.x86.")) {
      function.replaceAllUsesWith(createStandIn(function));
      function.eraseFromParent();
    }
  }

  ExitOnError check("emulator: ");
  std::shared_ptr<orc::LLJIT> jit = check(orc::LLJITBuilder().create());
  check(jit->addIRModule({std::move(module), std::move(context)}));
  auto *getSize = check(jit->lookup("model_workspace_size")).toPtr<size_t()>();
  auto *run = check(jit->lookup("model_run_parallel"))
                  .toPtr<int(const void *const *, void *const *, void *,
                             decltype(quantopt::ThreadPool::parallelFor),
                             void *, size_t)>();
  return {getSize(),
          [jit, run](const void *const *inputs, void *const *outputs,
                     void *workspace, const quantopt::ThreadPool &threads) {
            return run(inputs, outputs, workspace, threads.parallelFor,
                       threads.pool, threads.threads) == 0;
          }};
}
