//===- TargetFixes.cpp - Ways around faults of LLVM and of CPUs -----------===//
//
// test/Workarounds reproduces each fault of LLVM, and says when its fix can go.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

static bool calls(const Instruction &instruction, Intrinsic::ID intrinsic) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == intrinsic;
}

/// With VBMI, LLVM 22 never finishes legalizing some byte shuffles, so only the
/// functions that ask for its lookup get it.
static void withholdVBMI(Function &function, const TargetMachine &machine) {
  if (any_of(instructions(function), [](const Instruction &instruction) {
        return calls(instruction, Intrinsic::x86_avx512_vpermi2var_qi_512);
      }))
    return;
  std::string features = machine.getTargetFeatureString().str();
  function.addFnAttr("target-features",
                     features + (features.empty() ? "" : ",") + "-avx512vbmi");
}

/// A kernel's fence would move its integers through float registers.
static void dropFences(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (calls(instruction, Intrinsic::arithmetic_fence)) {
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
}

/// Without an FPU these would call `fmaximumf`, which few C libraries have.
static void expandExtremes(Function &function) {
  for (Instruction &call : make_early_inc_range(instructions(function))) {
    bool isMaximum = calls(call, Intrinsic::maximum);
    if (!isMaximum && !calls(call, Intrinsic::minimum))
      continue;
    IRBuilder<> b(&call);
    Value *x = call.getOperand(0);
    Value *y = call.getOperand(1);
    Type *bits = x->getType()->getWithNewType(
        b.getIntNTy(x->getType()->getScalarSizeInBits()));
    Value *xIsNegative = b.CreateIsNeg(b.CreateBitCast(x, bits));
    // Of two zeros the negative one is less, and a NaN always wins.
    Value *xIsLess = b.CreateFCmpOLT(x, y);
    xIsLess = b.CreateSelect(b.CreateFCmpOEQ(x, y), xIsNegative, xIsLess);
    Value *result =
        b.CreateSelect(xIsLess, isMaximum ? y : x, isMaximum ? x : y);
    Value *isNaN = b.CreateFCmpUNO(x, y);
    call.replaceAllUsesWith(
        b.CreateSelect(isNaN, ConstantFP::getQNaN(x->getType()), result));
    call.eraseFromParent();
  }
}

static bool computesOnFloatLanes(const Instruction &instruction) {
  return instruction.getType()->isVectorTy() &&
         (isa<FCmpInst, FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(
              instruction) ||
          (isa<BinaryOperator>(instruction) &&
           instruction.getType()->isFPOrFPVectorTy()));
}

/// Floats by lane make loops so long that pools of constants split them, and
/// LLVM 22 then crashes on Armv8.1-M's loop instructions. It uses none in a
/// loop that has assembly.
static void withholdLoopInstructions(Function &function) {
  for (BasicBlock &block : function) {
    if (none_of(block, computesOnFloatLanes))
      continue;
    IRBuilder<> b(block.getTerminator());
    b.CreateCall(InlineAsm::get(FunctionType::get(b.getVoidTy(), false), "", "",
                                /*hasSideEffects=*/true));
  }
}

/// The vector units of 32-bit Arm flush subnormals to zero, and LLVM 22
/// miscompiles Helium's conversions. The scalar unit is exact.
static void computeFloatsByLane(Function &function) {
  for (Instruction &whole : make_early_inc_range(instructions(function))) {
    if (!computesOnFloatLanes(whole))
      continue;
    IRBuilder<> b(&whole);
    auto *type = cast<FixedVectorType>(whole.getType());
    Value *result = PoisonValue::get(type);
    for (unsigned lane : seq(type->getNumElements())) {
      auto read = [&](unsigned operand) {
        return b.CreateExtractElement(whole.getOperand(operand), lane);
      };
      Value *first = read(0);
      Value *part = nullptr;
      if (auto *cast = dyn_cast<CastInst>(&whole))
        part = b.CreateCast(cast->getOpcode(), first, type->getElementType());
      else if (auto *compare = dyn_cast<FCmpInst>(&whole))
        part = b.CreateFCmp(compare->getPredicate(), first, read(1));
      else
        part = b.CreateNAryOp(whole.getOpcode(), {first, read(1)});
      result = b.CreateInsertElement(result, part, lane);
    }
    whole.replaceAllUsesWith(result);
    whole.eraseFromParent();
  }
}

/// For Helium, LLVM 22 makes a masked store of a select that works in place,
/// and then cannot emit it unless it is aligned. It leaves volatile stores
/// alone.
static void keepStoresWhole(Function &function) {
  using namespace PatternMatch;
  auto select = m_Select(m_Value(), m_Value(), m_Value());
  for (Instruction &instruction : instructions(function))
    if (auto *store = dyn_cast<StoreInst>(&instruction);
        store &&
        match(store->getValueOperand(), m_CombineOr(select, m_BitCast(select))))
      store->setVolatile(true);
}

/// With no vector unit, LLVM would move each byte alone.
static void copyByWords(Function &function) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    auto *load = store ? dyn_cast<LoadInst>(store->getValueOperand()) : nullptr;
    if (!load || !load->hasOneUse() || !load->getType()->isVectorTy())
      continue;
    uint64_t bits = load->getType()->getPrimitiveSizeInBits();
    if (bits % 32 == 0)
      load->mutateType(FixedVectorType::get(
          Type::getInt32Ty(load->getContext()), bits / 32));
  }
}

void quantopt::applyTargetFixes(Function &function,
                                const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  if (triple.isX86())
    withholdVBMI(function, machine);
  if (triple.isX86() || triple.isAArch64())
    return;
  dropFences(function);
  if (triple.isWasm())
    return;
  expandExtremes(function);
  if (triple.isRISCV())
    return;
  const MCSubtargetInfo &cpu = *machine.getMCSubtargetInfo();
  if (cpu.checkFeatures("+lob"))
    withholdLoopInstructions(function);
  if (cpu.checkFeatures("+neon") || cpu.checkFeatures("+mve"))
    computeFloatsByLane(function);
  if (cpu.checkFeatures("+mve"))
    keepStoresWhole(function);
  else if (cpu.checkFeatures("+mclass,+thumb2,-strict-align"))
    copyByWords(function);
}
