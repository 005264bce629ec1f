//===- Staging.h - Input rows made ready for a microkernel ------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_PRODUCTS_STAGING_H
#define QUANT_OPT_LIB_KERNELS_PRODUCTS_STAGING_H

#include "Kernels/Kernel.h"
#include "Plans.h"

namespace mlir::qexec {

/// Takes a band's inputs, its place in the output, and the blocks of channels
/// to compute.
using BandFn =
    function_ref<void(const Address &, const Address &, const IndexRange &)>;

/// Copies each band of a convolution's input to the start of the scratch,
/// padded and converted, unless the plan reads it in place. Then calls
/// `compute`.
void forEachBand(KernelBuilder &b, const ConvPlan &plan,
                 const qgraph::Quantization &input,
                 const KernelBuffers &buffers, int64_t blocks, BandFn compute);

/// Likewise for the one band of a stage, which may have fewer rows.
void stageBand(KernelBuilder &b, const ConvPlan &plan,
               const qgraph::Quantization &input, const Band &band);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_PRODUCTS_STAGING_H
