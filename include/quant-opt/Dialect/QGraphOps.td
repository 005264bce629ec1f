//===- QGraphOps.td - Every op family ----------------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPHOPS_TD
#define QUANT_OPT_DIALECT_QGRAPHOPS_TD

include "quant-opt/Dialect/ArrayOps.td"
include "quant-opt/Dialect/CastOps.td"
include "quant-opt/Dialect/ConvolutionOps.td"
include "quant-opt/Dialect/ElementwiseOps.td"
include "quant-opt/Dialect/FakeQuantOps.td"
include "quant-opt/Dialect/GenericOps.td"
include "quant-opt/Dialect/ImageOps.td"
include "quant-opt/Dialect/InputOps.td"
include "quant-opt/Dialect/LinearOps.td"
include "quant-opt/Dialect/MovementOps.td"
include "quant-opt/Dialect/RangeOps.td"
include "quant-opt/Dialect/ReductionOps.td"
include "quant-opt/Dialect/ShapeOps.td"
include "quant-opt/Dialect/StateOps.td"
include "quant-opt/Dialect/TransformerOps.td"

#endif // QUANT_OPT_DIALECT_QGRAPHOPS_TD
