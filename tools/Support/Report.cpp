//===- Report.cpp - A compiled model as one HTML page ---------------------===//

#include "Report.h"
#include "Output.h"
#include "Summary.h"

#include "llvm/ADT/StringExtras.h"

#include <fmt/format.h>
#include <numeric>

using namespace llvm;
using namespace quantopt;

constexpr StringLiteral style = R"(
:root { color-scheme: light dark; --tensor: #3b7dd8; --scratch: #e0972b; }
body { font: 14px/1.45 system-ui, sans-serif; max-width: 80em; margin: 2em auto; padding: 0 1em; }
h1, li { overflow-wrap: anywhere; }
pre { white-space: pre-wrap; }
table { border-collapse: collapse; width: 100%; }
th { position: sticky; top: 0; background: Canvas; text-align: left; }
th, td { padding: .2em .6em; border-bottom: 1px solid #8884; }
meter { width: 3em; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.name div { min-width: 16em; max-height: 2.9em; overflow: hidden; overflow-wrap: anywhere; }
.stage { opacity: .75; }
.stage td:nth-child(-n+3) { padding-left: 1.8em; }
.slow { background: #e0972b33; }
:target { outline: 2px solid var(--tensor); }
svg { width: 100%; font-size: 12px; fill: CanvasText; }
rect { stroke: Canvas; stroke-width: .5; }
.tensor { fill: var(--tensor); color: var(--tensor); }
.scratch { fill: var(--scratch); color: var(--scratch); }
.frame { fill: #8882; }
)";

static std::string escape(StringRef text) {
  std::string escaped;
  raw_string_ostream os(escaped);
  printHTMLEscaped(toValidUTF8(text), os);
  return escaped;
}

static std::string writeEdges(const CompiledModel &model) {
  std::string html =
      fmt::format("<h2>{}</h2>\n<ul>\n", model.variables.empty()
                                             ? "Inputs and outputs"
                                             : "Inputs, outputs and state");
  for (auto [kind, tensors] :
       {std::pair("Input", &model.inputs), std::pair("Output", &model.outputs),
        std::pair("Variable", &model.variables)})
    for (const TensorInfo &info : *tensors)
      html += fmt::format("<li>{} <b>{}</b>: {}{}</li>\n", kind,
                          escape(info.name), formatType(info),
                          info.scales.size() == 1
                              ? fmt::format(", scale {}, zero point {}",
                                            info.scales[0], info.zeroPoints[0])
                              : "");
  return html + "</ul>\n";
}

static std::string writeStages(ArrayRef<StageInfo> stages) {
  std::string html;
  for (const StageInfo &stage : stages)
    html += fmt::format(
        R"(<tr class="stage"><td><td class="name" title="{0}"><div>{0}</div><td>{1}<td>{2}<td>{3})"
        "\n",
        escape(stage.name), stage.kernel, escape(stage.shapes),
        stage.ringRows == 0
            ? ""
            : fmt::format("a ring of {} row{}, {} bytes", stage.ringRows,
                          stage.ringRows == 1 ? "" : "s",
                          groupDigits(stage.ringBytes)));
  return html;
}

static std::string writeLayers(ArrayRef<LayerInfo> layers,
                               ArrayRef<double> times) {
  double total = sum_of(times);
  std::string html = fmt::format(
      R"(<h2>Layers</h2>
<p>Shaded layers are in float or on plain loops. The stages of a chain follow it.{}</p>
<table>
<tr><th class="number">#<th>Name<th>Kernel<th>Shapes<th>Result<th class="number">Multiply-adds{}
)",
      times.empty()
          ? ""
          : fmt::format(" All layers together take {:.1f} µs.", total),
      times.empty() ? ""
                    : R"(<th class="number">Time, µs<th class="number">Share)");
  double longest = times.empty() ? 0 : *max_element(times);
  for (auto [index, layer] : enumerate(layers)) {
    html += fmt::format(
        R"(<tr id="layer{0}"{1}><td class="number">{0}<td class="name" title="{2}"><div>{2}</div><td>{3}<td>{4}<td>{5}<td class="number">{6})",
        index, isInFloat(layer) || isOnLoops(layer) ? R"( class="slow")" : "",
        escape(layer.name),
        layer.kernel + (layer.isRepeated ? ", in a loop" : ""),
        escape(layer.shapes), layer.resultType,
        layer.multiplyAdds == 0 ? "" : groupDigits(layer.multiplyAdds));
    if (total > 0)
      html += fmt::format(
          R"(<td class="number">{:.1f}<td class="number"><meter value="{:.3f}"></meter> {:.1f}%)",
          times[index], times[index] / longest, 100 * times[index] / total);
    html += "\n" + writeStages(layer.stages);
  }
  return html + "</table>\n";
}

static std::string describePeak(const CompiledModel &model) {
  std::vector<int64_t> live(model.layers.size() + 1);
  for (const BufferInfo &buffer : model.buffers) {
    live[buffer.firstLayer] += buffer.bytes;
    live[buffer.lastLayer + 1] -= buffer.bytes;
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  auto peak = max_element(live);
  return fmt::format(
      R"(<p>The peak is at <a href="#layer{0}">layer {0}</a>, where {1} of the {2} bytes are in use.</p>)"
      "\n",
      peak - live.begin(), groupDigits(*peak),
      groupDigits(model.workspaceSize));
}

static std::string drawWorkspace(const CompiledModel &model) {
  std::string html = "<h2>Workspace</h2>\n";
  if (model.buffers.empty())
    return html + "<p>No layer needs any.</p>\n";
  html += describePeak(model);
  constexpr double left = 80;
  constexpr double width = 900;
  constexpr double top = 10;
  constexpr double height = 280;
  int64_t layers = std::ssize(model.layers);
  auto getX = [&](double layer) {
    return left + width * layer / static_cast<double>(layers);
  };
  auto getY = [&](size_t offset) {
    return top + height * (1 - static_cast<double>(offset) /
                                   static_cast<double>(model.workspaceSize));
  };
  html += fmt::format(
      R"(<p>Offsets in bytes, over the layers in running order: <b class="tensor">tensors</b> and <b class="scratch">scratch</b>. Click one for its first layer.</p>
<svg viewBox="0 0 1000 315" role="img" aria-label="The workspace over time">
<rect class="frame" x="{}" y="{}" width="{}" height="{}"/>
)",
      left, top, width, height);
  for (const auto &[offset, bytes, first, last, isScratch] : model.buffers)
    html += fmt::format(
        R"(<a href="#layer{}"><rect class="{}" x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"><title>{} bytes: {}</title></rect></a>)"
        "\n",
        first, isScratch ? "scratch" : "tensor",
        getX(static_cast<double>(first)), getY(offset + bytes),
        getX(static_cast<double>(last - first + 1)) - left,
        getY(offset) - getY(offset + bytes), groupDigits(bytes),
        escape(model.layers[first].name));
  for (size_t quarter = 0; quarter <= 4; ++quarter)
    html += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)"
                        "\n",
                        left - 6, getY(model.workspaceSize * quarter / 4) + 4,
                        groupDigits(model.workspaceSize * quarter / 4));
  for (int64_t layer = 0; layer < layers; layer += divideCeilSigned(layers, 20))
    html += fmt::format(
        R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)"
        "\n",
        getX(static_cast<double>(layer) + 0.5), top + height + 16, layer);
  return html + "</svg>\n";
}

static std::string writeFolds(ArrayRef<std::string> folds,
                              StringRef modelPath) {
  std::string html = "<h2>Folds</h2>\n";
  if (folds.empty())
    return html + "<p>None was made or refused.</p>\n";
  html += "<ul>\n";
  for (StringRef line : folds) {
    line.consume_front((modelPath + ": ").str());
    html += "<li>" + escape(line) + "</li>\n";
  }
  return html + "</ul>\n";
}

static std::string writeErrors(ArrayRef<LayerError> errors) {
  if (errors.empty())
    return "";
  std::string html = R"(<h2>Quantization error</h2>
<p>What rounding its own input and weights does to each layer on the samples, the noisiest first.</p>
<table>
<tr><th>Name<th class="number">Signal to noise, dB
)";
  for (const auto &[name, ratio] : errors)
    html += fmt::format(R"(<tr><td>{}<td class="number">{:.1f})"
                        "\n",
                        escape(name), ratio);
  return html + "</table>\n";
}

void Report::listen(CompileOptions &options) {
  options.explainFold = [this,
                         print = options.explainFold](const std::string &line) {
    folds.push_back(line);
    if (print)
      print(line);
  };
}

std::string Report::format(const CompiledModel &model, StringRef modelPath,
                           ArrayRef<double> times) const {
  std::string html =
      fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
<pre>{2}</pre>
)",
                  escape(modelPath), style.str(), escape(summarize(model)));
  return html + writeEdges(model) + drawWorkspace(model) +
         writeLayers(model.layers, times) + writeErrors(errors) +
         writeFolds(folds, modelPath);
}
