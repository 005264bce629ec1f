//===- QExecBase.td - The qexec dialect --------------------*- tablegen -*-===//

#ifndef QUANT_OPT_LIB_QEXEC_QEXECBASE_TD
#define QUANT_OPT_LIB_QEXEC_QEXECBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def QExec_Dialect : Dialect {
  let name = "qexec";
  let cppNamespace = "::mlir::qexec";
  let summary = "Schedules: how a graph runs";
  let description = [{
    A `qgraph` function says what is computed. A `qexec.program` adds how: the
    order, where each tensor lives, each kernel and its tile, the share for each
    thread, and the packed weights. The [schedule](schedule.md) passes make these
    decisions one by one, and each fills in only what is missing.

    The verifier is the proof that a schedule is safe to run, whoever wrote it.
  }];
  let dependentDialects = ["::mlir::qgraph::QGraphDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def QExec_BufferType : TypeDef<QExec_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "Bytes in memory";
}

def QExec_TableType : TypeDef<QExec_Dialect, "Table"> {
  let mnemonic = "table";
  let summary = "Constant bytes";
}

def QExec_Arena : I32EnumAttr<"Arena", "memory that the caller provides", [
    I32EnumAttrCase<"Input", 0, "input">,
    I32EnumAttrCase<"Output", 1, "output">,
    I32EnumAttrCase<"Workspace", 2, "workspace">,
    I32EnumAttrCase<"State", 3, "state">]> {
  let cppNamespace = "::mlir::qexec";
}

def QExec_TargetAttr : AttrDef<QExec_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "The CPU that a program runs on";
  let description = [{
    The first three are as LLVM names them. `kernels` is the instruction set that
    the vector kernels use, which the CPU must have.
  }];
  let parameters = (ins
    StringRefParameter<>:$triple, StringRefParameter<>:$cpu,
    StringRefParameter<"", [{""}]>:$features, StringRefParameter<>:$kernels);
  let assemblyFormat = "`<` struct(params) `>`";
}

#endif // QUANT_OPT_LIB_QEXEC_QEXECBASE_TD
