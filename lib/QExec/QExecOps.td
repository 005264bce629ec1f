//===- QExecOps.td - Programs, buffers and dispatches ------*- tablegen -*-===//

#ifndef QUANT_OPT_LIB_QEXEC_QEXECOPS_TD
#define QUANT_OPT_LIB_QEXEC_QEXECOPS_TD

include "QExec/QExecPlans.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// Bytecode holds an op's attributes by name, so that later versions can add
// optional ones.
class QExec_Op<string mnemonic, list<Trait> traits = []>
    : Op<QExec_Dialect, mnemonic, traits> {
  let useCustomPropertiesEncoding = 1;
  let extraClassDefinition = [{
    LogicalResult $cppClass::readProperties(DialectBytecodeReader &reader,
                                            OperationState &state) {
      return readPropertiesByName<$cppClass>(reader, state);
    }
    void $cppClass::writeProperties(DialectBytecodeWriter &writer) {
      writePropertiesByName(writer, *this);
    }
  }];
}

def QExec_SizeAttr : ConfinedAttr<I64Attr, [IntNonNegative]> {
  let returnType = "int64_t";
  let convertFromStorage = "$_self.getInt()";
}

def QExec_ProgramOp : QExec_Op<"program", [
    FunctionOpInterface, IsolatedFromAbove, NoTerminator, NoRegionArguments,
    SingleBlock]> {
  let summary = "A graph's dispatches, in running order";
  let description = [{
    The signature is the graph's. `workspace` is the size of that arena, and
    `budget` is the size to which scratch may grow it for the sake of speed.
    `version` is that of the format, and is 1.

    With `qgraph.dims`, tensors may be *bounded*: the shape is the most that one can
    be, and the encoding is an `affine_map` with its sizes in a run. Its elements lie
    densely, as those sizes have them.

    Dispatches may lie in `scf.if` and `scf.while`. Those have no operands but
    their conditions, and no results: values travel in buffers.

    ```mlir
    qexec.program version 1 @main(tensor<4xi8>) -> tensor<4xi8> workspace 0 {
      %in = qexec.buffer input 0 bytes 4
      %out = qexec.buffer output 0 bytes 4
      qexec.dispatch ins(%in) outs(%out) {
      ^bb0(%x: tensor<4xi8>):
        qexec.yield %x : tensor<4xi8>
      }
    }
    ```
  }];
  let arguments = (ins
    QExec_SizeAttr:$version, SymbolNameAttr:$sym_name,
    TypeAttrOf<FunctionType>:$function_type,
    OptionalAttr<DictArrayAttr>:$arg_attrs, OptionalAttr<DictArrayAttr>:$res_attrs,
    OptionalAttr<QExec_TargetAttr>:$target,
    OptionalAttr<QExec_SizeAttr>:$workspace, OptionalAttr<QExec_SizeAttr>:$budget);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `version` custom<Version>($version) $sym_name ``
    custom<Signature>($function_type, $arg_attrs, $res_attrs)
    (`target` $target^)? (`workspace` $workspace^)? (`budget` $budget^)?
    attr-dict-with-keyword $region
  }];
  let extraClassDeclaration = [{
    static constexpr int64_t currentVersion = 1;

    ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ArrayRef<Type> getResultTypes() { return getFunctionType().getResults(); }
    Region *getCallableRegion() { return &getRegion(); }
    /// The inputs are buffers in the body, not its arguments.
    LogicalResult verifyBody() { return success(); }

    /// In the order of the text.
    SmallVector<DispatchOp> getDispatches();
    /// Null unless a dispatch may fail.
    BufferOp getStatus();
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def QExec_BufferOp : QExec_Op<"buffer", [
    HasParent<"ProgramOp">, DeclareOpInterfaceMethods<SymbolUserOpInterface>,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "Where a tensor, scratch or the run's status lives";
  let description = [{
    One of the caller's inputs or outputs, a variable in the caller's state, or a
    part of the workspace, which has no offset until it is placed. Offsets are
    multiples of 64, but for the status.

    A buffer is live from the first step that uses it to the last, throughout any
    loop that it enters, and the status all the time. Two that are live at once
    must not overlap. The result's name is kept, for errors to use.

    An input or an output that is `held` has one use: a copy to or from a buffer of
    the workspace, its holder. That is live from the start of the run, or to its
    end, so the caller may put the tensor there, and the copy is then skipped.

    ```mlir
    %t0 = qexec.buffer workspace bytes 288 at 1024
    %s0 = qexec.buffer state @history bytes 80
    ```
  }];
  let arguments = (ins StrAttr:$label, QExec_Arena:$arena,
                       OptionalAttr<QExec_SizeAttr>:$edge, QExec_SizeAttr:$bytes,
                       OptionalAttr<QExec_SizeAttr>:$offset,
                       OptionalAttr<FlatSymbolRefAttr>:$variable, UnitAttr:$held);
  let results = (outs QExec_BufferType);
  let assemblyFormat = [{
    `` custom<ResultName>($label) $arena `` custom<Place>($edge, $variable)
    `bytes` $bytes (`at` $offset^)? (`held` $held^)? attr-dict
  }];
  let builders = [
    OpBuilder<(ins "const Twine &":$label, "int64_t":$bytes,
                   CArg<"Arena", "Arena::Workspace">:$arena,
                   CArg<"std::optional<int64_t>", "std::nullopt">:$edge)>
  ];
  let extraClassDeclaration = [{
    bool isInWorkspace() { return getArena() == Arena::Workspace; }
    bool isScratch();
    bool isStatus();
    /// Null unless it is `held`, and used as that asks.
    BufferOp getHolder();
  }];
  let hasVerifier = 1;
}

def QExec_TableOp : QExec_Op<"table", [
    Pure, HasParent<"ProgramOp">,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "Constants, laid out as a kernel reads them";
  let description = [{
    Packed weights, multipliers and the like. They follow from a dispatch's region
    and its plan. The bytes are a resource, which the context does not copy.

    ```mlir
    %table0 = qexec.table dense_resource<table0> : tensor<640xi8>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs QExec_TableType);
  let assemblyFormat = "attr-dict $value";
  let extraClassDeclaration = [{
    /// Nothing if the resource was left out of the file.
    std::optional<ArrayRef<char>> getData();
  }];
  let hasVerifier = 1;
}

def QExec_InProgram
    : ParentOneOf<["ProgramOp", "::mlir::scf::IfOp", "::mlir::scf::WhileOp"]>;

def QExec_DispatchOp : QExec_Op<"dispatch", [
    AttrSizedOperandSegments, QExec_InProgram,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Ops that run as one kernel";
  let description = [{
    The region is what the kernel means. It sees the bytes of each of `ins` as a
    tensor, may use the program's `qgraph.constant`s, and yields what goes into
    `outs`. A copy holds no op. Of several ops, each works on images row by row,
    or each on the same rows of floats, and all but the last are read only by later
    ones.

    A dispatch declares that it works in place by naming one buffer in both `ins`
    and `outs`. Any plan may if the op works element by element, or is a
    `qgraph.put`. A chain or loops may for all ops that work row by row. With
    `overwrites N` their result may also be a smaller buffer, at the offset of
    the Nth of `ins`.

    With `slices`, a tensor may be just a part of its buffer. The list has the
    offset of each of `ins` and then of `outs`. Such a dispatch does not work in
    place, and a buffer is written once slices in one block have covered it.

    With `repeats`, the region is for one item of a batch, and runs so many times. A
    buffer that is larger than its tensor holds one for each.

    Up to `parts` threads share the work, each with a share of `scratch` of its own.
    Before there is a plan, these two are the room that is kept for one.
    A kernel that may fail leaves its error in `status`.

    ```mlir
    qexec.dispatch ins(%t0) outs(%t0) parts 2 plan #qexec.vector {
    ^bb0(%x: tensor<72xf32>):
      %y = qgraph.mul %x, %x : (tensor<72xf32>, tensor<72xf32>) -> tensor<72xf32>
      qexec.yield %y : tensor<72xf32>
    }
    ```
  }];
  let arguments = (ins
    Variadic<QExec_BufferType>:$ins, Variadic<QExec_BufferType>:$outs,
    Optional<QExec_BufferType>:$scratch, Optional<QExec_BufferType>:$status,
    Variadic<QExec_TableType>:$tables,
    DefaultValuedAttr<QExec_SizeAttr, "1">:$parts,
    OptionalAttr<QExec_PlanAttrInterface>:$plan,
    OptionalAttr<QExec_SizeAttr>:$overwrites,
    OptionalAttr<DenseI64ArrayAttr>:$slices,
    OptionalAttr<AffineMapAttr>:$repeats);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`ins` `(` $ins^ `)`)? (`outs` `(` $outs^ `)`)? (`slices` $slices^)?
    (`repeats` $repeats^)? (`scratch` `(` $scratch^ `)`)?
    (`status` `(` $status^ `)`)? (`tables` `(` $tables^ `)`)?
    (`overwrites` $overwrites^)? (`parts` $parts^)? (`plan` $plan^)? attr-dict-with-keyword $region
  }];
  let builders = [OpBuilder<(ins "ValueRange":$ins, "ValueRange":$outs)>];
  let extraClassDeclaration = [{
    static constexpr int64_t maxParts = 64;
    static constexpr int64_t maxOps = 64;

    ProgramOp getProgram();
    SmallVector<Operation *> getComputedOps();
    /// The last of those; null in a copy.
    Operation *getRoot();
    OperandRange getYielded();
    /// The bytes that one of `ins` and `outs` stands for, by its position.
    Slice getSlice(size_t operand);
    /// One, unless it has `repeats`.
    qgraph::Polynomial countItems();
    /// Whether the result may take the place of `buffer`, one of `ins`, with any
    /// plan and at no cost.
    bool canOverwrite(Value buffer);
    /// The one of `ins` whose place the result takes; else null.
    BufferOp getOverwritten();
    /// That, if it does so although `canOverwrite` says no.
    BufferOp getOverwrittenEarly();
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def QExec_TestOp : Op<QExec_Dialect, "test", [QExec_InProgram]> {
  let summary = "Reads the condition of a branch or a loop";
  let description = [{
    The buffer is one byte of the workspace. The `scf.if` or `scf.condition`
    comes next. If a dispatch has failed, the run ends here instead, since a loop
    might otherwise never end.

    ```mlir
    %more = qexec.test %t3
    ```
  }];
  let arguments = (ins QExec_BufferType:$flag);
  let results = (outs I1);
  let assemblyFormat = "$flag attr-dict";
  let hasVerifier = 1;
}

def QExec_YieldOp : Op<QExec_Dialect, "yield", [
    Pure, Terminator, HasParent<"DispatchOp">]> {
  let summary = "The tensors that a dispatch writes";
  let arguments = (ins Variadic<AnyStaticShapeTensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let builders = [OpBuilder<(ins)>];
}

#endif // QUANT_OPT_LIB_QEXEC_QEXECOPS_TD
