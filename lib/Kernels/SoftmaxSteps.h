//===- SoftmaxSteps.h - The quantized softmax, step by step -----*- C++ -*-===//
//
// These take scalars or vectors alike, so that loops and kernels round the
// same.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_KERNELS_SOFTMAXSTEPS_H
#define QUANT_OPT_LIB_KERNELS_SOFTMAXSTEPS_H

#include "Kernel.h"

namespace mlir::qexec::softmax {

/// An i32 exponential for each distance, from 0 to 255, below a row's largest
/// value.
Tables packExponentials(qgraph::SoftmaxOp op);

/// What an exponential adds to its row's i64 sum.
Value getTerm(ImplicitLocOpBuilder &b, Value exponential);

/// One over the positive sum, once that is shifted into [1, 2), with 31
/// fraction bits.
Value getReciprocal(ImplicitLocOpBuilder &b, Value sum);
/// What undoes that shift for `op`'s result. It can pass 31.
Value getShift(ImplicitLocOpBuilder &b, qgraph::SoftmaxOp op, Value sum);

/// `exponential / sum`, as it is stored.
Value getProbability(ImplicitLocOpBuilder &b, qgraph::SoftmaxOp op,
                     Value exponential, Value reciprocal, Value shift);

} // namespace mlir::qexec::softmax

#endif // QUANT_OPT_LIB_KERNELS_SOFTMAXSTEPS_H
