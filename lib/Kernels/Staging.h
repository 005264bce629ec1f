//===- Staging.h - Input rows made ready for the dot product ----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_STAGING_H
#define QUANT_OPT_LIB_KERNELS_STAGING_H

#include "KernelBuilder.h"

namespace mlir::qgraph::kernels {

/// Takes a band's place in the output, and the blocks of channels to compute.
using BandFn = function_ref<void(const Address &, const IndexRange &)>;

/// Copies each band of a convolution's input to the start of the scratch,
/// padded and converted, and calls `compute` with the band's first result.
void forEachBand(KernelBuilder &b, const ConvPlan &plan,
                 const Quantization &input, const LayerBuffers &buffers,
                 int64_t blocks, BandFn compute);

} // namespace mlir::qgraph::kernels

#endif // QUANT_OPT_LIB_KERNELS_STAGING_H
