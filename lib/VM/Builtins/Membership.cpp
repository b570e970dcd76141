//===- Membership.cpp - Whether a list holds a value ----------------------===//
//
// Each of a thousand documents may look for its name in one list of a thousand.
// So a machine makes a set of each long list of strings that it searches. It
// does so at the first search, or the steps that a search takes would hang on
// what that machine had done before.
//
//===----------------------------------------------------------------------===//

#include "Operators.h"

#include "tony/IR/Draft.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

using namespace tony;
using namespace tony::builtins;

using TextSet = llvm::DenseSet<StringRef>;

/// Returns the strings of \p List, or an empty set if it holds anything else.
static const TextSet &stringsOf(Machine &M, Node List) {
  auto &Known =
      M.local<llvm::DenseMap<std::pair<const void *, size_t>, TextSet>>();
  auto [Found, IsNew] = Known.try_emplace({List.rawAddress(), List.size()});
  if (!IsNew)
    return Found->second;
  // The list is known by its address, so no draft may write there again.
  if (M.Drafting)
    M.Drafting->release();
  if (llvm::all_of(List.elements(), [](Node N) { return N.isString(); })) {
    Found->second.reserve(List.size());
    for (Node Element : List.elements())
      Found->second.insert(Element.getString());
  }
  return Found->second;
}

bool builtins::holdsElement(Machine &M, Node List, Node Value) {
  constexpr size_t FewElements = 128;
  List = view(M, List);
  if (List.size() > FewElements && outline(M, Value).isString())
    if (const TextSet &Strings = stringsOf(M, List); !Strings.empty()) {
      StringRef Text = visit(M, Value).getString();
      M.chargeSteps(Text.size() / BytesPerStep);
      return Strings.contains(Text);
    }
  return llvm::any_of(List.elements(),
                      [&](Node Element) { return isEqual(M, Value, Element); });
}
