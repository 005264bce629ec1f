//===- TransformerKernelTest.cpp - Block products, attention and norms ----===//

#include "MatchesLoops.h"

using namespace harness;

namespace {
class Transformer : public MatchesLoops {
protected:
  /// The definition of `%w`, and its type.
  std::pair<std::string, std::string> blocks(int64_t rows, int64_t depth,
                                             int64_t bits, int64_t size) {
    int64_t count = (depth + size - 1) / size;
    int64_t codeBytes = (count * size * bits + 7) / 8;
    int64_t most = (1 << bits) - 1;
    bool sharesZero = uniform(0, 1) == 0;
    std::string hex;
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t block = 0; block < count; ++block)
        hex += fmt::format("00{:04X}{}C", uniform(0, 0xffff),
                           uniform(0, 1) == 0 ? '3' : 'B');
      for (int64_t block = 0; block < count; ++block)
        hex += fmt::format("{:02X}", sharesZero ? most / 2 : uniform(0, most));
      for (int64_t byte = 0; byte < codeBytes; ++byte)
        hex += fmt::format("{:02X}", uniform(0, 255));
    }
    std::string type = formatTensor(
        {rows, depth}, fmt::format("!qgraph.blocks<{}, {}>", bits, size));
    return {fmt::format("%w = qgraph.constant dense<\"0x{}\"> : {} as {}\n",
                        hex, formatTensor({rows, 5 * count + codeBytes}, "i8"),
                        type),
            type};
  }

  void checkProducts(const std::string &quantize) {
    for (int64_t columns : around(getLanes())) {
      int64_t depth = uniform(1, 100);
      int64_t rows = uniform(1, 15);
      auto [weights, type] =
          blocks(columns, depth, 4 << uniform(0, 1),
                 quantize == "whole" ? depth : 8 << uniform(0, 3));
      check(formatTensor({rows, depth}, "f32"),
            formatTensor({uniform(0, 1) == 0 ? 1 : rows, columns}, "f32"),
            "f32",
            fmt::format("{}%p = qgraph.block_matmul %a, %w quantize <{}> : "
                        "(!a, {}) -> !y\n"
                        "%y = qgraph.add %p, %b : (!y, !b) -> !y",
                        weights, quantize, type),
            "block_matmul");
    }
  }
};
} // namespace

TEST_P(Transformer, ProductsOfFloats) { checkProducts("none"); }
TEST_P(Transformer, ProductsOfBlocks) { checkProducts("blocks"); }
TEST_P(Transformer, ProductsOfWholeInputs) { checkProducts("whole"); }

TEST_P(Transformer, Attention) {
  for (int64_t keys : around(getLanes())) {
    int64_t batch = uniform(1, 2);
    int64_t heads = uniform(1, 2);
    int64_t queries = uniform(1, 9);
    int64_t size = uniform(1, 40);
    bool areLast = uniform(0, 1) == 0;
    auto getShape = [&](int64_t count, int64_t positions, int64_t width) {
      return areLast ? Shape{batch, positions, count, width}
                     : Shape{batch, count, positions, width};
    };
    Shape values = getShape(heads, keys, uniform(1, 70));
    Shape mask{uniform(0, 1) == 0 ? 1 : queries, keys};
    check(formatTensor(getShape(heads * uniform(1, 3), queries, size), "f32"),
          formatTensor(getShape(heads, keys, size), "f32"), "f32",
          constant("%v", values) + constant("%m", mask) +
              fmt::format(
                  "%y = qgraph.attention %a, %b, %v mask %m scale 0.001 "
                  "heads_last [{0}, {0}, {0}, {1}] : (!a, !b, {2}, {3}) -> !y",
                  areLast, uniform(0, 1) == 0, formatTensor(values, "f32"),
                  formatTensor(mask, "f32")),
          "attention");
  }
}

TEST_P(Transformer, Norm) {
  for (int64_t eighths : {1, 2, 3, 9}) {
    std::string rows = formatTensor({uniform(1, 20), 8 * eighths}, "f32");
    check(rows, rows, "f32",
          "%x = qgraph.add %a, %b : (!a, !b) -> !a\n"
          "%sum = qgraph.row_sum %x : (!a) -> !y\n"
          "%y = qgraph.sub %x, %sum : (!a, !y) -> !y",
          rowsOr("row_sum"));
  }
}

INSTANTIATE_SWEEP(Transformer);
