//===- Bands.h - Kernels that go row by row ---------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_BANDS_H
#define QUANT_OPT_LIB_KERNELS_BANDS_H

#include "Kernel.h"
#include "QExec/Rows.h"

namespace mlir::qexec {

/// Divides the rows of `result`'s images between the parts. `body` takes an
/// image, and the rows of it that fall to this part, at least one.
void forEachImageOfShare(KernelBuilder &b, Value result,
                         function_ref<void(Index, const IndexRange &)> body);

/// One image of `tensor`, which lies whole in `buffer` and may be broadcast.
Value viewImage(KernelBuilder &b, Value buffer, Value tensor,
                const Index &image);
/// The rows of that image.
RowLayout getWholeLayout(Value tensor);

/// A kernel for `op` that takes its share of each image as one band.
Kernel getKernelByBands(Operation *op, ValueRange inputs, BandKernel band);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_BANDS_H
