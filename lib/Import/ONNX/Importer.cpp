//===- Importer.cpp - ONNX to qgraph --------------------------------------===//

#include "../UnsupportedOps.h"
#include "Graph.h"
#include "Node.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

constexpr int64_t firstOpset = 10;

static bool isStandard(StringRef domain) {
  return domain.empty() || domain == "ai.onnx";
}

static std::string getOperatorName(const NodeProto &node) {
  return isStandard(node.domain()) ? node.op_type()
                                   : node.domain() + "." + node.op_type();
}

static auto getFamilies() {
  return std::array{getElementwiseOperators(), getIndexingOperators(),
                    getPoolOperators(),        getProductOperators(),
                    getQuantizedOperators(),   getReductionOperators(),
                    getResizeOperators(),      getShapeOperators()};
}

std::vector<std::string> qgraph::listONNXOperators() {
  std::vector<std::string> names;
  for (ArrayRef<Operator> family : getFamilies())
    for (const Operator &row : family)
      names.emplace_back(row.name);
  return names;
}

static const Operator *lookupOperator(StringRef name) {
  for (ArrayRef<Operator> family : getFamilies())
    if (const auto *row = std::ranges::find(family, name, &Operator::name);
        row != family.end())
      return row;
  return nullptr;
}

/// What a letter of a signature asks for, if `element` is not that.
static StringRef findUnmetNeed(char letter, Type element) {
  switch (llvm::toLower(letter)) {
  case 'f':
    return element.isF32() ? "" : "expected floats";
  case 'n':
    return element.isF32() ? "" : "all but floats are unsupported";
  case 'q':
    return element.isInteger(8) ? "" : "expected 8-bit integers";
  case 'i':
    return element.isInteger(32) || element.isInteger(64)
               ? ""
               : "expected int32 or int64";
  case 'b':
    return element.isInteger(1) ? "" : "expected booleans";
  default:
    return "";
  }
}

static void checkSignature(Node &node, StringRef signature) {
  if (!signature.consume_back("*") && node.inputs.size() > signature.size()) {
    node.emitError() << "expected at most " << signature.size()
                     << " inputs, found " << node.inputs.size();
    return;
  }
  for (size_t i = 0; i < std::max(signature.size(), node.inputs.size()); ++i) {
    char letter = signature[std::min(i, signature.size() - 1)];
    if (!node[i] && llvm::isLower(letter))
      node.emitError() << "input " << i << " is missing";
    if (StringRef need =
            node[i] ? findUnmetNeed(letter, node.getElement(i)) : "";
        !need.empty())
      node.emitError() << "input " << i << ": " << need << ", found "
                       << node.getElement(i);
  }
}

namespace {
class Importer {
public:
  Importer(const GraphProto &file, int64_t opset, const ONNXOptions &options,
           MLIRContext *context)
      : file(file), opset(opset), options(options),
        b(UnknownLoc::get(context), context) {}

  OwningOpRef<ModuleOp> run();

private:
  LogicalResult importGraph(func::FuncOp main);
  LogicalResult importInput(func::FuncOp main, StringRef name);
  FailureOr<TensorType> inferType(StringRef name);
  LogicalResult importNode(const NodeProto &def);
  FailureOr<Value> getValue(StringRef name);

  const GraphProto &file;
  int64_t opset;
  const ONNXOptions &options;
  ImplicitLocOpBuilder b;
  Graph graph;
  llvm::StringMap<Value> values;
};
} // namespace

/// The type of a tensor that the file does not describe, from the nodes before
/// it.
FailureOr<TensorType> Importer::inferType(StringRef name) {
  ONNXOptions before{.cut = {.to = {name.str()}},
                     .dataFolder = options.dataFolder};
  OwningOpRef<ModuleOp> module =
      Importer(file, opset, before, b.getContext()).run();
  if (!module)
    return b.emitError("to cut here the model must give this tensor's type; "
                       "add it with onnx.shape_inference");
  return cast<TensorType>(
      cast<func::FuncOp>(module->front()).getResultTypes().front());
}

LogicalResult Importer::importInput(func::FuncOp main, StringRef name) {
  b.setLoc(locate(name, b.getContext()));
  auto described = llvm::concat<const ValueInfoProto>(
      file.input(), file.value_info(), file.output());
  auto info = llvm::find_if(described, [&](const ValueInfoProto &each) {
    return each.name() == name;
  });
  bool isDescribed = info != described.end();
  FailureOr<TensorType> type =
      isDescribed
          ? convertType(*info, b.getContext(), [&] { return b.emitError(); })
          : inferType(name);
  if (failed(type))
    return failure();

  NamedAttrList attributes;
  attributes.set(QGraphDialect::nameAttrName, b.getStringAttr(name));
  SmallVector<StringRef> symbols;
  if (isDescribed)
    for (const auto &dim : (*info).type().tensor_type().shape().dim())
      symbols.push_back(dim.dim_param());
  if (!llvm::all_of(symbols, std::mem_fn(&StringRef::empty)))
    attributes.set(QGraphDialect::dimNamesAttrName, b.getStrArrayAttr(symbols));

  unsigned position = main.getNumArguments();
  if (failed(main.insertArgument(position, *type,
                                 attributes.getDictionary(b.getContext()),
                                 b.getLoc())))
    return failure();
  values[name] = main.getArgument(position);
  return success();
}

FailureOr<Value> Importer::getValue(StringRef name) {
  if (Value value = values.lookup(name))
    return value;
  const TensorProto *initializer = graph.initializers.lookup(name);
  if (!initializer)
    return b.emitError()
           << "'" << name
           << "' is an optional output of its node, which is unsupported";
  Location loc = locate(name, b.getContext());
  auto value = readTensor(*initializer, options.dataFolder, b.getContext(),
                          [&] { return emitError(loc); });
  if (failed(value))
    return failure();
  return values[name] = ConstantOp::create(b, loc, value->getType(), *value);
}

LogicalResult Importer::importNode(const NodeProto &def) {
  b.setLoc(locate(def, b.getContext()));
  Node node(b, def, opset, options.dataFolder);
  for (StringRef name : def.input()) {
    FailureOr<Value> value = name.empty() ? Value() : getValue(name);
    if (failed(value))
      return failure();
    node.inputs.push_back(*value);
  }
  const Operator &row = *lookupOperator(getOperatorName(def));
  checkSignature(node, row.signature);
  if (node.hasFailed())
    return failure();
  Results results = row.translate(node);
  node.reportUnreadAttributes();
  if (node.hasFailed())
    return failure();
  // A result that the cut feeds keeps the fed value.
  for (auto [name, result] : llvm::zip(def.output(), *results))
    values.try_emplace(name, result);
  return success();
}

LogicalResult Importer::importGraph(func::FuncOp main) {
  b.setInsertionPointToStart(main.addEntryBlock());
  for (StringRef name : graph.inputs)
    if (failed(importInput(main, name)))
      return failure();
  for (const NodeProto *def : graph.nodes)
    if (failed(importNode(*def)))
      return failure();

  b.setLoc(main.getLoc());
  SmallVector<Value> results;
  SmallVector<DictionaryAttr> names;
  for (StringRef name : graph.outputs) {
    FailureOr<Value> value = getValue(name);
    if (failed(value))
      return failure();
    results.push_back(*value);
    names.push_back(b.getDictionaryAttr(
        b.getNamedAttr(QGraphDialect::nameAttrName, b.getStringAttr(name))));
  }
  func::ReturnOp::create(b, results);
  main.setType(b.getFunctionType(main.getArgumentTypes(),
                                 ValueRange(results).getTypes()));
  main.setAllResultAttrs(names);

  // What was folded, or went into types and attributes, is left unused.
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(main.front())))
    if (isOpTriviallyDead(&op))
      op.erase();
  return success();
}

OwningOpRef<ModuleOp> Importer::run() {
  FailureOr<Graph> selected = Graph::select(file, options, b.getContext());
  if (failed(selected))
    return {};
  graph = std::move(*selected);
  UnsupportedOps unsupported;
  for (const NodeProto *node : graph.nodes)
    if (std::string name = getOperatorName(*node); !lookupOperator(name))
      unsupported.add(name, locate(*node, b.getContext()));
  if (failed(unsupported.report()))
    return {};

  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  // ONNX Runtime fuses by default.
  (*module)->setAttr(QGraphDialect::foldAttrName, b.getStringAttr("integer"));
  b.setInsertionPointToStart(module->getBody());
  if (failed(importGraph(
          func::FuncOp::create(b, "main", b.getFunctionType({}, {})))))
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
  for (const auto &imported : model.opset_import()) {
    if (!isStandard(imported.domain()))
      continue;
    if (imported.version() < firstOpset)
      return emitError(loc)
             << "opset " << imported.version()
             << " is unsupported; bring the model to " << firstOpset
             << " or later with onnx.version_converter";
    return imported.version();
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
                                         MLIRContext *context) {
  context->loadDialect<QGraphDialect, func::FuncDialect>();
  ModelProto model;
  FailureOr<int64_t> opset = parse(bytes, model, UnknownLoc::get(context));
  if (failed(opset))
    return {};
  return Importer(model.graph(), *opset, options, context).run();
}
