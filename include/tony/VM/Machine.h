//===- Machine.h - The one evaluator --------------------------------------===//
//
// Everything runs here as bytecode: eval tags, expressions, templates, patterns
// and patches, and the constant folder's questions too. A Runtime is what one
// run's threads share. A Machine is one thread's state: its arena, its budgets,
// and the cell or the place that the running function stands at.
//
// Commands must start in the order of a single-threaded run, and a shared cell
// has one owner. So a worker's machine is *restrained*: when it meets an
// effect or another's unfinished cell it throws Handoff, and the main thread
// does that document again. Attempt.h has the one way to catch that.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_MACHINE_H
#define TONY_VM_MACHINE_H

#include "tony/IR/Diagnostic.h"
#include "tony/IR/Limits.h"
#include "tony/VM/Cell.h"
#include "tony/VM/Registry.h"

#include <functional>
#include <memory>

namespace tony {

class Draft;
class Host;
class PassInstrumentation;
class SlotTable;

struct Runtime {
  const Registry &Natives;
  Host &World;
  SourceManager &Sources;
  SlotTable &Slots;
  Limits Max;

  EffectSet Denied = 0;
  /// A check leaves out all that needs one of these effects (Attempt.h).
  EffectSet LeftOut = 0;
  bool isCheck() const { return LeftOut; }
  /// The folders outside which a path has the `file` effect. If there are none,
  /// that is the working folder.
  std::vector<std::string> Projects;
  /// More folders whose files may be read, though not written.
  std::vector<std::string> AllowedFolders;
  bool UseYamlCpp = false;

  bool Optimize = true;
  /// Patches keep their trees, and values their histories, for -explain.
  bool Explains = false;
  PassInstrumentation *Instrumentation = nullptr;

  /// Is told of each file and folder that is read, by any thread.
  std::function<void(StringRef Path)> OnRead;

  /// The clock, which is read once in a run.
  std::once_flag ClockRead;
  int64_t Clock = 0;
};

/// What a machine must leave to somebody else.
enum class Restraint : uint8_t {
  None,
  /// It starts no command or request, and reads no file that one might write.
  NoEffects,
  /// Nor does it read a variable of the process, or use what a command gave
  /// before.
  NoSecrets,
  /// Nor does it run the function of any cell.
  NoCells,
};

/// Thrown by a machine that must not go on.
struct Handoff {
  enum Reason : uint8_t {
    /// It is restrained and met an effect, so trying again will not help.
    Effect,
    /// It needs a cell or a file that only another machine may work on.
    Unfinished,
    /// The run has failed or is a check, and this needs an effect or something
    /// that was left out.
    AfterError,
  };
  Reason Why;
};

/// How some work ended.
enum class Ending : uint8_t { Done, Failed, HandedOff };

class Machine {
public:
  Machine(Runtime &Run, Arena &Memory);
  Machine(const Machine &) = delete;
  ~Machine();

  Runtime &Run;
  Arena &Memory;
  Diagnostics Warnings;

  /// Set by attempt(), and for the whole life of a worker's machine.
  Restraint Restrained = Restraint::None;
  /// Set by a Checkpoint that has an error, and goes on only to find more.
  bool HasFailed = false;
  /// A command failed or was left out, so the files may not be as expected.
  bool MissedCommand = false;
  /// How often a check has gone on without some part of the work.
  size_t Gaps = 0;
  /// About how many instructions evaluate() has run, in all.
  uint64_t Work = 0;
  /// If set, is told of each waiting node whose code has stopped running.
  function_ref<void(Cell &At, Node Waiting, Ending How)> WatchCode;
  /// Code compiled here may give new names a slot.
  bool AddsSlots = false;

  /// The cells whose functions are running, outermost first.
  SmallVector<Cell *, 8> Running;

  //===--- Running --------------------------------------------------------===//

  /// Runs \p Function where the caller stands, on the caller's budgets.
  Node call(Node Function, ArrayRef<Node> Args);

  /// Runs an expression's or a tag's \p Function at \p At, with new budgets.
  Node evaluate(Node Function, Cell &At, ArrayRef<Node> Args = {});

  /// The same for a marker of a pattern or patch. Its result is data.
  Node evaluateMarker(Node Function, Cell &At);

  /// The cell that the running function stands at.
  Cell &here() const {
    if (LLVM_UNLIKELY(!Here))
      failNoPlace();
    return *Here;
  }

  /// Where the relative paths and the commands of the running function start.
  StringRef root() const { return Here ? Here->Home->Root : StringRef(); }

  /// The front end of the scope that the running function stands in, or null.
  FrontEnd *frontEnd() const { return Here ? Here->Home->Front : nullptr; }

  /// Call these before an effect, and before reading a file that a command may
  /// have written. They hand off unless this machine may do that now.
  void beforeEffect();
  void beforeReading() const;

  /// The source of the instruction that called the running native.
  SourceRange site() const;
  Diagnostic &warn(const Twine &Message);

  //===--- Matching and patching ------------------------------------------===//

  /// If set, patches make their containers in this. The machine releases it
  /// when code gives a container that the document may hold already.
  Draft *Drafting = nullptr;

  /// Runs a compiled pattern or patch on \p Document. \p Lifted holds the
  /// values that its `lifted` instructions read. A failure is given a note with
  /// the node's path and position. Its markers see \p Names, if that is given.
  Node edit(Node Function, Node Document, Node Lifted, Scope &Home,
            const Scope *Names = nullptr);

  /// As edit(), for a layer's operator, which patches \p Below at \p At.
  Node editAt(Node Function, Node Below, Cell &At);

  /// Runs a compiled pattern or patch on \p Child, which lies under \p Path.
  Node callAt(Node Function, Node Child, ArrayRef<Node> Path);

  /// Runs \p Body with the place moved down to \p Key.
  Node under(Node Key, function_ref<Node()> Body);

  /// The document as it stood before the running pattern or patch.
  Node editedDocument() const { return Edit.Document; }
  /// The keys from there to the running operator's node.
  ArrayRef<Node> place() const {
    return ArrayRef<Node>(Keys).drop_front(Edit.FirstKey);
  }

  /// Evaluates what waits in \p Value, as the node at place().
  Node evaluateAtPlace(Node Value);
  /// The same, if \p Value is a scalar that waits, and only as far as its kind
  /// and keys. A patch does this before it looks inside a node.
  Node settle(Node Value);

  //===--- Budgets --------------------------------------------------------===//

  struct Budget {
    int64_t Steps = INT64_MAX;
    int64_t Elements = INT64_MAX;
  } Left;

  void chargeSteps(uint64_t Count) {
    if (LLVM_UNLIKELY(Count > uint64_t(Left.Steps)))
      failOutOfSteps();
    Left.Steps -= Count;
  }
  /// Call before building \p Count elements or entries.
  void chargeElements(uint64_t Count) {
    if (LLVM_UNLIKELY(Count > uint64_t(Left.Elements)))
      failOutOfElements();
    Left.Elements -= Count;
  }
  /// Call before building a string of \p Bytes.
  void checkStringSize(uint64_t Bytes) const {
    if (LLVM_UNLIKELY(Bytes > Run.Max.StringBytes))
      failStringTooLong();
  }
  /// Copies \p Text into the arena, within the limit.
  Node makeString(StringRef Text) {
    checkStringSize(Text.size());
    return Node::string(Memory.save(Text));
  }

  [[noreturn]] void failOutOfSteps() const;

  /// This machine's one T, made on first use: a cache, say.
  template <typename T> T &local() {
    static const char Identity = 0;
    for (auto &[Key, Value] : Locals)
      if (Key == &Identity)
        return *static_cast<T *>(Value.get());
    return *static_cast<T *>(
        Locals.emplace_back(&Identity, std::make_shared<T>()).second.get());
  }

private:
  friend class Interpreter;

  /// What a running pattern or patch knows.
  struct EditState {
    Node Document;
    Node Lifted;
    Scope *Home = nullptr;
    /// The cell of Document, made when something first needs one.
    Cell *Root = nullptr;
    size_t FirstKey = 0;
    /// The node that the running operator was given.
    Node Subject;
    const Scope *Names = nullptr;
  };

  Node runEdit(Node Function, const EditState &State);
  Cell &cellAtPlace(Node Value);

  Node readName(StringRef Name, IfAbsent Mode, std::optional<size_t> Slot);

  void checkDepth() const;
  [[noreturn]] static void failNoPlace();
  [[noreturn]] void failOutOfElements() const;
  [[noreturn]] void failStringTooLong() const;

  Cell *Here = nullptr;
  const uint32_t *Site = nullptr;
  /// How deep evaluate() and `invoke` are nested.
  uint64_t Depth = 0;
  EditState Edit;
  SmallVector<Node, 16> Keys;
  SmallVector<std::pair<const void *, std::shared_ptr<void>>, 4> Locals;
};

} // namespace tony

#endif // TONY_VM_MACHINE_H
