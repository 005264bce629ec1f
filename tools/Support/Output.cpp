//===- Output.cpp - Errors and names that tools print ---------------------===//

#include "Support/Output.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace llvm;

/// Runs no destructor, as the failure may have come from anywhere.
[[noreturn]] static void exitWithFailure() {
  sys::RunInterruptHandlers(); // It removes the files that are half written.
  std::_Exit(1);
}

void quantopt::fail(const Error &error) {
  for (const std::string &message : error.messages)
    WithColor::error() << message << "\n";
  exitWithFailure();
}

void quantopt::fail(const Twine &message) { fail(Error{{message.str()}}); }

void quantopt::failInsteadOfAborting() {
  install_fatal_error_handler([](void *, const char *reason, bool) {
    fail("LLVM cannot go on: " + StringRef(reason).trim());
  });
  install_bad_alloc_error_handler([](void *, const char *, bool) {
    errs() << "error: out of memory\n"; // This allocates nothing.
    exitWithFailure();
  });
  install_out_of_memory_new_handler();
  // Blocked rather than ignored, since LLVM later installs its own handlers.
  // The write that raises one then fails with a reason.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
}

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
