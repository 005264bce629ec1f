//===- ImageOps.td - Resizing and regrouping images --------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_IMAGEOPS_TD
#define QUANT_OPT_DIALECT_IMAGEOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_ResizeOp : QGraph_Op<"resize", [QGraph_KeepsElementType]> {
  let summary = "Bilinear resizing of an NHWC image";
  let description = [{
    `size` is the result's height and width. Position `o` lies at `o * r` in the
    input, or with `half_pixel` at `(o + 1/2) * r - 1/2`. `r` is `in / out`, or
    with `align_corners` `(in - 1) / (out - 1)`.

    Stored values are mixed in float32, and integers then round ties up. With
    `fixed_point`, positions have 10 fraction bits, the sum is exact, and ties
    go away from the stored zero.

    ```mlir
    %y = qgraph.resize %x, %size half_pixel fixed_point
        : (tensor<1x4x4x3x!q>, tensor<2xi32>) -> tensor<1x8x8x3x!q>
    ```
  }];
  let arguments = (ins QGraph_Activation:$input, QGraph_Indices:$size,
                       UnitAttr:$align_corners, UnitAttr:$half_pixel,
                       UnitAttr:$fixed_point);
  let results = (outs QGraph_Activation:$output);
  let assemblyFormat = [{
    $input `,` $size oilist(`align_corners` $align_corners
        | `half_pixel` $half_pixel | `fixed_point` $fixed_point)
  }] # signature;
  let hasVerifier = 1;
  let hasFolder = 1;
}

class QGraph_BlockOp<string mnemonic>
    : QGraph_FrontEndOp<mnemonic, [QGraph_KeepsElementType]> {
  let arguments = (ins QGraph_MovableTensor:$input, QGraph_Indices:$margins,
                       QGraph_PositivePair:$block);
  let results = (outs QGraph_MovableTensor:$output);
  let assemblyFormat = "$input `,` $margins `block` $block" # signature;
}

def QGraph_SpaceToBatchOp : QGraph_BlockOp<"space_to_batch"> {
  let summary = "One NHWC image for each place in a block of pixels";
  let description = [{
    First pads with real zero by the margins `[[top, bottom], [left, right]]`.
    The place in the block is the major part of the result's batch index.

    ```mlir
    %y = qgraph.space_to_batch %x, %margins block [2, 2]
        : (tensor<1x8x8x3x!q>, tensor<2x2xi32>) -> tensor<4x5x5x3x!q>
    ```
  }];
}

def QGraph_BatchToSpaceOp : QGraph_BlockOp<"batch_to_space"> {
  let summary = "The inverse of `qgraph.space_to_batch`";
  let description = [{
    The margins are cropped from the result.

    ```mlir
    %y = qgraph.batch_to_space %x, %margins block [2, 2]
        : (tensor<4x5x5x3x!q>, tensor<2x2xi32>) -> tensor<1x8x8x3x!q>
    ```
  }];
}

#endif // QUANT_OPT_DIALECT_IMAGEOPS_TD
