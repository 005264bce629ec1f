//===- Module.cpp - Compiler.h, as quant_opt._core ------------------------===//
#include "Network.h"

#include "Support/Output.h"
#include "Support/Report.h"
#include "Support/Summary.h"
#include "llvm/ADT/StringExtras.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace quantopt;
namespace nb = nanobind;

using Names = std::vector<std::string>;
using WithoutGIL = nb::call_guard<nb::gil_scoped_release>;

namespace {
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Compilation {
  std::shared_ptr<const CompiledModel> model;
  Report report;
  Names warnings, notes;
};
} // namespace

void quantopt::fail(const Error &error) {
  throw Failure(toValidUTF8(llvm::join(error.messages, "\n")));
}

static nb::bytes toBytes(std::string_view text) {
  return nb::bytes(text.data(), text.size());
}

/// A name in a file system need not be UTF-8.
static std::string toString(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

static nb::list toTexts(const Names &lines) {
  nb::list texts;
  for (const std::string &line : lines)
    texts.append(toText(line));
  return texts;
}

static void bindTensors(nb::module_ &m) {
  nb::class_<TensorInfo>(m, "TensorInfo", "An input or an output.")
      .def_prop_ro("name",
                   [](const TensorInfo &info) { return toText(info.name); })
      .def_prop_ro("dtype",
                   [](const TensorInfo &info) {
                     return info.isOpaque ? nb::none() : toDType(info.type);
                   })
      .def_prop_ro(
          "shape",
          [](const TensorInfo &info) -> nb::object {
            nb::list sizes;
            for (int64_t size : info.shape)
              sizes.append(size == TensorInfo::openDimension ? nb::none()
                                                             : nb::cast(size));
            return info.hasRank ? nb::object(nb::tuple(sizes)) : nb::none();
          })
      .def_prop_ro(
          "size_names",
          [](const TensorInfo &info) { return toTexts(info.sizeNames); })
      .def_ro("scales", &TensorInfo::scales)
      .def_ro("zero_points", &TensorInfo::zeroPoints)
      .def_ro("quantized_axis", &TensorInfo::quantizedAxis)
      .def("__repr__", [](const TensorInfo &info) {
        return toText("<" + info.name + ": " + formatType(info) + ">");
      });
  nb::class_<Binding>(m, "Binding")
      .def("__init__", [](Binding *self, std::string name, nb::handle array) {
        auto bytes = nb::cast<nb::bytes>(array.attr("tobytes")());
        ElementType type = toElementType(array.attr("dtype"));
        new (self) Binding{std::move(name),
                           type,
                           nb::cast<std::vector<int64_t>>(array.attr("shape")),
                           {bytes.c_str(), bytes.c_str() + bytes.size()}};
      });
  nb::class_<InputShape>(m, "InputShape")
      .def(nb::init<std::string, std::vector<int64_t>>());
  nb::class_<SizeRange>(m, "SizeRange")
      .def(nb::init<std::string, int64_t, int64_t>());
  nb::class_<NamedDimension>(m, "NamedDimension")
      .def(nb::init<std::string, int64_t>());
}

// The members of these enums have the names of the flags' values.
static void bindOptions(nb::module_ &m) {
  nb::enum_<Match>(m, "Match")
      .value("tflite-2.19", Match::TFLite219)
      .value("litert", Match::LiteRT)
      .value("micro", Match::Micro);
  nb::enum_<Fold>(m, "Fold")
      .value("default", Fold::Default)
      .value("none", Fold::None)
      .value("exact", Fold::Exact)
      .value("integer", Fold::Integer);
  nb::enum_<Kernels>(m, "Kernels")
      .value("vector", Kernels::Vector)
      .value("loops", Kernels::Loops);
  nb::enum_<RangeMethod>(m, "RangeMethod")
      .value("least-squares", RangeMethod::LeastSquares)
      .value("min-max", RangeMethod::MinMax);
  nb::enum_<Stage>(m, "Stage")
      .value("imported", Stage::Imported)
      .value("info", Stage::Info)
      .value("graph", Stage::Graph)
      .value("schedule", Stage::Schedule)
      .value("loops", Stage::Lowered)
      .value("llvm", Stage::LLVM)
      .value("asm", Stage::Assembly);
  nb::class_<LoadOptions>(m, "LoadOptions")
      .def(nb::init<std::string, Names, Names, Names, std::string, Match>());
  nb::class_<CompileOptions>(m, "CompileOptions")
      .def(nb::init<>())
      .def(nb::init<const CompileOptions &>())
      .def_rw("name", &CompileOptions::name)
      .def_rw("shapes", &CompileOptions::shapes)
      .def_rw("dimensions", &CompileOptions::dimensions)
      .def_rw("ranges", &CompileOptions::ranges)
      .def_rw("bindings", &CompileOptions::bindings)
      .def_rw("fold", &CompileOptions::fold)
      .def_rw("kernels", &CompileOptions::kernels)
      .def_rw("target", &CompileOptions::target)
      .def_rw("cpu", &CompileOptions::cpu)
      .def_rw("features", &CompileOptions::features)
      .def_rw("spare_workspace", &CompileOptions::spareWorkspace)
      .def_rw("max_workspace", &CompileOptions::maxWorkspace)
      .def_rw("least_workspace", &CompileOptions::leastWorkspace)
      .def_rw("quantized_edges", &CompileOptions::quantizedEdges)
      .def_rw("edges_in_workspace", &CompileOptions::edgesInWorkspace)
      .def_rw("cache_in_state", &CompileOptions::cacheInState)
      .def_rw("export_layers", &CompileOptions::exportLayers);
}

static Compilation compile(const Model &model, CompileOptions options) {
  Compilation result;
  options.warn = [&](const std::string &line) {
    result.warnings.push_back(line);
  };
  options.note = [&](const std::string &line) { result.notes.push_back(line); };
  result.report.listen(options);
  result.model = std::make_shared<CompiledModel>(
      compileWithProgress(model, std::move(options)));
  return result;
}

static void bindModel(nb::module_ &m) {
  m.def("load", [](const nb::bytes &path, const LoadOptions &options) {
    std::string name = toString(path);
    nb::gil_scoped_release release;
    return orFail(Model::load(name, options));
  });
  m.def("parse", [](const nb::bytes &bytes, const std::string &name,
                    const LoadOptions &options) {
    std::string_view contents(bytes.c_str(), bytes.size());
    nb::gil_scoped_release release;
    return orFail(Model::parse(contents, name, options));
  });
  m.def("make_identifier",
        [](const nb::bytes &stem) { return makeIdentifier(toString(stem)); });
  nb::class_<LayerError>(m, "LayerError",
                         "What rounding its input and weights does to a layer.")
      .def_prop_ro("name",
                   [](const LayerError &error) { return toText(error.name); })
      .def_ro("signal_to_noise", &LayerError::signalToNoise)
      .def("__repr__", [](const LayerError &error) {
        return nb::str("<{}: {:.1f} dB>")
            .format(toText(error.name), error.signalToNoise);
      });
  nb::class_<Model>(m, "Model")
      .def_prop_ro("inputs", &Model::getInputs, nb::rv_policy::copy)
      .def_prop_ro("outputs", &Model::getOutputs, nb::rv_policy::copy)
      .def("compile", compile, WithoutGIL())
      .def(
          "print",
          [](const Model &model, Stage stage, const CompileOptions &options) {
            return toValidUTF8(orFail(model.print(stage, options)));
          },
          WithoutGIL())
      .def(
          "quantize",
          [](const Model &model, std::vector<Binding> samples,
             RangeMethod ranges, Names keepFloat, Names keepInt16) {
            std::vector<LayerError> errors;
            Model quantized = quantizeWithProgress(model,
                                                   {std::move(samples), ranges,
                                                    std::move(keepFloat),
                                                    std::move(keepInt16)},
                                                   errors);
            return std::pair(quantized, errors);
          },
          WithoutGIL());
}

static void bindCompilation(nb::module_ &m) {
  nb::class_<Compilation>(m, "Compilation")
      .def_prop_ro("inputs",
                   [](const Compilation &c) { return c.model->inputs; })
      .def_prop_ro("outputs",
                   [](const Compilation &c) { return c.model->outputs; })
      .def_prop_ro("target",
                   [](const Compilation &c) { return c.model->target; })
      .def_prop_ro("warnings",
                   [](const Compilation &c) { return toTexts(c.warnings); })
      .def_prop_ro("notes",
                   [](const Compilation &c) { return toTexts(c.notes); })
      .def_prop_ro(
          "object",
          [](const Compilation &c) { return toBytes(c.model->object); })
      .def_prop_ro(
          "header",
          [](const Compilation &c) { return toBytes(c.model->header); })
      .def("describe", [](const Compilation &c) { return c.model->describe(); })
      .def("summarize",
           [](const Compilation &c) { return toText(summarize(*c.model)); })
      .def("link",
           [](const Compilation &c) {
             std::optional<nb::gil_scoped_release> release(std::in_place);
             std::string library = orFail(c.model->linkSharedLibrary());
             release.reset();
             return toBytes(library);
           })
      .def("report", [](const Compilation &c, const nb::bytes &title,
                        const std::vector<LayerError> &errors,
                        const std::vector<double> &times) {
        if (!times.empty() && times.size() != c.model->layers.size())
          fail("the profile is of another network");
        return toBytes(Report{c.report.folds, errors}.format(
            *c.model, toString(title), times));
      });
  nb::class_<Network>(m, "Network")
      .def("__init__",
           [](Network *self, const Compilation &c, int64_t threads) {
             new (self) Network(c.model, threads);
           })
      .def("__call__", &Network::call,
           "Runs on arrays, by position or by name, and returns a list of new "
           "ones.")
      .def("_profile", &Network::profile)
      .def("reset_state", &Network::resetState,
           "Goes back to the model's initial state.")
      .def("save_state", &Network::saveState,
           "The contents of a state file, as `quant-run --state` reads it.")
      .def("load_state", &Network::loadState,
           "Goes on from what `save_state` gave.");
}

NB_MODULE(_core, m) { // NOLINT: the macro's own code.
  nb::exception<Failure> error(m, "Error");
  error.attr("__module__") = "quant_opt";
  bindTensors(m);
  bindOptions(m);
  bindModel(m);
  bindCompilation(m);
}
