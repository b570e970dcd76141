//===- Data.h - Documents as kustomize reads them -------------------------===//

#ifndef TONY_LIB_BUILD_KUSTOMIZE_DATA_H
#define TONY_LIB_BUILD_KUSTOMIZE_DATA_H

#include "tony/IR/Limits.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/Kubernetes/Settings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <vector>

namespace tony::kustomize {

using k8s::Identity;
using k8s::Past;
using k8s::scalarText;
using k8s::Settings;

inline constexpr k8s::Dialect Rules = k8s::Dialect::Kustomize;

/// Returns \p N with no tag and no `<<` key.
Node withoutTags(Arena &A, Node N);

/// The same, and each scalar has kustomize's value, in a spelling that
/// Kubernetes reads as that value.
Node asData(Arena &A, Node N);

/// Returns the value of \p Text, were it written with no quotes.
Node readPlainScalar(Machine &M, StringRef Text, SourceLoc Loc);

/// Returns the objects in \p Documents, where a List stands for its items.
/// Fails at one that has no kind or no name.
std::vector<Node> objectsIn(Arena &A, ArrayRef<Node> Documents,
                            bool ArePatches = false);

/// Returns \p Mapping with a string for each value, as labels and annotations
/// have. It is empty if \p Mapping is none.
Node asStrings(Arena &A, Node Mapping);

/// Returns \p Object with \p Value, which may be Absent, under \p Key of its
/// `labels` or `annotations`.
Node withMark(Arena &A, Node Object, StringRef Section, StringRef Key,
              Node Value);

/// As mapChildren(), and much quicker where \p Change leaves every child as it
/// is.
template <typename Fn> Node mapRarely(Arena &A, Node Container, Fn Change) {
  checkStack();
  size_t First = 0;
  Node New;
  auto Changes = [&](Node Child) {
    New = Change(Child);
    First += New.isSame(Child);
    return !New.isSame(Child);
  };
  if (Container.isArray() ? llvm::none_of(Container.elements(), Changes)
                          : llvm::none_of(Container.entries(), [&](Entry E) {
                              return Changes(E.Value);
                            }))
    return Container;
  return mapChildren(A, Container, [&](Node Child, size_t I) {
    return I < First ? Child : I == First ? New : Change(Child);
  });
}

/// A quick test for most strings, which every version of YAML reads as strings.
inline bool isOrdinaryWord(Node N) {
  if (!N.isBare(Kind::String))
    return false;
  StringRef Text = N.rawText();
  if (!N.has(Node::Plain) || Text.size() < 4)
    return !N.has(Node::Plain);
  // Beyond three letters, the other words are `true`, `false` and `null`.
  auto Start = [](const char *Word) {
    constexpr uint32_t LowerCase = 0x20202020;
    return llvm::support::endian::read32le(Word) | LowerCase;
  };
  uint32_t Own = Start(Text.data());
  return llvm::isAlpha(Text[0]) && Own != Start("true") &&
         Own != Start("false") && Own != Start("null");
}

} // namespace tony::kustomize

#endif // TONY_LIB_BUILD_KUSTOMIZE_DATA_H
