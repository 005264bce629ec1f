//===- Diagnostics.cpp - Diagnostics as values ----------------------------===//

#include "Internal.h"

#include <fmt/format.h>

using namespace mlir;
using namespace quantopt;

Error quantopt::makeError(const Twine &message) {
  return {{escapeControls(message.str())}};
}

std::string quantopt::escapeControls(StringRef text) {
  std::string escaped;
  for (unsigned char c : text) {
    if (c < ' ' || c == 0x7f)
      escaped += fmt::format("\\x{:02x}", c);
    else
      escaped += static_cast<char>(c);
  }
  return escaped;
}

std::string quantopt::formatMessage(Location loc, StringRef fileName,
                                    StringRef message) {
  std::string place = fileName.str();

  if (auto text = loc->findInstanceOf<FileLineColLoc>(); text && text.getLine())
    place = fmt::format("{}:{}:{}", text.getFilename().str(), text.getLine(),
                        text.getColumn());
  if (auto node = loc->findInstanceOf<NameLoc>())
    place += ": node '" + node.getName().str() + "'";
  return escapeControls(place + ": " + message.str());
}

ErrorCollector::ErrorCollector(MLIRContext *context, StringRef fileName)
    : handler(context, [this, fileName](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
          return success();
        error.messages.push_back(formatMessage(diagnostic.getLocation(),
                                               fileName, diagnostic.str()));
        causes = qgraph::InputCauses::read(diagnostic);
        return success();
      }) {}
