//===- Runner.h - Compiling and running the functions of a manifest -------===//
//
// A cell asks for a waiting node's code when it first needs it. So a function
// that loses its merge is never compiled, and one in a shared file is compiled
// once.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_FUNCTIONS_RUNNER_H
#define TONY_LIB_STACK_FUNCTIONS_RUNNER_H

#include "Functions/Field.h"
#include "Functions/Written.h"
#include "tony/VM/FrontEnd.h"
#include "tony/VM/Machine.h"

#include "llvm/ADT/StringMap.h"

namespace tony::stack {

class Runner;
class TemplateData;
struct Layer;

/// The front end of every scope in a stack.
class Place final : public FrontEnd {
public:
  Place(Runner &Code, TemplateData *Data, const Layer *File)
      : Code(Code), Data(Data), File(File) {}

  /// Null if \p At is in no stack.
  static Place *of(const Cell &At) {
    return dynamic_cast<Place *>(At.Home->Front);
  }

  Node compile(Node Waiting) override;
  Scope &scopeFor(Cell &At, Node Waiting) override;
  Node run(Cell &At, Node Waiting, function_ref<Node()> Run) override;
  PaddedText outputOf(const Command &C,
                      function_ref<PaddedText()> Start) override;

  Runner &Code;
  /// Null for the project file, and for what is evaluated as a file is read.
  TemplateData *const Data;
  /// The file whose locals are seen, if any.
  const Layer *const File;
};

/// What the project says about running functions.
struct RunnerSettings {
  /// The base path, where relative paths start.
  StringRef Root;
  int64_t Evaluations = 1;
  bool IgnoreMissing = false;
  /// No command may run and no request be sent, since this is for a dump.
  bool OnlyListing = false;
};

/// One machine's state for running the functions of one project.
class Runner {
public:
  Runner(Machine &M, RunnerSettings Settings);
  Runner(const Runner &) = delete;

  /// Makes a scope whose names are those of \p Values.
  Scope &makeScope(Node Values, TemplateData *Data = nullptr,
                   const Layer *File = nullptr);

  /// The node that waits to be the field \p F of the data that it is put in.
  Node waitingField(Field F) const { return FieldNodes[size_t(F)]; }

  Machine &M;
  RunnerSettings Settings;
  /// If not empty, what is being worked out with templates and no other
  /// function.
  StringRef TemplatesOnlyFor;
  /// The node whose code is running.
  Node Running;
  /// The functions with effects that have started.
  std::vector<Node> CodeWithEffects;

private:
  friend class Place;

  Node FieldNodes[NumFields];
  /// The one function that serves all those nodes, once it is compiled.
  Node FieldCode;
  /// A command runs once, however many components use it. These are the
  /// outputs, by folder and arguments.
  llvm::StringMap<PaddedText> Outputs;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_FUNCTIONS_RUNNER_H
