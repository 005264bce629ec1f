//===- PackWeights.cpp - The tables that kernels read ---------------------===//

#include "Schedule.h"

#include "Dialect/Weights.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_PACKWEIGHTSPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// Makes one table op for each content.
class TablePool {
public:
  /// The bytes of `table` are used again if they are still right.
  void offer(TableOp table) {
    if (std::optional<ArrayRef<char>> data = table.getData())
      entries.try_emplace(*data, Entry{table.getValue()});
  }

  TableOp get(ImplicitLocOpBuilder &b, Bytes bytes);

private:
  struct Entry {
    ElementsAttr value;
    TableOp op;
  };

  ElementsAttr toResource(Builder &b, Bytes bytes) const;

  DenseMap<ArrayRef<char>, Entry> entries;
  int64_t numTables = 0;
};
} // namespace

ElementsAttr TablePool::toResource(Builder &b, Bytes bytes) const {
  auto type = RankedTensorType::get({std::ssize(bytes)}, b.getI8Type());
  if (bytes.empty())
    return DenseElementsAttr::getFromRawBuffer(type, {});
  return createResource(type, "table" + std::to_string(numTables),
                        std::move(bytes));
}

TableOp TablePool::get(ImplicitLocOpBuilder &b, Bytes bytes) {
  Entry entry = entries.lookup(bytes);
  if (entry.op)
    return entry.op;
  if (!entry.value)
    entry.value = toResource(b, std::move(bytes));
  entry.op = TableOp::create(b, b.getType<TableType>(), entry.value);
  ++numTables;
  entries[*entry.op.getData()] = entry;
  return entry.op;
}

LogicalResult qexec::packWeights(ProgramOp program, GetKernelFn getKernel) {
  TablePool pool;
  auto old = llvm::to_vector(program.getBody()->getOps<TableOp>());
  for (TableOp table : old)
    pool.offer(table);
  for (DispatchOp dispatch : program.getDispatches()) {
    FailureOr<Kernel> kernel = getKernel(dispatch);
    if (failed(kernel))
      return failure();
    FailureOr<Tables> contents = packTables(*kernel);
    if (failed(contents))
      return failure();
    ImplicitLocOpBuilder b(dispatch.getLoc(), getOutermost(dispatch));
    SmallVector<Value> tables;
    for (Bytes &bytes : *contents)
      tables.push_back(pool.get(b, std::move(bytes)));
    dispatch.getTablesMutable().assign(tables);
  }
  for (TableOp table : old)
    table.erase();
  return success();
}

namespace {
struct PackWeights : qexec::impl::PackWeightsPassBase<PackWeights> {
  void runOnOperation() override {
    if (failed(packWeights(getOperation(), getKernel)))
      signalPassFailure();
  }
};
} // namespace
