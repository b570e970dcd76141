//===- DocumentSet.cpp - What docs() and doc() see ------------------------===//

#include "tony/VM/DocumentSet.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Host.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/Support/Path.h"

using namespace tony;

static bool isTested(Node Part) { return !Part.isNull() && !Part.isArray(); }

/// Appends the paths at which \p Pattern has scalars.
static void appendShape(std::string &Shape, Node Pattern) {
  checkStack();
  for (size_t I = 0; Pattern.isObject() && I != Pattern.size(); ++I) {
    if (Entry E = Pattern.entries()[I]; isTested(E.Value)) {
      Shape += std::to_string(E.name().size()) + ":" + E.name().str();
      Shape += E.Value.isObject() ? '{' : '=';
      appendShape(Shape, E.Value);
      Shape += '}';
    }
  }
}

/// Hashes what \p N has at those paths, or gives nothing if some of it waits.
static std::optional<uint64_t> hashAlong(Node N, Node Pattern) {
  if (isDeferred(N))
    return std::nullopt;
  if (!Pattern.isObject())
    return N.isContainer() || N.isAbsent() || !isTested(Pattern) ? 0
                                                                 : hashValue(N);
  uint64_t Hash = 0;
  for (Entry E : Pattern.entries()) {
    if (!isTested(E.Value))
      continue;
    std::optional<uint64_t> Part = hashAlong(N.lookup(E.name()), E.Value);
    if (!Part)
      return std::nullopt;
    Hash = llvm::hash_combine(Hash, *Part);
  }
  return Hash;
}

DocumentSet::Lookup &DocumentSet::lookupFor(Node Pattern) {
  std::string Shape = Pattern.isObject() ? "{" : isTested(Pattern) ? "=" : "";
  appendShape(Shape, Pattern);
  auto [Place, IsNew] = Lookups.try_emplace(Shape, Lookup{Pattern});
  Lookup &Found = Place->second;
  for (size_t I = 0; IsNew && I != Roots.size(); ++I) {
    if (std::optional<uint64_t> Hash = hashAlong(ValueOf(I), Pattern))
      Found.ByHash[*Hash].push_back(I);
    else
      Found.Unknown.push_back(I);
  }
  return Found;
}

void DocumentSet::update(size_t Index, Node Old) {
  Roots[Index] = nullptr;
  for (auto Next = Lookups.begin(); Next != Lookups.end();) {
    auto This = Next++;
    Node Pattern = This->second.Pattern;
    if (hashAlong(Old, Pattern) != hashAlong(ValueOf(Index), Pattern))
      Lookups.erase(This);
  }
}

/// Whether the parts of \p N that need no evaluation fit \p Pattern.
static bool mayMatch(Node N, Node Pattern) {
  if (!N.has(Node::Waiting))
    return !N.isAbsent() && matchesData(N, Pattern);
  checkStack();
  return isDeferred(N) || !Pattern.isObject() ||
         llvm::all_of(Pattern.entries(), [&](Entry E) {
           return mayMatch(N.lookup(E.name()), E.Value);
         });
}

static bool matches(Machine &M, Cell &C, Node Pattern) {
  if (Pattern.isNull())
    return true;
  if (!Pattern.isObject() || C.State == Cell::Done)
    return matchesData(force(M, C), Pattern);
  checkStack();
  return shapeOf(M, C).isObject() &&
         llvm::all_of(Pattern.entries(), [&](Entry E) {
           Cell *Child = childNamed(M, C, E.name());
           return Child && matches(M, *Child, E.Value);
         });
}

SmallVector<Node, 1> DocumentSet::find(Node Pattern) {
  Lookup &Index = lookupFor(Pattern);
  ArrayRef<size_t> Known =
      Index.ByHash[hashAlong(Pattern, Pattern).value_or(0)];
  SmallVector<size_t> Candidates;
  std::merge(Known.begin(), Known.end(), Index.Unknown.begin(),
             Index.Unknown.end(), std::back_inserter(Candidates));
  Owner.chargeSteps(Candidates.size());
  SmallVector<Node, 1> Found;
  for (size_t I : Candidates) {
    if (!mayMatch(ValueOf(I), Pattern))
      continue;
    if (!Roots[I])
      Roots[I] = &MakeRoot(I);
    if (matches(Owner, *Roots[I], Pattern))
      Found.push_back(Roots[I]->reference());
  }
  return Found;
}

static SmallVector<Node, 1> findDocuments(Machine &M, ArrayRef<Node> Args) {
  DocumentSet *Set = M.here().Home->Documents;
  if (!Set)
    fail("the documents of a build can be read only by a patch, a rule, or an "
         "eval tag that runs after the last patch");
  if (&Set->Owner != &M)
    throw Handoff{Handoff::Effect};
  if (M.Gaps)
    throw Handoff{Handoff::AfterError};
  return Set->find(Args.empty() ? Node::null() : Args[0]);
}

static Node allDocuments(Machine &M, ArrayRef<Node> Args) {
  SmallVector<Node, 1> Found = findDocuments(M, Args);
  M.chargeElements(Found.size());
  return makeArray(M.Memory, Found);
}

static Node onlyDocument(Machine &M, ArrayRef<Node> Args) {
  SmallVector<Node, 1> Found = findDocuments(M, Args);
  if (Found.size() == 1)
    return Found[0];
  Failure Error({}, Found.empty()
                        ? "no document matches"
                        : Twine(Found.size()) +
                              " documents match; docs() gives them all");
  for (Node Document : ArrayRef<Node>(Found).take_front(3))
    Error.note(Document.loc(), "this one matches");
  throw Failure(std::move(Error));
}

static Node folderOfMarker(Machine &M, ArrayRef<Node>) {
  namespace path = llvm::sys::path;
  const SourceFile *File = M.Run.Sources.fileOf(M.site().Loc);
  StringRef Folder = File ? path::parent_path(File->Name) : "";
  StringRef Root = M.root().rtrim('/');
  if (StringRef Rest = Folder;
      Rest.consume_front(Root) &&
      (Root.empty() || Rest.empty() || Rest.consume_front("/")))
    return M.makeString(Rest.empty() ? "." : Rest);
  std::string Relative =
      relativePath(M.Run.World.realPath(Root), M.Run.World.realPath(Folder));
  return M.makeString(Relative.empty() ? "." : Relative);
}

void tony::addBuildFunctions(Registry &R) {
  constexpr uint8_t Reads = NativeInfo::Placed | NativeInfo::ReadsSet;
  static constexpr NativeInfo Functions[] = {
      {"docs", 0, 1, allDocuments, Reads},
      {"doc", 1, 1, onlyDocument, Reads},
      {"here", 0, 0, folderOfMarker, NativeInfo::Impure},
  };
  R.add(Vocabulary::Expression, Functions);
}
