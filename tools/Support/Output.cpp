//===- Output.cpp - Errors and names that tools print ---------------------===//

#include "Support/Output.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

void quantopt::fail(const Twine &message) { fail(Error{{message.str()}}); }

std::string quantopt::toValidUTF8(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

std::string quantopt::toPrintable(StringRef text) {
  std::string printable;
  raw_string_ostream os(printable);
  while (!text.empty()) {
    StringRef letter = text.take_front(getNumBytesForUTF8(text.front()));
    if (letter.size() > 1 && sys::unicode::columnWidthUTF8(letter) >= 0)
      os << letter;
    else
      os.write_escaped(letter);
    text = text.drop_front(letter.size());
  }
  return printable;
}
