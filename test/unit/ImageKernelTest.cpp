//===- ImageKernelTest.cpp - Moves, searches and 16-bit sums --------------===//

#include "Harness.h"

#include <fmt/ranges.h>

using namespace harness;

namespace {

class ImageKernel : public Sweep {
protected:
  /// `op` reads %x, and %c if there is a `constant` of that value and type.
  void check(const std::string &kernel, const std::string &op,
             const std::string &input, const std::string &constant = "",
             const std::string &type = "", const std::string &result = "") {
    expectSameAsLoops(
        fmt::format("func.func @main(%x: {0}) -> {1} {{\n{2}\n%y = qgraph.{3} "
                    "{4} : ({0}{5}) -> {1}\nreturn %y : {1}\n}}",
                    input, result,
                    constant.empty() ? "" : "%c = qgraph.constant " + constant,
                    kernel, op, type.empty() ? "" : ", " + type),
        kernel);
  }
};

TEST_P(ImageKernel, TransposesAroundTheTile) {
  const char *elements[] = {"i8", "i16", "f32", "i64"};
  for (int64_t rows : {2, 3, 8, 15, 16, 17, 40}) {
    const char *element = elements[rows % 4];
    int64_t columns = uniform(2, 37);
    check("transpose", "%x [2, 1, 0]",
          formatTensor({rows, 2, columns}, element), "", "",
          formatTensor({columns, 2, rows}, element));
    check("transpose", "%x [1, 0]", formatTensor({columns, rows}, "i8"), "", "",
          formatTensor({rows, columns}, "i8"));
  }
}

TEST_P(ImageKernel, ArgReduceAroundTheRegister) {
  for (int64_t size : around(getLanes())) {
    // Long axes hold ties.
    Shape shape = size % 2 == 0 ? Shape{3, 40 * size, 1}
                                : Shape{2, uniform(1, 400), size};
    std::string op =
        fmt::format("<{}> %x axis 1 {}", uniform(0, 1) == 0 ? "min" : "max",
                    uniform(0, 1) == 0 ? "last" : "");
    check("arg_reduce", op, formatTensor(shape, formatElement(randomType(1))),
          "", "",
          formatTensor({shape[0], shape[2]}, size % 3 == 0 ? "i32" : "i64"));
  }
}

TEST_P(ImageKernel, ResizesAroundTheRegister) {
  const std::string elements[] = {"f32", "!quant.uniform<u8:f32, 1.0>",
                                  "!quant.uniform<i8:f32, 1.0>",
                                  "!quant.uniform<i16:f32, 1.0>"};
  for (int64_t channels : around(getLanes())) {
    int64_t kind = uniform(0, 3);
    check("resize", kind < 2 ? "%x, %c half_pixel" : "%x, %c fixed_point",
          formatTensor({2, 3, 5, channels}, elements[kind]),
          "dense<[7, 4]> : tensor<2xi32>", "tensor<2xi32>",
          formatTensor({2, 7, 4, channels}, elements[kind]));
  }
}

TEST_P(ImageKernel, SumsOfSixteenBits) {
  for (int64_t channels : {int64_t{3}, getLanes(), 2 * getLanes() + 1})
    for (bool isDepthwise : {false, true}) {
      Shape filter{isDepthwise ? 1 : channels, 3, 3, channels};
      std::string hex;
      for (int weight : randomTensor(filter, {}).values)
        hex += fmt::format("{:02X}", weight & 0xff);
      std::string type = formatTensor(filter, formatElement({}));
      check(isDepthwise ? "depthwise_conv2d" : "conv2d", "%x, %c same_padding",
            formatTensor({1, 5, 6, channels}, "!quant.uniform<i16:f32, 1.0:5>"),
            fmt::format("dense<\"0x{}\"> : {} as {}", hex,
                        formatTensor(filter, "i8"), type),
            type,
            formatTensor({1, 5, 6, channels}, channels == 3 ? "i32" : "i64"));
    }
}

INSTANTIATE_SWEEP(ImageKernel);

} // namespace
