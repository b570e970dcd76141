//===- SameSource.cpp - Components that are written alike in two trees ----===//

#include "Changes/SameSource.h"
#include "tony/IR/NodeUtils.h"

using namespace tony;
using namespace tony::stack;

SameSource::SameSource(Evaluation &Old, Evaluation &New) : Old(Old), New(New) {
  // A second round of rendering may run a template that no file spells out.
  SameProject = New.Code.Settings.Evaluations <= 1 &&
                Old.Config.File.empty() == New.Config.File.empty() &&
                same(Old.Config.Value, New.Config.Value);
}

bool SameSource::sameFunction(Node A, Node B) {
  // These read no file of the tree. Tony's own tags may.
  static constexpr StringLiteral Closed[] = {"",
                                             "template",
                                             "env",
                                             "exec",
                                             "terraform.state",
                                             "terraform.output",
                                             "store",
                                             "store.get",
                                             "labels",
                                             "tags",
                                             "cwd",
                                             "repo-root",
                                             "git.root"};
  Deferred X = Deferred::of(A), Y = Deferred::of(B);
  if (!llvm::is_contained(Closed, A.tag()) || X.Kind != Y.Kind ||
      X.IsTemplate != Y.IsTemplate || X.InLocals != Y.InLocals ||
      !X.LocalsOf != !Y.LocalsOf)
    return false;
  if (!X.LocalsOf)
    return true;
  // Its locals may read the rest of its file. While that is being compared, the
  // functions in it are taken on trust, and the answer for the whole decides.
  auto Key = std::pair(X.LocalsOf, Y.LocalsOf);
  if (auto [Known, IsNew] = Files.try_emplace(Key, true); !IsNew)
    return Known->second;
  const Layer &Before = Old.Manifests.layers()[X.LocalsOf - 1],
              &Now = New.Manifests.layers()[Y.LocalsOf - 1];
  bool IsSame = same(Before.Locals, Now.Locals) && same(Before.Body, Now.Body);
  return Files[Key] = IsSame;
}

bool SameSource::same(Node A, Node B) {
  checkStack();
  constexpr uint32_t Meaningful = Node::Waiting | Node::Data | Node::MergeKey;
  if (A.kind() != B.kind() || A.flags(Meaningful) != B.flags(Meaningful))
    return false;
  if ((A.has(Node::Boxed) || B.has(Node::Boxed)) &&
      (A.tag() != B.tag() || A.hasCode() != B.hasCode() ||
       (A.hasCode() && !sameFunction(A, B))))
    return false;
  auto Same = [&](Node X, Node Y) { return same(X, Y); };
  switch (A.kind()) {
  case Kind::Absent:
    return same(A.get(Node::Attachment::Capture),
                B.get(Node::Attachment::Capture));
  case Kind::String:
    return A.getString() == B.getString() &&
           !A.getString().contains("atmos.Component");
  case Kind::Merge: {
    MergeNode X(A), Y(B);
    return X.Rule == Y.Rule &&
           std::equal(X.Operands.begin(), X.Operands.end(), Y.Operands.begin(),
                      Y.Operands.end(), Same);
  }
  case Kind::Array:
  case Kind::Object:
    if (A.size() != B.size())
      return false;
    for (size_t I = 0, Size = A.size(); I != Size; ++I)
      if ((A.isObject() && !same(keyAt(A, I), keyAt(B, I))) ||
          !same(childAt(A, I), childAt(B, I)))
        return false;
    return true;
  default:
    return equalValues(A, B);
  }
}

/// Compares all that the components of two manifests share.
bool SameSource::sameSurroundings(const Manifest &Before, const Manifest &Now) {
  auto Shared = [&](const Manifest &File) {
    return withEntry(New.M.Memory, File.Value, "components", Node::absent());
  };

  return Before.ShortPath == Now.ShortPath && Before.Strategy == Now.Strategy &&
         same(Shared(Before), Shared(Now)) &&
         equalNodes(Old.importsOf(Before), New.importsOf(Now));
}

bool SameSource::sameWithBases(const Component &Before, const Component &Now) {
  auto SameBase = [&](const Component *A, const Component *B) {
    if (auto Known = Bases.find({A, B}); Known != Bases.end())
      return Known->second;
    bool IsSame = A->Name == B->Name && sameWithBases(*A, *B);
    return Bases[{A, B}] = IsSame;
  };
  ArrayRef<const Component *> X = Old.Lines.parentsOf(Before),
                              Y = New.Lines.parentsOf(Now);
  return same(Before.Body, Now.Body) &&
         std::equal(X.begin(), X.end(), Y.begin(), Y.end(), SameBase);
}

bool SameSource::holdsFor(const Component &Before, const Component &Now) {
  if (!SameProject)
    return false;
  auto [Known, IsNew] = Manifests.try_emplace({&Before.Owner, &Now.Owner});
  if (IsNew)
    Known->second = sameSurroundings(Before.Owner, Now.Owner);
  return Known->second && sameWithBases(Before, Now) &&
         same(Old.Lines.overridesOf(Before), New.Lines.overridesOf(Now));
}
