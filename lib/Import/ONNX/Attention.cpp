//===- Attention.cpp - Attention and rotary embeddings --------------------===//

#include "Codes.h"
#include "Heads.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

constexpr float infinity = std::numeric_limits<float>::infinity();

/// How many positions lie in a cache that may be absent.
static Value countPast(Node &node, Value past) {
  return past ? node.getSize(past, 2) : node.index(0);
}

static void requireBoth(Node &node, size_t first, StringRef what) {
  if (!node[first] != !node[first + 1])
    node.emitError() << "expected both or neither of " << what;
}

/// `given` opens with the queries, keys and values. The caches may be null.
static Attention readAttention(Node &node, ArrayRef<Value> given,
                               int64_t queryHeads, int64_t keyHeads,
                               Value pastKeys, Value pastValues) {
  return {node, Heads::read(node, given[0], queryHeads),
          Heads::read(node, given[1], keyHeads).after(node, pastKeys),
          Heads::read(node, given[2], keyHeads).after(node, pastValues)};
}

/// The result, and the keys and values for the next step.
static Results giveWithCaches(const Attention &attention, const Heads &result) {
  Node &node = attention.node;
  return Values{result.join(node), attention.keys.getPlain(node),
                attention.values.getPlain(node)};
}

//===----------------------------------------------------------------------===//
// ONNX's own
//===----------------------------------------------------------------------===//

static void addStandardMask(Attention &attention, Value given) {
  Node &node = attention.node;
  if (!node.getElement(3).isF32() && !node.getElement(3).isInteger(1))
    node.emitError() << "a mask of integers is unsupported";
  else if (!node.getElement(3).isF32())
    given = node.evaluate(
        select(given, createFloat(node.b, node.b.getLoc(), 0), -infinity));
  // A mask that is too short leaves out the last keys.
  int64_t rank = node.getRank(given);
  std::optional<Dims> keys =
      getConstantInts(attention.keys.countPositions(node));
  if (rank != 0 && keys && node.getDims(given).back() >= 0 &&
      node.getDims(given).back() < keys->front()) {
    Dims cells(2 * rank, 0);
    cells.back() = keys->front() - node.getDims(given).back();
    Value counts =
        node.apply<ReshapeOp>(node.indices(cells), node.indices({rank, 2}));
    given = node.apply<PadOp>(given, counts,
                              createFloat(node.b, node.b.getLoc(), -infinity));
  }
  attention.addToScores(given);
}

static Results importAttention(Node &node) {
  requireBoth(node, 4, "past_key and past_value");
  if (!llvm::is_contained({TensorProto::FLOAT, TensorProto::FLOAT16},
                          node.getInt("softmax_precision", TensorProto::FLOAT)))
    node.emitError() << "this softmax_precision is unsupported";
  Attention attention =
      readAttention(node, node.inputs, node.getInt("q_num_heads", 0),
                    node.getInt("kv_num_heads", 0), node[4], node[5]);
  attention.softcap = node.getFloat("softcap", 0);
  int64_t shown = node.getInt("qk_matmul_output_mode", 0);
  if (shown < 0 || shown > 3 || (node[4] && node[6]))
    node.emitError()
        << "expected an output mode from 0 to 3, and no lengths beside a cache";
  if (node.hasFailed())
    return {};
  Formula key = attention.getKeyPlaces();
  Formula query = attention.getQueryPlaces(
      node[6] ? attention.alongBatch(node[6]) -
                    attention.queries.countPositions(node)
              : countPast(node, node[4]));
  if (node[3])
    addStandardMask(attention, node[3]);
  if (node.getFlag("is_causal"))
    attention.keepOnly(key <= query);
  int64_t left = node.getInt("left_window_size", -1);
  if (left >= 0)
    attention.keepOnly(query - key <= node.index(left));
  if (int64_t right = node.getInt("right_window_size", -1); right >= 0)
    attention.keepOnly(key - query <= node.index(right));
  if (node[6])
    attention.keepOnly(key < attention.alongBatch(node[6]));

  Heads result = attention.build();
  Value scores = node.hasOutput(3) ? attention.getSteps()[shown] : Value();
  // A query that may see no key gives zeros.
  if (node[3] || node[6] || left >= 0) {
    Value mask = node.evaluate(
        *attention.mask +
        node.apply<ReshapeOp>(createFloat(node.b, node.b.getLoc(), 0),
                              node.indices({1, 1, 1, 1})));
    Value best = reduce(node, Reduction::Max, mask, 3);
    auto clear = [&](Value tensor, Value largest) {
      return node.evaluate(select(equal(largest, -infinity), 0.0, tensor));
    };
    result.tensor =
        clear(result.tensor,
              result.areLast ? node.transpose(best, {0, 2, 1, 3}) : best);
    if (scores && shown == 3)
      scores = clear(scores, best);
  }
  Results results = giveWithCaches(attention, result);
  results.push_back(scores);
  return results;
}

/// The tables are indexed by `positions`, if there are any.
static Heads rotateAt(Node &node, const Heads &heads, Value cosines,
                      Value sines, Value positions, int64_t width,
                      bool isInterleaved) {
  if (positions) {
    cosines = node.gather(cosines, positions, 0);
    sines = node.gather(sines, positions, 0);
  }
  return heads.rotate(node, cosines, sines, width, isInterleaved);
}

static Results buildRotation(Node &node, const Heads &heads, Value cosines,
                             Value sines, Value positions) {
  int64_t width = node.getInt("rotary_embedding_dim", 0);
  if (node.hasFailed())
    return {};
  if (width == 0)
    width = node.getDims(heads.tensor).back();
  return Values{rotateAt(node, heads, cosines, sines, positions, width,
                         node.getFlag("interleaved"))
                    .join(node)};
}

static Results importRotary(Node &node) {
  return buildRotation(node,
                       Heads::read(node, node[0], node.getInt("num_heads", 0)),
                       node[1], node[2], node[3]);
}

//===----------------------------------------------------------------------===//
// ONNX Runtime's
//===----------------------------------------------------------------------===//

/// `[1, positions]`, counting from `first`.
static Value countFrom(Node &node, const Formula &first, const Heads &heads) {
  return node.evaluate(
      node.expandDims(node.countTo(heads.countPositions(node)), 0) + first);
}

static int64_t getRotatedWidth(Node &node, Value cosines) {
  return 2 * node.getStaticDims(cosines, 2, "a table of angles").back();
}

static Results importFusedRotary(Node &node) {
  if (node.getFlag("is_packed_batching") || node.getFloat("scale", 1) != 1)
    return node.emitError() << "packed batches and a scale are unsupported";
  int64_t count = node.getInt("num_heads", 0);
  if (node.getRank(node[0]) == 3 && node.getInt("rotary_embedding_dim", 0) == 0)
    count = node.getDims(node[0]).back() /
            std::max<int64_t>(getRotatedWidth(node, node[2]), 1);
  Heads heads = Heads::read(node, node[0], count);
  if (node.getRank(node[1]) == 2)
    return buildRotation(node, heads, node[2], node[3], node[1]);
  Value first = node.apply<ReshapeOp>(node[1], node.indices({}));
  return buildRotation(node, heads, node[2], node[3],
                       countFrom(node, first, heads));
}

/// Cuts the last axis into parts of these sizes.
static Values split(Node &node, Value tensor, ArrayRef<int64_t> sizes) {
  ArrayRef<int64_t> dims = node.getDims(tensor);
  if (dims.empty() ||
      llvm::any_of(
          sizes,
          [&](int64_t size) { return size < 1 || size > dims.back(); }) ||
      llvm::sum_of(sizes) != dims.back())
    node.emitError() << "cannot split shape " << formatDims(dims)
                     << " into queries, keys and values";
  Values parts;
  int64_t start = 0;
  for (int64_t size : sizes)
    parts.push_back(
        node.hasFailed()
            ? tensor
            : node.slice(tensor, -1, std::exchange(start, start + size), size));
  return parts;
}

static int64_t getWidth(Node &node, Value tensor) {
  ArrayRef<int64_t> dims = node.getDims(tensor);
  if (!dims.empty() && ShapedType::isDynamic(dims.back()))
    node.emitUnknown("an open width", tensor, Need::Shape);
  return dims.empty() || node.hasFailed() ? 0 : dims.back();
}

/// `given` has the length of each row of the batch, its end and then its start,
/// or a flag for each key. It and `bias` may be null.
static void addFusedMasks(Attention &attention, Value given, Value bias,
                          Value past) {
  Node &node = attention.node;
  float penalty = node.getFloat("mask_filter_value", -10000);
  Formula key = attention.getKeyPlaces();
  if (node.getFlag("unidirectional"))
    attention.keepOnly(key <= attention.getQueryPlaces(countPast(node, past)));
  if (bias)
    attention.addToScores(bias);
  if (!given || node.hasFailed())
    return;
  ArrayRef<int64_t> dims = node.getDims(given);
  int64_t batch = node.getDims(attention.queries.tensor).front();
  if (dims.size() == 2 || dims.size() == 3) {
    Value flags = node.expandDims(given, 1);
    attention.keepOnly(
        0.0 < Formula(dims.size() == 2 ? node.expandDims(flags, 1) : flags),
        penalty);
  } else if (dims.size() == 1 && batch > 0 && dims[0] == 2 * batch) {
    Formula end = attention.alongBatch(node.slice(given, 0, 0, batch));
    Formula start = attention.alongBatch(node.slice(given, 0, batch, batch));
    attention.keepOnly((start <= key) & (key < end), penalty);
  } else if (dims.size() == 1 && succeeded(mergeDim(dims[0], batch))) {
    attention.keepOnly(key < attention.alongBatch(given), penalty);
  } else {
    node.emitError() << "a mask of shape " << formatDims(dims)
                     << " is unsupported";
  }
}

/// From queries, keys and values side by side. `past` stacks keys and values.
static Results attendToProjection(Node &node, Value projected, Dims widths,
                                  Value mask, Value bias, Value past) {
  if (node.getFlag("do_rotary") || node.getFlag("past_present_share_buffer"))
    return node.emitError()
           << "do_rotary and past_present_share_buffer are unsupported";
  if (widths.size() != 3)
    widths.assign(3, widths.empty() ? getWidth(node, projected) / 3 : 0);
  auto getPast = [&](int64_t which) {
    return past ? node.gather(past, node.index(which), 0) : Value();
  };
  Values cached{getPast(0), getPast(1)};
  int64_t count = node.getInt("num_heads", 0);
  Attention attention = readAttention(node, split(node, projected, widths),
                                      count, count, cached[0], cached[1]);
  addFusedMasks(attention, mask, bias, cached[0]);
  Results results = giveWithCaches(attention, attention.build());
  if (!node.hasOutput(1))
    return Values{results[0]};
  return Values{results[0],
                node.create<PackOp>(node.b.getF32Type(),
                                    ValueRange(results).drop_front(), 0)};
}

static Results importFusedAttention(Node &node) {
  node.ignore({"rotary_embedding_dim"}); // It needs `do_rotary`.
  node.refuseInputs(6, 7, "a shared cache");
  Value projected = buildMatMul(node, node[0], node[1]);
  return attendToProjection(
      node, node[2] ? node.combine<AddOp>(projected, node[2]) : projected,
      node.getInts("qkv_hidden_sizes"), node[3], node[5], node[4]);
}

static Results importQAttention(Node &node) {
  Parameters left{node[3], readZeroPoint(node, 6, node.getElement(0))};
  Parameters right{node[4], readZeroPoint(node, 7, node.getElement(1))};
  return attendToProjection(
      node, multiplyToFloats(node, node[0], left, node[1], right, node[2]),
      /*widths=*/{}, node[5], /*bias=*/{}, node[8]);
}

static Results importMultiHeadAttention(Node &node) {
  node.refuseInputs(8, 10, "a shared cache");
  requireBoth(node, 6, "past_key and past_value");
  if (!node[1] || !node[2] || node.getRank(node[0]) != 3)
    return node.emitError() << "packed queries, keys or values are unsupported";
  Values given{node[0], node[1], node[2]};
  if (node[3]) {
    int64_t width = getWidth(node, node[0]);
    Values biases = split(node, node[3],
                          {width, width, getWidth(node, node[3]) - 2 * width});
    // Keys and values that come as heads have had theirs.
    for (auto [part, bias] : llvm::zip_equal(given, biases))
      if (node.getRank(part) == 3)
        part = node.combine<AddOp>(part, bias);
  }
  int64_t count = node.getInt("num_heads", 0);
  Attention attention =
      readAttention(node, given, count, count, node[6], node[7]);
  addFusedMasks(attention, node[4], node[5], node[6]);
  return giveWithCaches(attention, attention.build());
}

static Results importGroupQueryAttention(Node &node) {
  node.refuseInputs(11, node.inputs.size(),
                    "a sink, a scale, a norm or a length of queries");
  if (node.getInt("smooth_softmax", 0) == 1 || node.getFlag("qk_output"))
    node.emitError() << "smooth_softmax and qk_output are unsupported";
  requireBoth(node, 1, "key and value");
  requireBoth(node, 3, "past_key and past_value");
  int64_t queryHeads = node.getInt("num_heads", 0);
  int64_t keyHeads = node.getInt("kv_num_heads", 0);
  bool rotates = node.getFlag("do_rotary");
  bool isInterleaved = node.getFlag("rotary_interleaved");
  if (keyHeads < 1 || queryHeads < keyHeads || queryHeads > maxElements ||
      (rotates && (!node[7] || !node[8])))
    return node.emitError()
           << "expected numbers of heads, and tables to rotate by";
  Values given{node[0], node[1], node[2]};
  if (!node[1]) {
    int64_t size = getWidth(node, node[0]) / (queryHeads + 2 * keyHeads);
    given = split(node, node[0],
                  {queryHeads * size, keyHeads * size, keyHeads * size});
  }
  std::array parts{Heads::read(node, given[0], queryHeads),
                   Heads::read(node, given[1], keyHeads),
                   Heads::read(node, given[2], keyHeads)};
  if (node.hasFailed())
    return {};

  // Otherwise the new keys would go inside the cache, not after it.
  Formula past = countPast(node, node[3]);
  Formula total = past + parts[0].countPositions(node);
  node.require(equal(node[6], total),
               "a cache with room to spare is unsupported");
  node.require(select(equal(past, 0.0), equal(past, past),
                      equal(Formula(node[5]) + 1.0, total)),
               "rows of unequal lengths in a cache are unsupported");
  if (rotates) {
    // For a prompt, only the first position is read.
    Value positions = countFrom(node, past, parts[0]);
    if (node[9])
      positions = node.evaluate(
          select(equal(past, 0.0),
                 positions +
                     Formula(node.slice(node.slice(node[9], 0, 0, 1), 1, 0, 1)),
                 node[9]));
    for (Heads &part : MutableArrayRef(parts).take_front(2))
      part = rotateAt(node, part, node[7], node[8], positions,
                      getRotatedWidth(node, node[7]), isInterleaved);
  }
  Attention attention{node, parts[0], parts[1].after(node, node[3]),
                      parts[2].after(node, node[4])};
  attention.softcap = node.getFloat("softcap", 0);
  Formula key = attention.getKeyPlaces();
  Formula query = attention.getQueryPlaces(past);
  Formula isKept = key <= attention.alongBatch(node[5]);
  if (node.getFlag("causal", true))
    isKept = isKept & (key <= query);
  if (int64_t window = node.getInt("local_window_size", -1); window >= 0)
    isKept = isKept & (query - key < node.index(window));
  // The penalty is finite, as a row of padding may keep no key.
  attention.keepOnly(isKept, std::numeric_limits<float>::lowest());
  if (node[10])
    attention.addToScores(node[10]);
  return giveWithCaches(attention, attention.build());
}

ArrayRef<Operator> qgraph::onnx::getAttentionOperators() {
  static const Operator operators[] = {
      {"Attention", "fffXFFI", importAttention},
      {"RotaryEmbedding", "fffI", importRotary},
      {"com.microsoft.Attention", "ffFIFFX", importFusedAttention},
      {"com.microsoft.GroupQueryAttention", "fFFFFiiFFIFX*",
       importGroupQueryAttention},
      {"com.microsoft.MultiHeadAttention", "fFFFIFFFXX",
       importMultiHeadAttention},
      {"com.microsoft.QAttention", "qqfffIQQF", importQAttention, 1},
      {"com.microsoft.RotaryEmbedding", "fiff", importFusedRotary},
  };
  return operators;
}
