//===- QGraphBase.td - Constraints and base classes --------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPHBASE_TD
#define QUANT_OPT_DIALECT_QGRAPHBASE_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "quant-opt/Dialect/QGraphAttributes.td"
include "quant-opt/Dialect/QGraphInterfaces.td"
include "quant-opt/Dialect/QGraphTypes.td"

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

def QGraph_PerTensor : Type<CPred<"::mlir::qgraph::isPerTensor8Bit($_self)">,
                            "8-bit per-tensor quantized">;
def QGraph_PerTensor16
    : Type<CPred<"::mlir::qgraph::isPerTensor16Bit($_self)">,
           "16-bit per-tensor quantized">;
def QGraph_PerAxis : Type<CPred<"::mlir::qgraph::isPerAxis8Bit($_self)">,
                          "8-bit per-axis quantized">;
def QGraph_Plain : Type<CPred<"::mlir::qgraph::isPlainElement($_self)">,
                        "float or integer">;

def QGraph_AnyTensor
    : TensorOf<[QGraph_PerTensor, QGraph_PerTensor16, QGraph_PerAxis, QGraph_Plain]>;
// Moving elements would leave a per-axis type's scales behind.
def QGraph_MovableTensor
    : TensorOf<[QGraph_PerTensor, QGraph_PerTensor16, QGraph_Plain]>;
def QGraph_Activation : TensorOf<[QGraph_PerTensor, QGraph_PerTensor16, F32]>;
def QGraph_PerTensorCodes : TensorOf<[QGraph_PerTensor, QGraph_PerTensor16]>;
def QGraph_QuantizedActivation : TensorOf<[QGraph_PerTensor]>;
def QGraph_QuantizedTensor
    : TensorOf<[QGraph_PerTensor, QGraph_PerTensor16, QGraph_PerAxis]>;
def QGraph_Products : TensorOf<[QGraph_PerTensor, F32, I32, I64]>;
def QGraph_Weights : TensorOf<[QGraph_PerTensor, QGraph_PerAxis, F32]>;
def QGraph_Bias : TensorOf<[I32, F32]>;
def QGraph_Floats : TensorOf<[F32]>;
def QGraph_Indices : TensorOf<[I32, I64]>;
def QGraph_Bytes : TensorOf<[I8, UI8]>;

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

class QGraph_Int32Array<int count, int least, string text> : ConfinedAttr<
    DenseI64ArrayAttr, [AttrConstraint<CPred<
      "::mlir::qgraph::holdsInt32s($_self, " # count # ", " # least # ")">, text>]>;

def QGraph_OptionalAxis : OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>;
def QGraph_PositivePair
    : QGraph_Int32Array<2, 1, "of two positive 32-bit integers">;
def QGraph_Padding
    : QGraph_Int32Array<4, -2147483647, "of four 32-bit integers">;

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

class QGraph_Trait<string name, list<Trait> traits = [], code declaration = [{}],
                   code definition = [{}]>
    : NativeOpTrait<name, traits, declaration, definition> {
  let cppNamespace = "::mlir::qgraph";
}

// The op defines `inferShape`, and nothing else about shapes: the verifier,
// `createInferred` and `--infer-shapes` all reach it through the interface.
class QGraph_ShapeRule<string result> : TraitList<[
  InferShapedTypeOpAdaptor,
  QGraph_Trait<"HasShapeRule", [], [{
    static ::mlir::FailureOr<::mlir::qgraph::}] # result # [{>
    inferShape(Adaptor op, ::mlir::qgraph::EmitErrorFn emitError);
  }], [{
    ::llvm::LogicalResult $cppClass::inferReturnTypeComponents(
        ::mlir::MLIRContext *context, std::optional<::mlir::Location> location,
        Adaptor adaptor,
        ::llvm::SmallVectorImpl<::mlir::ShapedTypeComponents> &shapes) {
      return ::mlir::qgraph::applyShapeRule<$cppClass>(
          context, location, adaptor, shapes);
    }
  }]>
]>;

// The result holds the first operand's bytes, so the op costs nothing to run.
def QGraph_View : QGraph_Trait<"IsView">;

// Each element of the result depends on the operands' elements at its place,
// with NumPy broadcasting.
def QGraph_Pointwise : QGraph_Trait<"IsPointwise">;

class QGraph_Quantizable<list<string> methods = []>
    : DeclareOpInterfaceMethods<QuantizableOpInterface, methods>;

def QGraph_KeepsElementType : AllElementTypesMatch<["input", "output"]>;

class QGraph_BaseOp<string mnemonic, list<Trait> traits>
    : Op<QGraph_Dialect, mnemonic, traits> {
  string signature = " attr-dict `:` functional-type(operands, results)";
}

// An op that a pass replaces before lowering. It may have several results.
class QGraph_FrontEndOp<string mnemonic, list<Trait> traits = []>
    : QGraph_BaseOp<mnemonic, !listconcat(
          [Pure, QGraph_Trait<"IsFrontEndOp">], traits, [QGraph_ShapeRule<"Shapes">])> {
  let assemblyFormat = "operands" # signature;
}

class QGraph_Op<string mnemonic, list<Trait> traits = []>
    : QGraph_BaseOp<mnemonic,
                    !listconcat([Pure], traits, [QGraph_ShapeRule<"Shape">])> {
  string clampClause = "`clamp` $clamp";
  string rescaleClause = "`rescale` custom<Clause>($rescale)";
  string windowClauses = [{
    `strides` custom<Clause>($strides) | `padding` custom<Clause>($padding) |
    `same_padding` $same_padding
  }];
}

#endif // QUANT_OPT_DIALECT_QGRAPHBASE_TD
