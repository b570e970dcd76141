//===- Call.cpp - One call of a function, as its native sees it -----------===//

#include "Eval/Call.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Text.h"
#include "tony/VM/Values.h"

using namespace tony;
using namespace tony::stack;

Node stack::decodeText(Machine &M, StringRef Text, const Twine &Subject) {
  Node String = requireUTF8(Text, Subject);
  Node Value = tryReadJSONValue(M.Memory, Text, M.Run.Max);
  return Value.isAbsent() ? String : toDocumentValue(M, Value);
}

/// These are the argument, its origin, its source, and its compiled query or
/// null.
SmallVector<Operand, 6> stack::operandsOfCall(EvalSite &S,
                                              QueryFinder FindQuery) {
  Machine &M = S.B.M;
  // Any other mistake in the argument is left to the run, which reports it.
  StringRef Query;
  if (FindQuery && S.Written)
    attempt(M, Restraint::NoCells, [&] {
      Query = FindQuery(M, S.Self.Name, argumentText(*S.Written, S.Self.Name));
    });

  bool IsSource =
      S.Inner.empty() && S.Source.isString() && !S.Source.has(Node::Data);
  Call::Origin From = !IsSource                           ? Call::Computed
                      : S.Written                         ? Call::Written
                      : Deferred::of(S.Source).IsTemplate ? Call::Rendered
                                                          : Call::Computed;
  return {S.Input, S.B.constant(Node::integer(From)),
          S.B.constant(IsSource ? S.Source.bare() : Node::null()),
          S.B.constant(Query.empty()
                           ? Node::null()
                           : compileWrittenQuery(M, Query, S.Range).Tree)};
}

Call::Call(Machine &M, ArrayRef<Node> Args, StringRef Name)
    : M(M), Name(Name), Text(argumentText(Args[0], Name)),
      From(Origin(Args[1].getInt())), Source(Args[2]), Query(Args[3]) {}

CompiledQuery Call::query(StringRef Written) const {
  return Query.isNull() ? compileWrittenQuery(M, Written, M.site())
                        : CompiledQuery{Query};
}

Evaluation &Call::evaluation() const {
  Instance *Caller = Instance::of(M.here());
  if (!Caller)
    fail("'!" + Name + "' works only under 'tonyc stack'");
  return Caller->Eval;
}

Instance &Call::caller() const {
  evaluation();
  Instance *Caller = Instance::of(M.here());
  if (!Caller || !Caller->Of)
    fail("'!" + Name + "' needs a stack here, and a layered document has none");
  return *Caller;
}

bool Call::isPublic() const {
  Instance *Caller = From == Rendered ? Instance::of(M.here()) : nullptr;
  if (!Caller)
    return From == Written;
  Node Running = Caller->Eval.Code.Running;
  Deferred Function = Deferred::of(Running);
  Function.IsSection = false;
  Node Template = Function.attachTo(M.Memory, Running.withTag(M.Memory, ""));
  return Caller->isFreeOfEffects([&](Instance &Copy) {
    force(M, makeCellUnder(M, Copy.root(), Node::string("argument"), Template));
  });
}

std::string Call::quote(const Twine &Part) const {
  if (isPublic())
    return ("'" + Part + "'").str();
  return Source.isString()
             ? ("named by '" + Source.getString().trim() + "'").str()
             : "named by the argument";
}
