//===- Node.h - The one typed tree ----------------------------------------===//
//
// A Node is sixteen bytes and is passed by value. It is at once an element of a
// document, a constant of the bytecode and the content of a VM register:
//
//          63           32 31       18 17      5 4    0
//   Head  |   position    | size high |  flags  | kind |
//   Body  |        address (48 bits)        | size low |   or an int or a
//   double
//
// A string's address is that of its bytes, usually in the source text. An
// array's is that of its elements, and an object's that of its keys and values
// in turn. Whoever made a node owns those bytes, in an arena.
// Nodes never change and know nothing of their parents, so a patch copies the
// path that it alters and shares the rest.
//
// The few nodes that have a tag, a spelling, comments or code are *boxed*: the
// address is that of a short block which holds the bare value and those
// attachments. Every accessor looks through a box.
//
// In a .tbc file an address is stored relative to the node itself, and is made
// absolute as the node is loaded from its block. So the file is used where it
// is read, and new nodes may point into it.
//
// Accessors check the kind in every build and fail on a wrong one. The test is
// the one that finds a box, so it is free, and it means that no bytecode,
// however it was made, can take one kind for another.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_NODE_H
#define TONY_IR_NODE_H

#include "tony/IR/Arena.h"
#include "tony/IR/Source.h"

#include <bit>

namespace tony {

enum class Kind : uint8_t {
  // The kinds of a document.
  Null,
  Bool,
  Int,
  Float,
  BigNumber, ///< A decimal beyond the range of Int or Float, kept as text.
  String,
  Array,
  Object,

  // The kinds that a compiled program adds.
  Absent,   ///< No node: a missing key, or one that a patch or layer removes.
  Function, ///< Bytecode and its constants (VM/Bytecode.h).
  Merge,    ///< Layers whose merge waits for a function (VM/Merge.h).

  // The kinds that exist only while a program runs.
  Cell,        ///< A value that is not worked out yet (VM/Cell.h).
  ListBuilder, ///< The list that a loop is filling.
  Time,
  Duration,
  Month,
  Weekday,
  Zone,
  MutableMap, ///< A map that a template changes in place.
  History,    ///< The steps that set a value (VM/History.h).
};

struct Entry;
template <typename T> class NodeRange;

class Node {
public:
  enum Flag : uint32_t {
    Boxed = 1 << 5,
    Relative = 1 << 6,

    /// A tag or a merge entry is here or below. Containers inherit this and
    /// Waiting from their children, so plain data is skipped in one step.
    HasTags = 1 << 7,
    /// Something here or below has yet to be evaluated.
    Waiting = 1 << 8,
    /// Computed, so never scanned for markers or eval tags. Children inherit
    /// this from their container.
    Data = 1 << 9,

    /// The collection stood in brackets.
    Bracket = 1 << 10,
    /// The collection has verbatimText().
    Verbatim = 1 << 11,
    /// The scalar or key was plain and on one line in YAML input.
    Plain = 1 << 12,
    /// Two facts about a string that a reader notes to save a writer a scan.
    TextHint0 = 1 << 13,
    TextHint1 = 1 << 14,

    /// The key is an unquoted int. A sparse array has only such keys.
    IntKey = 1 << 15,
    /// The key is an unquoted `<<`. Lookups pass over it.
    MergeKey = 1 << 16,
    /// The cell came from a document function, and has members like `.Type`.
    DocumentNode = 1 << 17,
  };

  /// What a box holds after the bare value. Each is null where unused.
  enum class Attachment : uint8_t {
    /// Of a node that waits: its Function, or a bool until it is compiled.
    Code = 1,
    /// A string, without the `!`, at the position of the `!`.
    Tag,
    /// The text of a scalar, or the pieces of a folded string.
    Spelling,
    /// Comments, as the readers record them.
    Comments,
    /// What a front end notes about a waiting node, a cell that has the names
    /// bound for it, or the item that a deletion names.
    Capture,
    /// Under -explain, the steps that set this value.
    History,
  };

  static constexpr uint32_t KindMask = 31;
  static constexpr uint32_t InheritedUp = HasTags | Waiting;
  static constexpr size_t MaxSize = (size_t(1) << 30) - 1;
  /// An object with more entries than this has a hash index after them.
  static constexpr size_t MaxUnindexed = 32;
  static constexpr size_t NotFound = ~size_t(0);

  /// Null, with no position.
  constexpr Node() = default;

  //===--- Making nodes; containers are in NodeBuilder.h ------------------===//

  static Node null(SourceLoc Loc = {}) { return scalar(Kind::Null, 0, Loc); }
  static Node absent(SourceLoc Loc = {}) {
    return scalar(Kind::Absent, 0, Loc);
  }
  static Node boolean(bool Value, SourceLoc Loc = {}) {
    return scalar(Kind::Bool, Value, Loc);
  }
  static Node integer(int64_t Value, SourceLoc Loc = {}) {
    return scalar(Kind::Int, Value, Loc);
  }
  static Node real(double Value, SourceLoc Loc = {}) {
    return scalar(Kind::Float, std::bit_cast<int64_t>(Value), Loc);
  }
  /// A view of \p Text, which must outlive the node.
  static Node string(StringRef Text, SourceLoc Loc = {}, uint32_t Flags = 0) {
    return reference(Kind::String, Text.data(), Text.size(), Loc, Flags);
  }
  /// A node of any kind whose body is 64 bits.
  static Node scalar(Kind K, int64_t Bits, SourceLoc Loc = {}) {
    return {uint64_t(K) | uint64_t(Loc.Offset) << 32, uint64_t(Bits)};
  }
  /// A node of any kind whose body is an address and a size.
  static Node reference(Kind K, const void *Address, size_t Size,
                        SourceLoc Loc = {}, uint32_t Flags = 0) {
    if (LLVM_UNLIKELY(Size > MaxSize))
      failTooLarge();
    return {uint64_t(K) | Flags | (Size >> 16) << 18 |
                uint64_t(Loc.Offset) << 32,
            reinterpret_cast<uint64_t>(Address) << 16 | (Size & 0xffff)};
  }

  //===--- Kind, position and flags ---------------------------------------===//

  Kind kind() const { return Kind(Head & KindMask); }
  bool is(Kind K) const { return kind() == K; }
  /// Of kind \p K and not boxed: the test for a fast path.
  bool isBare(Kind K) const {
    return (Head & (KindMask | Boxed)) == uint8_t(K);
  }
  /// The same for an int, in one instruction. The other flags of the low byte
  /// are
  /// never set on a bare scalar that has been loaded.
  bool isBareInt() const { return uint8_t(Head) == uint8_t(Kind::Int); }
  bool isNull() const { return is(Kind::Null); }
  bool isBool() const { return is(Kind::Bool); }
  bool isInt() const { return is(Kind::Int); }
  bool isFloat() const { return is(Kind::Float); }
  bool isNumber() const { return isInt() || isFloat() || is(Kind::BigNumber); }
  bool isString() const { return is(Kind::String); }
  bool isArray() const { return is(Kind::Array); }
  bool isObject() const { return is(Kind::Object); }
  bool isContainer() const { return isArray() || isObject(); }
  bool isAbsent() const { return is(Kind::Absent); }

  /// Where the value starts: at its quote or `|`, and after any tag.
  SourceLoc loc() const { return {uint32_t(Head >> 32)}; }
  Node withLoc(SourceLoc Loc) const {
    return {uint32_t(Head) | uint64_t(Loc.Offset) << 32, Body};
  }

  /// Whether any of \p Flags is set.
  bool has(uint32_t Flags) const { return Head & Flags; }
  uint32_t flags(uint32_t Mask) const { return Head & Mask; }
  Node with(uint32_t Flags) const { return {Head | Flags, Body}; }
  Node without(uint32_t Flags) const { return {Head & ~uint64_t(Flags), Body}; }

  /// Whether the two are one node, which is how a walk sees that nothing
  /// changed. NodeUtils.h compares values.
  bool isSame(Node Other) const {
    return Head == Other.Head && Body == Other.Body;
  }

  //===--- Scalars --------------------------------------------------------===//

  int64_t getBits(Kind K) const { return int64_t(as(K).Body); }
  bool getBool() const { return getBits(Kind::Bool); }
  int64_t getInt() const { return getBits(Kind::Int); }
  double getFloat() const {
    return std::bit_cast<double>(getBits(Kind::Float));
  }
  LLVM_ATTRIBUTE_ALWAYS_INLINE StringRef getString() const {
    return as(Kind::String).rawText();
  }
  StringRef getBigNumber() const { return as(Kind::BigNumber).rawText(); }
  template <typename T> T *getAddress(Kind K) const {
    return static_cast<T *>(const_cast<void *>(as(K).rawAddress()));
  }

  //===--- Containers -----------------------------------------------------===//

  /// The elements of an array, the entries of an object (merge entries too),
  /// or the bytes of a string.
  size_t size() const { return (has(Boxed) ? bare() : *this).rawSize(); }
  bool empty() const { return size() == 0; }

  NodeRange<Node> elements() const;
  NodeRange<Entry> entries() const;
  /// The nodes in the block of a Function or a Merge.
  NodeRange<Node> block(Kind K) const;

  /// Returns the position of \p Key among an object's entries, or NotFound.
  size_t find(StringRef Key) const;
  /// Returns the value under \p Key, or Absent. So does any other kind of node.
  Node lookup(StringRef Key) const;

  /// Whether this is an object with int keys only, and at least one.
  bool isSparse() const;

  /// Of a Verbatim collection: a string with source text that a writer may
  /// copy. It stands just before the collection's block.
  Node verbatimText() const { return load(bare().rawNodes() - 1); }

  //===--- Attachments ----------------------------------------------------===//

  Node get(Attachment Which) const {
    if (!has(Boxed) || size_t(Which) >= rawSize())
      return {};
    return load(rawNodes() + size_t(Which));
  }
  /// Returns this node with one attachment replaced; null removes it.
  Node set(Arena &A, Attachment Which, Node Value) const;

  bool hasTag() const { return get(Attachment::Tag).isString(); }
  /// The tag without its `!`, or "".
  StringRef tag() const {
    return hasTag() ? get(Attachment::Tag).getString() : StringRef();
  }
  /// The position of the tag, or failing that of the value.
  SourceRange tagRange() const;
  /// Returns this node under \p Tag, which must outlive it; "" removes the tag.
  Node withTag(Arena &A, StringRef Tag, SourceLoc Loc = {}) const;

  /// Whether this node itself waits to be evaluated.
  bool hasCode() const { return !get(Attachment::Code).isNull(); }

  /// Returns the value with no attachments. Those of its children stay.
  Node bare() const {
    if (!has(Boxed))
      return *this;
    return load(rawNodes()).with(flags(Data)).withLoc(loc());
  }

  //===--- The encoding, for code that has checked the kind ---------------===//

  int64_t rawBits() const { return int64_t(Body); }
  size_t rawSize() const {
    return (uint32_t(Head) >> 18) << 16 | (Body & 0xffff);
  }
  const void *rawAddress() const {
    return reinterpret_cast<const void *>(Body >> 16);
  }
  const Node *rawNodes() const {
    return static_cast<const Node *>(rawAddress());
  }
  StringRef rawText() const {
    return {static_cast<const char *>(rawAddress()), rawSize()};
  }
  Node withRawAddress(uint64_t Address) const {
    return {Head, Address << 16 | (Body & 0xffff)};
  }

  /// Reads the node at \p Slot of some block.
  static Node load(const Node *Slot) {
    Node N = *Slot;
    if (N.has(Relative)) {
      N.Head &= ~uint64_t(Relative);
      N.Body += reinterpret_cast<uint64_t>(Slot) << 16;
    }
    return N;
  }

  /// The number of 32-bit slots in the index of an object of \p Size entries.
  static size_t indexSlots(size_t Size) {
    return Size > MaxUnindexed ? std::bit_ceil(Size * 2) : 0;
  }

  [[noreturn]] static void failOutOfRange();

private:
  constexpr Node(uint64_t Head, uint64_t Body) : Head(Head), Body(Body) {}

  Node as(Kind K) const {
    return LLVM_LIKELY(isBare(K)) ? *this : unbox(*this, K);
  }
  static Node unbox(Node N, Kind K);
  static size_t findIndexed(Node Object, StringRef Key);
  [[noreturn]] static void failTooLarge();

  uint64_t Head = 0;
  uint64_t Body = 0;
};

static_assert(sizeof(Node) == 16 && std::is_trivially_copyable_v<Node>);

struct Entry {
  /// A string. Int keys are kept as their decimal text.
  Node Key;
  Node Value;

  StringRef name() const { return Key.getString(); }
  bool isMerge() const { return Key.has(Node::MergeKey); }
};

/// The children of a container: Nodes or Entries, read by value.
template <typename T> class NodeRange {
  static T load(const Node *Slot, uint32_t Inherited) {
    return Node::load(Slot).with(Inherited);
  }
  static T load(const Entry *Slot, uint32_t Inherited) {
    return {Node::load(&Slot->Key), Node::load(&Slot->Value).with(Inherited)};
  }

public:
  class Iterator {
  public:
    using iterator_category = std::forward_iterator_tag; // NOLINT
    using value_type = T;                                // NOLINT
    using difference_type = ptrdiff_t;                   // NOLINT
    using pointer = void;                                // NOLINT
    using reference = T;                                 // NOLINT

    Iterator() = default;
    Iterator(const T *Slot, uint32_t Inherited)
        : Slot(Slot), Inherited(Inherited) {}

    T operator*() const { return load(Slot, Inherited); }
    Iterator &operator++() {
      ++Slot;
      return *this;
    }
    Iterator operator++(int) { return {Slot++, Inherited}; }
    bool operator==(const Iterator &Other) const { return Slot == Other.Slot; }

  private:
    const T *Slot = nullptr;
    uint32_t Inherited = 0;
  };

  explicit NodeRange(Node Bare)
      : First(static_cast<const T *>(Bare.rawAddress())), Size(Bare.rawSize()),
        Inherited(Bare.flags(Node::Data)) {}

  size_t size() const { return Size; }
  bool empty() const { return Size == 0; }
  Iterator begin() const { return {First, Inherited}; }
  Iterator end() const { return {First + Size, Inherited}; }

  T operator[](size_t Index) const {
    if (LLVM_UNLIKELY(Index >= Size))
      Node::failOutOfRange();
    return load(First + Index, Inherited);
  }

private:
  const T *First;
  size_t Size;
  uint32_t Inherited;
};

LLVM_ATTRIBUTE_ALWAYS_INLINE NodeRange<Node> Node::block(Kind K) const {
  return NodeRange<Node>(as(K));
}
inline NodeRange<Node> Node::elements() const { return block(Kind::Array); }
LLVM_ATTRIBUTE_ALWAYS_INLINE NodeRange<Entry> Node::entries() const {
  return NodeRange<Entry>(as(Kind::Object));
}

/// Names a kind for a message: "a string", "a mapping", "null".
StringRef describe(Kind K);
inline StringRef describe(Node N) { return describe(N.kind()); }

} // namespace tony

#endif // TONY_IR_NODE_H
