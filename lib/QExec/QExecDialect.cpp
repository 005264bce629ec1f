//===- QExecDialect.cpp - Registration, syntax and generated code ---------===//

#include "QExec.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qexec;

/// The version comes first, so that a later format is refused as that and not
/// for its syntax.
static ParseResult parseVersion(OpAsmParser &parser, IntegerAttr &version) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseAttribute(version, parser.getBuilder().getI64Type()))
    return failure();
  if (version.getInt() > ProgramOp::currentVersion)
    return parser.emitError(loc) << "version " << version.getInt()
                                 << " needs a later release of quant-opt";
  return success();
}

static void printVersion(OpAsmPrinter &printer, Operation *,
                         IntegerAttr version) {
  printer << version.getInt();
}

static ParseResult parseSignature(OpAsmParser &parser, TypeAttr &type,
                                  ArrayAttr &inputAttrs,
                                  ArrayAttr &outputAttrs) {
  SmallVector<Type> inputs;
  SmallVector<Type> outputs;
  SmallVector<DictionaryAttr> onInputs;
  SmallVector<DictionaryAttr> onOutputs;
  if (call_interface_impl::parseFunctionSignature(
          parser, inputs, onInputs, outputs, onOutputs,
          /*mustParseEmptyResult=*/false))
    return failure();
  Builder &b = parser.getBuilder();
  auto toArray = [&](ArrayRef<DictionaryAttr> lists) {
    return b.getArrayAttr(
        llvm::map_to_vector(lists, [&](DictionaryAttr list) -> Attribute {
          return list ? list : b.getDictionaryAttr({});
        }));
  };
  type = TypeAttr::get(b.getFunctionType(inputs, outputs));
  inputAttrs = toArray(onInputs);
  outputAttrs = toArray(onOutputs);
  return success();
}

static void printSignature(OpAsmPrinter &printer, Operation *, TypeAttr type,
                           ArrayAttr inputAttrs, ArrayAttr outputAttrs) {
  auto function = cast<FunctionType>(type.getValue());
  call_interface_impl::printFunctionSignature(
      printer, function.getInputs(), inputAttrs, /*isVariadic=*/false,
      function.getResults(), outputAttrs);
}

static ParseResult parseResultName(OpAsmParser &parser, StringAttr &name) {
  name = parser.getBuilder().getStringAttr(parser.getResultName(0).first);
  return success();
}

static void printResultName(OpAsmPrinter &, Operation *, StringAttr) {}

/// The number of an edge, the name of a variable, or nothing.
static ParseResult parsePlace(OpAsmParser &parser, IntegerAttr &edge,
                              FlatSymbolRefAttr &variable) {
  if (StringAttr name; succeeded(parser.parseOptionalSymbolName(name))) {
    variable = FlatSymbolRefAttr::get(name);
    return success();
  }
  int64_t number = 0;
  OptionalParseResult parsed = parser.parseOptionalInteger(number);
  if (!parsed.has_value())
    return success();
  edge = parser.getBuilder().getI64IntegerAttr(number);
  return *parsed;
}

static void printPlace(OpAsmPrinter &printer, Operation *, IntegerAttr edge,
                       FlatSymbolRefAttr variable) {
  if (edge)
    printer << ' ' << edge.getInt();
  if (variable)
    printer << ' ' << variable;
}

template <typename OpT>
static LogicalResult readPropertiesByName(DialectBytecodeReader &reader,
                                          OperationState &state) {
  DictionaryAttr attributes;
  if (failed(reader.readAttribute(attributes)))
    return failure();
  return OpT::setPropertiesFromAttr(
      state.getOrAddProperties<typename OpT::Properties>(), attributes,
      [&] { return reader.emitError(); });
}

static void writePropertiesByName(DialectBytecodeWriter &writer,
                                  Operation *op) {
  writer.writeAttribute(op->getPropertiesAsAttribute());
}

#include "QExec/QExecDialect.cpp.inc"
#include "QExec/QExecEnums.cpp.inc"
#include "QExec/QExecInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "QExec/QExecAttributes.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "QExec/QExecTypes.cpp.inc"

#define GET_OP_CLASSES
#include "QExec/QExecOps.cpp.inc"

void QExecDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "QExec/QExecAttributes.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "QExec/QExecTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "QExec/QExecOps.cpp.inc"
      >();
}
