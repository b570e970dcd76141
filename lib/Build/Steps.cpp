//===- Steps.cpp - Documents through the steps of a build -----------------===//

#include "tony/Build/Steps.h"
#include "tony/VM/Attempt.h"

#include <atomic>

using namespace tony;

Scope &Document::home(Machine &M) {
  if (!Home || Home->Owner != &M)
    Home = &makeDocumentScope(M, *Environment);
  return *Home;
}

std::vector<Document> tony::makeDocuments(ArrayRef<Node> Values,
                                          const Scope *Environment) {
  std::vector<Document> Documents;
  Documents.reserve(Values.size());
  for (Node Value : Values)
    Documents.push_back({Value, Value.loc(), Environment, nullptr, Value});
  return Documents;
}

namespace {

/// Takes documents through a run of steps that each work on one at a time.
class Pipeline {
public:
  Pipeline(Machine &Main, Workers &Threads, ArrayRef<DocumentStep *> Steps,
           MutableArrayRef<Document> Documents)
      : Main(Main), Threads(Threads), Steps(Steps), Documents(Documents),
        States(Documents.size()) {}

  void run();

private:
  /// How far the workers have taken one document.
  struct Progress {
    /// The number of steps that are done with, well or badly.
    unsigned Taken = 0;
    /// Why the worker stopped before the last step, if it did.
    Ending How = Ending::Done;
    bool NeedsEnvironment = false;
    /// What a worker had to say, by step.
    std::vector<std::pair<unsigned, Attempt>> Reports;
  };

  void apply(Machine &M, unsigned Step, size_t Index);
  void advance(Machine &Worker, size_t Index);
  void shareOut(size_t First);
  void complete(unsigned Step);

  Machine &Main;
  Workers &Threads;
  ArrayRef<DocumentStep *> Steps;
  MutableArrayRef<Document> Documents;
  std::vector<Progress> States;
  std::atomic<size_t> Failures = 0;
  /// How many more times the workers may start again, once the main thread has
  /// worked out a part of the environment that they needed.
  int Retries = 4;
};

} // namespace

void Pipeline::apply(Machine &M, unsigned Step, size_t Index) {
  Document &D = Documents[Index];
  try {
    if (!D.Value.isAbsent())
      Steps[Step]->apply(M, D, Index);
  } catch (Failure &Error) {
    // A message that points into the document needs no note to find it.
    auto Place = [&](Diagnostic &Next) {
      const SourceFile *File = M.Run.Sources.fileOf(D.Start);
      if (File && !File->contains(Next.Range.Loc))
        Next.note(D.Start, "in this document");
    };
    Place(Error);
    llvm::for_each(Error.Later, Place);
    throw;
  }
}

void Pipeline::advance(Machine &Worker, size_t Index) {
  Progress &P = States[Index];
  for (P.How = Ending::Done;
       P.How == Ending::Done && P.Taken != Steps.size();) {
    Attempt Result = attempt(Worker, Restraint::NoEffects,
                             [&] { apply(Worker, P.Taken, Index); });
    P.How = Result.How;
    if (P.How == Ending::HandedOff) {
      P.NeedsEnvironment = Result.Why == Handoff::Unfinished;
      // The main thread starts afresh, even if this was its own worker.
      Documents[Index].Home = nullptr;
      return;
    }
    if (P.How == Ending::Failed)
      ++Failures;
    if (!Result.isSilent())
      P.Reports.emplace_back(P.Taken, std::move(Result));
    ++P.Taken;
  }
}

void Pipeline::shareOut(size_t First) {
  Threads.forEach(Main, States.size() - First, true, [&](Machine &M, size_t I) {
    const Progress &P = States[First + I];
    // A document that holds results of effects stays with the machine that has
    // them.
    const Scope *Home = Documents[First + I].Home;
    if (Home && Home->EarlyResults)
      return;
    if (&M != &Main && Failures < Checkpoint::MostFailures &&
        (P.How == Ending::Done ||
         (P.How == Ending::HandedOff && P.NeedsEnvironment)))
      advance(M, First + I);
  });
}

/// Brings every document through \p Step, in order.
void Pipeline::complete(unsigned Step) {
  Checkpoint Errors(Main);
  SmallVector<size_t> Undone;
  for (size_t I = 0; I != States.size(); ++I) {
    Progress &P = States[I];
    if (P.Taken > Step) {
      for (auto &Report : P.Reports)
        if (Report.first == Step &&
            !Errors.run([&] { Report.second.replay(Main); }))
          Undone.push_back(I);
      continue;
    }
    ++P.Taken;
    if (!Errors.run([&] { apply(Main, Step, I); }))
      Undone.push_back(I);
    else if (P.NeedsEnvironment && Retries-- > 0)
      shareOut(I + 1);
  }
  Errors.passOrGoOn();
  for (size_t I : Undone)
    Documents[I].Value = Node::absent();
  goOnAfter(Main, [&] { Steps[Step]->finish(Main); });
}

void Pipeline::run() {
  for (DocumentStep *Step : Steps) {
    Step->start(Documents.size());
    Step->see(Main, Documents);
  }
  constexpr size_t ManyDocuments = 64;
  if (Threads.canSpread(Main) &&
      (Documents.size() >= ManyDocuments || Threads.hasLargeInput()))
    shareOut(0);
  for (unsigned Step = 0; Step != Steps.size(); ++Step)
    complete(Step);
}

void tony::runSteps(Machine &M, Workers &Threads, const StepList &Steps,
                    std::vector<Document> &Documents) {
  SmallVector<DocumentStep *, 4> Stretch;
  auto RunStretch = [&] {
    if (!Stretch.empty())
      Pipeline(M, Threads, Stretch, Documents).run();
    Stretch.clear();
    llvm::erase_if(Documents,
                   [](const Document &D) { return D.Value.isAbsent(); });
  };
  for (const std::shared_ptr<Step> &Next : Steps) {
    if (auto *ForEach = dynamic_cast<DocumentStep *>(Next.get())) {
      Stretch.push_back(ForEach);
      continue;
    }
    RunStretch();
    dynamic_cast<SetStep &>(*Next).apply(M, Documents);
  }
  RunStretch();
}
