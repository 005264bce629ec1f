//===- onnx-encode.cpp - ONNX's text syntax to a model --------------------===//
//
// A filter, so that tests can spell their models out.
//
//===----------------------------------------------------------------------===//

#include <onnx/defs/parser.h>

#include <iostream>
#include <sstream>

int main() {
  std::ostringstream text;
  text << std::cin.rdbuf();
  onnx::ModelProto model;
  if (auto status = onnx::OnnxParser::Parse(model, text.str().c_str());
      !status.IsOK()) {
    std::cerr << status.ErrorMessage() << "\n";
    return 1;
  }
  return model.SerializeToOstream(&std::cout) ? 0 : 1;
}
