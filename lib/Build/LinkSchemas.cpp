//===- LinkSchemas.cpp - The schemas of a build, and its environment ------===//

#include "Linker.h"
#include "Schemas.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace tony;

namespace {
/// Checks an environment as far as it is known, and then each value that a
/// function adds to it, before anything can use that.
class EnvironmentChecker final : public ShapeWatcher {
public:
  EnvironmentChecker(CompiledSchema Schema, Cell &Root, SourceLoc Place)
      : Schema(Schema), Root(Root), Place(Place) {}

  void check(Machine &M, ArrayRef<Node> Focus) {
    llvm::SaveAndRestore<bool> Enter(IsChecking, true);
    failOnFaults(checkSchema(M, Schema, Root.reference(),
                             {.Place = Place, .Focus = Focus}),
                 "the environment");
  }

  void shaped(Machine &M, Cell &C) override {
    // A machine that may run no function has learnt nothing new.
    if (!IsChecking && M.Restrained != Restraint::NoCells)
      check(M, C.keys());
  }

private:
  CompiledSchema Schema;
  Cell &Root;
  SourceLoc Place;
  bool IsChecking = false;
};
} // namespace

void Linker::linkEnvironmentSchema() {
  if (B.Code.envSchema().isAbsent())
    return;
  reach(B.Code.envSchema());
  tryPart([&] {
    WrittenPath Path = *Top.text(B.Code.Tree, "envSchema");
    reachPath(Path);
    CompiledSchema Schema = readSchema(M, B, Path);
    if (DryRun)
      return;
    Scope &Home = Linked.Environment;
    auto *Checker = M.Memory.create<EnvironmentChecker>(
        Schema, *Home.Environment, Path.Range.Loc);
    Checker->check(M, {});
    Home.Watcher = Checker;
  });
}

void Linker::linkRuleSchemas() {
  for (LinkedEdit &Rule : Linked.Rules) {
    if (Rule.Code.schema().isAbsent())
      continue;
    tryPart([&] {
      WrittenPath Path = *Top.text(Rule.Code.Tree, "schema");
      bool IsGiven = Rule.Code.isGiven();
      if (!IsGiven)
        reachPath(Path);
      Rule.Action =
          readSchema(M, B, Path,
                     IsGiven ? PathStart::WorkingFolder : PathStart::Root)
              .Tree;
    });
  }
}

void Linker::linkObjectSchemas() {
  auto Read = [&](const WrittenPath &Path, PathStart Start) {
    if (!Linked.ObjectSchemas)
      Linked.ObjectSchemas.emplace();
    tryPart(
        [&] { readObjectSchemas(M, B, Path, Start, *Linked.ObjectSchemas); });
  };
  if (!B.Code.schemas().isAbsent()) {
    reach(B.Code.schemas());
    tryPart([&] {
      for (const WrittenPath &Path : Top.texts(B.Code.Tree, "schemas")) {
        reachPath(Path);
        Read(Path, PathStart::Root);
      }
    });
  }
  if (!Linked.Use.Outer)
    for (const std::string &Path : B.Context.Schemas)
      Read({Path, Path, {}}, PathStart::WorkingFolder);
}
