//===- Wasm.cpp - WebAssembly with SIMD -----------------------------------===//

#include "Target.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// The engine allocates the registers, and x86-64 has the fewest. Relaxed SIMD
/// is left out, as its results differ between CPUs.
struct WasmTarget : Target {
  WasmTarget()
      : Target("simd128", llvm::Triple::wasm32, "+simd128", /*lanes=*/4,
               /*registers=*/16) {
    add<WordPairMicrokernel>("dot", /*accumulates=*/false);
  }

  Value addPairProducts(KernelBuilder &b, Value sums, Value lhs,
                        Value rhs) const override {
    return arith::AddIOp::create(
        b, sums, b.call("llvm.wasm.dot", b.getI32Type(), {lhs, rhs}));
  }

private:
  Value narrowToWords(KernelBuilder &b, Value lhs, Value rhs) const override {
    return b.call("llvm.wasm.narrow.signed", b.getI16Type(), {lhs, rhs});
  }
  Value narrowToBytes(KernelBuilder &b, Value lhs, Value rhs,
                      bool isSigned) const override {
    return b.call(isSigned ? "llvm.wasm.narrow.signed"
                           : "llvm.wasm.narrow.unsigned",
                  b.getI8Type(), {lhs, rhs});
  }
};
} // namespace

const Target &qexec::getWasmTarget() {
  static const WasmTarget target;
  return target;
}
