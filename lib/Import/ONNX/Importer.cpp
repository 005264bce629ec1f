//===- Importer.cpp - ONNX to qgraph --------------------------------------===//

#include "../Importers.h"
#include "../UnsupportedOps.h"
#include "Dialect/ControlFlow.h"
#include "Functions.h"
#include "Graph.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

constexpr int64_t firstOpset = 7;
/// A later one may change what an op means.
constexpr int64_t lastOpset = 29;

namespace {
class Importer {
public:
  Importer(const GraphProto &file, int64_t opset, const ONNXOptions &options,
           TensorReader &tensors, MLIRContext *context)
      : file(file), opset(opset), options(options), tensors(tensors),
        b(UnknownLoc::get(context), context) {}

  OwningOpRef<ModuleOp> run(FixInputsFn fix);

private:
  /// Selects the nodes, and reports those that are unsupported.
  LogicalResult select(ArrayRef<StringRef> captured);
  LogicalResult importMain(func::FuncOp main, FixInputsFn fix);
  FailureOr<Values> importSubgraph(const GraphProto &subgraph,
                                   ValueRange arguments);
  /// Gives the outputs.
  FailureOr<Values> importNodes();
  LogicalResult importInput(func::FuncOp main, StringRef name);
  FailureOr<TensorType> inferType(StringRef name);
  LogicalResult importNode(const NodeProto &def);
  FailureOr<Value> getValue(StringRef name, bool mayBeResource = false);
  const ValueInfoProto *findInfo(StringRef name) const;
  /// The attributes of an input or an output.
  FailureOr<NamedAttrList> describeEdge(StringRef name);

  const GraphProto &file;
  int64_t opset;
  const ONNXOptions &options;
  TensorReader &tensors;
  ImplicitLocOpBuilder b;
  Graph graph;
  llvm::StringMap<Value> values;
  llvm::StringMap<Narrow> narrow;
  int depth = 0;
};
} // namespace

/// The type of a tensor that the file does not describe, from the nodes before
/// it.
FailureOr<TensorType> Importer::inferType(StringRef name) {
  ONNXOptions before{.cut = {.to = {name.str()}},
                     .dataFolder = options.dataFolder};
  OwningOpRef<ModuleOp> module =
      Importer(file, opset, before, tensors, b.getContext())
          .run(/*fix=*/nullptr);
  if (!module)
    return b.emitError("to cut here the model must give this tensor's type; "
                       "add it with onnx.shape_inference");
  auto part = cast<func::FuncOp>(module->front());
  if (part.getResultAttr(0, QGraphDialect::float16AttrName))
    narrow[name] = Narrow::Half;
  return cast<TensorType>(part.getResultTypes().front());
}

const ValueInfoProto *Importer::findInfo(StringRef name) const {
  for (const ValueInfoProto &info : llvm::concat<const ValueInfoProto>(
           file.input(), file.value_info(), file.output()))
    if (info.name() == name)
      return &info;
  return nullptr;
}

FailureOr<NamedAttrList> Importer::describeEdge(StringRef name) {
  if (const ValueInfoProto *info = findInfo(name); info && info->has_type())
    narrow[name] = getNarrow(info->type().tensor_type().elem_type());
  NamedAttrList attributes;
  attributes.set(QGraphDialect::nameAttrName, b.getStringAttr(name));
  if (narrow.lookup(name) == Narrow::Half)
    attributes.set(QGraphDialect::float16AttrName, b.getUnitAttr());
  else if (narrow.lookup(name) != Narrow::No)
    return emitError(locate(name, b.getContext()),
                     "an input or output of four bits is unsupported");
  return attributes;
}

static Type getHalfBitsType(Builder &b) {
  return b.getIntegerType(16, /*isSigned=*/false);
}

LogicalResult Importer::importInput(func::FuncOp main, StringRef name) {
  b.setLoc(locate(name, b.getContext()));
  const ValueInfoProto *info = findInfo(name);
  FailureOr<TensorType> type =
      info ? convertType(*info, b.getContext(), [&] { return b.emitError(); })
           : inferType(name);
  if (failed(type))
    return failure();
  FailureOr<NamedAttrList> attributes = describeEdge(name);
  if (failed(attributes))
    return failure();
  if (narrow.lookup(name) == Narrow::Half)
    type = cast<TensorType>(type->clone(getHalfBitsType(b)));
  SmallVector<StringRef> symbols;
  if (info)
    for (const auto &dim : info->type().tensor_type().shape().dim())
      symbols.push_back(dim.dim_param());
  if (!llvm::all_of(symbols, std::mem_fn(&StringRef::empty)))
    attributes->set(QGraphDialect::dimNamesAttrName,
                    b.getStrArrayAttr(symbols));

  return main.insertArgument(main.getNumArguments(), *type,
                             attributes->getDictionary(b.getContext()),
                             b.getLoc());
}

FailureOr<Value> Importer::getValue(StringRef name, bool mayBeResource) {
  if (Value value = values.lookup(name))
    return value;
  const TensorProto *initializer = graph.initializers.lookup(name);
  if (!initializer)
    return b.emitError()
           << "'" << name
           << "' is an optional output of its node, which is unsupported";
  narrow[name] = getNarrow(initializer->data_type());
  Location loc = locate(name, b.getContext());
  auto report = [&] { return emitError(loc); };
  FailureOr<ElementsAttr> value =
      mayBeResource
          ? tensors.readWeights(*initializer, report)
          : FailureOr<ElementsAttr>(tensors.read(*initializer, report));
  if (failed(value))
    return failure();
  Value constant = ConstantOp::create(b, loc, value->getType(), *value);
  return isa<DenseElementsAttr>(*value) ? values[name] = constant : constant;
}

static Narrow getNarrowOf(const Node &node, Value result) {
  if (node.narrowResult)
    return *node.narrowResult;
  for (auto [input, narrow] : llvm::zip_equal(node.inputs, node.narrowInputs))
    if (narrow != Narrow::No &&
        getElementTypeOrSelf(input) == getElementTypeOrSelf(result))
      return narrow;
  return Narrow::No;
}

LogicalResult Importer::importNode(const NodeProto &def) {
  b.setLoc(locate(def, b.getContext()));
  auto importGraph = [&](const GraphProto &subgraph, ValueRange arguments) {
    return importSubgraph(subgraph, arguments);
  };
  Node node(b, def, opset, tensors, importGraph);
  // Constants must be made out here, where later nodes see them too.
  for (StringRef name : findCaptures(def))
    if (failed(getValue(name)))
      return failure();
  const Operator &row =
      *lookupOperator(getOperatorName(def.domain(), def.op_type()));
  for (StringRef name : def.input()) {
    FailureOr<Value> value =
        name.empty() ? Value()
                     : getValue(name, row.weights == node.inputs.size());
    if (failed(value))
      return failure();
    node.inputs.push_back(*value);
    node.narrowInputs.push_back(narrow.lookup(name));
  }
  checkSignature(node, row.signature);
  if (node.hasFailed())
    return failure();
  Results results = row.translate(node);
  node.reportUnreadAttributes();
  if (node.hasFailed())
    return failure();
  // A result that the cut feeds keeps the fed value.
  for (auto [name, result] : llvm::zip(def.output(), results))
    if (!name.empty() && result && values.try_emplace(name, result).second)
      narrow[name] = getNarrowOf(node, result);
  return success();
}

FailureOr<Values> Importer::importNodes() {
  Location loc = b.getLoc();
  for (const NodeProto *def : graph.nodes)
    if (failed(importNode(*def)))
      return failure();
  b.setLoc(loc);
  Values results;
  for (StringRef name : graph.outputs) {
    FailureOr<Value> value = getValue(name);
    if (failed(value))
      return failure();
    results.push_back(*value);
  }
  return results;
}

FailureOr<Values> Importer::importSubgraph(const GraphProto &subgraph,
                                           ValueRange arguments) {
  ONNXOptions whole{.dataFolder = options.dataFolder};
  Importer inner(subgraph, opset, whole, tensors, b.getContext());
  inner.b = b;
  inner.depth = depth + 1;
  SmallVector<StringRef> captured = findCaptures(subgraph);
  if (failed(verifyNesting(inner.depth, b.getLoc())) ||
      failed(verifyNodeCount(subgraph.node_size(), b.getLoc())) ||
      failed(inner.select(captured)))
    return failure();
  for (StringRef name : captured) {
    inner.values[name] = values.at(name);
    inner.narrow[name] = narrow.lookup(name);
  }
  for (auto [input, argument] : llvm::zip_equal(subgraph.input(), arguments))
    inner.values[input.name()] = argument;
  return inner.importNodes();
}

LogicalResult Importer::importMain(func::FuncOp main, FixInputsFn fix) {
  b.setInsertionPointToStart(main.addEntryBlock());
  for (StringRef name : graph.inputs)
    if (failed(importInput(main, name)))
      return failure();
  FailureOr<SmallVector<Value>> inputs =
      fixInputs(main, llvm::to_vector_of<std::string>(graph.outputs), fix);
  if (failed(inputs))
    return failure();
  for (auto [name, input] : llvm::zip_equal(graph.inputs, *inputs))
    values[name] = narrow.lookup(name) == Narrow::Half
                       ? fromHalfBits(input).evaluate(b)
                       : input;
  b.setLoc(main.getLoc());
  FailureOr<Values> results = importNodes();
  if (failed(results))
    return failure();
  SmallVector<DictionaryAttr> names;
  for (auto [name, result] : llvm::zip_equal(graph.outputs, *results)) {
    FailureOr<NamedAttrList> attributes = describeEdge(name);
    if (failed(attributes))
      return failure();
    if (!getElementTypeOrSelf(result).isF32())
      attributes->erase(QGraphDialect::float16AttrName);
    else if (narrow.lookup(name) == Narrow::Half)
      result = toHalfBits(result).evaluate(b, getHalfBitsType(b));
    names.push_back(attributes->getDictionary(b.getContext()));
  }
  setOutputs(main, *results, names);
  // What was folded, or went into types and attributes, is left unused.
  eraseDeadOps(main.front());
  return success();
}

LogicalResult Importer::select(ArrayRef<StringRef> captured) {
  FailureOr<Graph> selected =
      Graph::select(file, captured, options, b.getContext());
  if (failed(selected))
    return failure();
  graph = std::move(*selected);
  UnsupportedOps unsupported;
  for (const NodeProto *node : graph.nodes)
    if (std::string name = getOperatorName(node->domain(), node->op_type());
        !lookupOperator(name))
      unsupported.add(name, locate(*node, b.getContext()));
  return unsupported.report();
}

static int64_t countBytes(const TensorProto &tensor) {
  auto bytes = static_cast<int64_t>(tensor.ByteSizeLong());
  for (const auto &entry : tensor.external_data())
    if (uint32_t length = 0;
        entry.key() == "length" && llvm::to_integer(entry.value(), length))
      bytes += length;
  return bytes;
}

static Outline outline(const Graph &graph) {
  auto copy = [](const auto &names) {
    return SmallVector<std::string>(names.begin(), names.end());
  };
  Outline outline{copy(graph.inputs), copy(graph.outputs)};
  for (const auto &[name, tensor] : graph.initializers)
    outline.nodes.push_back({{}, {name.str()}, countBytes(*tensor)});
  for (const NodeProto *node : graph.nodes) {
    Outline::Node &made = outline.nodes.emplace_back(
        Outline::Node{copy(node->input()), copy(node->output())});
    made.inputs.append(copy(findCaptures(*node)));
    llvm::erase(made.inputs, "");
    made.isSupported =
        lookupOperator(getOperatorName(node->domain(), node->op_type())) !=
        nullptr;
    for (const AttributeProto &attribute : node->attribute())
      made.bytes += countBytes(attribute.t());
  }
  return outline;
}

OwningOpRef<ModuleOp> Importer::run(FixInputsFn fix) {
  if (failed(select({}))) {
    outline(graph).suggestCut(b.getContext());
    return {};
  }
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  // ONNX Runtime fuses by default.
  (*module)->setAttr(QGraphDialect::foldAttrName, b.getStringAttr("integer"));
  b.setInsertionPointToStart(module->getBody());
  if (failed(importMain(
          func::FuncOp::create(b, "main", b.getFunctionType({}, {})), fix)))
    return {};
  return module;
}

static FailureOr<int64_t> parse(StringRef bytes, ModelProto &model,
                                Location loc) {
  if (!llvm::isInt<32>(bytes.size()) ||
      !model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      !model.has_graph())
    return emitError(loc, "expected a whole ONNX model; the file is cut off, "
                          "damaged or of another kind");
  if (failed(verifyNodeCount(model.graph().node_size(), loc)))
    return failure();
  // The last import of a domain wins.
  llvm::StringMap<int64_t> versions;
  for (const auto &imported : model.opset_import())
    versions[isStandard(imported.domain()) ? "" : imported.domain()] =
        imported.version();
  if (int64_t version = versions.lookup("com.microsoft"); version > 1)
    return emitError(loc) << "opset " << version
                          << " of com.microsoft is unsupported";
  if (versions.contains("")) {
    int64_t opset = versions[""];
    if (opset < firstOpset || opset > lastOpset)
      return emitError(loc)
             << "opset " << opset
             << " is unsupported; bring the model to one from " << firstOpset
             << " to " << lastOpset << " with onnx.version_converter";
    return opset;
  }
  if (llvm::any_of(model.graph().node(), [](const NodeProto &node) {
        return isStandard(node.domain());
      }))
    return emitError(
        loc, "expected the model to name its opset; the file may be cut off");
  return firstOpset;
}

OwningOpRef<ModuleOp> qgraph::importONNX(StringRef bytes,
                                         const ONNXOptions &options,
                                         StringRef realFolder,
                                         MLIRContext *context,
                                         FixInputsFn fix) {
  context->loadDialect<QGraphDialect, func::FuncDialect>();
  ModelProto model;
  FailureOr<int64_t> opset = parse(bytes, model, UnknownLoc::get(context));
  if (failed(opset) || failed(expandFunctions(model, context)))
    return {};
  TensorReader tensors({options.dataFolder, realFolder}, context);
  return Importer(model.graph(), *opset, options, tensors, context).run(fix);
}
