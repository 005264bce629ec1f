//===- ControlFlow.cpp - If, Loop and Scan --------------------------------===//

#include "../Regions.h"
#include "Node.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static Results importIf(Node &node) {
  const GraphProto &ifTrue = node.getGraph("then_branch");
  const GraphProto &ifFalse = node.getGraph("else_branch");
  return buildIf(node, node[0], [&](bool holds) {
    return node.call(holds ? ifTrue : ifFalse, {});
  });
}

/// The results of `scan`, but for its count of steps.
static Results buildUncounted(Node &node, const Scan &scan,
                              function_ref<Results(Value, ValueRange)> body) {
  Results results = scan.build(node, body);
  return node.hasFailed()
             ? Results()
             : Results(Values(ArrayRef<Value>(results).drop_back()));
}

static bool isKnownTrue(Value flag) {
  DenseElementsAttr known = evaluateIfConstant(flag);
  return known && known.size() == 1 && known.getElementType().isInteger(1) &&
         known.getSplatValue<bool>();
}

/// A Loop with scan outputs, whose lengths must be known.
static Results importCountedLoop(Node &node, const GraphProto &body,
                                 Value goesOn, ValueRange initial) {
  constexpr StringLiteral what =
      "a Loop with scan outputs and a number of trips that is not known";
  std::optional<Dims> count = node[0] ? getConstantInts(node[0]) : std::nullopt;
  if (!node[0])
    return node.emitError() << what << " is unsupported";
  if (!count || !isKnownTrue(goesOn)) {
    node.emitUnknown(what, count ? goesOn : node[0], Need::Value);
    return {};
  }
  if (count->size() != 1)
    return node.emitError()
           << "expected one trip count, found " << count->size();

  Scan scan{std::max<int64_t>(count->front(), 0), Values(initial)};
  scan.stacks.resize(body.output_size() - 1 - initial.size());
  return buildUncounted(node, scan, [&](Value step, ValueRange carried) {
    Values arguments{step, goesOn};
    llvm::append_range(arguments, carried);
    Results given = node.call(body, arguments);
    if (!node.hasFailed() && !isKnownTrue(given.front()))
      node.emitError() << what << " is unsupported";
    return node.hasFailed()
               ? Results()
               : Results(Values(ArrayRef<Value>(given).drop_front()));
  });
}

// ONNX Runtime heeds the body's condition even if the node has none.
static Results importLoop(Node &node) {
  const GraphProto &body = node.getGraph("body");
  ValueRange initial = ValueRange(node.inputs)
                           .drop_front(std::min<size_t>(node.inputs.size(), 2));
  if (llvm::is_contained(initial, Value()) ||
      std::cmp_less_equal(body.output_size(), initial.size()))
    return node.emitError() << "expected a first value, and an output of the "
                               "body, for each value that is carried";
  Value goesOn =
      node[1] ? node[1] : node.evaluate(0.0 < Formula(node.index(1)));
  if (std::cmp_greater(body.output_size(), initial.size() + 1))
    return importCountedLoop(node, body, goesOn, initial);

  auto toScalar = [&](Value tensor) {
    return node.apply<ReshapeOp>(tensor, node.indices({}));
  };
  Value limit = node[0] ? toScalar(node[0]) : Value();
  Values all{node.index(0), toScalar(goesOn)};
  llvm::append_range(all, initial);
  Results last = buildWhile(
      node, all,
      [&](ValueRange v) -> Results {
        return {limit ? node.evaluate((Formula(v[0]) < limit) & v[1]) : v[1]};
      },
      [&](ValueRange v) {
        Results next = node.call(body, v);
        if (node.hasFailed())
          return next;
        next.front() = toScalar(next.front());
        next.insert(next.begin(), node.evaluate(Formula(v[0]) + 1));
        return next;
      });
  return node.hasFailed()
             ? Results()
             : Results(Values(ArrayRef<Value>(last).drop_front(2)));
}

/// How each of `count` inputs or outputs is scanned. `side` is one of the two.
static SmallVector<Scan::Stack, 2> readStacks(Node &node, StringRef side,
                                              int64_t count) {
  Dims axes = node.getInts(("scan_" + side + "_axes").str(), Dims(count, 0));
  Dims directions =
      node.getInts(("scan_" + side + "_directions").str(), Dims(count, 0));
  if (std::ssize(axes) != count || std::ssize(directions) != count)
    node.emitError() << "expected an axis and a direction for each of " << count
                     << " scan " << side << "s";
  SmallVector<Scan::Stack, 2> stacks;
  for (auto [axis, direction] : llvm::zip(axes, directions)) {
    if (direction != 0 && direction != 1)
      node.emitError() << "expected the direction 0 or 1, found " << direction;
    stacks.push_back({axis, direction == 1});
  }
  return stacks;
}

static Results importScan(Node &node) {
  if (node.opset < 9 || llvm::is_contained(node.inputs, Value()))
    return node.emitError() << "opset 8's form, with a batch axis and optional "
                               "lengths, is unsupported";
  const GraphProto &body = node.getGraph("body");
  int64_t numScanned = node.getInt("num_scan_inputs", 0);
  int64_t numCarried =
      std::ssize(node.inputs) - std::clamp<int64_t>(numScanned, 0, maxNodes);
  if (numScanned < 1 || numCarried < 0 || body.output_size() < numCarried)
    return node.emitError() << "num_scan_inputs of " << numScanned
                            << " does not fit the inputs and the body";
  ArrayRef<Value> scanned = ArrayRef(node.inputs).take_back(numScanned);
  SmallVector<Scan::Stack, 2> reads = readStacks(node, "input", numScanned);
  Scan scan{ShapedType::kDynamic,
            Values(ArrayRef(node.inputs).take_front(numCarried)),
            readStacks(node, "output", body.output_size() - numCarried)};
  for (auto [tensor, along] : llvm::zip(scanned, reads)) {
    Dims dims =
        node.getStaticDims(tensor, node.getRank(tensor), "a scan input");
    if (FailureOr<int64_t> axis = node.normalize(along.axis, std::ssize(dims));
        succeeded(axis))
      (void)mergeInto(scan.steps, dims[*axis], "the lengths of the scan inputs",
                      [&] { return node.emitError(); });
  }
  if (node.hasFailed())
    return {};
  return buildUncounted(node, scan, [&](Value step, ValueRange carried) {
    Values arguments(carried);
    for (auto [tensor, along] : llvm::zip_equal(scanned, reads))
      arguments.push_back(scan.read(node, tensor, step, along));
    return node.call(body, arguments);
  });
}

ArrayRef<Operator> qgraph::onnx::getControlFlowOperators() {
  static const Operator operators[] = {
      {"If", "b", importIf},
      {"Loop", "IBX*", importLoop},
      {"Scan", "X*", importScan},
  };
  return operators;
}
