//===- Cell.h - Nodes at a place, evaluated on demand ---------------------===//
//
// Nodes hold no run-time state, because one `!exec` in a patch runs once in
// each document and a base's template sees each heir. State is in cells. A cell
// is a node at a place: it knows its parent, its key, and how far it has been
// worked out. Each environment, document and component has a root cell, and
// children are made only when they are visited.
//
// A cell is forced either to its *shape*, its kind and keys, which is all that
// a field step needs, or completely. Meeting a cell whose shape is still being
// worked out is a cycle.
//
// What a waiting node does is in its Code attachment:
//
//   a Function   its result replaces the node. The argument is the node without
//                its tag, and a container's children are evaluated first
//   an Int       the same, but not compiled yet; the bits are PendingCode
//   a String     a container under a plain `!eval`: only its tag changes, to
//                this, and its children stay lazy
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_CELL_H
#define TONY_VM_CELL_H

#include "tony/IR/Node.h"

#include <optional>

namespace tony {

class DocumentSet;
class FrontEnd;
class Machine;
struct Cell;

enum PendingCode : uint8_t {
  /// The function will have the trait GivesScalar.
  PendingScalar = 1 << 0,

  /// The string lies under a tag that makes it live.
  PendingLive = 1 << 1,
};

/// Is told of each cell of a scope once its shape has been worked out.
class ShapeWatcher {
public:
  virtual void shaped(Machine &M, Cell &C) = 0;

protected:
  /// One may live in an arena, so none is destroyed through this class.
  ~ShapeWatcher() = default;
};

/// What the cells under one root share.
struct Scope {
  /// Where names are found, and what `$` is.
  Cell *Environment = nullptr;
  Cell *Document = nullptr;
  /// The environment's finished values by slot; Absent where not known yet.
  MutableArrayRef<Node> Slots;
  /// The one machine that may change these cells. Others read finished ones.
  const Machine *Owner = nullptr;
  /// Whether messages show a path as `$.a.b` or as `a.b`.
  bool ShowsRoot = false;
  /// Where relative paths and commands start; "" is the working folder.
  StringRef Root;
  /// Null where Tony's own rules hold.
  FrontEnd *Front = nullptr;
  /// Set if Environment holds only bound names. The rest are found here.
  const Scope *Outer = nullptr;
  /// What docs() sees, or null where it may not be called.
  DocumentSet *Documents = nullptr;

  /// A patch may need a value of the document before its time. The results of
  /// such functions with effects are kept, so that they still run once.
  struct EarlyResult;
  EarlyResult *EarlyResults = nullptr;
  bool BeingEdited = false;

  ShapeWatcher *Watcher = nullptr;
};

struct Cell {
  enum Progress : uint8_t { New, Running, Shaped, Done };
  struct Memo;

  /// Null at a root.
  Cell *Parent;
  Scope *Home;
  /// A string or an index.
  Node Key;
  /// The node as it was written; its shape once Shaped; its value once Done.
  Node Value;
  /// A slot for each child of the shape, made on the first visit.
  Cell **Children = nullptr;
  /// The functions that have run here, when a merge holds several.
  Memo *Memos = nullptr;
  /// Some child was made before the shape was known.
  bool HasEarlyChildren = false;
  /// A function gave the value.
  bool Computed = false;
  /// It failed while a Checkpoint went on, so it is not tried again.
  bool HasFailed = false;
  Progress State = New;
  /// How many loaded documents this place lies within.
  uint16_t Loads = 0;

  /// The keys that lead here from the root.
  SmallVector<Node, 8> keys() const;
  /// The path as messages show it.
  std::string describe() const;

  /// A register's reference to this cell.
  Node reference(uint32_t Flags = 0) {
    return Node::reference(Kind::Cell, this, 0, Value.loc(),
                           Node::Waiting | Flags);
  }
  static Cell &of(Node Reference) {
    return *Reference.getAddress<Cell>(Kind::Cell);
  }
};

/// Makes a scope whose root holds \p Values and is its own environment and `$`.
/// The text of \p Root must outlive it.
Scope &makeEnvironment(Machine &M, Node Values, StringRef Root = "");

/// Fills the slots of the values in \p Environment that need no evaluation.
void bindSlots(Machine &M, Scope &Environment);

/// Makes a scope in which the keys of \p Names hide those of \p Outer. What
/// waits in them is evaluated when it is read, and sees only the names of \p
/// Outer.
Scope &bindNames(Machine &M, const Scope &Outer, Node Names);

/// Makes a scope that has the document of \p Home and the names of \p Names.
Scope &withNames(Machine &M, const Scope &Home, const Scope &Names);

/// Returns a mapping of all the names of \p Home, whose values may be cells.
Node allNames(Machine &M, const Scope &Home);

/// Returns \p After with each function that \p Before lacked bound to \p Names.
Node captureNames(Machine &M, Node Before, Node After, const Scope &Names);

/// Whether the environment of \p Home is known, with nothing run, to have \p
/// Name.
bool declares(const Scope &Home, StringRef Name);

/// Makes a scope for one document, whose names are those of \p Environment.
Scope &makeDocumentScope(Machine &M, const Scope &Environment);

/// Makes \p Document the `$` of \p Home, and returns its cell.
Cell &setDocument(Machine &M, Scope &Home, Node Document);

/// Makes a cell for \p Value under \p Key, without telling \p Parent of it.
Cell &makeCellUnder(Machine &M, Cell &Parent, Node Key, Node Value);

/// Makes a second cell at the place of \p At, for evaluating \p Value there.
Cell &makeCellBeside(Machine &M, const Cell &At, Node Value);

/// Returns the Code attachment of \p Waiting, compiled once if it is pending.
Node compiledCodeOf(Machine &M, const Scope &Home, Node Waiting);

/// Returns a node of the final kind and keys, whose children may still wait.
/// It is Absent if a layer removed the node.
Node shapeOf(Machine &M, Cell &C);

/// Returns the value, with nothing left waiting.
Node force(Machine &M, Cell &C);

/// Returns the child at \p Index of the shape.
Cell &childAt(Machine &M, Cell &C, size_t Index);

/// Returns the child under \p Key, or null. It runs no function at \p C that
/// cannot matter to that child.
Cell *childNamed(Machine &M, Cell &C, StringRef Key);

//===--- Lazy values in registers -----------------------------------------===//
//
// An expression holds an unfinished container as a reference to its cell, so
// that `db.host` evaluates one leaf. Such a value, and any container that holds
// one, has the Waiting flag. An instruction that needs more calls one of these.

Node forceSlowly(Machine &M, Node Value);

/// Returns \p Value with every cell in it forced.
inline Node force(Machine &M, Node Value) {
  return LLVM_UNLIKELY(Value.has(Node::Waiting)) ? forceSlowly(M, Value)
                                                 : Value;
}

/// Returns \p Value as a node of its real kind. The children may be cells.
Node shapeOf(Machine &M, Node Value);

/// Takes one step from \p Reference, a cell. Gives Absent if there is no such
/// key, and nothing if the cell holds no object. A DocumentNode gives a member,
/// the node under \p Key, or null.
std::optional<Node> fieldOfCell(Machine &M, Node Reference, StringRef Key);

/// The part of fieldOfCell() that is for a DocumentNode.
Node memberOfDocumentNode(Machine &M, Cell &C, StringRef Name);

} // namespace tony

#endif // TONY_VM_CELL_H
