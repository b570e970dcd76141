//===- Workers.cpp - Machines on other threads ----------------------------===//

#include "tony/Link/Workers.h"
#include "WorkerPool.h"
#include "tony/VM/Attempt.h"

#include <atomic>

using namespace tony;

struct Workers::Worker {
  Worker(Runtime &Run, Arena *Borrowed) : M(Run, Borrowed ? *Borrowed : Own) {
    M.Restrained = Restraint::NoEffects;
  }

  Arena Own;
  Machine M;
};

Workers::Workers(Machine &Main, unsigned Threads)
    : Main(Main), Pool(std::make_unique<WorkerPool>(Threads)) {}

Workers::~Workers() = default;

unsigned Workers::size() const { return Pool->size(); }

bool Workers::canSpread(const Machine &Caller) const {
  return size() > 1 && &Caller == &Main;
}

void Workers::expectInput(size_t Bytes) {
  ExpectedInput += Bytes;
  Main.Memory.expect(Bytes);
}

void Workers::forEach(Machine &Caller, size_t Count, bool Worthwhile,
                      function_ref<void(Machine &, size_t)> Body) {
  if (!Worthwhile || Count < 2 || !canSpread(Caller)) {
    for (size_t I = 0; I != Count; ++I)
      Body(Caller, I);
    return;
  }
  // The calling thread works too, on a machine that is not the main one but has
  // its arena, whose pages are in memory already.
  while (Started.size() != size()) {
    Started.push_back(std::make_unique<Worker>(
        Main.Run, Started.empty() ? &Main.Memory : nullptr));
    Started.back()->M.Memory.expect(ExpectedInput / size());
  }
  Pool->forEach(Count, [&](size_t Index, unsigned Thread) {
    Body(Started[Thread]->M, Index);
  });
}

std::vector<Node> Workers::tryEach(Machine &Caller, size_t Count,
                                   function_ref<Node(Machine &, size_t)> Body) {
  std::vector<Node> Results(Count, Node::absent());
  std::atomic<bool> Stopped = false;
  forEach(Caller, Count, /*Worthwhile=*/true, [&](Machine &M, size_t I) {
    Node Result;
    auto Work = [&] { Result = Body(M, I); };
    if (!Stopped && attempt(M, Restraint::NoEffects, Work).isSilent())
      Results[I] = Result;
    else
      Stopped = true;
  });
  return Results;
}
