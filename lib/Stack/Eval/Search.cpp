//===- Search.cpp - Finding components by the name of their stack ---------===//

#include "Eval/Search.h"
#include "Eval/Result.h"

using namespace tony;
using namespace tony::stack;

std::optional<std::string> Search::stackOf(const Component &C) {
  Instance &Named = Eval.plainInstance(C);
  try {
    return Named.text(Field::Stack);
  } catch (const Failure &Error) {
    if (!PassedOver)
      PassedOver.emplace(Severity::Note, Error.Range,
                         Named.describe() +
                             " was passed over: " + Error.Message);
    return std::nullopt;
  }
}

void Search::failNotFound(const Twine &Message) const {
  Failure Error({}, Message);
  if (PassedOver)
    Error.note(PassedOver->Range, PassedOver->Message);
  throw Failure(std::move(Error));
}

const Component *Search::find(const Component &Caller, StringRef Type,
                              StringRef Name, StringRef Stack) {
  // The other manifests are asked too if they are loaded, since they may
  // disagree.
  const Component *Found = Caller.Owner.find(Type, Name);
  if (Found && !isInStack(*Found, Stack))
    Found = nullptr;
  if (Found && !Eval.Manifests.isFrozen())
    return Found;

  std::string Key = (Stack + Twine('\0') + Type + Twine('\0') + Name).str();
  if (const Component *Known = Eval.Remote.Targets.lookup(Key))
    return Found ? Found : Known;
  for (const std::string &Path : Eval.Manifests.topLevelPaths()) {
    const Component *Next =
        Eval.Manifests.manifestAt(Path, /*IsArgument=*/false).find(Type, Name);
    if (!Next || Next == Found || !isInStack(*Next, Stack))
      continue;
    if (!Found)
      Found = Next;
    else if (std::optional<Failure> Dispute =
                 disputeBetween(Eval, *Found, *Next))
      throw Failure(*Dispute);
  }
  return Eval.Remote.Targets[Key] = Found;
}
