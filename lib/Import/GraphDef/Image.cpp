//===- Image.cpp - Resizing, regrouping and normalizing images ------------===//

#include "../Taps.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

static Results importResizeBilinear(Node &node) {
  if (!isPlainElement(node.getElement(0)))
    return node.emitError()
           << "unsupported on " << node.getElement(0) << " tensors";
  return node.build<ResizeOp>(
      node.b.getF32Type(), {node.evaluate(f32(node[0])), node[1]},
      {{"align_corners", node.flag(node.getBool("align_corners", false))},
       {"half_pixel", node.flag(node.getBool("half_pixel_centers", false))}});
}

template <typename OpT>
static Results importBatchMove(Node &node) {
  node.ignore({"Tblock_shape", "Tcrops", "Tpaddings"});
  Dims block = node.getConstant(1, "a block shape");
  if (block.size() != 2 || node.getRank(node[0]) != 4)
    return node.emitError() << "all but blocks of pixels are unsupported";
  return node.build<OpT>(node.getElement(0), {node[0], node[2]},
                         {{"block", node.b.getDenseI64ArrayAttr(block)}});
}

static Results importLRN(Node &node) {
  node.requireFloats();
  if (node.hasFailed() || node.getRank(node[0]) != 4)
    return node.emitError() << "expected an image of rank 4";
  int64_t radius = node.getInt("depth_radius", 5);
  Formula sum = sumNearbySquares(node, node[0], 3, radius, radius);
  Formula divisor = node.getFloat("bias", 1) + node.getFloat("alpha", 1) * sum;
  return {node.evaluate(node[0] * pow(divisor, -node.getFloat("beta", 0.5)))};
}

ArrayRef<Operator> graphdef::getImageOperators() {
  static const Operator operators[] = {
      {"BatchToSpaceND", 3, 3, importBatchMove<BatchToSpaceOp>},
      {"LRN", 1, 1, importLRN},
      {"ResizeBilinear", 2, 2, importResizeBilinear},
      {"SpaceToBatchND", 3, 3, importBatchMove<SpaceToBatchOp>},
  };
  return operators;
}
