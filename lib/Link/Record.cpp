//===- Record.cpp - Results kept with their diagnostics -------------------===//
//
// A record is an array of its value and then its diagnostics. A diagnostic is
// an array of its severity and lint and then, for it and each note, the text at
// its position and the length of its range.
//
//===----------------------------------------------------------------------===//

#include "tony/Link/Record.h"
#include "tony/IR/Lint.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/VM/Attempt.h"

using namespace tony;

static Node encode(Arena &A, const Diagnostic &D) {
  SmallVector<Node> Parts{
      Node::integer(int(D.Level) | (D.Guess ? int(*D.Guess) + 1 : 0) << 8)};
  auto Add = [&](SourceRange Range, StringRef Message) {
    Parts.append(
        {makeString(A, Message, Range.Loc), Node::integer(Range.Length)});
  };
  Add(D.Range, D.Message);
  for (const Diagnostic::Note &N : D.Notes)
    Add(N.Range, N.Message);
  return makeArray(A, Parts);
}

static Failure decode(Node Encoded) {
  NodeRange<Node> Parts = Encoded.elements();
  auto RangeAt = [&](size_t I) {
    return SourceRange(Parts[I].loc(), Parts[I + 1].getInt());
  };
  Failure D(RangeAt(1), Parts[1].getString());
  uint64_t Bits = Parts[0].getInt(), Guess = (Bits >> 8) - 1;
  D.Level = Severity(std::min(Bits & 0xff, uint64_t(Severity::Note)));
  if (Guess < lints().size())
    D.Guess = Lint(Guess);
  for (size_t I = 3; I < Parts.size(); I += 2)
    D.note(RangeAt(I), Parts[I].getString());
  return D;
}

Node tony::makeRecord(Arena &A, Node Value, ArrayRef<Diagnostic> Said) {
  SmallVector<Node, 2> Parts{Value};
  for (const Diagnostic &D : Said)
    Parts.push_back(encode(A, D));
  return makeArray(A, Parts);
}

Node tony::makeRecord(Machine &M, function_ref<Node()> Work) {
  Node Value = Node::absent();
  Attempt Made = attempt(M, Restraint::None, [&] { Value = Work(); });
  if (Made.How == Ending::HandedOff)
    throw Handoff{Made.Why};
  if (Made.Error)
    llvm::append_range(Made.Warnings, Made.Error->all());
  return makeRecord(M.Memory, Value, Made.Warnings);
}

Node tony::replay(Machine &M, Node Record) {
  std::optional<Failure> Errors;
  for (size_t I = 1; I < Record.size(); ++I) {
    Failure D = decode(Record.elements()[I]);
    if (D.Level != Severity::Error)
      M.Warnings.push_back(D);
    else if (Errors)
      Errors->Later.push_back(D);
    else
      Errors = D;
  }
  // Only in a check can work have errors and give a value all the same.
  if (Errors && M.Run.isCheck() && !valueOfRecord(Record).isAbsent())
    goOnAfter(M, [&] { throw Failure(*Errors); });
  else if (Errors)
    throw Failure(*Errors);
  return valueOfRecord(Record);
}

Node tony::valueOfRecord(Node Record) { return Record.elements()[0]; }
