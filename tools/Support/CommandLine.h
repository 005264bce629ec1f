//===- CommandLine.h - Flags that tools share -------------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_COMMANDLINE_H
#define QUANT_OPT_TOOLS_SUPPORT_COMMANDLINE_H

#include "quant-opt/Compiler/Compiler.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "llvm/Support/CommandLine.h"

namespace quantopt {

/// The category of our own flags.
llvm::cl::OptionCategory &getCategory();

/// Hides the thousands of flags that loading LLVM registers. Call it before a
/// tool declares its own.
void hideLibraryFlags();

/// Exits with status 1 and an `error:` line if the flags are wrong. `--help`
/// shows those of our category, and `--help-hidden` MLIR's too.
void parseCommandLine(int argc, char **argv, llvm::StringRef overview);

struct ModelFlags {
  /// `inputFlags` may open with `NAME=`, for the inputs that will be given.
  Model load(llvm::ArrayRef<std::string> inputFlags) const;

  llvm::cl::opt<std::string> path{llvm::cl::Positional, llvm::cl::Required,
                                  llvm::cl::desc("<model>")};
  llvm::cl::opt<std::string> entry{
      "entry",
      llvm::cl::desc(
          "The function of an MLIR file, or the signature of a .tflite model"),
      llvm::cl::value_desc("name"), llvm::cl::cat(getCategory())};
  llvm::cl::opt<Match> match{
      "match", llvm::cl::desc("The runtime whose bytes a .tflite model gives"),
      llvm::cl::init(Match::TFLite219),
      llvm::cl::values(
          clEnumValN(Match::TFLite219, "tflite-2.19",
                     "TensorFlow Lite 2.19 (default)"),
          clEnumValN(Match::LiteRT, "litert", "LiteRT 2"),
          clEnumValN(Match::Micro, "micro", "TensorFlow Lite Micro")),
      llvm::cl::cat(getCategory())};
  llvm::cl::list<std::string> from{
      "from", llvm::cl::desc("Cut the model: make this tensor an input"),
      llvm::cl::value_desc("name"), llvm::cl::cat(getCategory())};
  llvm::cl::list<std::string> to{
      "to", llvm::cl::desc("Cut the model: make this tensor an output"),
      llvm::cl::value_desc("name"), llvm::cl::cat(getCategory())};
};

struct CalibrationFlags {
  /// `model` itself unless there are samples. `errors` gets the layers that are
  /// quantized.
  Model apply(const Model &model, std::vector<LayerError> &errors) const;

  llvm::cl::opt<std::string> samples{
      "calibrate",
      llvm::cl::desc(
          "Quantize a float model, from an array of samples for each input"),
      llvm::cl::value_desc("samples.npz"), llvm::cl::cat(getCategory())};
  llvm::cl::opt<RangeMethod> ranges{
      "calibrate-ranges",
      llvm::cl::desc("How a tensor's range follows from the samples"),
      llvm::cl::init(QuantizeOptions().ranges),
      llvm::cl::values(
          clEnumValN(RangeMethod::LeastSquares, "least-squares",
                     "The least squared error (default)"),
          clEnumValN(RangeMethod::MinMax, "min-max", "All that was seen")),
      llvm::cl::cat(getCategory())};
  llvm::cl::list<std::string> keepFloat{
      "keep-float", llvm::cl::desc("Leave this layer in float"),
      llvm::cl::value_desc("name"), llvm::cl::cat(getCategory())};
  llvm::cl::list<std::string> keepInt16{
      "keep-int16", llvm::cl::desc("Give this layer a 16-bit input"),
      llvm::cl::value_desc("name"), llvm::cl::cat(getCategory())};
};

struct InputFlags {
  bool isSet() const { return !getAll().empty() || !dimensions.empty(); }
  std::vector<std::string> getAll() const;
  bool hasRanges() const;
  void apply(const Model &model, CompileOptions &options) const;

  llvm::cl::list<std::string> bindings{
      "bind", llvm::cl::desc("Fix an input's value"),
      llvm::cl::value_desc("name=value"), llvm::cl::cat(getCategory())};

  llvm::cl::list<std::string> shapes{
      "shape",
      llvm::cl::desc("Fix an input's open shape; a size may be MIN..MAX"),
      llvm::cl::value_desc("[name=]1x224x224x3"), llvm::cl::cat(getCategory())};
  llvm::cl::list<std::string> dimensions{
      "dim",
      llvm::cl::desc(
          "Fix a dimension that the model names, or give it a range"),
      llvm::cl::value_desc("name=size|min..max"), llvm::cl::cat(getCategory())};
};

struct ExplainFlag {
  static void print(const std::string &line);

  llvm::cl::opt<bool> isSet{
      "explain-folds",
      llvm::cl::desc("Report each fold made or refused, with the reason"),
      llvm::cl::cat(getCategory())};
};

struct ReportFlag {
  bool isSet() const { return !path.empty(); }

  llvm::cl::opt<std::string> path{
      "report", llvm::cl::desc("Write a page on layers, folds and memory"),
      llvm::cl::value_desc("file.html"), llvm::cl::cat(getCategory())};
};

enum class Edges : uint8_t { Model, Quantized };

/// Registers MLIR's IR-printing and timing flags too.
struct CompileFlags {
  CompileFlags();
  CompileOptions get() const;

  llvm::cl::opt<Fold> fold{
      "fold", llvm::cl::desc("Which Quantize/Dequantize pairs to fold"),
      llvm::cl::init(Fold::Default), mlir::qgraph::getFoldFlagValues(),
      llvm::cl::cat(getCategory())};
  ExplainFlag explain;
  llvm::cl::opt<Edges> edges{
      "io", llvm::cl::desc("The types of inputs and outputs"),
      llvm::cl::init(Edges::Model),
      llvm::cl::values(
          clEnumValN(Edges::Model, "model", "As in the model (default)"),
          clEnumValN(Edges::Quantized, "quantized",
                     "Without the casts at its edges")),
      llvm::cl::cat(getCategory())};
  llvm::cl::opt<unsigned> spareWorkspace{
      "spare-workspace",
      llvm::cl::desc("Room for kernels beyond 1.25 times the peak of live "
                     "tensors (default: 4096)"),
      llvm::cl::value_desc("bytes"),
      llvm::cl::init(CompileOptions().spareWorkspace),
      llvm::cl::cat(getCategory())};
  llvm::cl::opt<std::string> maxWorkspace{
      "max-workspace",
      llvm::cl::desc("Trade speed for a workspace of at most this size, or of "
                     "the smallest"),
      llvm::cl::value_desc("bytes|min"), llvm::cl::cat(getCategory())};
  llvm::cl::opt<bool> edgesInWorkspace{
      "edges-in-workspace",
      llvm::cl::desc("Give the inputs and outputs places in the workspace"),
      llvm::cl::cat(getCategory())};
  llvm::cl::opt<Kernels> kernels{
      "kernels", llvm::cl::desc("The code to generate"),
      llvm::cl::init(Kernels::Vector),
      llvm::cl::values(
          clEnumValN(Kernels::Vector, "vector", "Vector kernels (default)"),
          clEnumValN(Kernels::Loops, "loops", "Plain loops")),
      llvm::cl::cat(getCategory())};
  llvm::cl::opt<std::string> cpu{
      "cpu",
      llvm::cl::desc("The CPU, as LLVM names it, or several (default: native)"),
      llvm::cl::value_desc("name"), llvm::cl::init("native"),
      llvm::cl::cat(getCategory())};
  llvm::cl::list<std::string> features{
      "features", llvm::cl::desc("CPU features to add or remove"),
      llvm::cl::value_desc("+avxvnni,-fma"), llvm::cl::CommaSeparated,
      llvm::cl::cat(getCategory())};
};

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_COMMANDLINE_H
