//===- StateOps.td - What a run leaves for the next --------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_STATEOPS_TD
#define QUANT_OPT_DIALECT_STATEOPS_TD

include "mlir/IR/SymbolInterfaces.td"
include "quant-opt/Dialect/QGraphBase.td"

def QGraph_VariableOp
    : QGraph_BaseOp<"variable", [Symbol, HasParent<"ModuleOp">]> {
  let summary = "A tensor that keeps its value from run to run";
  let description = [{
    The initial value is written as a `qgraph.constant`'s is. The variables of a
    module, in their order, make up the [state](state.md) of all its functions.

    ```mlir
    qgraph.variable @history = dense<-3> : tensor<4xi8> as tensor<4x!q>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, ElementsAttr:$value,
                       TypeAttrOf<QGraph_MovableTensor>:$type);
  let assemblyFormat = [{
    $sym_name attr-dict `=` $value `` custom<ConstantType>(ref($value), $type)
  }];
  let hasVerifier = 1;
}

class QGraph_AccessOp<string mnemonic, MemoryEffect effect>
    : QGraph_BaseOp<mnemonic, [
        MemoryEffects<[effect]>,
        DeclareOpInterfaceMethods<SymbolUserOpInterface>]>;

def QGraph_ReadOp : QGraph_AccessOp<"read", MemRead> {
  let summary = "A variable's present value";
  let description = [{
    Later assignments do not change the result.

    ```mlir
    %y = qgraph.read @history : tensor<4x!q>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$variable);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = "$variable attr-dict `:` type($output)";
}

def QGraph_AssignOp : QGraph_AccessOp<"assign", MemWrite> {
  let summary = "Gives a variable a new value, of its own type";
  let description = [{
    ```mlir
    qgraph.assign @history, %x : tensor<4x!q>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$variable, QGraph_MovableTensor:$input);
  let assemblyFormat = "$variable `,` $input attr-dict `:` type($input)";
}

#endif // QUANT_OPT_DIALECT_STATEOPS_TD
