//===- Search.cpp - Finding components by the name of their stack ---------===//

#include "Eval/Search.h"
#include "Eval/Result.h"

using namespace tony;
using namespace tony::stack;

std::optional<StringRef> Search::stackOf(const Component &C) {
  try {
    return Eval.Names.of(C);
  } catch (const Failure &Error) {
    // A component that cannot even be joined is an error, and is not passed
    // over.
    Instance &Named = Eval.plainInstance(C);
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
  Eval.requireLead();
  // The other manifests are asked too if they are loaded, since they may
  // disagree.
  const Component *Found = Caller.Owner.find(Type, Name);
  if (Found && !isInStack(*Found, Stack))
    Found = nullptr;
  if (Found && !Eval.Manifests.isFrozen())
    return Found;

  const StackNames::Namesakes &All = Eval.Names.namesakes(Type, Name);
  SmallVector<const Component *, 1> Candidates = All.ByStack.lookup(Stack);
  for (const Component *Next : All.Unnamed)
    if (isInStack(*Next, Stack))
      Candidates.push_back(Next);
  if (Candidates.empty())
    return Found;

  if (Eval.Remote.Undisputed.contains(Candidates[0]))
    return Found ? Found : Candidates[0];
  for (const Component *Next : Candidates) {
    if (Next == Found)
      continue;
    if (!Found)
      Found = Next;
    else if (std::optional<Failure> Dispute =
                 disputeBetween(Eval, *Found, *Next))
      throw Failure(*Dispute);
  }
  Eval.Remote.Undisputed.insert(Candidates[0]);
  return Found;
}
