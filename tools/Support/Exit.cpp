//===- Exit.cpp - How a tool fails ----------------------------------------===//
#include "Support/Output.h"

#include "llvm/Support/Signals.h"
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
