//===- JSONPatch.cpp - RFC 6902 patches -----------------------------------===//
//
// Copying the path for each operation would make a long patch on a large array
// quadratic. So a container is opened into a draft when it is first changed,
// and the drafts become nodes again at the end.
//
//===----------------------------------------------------------------------===//

#include "tony/Diff/JSONPatch.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <deque>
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

struct Draft;

/// A node and, once it has been opened, its children as they are now.
struct Slot {
  Node Value;
  Draft *Opened = nullptr;
};

struct Draft {
  /// A removed entry of an object stays, as Absent, so that indices hold.
  std::deque<Slot> Children;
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
  Node finish() { return close(Root); }

private:
  Draft &open(Slot &Container);
  Node close(Slot &S);
  Slot &openParent(const Pointer &Path, StringRef Member);
  Node read(const Pointer &Path, StringRef Member);
  Slot take(const Pointer &Path, StringRef Member);
  void put(const Pointer &Path, Slot New, bool MustExist);
  void chargeCopy(Node N);

  Arena &A;
  Slot Root;
  std::deque<Draft> Drafts;
  uint64_t CopiesLeft;
};

} // namespace

[[noreturn]] static void failMissing(StringRef Member) {
  fail("'" + Member + "' names a node that does not exist");
}

/// The index of the entry \p Key of \p Object as it is now, or NotFound.
static size_t findKey(const Slot &Object, StringRef Key) {
  size_t Index = Object.Value.find(Key);
  const Draft *Now = Object.Opened;
  if (!Now)
    return Index;
  if (auto Added = Now->Added.find(Key); Added != Now->Added.end())
    Index = Added->second;
  if (Index == Node::NotFound || Now->Children[Index].Value.isAbsent())
    return Node::NotFound;
  return Index;
}

static size_t requireChild(const Slot &Parent, StringRef Token,
                           StringRef Member) {
  if (Parent.Value.isArray())
    return readIndex(Token, Parent.Opened ? Parent.Opened->Children.size()
                                          : Parent.Value.size());
  size_t Index =
      Parent.Value.isObject() ? findKey(Parent, Token) : Node::NotFound;
  if (Index == Node::NotFound)
    failMissing(Member);
  return Index;
}

Draft &Patcher::open(Slot &Container) {
  if (Container.Opened)
    return *Container.Opened;
  Draft &New = *(Container.Opened = &Drafts.emplace_back());
  for (size_t I = 0; I != Container.Value.size(); ++I) {
    New.Children.push_back({childAt(Container.Value, I)});
    if (Container.Value.isObject())
      New.Keys.push_back(keyAt(Container.Value, I));
  }
  return New;
}

/// Returns what \p S holds now. It stays open.
Node Patcher::close(Slot &S) {
  if (!S.Opened)
    return S.Value;
  checkStack();
  std::deque<Slot> &Children = S.Opened->Children;
  if (S.Value.isArray()) {
    Node *Block = A.allocate<Node>(Children.size());
    llvm::transform(Children, Block, [&](Slot &Child) { return close(Child); });
    return inheritAttachments(A, S.Value, adoptArray(Block, Children.size()));
  }
  SmallVector<Entry> Entries;
  for (size_t I = 0; I != Children.size(); ++I)
    if (!Children[I].Value.isAbsent())
      Entries.push_back({S.Opened->Keys[I], close(Children[I])});
  // Int keys cannot stand beside others.
  if (!llvm::all_of(Entries, [](Entry E) { return E.Key.has(Node::IntKey); }))
    for (Entry &E : Entries)
      E.Key = E.Key.without(Node::IntKey);
  return inheritAttachments(A, S.Value, makeObject(A, Entries));
}

Slot &Patcher::openParent(const Pointer &Path, StringRef Member) {
  Slot *At = &Root;
  for (StringRef Token : ArrayRef<std::string>(Path).drop_back()) {
    size_t Index = requireChild(*At, Token, Member);
    At = &open(*At).Children[Index];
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
    At =
        At.Opened ? At.Opened->Children[Index] : Slot{childAt(At.Value, Index)};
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
  std::deque<Slot> &Children = Parent.Opened->Children;
  size_t Index = requireChild(Parent, Path.back(), Member);
  Slot Taken = std::exchange(Children[Index], {Node::absent()});
  if (Parent.Value.isArray())
    Children.erase(Children.begin() + ptrdiff_t(Index));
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
  Draft &Now = *Parent.Opened;
  StringRef Token = Path.back();
  if (MustExist ||
      (Parent.Value.isObject() && findKey(Parent, Token) != Node::NotFound)) {
    Now.Children[requireChild(Parent, Token, "path")] = New;
  } else if (Parent.Value.isArray()) {
    size_t Index = readIndex(Token == "-" ? "-1" : Token, Now.Children.size(),
                             /*Inserts=*/true);
    Now.Children.insert(Now.Children.begin() + ptrdiff_t(Index), New);
  } else {
    bool IsInt =
        !Now.Keys.empty() && Now.Keys[0].has(Node::IntKey) && readNumber(Token);
    Now.Added[Token] = Now.Children.size();
    Now.Keys.push_back(
        makeString(A, Token).with(IsInt ? uint32_t(Node::IntKey) : 0));
    Now.Children.push_back(New);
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
                          uint64_t MaxCopied, const SourceManager *Sources) {
  Patcher P(A, Target, MaxCopied);
  forEachOperation(Operations, [&](const Operation &Op) {
    try {
      P.apply(Op);
    } catch (Failure &Error) {
      Error.Message =
          "in the step '" + nameOf(Op, Sources) + "', " + Error.Message;
      throw;
    }
  });
  return P.finish();
}
