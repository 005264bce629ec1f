//===- ControlFlow.cpp - Loops and conditionals, in both forms ------------===//

#include "../Regions.h"
#include "Scope.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

//===----------------------------------------------------------------------===//
// TensorFlow 2: functions
//===----------------------------------------------------------------------===//

static StringRef getFunction(Node &node, StringRef name) {
  if (const AttrValue *found = node.find(name, AttrValue::kFunc))
    return found->func().name();
  node.emitError() << "expected the attribute '" << name << "'";
  return {};
}

/// A scalar number is true unless it is zero.
static Value toCondition(Node &node, Value tensor) {
  if (getShapeOf(tensor).hasRank() && !getShapeOf(tensor).getDims().empty())
    node.emitError() << "a condition that is not a scalar is unsupported";
  Type element = getElementTypeOrSelf(tensor);
  return element.isInteger(1) || !isPlainElement(element)
             ? tensor
             : node.evaluate(equal(equal(tensor, 0.0), 0.0));
}

static Results importIf(Node &node) {
  node.ignore({"Tcond", "Tin", "Tout", "output_shapes"});
  StringRef ifTrue = getFunction(node, "then_branch");
  StringRef ifFalse = getFunction(node, "else_branch");
  return buildIf(node, toCondition(node, node[0]), [&](bool holds) {
    return node.scope.call(node, holds ? ifTrue : ifFalse,
                           ValueRange(node.inputs).drop_front());
  });
}

static Results importWhile(Node &node) {
  node.ignore({"output_shapes", "parallel_iterations"});
  StringRef test = getFunction(node, "cond");
  StringRef body = getFunction(node, "body");
  return buildWhile(
      node, node.inputs,
      [&](ValueRange carried) {
        Results holds = node.scope.call(node, test, carried);
        for (Value &flag : holds)
          flag = toCondition(node, flag);
        return holds;
      },
      [&](ValueRange carried) { return node.scope.call(node, body, carried); });
}

//===----------------------------------------------------------------------===//
// TensorFlow 1: Switch and Merge
//===----------------------------------------------------------------------===//

namespace {
/// The nodes of one loop or conditional, and those among them that steer it.
struct Members {
  Members(Scope &scope, ArrayRef<const WiredNode *> nodes)
      : scope(scope), nodes(nodes) {
    for (const WiredNode *node : nodes)
      byDef[node->def] = node;
  }
  /// `edge`, or what Identity nodes pass on to it.
  Edge trace(Edge edge) const;
  /// Takes `node` as one that steers, if it has `count` data inputs.
  bool claim(const WiredNode &node, size_t count);
  /// Imports what `roots` need in a scope of their own, and gives their values.
  Results importPart(Node &whole, ArrayRef<Edge> roots,
                     function_ref<void(Scope &)> define) const;

  Scope &scope;
  ArrayRef<const WiredNode *> nodes;
  DenseMap<const NodeDef *, const WiredNode *> byDef;
  DenseSet<const NodeDef *> steering;
};

/// A value that a loop carries.
struct Carried {
  const NodeDef *merge;
  Edge initial, next;
  SmallVector<const NodeDef *, 1> switches, exits;
};

struct Frame : Members {
  using Members::Members;
  LogicalResult read();

  /// The Enter nodes, each with what it brings in.
  llvm::MapVector<const NodeDef *, Edge> entered;
  SmallVector<Carried> carried;
  std::optional<Edge> condition;
};
} // namespace

Edge Members::trace(Edge edge) const {
  for (const WiredNode *node = byDef.lookup(edge.node);
       node && node->is("Identity") && node->getDataInputs().size() == 1;
       node = byDef.lookup(edge.node))
    edge = node->getDataInputs().front();
  return edge;
}

bool Members::claim(const WiredNode &wired, size_t count) {
  ImplicitLocOpBuilder b(locate(*wired.def, scope.shared.b.getContext()),
                         scope.shared.b);
  Node node(b, *wired.def, scope);
  if (wired.is("Enter"))
    node.ignore({"frame_name", "is_constant", "parallel_iterations"});
  node.reportUnreadAttributes();
  if (size_t found = wired.getDataInputs().size(); found != count)
    node.emitError() << "unsupported with " << found << " inputs";
  steering.insert(wired.def);
  return !node.hasFailed();
}

Results Members::importPart(Node &whole, ArrayRef<Edge> roots,
                            function_ref<void(Scope &)> define) const {
  Scope inner(scope.shared, &scope);
  define(inner);
  if (failed(inner.importNodes(findNeeded(nodes, roots, steering))))
    return whole.adopt(failure());
  return whole.adopt(inner.getValues(roots));
}

// Enter -> Merge -> Switch -> Exit, and from the Switch's other side through
// the body and NextIteration back to the Merge.
LogicalResult Frame::read() {
  DenseMap<const NodeDef *, size_t> places;
  for (const WiredNode *node : nodes) {
    SmallVector<Edge> inputs = node->getDataInputs();
    if (inputs.empty())
      continue;
    if (node->is("Merge") && entered.contains(inputs.back().node))
      std::swap(inputs.front(), inputs.back());
    Edge source = trace(inputs.front());
    bool isValid = true;
    if (node->is("Enter") && !byDef.contains(inputs.front().node)) {
      isValid = claim(*node, 1);
      entered[node->def] = inputs.front();
    } else if (node->is("Merge") && entered.contains(source.node) &&
               inputs.back().node->op() == "NextIteration") {
      isValid = claim(*node, 2);
      places[node->def] = carried.size();
      carried.push_back({node->def, entered[source.node], inputs.back()});
    } else if (node->is("Switch") && inputs.back().node->op() == "LoopCond" &&
               places.contains(source.node) && source.node->op() == "Merge" &&
               condition.value_or(inputs.back()).node == inputs.back().node) {
      isValid = claim(*node, 2);
      condition = inputs.back();
      size_t place = places[source.node];
      places[node->def] = place;
      carried[place].switches.push_back(node->def);
    } else if (node->is("Exit") && places.contains(source.node) &&
               source.node->op() == "Switch" && source.result == 0) {
      isValid = claim(*node, 1);
      carried[places[source.node]].exits.push_back(node->def);
    }
    if (!isValid)
      return failure();
  }
  if (!condition)
    return scope.shared.b.emitError(
        "a loop with no Switch on a LoopCond is unsupported");
  return success();
}

LogicalResult Scope::importLoop(ArrayRef<const WiredNode *> nodes) {
  Frame frame(*this, nodes);
  if (failed(frame.read()))
    return failure();
  Node whole(shared.b, *frame.condition->node, *this);
  shared.b.setLoc(locate(whole.def, shared.b.getContext()));
  Results entering =
      whole.adopt(getValues(llvm::to_vector(frame.entered.values())));
  Results initial = whole.adopt(getValues(
      llvm::map_to_vector(frame.carried, std::mem_fn(&Carried::initial))));
  if (whole.hasFailed())
    return failure();

  // The body computes again what it needs of the test's nodes.
  auto importPart = [&](ArrayRef<Edge> roots, ValueRange values) {
    return frame.importPart(whole, roots, [&](Scope &inner) {
      for (auto [enter, value] :
           llvm::zip_equal(frame.entered.keys(), entering))
        inner.define({enter, 0}, value);
      for (auto [each, value] : llvm::zip_equal(frame.carried, values)) {
        inner.define({each.merge, 0}, value);
        for (const NodeDef *node : each.switches)
          inner.define({node, 1}, value);
      }
    });
  };
  Results last = buildWhile(
      whole, initial,
      [&](ValueRange values) { return importPart(*frame.condition, values); },
      [&](ValueRange values) {
        return importPart(
            llvm::map_to_vector(frame.carried, std::mem_fn(&Carried::next)),
            values);
      });
  for (auto [each, value] : llvm::zip(frame.carried, last))
    for (const NodeDef *exit : each.exits)
      define({exit, 0}, value);
  return failure(whole.hasFailed());
}

namespace {
struct Conditional : Members {
  using Members::Members;
  /// Finds the side of the outermost Switch nodes on which each tensor lies.
  LogicalResult read();

  SmallVector<const WiredNode *> switches, merges;
  /// What each Merge takes if the condition is false, and if it is true.
  std::array<SmallVector<Edge>, 2> merged;
};
} // namespace

LogicalResult Conditional::read() {
  constexpr int both = 3;
  // A bit for each side.
  DenseMap<const NodeDef *, int> sides;
  auto getSide = [&](Edge edge) {
    bool isOutermost =
        steering.contains(edge.node) && edge.node->op() == "Switch";
    return isOutermost && edge.result != Edge::control
               ? 1 << std::min(edge.result, 1)
               : sides.lookup(edge.node);
  };
  for (const WiredNode *node : nodes) {
    int side = 0;
    for (const Edge &input : node->inputs)
      side |= getSide(input);
    if (node->is("Switch") && side == 0) {
      if (!claim(*node, 2))
        return failure();
      switches.push_back(node);
    } else if (node->is("Merge") && side == both) {
      if (!claim(*node, 2))
        return failure();
      merges.push_back(node);
      for (const Edge &input : node->getDataInputs())
        merged[getSide(input) == 2].push_back(input);
    } else {
      sides[node->def] = side;
    }
    if (sides.lookup(node->def) == both || merged[0].size() != merged[1].size())
      return emitError(
          locate(*node->def, scope.shared.b.getContext()),
          "a node that mixes the branches of a conditional is unsupported");
  }
  return success();
}

LogicalResult Scope::importConditional(ArrayRef<const WiredNode *> nodes) {
  Conditional parts(*this, nodes);
  if (failed(parts.read()))
    return failure();
  // Nothing that is needed outside leaves it.
  if (parts.merges.empty())
    return success();
  Node whole(shared.b, *parts.merges.front()->def, *this);
  shared.b.setLoc(locate(whole.def, shared.b.getContext()));
  SmallVector<Results> switched;
  for (const WiredNode *node : parts.switches) {
    switched.push_back(whole.adopt(getValues(node->getDataInputs())));
    if (!whole.hasFailed() && switched.back()[1] != switched.front()[1])
      whole.emitError() << "branches that two conditions steer are unsupported";
  }
  if (whole.hasFailed())
    return failure();
  Results results = buildIf(whole, switched.front()[1], [&](bool holds) {
    return parts.importPart(whole, parts.merged[holds], [&](Scope &inner) {
      for (auto [node, inputs] : llvm::zip_equal(parts.switches, switched))
        inner.define({node->def, holds ? 1 : 0}, inputs[0]);
    });
  });
  for (auto [merge, result] : llvm::zip(parts.merges, results))
    define({merge->def, 0}, result);
  return failure(whole.hasFailed());
}

static Results passOn(Node &node) { return {node[0]}; }

static Results refuseAlone(Node &node) {
  return node.emitError() << "unsupported outside a whole loop or conditional";
}

static Results importAssert(Node &node) {
  node.ignore({"summarize"}); // It is about the message.
  if (!node.getElement(0).isInteger(1))
    return node.emitError() << "expected a boolean condition";
  node.requireDomain(node[0]);
  return {};
}

ArrayRef<Operator> graphdef::getControlFlowOperators() {
  constexpr size_t any = Operator::anyCount;
  static const Operator operators[] = {
      {"Assert", 1, any, importAssert},
      {"Enter Exit Merge Switch", 1, any, refuseAlone},
      {"If StatelessIf", 1, any, importIf},
      {"LoopCond NextIteration", 1, 1, passOn},
      {"StatelessWhile While", 0, any, importWhile},
  };
  return operators;
}
