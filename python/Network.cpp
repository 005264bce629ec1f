//===- Network.cpp - A compiled model that takes NumPy arrays -------------===//
#include "Network.h"

#include "Support/Output.h"
#include "Support/RunSizes.h"
#include "Support/Timing.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Alignment.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace llvm;
using namespace quantopt;
namespace nb = nanobind;

/// NumPy's name for each `ElementType`.
constexpr std::array dtypeNames{"bool",   "int8",    "uint8",  "int16",
                                "uint16", "int32",   "uint32", "int64",
                                "uint64", "float32", "float16"};

nb::object quantopt::toDType(ElementType type) {
  return nb::module_::import_("numpy").attr("dtype")(
      dtypeNames[static_cast<size_t>(type)]);
}

static std::string getName(nb::handle dtype) {
  return nb::cast<std::string>(dtype.attr("name"));
}

ElementType quantopt::toElementType(nb::handle dtype) {
  const auto *name = find(dtypeNames, getName(dtype));
  if (name == dtypeNames.end())
    fail("expected float32, float16, integer or bool elements, got " +
         getName(dtype));
  return static_cast<ElementType>(name - dtypeNames.begin());
}

nb::str quantopt::toText(StringRef text) {
  std::string valid = toValidUTF8(text);
  return nb::str(valid.data(), valid.size());
}

namespace {
/// The elements of an array, which cannot be resized while this lives.
struct View : Py_buffer {
  explicit View(nb::handle array) : Py_buffer{} {
    if (PyObject_GetBuffer(array.ptr(), this, PyBUF_STRIDES) != 0)
      throw nb::python_error();
  }
  View(View &&other) noexcept : Py_buffer(other) { other.obj = nullptr; }
  ~View() { PyBuffer_Release(this); }

  std::span<const int64_t> getShape() const {
    return {shape, static_cast<size_t>(ndim)};
  }
  bool isPlain() const {
    return PyBuffer_IsContiguous(this, 'C') != 0 &&
           isAddrAligned(Align(itemsize), buf);
  }
};
} // namespace

Network::Network(std::shared_ptr<const CompiledModel> model, int64_t threads)
    : compiled(std::move(model)), threads(threads),
      numpy(nb::module_::import_("numpy")), makeEmpty(numpy.attr("empty")) {
  for (const TensorInfo &input : compiled->inputs)
    inputTypes.push_back(toDType(input.type));
  for (const TensorInfo &output : compiled->outputs) {
    outputTypes.push_back(toDType(output.type));
    outputShapes.push_back(nb::tuple(nb::cast(output.shape)));
  }
}

// The GIL guards this.
Runner &Network::getRunner() {
  return runner ? *runner : runner.emplace(*compiled, threads);
}

void Network::inTurn(function_ref<void(Runner &)> work) {
  Runner &loaded = getRunner();
  nb::gil_scoped_release release;
  std::scoped_lock lock(turn);
  work(loaded);
}

SmallVector<nb::handle> Network::order(const nb::args &arrays,
                                       const nb::kwargs &named) const {
  const std::vector<TensorInfo> &inputs = compiled->inputs;
  auto refuse = [&](const Twine &problem) {
    auto describe = [](const TensorInfo &input) {
      return "'" + input.name + "' (" + formatType(input) + ")";
    };
    fail(problem + "; expected " +
         (inputs.empty() ? "no input"
                         : join(map_range(inputs, describe), ", ")));
  };
  if (arrays.size() > inputs.size())
    refuse("got " + Twine(arrays.size()) + " inputs");
  SmallVector<nb::handle> values(inputs.size());
  for (size_t index : seq(arrays.size()))
    values[index] = arrays[index];
  for (auto [key, value] : named) {
    StringRef name = nb::borrow<nb::str>(key).c_str();
    auto input = std::ranges::find(inputs, name, &TensorInfo::name);
    if (input == inputs.end() && !name.empty())
      input = std::ranges::find(inputs, name, &TensorInfo::alias);
    if (input == inputs.end())
      refuse("no input is named '" + name + "'");
    if (std::exchange(values[input - inputs.begin()], value))
      refuse("input '" + name + "' is given twice");
  }
  for (auto [input, value] : zip_equal(inputs, values))
    if (!value)
      refuse("input '" + input.name + "' is missing");
  return values;
}

nb::object Network::conform(nb::handle value, size_t input) const {
  if (nb::getattr(value, "dtype", nb::none()).is(inputTypes[input]) &&
      PyObject_CheckBuffer(value.ptr()) != 0 && View(value).isPlain())
    return nb::borrow(value);
  nb::object array = numpy.attr("asarray")(value);
  std::string expected = getName(inputTypes[input]);
  if (std::string given = getName(array.attr("dtype")); given != expected)
    fail("input '" + compiled->inputs[input].name + "': expected " + expected +
         " elements (" + formatType(compiled->inputs[input]) + "), got " +
         given);
  return numpy.attr("require")(array, inputTypes[input], "CA");
}

nb::list Network::withArrays(const nb::args &arrays, const nb::kwargs &named,
                             function_ref<void()> work) {
  SmallVector<View, 8> views;
  SmallVector<const void *> inputs;
  RunSizes sizes;
  bool isRanged = !compiled->ranges.empty();
  for (auto [index, value, info] :
       enumerate(order(arrays, named), compiled->inputs)) {
    const View &view = views.emplace_back(conform(value, index));
    inputs.push_back(view.buf);
    if (isRanged || !std::ranges::equal(view.getShape(), info.shape))
      sizes.read(info, view.getShape());
  }
  std::vector<int64_t> ranged = sizes.get(*compiled);

  nb::list results;
  SmallVector<void *> outputs;
  for (auto [index, type, shape] : enumerate(outputTypes, outputShapes)) {
    nb::object array = makeEmpty(
        isRanged ? nb::cast(getRunner().getOutputShape(index, ranged)) : shape,
        type);
    outputs.push_back(views.emplace_back(array).buf);
    results.append(array);
  }
  inTurn([&](Runner &loaded) {
    loaded.setArrays(inputs, outputs, ranged.data());
    work();
  });
  return results;
}

nb::list Network::call(const nb::args &arrays, const nb::kwargs &named) {
  return withArrays(arrays, named, [&] { getRunner().run(); });
}

std::string Network::profile(const nb::args &arrays, const nb::kwargs &named) {
  std::vector<LayerInfo> layers = compiled->layers;
  std::vector<double> times;
  withArrays(arrays, named, [&] { times = timeLayers(getRunner(), layers); });
  return formatProfile(layers, times, ProfileFormat::Json);
}

void Network::resetState() { inTurn(std::mem_fn(&Runner::resetState)); }

nb::bytes Network::saveState() {
  std::string file;
  inTurn(
      [&](Runner &loaded) { file = compiled->saveState(loaded.getState()); });
  return nb::bytes(file.data(), file.size());
}

void Network::loadState(const nb::bytes &file) {
  std::string_view contents(file.c_str(), file.size());
  inTurn([&](Runner &loaded) {
    if (std::optional<quantopt::Error> error =
            compiled->loadState(contents, loaded.getState()))
      fail(*error);
  });
}
