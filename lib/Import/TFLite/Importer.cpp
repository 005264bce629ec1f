//===- Importer.cpp - Read TensorFlow Lite models -------------------------===//

#include "Scope.h"

#include "../Importers.h"
#include "../UnsupportedOps.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::elementsOf;

namespace {
/// Builds `@main` from a subgraph.
class Importer {
public:
  Importer(const tflite::Subgraph &graph, const tflite::Selection &selection,
           TFLiteRuntime runtime, ModuleOp module)
      : graph(graph), selection(selection),
        b(module.getLoc(), module.getBodyRegion()), shared{b, runtime},
        scope(shared, graph) {}

  /// A signature that is named has the model's state even if it uses none.
  LogicalResult run(FixInputsFn fix, bool isNamed);

private:
  LogicalResult reportUnsupportedOperators();
  LogicalResult importInput(func::FuncOp main, int32_t index);
  LogicalResult importInputs(func::FuncOp main, FixInputsFn fix);
  NamedAttrList getNames(int32_t index, bool isInput);

  const tflite::Subgraph &graph;
  const tflite::Selection &selection;
  ImplicitLocOpBuilder b;
  tflite::SharedState shared;
  tflite::Scope scope;
};
} // namespace

LogicalResult Importer::reportUnsupportedOperators() {
  DenseSet<size_t> positions = scope.reportUnsupported(selection);
  if (positions.empty())
    return success();
  auto name = [&](ArrayRef<int32_t> tensors) {
    SmallVector<std::string> names;
    for (int32_t index : tensors)
      if (index != tflite::absentTensor)
        names.push_back(graph.getTensorName(index));
    return names;
  };
  Outline outline{name(selection.inputs), name(selection.outputs)};
  for (auto [index, tensor] :
       llvm::enumerate(elementsOf(graph.getGraph().tensors())))
    if (tensor->buffer() != 0)
      outline.nodes.push_back(
          {{},
           name(static_cast<int32_t>(index)),
           std::ssize(graph.getBytes(
               *graph.getModel().buffers()->Get(tensor->buffer())))});
  for (auto [position, op] : selection.operators)
    outline.nodes.push_back({.inputs = name(elementsOf(op->inputs())),
                             .outputs = name(elementsOf(op->outputs())),
                             .isSupported = !positions.contains(position)});
  outline.suggestCut(b.getContext());
  return failure();
}

/// The signature's name for a tensor comes first; its own is then an alias.
NamedAttrList Importer::getNames(int32_t index, bool isInput) {
  StringAttr own = b.getStringAttr(graph.getTensorName(index));
  NamedAttrList names;
  names.set(QGraphDialect::nameAttrName, own);
  for (const auto *signature : elementsOf(graph.getModel().signature_defs())) {
    if (signature->subgraph_index() != graph.getNumber())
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
  return main.insertArgument(
      main.getNumArguments(), stored->clone(dims),
      attributes.getDictionary(b.getContext()),
      NameLoc::get(b.getStringAttr(graph.getTensorName(index))));
}

LogicalResult Importer::importInputs(func::FuncOp main, FixInputsFn fix) {
  for (int32_t index : selection.inputs)
    if (failed(importInput(main, index)))
      return failure();
  auto outputs = llvm::map_to_vector(selection.outputs, [&](int32_t index) {
    return cast<StringAttr>(getNames(index, /*isInput=*/false)
                                .get(QGraphDialect::nameAttrName))
        .str();
  });
  FailureOr<SmallVector<Value>> inputs = fixInputs(main, outputs, fix);
  if (failed(inputs))
    return failure();
  for (auto [index, input] : llvm::zip_equal(selection.inputs, *inputs))
    if (failed(scope.define(index, input)))
      return failure();
  return success();
}

LogicalResult Importer::run(FixInputsFn fix, bool isNamed) {
  if (failed(reportUnsupportedOperators()))
    return failure();
  auto main = func::FuncOp::create(b, "main", b.getFunctionType({}, {}));
  b.setInsertionPointToStart(main.addEntryBlock());
  if (failed(importInputs(main, fix)) ||
      (isNamed && failed(shared.variables.declareAll(scope))) ||
      failed(scope.importOperators(selection)))
    return failure();

  b.setLoc(main.getLoc());
  SmallVector<Value> results;
  SmallVector<DictionaryAttr> names;
  for (int32_t index : selection.outputs) {
    FailureOr<Value> result = scope.getValue(index);
    if (failed(result))
      return failure();
    results.push_back(*result);
    names.push_back(
        getNames(index, /*isInput=*/false).getDictionary(b.getContext()));
  }
  if (results.empty() && !shared.variables.isUsed())
    return b.emitError("expected an output, the model has none");
  setOutputs(main, results, names);
  // Tables and shape arithmetic leave behind the ops that they were folded
  // from.
  eraseDeadOps(main.front(), scope.getDefiningOps());
  if (isNamed || shared.variables.isUsed())
    shared.variables.addTo(main, graph);
  return success();
}

bool qgraph::isTFLite(llvm::MemoryBufferRef file) {
  return file.getBuffer()
      .substr(sizeof(flatbuffers::uoffset_t))
      .starts_with(tflite::ModelIdentifier());
}

/// Null if `entry` asks for the first subgraph.
static FailureOr<const tflite::SignatureDef *>
findSignature(const tflite::Model &model, StringRef entry, Location loc) {
  auto signatures = elementsOf(model.signature_defs());
  for (const tflite::SignatureDef *signature : signatures)
    if (!entry.empty() && tflite::textOf(signature->key()) == entry)
      return signature;
  if (entry.empty() || entry == "main")
    return nullptr;
  InFlightDiagnostic error = emitError(loc)
                             << "no signature is named '" << entry << "'";
  for (auto [i, signature] : llvm::enumerate(signatures))
    error << (i == 0 ? "; expected '" : " or '")
          << tflite::textOf(signature->key()) << "'";
  return error;
}

OwningOpRef<ModuleOp>
qgraph::importTFLite(llvm::MemoryBufferRef file, const Cut &cut,
                     TFLiteRuntime runtime, StringRef entry,
                     MLIRContext *context, FixInputsFn fix) {
  context->loadDialect<QGraphDialect, func::FuncDialect>();
  Location loc = UnknownLoc::get(context);
  FailureOr<tflite::Subgraph> graph = tflite::Subgraph::open(file, context);
  if (failed(graph))
    return {};
  auto signature = findSignature(graph->getModel(), entry, loc);
  if (failed(signature))
    return {};
  if (*signature)
    graph = graph->openOther((*signature)->subgraph_index(), loc);
  if (failed(graph))
    return {};
  FailureOr<tflite::Selection> selection = tflite::select(*graph, cut, context);
  if (failed(selection))
    return {};
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  if (failed(Importer(*graph, *selection, runtime, *module)
                 .run(fix, *signature != nullptr)))
    return {};
  return module;
}
