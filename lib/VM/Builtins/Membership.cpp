//===- Membership.cpp - Whether a list holds a value ----------------------===//
//
// Each of a thousand documents may look for its name in one list of a thousand.
// So a machine makes a set of a long list of strings that it searches often.
// A search of such a list takes the same steps with a set as without, or the
// limit would hang on what that machine had done before.
//
//===----------------------------------------------------------------------===//

#include "Operators.h"

#include "tony/IR/Draft.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

using namespace tony;
using namespace tony::builtins;

namespace {
/// What a machine knows of one long list.
struct SearchedList {
  bool holds(Node List, StringRef Text);

  bool HasOnlyStrings = false;
  unsigned Searches = 0;
  llvm::DenseSet<StringRef> Strings;
};
} // namespace

bool SearchedList::holds(Node List, StringRef Text) {
  constexpr unsigned FewSearches = 8;
  if (Strings.empty()) {
    if (++Searches <= FewSearches)
      return llvm::any_of(List.elements(), [&](Node N) {
        return sameText(N.getString(), Text);
      });
    for (Node Element : List.elements())
      Strings.insert(Element.getString());
  }
  return Strings.contains(Text);
}

static SearchedList &recordOf(Machine &M, Node List) {
  auto &Known =
      M.local<llvm::DenseMap<std::pair<const void *, size_t>, SearchedList>>();
  auto [Found, IsNew] = Known.try_emplace({List.rawAddress(), List.size()});
  if (IsNew) {
    // The list is known by its address, so no draft may write there again.
    if (M.Drafting)
      M.Drafting->release();
    Found->second.HasOnlyStrings =
        llvm::all_of(List.elements(), [](Node N) { return N.isString(); });
  }
  return Found->second;
}

bool builtins::holdsElement(Machine &M, Node List, Node Value) {
  constexpr size_t FewElements = 128;
  List = view(M, List);
  if (List.size() > FewElements && outline(M, Value).isString())
    if (SearchedList &Known = recordOf(M, List); Known.HasOnlyStrings) {
      StringRef Text = visit(M, Value).getString();
      M.chargeSteps(Text.size() / BytesPerStep);
      return Known.holds(List, Text);
    }
  return llvm::any_of(List.elements(),
                      [&](Node Element) { return isEqual(M, Value, Element); });
}
