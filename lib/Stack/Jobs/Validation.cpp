//===- Validation.cpp - Checking components against their schemas ---------===//

#include "Jobs/Validation.h"
#include "Eval/Result.h"
#include "tony/IR/Locating.h"
#include "tony/Link/SchemaFile.h"

#include "llvm/ADT/DenseSet.h"

using namespace tony;
using namespace tony::stack;

namespace {
class Validator {
public:
  Validator(Evaluation &Eval, FileCache &Files)
      : Eval(Eval), M(Eval.M), Files(Files), Errors(Eval.M) {}

  void validate(Instance &Shown);

  Checkpoint &errors() { return Errors; }

private:
  void apply(Instance &Shown, Entry Named, Cell &Settings);
  CompiledSchema schemaAt(Node Path);

  Evaluation &Eval;
  Machine &M;
  FileCache &Files;
  Checkpoint Errors;
  llvm::StringMap<CompiledSchema> Compiled;
  /// Many components inherit one entry, which needs only one warning.
  llvm::DenseSet<uint32_t> Warned;
};
} // namespace

CompiledSchema Validator::schemaAt(Node Written) {
  std::string Path = Eval.Config.schemaPath(Written.getString());
  if (auto Known = Compiled.find(Path); Known != Compiled.end())
    return Known->second;
  // A computed name may hold a secret.
  std::string Shown = Written.has(Node::Data) ? "…" : Path;
  CompiledSchema Schema = locating(Written.loc(), [&] {
    requirePath(M.Run, Path, "the schema '" + Shown + "'");
    return compileSchemaFile(M, Files, Files.open(M, Path, Shown));
  });
  return Compiled[Path] = Schema;
}

/// Returns the sections of \p Shown, each as the cell that will work it out.
static Node sectionsOf(Arena &A, Instance &Shown) {
  SmallVector<Entry, std::size(AllSections)> Sections;
  for (Field F : AllSections)
    Sections.push_back({Node::string(nameOf(F)), Shown.field(F).reference()});
  return makeObject(A, Sections);
}

/// Applies the entry \p Named of `settings.validation`.
void Validator::apply(Instance &Shown, Entry Named, Cell &Settings) {
  Node Shape = shapeOf(M, Settings);
  if (Shape.isNull() || Shape.isAbsent())
    return;
  if (!Shape.isObject())
    fail(Named.Key.loc(),
         "an entry of 'settings.validation' must be an object, not " +
             describe(Shape));
  auto Read = [&](StringRef Key) {
    Cell *At = childNamed(M, Settings, Key);
    return At ? force(M, *At) : Node::null();
  };
  if (textOfValue(M, Read("disabled")) == "true")
    return;
  Node Type = Read("schema_type");
  if (!Type.isString() || Type.getString() != "jsonschema") {
    SourceLoc Loc = Type.loc() ? Type.loc() : Named.Key.loc();
    bool MayQuote = Type.isString() && !Type.has(Node::Data);
    if (Warned.insert(Loc.Offset).second)
      warn(M.Warnings, Loc,
           "'" + Named.name() +
               "' is not checked, since its 'schema_type' is not 'jsonschema'" +
               (MayQuote ? " but '" + Type.getString() + "'" : Twine()));
    return;
  }
  Node Path = Read("schema_path");
  if (!Path.isString() || Path.empty())
    fail(Named.Key.loc(),
         "'" + Named.name() + "' needs 'schema_path', the file of its schema");

  Diagnostics Faults =
      checkSchema(M, schemaAt(Path), sectionsOf(M.Memory, Shown),
                  {.Place = placeOf(*Shown.Of), .RunsFunctions = true});
  for (Diagnostic &Fault : Faults)
    Fault.note(Path.loc(), "the schema is named here");
  failOnFaults(std::move(Faults), Shown.describe());
}

void Validator::validate(Instance &Shown) {
  Cell *All = Shown.find(Field::Settings, "validation");
  Node Entries = All ? shapeOf(M, *All) : Node::null();
  if (Entries.isNull() || Entries.isAbsent())
    return;
  if (!Entries.isObject())
    fail(Entries.loc(),
         "'settings.validation' must be an object, not " + describe(Entries));
  for (Entry E : Entries.entries())
    Errors.run([&] {
      if (Cell *Settings = childNamed(M, *All, E.name()))
        apply(Shown, E, *Settings);
    });
}

void stack::validateComponents(Selection &Selected, FileCache &Files) {
  if (Selected.Document)
    throw UsageFailure(
        "-validate checks components, and this manifest has none");
  Validator Checks(Selected.Eval, Files);
  bool AreNamed = !Selected.Eval.Options.Components.empty();
  Selected.forEachInstance([&](Instance &Shown, StringRef) {
    Checks.errors().run([&] {
      // A base is seldom whole, and its heirs are checked in its place.
      if (AreNamed || !(Shown.Of->isAbstract() || Selected.isIdle(Shown)))
        Checks.validate(Shown);
    });
  });
  Checks.errors().pass();
}

void stack::validateInstances(Evaluation &Eval, FileCache &Files,
                              ArrayRef<Instance *> Instances) {
  Validator Checks(Eval, Files);
  for (Instance *Next : Instances)
    Checks.errors().run([&] { Checks.validate(*Next); });
  Checks.errors().passOrGoOn();
}
