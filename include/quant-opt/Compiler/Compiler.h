//===- Compiler.h - Load, compile and run models ----------------*- C++ -*-===//
//
// The library behind the tools. It needs no MLIR headers, never prints or
// exits, and reads no global options.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_COMPILER_COMPILER_H
#define QUANT_OPT_COMPILER_COMPILER_H

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace mlir {
class PassManager;
} // namespace mlir

namespace quantopt {

/// One message for each thing that is wrong, naming the file and the node.
struct Error {
  std::vector<std::string> messages;
};

/// A value, or why there is none.
template <typename T>
class [[nodiscard]] Result {
public:
  Result(T value) : state(std::move(value)) {}
  Result(Error error) : state(std::move(error)) {}

  explicit operator bool() const { return std::holds_alternative<T>(state); }
  T &operator*() { return std::get<T>(state); }
  const T &operator*() const { return std::get<T>(state); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const Error &error() const { return std::get<Error>(state); }

private:
  std::variant<T, Error> state;
};

/// How elements lie in memory. Quantized values are their stored integers, and
/// a boolean is a byte.
enum class ElementType : uint8_t {
  Bool,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  F32,
  F16
};

size_t getElementSize(ElementType type);

/// "2x?x3xi8", as MLIR writes tensor types.
std::string formatType(std::span<const int64_t> shape, ElementType type);

/// An input or an output of a model.
struct TensorInfo {
  static constexpr int64_t openDimension = -1;

  std::string name;
  /// Another name that is accepted for it, or empty.
  std::string alias;
  ElementType type = ElementType::F32;
  /// Strings or handles, which compiled code cannot take; `type` is then
  /// unused.
  bool isOpaque = false;
  /// False if even the number of dimensions is open.
  bool hasRank = true;
  std::vector<int64_t> shape;
  /// Empty unless it is quantized; more than one if it is so along an axis.
  std::vector<float> scales;
  std::vector<int32_t> zeroPoints;
  /// That axis, if there is more than one scale.
  int64_t quantizedAxis = 0;
  /// Empty, or for each axis the model's name for its size, which may be empty.
  /// In a compiled model those are the sizes that arrive with each run, as
  /// formulas for an output, and `shape` has the most that they can be.
  std::vector<std::string> sizeNames;

  /// The shape must not be open, as it never is in a compiled model.
  size_t getByteSize() const;
};

/// Like the other, with "*x" for an open rank.
std::string formatType(const TensorInfo &info);

/// A value that an input has in every run. The input then leaves the model.
struct Binding {
  /// If empty, the next input that no other binding names.
  std::string name;
  ElementType type;
  std::vector<int64_t> shape;
  std::vector<char> bytes;
};

/// Whose reference kernels a `.tflite` model's results equal.
enum class Match : uint8_t { TFLite219, LiteRT, Micro };

struct LoadOptions {
  /// The function to take from MLIR: by default `main`, or the only one. Of a
  /// `.tflite` model, the signature: by default the first subgraph.
  std::string entry;
  /// Tensors at which to cut a model that is imported. Those in `from`
  /// become the first inputs, and those in `to` the outputs.
  std::vector<std::string> from, to;
  /// Inputs that will be given. An ONNX input that has an initializer is a
  /// constant unless it is named here, or there is an entry for every input.
  std::vector<std::string> given;
  /// ONNX's external data is read only from beneath this folder, or the one
  /// that the model there is a link into. If it is empty, `load` takes the
  /// model's folder, and `parse` reads no file.
  std::string dataFolder;
  Match match = Match::TFLite219;
};

struct InputShape {
  /// If empty, the next input that no other shape names.
  std::string name;
  /// Each `TensorInfo::openDimension` in it needs a `SizeRange`.
  std::vector<int64_t> shape;
};

/// A size that each run is given.
struct SizeRange {
  /// A dimension that the model names. If empty, the next open one in
  /// `CompileOptions::shapes` that no other range names.
  std::string name;
  int64_t min, max;
};

/// The size of an open dimension that the model names.
struct NamedDimension {
  std::string name;
  int64_t size;
};

enum class Fold : uint8_t {
  /// What the format's own runtime does: `Integer` for ONNX, else `Exact`.
  Default,
  None,
  /// Only rewrites that keep every bit of every output.
  Exact,
  /// Also turns float ops between casts, and fake quantization, into integer
  /// ops.
  Integer,
};

enum class Kernels : uint8_t { Vector, Loops };

struct CompileOptions {
  /// The prefix of the C functions; an identifier.
  std::string name = "model";
  /// Fixes open input shapes. The others take their default, if they have one.
  /// A `.tflite` input whose batch is 1 may be given another.
  std::vector<InputShape> shapes;
  std::vector<NamedDimension> dimensions;
  /// These apply first, so `shapes` sees only the remaining inputs.
  std::vector<Binding> bindings;
  Fold fold = Fold::Default;
  Kernels kernels = Kernels::Vector;
  /// An LLVM triple; by default this machine's, or that of a Cortex-M `cpu`.
  std::string target;
  /// An LLVM CPU name, or "native". With a `target` that means its baseline.
  /// With commas between several, the code runs the best that the CPU has.
  std::string cpu = "native";
  /// A list such as "+avxvnni,-fma".
  std::string features;
  /// The least work, in estimated cycles, that a layer hands to one thread.
  int64_t cyclesPerPart = 8000;
  /// Kernels keep the workspace within 5/4 of the peak of live tensors plus
  /// this many bytes, where they can. More lets small models use faster ones.
  int64_t spareWorkspace = 4096;
  /// Strips the casts at the model's edges, so that those are quantized.
  bool quantizedEdges = false;
  /// Adds the intermediate tensors to the outputs, in running order.
  bool keepTensors = false;
  /// Allows `Executable::runLayer`.
  bool exportLayers = false;
  /// Sees each pass manager before it runs, to add printing or timing.
  std::function<void(mlir::PassManager &)> instrument;
  /// Gets a line for each fold made or refused, with the node and the reason.
  std::function<void(const std::string &)> explainFold;
  /// Gets a line if convolutions or matmuls stay in float, and one if no test
  /// runs the target's family of CPUs.
  std::function<void(const std::string &)> note;
  /// Gets the name of the present phase, and the share of it that is done.
  std::function<void(std::string_view, double)> progress;
  /// Gets a line for each input whose open size takes the model's default.
  std::function<void(const std::string &)> warn;
  /// Takes the fastest schedule whose workspace is no larger. If there is none,
  /// the error gives the smallest size. `spareWorkspace` then has no say.
  std::optional<size_t> maxWorkspace;
  /// Takes that smallest size as the limit.
  bool leastWorkspace = false;
  /// Gives the inputs and outputs places in the workspace, which the run
  /// reuses.
  bool edgesInWorkspace = false;
  /// In the order in which a run gives them.
  std::vector<SizeRange> ranges;
  /// Keeps in the state each input that only grows into an output, as a
  /// decoder's keys and values do. Both then leave the model.
  bool cacheInState = false;
};

/// A point on the way to machine code.
enum class Stage : uint8_t {
  /// The graph as it was read, with its locations. Open shapes stay open.
  Imported,
  /// A table of the inputs and outputs.
  Info,
  /// The optimised graph.
  Graph,
  /// The lowered MLIR: loops or vector kernels.
  Lowered,
  LLVM,
  Assembly,
  /// Every decision on how the graph runs, between `Graph` and `Lowered`. It
  /// can be edited, and read back as a model.
  Schedule,
};

/// One of the ops in a layer that takes them in turns, a few rows at a time.
struct StageInfo {
  /// As for a layer.
  std::string name, kernel, shapes;
  /// How much of its result exists at once; zero if that is the layer's.
  int64_t ringRows = 0, ringBytes = 0;
};

/// One step of a compiled model.
struct LayerInfo {
  /// The source's name for it, if there is one.
  std::string name;
  std::string kernel;
  /// "1x8x8x3, 4x3x3x3 -> 1x8x8x4"
  std::string shapes;
  int64_t multiplyAdds = 0;
  /// "f32", or "i8, scale 0.5, zero point -3".
  std::string resultType;
  /// Whether it is inside a loop, and so may run many times.
  bool isRepeated = false;
  /// Empty unless it is a chain.
  std::vector<StageInfo> stages;
};

/// A part of the workspace, and the layers from the first to the last that use
/// it.
struct BufferInfo {
  int64_t offset, bytes, firstLayer, lastLayer;
  /// Else it holds a tensor, or several that overwrite each other.
  bool isScratch;
};

/// The caller's threads, as `NAME_run_parallel` takes them.
struct ThreadPool {
  using Task = void (*)(void *context, size_t index);
  /// Calls `task` for each index below `count`, and returns when all are done.
  void (*parallelFor)(void *pool, Task task, void *context,
                      size_t count) = nullptr;
  void *pool = nullptr;
  size_t threads = 1;
};

/// A compiled model, loaded into this process.
class Executable {
public:
  static constexpr size_t workspaceAlignment = 64;

  /// Calls `NAME_run_parallel`. Several threads may, each with its own
  /// workspace. If the model has ranges, an `int64_t` array of the sizes
  /// follows the inputs. If it has state, that follows the outputs.
  [[nodiscard]] std::optional<Error> run(const void *const *inputs,
                                         void *const *outputs, void *workspace,
                                         const ThreadPool &threads = {}) const;
  /// Runs one of `CompiledModel::layers`, after those before it have run.
  [[nodiscard]] std::optional<Error>
  runLayer(size_t layer, const void *const *inputs, void *const *outputs,
           void *workspace, const ThreadPool &threads = {}) const;
  /// The layer that runs after `layer` has, or their number at the end.
  size_t getNextLayer(size_t layer, const void *workspace) const;

  /// The shape that an output has in a run of these sizes.
  Result<std::vector<int64_t>>
  getOutputShape(size_t output, std::span<const int64_t> sizes) const;

  /// Gives `state` the model's initial values. It has
  /// `CompiledModel::stateSize` bytes, and is aligned as the workspace is.
  void resetState(void *state) const;

private:
  friend struct CompiledModel;
  struct Impl;
  std::shared_ptr<const Impl> impl;
};

struct CompiledModel {
  /// Links `object` into a shared library, or a WebAssembly module, by running
  /// LLVM's linker.
  Result<std::string> linkSharedLibrary() const;
  /// Loads `object`. Fails if this CPU lacks an instruction that it may use.
  Result<Executable> load() const;

  /// The JSON that `NAME_describe` returns.
  std::string describe() const;

  /// The contents of a state file, which any target can read.
  std::string saveState(const void *state) const;
  /// Fails, and leaves `state` as it is, unless `file` is of this model.
  [[nodiscard]] std::optional<Error> loadState(std::string_view file,
                                               void *state) const;

  std::string name, target, cpu;
  /// The optional instruction sets that the code may use.
  std::vector<std::string> requiredFeatures;
  std::vector<TensorInfo> inputs, outputs;
  std::vector<LayerInfo> layers;
  std::vector<BufferInfo> buffers;
  size_t workspaceSize = 0;
  /// The constants are packed weights and tables.
  size_t codeBytes = 0, constantBytes = 0;
  /// Position-independent code with no dependencies but libc.
  std::string object;
  /// The C header that declares `object`'s functions.
  std::string header;

  /// What the state holds, in order.
  std::vector<TensorInfo> variables;
  size_t stateSize = 0;
  /// Equal for the signatures of one model, whatever the target.
  uint64_t stateId = 0;

  /// Of the workspace and the state.
  size_t alignment = Executable::workspaceAlignment;
  /// For each input and output, its place in the workspace if it has one.
  std::vector<std::optional<size_t>> inputOffsets, outputOffsets;
  /// The most that `NAME_run` takes, with room for the C library's routines.
  size_t stackBytes = 0;
  /// The workspace, the state, and the inputs and outputs that are not in it.
  size_t getRamBytes() const;

  /// The sizes that each run is given, all with names.
  std::vector<SizeRange> ranges;
};

/// How a tensor's range follows from the values that were seen.
enum class RangeMethod : uint8_t { MinMax, LeastSquares };

struct QuantizeOptions {
  /// For each input, its samples along a new first axis. If an input's own
  /// first size is 1 or open, the samples may take the place of that axis.
  std::vector<Binding> samples;
  RangeMethod ranges = RangeMethod::LeastSquares;
  /// Convolutions and matmuls, by name, that stay in float or take 16-bit
  /// inputs.
  std::vector<std::string> keepFloat, keepInt16;
  /// As in `CompileOptions`.
  std::function<void(std::string_view, double)> progress;
};

/// What quantizing a layer's input and weights does to its sums, on the
/// samples.
struct LayerError {
  std::string name;
  /// In decibels.
  double signalToNoise;
};

enum class Format : uint8_t { TFLite, ONNX, GraphDef };

/// The operators that a format's importer takes, sorted.
std::vector<std::string> listOperators(Format format);

/// A `.tflite` or ONNX model, a frozen GraphDef, or MLIR: a `qgraph` function
/// or a schedule.
class Model {
public:
  /// "-" is standard input. A file of over 16 MiB is mapped, and must not
  /// change while the model lives.
  static Result<Model> load(const std::string &path,
                            const LoadOptions &options = {});
  /// `fileName` appears in errors, and its extension tells the formats that
  /// have no magic number. With a name in angle brackets, the contents do.
  static Result<Model> parse(std::string_view bytes,
                             const std::string &fileName,
                             const LoadOptions &options = {});

  const std::vector<TensorInfo> &getInputs() const;
  /// If reading the graph needs an input's shape or value, that is left to each
  /// compilation, and the outputs have only their names until then.
  const std::vector<TensorInfo> &getOutputs() const;

  /// The index of the input that each name stands for. An empty name takes the
  /// next input that no other names.
  Result<std::vector<size_t>>
  findInputs(std::span<const std::string> names) const;

  /// The inputs that decide a shape, an axis or a slot of a tensor array, and
  /// so need a binding. Fails on a model that must be cut before it compiles.
  Result<std::vector<size_t>> findInputsToBind() const;
  /// Those that still need one, given the shapes and bindings in `options`.
  /// Binding them may bring more to light.
  Result<std::vector<size_t>>
  findInputsToBind(const CompileOptions &options) const;

  Result<std::string> print(Stage stage,
                            const CompileOptions &options = {}) const;
  Result<CompiledModel> compile(const CompileOptions &options = {}) const;

  /// A model whose convolutions and matmuls multiply integers. Its inputs and
  /// outputs stay as they are. `errors` gets those layers, the noisiest first.
  Result<Model> quantize(const QuantizeOptions &options,
                         std::vector<LayerError> *errors = nullptr) const;

  struct Impl;

private:
  std::shared_ptr<Impl> impl;
};

} // namespace quantopt

#endif // QUANT_OPT_COMPILER_COMPILER_H
