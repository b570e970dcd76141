//===- Search.cpp - Finding components by the name of their stack ---------===//

#include "Eval/Search.h"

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
