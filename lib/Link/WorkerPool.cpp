//===- WorkerPool.cpp - Threads for loops over documents ------------------===//

#include "WorkerPool.h"

#include <atomic>
#include <csignal>
#include <pthread.h>
#include <sched.h>
#include <vector>

using namespace tony;

/// The cores that this thread may run on; none if they are too many to tell.
static cpu_set_t allowedCores() {
  cpu_set_t Cores = {};
  sched_getaffinity(0, sizeof(Cores), &Cores);
  return Cores;
}

struct WorkerPool::Shared {
  void runTurns(unsigned Thread);
  bool startThread();
  static void *serve(void *Argument);

  const cpu_set_t Cores = allowedCores();
  std::vector<pthread_t> Threads;
  std::atomic<unsigned> LastThread{0};

  /// Odd while a loop is open to helpers; it only grows.
  std::atomic<uint32_t> Round{0};
  std::atomic<bool> Stopping{false};
  /// The helpers that have joined the loop, or are about to look at it.
  std::atomic<uint32_t> Inside{0};

  function_ref<void(size_t, unsigned)> Body;
  size_t Count = 0;
  size_t Stride = 1;
  std::atomic<size_t> Next{0};
};

/// Waits for \p Word to differ from \p Old. Waking a sleeping core takes longer
/// than the gap between two loops, so it spins a little first.
static void awaitChange(const std::atomic<uint32_t> &Word, uint32_t Old) {
  for (int Spins = 0; Spins != 2000 && Word == Old; ++Spins)
    sched_yield();
  Word.wait(Old);
}

void WorkerPool::Shared::runTurns(unsigned Thread) {
  for (size_t First; (First = Next.fetch_add(Stride)) < Count;)
    for (size_t I = First; I != std::min(First + Stride, Count); ++I)
      Body(I, Thread);
}

void *WorkerPool::Shared::serve(void *Argument) {
  Shared &S = *static_cast<Shared *>(Argument);
  unsigned Thread = ++S.LastThread;
  sched_setaffinity(0, sizeof(S.Cores), &S.Cores);
  // An interruption must reach the thread that may be blocked in a write.
  sigset_t Signals;
  sigemptyset(&Signals);
  for (int Signal : {SIGINT, SIGTERM, SIGHUP})
    sigaddset(&Signals, Signal);
  pthread_sigmask(SIG_BLOCK, &Signals, nullptr);
  for (uint32_t Seen = 0;;) {
    awaitChange(S.Round, Seen);
    if (S.Stopping)
      return nullptr;
    ++S.Inside;
    Seen = S.Round;
    if (Seen % 2 && !S.Stopping)
      S.runTurns(Thread);
    if (--S.Inside == 0)
      S.Inside.notify_one();
    if (S.Stopping)
      return nullptr;
  }
}

/// Linux may queue a new thread behind its creator for longer than a whole run
/// takes. So it starts on another core, and is then free to move.
bool WorkerPool::Shared::startThread() {
  cpu_set_t Others = Cores;
  CPU_CLR(sched_getcpu(), &Others);
  pthread_attr_t Elsewhere;
  pthread_attr_init(&Elsewhere);
  pthread_attr_setaffinity_np(&Elsewhere, sizeof(Others), &Others);
  pthread_t Thread;
  bool Started = (CPU_COUNT(&Others) != 0 &&
                  pthread_create(&Thread, &Elsewhere, serve, this) == 0) ||
                 pthread_create(&Thread, nullptr, serve, this) == 0;
  pthread_attr_destroy(&Elsewhere);
  if (Started)
    Threads.push_back(Thread);
  return Started;
}

static unsigned countCores() {
  cpu_set_t Cores = allowedCores();
  return std::max(CPU_COUNT(&Cores), 1);
}

WorkerPool::WorkerPool(unsigned Threads)
    : Size(std::min(Threads ? Threads : countCores(), 256U)) {}

WorkerPool::~WorkerPool() {
  if (!State)
    return;
  State->Stopping = true;
  State->Round += 2;
  State->Round.notify_all();
  for (pthread_t Thread : State->Threads)
    pthread_join(Thread, nullptr);
}

void WorkerPool::forEach(size_t Count,
                         function_ref<void(size_t, unsigned)> Body) {
  if (!State)
    State = std::make_unique<Shared>();
  Shared &S = *State;
  S.Body = Body;
  S.Count = Count;
  S.Stride = std::clamp<size_t>(Count / (size_t(Size) * 64), 1, 64);
  S.Next = 0;
  ++S.Round;
  S.Round.notify_all();
  // A thread that cannot start only leaves more for the others.
  while (S.Threads.size() + 1 < std::min<size_t>(Size, Count))
    if (!S.startThread())
      break;

  S.runTurns(0);
  ++S.Round;
  while (uint32_t Helpers = S.Inside)
    awaitChange(S.Inside, Helpers);
}
