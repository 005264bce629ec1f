//===- Thumb1.cpp - Cortex-M0+ and M23 ------------------------------------===//

#include "Assembly.h"
#include "Microcontroller.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// Only an unsigned load takes a constant offset, so the weights are stored 128
/// higher, and the sum of the inputs makes up for that. A product overwrites
/// its weight, and the high registers, which can only add, hold sums. So each
/// takes three instructions.
class RowMicrokernel : public AssemblyMicrokernel {
public:
  explicit RowMicrokernel(const Target &target)
      : AssemblyMicrokernel(target, "muls", FactorKind::Bytes, /*depth=*/1,
                            /*weightBias=*/128) {}

  bool fits(Tile tile) const override {
    return tile.pixels == 1 && tile.vectors <= 8;
  }
  double getStepCycles(Tile tile, bool) const override {
    return 3 * static_cast<double>(tile.vectors + 1);
  }

private:
  enum Temporary : uint8_t { Product, Input, InputSum };

  RegisterRoles assignRegisters(Tile tile) const override;
  void writeAll(ThumbWriter &out, const Terms &terms) const override;
  void writeSteps(ThumbWriter &out, int64_t steps, bool) const override;
};

struct Thumb1Target : MicrocontrollerTarget {
  Thumb1Target()
      : MicrocontrollerTarget("thumb1", llvm::Triple::thumb,
                              "+mclass,-thumb2,-reserve-r9",
                              {.registers = 6, .product = 4, .epilogue = 25}) {
    add<RowMicrokernel>();
  }
};
} // namespace

RegisterRoles RowMicrokernel::assignRegisters(Tile tile) const {
  RegisterRoles roles{
      .sums = {"r6", "r7", "r12", "lr", "r8", "r10", "r11", "r9"},
      .pixels = {"r0"},
      .weights = "r1",
      .counter = "r2",
      .temporaries = {"r3", "r4", "r5"}};
  roles.sums.truncate(tile.vectors);
  return roles;
}

void RowMicrokernel::writeAll(ThumbWriter &out, const Terms &terms) const {
  StringRef inputSum = out.temporaries[InputSum];
  out.write("movs {0}, #0", inputSum);
  AssemblyMicrokernel::writeAll(out, terms);
  out.write("lsls {0}, {0}, #7", inputSum);
  out.write("rsbs {0}, {0}, #0", inputSum);
  for (StringRef sum : out.sums)
    out.write("add {0}, {1}", sum, inputSum);
}

void RowMicrokernel::writeSteps(ThumbWriter &out, int64_t steps, bool) const {
  constexpr int64_t mostOffset = 31;
  StringRef product = out.temporaries[Product];
  StringRef input = out.temporaries[Input];
  int64_t offset = 0;
  for (int64_t step = 0; step < steps; ++step) {
    out.write("ldrb {0}, [{1}, #{2}]", input, out.pixels[0], step);
    out.write("sxtb {0}, {0}", input);
    out.write("add {0}, {1}", out.temporaries[InputSum], input);
    for (StringRef sum : out.sums) {
      if (offset > mostOffset)
        out.advance(out.weights, std::exchange(offset, 0));
      out.write("ldrb {0}, [{1}, #{2}]", product, out.weights, offset++);
      out.write("muls {0}, {1}, {0}", product, input);
      out.write("add {0}, {1}", sum, product);
    }
  }
  out.advance(out.pixels[0], steps);
  out.advance(out.weights, offset);
}

const Target &qexec::getThumb1Target() {
  static const Thumb1Target target;
  return target;
}
