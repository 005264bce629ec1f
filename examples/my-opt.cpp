// An MLIR tool that has quant-opt's dialect, passes and pipelines beside a pass
// of its own:
//
//   quant-translate --import digits.tflite |
//     my-opt --optimize-graph --count-products -o /dev/null

#include <quant-opt/Compiler/Pipelines.h>
#include <quant-opt/Dialect/QGraph.h>

#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

using namespace mlir;

namespace {
struct CountProducts : PassWrapper<CountProducts, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CountProducts)

  StringRef getArgument() const override { return "count-products"; }

  void runOnOperation() override {
    int count = 0;
    getOperation().walk([&](qgraph::WeightedSumOpInterface) { ++count; });
    llvm::outs() << count << " convolutions and matmuls\n";
  }
};
} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  qgraph::registerDialects(registry);
  qgraph::registerPasses();
  registerPass([] { return std::make_unique<CountProducts>(); });
  return asMainReturnCode(MlirOptMain(argc, argv, "my-opt", registry));
}
