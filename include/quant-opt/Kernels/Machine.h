//===- Machine.h - The CPU that code is built for ---------------*- C++ -*-===//

#ifndef QUANT_OPT_KERNELS_MACHINE_H
#define QUANT_OPT_KERNELS_MACHINE_H

#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::qgraph {

/// `cpu` is an LLVM CPU name or "native"; `features` is a list such as
/// "+avxvnni,-fma". Names that LLVM does not know are errors.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(llvm::StringRef triple, llvm::StringRef cpu,
                    llvm::StringRef features);

} // namespace mlir::qgraph

#endif // QUANT_OPT_KERNELS_MACHINE_H
