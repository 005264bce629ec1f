//===- InputOps.td - Input pipelines -----------------------*- tablegen -*-===//
//
// These have shape rules only, so that a frozen graph imports and can be cut
// after them.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_INPUTOPS_TD
#define QUANT_OPT_DIALECT_INPUTOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_Strings : TensorOf<[QGraph_StringType]>;
def QGraph_SparseValues : TensorOf<[QGraph_Plain, QGraph_StringType]>;

class QGraph_InputOp<string mnemonic>
    : QGraph_FrontEndOp<mnemonic, [QGraph_Trait<"IsInputOp">]>;

def QGraph_DecodeImageOp : QGraph_InputOp<"decode_image"> {
  let summary = "A JPEG or PNG file as `[height, width, channels]`";
  let description = [{
    With `channels` 0 the file decides them.

    ```mlir
    %y = qgraph.decode_image %file {channels = 3 : si64} : (tensor<!qgraph.string>) -> tensor<?x?x3xui8>
    ```
  }];
  let arguments = (ins QGraph_Strings:$contents, SI64Attr:$channels);
  let results = (outs TensorOf<[UI8, UI16]>:$image);
}

def QGraph_StringSplitOp : QGraph_InputOp<"string_split"> {
  let summary = "The words of each string, as a sparse tensor";
  let description = [{
    ```mlir
    %y:3 = qgraph.string_split %lines, %delimiter
        : (tensor<4x!qgraph.string>, tensor<!qgraph.string>) -> (tensor<?x2xi64>, tensor<?x!qgraph.string>, tensor<2xi64>)
    ```
  }];
  let arguments = (ins QGraph_Strings:$input, QGraph_Strings:$delimiter);
  let results = (outs QGraph_Indices:$indices, QGraph_Strings:$values,
                      QGraph_Indices:$shape);
}

def QGraph_SparseToDenseOp : QGraph_InputOp<"sparse_to_dense"> {
  let summary = "A sparse tensor with its gaps filled";
  let description = [{
    ```mlir
    %y = qgraph.sparse_to_dense %indices, %shape, %values, %filler
        : (tensor<5x2xi64>, tensor<2xi64>, tensor<5xf32>, tensor<f32>) -> tensor<?x?xf32>
    ```
  }];
  let arguments = (ins QGraph_Indices:$indices, QGraph_Indices:$shape,
                       QGraph_SparseValues:$values, QGraph_SparseValues:$filler);
  let results = (outs QGraph_SparseValues:$dense);
}

def QGraph_SparseReorderOp : QGraph_InputOp<"sparse_reorder"> {
  let summary = "A sparse tensor in row-major order";
  let description = [{
    ```mlir
    %y:2 = qgraph.sparse_reorder %indices, %values, %shape
        : (tensor<5x2xi64>, tensor<5xf32>, tensor<2xi64>) -> (tensor<5x2xi64>, tensor<5xf32>)
    ```
  }];
  let arguments = (ins QGraph_Indices:$indices, QGraph_SparseValues:$values,
                       QGraph_Indices:$shape);
  let results = (outs QGraph_Indices:$ordered_indices,
                      QGraph_SparseValues:$ordered_values);
}

#endif // QUANT_OPT_DIALECT_INPUTOPS_TD
