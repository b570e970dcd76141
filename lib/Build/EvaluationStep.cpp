//===- EvaluationStep.cpp - Running the functions of each document --------===//
//
// Documents are shared among threads, but a single one may be all the work
// there is. If each of its functions is a leaf that reads only the environment,
// their order shows only in their messages. So they are evaluated in order
// until they have done enough work to be worth a thread, which most documents
// never do, and the rest are then shared among the workers.
//
//===----------------------------------------------------------------------===//

#include "BuildSteps.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/DocumentSet.h"

using namespace tony;

/// Appends the waiting leaves of \p N. Returns false if anything else waits.
static bool findLeaves(Node N, std::vector<Node> &Leaves) {
  if (!N.has(Node::Waiting))
    return true;
  Node Code = N.get(Node::Attachment::Code);
  if (!N.isContainer()) {
    Leaves.push_back(N);
    return Code.is(Kind::Function) &&
           !CompiledFunction(Code).has(ReadsDocument) &&
           !CompiledFunction(Code).effects();
  }
  checkStack();
  for (size_t I = 0; I != N.size(); ++I)
    if (keyAt(N, I).has(Node::Waiting) || !findLeaves(childAt(N, I), Leaves))
      return false;
  return Code.isNull() || Code.isString();
}

static Node replaceLeaves(Arena &A, Node N, const Node *&Next) {
  if (!N.has(Node::Waiting))
    return N;
  if (!N.isContainer())
    return *Next++;
  return mapChildrenKeepingStyle(
      A, N, [&](Node Child, size_t) { return replaceLeaves(A, Child, Next); });
}

/// Such a leaf never asks for its place, so its cell need not outlive it.
static Node evaluateLeaf(Machine &M, Scope Home, Node Leaf) {
  Home.Owner = &M;
  Cell Place{nullptr, &Home, Node(), Leaf};
  return force(M, Place);
}

/// Returns \p Value with some or all of its functions evaluated. Forcing the
/// result gives the value, the messages and the effects that forcing \p Value
/// would have.
static Node evaluateLeaves(Machine &M, Workers &Threads, Scope &Home,
                           Node Value) {
  std::vector<Node> Leaves;
  if (!Threads.canSpread(M) || !findLeaves(Value, Leaves))
    return Value;

  // Starting a thread takes about as long as this many instructions do.
  constexpr uint64_t WorthAThread = 10'000;
  uint64_t Enough = M.Work + WorthAThread;
  size_t Done = 0;
  // A leaf that is not finished here is met again when the document is forced.
  Attempt First = attempt(M, Restraint::NoEffects, [&] {
    for (; Done != Leaves.size() &&
           (Done + 1 == Leaves.size() || M.Work < Enough);
         ++Done)
      Leaves[Done] = evaluateLeaf(M, Home, Leaves[Done]);
  });
  First.keepWarnings(M);

  std::vector<Node> Rest =
      Threads.tryEach(M, First.isDone() ? Leaves.size() - Done : 0,
                      [&](Machine &Worker, size_t I) {
                        return evaluateLeaf(Worker, Home, Leaves[Done + I]);
                      });
  for (size_t I = 0; I != Rest.size(); ++I)
    if (!Rest[I].isAbsent())
      Leaves[Done + I] = Rest[I];
  const Node *Next = Leaves.data();
  return replaceLeaves(M.Memory, Value, Next);
}

namespace {
class EvaluationStep final : public DocumentStep {
public:
  EvaluationStep(Workers &Threads, bool OffersDocuments)
      : Threads(Threads), OffersDocuments(OffersDocuments) {}

  void see(Machine &Owner, MutableArrayRef<Document> Documents) override {
    if (OffersDocuments)
      Set.emplace(
          Owner, Documents.size(),
          [Documents](size_t I) { return Documents[I].Value; },
          [this, &Owner, Documents](size_t I) -> Cell & {
            return setDocument(Owner, homeOf(Owner, Documents[I]),
                               Documents[I].Value);
          });
  }

  void apply(Machine &M, Document &D, size_t Index) override {
    if (!D.Value.has(Node::Waiting))
      return;
    // Another document may have read a part of this one already.
    Cell *Own = nullptr,
         *&Root = Set && &Set->Owner == &M ? Set->root(Index) : Own;
    if (!Root) {
      Scope &Home = homeOf(M, D);
      Root = &setDocument(M, Home, evaluateLeaves(M, Threads, Home, D.Value));
    }
    D.Value = forceEveryPart(M, *Root);
  }

private:
  Scope &homeOf(Machine &M, Document &D) {
    Scope &Home = D.home(M);
    Home.Documents = Set ? &*Set : nullptr;
    return Home;
  }

  Workers &Threads;
  bool OffersDocuments;
  std::optional<DocumentSet> Set;
};
} // namespace

std::shared_ptr<Step> tony::makeEvaluationStep(Workers &Threads,
                                               bool OffersDocuments) {
  return std::make_shared<EvaluationStep>(Threads, OffersDocuments);
}
