//===- Interpreter.h - The instruction loop -------------------------------===//

#ifndef TONY_LIB_VM_INTERPRETER_H
#define TONY_LIB_VM_INTERPRETER_H

#include "tony/VM/Machine.h"

namespace tony {

/// The parts of the loop that need the machine's private state.
class Interpreter {
public:
  static Node run(Machine &M, Node Function, ArrayRef<Node> Args);

private:
  class AtPlace;

  /// Runs from \p PC up to a `ret`.
  static Node execute(Machine &M, const uint32_t *PC, char *Frame);
  /// Returns whether the instructions after a `guard` ran undisturbed.
  static bool runGuarded(Machine &M, const uint32_t *PC, char *Frame);

  static Node callNative(Machine &M, const uint32_t *PC, const char *Frame);
  static Node callNativeSlowly(Machine &M, const uint32_t *PC,
                               const char *Frame);
  static Node invoke(Machine &M, const uint32_t *PC, const char *Frame);
  static Node runOperator(Machine &M, const uint32_t *PC, const char *Frame);
  static Node settle(Machine &M, const uint32_t *PC, const char *Frame);
  static Node runMarker(Machine &M, const uint32_t *PC, const char *Frame);
};

} // namespace tony

#endif // TONY_LIB_VM_INTERPRETER_H
