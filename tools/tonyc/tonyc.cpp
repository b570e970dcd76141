//===- tonyc.cpp - The tonyc command --------------------------------------===//

#include "Flags.h"
#include "tony/Driver/Command.h"
#include "tony/Host/SystemHost.h"
#include "tony/LSP/Server.h"
#include "tony/VM/Registry.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstdlib>

using namespace tony;

/// Freeing the arenas would only delay the exit, but a leak checker wants it.
static void exitAtOnce([[maybe_unused]] int Status) {
#if !LLVM_ADDRESS_SANITIZER_BUILD && !LLVM_THREAD_SANITIZER_BUILD
  std::_Exit(Status);
#endif
}

/// LLVM's containers, and any on a worker's thread, cannot unwind from this.
[[noreturn]] static void exitOutOfMemory() {
  llvm::errs() << "tonyc: error: out of memory\n";
  std::_Exit(1);
}

int main(int Count, char **Arguments) {
  // If a parent left this signal ignored, no command could be waited for.
  std::signal(SIGCHLD, SIG_DFL);
  std::set_new_handler(exitOutOfMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitOutOfMemory(); });
  std::optional<Options> Opts;
  try {
    Opts = parseCommandLine({Arguments + 1, Arguments + Count});
  } catch (const Failure &Error) {
    printDiagnostic(llvm::errs(), Error, SourceManager());
    return 2;
  }
  if (!Opts)
    return 0;
  Registry Entries;
  addStandardEntries(Entries);
  if (Opts->Job == Verb::Serve)
    return runLanguageServer({*Opts, *createSystemHost(), Entries});
  return executeCommand(*Opts, *createSystemHost(), Entries, exitAtOnce);
}
