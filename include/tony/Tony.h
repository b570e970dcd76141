//===- Tony.h - tonyc as a library ----------------------------------------===//
//
// An Engine compiles a build or a document once, and the Program that it gives
// runs any number of times, from any threads, each with its own environment:
//
//   tony::Engine Engine;
//   tony::Compilation Compiled = Engine.compile("shop/build.tony");
//   tony::Options Prod;
//   Prod.Profiles = {"prod"};
//   tony::Rendering Result = Compiled.Code->run(Prod);
//
// Nothing is printed or written, and no exception gets out: results and
// diagnostics come back as data. The API is this header, Driver/Options.h,
// VM/Host.h and Host/SystemHost.h. The other headers are internal.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_TONY_H
#define TONY_TONY_H

#include "tony/Driver/Options.h"
#include "tony/VM/Host.h"
#include "tony/VM/Registry.h"

#include <functional>
#include <memory>

namespace tony {

/// A diagnostic. One with no position has no file, and line 0.
struct Message {
  Severity Level = Severity::Error;
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
  std::string Text;
  std::vector<Message> Notes;
  /// All of it as tonyc would print it, with the source lines.
  std::string Printed;
  /// The position just after the text at fault, for an editor to underline.
  unsigned EndLine = 0;
  unsigned EndColumn = 0;
};

struct Rendering {
  struct Document {
    /// The name of its file in an output folder.
    std::string Name;
    std::string Text;
  };

  bool Succeeded = false;
  std::vector<Message> Messages;
  /// Empty unless the run succeeded.
  std::vector<Document> Documents;
  /// The same documents as one stream.
  std::string Stream;
};

class Program {
public:
  virtual ~Program() = default;

  /// Runs with the environment, formats, policy and limits of \p Opts. The
  /// options that choose a job, inputs, variants or a destination play no part.
  virtual Rendering run(const Options &Opts = {}) const = 0;
};

struct Compilation {
  /// Null if there was an error.
  std::unique_ptr<Program> Code;
  std::vector<Message> Messages;
};

/// An eval tag from text to text. With effects, it is refused as -safe would
/// refuse them, and a run calls it from one thread, in order; without, from
/// any.
struct TextTag {
  std::string Name;
  std::string Help;
  EffectSet Effects = 0;
  std::function<llvm::Expected<std::string>(StringRef Operand)> Run;
};

class Engine {
public:
  /// Every file, command and request goes through \p World, which runs on
  /// several threads share. With none, each run has its own real host.
  explicit Engine(std::shared_ptr<Host> World = nullptr);
  ~Engine();

  /// Adds a tag for the programs that are compiled after it.
  void addTag(TextTag Tag);

  /// Compiles \p Input, which is what `tonyc INPUT` takes. The files whose
  /// paths are constant are read now. The program may outlive the engine.
  Compilation compile(const std::string &Input, const Options &Opts = {}) const;

private:
  std::shared_ptr<Host> World;
  std::vector<TextTag> Tags;
};

} // namespace tony

#endif // TONY_TONY_H
