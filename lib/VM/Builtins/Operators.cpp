//===- Operators.cpp - Arithmetic and comparison --------------------------===//

#include "Operators.h"
#include "Time.h"

#include "llvm/ADT/Hashing.h"

#include "tony/IR/ShortText.h"
#include <cmath>

using namespace tony;
using namespace tony::builtins;

//===--- Arithmetic -------------------------------------------------------===//

namespace {
/// The spare room after the last long string that `+` made. Adding to that
/// string again writes there, so a loop that grows one takes linear time.
struct StringTail {
  char *Begin = nullptr, *End = nullptr, *Limit = nullptr;
};
} // namespace

Node builtins::joinLongStrings(Machine &M, StringRef A, StringRef B) {
  size_t Size = A.size() + B.size();
  M.checkStringSize(Size);
  auto &Tail = M.local<StringTail>();
  bool Continues = A.begin() == Tail.Begin && A.end() == Tail.End;
  if (!Continues || B.size() > size_t(Tail.Limit - Tail.End)) {
    // Moving a string that grows is paid for by the bytes that were added.
    M.chargeSteps(Continues ? 0 : A.size() / BytesPerStep);
    size_t Room = Continues ? Size + Size / 2 : Size;
    Tail.Begin = M.Memory.allocate<char>(Room);
    Tail.End = llvm::copy(A, Tail.Begin);
    Tail.Limit = Tail.Begin + Room;
  }
  M.chargeSteps(B.size() / BytesPerStep);
  Tail.End = llvm::copy(B, Tail.End);
  return Node::string({Tail.Begin, Size});
}

Node builtins::concatenate(Machine &M, ArrayRef<Node> Parts) {
  size_t Size = 0;
  for (Node Part : Parts)
    Size += Part.getString().size();
  char *Text = allocateText(M, Size), *End = Text;
  for (Node Part : Parts)
    End = copyText(Part.getString(), End);
  return Node::string({Text, Size});
}

Node builtins::add(Machine &M, Node A, Node B) {
  A = outline(M, A);
  B = outline(M, B);
  if (A.isString() && B.isString())
    return joinStrings(M, A.rawText(), B.rawText());
  if (isInteger(A) && isInteger(B))
    return Node::integer(wrappingAdd(toInteger(A), toInteger(B)));
  if (isNumeric(A) && isNumeric(B))
    return Node::real(toNumber(A) + toNumber(B));
  if (isDuration(A) && isDuration(B))
    return duration(wrappingAdd(toDuration(A), toDuration(B)));
  if (isTime(A) && isDuration(B))
    return toTime(A).plus(toDuration(B)).toNode(M);
  if (isDuration(A) && isTime(B))
    return toTime(B).plus(toDuration(A)).toNode(M);
  bool MixesText =
      (A.isString() && isNumeric(B)) || (isNumeric(A) && B.isString());
  fail("cannot add " + describe(A) + " and " + describe(B) +
       (MixesText ? "; string() and int() convert" : ""));
}

Node builtins::subtract(Machine &M, Node A, Node B) {
  A = outline(M, A);
  B = outline(M, B);
  if (isInteger(A) && isInteger(B))
    return Node::integer(wrappingSub(toInteger(A), toInteger(B)));
  if (isNumeric(A) && isNumeric(B))
    return Node::real(toNumber(A) - toNumber(B));
  if (isDuration(A) && isDuration(B))
    return duration(wrappingSub(toDuration(A), toDuration(B)));
  if (isTime(A) && isDuration(B))
    return toTime(A).plus(wrappingSub(0, toDuration(B))).toNode(M);
  if (isTime(A) && isTime(B))
    return duration(toTime(A).since(toTime(B)));
  fail("cannot subtract " + describe(B) + " from " + describe(A));
}

Node builtins::multiply(Machine &M, Node A, Node B) {
  A = outline(M, A);
  B = outline(M, B);
  if (isInteger(A) && isInteger(B))
    return Node::integer(wrappingMul(toInteger(A), toInteger(B)));
  if (isNumeric(A) && isNumeric(B))
    return Node::real(toNumber(A) * toNumber(B));
  auto [Span, Factor] = isDuration(A) ? std::pair(A, B) : std::pair(B, A);
  if (isDuration(Span) && isInteger(Factor))
    return duration(wrappingMul(toDuration(Span), toInteger(Factor)));
  if (isDuration(Span) && Factor.isFloat())
    return Node::real(double(toDuration(Span)) * Factor.getFloat());
  fail("cannot multiply " + describe(A) + " by " + describe(B));
}

Node builtins::remainder(Machine &M, Node A, Node B) {
  A = outline(M, A);
  B = outline(M, B);
  if (!isInteger(A) || !isInteger(B))
    fail("'%' takes two integers, not " + describe(A) + " and " + describe(B));
  int64_t Divisor = toInteger(B);
  if (Divisor == 0)
    fail("integer division by zero");
  return Node::integer(Divisor == -1 ? 0 : toInteger(A) % Divisor);
}

Node builtins::divide(Machine &M, Node A, Node B) {
  A = outline(M, A);
  B = outline(M, B);
  if (!isNumeric(A) || !isNumeric(B))
    fail("cannot divide " + describe(A) + " by " + describe(B));
  return Node::real(toNumber(A) / toNumber(B));
}

static Node power(Machine &, Arguments Args) {
  if (!isNumeric(Args[0]) || !isNumeric(Args[1]))
    fail("cannot raise " + describe(Args[0]) + " to " + describe(Args[1]));
  return Node::real(std::pow(toNumber(Args[0]), toNumber(Args[1])));
}

static Node negate(Machine &, Arguments Args) {
  return isInteger(Args[0]) ? Node::integer(wrappingSub(0, toInteger(Args[0])))
                            : Node::real(-toNumber(Args[0]));
}

static Node plus(Machine &, Arguments Args) {
  return isInteger(Args[0]) ? Node::integer(toInteger(Args[0]))
                            : Node::real(toNumber(Args[0]));
}

//===--- Comparison -------------------------------------------------------===//

static bool equalMaps(Machine &M, Node A, Node B) {
  return sizeOf(M, A) == sizeOf(M, B) &&
         llvm::all_of(namedEntries(A), [&](const Entry &E) {
           Node Other = B.lookup(E.name());
           return !Other.isAbsent() && isEqual(M, E.Value, Other);
         });
}

bool builtins::isEqual(Machine &M, Node A, Node B) {
  A = visit(M, A);
  B = view(M, B);
  if (isNumeric(A) && isNumeric(B))
    return std::is_eq(compare(M, A, B));
  if (A.kind() != B.kind())
    return false;
  switch (A.kind()) {
  case Kind::Null:
    return true;
  case Kind::BigNumber:
  case Kind::String:
    if (A.rawSize() != B.rawSize())
      return false;
    M.chargeSteps(A.rawSize() / BytesPerStep);
    return A.rawText() == B.rawText();
  case Kind::Array:
    return A.size() == B.size() &&
           std::equal(A.elements().begin(), A.elements().end(),
                      B.elements().begin(),
                      [&](Node X, Node Y) { return isEqual(M, X, Y); });
  case Kind::Object:
    return equalMaps(M, A, B);
  case Kind::Time:
    return std::is_eq(compare(M, A, B));
  case Kind::Zone:
    return nameOf(toZone(A)) == nameOf(toZone(B));
  default:
    return A.rawBits() == B.rawBits();
  }
}

uint64_t builtins::hashForEquality(Machine &M, Node N) {
  N = visit(M, N);
  if (isNumeric(N))
    // Adding zero turns -0 into 0.
    return llvm::hash_value(std::bit_cast<uint64_t>(toNumber(N) + 0.0));
  uint64_t Hash = uint64_t(N.kind());
  switch (N.kind()) {
  case Kind::BigNumber:
  case Kind::String:
    M.chargeSteps(N.rawSize() / BytesPerStep);
    return llvm::hash_value(N.rawText());
  case Kind::Array:
    for (Node Element : N.elements())
      Hash = llvm::hash_combine(Hash, hashForEquality(M, Element));
    return Hash;
  case Kind::Object:
    for (Entry E : namedEntries(N))
      Hash += llvm::hash_combine(E.name(), hashForEquality(M, E.Value));
    return Hash;
  case Kind::Time:
    return llvm::hash_combine(toTime(N).Seconds, toTime(N).Nanoseconds);
  case Kind::Bool:
  case Kind::Duration:
    return llvm::hash_combine(Hash, N.rawBits());
  default:
    return Hash;
  }
}

std::partial_ordering builtins::compare(Machine &M, Node A, Node B) {
  A = outline(M, A);
  B = outline(M, B);
  if (isInteger(A) && isInteger(B))
    return toInteger(A) <=> toInteger(B);
  if (isNumeric(A) && isNumeric(B))
    return toNumber(A) <=> toNumber(B);
  if (A.isString() && B.isString()) {
    M.chargeSteps(std::min(A.size(), B.size()) / BytesPerStep);
    return A.getString().compare(B.getString()) <=> 0;
  }
  if (isTime(A) && isTime(B))
    return toTime(A) <=> toTime(B);
  if (isDuration(A) && isDuration(B))
    return toDuration(A) <=> toDuration(B);
  fail("cannot order " + describe(A) + " and " + describe(B));
}

void builtins::addOperators(Registry &R) {
  static constexpr NativeInfo Table[] = {

      {"power", 2, 2, power},
      {"negate", 1, 1, negate},
      {"plus", 1, 1, plus},
  };
  R.add(Vocabulary::Internal, Table);
}
