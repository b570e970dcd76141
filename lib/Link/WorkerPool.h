//===- WorkerPool.h - Threads for loops over documents --------------------===//
//
// The loops here last about a millisecond, and a queue of std::functions with a
// lock, as in llvm::ThreadPool, would cost more than many of their turns. So
// the threads share one counter. None is started until a loop is worth it.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LINK_WORKERPOOL_H
#define TONY_LIB_LINK_WORKERPOOL_H

#include "tony/IR/LLVM.h"

#include <memory>

namespace tony {

class WorkerPool {
public:
  /// \p Threads counts the caller's; zero is one for each core.
  explicit WorkerPool(unsigned Threads);
  ~WorkerPool();

  unsigned size() const { return Size; }

  /// Calls \p Body, which must not throw, for each index below \p Count. Its
  /// second argument numbers the thread; the caller's is 0.
  void forEach(size_t Count,
               function_ref<void(size_t Index, unsigned Thread)> Body);

private:
  struct Shared;

  unsigned Size;
  std::unique_ptr<Shared> State;
};

} // namespace tony

#endif // TONY_LIB_LINK_WORKERPOOL_H
