//===- EntryAttributes.h - What a run needs beyond its steps ----*- C++ -*-===//
//
// `--emit-kernels` leaves these on a graph's function, with those of
// `CInterface.h`, for `--add-c-interface`.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_CONVERSION_ENTRYATTRIBUTES_H
#define QUANT_OPT_LIB_CONVERSION_ENTRYATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace mlir::qgraph {

/// Unless each step leads to the next: three integers for each. They are the
/// offset of the byte that it tests, and the steps that follow if that is true
/// and if it is false.
constexpr llvm::StringLiteral jumpsAttrName = "qexec.jumps";
constexpr int64_t jumpFields = 3;

/// What the workspace and the state need, if less than `bufferAlignment`.
constexpr llvm::StringLiteral alignmentAttrName = "qexec.alignment";

/// If there is state: its initial bytes, and its place among the outputs.
constexpr llvm::StringLiteral initialStateAttrName = "qexec.initial_state";
constexpr llvm::StringLiteral stateOutputAttrName = "qexec.state_output";

/// With `qgraph.dims`: their place among the inputs, and an `affine_map` with
/// the shape of each output.
constexpr llvm::StringLiteral dimsInputAttrName = "qexec.dims_input";
constexpr llvm::StringLiteral outputSizesAttrName = "qexec.output_sizes";

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_CONVERSION_ENTRYATTRIBUTES_H
