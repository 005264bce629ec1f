//===- QGraphDialect.cpp - Registration and generated code ----------------===//

#include "Sizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "quant-opt/Dialect/QGraph.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;

/// The attribute after a clause's keyword. Left to itself, `oilist` would print
/// an optional attribute in its short form but parse only the long one.
template <typename AttrT>
static ParseResult parseClause(OpAsmParser &parser, AttrT &attr) {
  return parser.parseCustomAttributeWithFallback(attr, Type());
}

template <typename AttrT>
static void printClause(OpAsmPrinter &printer, Operation *, AttrT attr) {
  printer.printStrippedAttrOrType(attr);
}

static ParseResult parseConstantType(OpAsmParser &parser, ElementsAttr value,
                                     Type &type) {
  if (succeeded(parser.parseOptionalKeyword("as")))
    return parser.parseType(type);
  type = value.getType();
  return success();
}

static void printConstantType(OpAsmPrinter &printer, Operation *,
                              ElementsAttr value, Type type) {
  if (type != value.getType())
    printer << " as " << type;
}

static ParseResult parseConstantType(OpAsmParser &parser, ElementsAttr value,
                                     TypeAttr &attr) {
  Type type;
  if (parseConstantType(parser, value, type))
    return failure();
  attr = TypeAttr::get(type);
  return success();
}

static void printConstantType(OpAsmPrinter &printer, Operation *op,
                              ElementsAttr value, TypeAttr attr) {
  printConstantType(printer, op, value, attr.getValue());
}

#include "quant-opt/Dialect/QGraphDialect.cpp.inc"
#include "quant-opt/Dialect/QGraphEnums.cpp.inc"
#include "quant-opt/Dialect/QGraphInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "quant-opt/Dialect/QGraphAttributes.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "quant-opt/Dialect/QGraphTypes.cpp.inc"

#define GET_OP_CLASSES
#include "quant-opt/Dialect/QGraphOps.cpp.inc"

void QGraphDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "quant-opt/Dialect/QGraphAttributes.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "quant-opt/Dialect/QGraphTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "quant-opt/Dialect/QGraphOps.cpp.inc"
      >();
}

Operation *QGraphDialect::materializeConstant(OpBuilder &builder,
                                              Attribute value, Type type,
                                              Location loc) {
  auto elements = dyn_cast<DenseElementsAttr>(value);
  return elements ? ConstantOp::create(builder, loc, type, elements) : nullptr;
}

bool qgraph::holdsInt32s(Attribute array, int64_t count, int64_t least) {
  ArrayRef<int64_t> values = cast<DenseI64ArrayAttr>(array).asArrayRef();
  return std::ssize(values) == count && llvm::all_of(values, [&](int64_t v) {
           return v >= least && llvm::isInt<32>(v);
         });
}

static LogicalResult verifyEdgeAttribute(Operation *op, Type edge,
                                         NamedAttribute attr) {
  if (attr.getName() == QGraphDialect::float16AttrName) {
    if (!getElementTypeOrSelf(edge).isUnsignedInteger(16))
      return op->emitOpError() << attr.getName() << " needs elements of ui16";
    return success();
  }
  if (attr.getName() != QGraphDialect::nameAttrName &&
      attr.getName() != QGraphDialect::aliasAttrName)
    return op->emitOpError("has the unknown attribute ") << attr.getName();
  if (!isa<StringAttr>(attr.getValue()))
    return op->emitOpError() << attr.getName() << " must be a string";
  return success();
}

LogicalResult QGraphDialect::verifyOperationAttribute(Operation *op,
                                                      NamedAttribute attr) {
  if (attr.getName() == dimsAttrName)
    return verifyDims(op, attr.getValue());
  if (attr.getName() != foldAttrName)
    return success();
  auto fold = dyn_cast<StringAttr>(attr.getValue());
  if (!fold || (fold != "none" && fold != "exact" && fold != "integer"))
    return op->emitOpError()
           << attr.getName() << R"( must be "none", "exact" or "integer")";
  return success();
}

static LogicalResult verifyDimNames(Operation *op, Type type,
                                    NamedAttribute attr) {
  auto names = dyn_cast<ArrayAttr>(attr.getValue());
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!names || !tensor || std::ssize(names) != tensor.getRank() ||
      !llvm::all_of(names, llvm::IsaPred<StringAttr>))
    return op->emitOpError()
           << attr.getName() << " must hold a string for each dimension";
  return success();
}

LogicalResult QGraphDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                      unsigned argIndex,
                                                      NamedAttribute attr) {
  Type argument = cast<FunctionOpInterface>(op).getArgumentTypes()[argIndex];
  if (attr.getName() == dimNamesAttrName)
    return verifyDimNames(op, argument, attr);
  if (attr.getName() != defaultShapeAttrName)
    return verifyEdgeAttribute(op, argument, attr);
  auto shape = dyn_cast<DenseI64ArrayAttr>(attr.getValue());
  auto type = dyn_cast<TensorType>(argument);
  if (!shape || !type ||
      llvm::any_of(shape.asArrayRef(), [](int64_t dim) { return dim < 0; }) ||
      failed(mergeShapes(Shape(shape.asArrayRef()), cast<ShapedType>(type))))
    return op->emitOpError()
           << attr.getName() << " must be a shape that argument " << argIndex
           << " can take";
  return success();
}

LogicalResult QGraphDialect::verifyRegionResultAttribute(Operation *op,
                                                         unsigned,
                                                         unsigned resultIndex,
                                                         NamedAttribute attr) {
  return verifyEdgeAttribute(
      op, cast<FunctionOpInterface>(op).getResultTypes()[resultIndex], attr);
}
