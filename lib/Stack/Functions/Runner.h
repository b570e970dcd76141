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
#include "tony/Lower/Template.h"
#include "tony/VM/FrontEnd.h"
#include "tony/VM/Machine.h"

#include "llvm/ADT/DenseMap.h"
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
  TemplateDelimiters Marks;
  /// If set, the flag under which no command may run and no request be sent.
  StringRef OfflineFlag;

  TemplateOptions templateOptions(TemplateOptions::LoneFieldRule LoneField =
                                      TemplateOptions::Printed) const {
    return {IgnoreMissing, LoneField, std::nullopt, Marks};
  }
};

/// The functions that a runner is to leave as they are written.
enum class Withholding : uint8_t {
  Nothing,
  /// Those that read another component.
  OtherComponents,
  /// Those that read a command, a state or a store.
  AllOutside,
  /// The same, but states and stores are asked what they would send.
  Commands,
};

/// Thrown in place of running such a function. Whoever sets
/// Runner::Withholds catches it.
struct Withheld {
  /// The code that would have started a command, if that is known.
  Node Command;
};

/// One machine's state for running the functions of one project.
class Runner {
public:
  Runner(Machine &M, RunnerSettings Settings);
  Runner(const Runner &) = delete;

  /// Makes a scope whose names are those of \p Values.
  Scope &makeScope(Node Values, TemplateData *Data = nullptr,
                   const Layer *File = nullptr);

  /// The node that waits to be the outputs of the component that it is put in.
  Node waitingOutputs() const { return OutputsNode; }
  /// The node that waits to be the field \p F of the data that it is put in.
  Node waitingField(Field F) const { return FieldNodes[size_t(F)]; }

  /// Throws or fails unless a command or a request, as \p Effects says, may
  /// start. \p Function is the code that asks, if that is known.
  void beforeLeaving(EffectSet Effects, Node Function = {}) const;

  Machine &M;
  RunnerSettings Settings;
  /// If not empty, what is being worked out with templates and no other
  /// function.
  StringRef TemplatesOnlyFor;
  Withholding Withholds = Withholding::Nothing;
  /// The node whose code is running.
  Node Running;
  /// The functions with effects that have started.
  std::vector<Node> CodeWithEffects;
  /// A template has read the outputs of a component, which may hold secrets.
  bool HasReadOutputs = false;

private:
  friend class Place;

  Node FieldNodes[NumFields], OutputsNode;
  /// The one function that serves all those nodes, once it is compiled.
  Node FieldCode;
  /// The code of templates, by their source, the length of their text and their
  /// form.
  llvm::DenseMap<std::tuple<StringRef, size_t, unsigned>, Node> Templates;
  /// A command runs once, however many components use it. These are the
  /// outputs, by folder and arguments.
  llvm::StringMap<PaddedText> Outputs;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_FUNCTIONS_RUNNER_H
