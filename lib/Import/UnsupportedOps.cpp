//===- UnsupportedOps.cpp - The part of a model that would compile --------===//

#include "UnsupportedOps.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::qgraph;

using Names = SetVector<StringRef>;

/// With more tensors at its edge, a part is of little use by itself.
constexpr size_t widestCut = 16;

static bool hasAny(const Names &set, ArrayRef<std::string> names) {
  return llvm::any_of(names,
                      [&](StringRef name) { return set.contains(name); });
}

/// `tensors`, and all that follows from them.
static Names findLater(const Outline &graph, Names tensors) {
  for (const Outline::Node &node : graph.nodes)
    if (hasAny(tensors, node.inputs))
      tensors.insert_range(node.outputs);
  return tensors;
}

/// `tensors`, and all that they need, short of those that are `given`.
static Names findEarlier(const Outline &graph, Names tensors,
                         const Names &given = {}) {
  for (const Outline::Node &node : llvm::reverse(graph.nodes))
    if (hasAny(tensors, node.outputs) && !hasAny(given, node.outputs))
      tensors.insert_range(node.inputs);
  return tensors;
}

static int64_t weigh(const Outline &graph, const Names &tensors) {
  int64_t bytes = 0;
  for (const Outline::Node &node : graph.nodes)
    bytes += hasAny(tensors, node.outputs) ? node.bytes : 0;
  return bytes;
}

/// The computed tensors of `part` that the graph gives, or that `isReader`
/// reads.
static Names findEdge(const Outline &graph,
                      function_ref<bool(StringRef)> isInPart,
                      function_ref<bool(const Outline::Node &)> isReader) {
  Names edge;
  for (const Outline::Node &node : graph.nodes)
    if (isReader(node))
      edge.insert_range(node.inputs);
  edge.insert_range(graph.outputs);
  edge.remove_if([&](StringRef name) {
    return !isInPart(name) || llvm::is_contained(graph.inputs, name);
  });
  return edge;
}

void Outline::suggestCut(MLIRContext *context) const {
  Names missing;
  for (const Node &node : nodes)
    if (!node.isSupported)
      missing.insert_range(node.outputs);
  if (missing.empty())
    return;
  Names results(llvm::from_range, outputs);
  int64_t total = weigh(*this, findEarlier(*this, results));
  auto suggest = [&](StringRef side, StringRef flag, const Names &edge,
                     const Names &part) {
    int64_t bytes = weigh(*this, part);
    if (edge.empty() || edge.size() > widestCut || bytes == 0 ||
        2 * bytes < total)
      return;
    InFlightDiagnostic error = emitError(UnknownLoc::get(context));
    error << "the nodes " << side << " these, with "
          << 100 * bytes / std::max(total, bytes)
          << "% of the weights, should compile with";
    // Each name is one word of a POSIX shell.
    for (StringRef name : edge)
      error << " " << flag << "='"
            << llvm::join(llvm::split(name, '\''), R"('\'')") << "'";
  };

  Names varying = findLater(*this, Names(llvm::from_range, inputs));
  Names lost = findLater(*this, missing);
  Names to = findEdge(
      *this,
      [&](StringRef name) {
        return varying.contains(name) && !lost.contains(name);
      },
      [&](const Node &node) { return hasAny(lost, node.outputs); });
  suggest("before", "--to", to, findEarlier(*this, to));

  Names before = findEarlier(*this, missing);
  Names from = findEdge(
      *this,
      [&](StringRef name) {
        return before.contains(name) &&
               (varying.contains(name) || lost.contains(name));
      },
      [&](const Node &node) { return !hasAny(before, node.outputs); });
  suggest("after", "--from", from, findEarlier(*this, results, from));
}
