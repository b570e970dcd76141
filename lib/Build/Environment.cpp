//===- Environment.cpp - The layers that a run puts on a build ------------===//

#include "tony/Build/Environment.h"
#include "BuildFiles.h"
#include "Checks.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/ValueLints.h"
#include "tony/Link/Settings.h"
#include "tony/Lower/Edit.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/History.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

static constexpr StringLiteral EnvironmentVariable = "TONY_DIRBUILD_ENV";

EnvironmentLayers::EnvironmentLayers(Build &B, ArrayRef<std::string> Profiles,
                                     ArrayRef<std::string> Settings)
    : B(B), M(B.Context.Main),
      Given(B.Code.layers().begin(), B.Code.layers().end()) {
  Node Values = readSettings(M, Settings);
  if (B.Code.isPlain() && !Profiles.empty())
    throw UsageFailure("-p needs a build, and this input is a plain document");
  Checkpoint Errors(M);
  for (const std::string &Name : Profiles)
    Errors.run([&] { Given.push_back(readProfileArgument(B, Name)); });
  Errors.pass();
  stack(Values);
}

EnvironmentLayers::EnvironmentLayers(Machine &M, Build &B,
                                     ArrayRef<WrittenPath> Profiles,
                                     Node Values)
    : B(B), M(M), IsInner(true),
      Given(B.Code.layers().begin(), B.Code.layers().end()),
      Highest(Node::absent()) {
  for (const WrittenPath &Name : Profiles)
    Given.push_back(
        locating(Name.Range, [&] { return readProfile(M, B, Name.Value); }));
  stack(Values.isAbsent() ? makeObject(M.Memory, {}) : Values);
}

/// Lays the given layers on one another, and \p Values on them.
void EnvironmentLayers::stack(Node Values) {
  if (Given.empty())
    fail("the program has no environment");

  Declared = Given[0];
  for (size_t I = 1; I != Given.size(); ++I) {
    Given[I] = lay(Given[I], Declared);
    Declared = mergeLayers(M.Memory, MergeRule::Patch,
                           ArrayRef<Node>(Given).take_front(I + 1));
  }
  if (!Values.empty())
    Given.push_back(B.Code.isPlain() ? Values : lowerValues(Values));
}

void EnvironmentLayers::lintLayer(Node Layer, Node Below,
                                  SmallVectorImpl<StringRef> &Path,
                                  bool IsCommandLine) {
  if (isDeferred(Layer) || isDeferred(Below))
    return;
  if (isPlainListOfMappings(Layer))
    lintPositional(M.Warnings, Below, Layer, /*IsLayer=*/true);
  checkStack();
  for (size_t I = 0; Layer.isObject() && I != Layer.size(); ++I) {
    Entry E = Layer.entries()[I];
    if (E.isMerge())
      continue;
    Path.push_back(E.name());
    Node Old = Below.lookup(E.name());
    if (Below.isObject() && Below.find(E.name()) == Node::NotFound)
      Undeclared.push_back(
          {{Path.begin(), Path.end()}, E.Key.loc(), Below, IsCommandLine});
    else
      lintLayer(E.Value, Old, Path, IsCommandLine);
    Path.pop_back();
  }
}

/// Returns \p Layer as it is to lie on \p Below, and lints what it does there.
Node EnvironmentLayers::lay(Node Layer, Node Below, bool IsCommandLine) {
  SmallVector<StringRef, 4> Path;
  if (!B.Code.isPlain())
    lintLayer(Layer, Below, Path, IsCommandLine);
  return keepNumbersAsTyped(M, Layer, Below,
                            /*OverFunctions=*/IsCommandLine && !IsInner);
}

/// Returns the layer for \p Values, which came from the command line.
Node EnvironmentLayers::lowerValues(Node Values) {
  return lay(IsInner ? Values : lowerLayer(M, Values, LayerKind::Data),
             Declared,
             /*IsCommandLine=*/true);
}

Node EnvironmentLayers::readVariable() {
  std::string Text =
      !B.Code.isPlain()
          ? M.Run.World.getVariable(EnvironmentVariable).value_or("")
          : "";
  if (Text.empty())
    return Node::absent();
  const SourceFile &File = B.Context.Files.openText(
      M, ("$" + EnvironmentVariable).str(), Text, /*Secret=*/true);
  FormatChoice Choice = FormatChoice::forDocument("");
  Node Layer = B.Context.Files.reader(M).readOne(File, Choice);
  requireKind(Layer, Kind::Object, "$" + EnvironmentVariable, File.Start);
  if (std::optional<SourceRange> Tag = findEvalTag(M.Run.Natives, Layer))
    fail(*Tag,
         "$" + EnvironmentVariable + " is data, so it can hold no eval tag");
  return keepNumbersAsTyped(M, lowerLayer(M, Layer, LayerKind::Data), Declared,
                            /*OverFunctions=*/false);
}

SmallVector<Node> EnvironmentLayers::complete(Node Layer, Node Values) {
  if (!Highest)
    Highest = readVariable();
  if (!Layer.isAbsent())
    Layer = VariantLayers.emplace_back(lay(Layer, Declared));
  SmallVector<Node> Layers = Given;
  for (Node Next :
       {Layer, Values.isAbsent() ? Values : lowerValues(Values), *Highest})
    if (!Next.isAbsent() || Next.has(Node::Waiting))
      Layers.push_back(Next);
  for (size_t I = 0; M.Run.Explains && I != Layers.size(); ++I)
    Layers[I] = trace(M.Memory, Layers[I], {.Label = I ? "layer" : "env"});
  return Layers;
}

void EnvironmentLayers::warnOfUnusedNames(const LinkedBuild *Linked,
                                          ArrayRef<Document> Documents) {
  if (Undeclared.empty() ||
      (M.Gaps && Linked &&
       (Linked->HasUnreadCode || M.Gaps != Linked->GapsWhenLinked)))
    return;
  Reachability All(M);
  CompiledBuild Own = B.Code;
  Own.setStoredFiles(M.Memory, {Node::absent()});
  All.reach(Declared, /*InEnvironment=*/true);
  for (Node Layer : VariantLayers)
    All.reach(Layer, /*InEnvironment=*/true);
  All.reach(Own.Tree);
  for (Node File :
       Linked ? ArrayRef<Node>(Linked->PatchFiles) : ArrayRef<Node>())
    All.reach(File);
  for (auto &Template : B.Context.Templates)
    All.reach(Template.second);
  for (const Document &D : Documents)
    if (D.Value.has(Node::Waiting))
      All.reach(D.Value);

  std::set<SmallVector<StringRef, 4>> Seen;
  for (const NewName &Name : std::exchange(Undeclared, {})) {
    bool IsTop = Name.Path.size() == 1,
         IsSure = IsTop && Name.IsFromCommandLine;
    if ((IsSure ? All.mayRead(Name.Path[0])
                : All.mayRead(ArrayRef<StringRef>(Name.Path))) ||
        (Name.IsFromCommandLine && !Seen.insert(Name.Path).second))
      continue;
    SmallVector<StringRef> Known = keyNames(Name.Beneath);
    if (IsTop)
      llvm::append_range(Known, All.names());
    std::string Start = "the build neither declares nor reads '" +
                        llvm::join(Name.Path, ".") + "'",
                Hint = didYouMean(Name.Path.back(), Known);
    if (IsSure)
      warn(M.Warnings, IsInner ? Name.Loc : SourceLoc(),
           Twine(Start) +
               (IsInner ? ", which this entry sets"
                        : ", which the command line sets") +
               Hint);
    else if (Linked && !Linked->HasUnreadCode)
      lint(M.Warnings, Lint::UnusedName, Name.Loc,
           Twine(Start) + ", so setting it changes nothing" + Hint);
  }
}
