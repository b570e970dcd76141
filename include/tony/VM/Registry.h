//===- Registry.h - Tags and native functions -----------------------------===//
//
// All that the compiler knows of a tag is its one entry here. Lowering, -tags,
// -safe, "did you mean" and the manual read the entries, so there is no second
// list to forget. The functions of expressions and templates are entries too.
//
// Bytecode names a native by its position in the registry. A .tbc records the
// registry's fingerprint, and is compiled again if that differs.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_REGISTRY_H
#define TONY_VM_REGISTRY_H

#include "tony/IR/Diagnostic.h"
#include "tony/IR/Ops.h"
#include "tony/IR/Tag.h"

#include <vector>

namespace tony {

class Machine;
struct EvalSite;
struct MatchSite;
struct PatchSite;

/// What an operation may do beyond computing a value. These combine as bits.
enum Effect : uint8_t {
  ExecEffect = 1 << 0,
  NetEffect = 1 << 1,
  OSEnvEffect = 1 << 2,
  /// Reads or writes outside the project's root.
  FileEffect = 1 << 3,
};
using EffectSet = uint8_t;
inline constexpr Effect AllEffects[] = {ExecEffect, NetEffect, OSEnvEffect,
                                        FileEffect};

/// Returns the word that -allow takes for \p E.
StringRef nameOf(Effect E);

/// Returns the message that refuses \p E to \p Subject.
std::string describeRefusal(const Twine &Subject, Effect E);

/// A native reports a mistake with fail(); the VM adds the position.
using NativeFn = Node (*)(Machine &M, ArrayRef<Node> Args);

/// Whose name a native has. One function may be entered under several.
enum class Vocabulary : uint8_t { Internal, Expression, Method, Template, Tag };

struct NativeInfo {
  enum Trait : uint8_t {
    /// Takes its arguments as they are. Those of any other native are forced
    /// first, and cost steps by their size.
    Lazy = 1 << 0,
    /// Must not be run at compile time, though it may have no effect.
    Impure = 1 << 1,
    /// Depends on the place where it runs.
    Placed = 1 << 2,
    /// Reads the file that its first argument names.
    ReadsPath = 1 << 3,
    /// Compiles and runs code that it is given, which may read any name.
    RunsCode = 1 << 4,
    /// Reads the other documents of the build.
    ReadsSet = 1 << 5,
    /// Evaluates what waits in its operands, and so does whatever that does.
    RunsOperand = 1 << 6,
    /// A container of the document that it is given has at most one place in
    /// its result, and it keeps none. So it leaves a Draft sound.
    Moves = 1 << 7,
  };
  static constexpr uint16_t Many = 0xffff;

  StringRef Name;
  uint16_t MinArgs;
  uint16_t MaxArgs;
  NativeFn Run;
  uint8_t Traits = 0;
  EffectSet Effects = 0;
  Vocabulary Words = Vocabulary::Internal;

  bool isFoldable() const { return !Effects && !(Traits & ~(Lazy | Moves)); }
  /// The name as a user writes it: `!exec`, `getenv()`.
  std::string spelling() const;
};

/// Where a tag may stand. One name may have an entry for each.
enum class TagContext : uint8_t { Eval, Match, Patch, Layer, Output };

struct TagInfo {
  /// How an eval tag reads a string that it stands on.
  enum TextKind : uint8_t {
    Live,      ///< Markers are expanded, in every string below it too.
    Script,    ///< The same, except that `?.[` is no marker.
    OwnSyntax, ///< The text is the tag's to read; it is live only if it was so
               ///< already.
    Untouched  ///< Nothing in or below the node is scanned or run.
  };

  /// How much of a node a match operator looks at, before its operand does.
  enum Sight : uint8_t { SeesValue, SeesShape, SeesNothing };

  enum Trait : uint8_t {
    /// A patch operator that removes the node.
    Deletes = 1 << 0,
    /// A patch operator that puts a node in, without merging it.
    Inserts = 1 << 1,
    /// A patch operator that changes only the node's tag.
    EditsTag = 1 << 2,
    /// In a manifest, it does its work as the file is read, and is not
    /// deferred.
    ActsWhenRead = 1 << 3,
    /// In a manifest, it says how a list joins the one beneath it.
    JoinsLists = 1 << 4,
    /// A function of Atmos that tonyc lacks.
    Unsupported = 1 << 5,
    /// An eval tag that a pattern or patch expands along with its markers.
    ExpandsEarly = 1 << 6,
    /// An eval tag that gives a mapping of texts, each of which `!b64enc`
    /// encodes.
    GivesTexts = 1 << 7,
  };

  /// These return the entry with one field changed, for use in a table.
  constexpr TagInfo with(Trait More) const {
    TagInfo Tag = *this;
    Tag.Traits |= More;
    return Tag;
  }
  constexpr TagInfo with(Sight Limit) const {
    TagInfo Tag = *this;
    Tag.Sees = Limit;
    return Tag;
  }

  bool has(Trait Wanted) const { return Traits & Wanted; }
  /// All the effects that its natives may have.
  EffectSet effects() const;

  StringRef Name;
  TagContext Context = TagContext::Eval;
  /// What follows the name in a listing, such as `(PATH) P`.
  StringRef Usage;
  StringRef Help;
  uint8_t MinArgs = 0;
  uint8_t MaxArgs = 0;
  /// The natives that its lowering calls. They are entered along with the tag.
  ArrayRef<NativeInfo> Natives;
  uint8_t Traits = 0;
  Sight Sees = SeesValue;

  TextKind Text = Live;
  /// The result is never an array or an object, so it hides all below it.
  bool GivesScalar = false;

  /// An eval tag needs one of the first two. Run, which has no effect, is given
  /// the operand and then the label's arguments as strings.
  NativeFn Run = nullptr;
  Operand (*LowerEval)(EvalSite &) = nullptr;
  void (*LowerMatch)(MatchSite &) = nullptr;
  Operand (*LowerPatch)(PatchSite &) = nullptr;
};

class Registry {
public:
  static constexpr size_t NotFound = ~size_t(0);

  /// Enters \p Table under \p Words. The text of its names must stay alive.
  void add(Vocabulary Words, ArrayRef<NativeInfo> Table);
  /// Enters tags, each in place of any other with its name and context.
  void add(ArrayRef<TagInfo> Table);

  size_t findNative(Vocabulary Words, StringRef Name) const;
  ArrayRef<NativeInfo> natives() const { return Natives; }
  SmallVector<StringRef> nativeNames(Vocabulary Words) const;

  const TagInfo *findTag(TagContext Context, StringRef Name) const;
  ArrayRef<TagInfo> tags() const { return Tags; }
  bool isOperator(StringRef Name) const;

  /// As takeLabel, but an eval tag whose name holds dots is one label: the
  /// longest that fits.
  Label takeLabel(StringRef &Chain) const;

  /// Returns the first label of \p Chain that is a tag of \p Context, or null.
  const TagInfo *firstTag(TagContext Context, StringRef Chain) const;

  /// Warns if \p L, a label of no meaning, is one edit from a tag's name.
  void warnOfNearMiss(Diagnostics &Warnings, Label L, SourceRange Range) const;

  /// Compiles a node whose code is pending, and returns its Code attachment.
  Node (*CompileWaiting)(Machine &, Node Waiting) = nullptr;

  /// Changes when the names or the order of the natives do.
  uint64_t fingerprint() const;

private:
  /// Open addressing over names; a slot holds a position plus one.
  using NameIndex = std::vector<uint16_t>;

  std::vector<NativeInfo> Natives;
  std::vector<TagInfo> Tags;
  NameIndex NativeIndex;
  NameIndex TagIndex;
};

} // namespace tony

#endif // TONY_VM_REGISTRY_H
