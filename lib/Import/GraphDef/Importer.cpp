//===- Importer.cpp - Read frozen TensorFlow graphs -----------------------===//

#include "../Importers.h"
#include "../UnsupportedOps.h"
#include "Scope.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

static auto getFamilies() {
  return std::array{getArrayOperators(),       getControlFlowOperators(),
                    getElementwiseOperators(), getFloatOperators(),
                    getImageOperators(),       getMovementOperators(),
                    getQuantizedOperators()};
}

std::vector<std::string> qgraph::listGraphDefOperators() {
  std::vector<std::string> names;
  for (ArrayRef<Operator> family : getFamilies())
    for (const Operator &row : family)
      for (StringRef name : llvm::split(row.names, ' '))
        names.emplace_back(name);
  return names;
}

const Operator *graphdef::lookupOperator(StringRef name) {
  for (ArrayRef<Operator> family : getFamilies())
    for (const Operator &row : family)
      if (llvm::is_contained(llvm::split(row.names, ' '), name))
        return &row;
  return nullptr;
}

namespace {
class Importer {
public:
  Importer(const GraphDef &file, const Graph &graph, ModuleOp module)
      : file(file), graph(graph), b(module.getLoc(), module.getBodyRegion()),
        shared{b, file.library()}, scope(shared) {}

  LogicalResult run(FixInputsFn fix);

private:
  LogicalResult importInput(func::FuncOp main, const Edge &edge);
  DictionaryAttr getNames(const Edge &edge);

  const GraphDef &file;
  const Graph &graph;
  ImplicitLocOpBuilder b;
  SharedState shared;
  Scope scope;
};
} // namespace

DictionaryAttr Importer::getNames(const Edge &edge) {
  NamedAttrList names;
  names.set(QGraphDialect::nameAttrName, b.getStringAttr(edge.getName()));
  if (edge.result == 0)
    names.set(QGraphDialect::aliasAttrName,
              b.getStringAttr(edge.getName() + ":0"));
  return names.getDictionary(b.getContext());
}

/// The type of a result of a node that is not imported, by the conventions in
/// which ops name their type attributes.
static Type guessResultType(Node &node, int result) {
  StringRef op = node.def.op();
  bool hasRange = op.starts_with("Quantize") && !op.contains("AndDequantize");
  if (op == "Dequantize" || op == "RequantizationRange" ||
      op.starts_with("FakeQuant") || op == "ResizeBilinear" ||
      op == "ResizeBicubic" || op == "ResizeArea" ||
      ((hasRange || op == "Requantize") && result > 0))
    return node.b.getF32Type();
  if (op == "StringSplit" || op == "SparseReorder")
    return result != 1 ? Type(node.b.getI64Type())
                       : node.getType("T", DT_STRING);
  if (op.contains("Equal") || op == "Less" || op == "Greater")
    return node.b.getI1Type();
  for (StringRef name : {"dtype", "out_type", "output_type", "Toutput", "DstT"})
    if (node.has(name))
      return node.getType(name);
  if (op.starts_with("Decode") || op.starts_with("QuantizedRelu"))
    return node.getType("dtype", DT_QUINT8);
  if (op == "Shape" || (hasRange && !node.has("T")))
    return node.b.getI32Type();
  return node.getType(node.has("Tparams") ? "Tparams" : "T");
}

LogicalResult Importer::importInput(func::FuncOp main, const Edge &edge) {
  constexpr int lastProducerWithoutScalars = 21;
  b.setLoc(locate(*edge.node, b.getContext()));
  Node node(b, *edge.node, scope);
  Type element = guessResultType(node, edge.result);
  Shape shape = StringRef(edge.node->op()).starts_with("Placeholder")
                    ? node.getShape("shape")
                    : Shape();
  if (edge.node->op() == "Placeholder" && shape.hasRank() &&
      shape.getDims().empty() &&
      file.versions().producer() <= lastProducerWithoutScalars)
    shape = Shape();
  if (const AttrValue *recorded = node.find("_output_shapes", AttrValue::kList);
      !shape.hasRank() && recorded &&
      edge.result < recorded->list().shape_size())
    shape = convertShape(recorded->list().shape(edge.result));

  TensorType type = UnrankedTensorType::get(element);
  if (shape.hasRank())
    type = type.clone(shape.getDims());
  if (edge.node->op() == "Placeholder")
    node.reportUnreadAttributes();
  if (node.hasFailed() ||
      failed(verifyTensorType(type, [&] { return node.emitError(); })))
    return failure();
  return main.insertArgument(main.getNumArguments(), type, getNames(edge),
                             b.getLoc());
}

/// Empty if a cut could fall inside a loop or a conditional.
static Outline outline(const Graph &graph) {
  auto name = [](ArrayRef<Edge> edges) {
    return llvm::to_vector(llvm::map_range(edges, [](Edge edge) {
      return Edge{edge.node, std::max(edge.result, 0)}.getName();
    }));
  };
  DenseMap<const NodeDef *, SmallVector<Edge>> read;
  for (const WiredNode &node : graph.nodes) {
    if (node.is("Switch"))
      return {};
    for (const Edge &edge : node.getDataInputs())
      read[edge.node].push_back(edge);
  }
  for (const Edge &edge : graph.outputs)
    read[edge.node].push_back(edge);
  Outline outline{name(graph.inputs), name(graph.outputs)};
  for (const WiredNode &node : graph.nodes)
    outline.nodes.push_back(
        {name(node.getDataInputs()), name(read[node.def]),
         node.is("Const") ? static_cast<int64_t>(node.def->ByteSizeLong()) : 0,
         lookupOperator(node.def->op()) != nullptr});
  return outline;
}

LogicalResult Importer::run(FixInputsFn fix) {
  auto main = func::FuncOp::create(b, "main", b.getFunctionType({}, {}));
  b.setInsertionPointToStart(main.addEntryBlock());
  for (const Edge &edge : graph.inputs)
    if (failed(importInput(main, edge)))
      return failure();
  FailureOr<SmallVector<Value>> fixed = fixInputs(
      main, llvm::map_to_vector(graph.outputs, std::mem_fn(&Edge::getName)),
      fix);
  if (failed(fixed))
    return failure();
  for (auto [edge, input] : llvm::zip_equal(graph.inputs, *fixed))
    scope.define(edge, input);
  b.setLoc(main.getLoc());
  if (failed(scope.importGraph(graph))) {
    outline(graph).suggestCut(b.getContext());
    return failure();
  }

  SmallVector<Value> results;
  SmallVector<DictionaryAttr> names;
  for (const Edge &output : graph.outputs) {
    // A node that nothing reads gives all its results, if it has any.
    bool takesAll = output.result == Edge::control;
    if (!takesAll && failed(scope.getValues(output)))
      return failure();
    for (Edge edge{output.node, std::max(output.result, 0)};
         scope.find(edge) && (takesAll || edge.result == output.result);
         ++edge.result) {
      results.push_back(scope.find(edge));
      names.push_back(getNames(edge));
    }
  }
  setOutputs(main, results, names);
  return success();
}

namespace {
struct FirstError : google::protobuf::io::ErrorCollector {
  void AddError(int line, int column, const std::string &message) override {
    if (text.empty())
      text = llvm::formatv("line {0}, column {1}: {2}", line + 1, column + 1,
                           message);
  }
  // The parser only warns of an unknown field, and names the message.
  void AddWarning(int line, int column, const std::string &message) override {
    if (!StringRef(message).contains('"' + Skipped::descriptor()->full_name() +
                                     '"'))
      AddError(line, column, message);
  }
  std::string text;
};
} // namespace

/// A SavedModel opens with its schema version, where a GraphDef has a node.
static bool isSavedModel(StringRef bytes, bool isText) {
  return isText ? bytes.ltrim().starts_with("saved_model_schema_version")
                : bytes.starts_with("\x08\x01\x12");
}

static LogicalResult parse(StringRef bytes, bool isText, GraphDef &file,
                           Location loc) {
  if (isSavedModel(bytes, isText))
    return emitError(
        loc, "expected a frozen GraphDef, found a SavedModel; freeze it with "
             "convert_variables_to_constants_v2 and save its graph_def");
  if (isText) {
    constexpr int maxNesting = 100;
    FirstError errors;
    google::protobuf::TextFormat::Parser parser;
    parser.RecordErrorsTo(&errors);
    parser.AllowUnknownField(true);
    parser.SetRecursionLimit(maxNesting);
    if (!parser.ParseFromString(bytes.str(), &file) || !errors.text.empty())
      return emitError(loc, "expected a text GraphDef; ") << errors.text;
  } else if (!llvm::isInt<32>(bytes.size()) ||
             !file.ParseFromArray(bytes.data(),
                                  static_cast<int>(bytes.size()))) {
    return emitError(loc, "expected a whole binary GraphDef; the file is cut "
                          "off, damaged or of another kind");
  }
  if (failed(verifyNodeCount(file.node_size(), loc)))
    return failure();
  if (file.node().empty())
    return emitError(loc, "expected a GraphDef with nodes, found none");
  return success();
}

OwningOpRef<ModuleOp> qgraph::importGraphDef(StringRef bytes, bool isText,
                                             const Cut &cut,
                                             MLIRContext *context,
                                             FixInputsFn fix) {
  context->loadDialect<QGraphDialect, func::FuncDialect>();
  Location loc = UnknownLoc::get(context);
  GraphDef file;
  if (failed(parse(bytes, isText, file, loc)))
    return {};
  FailureOr<Graph> graph = Graph::select(file, cut, context);
  if (failed(graph))
    return {};
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  if (failed(Importer(file, *graph, *module).run(fix)))
    return {};
  return module;
}
