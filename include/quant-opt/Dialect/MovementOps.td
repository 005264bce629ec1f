//===- MovementOps.td - Ops that copy elements -------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_MOVEMENTOPS_TD
#define QUANT_OPT_DIALECT_MOVEMENTOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_PadOp : QGraph_Op<"pad", [QGraph_KeepsElementType]> {
  let summary = "Adds cells before and after each axis";
  let description = [{
    The paddings are `[rank, 2]` and not negative. New cells hold the one
    element of `value`, or else real zero, which is the zero point.

    ```mlir
    %y = qgraph.pad %x, %paddings : (tensor<2x3x!q>, tensor<2x2xi32>) -> tensor<4x3x!q>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, QGraph_Indices:$paddings,
                       Optional<QGraph_MovableTensor>:$value);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = "$input `,` $paddings (`,` $value^)?" # signature;
  let extraClassDeclaration = [{
    /// The cells added before each axis. The paddings must be constant.
    Dims getPaddingBefore();
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def QGraph_StridedSliceOp
    : QGraph_Op<"strided_slice", [QGraph_KeepsElementType]> {
  let summary = "A NumPy slice";
  let description = [{
    Entry `i` of the index vectors is the subscript `begin:end:stride`, unless
    bit `i` of a mask says otherwise: `begin_mask` and `end_mask` leave that
    bound open, `ellipsis_mask` makes it `...`, `new_axis_mask` inserts an axis,
    and `shrink_mask` takes the element at `begin` and drops the axis.

    ```mlir
    %y = qgraph.strided_slice %x, %begin, %end, %strides shrink_mask 1
        : (tensor<4xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, QGraph_Indices:$begin,
                       QGraph_Indices:$end, QGraph_Indices:$strides,
                       DefaultValuedAttr<I32Attr, "0">:$begin_mask,
                       DefaultValuedAttr<I32Attr, "0">:$end_mask,
                       DefaultValuedAttr<I32Attr, "0">:$ellipsis_mask,
                       DefaultValuedAttr<I32Attr, "0">:$new_axis_mask,
                       DefaultValuedAttr<I32Attr, "0">:$shrink_mask);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = [{
    $input `,` $begin `,` $end `,` $strides
    oilist(`begin_mask` $begin_mask | `end_mask` $end_mask
         | `ellipsis_mask` $ellipsis_mask | `new_axis_mask` $new_axis_mask
         | `shrink_mask` $shrink_mask)
  }] # signature;
  let extraClassDeclaration = [{
    /// What is read along each input axis. The input's shape must be static
    /// and the index vectors constant.
    SmallVector<SliceAxis> getSliceAxes();
  }];
  let hasFolder = 1;
}

def QGraph_PackOp : QGraph_Op<"pack", [SameOperandsAndResultElementType]> {
  let summary = "Stacks tensors of one shape along a new axis";
  let description = [{
    The axis counts in the result, from its end if negative.

    ```mlir
    %y = qgraph.pack %a, %b axis 0 : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
    ```
  }];
  let arguments = (ins Variadic<QGraph_MovableTensor>:$inputs, SI64Attr:$axis);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = "$inputs `axis` $axis" # signature;
  let extraClassDeclaration = [{
    /// The axis, counted from the front. The result must be ranked.
    int64_t getResultAxis();
  }];
  let hasFolder = 1;
}
def QGraph_UnpackOp : QGraph_FrontEndOp<"unpack"> {
  let summary = "The slices of a tensor along an axis";
  let description = [{
    The inverse of `qgraph.pack`. It canonicalizes to a gather for each result.

    ```mlir
    %y:2 = qgraph.unpack %x axis -1 count 2 : (tensor<3x2x!q>) -> (tensor<3x!q>, tensor<3x!q>)
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, SI64Attr:$axis,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$count);
  let results = (outs Variadic<QGraph_MovableTensor>:$outputs);
  let assemblyFormat = "$input `axis` $axis `count` $count" # signature;
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def QGraph_ConcatOp : QGraph_Op<"concat"> {
  let summary = "Joins tensors along an axis";
  let description = [{
    The axis is a scalar, counted from the end if negative. Nothing is rescaled.

    ```mlir
    %y = qgraph.concat %a, %b along %axis : (tensor<2x!q>, tensor<3x!q>, tensor<i32>) -> tensor<5x!q>
    ```
  }];
  let arguments = (ins Variadic<QGraph_MovableTensor>:$inputs, QGraph_Indices:$axis);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = "$inputs `along` $axis" # signature;
  let hasVerifier = 1;
  let hasFolder = 1;
}

def QGraph_GatherOp : QGraph_Op<"gather", [QGraph_KeepsElementType]> {
  let summary = "The slices along an axis that indices name";
  let description = [{
    The first `batch_dims` axes are common to the input and the indices. An index
    outside the axis, or a negative one, makes `NAME_run` return
    `NAME_ERROR_INDEX`.

    ```mlir
    %y = qgraph.gather %x, %indices along %axis
        : (tensor<9x4x!q>, tensor<2xi32>, tensor<i32>) -> tensor<2x4x!q>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input,
                       TensorOf<[I16, I32, I64]>:$indices, QGraph_Indices:$axis,
                       DefaultValuedAttr<SI64Attr, "0">:$batch_dims);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat =
      "$input `,` $indices `along` $axis (`batch_dims` $batch_dims^)?" # signature;
  let extraClassDeclaration = [{
    /// False if the indices are known to lie inside the axis.
    bool mayFail();
  }];
  let hasFolder = 1;
}

def QGraph_PutOp : QGraph_Op<"put", [
    AllElementTypesMatch<["input", "slice", "output"]>]> {
  let summary = "A tensor with one slice along an axis replaced";
  let description = [{
    The inverse of a `qgraph.gather` with a scalar index, and it fails as that
    does. A slice of the input's rank is a run of them, from the index on. Unless
    the input is read later, only the slice is written.

    ```mlir
    %y = qgraph.put %x, %row, %index axis 0
        : (tensor<9x4x!q>, tensor<4x!q>, tensor<i32>) -> tensor<9x4x!q>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, QGraph_MovableTensor:$slice,
                       QGraph_Indices:$index,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$axis);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = "$input `,` $slice `,` $index `axis` $axis" # signature;
}

def QGraph_TransposeOp : QGraph_Op<"transpose", [QGraph_KeepsElementType]> {
  let summary = "Reorders axes";
  let description = [{
    Axis `i` of the result is axis `permutation[i]` of the input.

    ```mlir
    %y = qgraph.transpose %x [1, 0] : (tensor<2x3x!q>) -> tensor<3x2x!q>
    ```
  }];
  let arguments = (ins QGraph_MovableTensor:$input, DenseI64ArrayAttr:$permutation);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = "$input $permutation" # signature;
  let hasCanonicalizeMethod = 1;
  let hasFolder = 1;
}


#endif // QUANT_OPT_DIALECT_MOVEMENTOPS_TD
