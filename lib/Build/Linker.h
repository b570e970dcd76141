//===- Linker.h - Binding a build to one environment ----------------------===//

#ifndef TONY_LIB_BUILD_LINKER_H
#define TONY_LIB_BUILD_LINKER_H

#include "EntryValues.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"

namespace tony {

class Linker {
public:
  Linker(Machine &M, Build &B, Scope &Environment, Reachability *DryRun,
         const BuildUse &Use)
      : M(M), B(B), DryRun(DryRun), Linked{B, Environment, Use}, Errors(M),
        Top(M, Environment) {}

  LinkedBuild link();

private:
  /// A list of entries that is being linked.
  struct Listing {
    EntryKind Kind;
    EntryValues Values;
    /// Where its patches go.
    std::vector<LinkedEdit> *Patches;

    Listing within(Machine &M, const Scope &Names) const {
      return {Kind, {M, Names}, Patches};
    }
  };

  /// Links one \p Part, and goes on even if that fails.
  bool tryPart(function_ref<void()> Part);
  /// The same for the part that links \p Entry, which may be a whole list.
  void tryEntry(Node Entry, const Listing &In, function_ref<void()> Part);
  [[noreturn]] void leaveOut() const;

  void linkEntries(Node List, const Listing &In);
  Node evaluateEntries(Node Waiting, const Listing &In);
  void count(size_t More, SourceRange Range);
  bool isOverLimit() const {
    return Linked.Use.All.Entries > M.Run.Max.Elements / 100;
  }
  bool holds(CompiledEntry Entry, const Listing &In);
  void repeat(CompiledEntry Entry, Node Body, ArrayRef<tony::Entry> Each,
              const Listing &In);
  void linkTurn(CompiledEntry Entry, Node Body, const Listing &Around);
  void linkPatchFile(const WrittenPath &Path, const Listing &In);
  LinkedEdit linkEdit(CompiledEdit Code, const EntryValues &Values);

  // These two are in LinkKeys.cpp.
  void linkSource(Node Body, const EntryValues &Values);
  void linkOutput(Node Output);

  // These are in LinkSchemas.cpp.
  void linkEnvironmentSchema();
  void linkRuleSchemas();
  void linkObjectSchemas();

  void reach(Node Code) {
    if (DryRun)
      DryRun->reach(Code);
  }
  void reachPath(const WrittenPath &Path, Access For = Access::Read) {
    if (DryRun && leavesProject(M.Run, B.resolve(Path.Value), For))
      DryRun->reach({FileEffect, Path.Range, Path.Shown.str()});
  }

  Machine &M;
  Build &B;
  Reachability *DryRun;
  LinkedBuild Linked;
  Checkpoint Errors;
  EntryValues Top;
  /// The patch files being loaded, outermost first.
  std::vector<std::pair<std::string, StringRef>> Loading;
  /// The entries around the one at hand that bind names, outermost first.
  SmallVector<SourceLoc> Binders;
};

} // namespace tony

#endif // TONY_LIB_BUILD_LINKER_H
