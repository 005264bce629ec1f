//===- Assembly.cpp - Inner loops in Thumb assembly -----------------------===//

#include "Assembly.h"
#include "Target.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

//===----------------------------------------------------------------------===//
// ThumbWriter
//===----------------------------------------------------------------------===//

// A byte at a time, as there is no pool of constants within reach.
void ThumbWriter::set(StringRef name, uint32_t value) {
  if (llvm::isUInt<8>(value))
    return write("movs {0}, #{1}", name, value);
  set(name, value >> 8);
  write("lsls {0}, {0}, #8", name);
  if (value % 256 != 0)
    write("adds {0}, #{1}", name, value % 256);
}

void ThumbWriter::advance(StringRef pointer, int64_t bytes) {
  StringRef instruction = bytes < 0 ? "subs" : "adds";
  int64_t size = std::abs(bytes);
  if (!llvm::isUInt<8>(size)) {
    set(temporaries[0], size);
    write("{0} {1}, {1}, {2}", instruction, pointer, temporaries[0]);
  } else if (size != 0) {
    write("{0} {1}, #{2}", instruction, pointer, size);
  }
}

void ThumbWriter::repeat(int64_t trips, function_ref<void()> body) {
  if (trips == 0)
    return;
  if (trips == 1)
    return body();
  if (depth != 0)
    write("push {{{0}}", counter);
  set(counter, trips);
  write("{0}:", ++depth);
  size_t top = lines.size();
  body();
  write("subs {0}, #1", counter);
  // Thumb-1 has a conditional branch for only so many instructions.
  constexpr size_t reach = 124;
  if (lines.size() - top <= reach) {
    write("bne {0}b", depth);
  } else {
    write("beq 9f");
    write("b {0}b", depth);
    write("9:");
  }
  if (--depth != 0)
    write("pop {{{0}}", counter);
}

//===----------------------------------------------------------------------===//
// AssemblyMicrokernel
//===----------------------------------------------------------------------===//

int64_t AssemblyMicrokernel::writeLoops(ThumbWriter &out, const Terms &terms,
                                        ArrayRef<Terms::Loop> loops) const {
  if (loops.empty()) {
    out.repeat(terms.runSteps / terms.unroll,
               [&] { writeSteps(out, terms.unroll, terms.areAligned); });
    writeSteps(out, terms.runSteps % terms.unroll, terms.areAligned);
    return terms.runSteps * getStepBytes();
  }
  auto [trips, strideBytes] = loops.front();
  if (trips == 1)
    return writeLoops(out, terms, loops.drop_front());
  out.repeat(trips, [&] {
    int64_t moved = writeLoops(out, terms, loops.drop_front());
    for (StringRef pixel : out.pixels)
      out.advance(pixel, strideBytes - moved);
  });
  return trips * strideBytes;
}

void AssemblyMicrokernel::writeAll(ThumbWriter &out, const Terms &terms) const {
  writeLoops(out, terms, terms.loops);
}

/// The sums and then the pointers are both read and written.
static std::string getConstraints(const RegisterRoles &roles) {
  SmallVector<StringRef> changed = roles.sums;
  changed.append(roles.pixels);
  changed.push_back(roles.weights);
  SmallVector<StringRef> lost = roles.temporaries;
  lost.append({roles.counter, "cc", "memory"});
  SmallVector<std::string> constraints;
  for (const auto &[prefix, names] :
       {std::pair("=", changed), std::pair("", changed), std::pair("~", lost)})
    for (StringRef name : names)
      constraints.push_back((Twine(prefix) + "{" + name + "}").str());
  return llvm::join(constraints, ",");
}

Values AssemblyMicrokernel::sum(KernelBuilder &b, Tile tile, ValueRange sums,
                                const Terms &terms) const {
  ThumbWriter out(assignRegisters(tile));
  writeAll(out, terms);

  Values operands;
  for (Value vector : sums)
    for (int64_t lane : llvm::seq(target.lanes))
      operands.push_back(vector::ExtractOp::create(b, vector, lane));
  for (const Address &place :
       llvm::concat<const Address>(terms.pixels, ArrayRef(terms.weights)))
    operands.push_back(
        arith::IndexCastOp::create(b, b.getI32Type(), b.getPointer(place)));
  Type type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), SmallVector<Type>(operands.size(), b.getI32Type()));
  Value results =
      LLVM::InlineAsmOp::create(
          b, type, operands, llvm::join(out.lines, "\n"), getConstraints(out),
          /*has_side_effects=*/true, /*is_align_stack=*/false,
          LLVM::tailcallkind::TailCallKind::None, /*asm_dialect=*/nullptr,
          /*operand_attrs=*/nullptr)
          .getRes();

  Values next(sums.size(), b.zeroRegister());
  for (int64_t i : llvm::seq(std::ssize(out.sums))) {
    Value scalar = LLVM::ExtractValueOp::create(b, results, i);
    Value &vector = next[i / target.lanes];
    vector = vector::InsertOp::create(b, scalar, vector, i % target.lanes);
  }
  return next;
}
