//===- ReadAhead.cpp - Fetching states before their turn ------------------===//

#include "Jobs/ReadAhead.h"
#include "Backends/Remote.h"
#include "Eval/Partial.h"
#include "Jobs/Report.h"

using namespace tony;
using namespace tony::stack;

namespace {
/// Thrown to end the search.
struct NewCommand {};
} // namespace

/// Notes the requests of \p Scout, which is a copy of \p Real in which nothing
/// has run.
static void findRequests(Evaluation &Scout, Selection &Real) {
  Machine &M = Scout.M;
  auto StopAtNewCommand = [&](Cell &At) {
    try {
      shapeOf(M, At);
    } catch (const Withheld &Stop) {
      auto IsIt = [&](Node Code) { return Code.isSame(Stop.Command); };
      if (!Stop.Command.isNull() &&
          llvm::none_of(Real.Eval.Code.CodeWithEffects, IsIt))
        throw NewCommand();
    }
    return Node::null();
  };
  Scout.Code.Withholds = Withholding::Commands;
  Report Needed(Real);
  for (auto &[Name, Components] : Real.Stacks) {
    for (const Component *C : Components) {
      Instance &Shown = Scout.newInstance(*C, Instance::Printed);
      if (!Real.isIdle(Shown))
        for (Cell *Section : Needed.cellsOf(Shown))
          partialValue(Scout, *Section, Withholding::Commands,
                       StopAtNewCommand);
    }
  }
}

void stack::readAhead(Selection &Selected) {
  Evaluation &Eval = Selected.Eval;
  Machine &M = Eval.M;
  Evaluation Scout(M, Eval.Manifests, Eval.Options);
  Scout.Remote.Keys = Eval.Remote.Keys;
  Scout.Remote.Printed = Eval.Remote.Printed;
  attempt(M, Restraint::None, [&] {
    try {
      findRequests(Scout, Selected);
    } catch (const NewCommand &) {
      return;
    } catch (const Withheld &) {
      return;
    }
  });
  fetchEarly(Eval, std::move(Scout.Remote.Wanted));
}
