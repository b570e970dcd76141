//===- StackNames.cpp - Which stack each component is in ------------------===//

#include "Eval/StackNames.h"
#include "Eval/Evaluation.h"
#include "tony/Link/Reachability.h"
#include "tony/VM/Bytecode.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

bool stack::isNameToken(StringRef Name) {
  return Name == "namespace" || Name == "tenant" || Name == "environment" ||
         Name == "stage";
}

SmallVector<StringRef, 4> stack::tokensOfPattern(StringRef Pattern) {
  SmallVector<StringRef, 4> Tokens;
  for (StringRef Part : llvm::split(Pattern, '-'))
    if (Part.consume_front("{") && Part.consume_back("}") && isNameToken(Part))
      Tokens.push_back(Part);
  return Tokens;
}

/// The section called \p Name, if it is one whose scopes simply merge.
static std::optional<Field> mergedSectionNamed(StringRef Name) {
  for (Field F : {Field::Vars, Field::Settings, Field::Env})
    if (nameOf(F) == Name)
      return F;
  return std::nullopt;
}

void StackNames::findReads() {
  HasFoundReads = true;
  Machine &M = Eval.M;
  const Project &Config = Eval.Config;
  std::vector<KeyPath> Paths;
  if (Config.NameTemplate.isAbsent()) {
    if (!Config.NamePattern.isAbsent())
      for (StringRef Token : tokensOfPattern(Config.NamePattern.getString()))
        Paths.push_back({"vars", Token});
    Reads = std::move(Paths);
    return;
  }
  // A template that does not compile is reported if a name needs it.
  Node Code;
  attempt(M, Restraint::None, [&] {
    Code = compiledCodeOf(M, Eval.Code.makeScope(Node()), Config.NameTemplate);
  });
  // A second round of rendering may read anything.
  if (Code.isNull() || CompiledFunction(Code).effects() ||
      Eval.Code.Settings.Evaluations > 1)
    return;
  forEachRead(M.Run, Code, [&](ArrayRef<StringRef> Path, bool) {
    Paths.emplace_back(Path.begin(), Path.end());
  });
  if (llvm::all_of(Paths, [](const KeyPath &Path) {
        return !Path.empty() && mergedSectionNamed(Path[0]);
      }))
    Reads = std::move(Paths);
}

/// Returns what \p Layer has at \p Path, which may be missing, or nothing if
/// something other than a plain map is in the way.
static std::optional<Node> writtenAt(Node Layer, ArrayRef<StringRef> Path) {
  for (StringRef Key : Path) {
    if (isMissing(Layer))
      break;
    if (!Layer.isObject() || Layer.hasCode() || hasWaitingKey(Layer))
      return std::nullopt;
    Layer = Layer.lookup(Key);
  }
  return Layer;
}

/// Whether the name is the same for all of the manifest and type of \p C that
/// leave it alone: no function, which would see each of them, has a part in it.
bool StackNames::outerScopeSettlesName(const Component &C) {
  if (!HasFoundReads)
    findReads();
  if (!Reads || C.Owner.Value.lookup("name").has(Node::Waiting))
    return false;
  return llvm::all_of(*Reads, [&](ArrayRef<StringRef> Path) {
    std::optional<Node> Value = writtenAt(
        Eval.outerScope(C, Eval.scopeOf(C), *mergedSectionNamed(Path[0])),
        Path.drop_front());
    return Value && !Value->has(Node::Waiting);
  });
}

/// Whether \p C, its bases and its overrides set nothing that the name reads.
bool StackNames::leavesNameAlone(const Component &C) {
  auto IsSilent = [&](Node Scope) {
    return llvm::all_of(*Reads, [&](ArrayRef<StringRef> Path) {
      std::optional<Node> Value = writtenAt(Scope, Path);
      return Value && isMissing(*Value);
    });
  };
  return llvm::all_of(
             Eval.Lines.basesToMerge(C, C.Owner.Strategy),
             [&](const Component *Base) { return IsSilent(Base->Body); }) &&
         IsSilent(C.Body) && IsSilent(Eval.Lines.overridesOf(C));
}

StringRef StackNames::of(const Component &C) {
  auto Ask = [&] {
    return force(Eval.M, Eval.plainInstance(C).field(Field::Stack)).getString();
  };
  // A dump of the passes lists the merges of every component.
  if (Eval.M.Run.Instrumentation)
    return Ask();
  std::pair Key(&C.Owner, C.Type.data());
  auto Found = Groups.find(Key);
  Group Known = Found != Groups.end()
                    ? Found->second
                    : Groups[Key] = Group{outerScopeSettlesName(C)};
  if (!Known.IsShared || !leavesNameAlone(C))
    return Ask();
  return Known.Name ? *Known.Name : *(Groups[Key].Name = Ask());
}

const StackNames::Namesakes &StackNames::namesakes(StringRef Type,
                                                   StringRef Name) {
  if (auto Known = Named.find({Type, Name}); Known != Named.end())
    return Known->second;
  if (!Everywhere) {
    llvm::DenseMap<TypeAndName, SmallVector<const Component *, 1>> All;
    for (const std::string &Path : Eval.Manifests.topLevelPaths())
      Eval.Manifests.manifestAt(Path, /*IsArgument=*/false)
          .forEachComponent(std::nullopt, [&](const Component &C) {
            All[{C.Type, C.Name}].push_back(&C);
          });
    Everywhere = std::move(All);
  }
  Namesakes Result;
  for (const Component *C : Everywhere->lookup({Type, Name})) {
    try {
      StringRef Stack = of(*C);
      Result.ByStack[Stack].push_back(C);
    } catch (const Failure &) {
      Result.Unnamed.push_back(C);
    }
  }
  Arena &A = Eval.M.Memory;
  return Named.try_emplace({A.save(Type), A.save(Name)}, std::move(Result))
      .first->second;
}
