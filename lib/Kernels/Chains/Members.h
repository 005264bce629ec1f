//===- Members.h - The kernels inside a dispatch of several ops -*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_CHAINS_MEMBERS_H
#define QUANT_OPT_LIB_KERNELS_CHAINS_MEMBERS_H

#include "Kernels/Families.h"

namespace mlir::qexec {

/// A kernel that reads what `members` read from outside, and packs what they
/// pack. Its scratch is the most that one of them needs.
Kernel joinKernels(DispatchOp dispatch, ArrayRef<Kernel> members);

/// The position of the op that gives `tensor`; nothing if that is not inside
/// `dispatch`.
std::optional<size_t> findProducer(DispatchOp dispatch, Value tensor);

/// The buffer of `tensor`, one of the joined kernel's `inputs`.
Value getInputBuffer(ArrayRef<Value> inputs, const KernelBuffers &buffers,
                     Value tensor);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_CHAINS_MEMBERS_H
