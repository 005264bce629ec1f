//===- MatchesLoops.h - Kernels that must match the loops -------*- C++ -*-===//
//
// Floats have no simple reference, since the order of each step counts. The
// loops define it, and are themselves compared with known results in lit.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_TEST_UNIT_MATCHESLOOPS_H
#define QUANT_OPT_TEST_UNIT_MATCHESLOOPS_H

#include "Harness.h"

#include <fmt/format.h>

namespace harness {

class MatchesLoops : public Sweep {
protected:
  /// A float or, with `element`, a quantized constant of that shape.
  std::string constant(const std::string &name, const Shape &shape,
                       const std::string &element = "f32") {
    bool isFloat = element == "f32";
    std::string hex;
    for (int value : randomTensor(shape, {}).values)
      hex += isFloat ? fmt::format("00{:02X}{:02X}{:02X}", uniform(0, 255),
                                   value & 0xff, value < 0 ? 0xbe : 0x3e)
                     : fmt::format("{:02X}", value & 0xff);
    return fmt::format("{} = qgraph.constant dense<\"0x{}\"> : {}{}\n", name,
                       hex, formatTensor(shape, isFloat ? "f32" : "i8"),
                       isFloat ? "" : " as " + formatTensor(shape, element));
  }

  /// The kernel that works on rows, or the first of the loops that it replaces.
  std::string rowsOr(const std::string &op) const {
    return GetParam().cpu.empty() ? op : "rows";
  }

  /// `body` takes `%a` and `%b`, and gives `%y`, of `element` and any shape.
  void check(const std::string &a, const std::string &b,
             const std::string &element, const std::string &body,
             const std::string &kernel) {
    expectSameAsLoops(
        fmt::format("!a = {}\n!b = {}\n!y = tensor<*x{}>\nfunc.func @main(%a: "
                    "!a, %b: !b) -> !y {{\n{}\nreturn %y : !y\n}}",
                    a, b, element, body),
        kernel);
  }
};

/// The type of an argument that the body does not read.
inline const char *const unused = "tensor<f32>";

} // namespace harness

#endif // QUANT_OPT_TEST_UNIT_MATCHESLOOPS_H
