//===- Importer.cpp - Read TensorFlow Lite models -------------------------===//

#include "Operators.h"
#include "Selection.h"

#include "../UnsupportedOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include "quant-opt/Import/TFLite.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::elementsOf;

namespace {
/// Builds `@main` from a subgraph, whose operators are stored in running order.
class Importer {
public:
  Importer(const tflite::Subgraph &graph, const tflite::Selection &selection,
           TFLiteRuntime runtime, ModuleOp module)
      : graph(graph), selection(selection), runtime(runtime),
        b(module.getLoc(), module.getBodyRegion()) {}

  LogicalResult run();

private:
  Location locate(const tflite::Operator &op, size_t position);
  LogicalResult reportUnsupportedOperators();
  LogicalResult importInput(func::FuncOp main, int32_t index);
  LogicalResult importOperator(const tflite::Operator &op);
  FailureOr<Value> getValue(int32_t index);
  LogicalResult define(int32_t index, Value value);
  NamedAttrList getNames(int32_t index, bool isInput);
  void eraseFoldedOps(func::FuncOp main);

  const tflite::Subgraph &graph;
  const tflite::Selection &selection;
  TFLiteRuntime runtime;
  ImplicitLocOpBuilder b;
  DenseMap<int32_t, Value> values;
};
} // namespace

/// Operators have no names, so a node goes by its first result's.
Location Importer::locate(const tflite::Operator &op, size_t position) {
  SmallVector<int32_t> outputs = elementsOf(op.outputs());
  return NameLoc::get(b.getStringAttr(outputs.empty()
                                          ? "node" + std::to_string(position)
                                          : graph.getTensorName(outputs[0])));
}

/// `text` as one word of a POSIX shell.
static std::string quoteForShell(StringRef text) {
  return "'" + llvm::join(llvm::split(text, '\''), R"('\'')") + "'";
}

LogicalResult Importer::reportUnsupportedOperators() {
  UnsupportedOps unsupported("operator");
  DenseSet<size_t> positions;
  for (auto [i, op] : selection.operators) {
    if (std::string what = describeIfUnsupported(graph, *op); !what.empty()) {
      unsupported.add(what, locate(*op, i));
      positions.insert(i);
    }
  }
  if (succeeded(unsupported.report()))
    return success();
  std::string flags;
  for (int32_t index : findCutBefore(selection, positions))
    flags += " --to=" + quoteForShell(graph.getTensorName(index));
  if (!flags.empty())
    b.emitError("the nodes before these compile with") << flags;
  return failure();
}

/// The signature's name for a tensor comes first; its own is then an alias.
NamedAttrList Importer::getNames(int32_t index, bool isInput) {
  StringAttr own = b.getStringAttr(graph.getTensorName(index));
  NamedAttrList names;
  names.set(QGraphDialect::nameAttrName, own);
  for (const auto *signature : elementsOf(graph.getModel().signature_defs())) {
    if (signature->subgraph_index() != 0)
      continue;
    for (const tflite::TensorMap *entry :
         elementsOf(isInput ? signature->inputs() : signature->outputs())) {
      StringRef name = tflite::textOf(entry->name());
      if (std::cmp_equal(entry->tensor_index(), index) && !name.empty()) {
        names.set(QGraphDialect::nameAttrName, b.getStringAttr(name));
        names.set(QGraphDialect::aliasAttrName, own);
        return names;
      }
    }
  }
  return names;
}

LogicalResult Importer::define(int32_t index, Value value) {
  if (!values.try_emplace(index, value).second)
    return b.emitError() << "tensor '" << graph.getTensorName(index)
                         << "' is defined twice";
  return success();
}

FailureOr<Value> Importer::getValue(int32_t index) {
  if (Value known = values.lookup(index))
    return known;
  std::string name = graph.getTensorName(index);
  FailureOr<DenseElementsAttr> data = graph.getData(index, b.getLoc());
  if (failed(data))
    return failure();
  if (!*data)
    return b.emitError() << "tensor '" << name
                         << "' is read, but is no input, constant or result "
                            "of an earlier node";
  Value constant = ConstantOp::create(b, NameLoc::get(b.getStringAttr(name)),
                                      *graph.getType(index, b.getLoc()), *data);
  values[index] = constant;
  return constant;
}

LogicalResult Importer::importInput(func::FuncOp main, int32_t index) {
  FailureOr<RankedTensorType> stored = graph.getType(index, b.getLoc());
  if (failed(stored))
    return failure();
  Dims dims(stored->getShape());
  Dims signature = tflite::dimsOf(graph.getTensor(index).shape_signature());
  if (signature.size() == dims.size())
    for (auto [dim, declared] : llvm::zip_equal(dims, signature))
      if (declared == -1)
        dim = ShapedType::kDynamic;

  NamedAttrList attributes = getNames(index, /*isInput=*/true);
  if (ShapedType::isDynamicShape(dims))
    attributes.set(QGraphDialect::defaultShapeAttrName,
                   b.getDenseI64ArrayAttr(stored->getShape()));
  unsigned position = main.getNumArguments();
  if (failed(main.insertArgument(
          position, stored->clone(dims),
          attributes.getDictionary(b.getContext()),
          NameLoc::get(b.getStringAttr(graph.getTensorName(index))))))
    return failure();
  return define(index, main.getArgument(position));
}

LogicalResult Importer::importOperator(const tflite::Operator &op) {
  const tflite::OperatorInfo &info = *lookupOperator(graph.getOpcode(op));
  tflite::Node node(b, op, graph.getOperatorName(op), runtime);
  SmallVector<int32_t> inputs = elementsOf(op.inputs());
  SmallVector<int32_t> outputs = elementsOf(op.outputs());
  if (outputs.size() != getResultLetters(info, outputs.size()).size())
    return node.emitError() << "expected 1 output, found " << outputs.size();
  std::string letters = getInputLetters(info, inputs.size());
  if (inputs.size() > letters.size())
    return node.emitError() << "expected at most " << letters.size()
                            << " inputs, found " << inputs.size();
  inputs.resize(letters.size(), tflite::absentTensor);
  for (auto [position, index] : llvm::enumerate(inputs)) {
    if (index == tflite::absentTensor && llvm::isLower(letters[position]))
      return node.emitError() << "input " << position << " is missing";
    FailureOr<Value> value =
        index == tflite::absentTensor ? Value() : getValue(index);
    if (failed(value))
      return failure();
    node.inputs.push_back(*value);
  }
  FailureOr<Type> element = graph.getElementType(outputs[0], b.getLoc());
  if (failed(element))
    return failure();
  node.resultElement = *element;
  node.storedShape = tflite::dimsOf(graph.getTensor(outputs[0]).shape());

  Values results = info.translate(node);
  if (node.hasFailed())
    return failure();
  for (auto [index, result] : llvm::zip_equal(outputs, results)) {
    element = graph.getElementType(index, b.getLoc());
    if (failed(element))
      return failure();
    node.resultElement = *element;
    Value value = node.withResultElement(result);
    // Each part of a split goes by its own tensor's name.
    if (Operation *last = value.getDefiningOp(); outputs.size() > 1 && last &&
                                                 last->getNumResults() == 1 &&
                                                 last->getLoc() == b.getLoc())
      last->setLoc(NameLoc::get(b.getStringAttr(graph.getTensorName(index))));
    // A result that the cut feeds keeps the fed value.
    if (node.hasFailed() ||
        (!selection.isFed(index) && failed(define(index, value))))
      return failure();
  }
  return success();
}

/// Tables and shape arithmetic leave behind the ops that they were folded from.
void Importer::eraseFoldedOps(func::FuncOp main) {
  DenseSet<Operation *> defining;
  for (Value tensor : values.values())
    defining.insert(tensor.getDefiningOp());
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(main.front())))
    if (!defining.contains(&op) && isOpTriviallyDead(&op))
      op.erase();
}

LogicalResult Importer::run() {
  if (failed(reportUnsupportedOperators()))
    return failure();
  auto main = func::FuncOp::create(b, "main", b.getFunctionType({}, {}));
  b.setInsertionPointToStart(main.addEntryBlock());
  for (int32_t index : selection.inputs)
    if (failed(importInput(main, index)))
      return failure();

  for (auto [i, op] : selection.operators) {
    b.setLoc(locate(*op, i));
    if (failed(importOperator(*op)))
      return failure();
  }

  b.setLoc(main.getLoc());
  SmallVector<Value> results;
  SmallVector<DictionaryAttr> names;
  for (int32_t index : selection.outputs) {
    FailureOr<Value> result = getValue(index);
    if (failed(result))
      return failure();
    results.push_back(*result);
    names.push_back(
        getNames(index, /*isInput=*/false).getDictionary(b.getContext()));
  }
  if (results.empty())
    return b.emitError("expected an output, the model has none");
  func::ReturnOp::create(b, results);
  main.setType(b.getFunctionType(main.getArgumentTypes(),
                                 ValueRange(results).getTypes()));
  main.setAllResultAttrs(names);
  eraseFoldedOps(main);
  return success();
}

bool qgraph::isTFLite(llvm::MemoryBufferRef file) {
  return file.getBuffer()
      .substr(sizeof(flatbuffers::uoffset_t))
      .starts_with(tflite::ModelIdentifier());
}

OwningOpRef<ModuleOp> qgraph::importTFLite(llvm::MemoryBufferRef file,
                                           const Cut &cut,
                                           TFLiteRuntime runtime,
                                           MLIRContext *context) {
  context->loadDialect<QGraphDialect, func::FuncDialect>();
  FailureOr<tflite::Subgraph> graph = tflite::Subgraph::open(file, context);
  if (failed(graph))
    return {};
  FailureOr<tflite::Selection> selection = tflite::select(*graph, cut, context);
  if (failed(selection))
    return {};
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
  if (failed(Importer(*graph, *selection, runtime, *module).run()))
    return {};
  return module;
}
