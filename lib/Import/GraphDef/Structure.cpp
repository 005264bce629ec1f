//===- Structure.cpp - TensorFlow 1's loops and conditionals --------------===//

#include "Structure.h"

#include "../NodeOrder.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

namespace {
/// Orders units. A loop's own cycle lies inside its unit.
class UnitOrder : NodeOrder<Unit> {
public:
  UnitOrder(ArrayRef<Unit> units, MLIRContext *context)
      : units(units), context(context) {
    for (const Unit &unit : units) {
      for (const WiredNode *node : unit.nodes) {
        owners[node->def] = &unit;
        llvm::append_range(inputs[&unit], node->inputs);
      }
    }
  }

  FailureOr<std::vector<Unit>> run() {
    for (const Unit &unit : units)
      if (failed(visit(&unit)))
        return failure();
    auto sorted = llvm::make_pointee_range(ordered);
    return std::vector<Unit>(sorted.begin(), sorted.end());
  }

private:
  int countInputs(const Unit &unit) override { return inputs[&unit].size(); }
  FailureOr<const Unit *> findSource(const Unit &unit, int input) override {
    const Unit *owner = owners.lookup(inputs[&unit][input].node);
    return owner == &unit ? nullptr : owner;
  }
  LogicalResult reportCycle(const Unit &unit, int input) override {
    return emitError(
        locate(*inputs[&unit][input].node, context),
        "a loop or a conditional that reads its own result is unsupported");
  }

  ArrayRef<Unit> units;
  MLIRContext *context;
  DenseMap<const NodeDef *, const Unit *> owners;
  DenseMap<const Unit *, SmallVector<Edge>> inputs;
};
} // namespace

/// Joins what lies between `opener` and `closer` nodes into units of `kind`. A
/// unit lies as deep as its deepest input, and deep ones that touch belong
/// together.
static FailureOr<std::vector<Unit>> gather(std::vector<Unit> units,
                                           Unit::Kind kind, StringRef opener,
                                           StringRef closer,
                                           MLIRContext *context) {
  struct Place {
    unsigned unit;
    int depth;
  };
  DenseMap<const NodeDef *, Place> places;
  llvm::IntEqClasses classes(units.size());
  BitVector isInside(units.size());
  for (auto [number, unit] : llvm::enumerate(units)) {
    int depth = 0;
    for (const WiredNode *node : unit.nodes) {
      for (const Edge &input : node->inputs) {
        if (Place source = places.lookup(input.node); source.depth > 0) {
          depth = std::max(depth, source.depth);
          classes.join(number, source.unit);
        }
      }
    }
    const WiredNode &first = *unit.nodes.front();
    bool isNode = unit.kind == Unit::Kind::Node;
    depth += isNode && first.is(opener) ? 1 : 0;
    isInside[number] = depth > 0;
    if (isNode && first.is(closer) && --depth < 0)
      return emitError(locate(*first.def, context))
             << closer << " is unsupported without its " << opener;
    for (const WiredNode *node : unit.nodes)
      places[node->def] = {static_cast<unsigned>(number), depth};
  }
  if (isInside.none())
    return units;

  classes.compress();
  std::vector<Unit> joined(classes.getNumClasses());
  for (auto [number, unit] : llvm::enumerate(units)) {
    joined[classes[number]].kind = isInside[number] ? kind : unit.kind;
    joined[classes[number]].nodes.append(unit.nodes);
  }
  return UnitOrder(joined, context).run();
}

// Loops go first, since they have Switch and Merge nodes of their own.
FailureOr<std::vector<Unit>>
graphdef::findUnits(ArrayRef<const WiredNode *> nodes, MLIRContext *context) {
  std::vector<Unit> units;
  for (const WiredNode *node : nodes)
    units.push_back({Unit::Kind::Node, {node}});
  auto withLoops =
      gather(std::move(units), Unit::Kind::Loop, "Enter", "Exit", context);
  if (failed(withLoops))
    return failure();
  return gather(std::move(*withLoops), Unit::Kind::Conditional, "Switch",
                "Merge", context);
}

Nodes graphdef::findNeeded(ArrayRef<const WiredNode *> nodes,
                           ArrayRef<Edge> roots,
                           const DenseSet<const NodeDef *> &given) {
  DenseMap<const NodeDef *, const WiredNode *> unreached;
  for (const WiredNode *node : nodes)
    if (!given.contains(node->def))
      unreached[node->def] = node;
  SmallVector<Edge> pending(roots);
  while (!pending.empty()) {
    if (const WiredNode *node = unreached.lookup(pending.pop_back_val().node)) {
      unreached.erase(node->def);
      pending.append(node->inputs);
    }
  }
  return llvm::filter_to_vector<1>(nodes, [&](const WiredNode *node) {
    return !given.contains(node->def) && !unreached.contains(node->def);
  });
}
