// Every pass, for the generated reference.

include "Conversion/Passes.td"
include "Schedule/Passes.td"
include "quant-opt/Conversion/Passes.td"
include "quant-opt/Kernels/Passes.td"
include "quant-opt/Transforms/Passes.td"
