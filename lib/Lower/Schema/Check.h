//===- Check.h - One value on its way through a schema --------------------===//
//
// The code of a schema gives no answer. It tells the machine's current Check of
// each fault, and goes on. Once the check has no room for another fault,
// nothing more is visited. So one function serves both to list a value's faults
// and, with room for one that is not written down, to test an alternative.
//
// A value may wait for a function that must not be run. It is then *unknown*:
// it has no fault, and a test that met it has no outcome.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LOWER_SCHEMA_CHECK_H
#define TONY_LIB_LOWER_SCHEMA_CHECK_H

#include "Schema/KindSet.h"
#include "tony/Lower/Schema.h"

namespace tony::schema {

/// A compiled schema for one node. The two simplest need no code of their own.
struct Action {
  /// The node must be of one of \p Kinds, as the schema says at \p Loc.
  static Action ofKinds(KindSet Kinds, SourceLoc Loc) {
    return {Node::integer(Kinds, Loc)};
  }
  /// The node must fit the part at \p Index of the schema.
  static Action ofPart(Arena &A, size_t Index, SourceLoc Loc);

  bool isKinds() const { return Tree.isInt(); }
  KindSet kinds() const { return Tree.getInt(); }
  bool takesAll() const { return isKinds() && kinds() == AllKinds; }
  bool takesNone() const { return isKinds() && kinds() == NoKinds; }
  bool isPart() const { return Tree.isArray(); }
  size_t part() const { return Tree.elements()[0].getInt(); }

  /// Any other action is a Function, which is given the node.
  Node Tree = Node::integer(AllKinds);
};

/// How a value came out of an alternative.
struct Outcome {
  enum Result : uint8_t { Fits, Fails, Unknown } Is;
  /// Of a failure: the higher this is, the more of the value did fit.
  size_t Progress = 0;
};

class Check {
public:
  Check(Machine &M, CompiledSchema Schema, Node Document,
        const SchemaCheck &How);
  Check(const Check &) = delete;
  ~Check();

  /// The check that \p M is running.
  static Check &of(Machine &M);

  //===--- Walking --------------------------------------------------------===//

  /// Checks \p Subject, the node at the machine's place.
  void apply(Action What, Node Subject);
  /// Checks \p Child, which lies under \p Key of that node.
  void applyUnder(Node Key, Action What, Node Child);
  /// Finds out whether \p Subject fits, and reports nothing.
  Outcome test(Action What, Node Subject);

  /// Visits those children of \p Container that need checking.
  void forEachChild(Node Container,
                    function_ref<void(Node Key, Node Child)> Visit);
  /// Whether \p Value, which was found under a key, counts as being there.
  bool isPresent(Node Value) const {
    return !Value.isAbsent() && !(How.NullIsAbsent && Value.isNull());
  }

  //===--- Looking at the node at the place -------------------------------===//
  //
  // Each of these gives Absent if there is nothing more to check.

  /// Returns its shape, if that is of the kinds of \p Wanted.
  Node open(Node Subject, Action Wanted);
  /// Returns \p Shape, which open() gave, if all its keys are known.
  Node withAllKeys(Node Shape);
  /// Returns its value, with nothing left waiting.
  Node whole(Node Subject);

  //===--- Faults ---------------------------------------------------------===//

  /// Reports that the node at the place, which was written at \p At, breaks
  /// what the schema says at \p Rule. Returns the error if it is written down.
  Diagnostic *refuse(SchemaFault What, SourceLoc At, SourceLoc Rule,
                     function_ref<std::string()> Describe);
  /// Adds a note to the last error, with the first fault that \p What finds.
  void noteNearest(Action What, Node Subject);

  bool isOver() const { return Now.Room == 0; }
  Diagnostics takeFaults() { return std::move(Faults); }

  Machine &M;

private:
  void applyPart(Action What, Node Subject);
  Node look(Node Subject);
  Node lookWithoutRunning(Cell &C);
  Cell *cellAtPlace();
  SourceLoc locOfPlace() const;

  CompiledSchema Schema;
  NodeRange<Node> Parts;
  Node Document;
  const SchemaCheck &How;
  Check *Outer;
  Diagnostics Faults;

  /// The state of the whole check, or of the alternative that is being tested.
  struct Trial {
    /// How many more faults it takes.
    size_t Room;
    bool IsQuiet = false;
    bool MetUnknown = false;
    size_t Progress = 0;
  } Now;

  /// The parts that are running, outermost first.
  struct Entered {
    size_t Part, Depth;
    Node Subject;
  };
  SmallVector<Entered, 16> Running;
};

/// Fails because parts refer to one another too deeply, on one node.
[[noreturn]] void failTooManyReferences(const Machine &M, SourceLoc Loc);

/// Fails because the parts called \p Names lead back to the first of them.
[[noreturn]] void failLoop(ArrayRef<StringRef> Names, SourceLoc Loc);

/// Returns \p Value in a form in which equalValues() is JSON's equality: it has
/// no tags, and a whole float is an integer.
Node asJSONValue(Arena &A, Node Value);

} // namespace tony::schema

#endif // TONY_LIB_LOWER_SCHEMA_CHECK_H
