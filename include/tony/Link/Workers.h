//===- Workers.h - Machines on other threads ------------------------------===//

#ifndef TONY_LINK_WORKERS_H
#define TONY_LINK_WORKERS_H

#include "tony/VM/Machine.h"

namespace tony {

class WorkerPool;

/// The threads of one run, each with a machine that is restrained from effects.
class Workers {
public:
  /// \p Threads counts that of \p Main; zero is one for each core.
  Workers(Machine &Main, unsigned Threads);
  ~Workers();

  unsigned size() const;

  /// Calls \p Body for each index below \p Count: on the workers' machines if
  /// that is \p Worthwhile, and else on \p Caller. It must not throw.
  void forEach(Machine &Caller, size_t Count, bool Worthwhile,
               function_ref<void(Machine &, size_t Index)> Body);
  /// Returns what \p Body gives for each index below \p Count on the workers. A
  /// result is kept only if it came with no effect and no message. The first
  /// that does not stops them all, and those that are Absent are left for \p
  /// Caller, so that messages keep their order.
  std::vector<Node> tryEach(Machine &Caller, size_t Count,
                            function_ref<Node(Machine &, size_t Index)> Body);
  /// Whether forEach() would use threads if asked by \p Caller.
  bool canSpread(const Machine &Caller) const;

  /// Says that about \p Bytes of source are about to be read.
  void expectInput(size_t Bytes);
  /// Whether enough has been read for threads to be worth their start.
  bool hasLargeInput() const { return ExpectedInput >= (256 << 10); }

private:
  struct Worker;

  Machine &Main;
  std::vector<std::unique_ptr<Worker>> Started;
  size_t ExpectedInput = 0;
  /// This comes last, so that its threads end before what they use is freed.
  std::unique_ptr<WorkerPool> Pool;
};

} // namespace tony

#endif // TONY_LINK_WORKERS_H
