//===- Calibrate.cpp - From a float model and samples to integers ---------===//
//
// `--insert-fake-quant` chooses the tensors. Copies of the graph that give
// those as outputs then run on the samples, and `--fuse-qdq` makes the integer
// ops.
//
//===----------------------------------------------------------------------===//

#include "Observer.h"

#include "Transforms/Calibration.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/Passes.h"
#include "quant-opt/Dialect/Evaluate.h"
#include "quant-opt/Dialect/Formula.h"
#include "quant-opt/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace quantopt;

namespace {
/// What has been seen of a tensor.
struct SeenRange {
  static constexpr size_t bins = 2048;

  void widen(ArrayRef<float> values);
  void count(ArrayRef<float> values);
  /// Cuts off as much as gives 8 bits their least squared error.
  void narrow();
  double getError(double low, double high) const;

  float min = 0, max = 0;
  bool isFinite = true;
  /// Of the values other than zero, which is always exact.
  std::vector<uint64_t> histogram = std::vector<uint64_t>(bins);
};

/// Of one channel.
struct Moments {
  double getMean() const { return count == 0 ? 0 : sum / count; }
  double getSpread() const { return std::max(0.0, squares - sum * getMean()); }

  double count = 0, sum = 0, squares = 0;
};

class Calibration {
public:
  Calibration(Model::Impl &model, const QuantizeOptions &options,
              std::vector<Samples> samples)
      : model(model), options(options), samples(std::move(samples)),
        lock(model.mutex), errors(&model.context, model.fileName) {}

  Result<Model> run(std::vector<LayerError> &ranking);

private:
  LogicalResult chooseTensors();
  std::optional<Error> findRanges();
  std::optional<Error> correctBiases(std::vector<LayerError> &ranking);
  /// A copy of the float graph, with the outputs that `watch` gives. It takes
  /// that copy of each op.
  Result<Observer>
  observe(function_ref<SmallVector<Value>(const IRMapping &)> watch);
  std::optional<Error> look(const Observer &observer, std::string_view phase,
                            Observer::LookFn look) const;
  Result<Model> toModel(ModuleOp graph) const;

  Model::Impl &model;
  const QuantizeOptions &options;
  std::vector<Samples> samples;
  std::scoped_lock<std::mutex> lock;
  ErrorCollector errors;
  OwningOpRef<ModuleOp> module;
  SmallVector<Operation *> casts, layers;
};
} // namespace

void SeenRange::widen(ArrayRef<float> values) {
  for (float value : values) {
    isFinite = isFinite && std::isfinite(value);
    min = std::min(min, value);
    max = std::max(max, value);
  }
}

void SeenRange::count(ArrayRef<float> values) {
  double factor = bins / (double{max} - min);
  for (float value : values)
    if (value != 0)
      ++histogram[std::min(static_cast<size_t>((double{value} - min) * factor),
                           bins - 1)];
}

double SeenRange::getError(double low, double high) const {
  double step = (high - low) / 255;
  double total = 0;
  for (auto [bin, count] : llvm::enumerate(histogram)) {
    double value =
        min + (double{max} - min) * (static_cast<double>(bin) + 0.5) / bins;
    double cut = value - std::clamp(value, low, high);
    total += static_cast<double>(count) * (cut * cut + step * step / 12);
  }
  return total;
}

void SeenRange::narrow() {
  constexpr int steps = 100;
  std::array<double, 2> best{min, max};
  // Each end in turn, and the first again.
  for (size_t end : {1, 0, 1})
    for (int step = steps / 4; step <= steps; ++step) {
      std::array<double, 2> other = best;
      other[end] = double{end == 0 ? min : max} * step / steps;
      if (getError(other[0], other[1]) < getError(best[0], best[1]))
        best = other;
    }
  min = static_cast<float>(best[0]);
  max = static_cast<float>(best[1]);
}

LogicalResult Calibration::chooseTensors() {
  auto refuse = [&](StringRef text) {
    return emitError(UnknownLoc::get(&model.context), text);
  };
  if (model.isSchedule())
    return refuse("this is a schedule, which comes after the graph");
  // Open sizes stay open, unless the graph cannot be read without them.
  CompileOptions shapes =
      model.module ? CompileOptions() : getOptionsFor(samples);
  FailureOr<std::vector<GivenInput>> given = matchInputs(model, shapes);
  if (succeeded(given))
    module = model.instantiate(*given, shapes, OpenShape::Stays,
                               [](const Twine &) {});
  if (!module)
    return failure();
  PassManager pm(&model.context);
  pm.addPass(createInferShapesPass());
  pm.addNestedPass<func::FuncOp>(createSinkTransposesPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
  pm.addNestedPass<func::FuncOp>(createInsertFakeQuantPass(
      {{options.keepFloat.begin(), options.keepFloat.end()},
       {options.keepInt16.begin(), options.keepInt16.end()}}));
  DenseSet<Attribute> own;
  module->walk([&](FakeQuantScaledOp op) { own.insert(op.getLoc()); });
  if (failed(pm.run(*module)))
    return failure();
  for (Operation &op : getEntry(*module).getOps()) {
    if (op.removeDiscardableAttr(uncalibratedAttrName))
      casts.push_back(&op);
    if (auto cast = isWeighted(&op)
                        ? op.getOperand(1).getDefiningOp<FakeQuantScaledOp>()
                        : nullptr;
        cast && !own.contains(cast.getLoc()))
      layers.push_back(&op);
  }
  if (layers.empty())
    return refuse("there is nothing to quantize: no convolution or matmul has "
                  "constant float weights");
  return success();
}

Result<Model> Calibration::toModel(ModuleOp graph) const {
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  (void)writeBytecodeToFile(graph, os); // It fails only for another version.
  return Model::parse(bytes, model.fileName);
}

Result<Observer> Calibration::observe(
    function_ref<SmallVector<Value>(const IRMapping &)> watch) {
  IRMapping copies;
  OwningOpRef<ModuleOp> copy = cast<ModuleOp>(module.get()->clone(copies));
  SmallVector<Value> watched = watch(copies);
  for (Operation *op : casts)
    copies.lookup(op->getResult(0))
        .replaceAllUsesWith(copies.lookup(op)->getOperand(0));
  for (Operation *op : layers)
    copies.lookup(op)->setOperand(
        1, copies.lookup(op->getOperand(1).getDefiningOp()->getOperand(0)));
  func::FuncOp entry = getEntry(*copy);
  entry.front().getTerminator()->setOperands(watched);
  entry.removeResAttrsAttr();
  entry.setType(FunctionType::get(&model.context, entry.getArgumentTypes(),
                                  ValueRange(watched).getTypes()));
  Result<Model> graph = toModel(*copy);
  return graph ? Observer::create(*graph, samples) : graph.error();
}

std::optional<Error> Calibration::look(const Observer &observer,
                                       std::string_view phase,
                                       Observer::LookFn look) const {
  return observer.run(look, [&](double share) {
    if (options.progress)
      options.progress(phase, share);
  });
}

std::optional<Error> Calibration::findRanges() {
  Result<Observer> observer = observe([&](const IRMapping &copies) {
    return llvm::to_vector(llvm::map_range(casts, [&](Operation *op) {
      return copies.lookup(op)->getOperand(0);
    }));
  });
  if (!observer)
    return observer.error();
  std::vector<SeenRange> ranges(casts.size());
  if (auto error = look(*observer, "finding ranges",
                        [&](size_t i, ArrayRef<float> values, int64_t) {
                          ranges[i].widen(values);
                        }))
    return error;
  for (auto [cast, range] : llvm::zip_equal(casts, ranges))
    if (!range.isFinite)
      return makeError(
          formatMessage(cast->getLoc(), model.fileName,
                        "its values are not finite on these samples"));
  bool narrows = options.ranges == RangeMethod::LeastSquares;
  if (auto error = narrows ? look(*observer, "weighing ranges",
                                  [&](size_t i, ArrayRef<float> values,
                                      int64_t) { ranges[i].count(values); })
                           : std::nullopt)
    return error;

  for (auto [cast, range] : llvm::zip_equal(casts, ranges)) {
    if (narrows && isa<FakeQuantOp>(cast))
      range.narrow();
    // A tensor that was all but zero still needs a scale.
    range.max = std::max(range.max, range.min + 0x1p-20F);
    if (isa<FakeQuantScaledOp>(cast))
      range.min = -(range.max = std::max(range.max, -range.min));
    OpBuilder b(cast);
    cast->setOperands(1, 2,
                      {createFloat(b, cast->getLoc(), range.min),
                       createFloat(b, cast->getLoc(), range.max)});
  }
  return std::nullopt;
}

/// The optional last operand of a layer.
static MutableOperandRange getBias(Operation *layer) {
  unsigned first = isa<TransposeConv2DOp>(layer) ? 3 : 2;
  return MutableOperandRange(layer, first, layer->getNumOperands() - first);
}

/// The products of `layer` alone, on other operands.
static Value multiply(OpBuilder &b, Operation *layer, Value input,
                      Value weights) {
  Operation *copy = b.clone(*layer);
  copy->setOperands(0, 2, {input, weights});
  getBias(copy).clear();
  copy->removeAttr("clamp");
  return copy->getResult(0);
}

/// `tensor` after a copy of the fake quantization that it comes from, and of
/// the moves since.
static Value keepRounding(OpBuilder &b, Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!op || op->getNumOperands() == 0 || isa<DequantizeOp>(op))
    return tensor;
  Value operand = isa<FakeQuantOp, FakeQuantScaledOp>(op)
                      ? op->getOperand(0)
                      : keepRounding(b, op->getOperand(0));
  Operation *copy = b.clone(*op);
  copy->setOperand(0, operand);
  return copy->getResult(0);
}

/// The result of `cast`, as a constant. Only such weights get a vector kernel.
static Value roundWeights(ImplicitLocOpBuilder &b, FakeQuantScaledOp cast) {
  DenseElementsAttr weights = evaluateIfConstant(cast.getInput());
  auto bounds = evaluateIfConstant(cast.getMax()).getValues<float>();
  int64_t run = llvm::product_of(
      weights.getType().getShape().drop_front(cast.getAxis().value_or(0) + 1));
  SmallVector<float> rounded(weights.getValues<float>());
  for (auto [index, weight] : llvm::enumerate(rounded)) {
    Quantization type{bounds[index / run % bounds.size()] / INT8_MAX,
                      0,
                      {-INT8_MAX, INT8_MAX},
                      /*isSigned=*/true,
                      8};
    weight = type.scale * static_cast<float>(
                              quantizeValue(weight, type, Rounding::TiesEven));
  }
  return ConstantOp::create(
      b, weights.getType(),
      DenseElementsAttr::get(weights.getType(), ArrayRef(rounded)));
}

static void subtractFromBias(Operation *layer, ArrayRef<Moments> errors) {
  MutableOperandRange bias = getBias(layer);
  DenseFPElementsAttr known;
  if (!bias.empty() && !matchPattern(bias[0].get(), m_Constant(&known)))
    return;
  SmallVector<float> values;
  for (auto [channel, error] : llvm::enumerate(errors))
    values.push_back(static_cast<float>(
        (known ? known.getValues<float>()[channel] : 0) - error.getMean()));
  OpBuilder b(layer);
  auto type = RankedTensorType::get(std::ssize(values), b.getF32Type());
  bias.assign(
      ConstantOp::create(b, layer->getLoc(), type,
                         DenseElementsAttr::get(type, ArrayRef(values))));
}

// Each layer runs twice more on the float graph's tensors: as it is, and
// rounded.
std::optional<Error>
Calibration::correctBiases(std::vector<LayerError> &ranking) {
  Result<Observer> observer = observe([&](const IRMapping &copies) {
    SmallVector<Value> watched;
    for (Operation *original : layers) {
      Operation *layer = copies.lookup(original);
      ImplicitLocOpBuilder b(layer->getLoc(), layer);
      auto cast = layer->getOperand(1).getDefiningOp<FakeQuantScaledOp>();
      Value exact = multiply(b, layer, layer->getOperand(0), cast.getInput());
      Value input = keepRounding(b, layer->getOperand(0));
      Value rounded = multiply(b, layer, input, roundWeights(b, cast));
      watched.append({exact, (Formula(rounded) - exact).evaluate(b)});
    }
    return watched;
  });
  if (!observer)
    return observer.error();
  std::vector<std::vector<Moments>> moments(2 * layers.size());
  auto add = [&](size_t output, ArrayRef<float> values, int64_t channels) {
    moments[output].resize(channels);
    for (; !values.empty(); values = values.drop_front(channels))
      for (auto [channel, value] : llvm::zip_first(moments[output], values))
        channel = {channel.count + 1, channel.sum + value,
                   channel.squares + double{value} * value};
  };
  if (auto error = look(*observer, "correcting biases", add))
    return error;

  for (auto [index, layer] : llvm::enumerate(layers)) {
    double signal = 0;
    double noise = 0;
    for (auto [sums, error] :
         llvm::zip_equal(moments[2 * index], moments[2 * index + 1])) {
      signal += sums.squares;
      noise += error.getSpread();
    }
    subtractFromBias(layer, moments[2 * index + 1]);
    ranking.push_back(
        {getSourceName(layer).str(),
         noise == 0 ? HUGE_VAL : 10 * std::log10(signal / noise)});
  }
  std::ranges::sort(ranking, {}, &LayerError::signalToNoise);
  return std::nullopt;
}

Result<Model> Calibration::run(std::vector<LayerError> &ranking) {
  if (failed(chooseTensors()))
    return errors.take();
  if (std::optional<Error> error = findRanges())
    return *error;
  if (std::optional<Error> error = correctBiases(ranking))
    return *error;
  // What needs sizes that are still open is fused as it is compiled.
  module.get()->setAttr(QGraphDialect::foldAttrName,
                        StringAttr::get(&model.context, "integer"));
  PassManager pm(&model.context);
  pm.addNestedPass<func::FuncOp>(createFuseQDQPass());
  pm.addPass(createCanonicalizerPass());
  if (failed(pm.run(*module)))
    return errors.take();
  return toModel(*module);
}

Result<Model> Model::quantize(const QuantizeOptions &options,
                              std::vector<LayerError> *errors) const {
  Result<std::vector<Samples>> samples =
      matchSamples(*this, impl->fileName, options.samples);
  if (!samples)
    return samples.error();
  std::vector<LayerError> ranking;
  Result<Model> quantized =
      Calibration(*impl, options, std::move(*samples)).run(ranking);
  if (errors)
    *errors = std::move(ranking);
  return quantized;
}
