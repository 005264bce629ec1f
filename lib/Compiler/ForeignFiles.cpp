//===- ForeignFiles.cpp - Files that are mistaken for models --------------===//

#include "Internal.h"

using namespace llvm;

StringRef quantopt::describeForeignFile(StringRef bytes) {
  constexpr StringLiteral keras =
      "a Keras model; convert it with tf.lite.TFLiteConverter";
  constexpr StringLiteral pyTorch =
      "a PyTorch file; export the model with torch.onnx.export";
  constexpr StringLiteral page =
      "an HTML page; download the raw file that it shows";
  constexpr StringLiteral wideText = "text in UTF-16; save it as UTF-8";
  constexpr std::pair<StringLiteral, StringLiteral> openings[] = {
      {"version https://git-lfs",
       "a Git LFS pointer; fetch the model with 'git lfs pull'"},
      {"<!doctype html", page},
      {"<html", page},
      {"\x89HDF\r\n", keras},
      {"\x80\x02\x8a\x0a", pyTorch},
      {"\x1f\x8b", "a gzip archive; unpack it"},
      {"\x93NUMPY", "a NumPy array; give it with --input"},
      {"GGUF", "a GGUF file"},
      {"\xff\xfe", wideText},
      {"\xfe\xff", wideText},
  };
  if (bytes.starts_with("PK\x03\x04")) {
    if (bytes.contains("model.weights.h5"))
      return keras;
    return bytes.contains("data.pkl")
               ? pyTorch
               : StringLiteral("a zip archive; unpack it");
  }
  // Such a file opens with the 64-bit length of a JSON header.
  if (bytes.substr(4).starts_with(StringLiteral::withInnerNUL("\0\0\0\0{\"")))
    return "a safetensors file, which holds weights and no graph";
  bytes.consume_front("\xEF\xBB\xBF");
  for (auto [opening, kind] : openings)
    if (bytes.ltrim(" \r\n").starts_with_insensitive(opening))
      return kind;
  return "";
}
