//===- JSONPatch.cpp - RFC 6902 patches -----------------------------------===//
//
// Copying the path for each operation would make a long patch on a large array
// quadratic. So a container is opened when it is first changed, and
// becomes a node again at the end.
//
//===----------------------------------------------------------------------===//

#include "tony/Diff/JSONPatch.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include "tony/IR/Draft.h"
#include <deque>
#include <map>
#include <optional>

using namespace tony;

namespace {

using Pointer = SmallVector<std::string, 4>;

struct Operation {
  enum Verb : uint8_t { Add, Remove, Replace, Move, Copy, Test };

  Verb What = Add;
  Pointer Path, From;
  Node Value;
  /// The operation as it was written.
  Node Written;
};

struct Contents;

/// A node and, once it has been opened, its children as they are now.
struct Slot {
  Node Value;
  Contents *Opened = nullptr;
};

struct Contents {
  /// All the elements of an array.
  std::deque<Slot> Elements;
  /// The values of an object that have been touched, by index. A removed one
  /// stays, as Absent, so that indices hold.
  std::map<size_t, Slot> Values;
  /// The keys that are added after the object's own, and their indices.
  std::vector<Node> Keys;
  llvm::StringMap<size_t> Added;
};

} // namespace

static constexpr StringRef Verbs[] = {"add",  "remove", "replace",
                                      "move", "copy",   "test"};

static Node requireMember(Node Written, StringRef Name) {
  Node Member = Written.lookup(Name);
  if (Member.isAbsent())
    fail("this JSON Patch operation needs '" + Name + "'");
  return Member;
}

static StringRef requireText(Node Written, StringRef Name) {
  Node Member = requireMember(Written, Name);
  if (!Member.isString())
    fail("'" + Name + "' must be a string, not " + describe(Member));
  return Member.getString();
}

static Pointer readPointer(Node Written, StringRef Name) {
  StringRef Text = requireText(Written, Name);
  if (!Text.empty() && Text[0] != '/')
    fail("'" + Name + "' must be empty or start with '/'");
  Pointer Tokens;
  Path Keys = Path::take(Text, PathSyntax::Pointer);
  if (!Text.empty())
    fail("in '" + Name + "', a '~' must be followed by 0 or 1");
  for (const PathStep &Step : Keys.steps())
    Tokens.push_back(Step.Name);
  return Tokens;
}

static Operation readOperation(Node Written) {
  if (!Written.isObject())
    fail("a JSON Patch operation is an object, not " + describe(Written));
  StringRef Verb = requireText(Written, "op");
  const StringRef *Known = llvm::find(Verbs, Verb);
  if (Known == std::end(Verbs))
    fail("'op' must be add, remove, replace, move, copy or test" +
         didYouMean(Verb, Verbs));

  Operation Op{Operation::Verb(Known - Verbs), readPointer(Written, "path")};
  Op.Written = Written;
  if (Op.What == Operation::Move || Op.What == Operation::Copy)
    Op.From = readPointer(Written, "from");
  else if (Op.What != Operation::Remove)
    Op.Value = requireMember(Written, "value");
  if (Op.What == Operation::Move && Op.From.size() < Op.Path.size() &&
      std::equal(Op.From.begin(), Op.From.end(), Op.Path.begin()))
    fail("cannot move a node into its own child");
  return Op;
}

/// Gives each error that \p Visit raises the position of the operation.
static void forEachOperation(Node Operations,
                             function_ref<void(const Operation &)> Visit) {
  if (!Operations.isArray())
    fail(Operations.tagRange(),
         "'!json-patch' needs an array of operations, not " +
             describe(Operations));
  for (Node Written : Operations.elements())
    locating(Written.loc(), [&] { Visit(readOperation(Written)); });
}

/// Reads digits with no leading zero.
static std::optional<uint32_t> readNumber(StringRef Token) {
  uint32_t Number = 0;
  if (Token.getAsInteger(10, Number) || (Token[0] == '0' && Token.size() > 1))
    return std::nullopt;
  return Number;
}

/// Returns the place that \p Token names in an array of \p Size elements. One
/// that \p Inserts may also name the end.
static size_t readIndex(StringRef Token, size_t Size, bool Inserts = false) {
  size_t Places = Size + Inserts;
  bool FromEnd = Token.consume_front("-");
  std::optional<uint32_t> Number = readNumber(Token);
  if (!Number && !(FromEnd && Token.empty()))
    fail("an array's index must be an integer with no leading zero");
  size_t Index = !Number ? Places : FromEnd ? Places - *Number : *Number;
  if (Index >= Places)
    fail("an index is out of range; the list has " + Twine(Size) +
         (Size == 1 ? " element" : " elements"));
  return Index;
}

static bool equalNumbers(int64_t Int, double Float) {
  return double(Int) == Float && Float < 0x1p63 && int64_t(Float) == Int;
}

static bool equalAsJSON(Node A, Node B) {
  if (A.isInt() && B.isFloat())
    return equalNumbers(A.getInt(), B.getFloat());
  if (A.isFloat() && B.isInt())
    return equalNumbers(B.getInt(), A.getFloat());
  if (!A.isContainer() || A.kind() != B.kind())
    return equalValues(A, B);
  checkStack();
  if (A.isArray())
    return std::equal(A.elements().begin(), A.elements().end(),
                      B.elements().begin(), B.elements().end(), equalAsJSON);
  return keyNames(A).size() == keyNames(B).size() &&
         llvm::all_of(A.entries(), [&](Entry E) {
           return E.isMerge() || equalAsJSON(E.Value, B.lookup(E.name()));
         });
}

namespace {

class Patcher {
public:
  Patcher(Arena &A, Node Target, uint64_t MaxCopied)
      : A(A), Root{Target}, CopiesLeft(MaxCopied) {}

  void apply(const Operation &Op);
  Node finish(Draft *Into) { return close(Root, Into); }

private:
  void open(Slot &Container);
  Node closeObject(Slot &S, Draft *Into);
  Node close(Slot &S, Draft *Into = nullptr);
  Slot &openParent(const Pointer &Path, StringRef Member);
  Node read(const Pointer &Path, StringRef Member);
  Slot take(const Pointer &Path, StringRef Member);
  void put(const Pointer &Path, Slot New, bool MustExist);
  void chargeCopy(Node N);

  Arena &A;
  Slot Root;
  std::deque<Contents> AllOpened;
  uint64_t CopiesLeft;
};

} // namespace

[[noreturn]] static void failMissing(StringRef Member) {
  fail("'" + Member + "' names a node that does not exist");
}

/// The index of the entry \p Key of \p Object as it is now, or NotFound.
static size_t findKey(const Slot &Object, StringRef Key) {
  size_t Index = Object.Value.find(Key);
  const Contents *Now = Object.Opened;
  if (!Now)
    return Index;
  if (auto Added = Now->Added.find(Key); Added != Now->Added.end())
    Index = Added->second;
  auto Touched = Now->Values.find(Index);
  return Touched != Now->Values.end() && Touched->second.Value.isAbsent()
             ? Node::NotFound
             : Index;
}

static Slot &childOfOpened(const Slot &Parent, size_t Index) {
  if (Parent.Value.isArray())
    return Parent.Opened->Elements[Index];
  auto [Child, IsNew] = Parent.Opened->Values.try_emplace(Index);
  if (IsNew)
    Child->second.Value = childAt(Parent.Value, Index);
  return Child->second;
}

static size_t requireChild(const Slot &Parent, StringRef Token,
                           StringRef Member) {
  if (Parent.Value.isArray())
    return readIndex(Token, Parent.Opened ? Parent.Opened->Elements.size()
                                          : Parent.Value.size());
  size_t Index =
      Parent.Value.isObject() ? findKey(Parent, Token) : Node::NotFound;
  if (Index == Node::NotFound)
    failMissing(Member);
  return Index;
}

void Patcher::open(Slot &Container) {
  if (Container.Opened)
    return;
  Container.Opened = &AllOpened.emplace_back();
  if (Container.Value.isArray())
    for (Node Element : Container.Value.elements())
      Container.Opened->Elements.push_back({Element});
}

Node Patcher::closeObject(Slot &S, Draft *Into) {
  NodeRange<Entry> Old = S.Value.entries();
  Contents &Now = *S.Opened;
  // A draft cannot move a key to the end, or change the kind of the keys.
  bool IsSimple =
      Into && (Old.empty() || !Old[0].Key.has(Node::IntKey)) &&
      llvm::all_of(Now.Keys,
                   [&](Node Key) {
                     return S.Value.find(Key.getString()) == Node::NotFound;
                   }) &&
      Now.Added.size() == Now.Keys.size();
  SmallVector<Entry> Entries;
  if (!IsSimple)
    Entries.append(Old.begin(), Old.end());
  for (auto &[I, Child] : Now.Values) {
    Entry New{I < Old.size() ? Old[I].Key : Now.Keys[I - Old.size()],
              close(Child, Into)};
    (IsSimple || I >= Old.size() ? Entries.emplace_back() : Entries[I]) = New;
  }
  if (IsSimple)
    return Into->setFields(S.Value, Entries);
  llvm::erase_if(Entries, [](Entry E) { return E.Value.isAbsent(); });
  // Int keys cannot stand beside others.
  if (!llvm::all_of(Entries, [](Entry E) { return E.Key.has(Node::IntKey); }))
    for (Entry &E : Entries)
      E.Key = E.Key.without(Node::IntKey);
  return makeObject(A, Entries);
}

/// Returns what \p S holds now. It stays open.
Node Patcher::close(Slot &S, Draft *Into) {
  if (!S.Opened)
    return S.Value;
  checkStack();
  if (S.Value.isObject())
    return inheritAttachments(A, S.Value, closeObject(S, Into));
  SmallVector<Node> Elements;
  for (Slot &Child : S.Opened->Elements)
    Elements.push_back(close(Child, Into));
  return inheritAttachments(A, S.Value,
                            Into ? Into->replaceElements(S.Value, Elements)
                                 : makeArray(A, Elements));
}

Slot &Patcher::openParent(const Pointer &Path, StringRef Member) {
  Slot *At = &Root;
  for (StringRef Token : ArrayRef<std::string>(Path).drop_back()) {
    size_t Index = requireChild(*At, Token, Member);
    open(*At);
    At = &childOfOpened(*At, Index);
  }
  if (!At->Value.isContainer())
    fail("'" + Member + "' needs an object or an array as its parent, not " +
         describe(At->Value));
  open(*At);
  return *At;
}

Node Patcher::read(const Pointer &Path, StringRef Member) {
  Slot At = Root;
  for (StringRef Token : Path) {
    size_t Index = requireChild(At, Token, Member);
    At = At.Opened ? childOfOpened(At, Index) : Slot{childAt(At.Value, Index)};
  }
  if (At.Value.isAbsent())
    failMissing(Member);
  return close(At);
}

Slot Patcher::take(const Pointer &Path, StringRef Member) {
  if (Root.Value.isAbsent())
    failMissing(Member);
  if (Path.empty())
    return std::exchange(Root, {Node::absent()});
  Slot &Parent = openParent(Path, Member);
  std::deque<Slot> &Elements = Parent.Opened->Elements;
  size_t Index = requireChild(Parent, Path.back(), Member);
  Slot Taken = std::exchange(childOfOpened(Parent, Index), {Node::absent()});
  if (Parent.Value.isArray())
    Elements.erase(Elements.begin() + ptrdiff_t(Index));
  return Taken;
}

void Patcher::put(const Pointer &Path, Slot New, bool MustExist) {
  if (Path.empty()) {
    if (MustExist)
      take(Path, "path");
    Root = New;
    return;
  }
  Slot &Parent = openParent(Path, "path");
  Contents &Now = *Parent.Opened;
  StringRef Token = Path.back();
  if (MustExist ||
      (Parent.Value.isObject() && findKey(Parent, Token) != Node::NotFound)) {
    childOfOpened(Parent, requireChild(Parent, Token, "path")) = New;
  } else if (Parent.Value.isArray()) {
    size_t Index = readIndex(Token == "-" ? "-1" : Token, Now.Elements.size(),
                             /*Inserts=*/true);
    Now.Elements.insert(Now.Elements.begin() + ptrdiff_t(Index), New);
  } else {
    size_t Index = Parent.Value.size() + Now.Keys.size();
    bool IsInt = !Parent.Value.empty() &&
                 keyAt(Parent.Value, 0).has(Node::IntKey) && readNumber(Token);
    Now.Added[Token] = Index;
    Now.Keys.push_back(
        makeString(A, Token).with(IsInt ? uint32_t(Node::IntKey) : 0));
    Now.Values[Index] = New;
  }
}

/// Copies are shared, so a few of the whole document would make one too large
/// to write.
void Patcher::chargeCopy(Node N) {
  if (CopiesLeft-- == 0)
    fail("this JSON Patch copies too many nodes; -max-elements raises the "
         "limit");
  checkStack();
  for (size_t I = 0; N.isContainer() && I != N.size(); ++I)
    chargeCopy(childAt(N, I));
}

void Patcher::apply(const Operation &Op) {
  switch (Op.What) {
  case Operation::Add:
  case Operation::Replace:
    put(Op.Path, {Op.Value}, Op.What == Operation::Replace);
    break;
  case Operation::Remove:
    take(Op.Path, "path");
    break;
  case Operation::Move:
    if (Op.From == Op.Path)
      read(Op.From, "from");
    else
      put(Op.Path, take(Op.From, "from"), false);
    break;
  case Operation::Copy: {
    Node Copied = read(Op.From, "from");
    chargeCopy(Copied);
    put(Op.Path, {Copied}, false);
    break;
  }
  case Operation::Test:
    if (!equalAsJSON(read(Op.Path, "path"), Op.Value))
      fail("the test failed: the node at 'path' is not equal to 'value'");
    break;
  }
}

void tony::checkJSONPatch(Node Operations) {
  forEachOperation(Operations, [](const Operation &) {});
}

/// Whether \p String stands in a source as it is, and so was not computed.
static bool isWritten(Node String, const SourceManager &Sources) {
  const SourceFile *File = Sources.fileOf(String.loc());
  return File && !File->Secret &&
         startsWith(File->Text.substr(String.loc().Offset - File->Start.Offset)
                        .ltrim("\"'"),
                    String.getString());
}

/// Names \p Op by its verb and its path, unless that was computed.
static std::string nameOf(const Operation &Op, const SourceManager *Sources) {
  Node Path = Op.Written.lookup("path");
  std::string Name = Verbs[Op.What].str();
  if (Sources && !Path.empty() && isWritten(Path, *Sources))
    Name += " " + Path.getString().str();
  return Name;
}

Node tony::applyJSONPatch(Arena &A, Node Target, Node Operations,
                          uint64_t MaxCopied, const SourceManager *Sources,
                          Draft *Into) {
  Patcher P(A, Target, MaxCopied);
  forEachOperation(Operations, [&](const Operation &Op) {
    if (Into && Op.What == Operation::Copy)
      std::exchange(Into, nullptr)->release();
    try {
      P.apply(Op);
    } catch (Failure &Error) {
      Error.Message =
          "in the step '" + nameOf(Op, Sources) + "', " + Error.Message;
      throw;
    }
  });
  return P.finish(Into);
}
