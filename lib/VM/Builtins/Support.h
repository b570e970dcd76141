//===- Support.h - How natives see values ---------------------------------===//
//
// A value in a register may be *lazy*: a cell, or a container that holds cells.
// In a template it may also be a map that changes in place. A native that is
// not Lazy has its arguments forced, but whatever walks a value calls view() at
// each level, which copes with both and costs two tests for a plain value.
//
// A native charges for what it builds before it builds it, and a walk charges a
// step for each node: sharing lets a small value stand for a vast tree.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_VM_BUILTINS_SUPPORT_H
#define TONY_LIB_VM_BUILTINS_SUPPORT_H

#include "tony/IR/NodeBuilder.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tony::builtins {

using Arguments = ArrayRef<Node>;
inline constexpr uint16_t Many = NativeInfo::Many;
inline constexpr uint8_t Lazy = NativeInfo::Lazy;
inline constexpr uint8_t Impure = NativeInfo::Impure;

/// Copying or scanning this many bytes costs a step.
inline constexpr size_t BytesPerStep = 16;

//===--- Looking into values ----------------------------------------------===//

Node viewSlowly(Machine &M, Node Value);

/// Returns \p Value bare and of its real kind. Its children may be lazy.
inline Node view(Machine &M, Node Value) {
  if (LLVM_UNLIKELY(Value.is(Kind::Cell) || Value.is(Kind::MutableMap)))
    return viewSlowly(M, Value);
  return Value.bare();
}

/// As view(), for each node of a walk.
inline Node visit(Machine &M, Node Value) {
  checkStack();
  M.chargeSteps(1);
  return view(M, Value);
}

/// As view(), in constant time, for a caller that will not touch the children.
/// A MutableMap stays one.
inline Node outline(Machine &M, Node Value) {
  return LLVM_UNLIKELY(Value.is(Kind::Cell)) ? viewSlowly(M, Value)
                                             : Value.bare();
}

inline bool isMap(Node Outline) {
  return Outline.isObject() || Outline.is(Kind::MutableMap);
}

/// The elements of a list, the entries of a map or the bytes of a string.
size_t sizeOf(Machine &M, Node Value);

/// The element at \p Position, which must be in range, of a list.
Node elementAt(Machine &M, Node List, size_t Position);

/// Gives Absent if there is no such key, and nothing if \p Map is no map.
std::optional<Node> lookupKey(Machine &M, Node Map, StringRef Key);

/// Whether \p Map has \p Key. No value is evaluated.
bool hasKey(Machine &M, Node Map, StringRef Key);

/// Appends the keys of \p Map, as plain strings. No value is evaluated.
void appendKeys(Machine &M, Node Map, SmallVectorImpl<Node> &Keys);

/// The entries of an object, without its merge entries.
inline auto namedEntries(Node Object) {
  return llvm::make_filter_range(Object.entries(),
                                 [](const Entry &E) { return !E.isMerge(); });
}

/// The same, in the byte order of their keys.
SmallVector<Entry, 8> sortedEntries(Node Object);

//===--- Converting arguments ---------------------------------------------===//

[[noreturn]] void failExpected(const Twine &What, Node Found);

/// Months and weekdays count as integers.
inline bool isInteger(Node N) {
  return N.isInt() || N.is(Kind::Month) || N.is(Kind::Weekday);
}
inline bool isNumeric(Node N) { return isInteger(N) || N.isFloat(); }

inline int64_t toInteger(Node N) {
  return N.getBits(isInteger(N) ? N.kind() : Kind::Int);
}
double toNumber(Node N);
/// An index, a bound or a count. A float is truncated.
int64_t toCount(Node N);
/// The same, and not negative.
size_t toSize(Node N);
/// Returns \p Value truncated, unless it is NaN or out of range.
std::optional<int64_t> truncateToInt(double Value);
/// A plain string for a string, an int or a bool.
Node toKey(Machine &M, Node N);

inline Node orNull(Node N) { return N.isAbsent() ? Node() : N; }

inline int64_t wrappingAdd(int64_t A, int64_t B) { return uint64_t(A) + B; }
inline int64_t wrappingSub(int64_t A, int64_t B) { return uint64_t(A) - B; }
inline int64_t wrappingMul(int64_t A, int64_t B) { return uint64_t(A) * B; }

//===--- Building results -------------------------------------------------===//

/// Charges for \p Size bytes and returns room for them.
inline char *allocateText(Machine &M, size_t Size) {
  M.checkStringSize(Size);
  M.chargeSteps(Size / BytesPerStep);
  return M.Memory.allocate<char>(Size);
}
/// Copies \p Text, and charges for it.
Node newString(Machine &M, StringRef Text);
/// Appends to a string that is being built, within the limit.
inline void appendChecked(Machine &M, std::string &Out, StringRef Text) {
  M.checkStringSize(Out.size() + Text.size());
  Out.append(Text.data(), Text.size());
}

/// Charges for \p Size elements, and makes the list of what \p At gives.
template <typename Fn> Node generateList(Machine &M, size_t Size, Fn At) {
  M.chargeElements(Size);
  if (Size > Node::MaxSize)
    fail("a list cannot hold 2^30 or more elements");
  Node *Block = M.Memory.allocate<Node>(Size);
  for (size_t I = 0; I != Size; ++I)
    Block[I] = At(I);
  return adoptArray(Block, Size);
}

inline Node newList(Machine &M, ArrayRef<Node> Elements) {
  return generateList(M, Elements.size(),
                      [&](size_t I) { return Elements[I]; });
}

/// Charges for the entries of \p Entries and makes the object.
Node newObject(Machine &M, ObjectBuilder &Entries);

/// Gathers a list of unknown length, charging as it grows.
class ListMaker {
public:
  explicit ListMaker(Machine &M) : M(M) {}

  void push(Node Element) {
    M.chargeElements(1);
    Elements.push_back(Element);
  }
  size_t size() const { return Elements.size(); }
  Node finish() { return makeArray(M.Memory, Elements); }

private:
  Machine &M;
  SmallVector<Node, 16> Elements;
};

//===--- The families -----------------------------------------------------===//

void addOperators(Registry &R);
void addAccess(Registry &R);
void addLists(Registry &R);
void addNumbers(Registry &R);
void addStrings(Registry &R);
void addConversions(Registry &R);
void addTimes(Registry &R);

void addTemplateCore(Registry &R);
void addTemplatePrinting(Registry &R);
void addTemplateStrings(Registry &R);
void addTemplateLists(Registry &R);
void addTemplateMaps(Registry &R);
void addTemplateNumbers(Registry &R);
void addTemplateEncodings(Registry &R);
void addTemplateRegexes(Registry &R);
void addTemplateTimes(Registry &R);

} // namespace tony::builtins

#endif // TONY_LIB_VM_BUILTINS_SUPPORT_H
