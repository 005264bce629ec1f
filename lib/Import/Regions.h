//===- Regions.h - A node's branches and loops ------------------*- C++ -*-===//
//
// The callbacks build at the node's builder, which is then inside the region.
// After an error the IR is left unfinished.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_IMPORT_REGIONS_H
#define QUANT_OPT_LIB_IMPORT_REGIONS_H

#include "NodeBuilder.h"

namespace mlir::qgraph {

/// The results of `buildBranch(condition)`, where `condition` has one boolean.
/// If that is known, the other branch is not even read: exporters leave there
/// what is wrong for these shapes, or is for training.
Results buildIf(NodeBuilder &node, Value condition,
                function_ref<Results(bool)> buildBranch);

using RegionFn = function_ref<Results(ValueRange carried)>;

/// For as long as `test` gives a true boolean, `body` gives the next values.
/// The results are the last ones.
Results buildWhile(NodeBuilder &node, ValueRange initial, RegionFn test,
                   RegionFn body);

/// A loop that counts its steps, and stacks a slice from each.
struct Scan {
  struct Stack {
    /// In the result, from its end if negative.
    int64_t axis = 0;
    bool isReversed = false;
  };

  /// `body` takes the i64 step and the carried values. It gives the next ones,
  /// and then a slice for each stack. The results are the last values, the
  /// stacks, and the number of steps that were made.
  Results
  build(NodeBuilder &node,
        function_ref<Results(Value step, ValueRange carried)> body) const;
  /// What `step` reads of `tensor`, which has `steps` slices along the axis.
  Value read(NodeBuilder &node, Value tensor, Value step, Stack along) const;

  int64_t steps;
  Values initial;
  SmallVector<Stack, 2> stacks;
  /// Unless null, may end the loop early. The stacks then end in zeros.
  std::function<Formula(ValueRange carried)> goesOn;
};

/// For a strided slice in a loop, whose bounds are packed from scalars: gathers
/// along each shrunk axis whose index arrives at run time, and makes the bounds
/// constant there.
void gatherShrunkAxes(NodeBuilder &node, uint32_t shrinkMask);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_IMPORT_REGIONS_H
