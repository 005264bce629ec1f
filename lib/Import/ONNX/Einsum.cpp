//===- Einsum.cpp - Einstein sums as matrix products ----------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

namespace {
/// A tensor, with a label for each axis. Those of an ellipsis are the
/// characters from 1 up, from its last axis on.
struct Factor {
  bool has(char label) const { return llvm::is_contained(labels, label); }
  Value getSize(Node &node, char label) const {
    return node.getSize(tensor, static_cast<int64_t>(labels.find(label)));
  }
  /// Its axes in the order of `wanted`, which names them all.
  Value arrange(Node &node, StringRef wanted) const {
    return node.transpose(tensor, llvm::map_to_vector(wanted, [&](char label) {
                            return static_cast<int64_t>(labels.find(label));
                          }));
  }

  Value tensor;
  std::string labels;
};
} // namespace

static std::string filter(StringRef labels, function_ref<bool(char)> keeps) {
  std::string kept;
  llvm::copy_if(labels, std::back_inserter(kept), keeps);
  return kept;
}

static std::string readLabels(Node &node, StringRef term,
                              int64_t ellipsisAxes) {
  auto [before, after] = term.split("...");
  if (!llvm::all_of(llvm::concat<const char>(before, after), llvm::isAlpha))
    node.emitError() << "expected letters and at most one ellipsis, found '"
                     << term << "'";
  std::string labels = before.str();
  for (int64_t axis = term.contains("...") ? ellipsisAxes : 0; axis > 0; --axis)
    labels += static_cast<char>(axis);
  return labels + after.str();
}

/// Takes the diagonal of the axes that share a label.
static Factor dropRepeats(Node &node, Factor factor) {
  for (size_t first = 0; first < factor.labels.size(); ++first) {
    char label = factor.labels[first];
    size_t second = factor.labels.find(label, first + 1);
    if (second == std::string::npos)
      continue;
    Dims order = getAxesFrom(0, std::ssize(factor.labels));
    llvm::erase(order, first);
    llvm::erase(order, second);
    order.insert(order.begin(),
                 {static_cast<int64_t>(first), static_cast<int64_t>(second)});
    Value square = node.transpose(factor.tensor, order);
    Value side = node.getSize(square, 0);
    node.require(equal(side, node.getSize(square, 1)),
                 "axes with one label differ in size");
    Value cells = node.evaluate(node.countTo(side) * (Formula(side) + 1));
    Value diagonal = node.gather(node.regroup(square, 0, 2, -1), cells, 0);
    return dropRepeats(
        node,
        {diagonal, label + factor.labels.erase(second, 1).erase(first, 1)});
  }
  return factor;
}

static Factor sumAllBut(Node &node, const Factor &factor, StringRef needed) {
  Dims axes;
  for (auto [axis, label] : llvm::enumerate(factor.labels))
    if (!needed.contains(label))
      axes.push_back(static_cast<int64_t>(axis));
  if (axes.empty())
    return factor;
  return {reduce(node, Reduction::Sum, factor.tensor, axes, /*keepDims=*/false),
          filter(factor.labels,
                 [&](char label) { return needed.contains(label); })};
}

static Factor multiply(Node &node, Factor lhs, Factor rhs,
                       const std::string &needed) {
  lhs = sumAllBut(node, lhs, needed + rhs.labels);
  rhs = sumAllBut(node, rhs, needed + lhs.labels);
  auto isNeeded = [&](char label) { return llvm::is_contained(needed, label); };
  std::string batch =
      filter(lhs.labels, [&](char c) { return rhs.has(c) && isNeeded(c); });
  std::string summed = filter(lhs.labels, std::not_fn(isNeeded));
  std::string rows = filter(lhs.labels, [&](char c) { return !rhs.has(c); });
  std::string columns = filter(rhs.labels, [&](char c) { return !lhs.has(c); });
  auto toMatrices = [&](const Factor &factor, const std::string &down,
                        const std::string &across) {
    Value tensor = factor.arrange(node, batch + down + across);
    tensor = node.regroup(tensor, std::ssize(batch), std::ssize(down), -1);
    return node.regroup(tensor, std::ssize(batch) + 1, std::ssize(across), -1);
  };
  Value left = toMatrices(lhs, rows, summed);
  Value product = buildMatMul(node, left, toMatrices(rhs, summed, columns));
  SmallVector<Value> sizes;
  for (int64_t axis : llvm::seq(std::ssize(batch)))
    sizes.push_back(node.getSize(product, axis));
  for (char label : rows + columns)
    sizes.push_back((lhs.has(label) ? lhs : rhs).getSize(node, label));
  return {sizes.empty() ? node.squeeze(product, {})
                        : node.reshape(product, sizes),
          batch + rows + columns};
}

static Results importEinsum(Node &node) {
  std::string equation =
      filter(node.getString("equation", ""), [](char c) { return c != ' '; });
  auto [given, asked] = StringRef(equation).split("->");
  auto terms = llvm::to_vector(llvm::split(given, ','));
  if (terms.size() != node.inputs.size())
    return node.emitError() << "'" << equation << "' is not about "
                            << node.inputs.size() << " inputs";
  SmallVector<Factor> factors;
  std::string all;
  int64_t mostAxes = 0;
  for (auto [term, tensor] : llvm::zip_equal(terms, node.inputs)) {
    int64_t axes = node.getRank(tensor) - llvm::count_if(term, llvm::isAlpha);
    factors.push_back({tensor, readLabels(node, term, axes)});
    if (std::ssize(factors.back().labels) != node.getRank(tensor))
      node.emitError() << "'" << term << "' does not fit the shape "
                       << formatDims(node.getDims(tensor));
    all += factors.back().labels;
    mostAxes = std::max(mostAxes, axes);
  }
  // Without an arrow, the letters that stand once are the result's, in order.
  std::string once = filter(all, [&](char c) {
    return llvm::isAlpha(c) && llvm::count(all, c) == 1;
  });
  llvm::sort(once);
  std::string result = readLabels(
      node, given.size() < equation.size() ? asked.str() : "..." + once,
      mostAxes);
  for (char label : result)
    if (llvm::count(result, label) > 1 || !llvm::is_contained(all, label))
      node.emitError() << "the result's label '" << label
                       << "' is repeated, or of no input";
  if (node.hasFailed())
    return {};

  Factor product = dropRepeats(node, factors.front());
  StringRef later = StringRef(all).drop_front(factors.front().labels.size());
  for (const Factor &next : llvm::drop_begin(factors)) {
    later = later.drop_front(next.labels.size());
    product =
        multiply(node, product, dropRepeats(node, next), result + later.str());
  }
  return {sumAllBut(node, product, result).arrange(node, result)};
}

ArrayRef<Operator> qgraph::onnx::getEinsumOperators() {
  static const Operator operators[] = {{"Einsum", "n*", importEinsum}};
  return operators;
}
