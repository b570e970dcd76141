//===- PrecompiledFuzzer.cpp - Fuzzing the .tbc loader --------------------===//
//
// Any bytes behind a right checksum must be refused, or must run to a result or
// an error. Every effect is denied, and the host has no files.
//
//===----------------------------------------------------------------------===//

#include "Precompiled/EmbeddedHost.h"
#include "tony/Tony.h"

#include <cstdlib>
#include <fstream>
#include <unistd.h>

using namespace tony;

namespace {
/// The loader maps a file, so each input is written to one.
struct Scratch {
  Scratch() { close(mkstemps(Path.data(), 4)); }
  ~Scratch() { unlink(Path.c_str()); }

  std::string Path = "/tmp/fuzz-XXXXXX.tbc";
};
} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  static const Scratch File;
  std::string Bytes(reinterpret_cast<const char *>(Data), Size);
  seal(Bytes);
  std::ofstream(File.Path, std::ios::binary) << Bytes;

  Options Opts;
  Opts.Denied = ExecEffect | NetEffect | OSEnvEffect | FileEffect;
  Opts.Threads = 1;
  Opts.Max = {.Depth = 50,
              .StringBytes = 100'000,
              .AliasNodes = 10'000,
              .Elements = 10'000,
              .Steps = 100'000};
  Compilation Loaded = Engine(createEmbeddedHost({})).compile(File.Path, Opts);
  for (Format Syntax : {Format::Tony, Format::YAML, Format::JSON}) {
    Opts.OutputFormat = Syntax;
    // Without a policy to check first, the code that has effects runs too. The
    // host refuses them all.
    Opts.Denied = Syntax == Format::Tony ? Opts.Denied : 0;
    if (Loaded.Code)
      Loaded.Code->run(Opts);
  }
  return 0;
}
