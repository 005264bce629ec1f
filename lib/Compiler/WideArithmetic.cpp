//===- WideArithmetic.cpp - 64 bits on Thumb-1 ----------------------------===//

#include "Internal.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {
struct Halves {
  Value *low, *high;
};
} // namespace

static Halves split(IRBuilder<> &b, Value *wide) {
  Value *low = b.CreateTrunc(wide, b.getInt32Ty());
  return {low, b.CreateTrunc(b.CreateLShr(wide, 32), b.getInt32Ty())};
}

static Value *join(IRBuilder<> &b, Halves halves) {
  Value *high = b.CreateShl(b.CreateZExt(halves.high, b.getInt64Ty()), 32);
  return b.CreateOr(high, b.CreateZExt(halves.low, b.getInt64Ty()));
}

/// The signed product of two i32, from those of their 16-bit digits. It is a
/// function, as there is one for each result of a tile.
static Function *getWideningProduct(Function &caller) {
  constexpr StringLiteral name = "multiply.wide";
  if (Function *known = caller.getParent()->getFunction(name))
    return known;
  IRBuilder<> b(caller.getContext());
  Function *function = Function::Create(
      FunctionType::get(b.getInt64Ty(), {b.getInt32Ty(), b.getInt32Ty()},
                        /*isVarArg=*/false),
      Function::InternalLinkage, name, caller.getParent());
  function->addFnAttrs(
      AttrBuilder(b.getContext(), caller.getAttributes().getFnAttrs()));
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", function));
  auto getDigits = [&](Value *word) -> Halves {
    Value *low = b.CreateAnd(word, 0xffff);
    return {low, b.CreateAShr(word, 16)};
  };
  Halves x = getDigits(function->getArg(0));
  Halves y = getDigits(function->getArg(1));
  auto addProduct = [&](Value *sum, Value *lhs, Value *rhs) {
    return b.CreateAdd(sum, b.CreateMul(lhs, rhs));
  };
  Value *carry = b.CreateLShr(b.CreateMul(x.low, y.low), 16);
  Halves first = getDigits(addProduct(carry, x.high, y.low));
  Value *second = b.CreateAShr(addProduct(first.low, x.low, y.high), 16);
  Value *high = addProduct(b.CreateAdd(first.high, second), x.high, y.high);
  b.CreateRet(
      join(b, {b.CreateMul(function->getArg(0), function->getArg(1)), high}));
  return function;
}

static Value *expandProduct(IRBuilder<> &b, Instruction &product) {
  std::array operands{split(b, product.getOperand(0)),
                      split(b, product.getOperand(1))};
  Value *result = b.CreateCall(getWideningProduct(*product.getFunction()),
                               {operands[0].low, operands[1].low});
  for (auto [i, halves] : enumerate(operands)) {
    if (ComputeNumSignBits(product.getOperand(i), product.getDataLayout()) > 32)
      continue;
    // What the operand has beyond its low half, taken as signed.
    Value *rest = b.CreateAdd(halves.high, b.CreateLShr(halves.low, 31));
    result = b.CreateAdd(
        result,
        join(b, {b.getInt32(0), b.CreateMul(rest, operands[1 - i].low)}));
  }
  return result;
}

static Value *expandShift(IRBuilder<> &b, Instruction &shift) {
  Halves value = split(b, shift.getOperand(0));
  Value *amount = b.CreateTrunc(shift.getOperand(1), b.getInt32Ty());
  Value *crosses = b.CreateICmpUGE(amount, b.getInt32(32));
  amount = b.CreateAnd(amount, 31);
  bool goesLeft = shift.getOpcode() == Instruction::Shl;
  // One half gets bits of both, and the other is shifted alone.
  Value *mixed =
      b.CreateIntrinsic(goesLeft ? Intrinsic::fshl : Intrinsic::fshr,
                        b.getInt32Ty(), {value.high, value.low, amount});
  Value *alone = b.CreateBinOp(cast<BinaryOperator>(shift).getOpcode(),
                               goesLeft ? value.low : value.high, amount);
  Value *fill = shift.getOpcode() == Instruction::AShr
                    ? b.CreateAShr(value.high, 31)
                    : b.getInt32(0);
  mixed = b.CreateSelect(crosses, alone, mixed);
  alone = b.CreateSelect(crosses, fill, alone);
  return join(b, goesLeft ? Halves{alone, mixed} : Halves{mixed, alone});
}

void quantopt::expandWideArithmetic(Module &module) {
  for (Function &function : module) {
    for (Instruction &wide : make_early_inc_range(instructions(function))) {
      bool isProduct = wide.getOpcode() == Instruction::Mul;
      if (!wide.getType()->isIntegerTy(64) ||
          (!isProduct &&
           (!wide.isShift() || isa<Constant>(wide.getOperand(1)))))
        continue;
      IRBuilder<> b(&wide);
      wide.replaceAllUsesWith(isProduct ? expandProduct(b, wide)
                                        : expandShift(b, wide));
      wide.eraseFromParent();
    }
  }
}
