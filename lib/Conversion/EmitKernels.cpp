//===- EmitKernels.cpp - From a program to functions ----------------------===//

#include "Steps.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_EMITKERNELSPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// Emits the function that `CInterface.h` describes. It is a tree of switches,
/// as one switch costs time and memory that are quadratic in its cases.
class EntryBuilder {
public:
  EntryBuilder(ProgramOp program, SymbolTable &symbols, StepEmitter &steps)
      : program(program), symbols(symbols), steps(steps),
        converter(program.getContext()) {}

  /// A function, in no module yet, for the steps from `begin` up to `end`.
  func::FuncOp build(int64_t begin, int64_t end);

private:
  enum Argument : uint8_t { Inputs, Outputs, Workspace, Step, Part, Parts };
  static constexpr int64_t maxCases = 128;

  Value loadEdge(ImplicitLocOpBuilder &b, Value array, int64_t edge,
                 int64_t bytes);
  void callGroups(ImplicitLocOpBuilder &b, ValueRange arguments, int64_t begin,
                  int64_t end);

  ProgramOp program;
  SymbolTable &symbols;
  StepEmitter &steps;
  LLVMTypeConverter converter;
};
} // namespace

// A step loads only its own pointers, so a run's time does not grow with steps
// times edges. The cast goes away as the `memref`s are lowered.
Value EntryBuilder::loadEdge(ImplicitLocOpBuilder &b, Value array, int64_t edge,
                             int64_t bytes) {
  Type pointer = array.getType();
  Value entry =
      LLVM::GEPOp::create(b, pointer, pointer, array,
                          ArrayRef<LLVM::GEPArg>(static_cast<int32_t>(edge)));
  MemRefType type = getBufferType(b, bytes);
  Value descriptor = MemRefDescriptor::fromStaticShape(
      b, b.getLoc(), converter, type, LLVM::LoadOp::create(b, pointer, entry));
  return UnrealizedConversionCastOp::create(b, type, descriptor).getResult(0);
}

void EntryBuilder::callGroups(ImplicitLocOpBuilder &b, ValueRange arguments,
                              int64_t begin, int64_t end) {
  int64_t size = maxCases;
  while (size * maxCases < end - begin)
    size *= maxCases;
  assert(begin % size == 0 && "the groups of each level are aligned");
  Value group = arith::DivUIOp::create(b, arguments[Step],
                                       arith::ConstantIndexOp::create(b, size));
  auto cases = llvm::to_vector(
      llvm::seq(begin / size, llvm::divideCeilSigned(end, size)));
  auto choice =
      scf::IndexSwitchOp::create(b, TypeRange(), group, cases, cases.size());
  OpBuilder::InsertionGuard guard(b);
  for (auto [index, region] : llvm::zip_equal(cases, choice.getCaseRegions())) {
    func::FuncOp function =
        build(index * size, std::min(end, (index + 1) * size));
    function.setPrivate();
    symbols.insert(function, program->getIterator());
    b.createBlock(&region);
    func::CallOp::create(b, function, arguments);
    scf::YieldOp::create(b);
  }
  b.createBlock(&choice.getDefaultRegion());
  scf::YieldOp::create(b);
}

func::FuncOp EntryBuilder::build(int64_t begin, int64_t end) {
  ImplicitLocOpBuilder b(program.getLoc(), program.getContext());
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  Type index = b.getIndexType();
  Type workspace = getBufferType(b, program.getWorkspace().value_or(0));
  auto function = func::FuncOp::create(
      b, ("steps." + Twine(begin) + "." + Twine(end)).str(),
      b.getFunctionType({pointer, pointer, workspace, index, index, index},
                        {}));
  b.setInsertionPointToEnd(function.addEntryBlock());
  ValueRange arguments = function.getArguments();
  if (end - begin > maxCases)
    callGroups(b, arguments, begin, end);
  else
    steps.emitCalls(b, begin, end,
                    {[&](Arena arena, int64_t edge, int64_t bytes) {
                       return loadEdge(
                           b,
                           arguments[arena == Arena::Input ? Inputs : Outputs],
                           edge, bytes);
                     },
                     arguments[Workspace], arguments[Step], arguments[Part],
                     arguments[Parts]});
  func::ReturnOp::create(b);
  return function;
}

/// As `getKernel`, if the dispatch has the tables that the kernel will read.
static FailureOr<Kernel> getKernelWithTables(DispatchOp dispatch) {
  FailureOr<Kernel> kernel = getKernel(dispatch);
  if (failed(kernel))
    return failure();
  FailureOr<Tables> wanted = packTables(*kernel);
  if (failed(wanted))
    return failure();
  if (!llvm::equal(*wanted, dispatch.getTables(),
                   [](ArrayRef<char> bytes, Value table) {
                     return table.getDefiningOp<TableOp>().getData() == bytes;
                   }))
    return dispatch.emitOpError(
        "has other tables than its plan and its weights "
        "give; run --pack-weights first");
  return kernel;
}

namespace {
struct EmitKernels : qexec::impl::EmitKernelsPassBase<EmitKernels> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    FailureOr<StateLayout> state = StateLayout::get(getOperation());
    if (failed(state))
      return signalPassFailure();
    for (ProgramOp program :
         llvm::to_vector(getOperation().getOps<ProgramOp>())) {
      StepEmitter steps(program, symbols, *state, /*sharesCode=*/true);
      if (failed(steps.emitKernels(checksTables ? getKernelWithTables
                                                : getKernel)))
        return signalPassFailure();
      steps.replaceProgram(
          EntryBuilder(program, symbols, steps).build(0, steps.getNumSteps()));
    }
    eraseVariables(getOperation());
  }
};
} // namespace
