//===- Environment.cpp - The layers that a run puts on a build ------------===//

#include "tony/Build/Environment.h"
#include "BuildFiles.h"
#include "Checks.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Settings.h"
#include "tony/Lower/Edit.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/History.h"
#include "tony/VM/Merge.h"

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
    Errors.run([&] { Given.push_back(readProfile(B, Name)); });
  Errors.pass();
  if (Given.empty())
    fail("the program has no environment");

  Declared = mergeLayers(M.Memory, MergeRule::Patch, Given);
  if (!Values.empty())
    Given.push_back(B.Code.isPlain() ? Values : lowerValues(Values));
}

/// Returns the layer for \p Values, which came from the command line.
Node EnvironmentLayers::lowerValues(Node Values) {
  for (Entry E : Values.entries()) {
    auto IsSame = [&](Node Name) { return Name.getString() == E.name(); };
    if (!B.Code.isPlain() && !isDeferred(Declared) &&
        Declared.lookup(E.name()).isAbsent() &&
        llvm::none_of(Undeclared, IsSame))
      Undeclared.push_back(E.Key);
  }
  return lowerLayer(M, keepNumbersAsTyped(M, Values, Declared),
                    LayerKind::Data);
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
  return lowerLayer(M, Layer, LayerKind::Data);
}

SmallVector<Node> EnvironmentLayers::complete(Node Layer, Node Values) {
  if (!Highest)
    Highest = readVariable();
  SmallVector<Node> Layers = Given;
  for (Node Next :
       {Layer, Values.isAbsent() ? Values : lowerValues(Values), *Highest})
    if (!Next.isAbsent() || Next.has(Node::Waiting))
      Layers.push_back(Next);
  for (size_t I = 0; M.Run.Explains && I != Layers.size(); ++I)
    Layers[I] = trace(M.Memory, Layers[I], {.Label = I ? "layer" : "env"});
  return Layers;
}

void EnvironmentLayers::warnOfUnusedNames(ArrayRef<Node> PatchFiles,
                                          ArrayRef<Document> Documents) {
  if (Undeclared.empty())
    return;
  Reachability All(M);
  CompiledBuild Own = B.Code;
  Own.setStoredFiles(M.Memory, {Node::absent()});
  All.reach(Own.Tree);
  All.reach(Declared);
  for (Node File : PatchFiles)
    All.reach(File);
  for (const Document &D : Documents)
    if (D.Value.has(Node::Waiting))
      All.reach(D.Value);

  SmallVector<StringRef> Known = keyNames(Declared);
  llvm::append_range(Known, All.names());
  for (Node Name : std::exchange(Undeclared, {}))
    if (!All.mayRead(Name.getString()))
      warn(M.Warnings, {},
           "the build neither declares nor reads '" + Name.getString() +
               "', which the command line sets" +
               didYouMean(Name.getString(), Known));
}
