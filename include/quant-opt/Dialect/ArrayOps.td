//===- ArrayOps.td - Tensor arrays -------------------------*- tablegen -*-===//
//
// An array is mutable state behind a handle, so these ops stay in order. The
// float `flow` values carry no data. An `element_shape` operand is a vector in
// which -1 is an unknown size, or the scalar -1 for an unknown rank.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_ARRAYOPS_TD
#define QUANT_OPT_DIALECT_ARRAYOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_Handle : TensorOf<[QGraph_HandleType, QGraph_StringType]>;

class QGraph_ArrayOp<string mnemonic, string text, string example>
    : QGraph_BaseOp<"array_" # mnemonic,
                    [QGraph_Trait<"IsArrayOp">, QGraph_ShapeRule<"Shapes">]> {
  dag handle = (ins QGraph_Handle:$handle);
  dag flow = (ins QGraph_Floats:$flow);
  dag elementShape = (ins QGraph_Indices:$element_shape);
  let summary = text;
  let description = [{
    ```mlir
    }] # example # [{
    ```
  }];
  let results = (outs QGraph_Floats:$next_flow);
  let assemblyFormat = "operands" # signature;
}

def QGraph_ArrayCreateOp : QGraph_ArrayOp<"create",
    "An array of unwritten slots. In a `list`, slots may be rewritten.",
    "%y:2 = qgraph.array_create %size, %shape {element_type = f32} : (tensor<i32>, tensor<1xi32>) -> (tensor<2x!qgraph.handle>, tensor<f32>)"> {
  let arguments = !con((ins QGraph_Indices:$size), elementShape,
      (ins TypeAttr:$element_type, UnitAttr:$dynamic_size,
           UnitAttr:$clear_after_read, UnitAttr:$list));
  let results = (outs QGraph_Handle:$handle, QGraph_Floats:$next_flow);
}

def QGraph_ArrayCopyOp : QGraph_ArrayOp<"copy",
    "A new array with the same slots, which is how a list keeps its old value",
    "%y = qgraph.array_copy %h : (tensor<2x!qgraph.handle>) -> tensor<2x!qgraph.handle>"> {
  let arguments = !con(handle, (ins UnitAttr:$dynamic_size));
  let results = (outs QGraph_Handle:$copy);
}

def QGraph_ArrayGradOp : QGraph_ArrayOp<"grad",
    "The companion array of a `source`, in which writes add up",
    "%y:2 = qgraph.array_grad %h, %flow {source = \"g\"} : (tensor<2x!qgraph.handle>, tensor<f32>) -> (tensor<2x!qgraph.handle>, tensor<f32>)"> {
  let arguments = !con(handle, flow, (ins StrAttr:$source));
  let results = (outs QGraph_Handle:$companion, QGraph_Floats:$next_flow);
}

def QGraph_ArrayCloseOp : QGraph_ArrayOp<"close", "Ends an array's use",
    "qgraph.array_close %h : (tensor<2x!qgraph.handle>) -> ()"> {
  let arguments = handle;
  let results = (outs);
}

def QGraph_ArraySizeOp : QGraph_ArrayOp<"size", "The number of slots",
    "%y = qgraph.array_size %h, %flow : (tensor<2x!qgraph.handle>, tensor<f32>) -> tensor<i32>"> {
  let arguments = !con(handle, flow);
  let results = (outs TensorOf<[I32]>:$size);
}

def QGraph_ArrayWriteOp : QGraph_ArrayOp<"write", "Fills one slot",
    "%y = qgraph.array_write %h, %i, %x, %flow : (tensor<2x!qgraph.handle>, tensor<i32>, tensor<3xf32>, tensor<f32>) -> tensor<f32>"> {
  let arguments = !con(handle,
      (ins QGraph_Indices:$index, QGraph_MovableTensor:$value), flow);
}

def QGraph_ArrayScatterOp : QGraph_ArrayOp<"scatter",
    "Writes a value's rows to the given slots",
    "%y = qgraph.array_scatter %h, %i, %x, %flow : (tensor<2x!qgraph.handle>, tensor<2xi32>, tensor<2x3xf32>, tensor<f32>) -> tensor<f32>"> {
  let arguments = !con(handle,
      (ins QGraph_Indices:$indices, QGraph_MovableTensor:$value), flow);
}

def QGraph_ArrayUnpackOp : QGraph_ArrayOp<"unpack",
    "Writes a value's rows to the slots in order",
    "%y = qgraph.array_unpack %h, %x, %flow : (tensor<2x!qgraph.handle>, tensor<2x3xf32>, tensor<f32>) -> tensor<f32>"> {
  let arguments = !con(handle, (ins QGraph_MovableTensor:$value), flow);
}

def QGraph_ArraySplitOp : QGraph_ArrayOp<"split",
    "Writes runs of a value's rows to the slots in order",
    "%y = qgraph.array_split %h, %x, %lengths, %flow : (tensor<2x!qgraph.handle>, tensor<5x3xf32>, tensor<2xi64>, tensor<f32>) -> tensor<f32>"> {
  let arguments = !con(handle,
      (ins QGraph_MovableTensor:$value, QGraph_Indices:$lengths), flow);
}

def QGraph_ArrayReadOp : QGraph_ArrayOp<"read",
    "One slot's value; zeros if it is unwritten and its shape is known",
    "%y = qgraph.array_read %h, %i, %flow, %shape : (tensor<2x!qgraph.handle>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<*xf32>"> {
  let arguments = !con(handle, (ins QGraph_Indices:$index), flow, elementShape);
  let results = (outs QGraph_MovableTensor:$value);
}

def QGraph_ArrayGatherOp : QGraph_ArrayOp<"gather", "Stacks the given slots",
    "%y = qgraph.array_gather %h, %i, %flow, %shape : (tensor<2x!qgraph.handle>, tensor<2xi32>, tensor<f32>, tensor<i32>) -> tensor<*xf32>"> {
  let arguments = !con(handle, (ins QGraph_Indices:$indices), flow, elementShape);
  let results = (outs QGraph_MovableTensor:$value);
}

def QGraph_ArrayPackOp : QGraph_ArrayOp<"pack", "Stacks every slot",
    "%y = qgraph.array_pack %h, %flow, %shape : (tensor<2x!qgraph.handle>, tensor<f32>, tensor<i32>) -> tensor<*xf32>"> {
  let arguments = !con(handle, flow, elementShape);
  let results = (outs QGraph_MovableTensor:$value);
}

def QGraph_ArrayConcatOp : QGraph_ArrayOp<"concat",
    "Joins every slot along axis 0, and gives their lengths",
    "%y:2 = qgraph.array_concat %h, %flow, %shape : (tensor<2x!qgraph.handle>, tensor<f32>, tensor<i32>) -> (tensor<*xf32>, tensor<?xi64>)"> {
  let arguments = !con(handle, flow, elementShape);
  let results = (outs QGraph_MovableTensor:$value, TensorOf<[I64]>:$lengths);
}

#endif // QUANT_OPT_DIALECT_ARRAYOPS_TD
