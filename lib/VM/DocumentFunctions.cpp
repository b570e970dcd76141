//===- DocumentFunctions.cpp - whereami(), getpath() and their nodes ------===//
//
// These see the evaluated document by walking its cells, and force only what
// they step through. A node that they give is a reference to a cell with the
// DocumentNode flag, which stands for its value wherever no member is asked of
// it.
//
//===----------------------------------------------------------------------===//

#include "tony/IR/Lint.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/CellPath.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Values.h"

#include <map>

using namespace tony;

static Node nodeFor(Cell &C) { return C.reference(Node::DocumentNode); }

static bool isComputed(const Cell &C) {
  Node Code = C.Value.get(Node::Attachment::Code);
  return C.Computed || !(Code.isNull() || Code.isString());
}

static void walk(Machine &M, Cell &C, ArrayRef<PathStep> Steps,
                 SmallVectorImpl<Node> &Found);

namespace {
/// The keys of a keyed list, as far as `(key)` steps have had to read them.
struct KeysRead {
  size_t Count = 0;
  std::multimap<std::string, std::pair<Node, Cell *>> ByBucket;
};
struct KeysOfLists : std::map<const Cell *, KeysRead> {};

/// The lists of nodes that have been made, by the cell that they start at and
/// by what was asked of it. Every element of a long list may ask the same
/// again.
struct NodeLists : std::map<std::pair<const Cell *, std::string>, Node> {};
} // namespace

/// Returns what \p Make gave when \p Question was first asked of \p C.
static Node listOnce(Machine &M, Cell &C, StringRef Question,
                     function_ref<Node()> Make) {
  // A short list is quicker to make again than to keep.
  constexpr size_t Long = 16;
  NodeLists &Known = M.local<NodeLists>();
  if (auto Found = Known.find({&C, Question.str()}); Found != Known.end()) {
    M.chargeElements(Found->second.size());
    return Found->second;
  }
  Node List = Make();
  if (List.size() >= Long)
    Known[{&C, Question.str()}] = List;
  return List;
}

/// Texts that may name one key, such as 1.5 and 1.50, share a bucket.
static std::string bucketOf(StringRef Text) {
  double Number = 0;
  if (Text.getAsDouble(Number))
    return Text.str();
  return std::to_string(std::bit_cast<uint64_t>(std::abs(Number)));
}

static bool namesKey(Machine &M, const PathStep &Step, Node Key) {
  bool Named = false;
  forEachChild(Step, makeArray(M.Memory, Key).withTag(M.Memory, "key"),
               [&](size_t) { Named = true; });
  return Named;
}

/// Returns the element that the `(key)` step \p Step names in the list at \p C,
/// or null. Each key is read once, and none after the one that is wanted.
static Cell *elementWithKey(Machine &M, Cell &C, const PathStep &Step) {
  Node List = shapeOf(M, C);
  std::optional<Path> KeyPath = stepKeyOf(List);
  if (!List.isArray() || !KeyPath)
    return nullptr;
  KeysRead &Read = M.local<KeysOfLists>()[&C];
  for (auto &[Bucket, Known] :
       llvm::make_range(Read.ByBucket.equal_range(bucketOf(Step.Name))))
    if (namesKey(M, Step, Known.first))
      return Known.second;

  while (Read.Count < List.size()) {
    Cell &Element = childAt(M, C, Read.Count);
    SmallVector<Node, 1> Found = findCells(M, Element, *KeyPath);
    Node Key = Found.empty() ? Node::absent() : force(M, Found[0]);
    ++Read.Count;
    if (Key.isAbsent() || Key.isContainer())
      continue;
    std::string Text;
    appendAsText(M, Key, Text);
    Read.ByBucket.insert({bucketOf(Text), {Key, &Element}});
    if (namesKey(M, Step, Key))
      return &Element;
  }
  return nullptr;
}

static void walk(Machine &M, Cell &C, ArrayRef<PathStep> Steps,
                 SmallVectorImpl<Node> &Found) {
  checkStack();
  M.chargeSteps(1);
  if (Steps.empty()) {
    M.chargeElements(1);
    Found.push_back(nodeFor(C));
    return;
  }
  const PathStep &Step = Steps.front();
  if (Step.Kind == PathStep::Field) {
    if (Cell *Child = childNamed(M, C, Step.Name))
      walk(M, *Child, Steps.drop_front(), Found);
    return;
  }
  if (Step.Kind == PathStep::Keyed) {
    if (Cell *Element = elementWithKey(M, C, Step))
      walk(M, *Element, Steps.drop_front(), Found);
    return;
  }
  if (Step.Kind != PathStep::Descendants) {
    forEachChild(Step, shapeOf(M, C), [&](size_t I) {
      walk(M, childAt(M, C, I), Steps.drop_front(), Found);
    });
    return;
  }

  // `..` does not look inside a computed node, which may be the caller's own.
  if (!isComputed(C) || Steps.size() == 1)
    walk(M, C, Steps.drop_front(), Found);
  if (isComputed(C))
    return;
  Node Shape = shapeOf(M, C);
  for (size_t I = 0; Shape.isContainer() && I != Shape.size(); ++I)
    if (!keyAt(Shape, I).has(Node::MergeKey))
      walk(M, childAt(M, C, I), Steps, Found);
}

SmallVector<Node, 1> tony::findCells(Machine &M, Cell &Start, const Path &P) {
  SmallVector<Node, 1> Found;
  walk(M, Start, P.steps(), Found);
  return Found;
}

static Cell &documentRoot(Machine &M) {
  Cell *Root = M.here().Home->Document;
  if (!Root)
    fail("there is no document here for whereami(), getpath() or listpath()");
  return *Root;
}

static StringRef textArgument(Node Argument, StringRef Function) {
  if (!Argument.isString())
    fail(Function + "() takes a string, not " + describe(Argument));
  return Argument.getString();
}

static Node whereami(Machine &M, ArrayRef<Node>) {
  documentRoot(M);
  return M.makeString(formatRootedPath(M.here().keys()));
}

static Node nodeAt(Machine &M, Cell &Start, Node Text, StringRef Function) {
  Path P = Path::parse(textArgument(Text, Function));
  if (P.hasWildcard())
    fail(Function +
         "() names one node, so it takes no wildcard; use listpath()");
  SmallVector<Node, 1> Found = findCells(M, Start, P);
  return Found.empty() ? Node::null() : Found[0];
}

static Node getpath(Machine &M, ArrayRef<Node> Args) {
  return nodeAt(M, documentRoot(M), Args[0], "getpath");
}

/// (what getpath() gave, its path or ""). A node that it finds is a cell, even
/// if that holds null.
static Node lintNullText(Machine &M, ArrayRef<Node> Args) {
  if (!Args[0].isNull())
    return Node();
  std::string Hint;
  Path P = Path::parse(Args[1].getString());
  Node At = documentRoot(M).Value;
  for (const PathStep &Step : P.steps()) {
    Node Child = Node::absent();
    forEachChild(Step, At, [&](size_t I) { Child = childAt(At, I); });
    if (Child.isAbsent() && Hint.empty())
      Hint = didYouMean(Step.Name, keyNames(At));
    At = Child;
  }
  lint(M.Warnings, Lint::NullText, M.site(),
       "this path names nothing, so the text gets 'null'; '?\?' gives a "
       "default" +
           Hint);
  return Node();
}

static Node listpath(Machine &M, ArrayRef<Node> Args) {
  StringRef Text = textArgument(Args[0], "listpath");
  Path P = Path::parse(Text);
  Cell &Root = documentRoot(M);
  return listOnce(M, Root, "listpath " + Text.str(),
                  [&] { return makeArray(M.Memory, findCells(M, Root, P)); });
}

static Node getVariable(Machine &M, ArrayRef<Node> Args) {
  StringRef Name = textArgument(Args[0], "getenv").trim();
  return M.makeString(readVariable(M, Name, "getenv()").value_or(""));
}

static Cell &receiverOf(Machine &M, Node Receiver, StringRef Method) {
  if (!Receiver.is(Kind::Cell) || !Receiver.has(Node::DocumentNode))
    fail(Method + "() is a method of document nodes, not of " +
         describe(shapeOf(M, Receiver)));
  return Cell::of(Receiver);
}

static Node pathOfNode(Machine &M, ArrayRef<Node> Args) {
  return M.makeString(formatRootedPath(receiverOf(M, Args[0], "Path").keys()));
}

static Node shortPathOfNode(Machine &M, ArrayRef<Node> Args) {
  return M.makeString(formatPath(receiverOf(M, Args[0], "KPath").keys()));
}

static Node nodeBelow(Machine &M, ArrayRef<Node> Args) {
  return nodeAt(M, receiverOf(M, Args[0], "GetPath"), force(M, Args[1]),
                "GetPath");
}

static Node rootOfNode(Machine &M, ArrayRef<Node> Args) {
  Cell *At = &receiverOf(M, Args[0], "Root");
  while (At->Parent)
    At = At->Parent;
  return nodeFor(*At);
}

/// Nodes never change, so a node serves as its own copy.
static Node cloneNode(Machine &M, ArrayRef<Node> Args) {
  return nodeFor(receiverOf(M, Args[0], "Clone"));
}

static StringRef typeName(Node N) {
  if (N.isNumber())
    return "Number";
  if (N.isContainer())
    return N.isArray() ? "Array" : "Object";
  return N.isString() ? "String" : N.isBool() ? "Bool" : "Null";
}

/// The nodes of the keys, or of the children, of \p C.
static Node childNodes(Machine &M, Cell &C, bool Keys) {
  Node Shape = shapeOf(M, C);
  SmallVector<Node> Nodes;
  if (Keys ? Shape.isObject() : Shape.isContainer()) {
    M.chargeElements(Shape.size());
    for (size_t I = 0; I != Shape.size(); ++I) {
      Node Key = keyAt(Shape, I);
      if (!Key.has(Node::MergeKey))
        Nodes.push_back(
            nodeFor(Keys ? makeCellUnder(M, C, Key, Key) : childAt(M, C, I)));
    }
  }
  return makeArray(M.Memory, Nodes);
}

static Node positionInParent(Machine &M, Cell &C) {
  if (!C.Parent || C.Key.isInt())
    return C.Parent ? C.Key : Node::integer(0);
  return Node::integer(shapeOf(M, *C.Parent).find(C.Key.getString()));
}

Node tony::memberOfDocumentNode(Machine &M, Cell &C, StringRef Name) {
  auto ScalarOr = [&](Kind K, Node Otherwise) {
    Node Shape = shapeOf(M, C);
    return Shape.is(K) ? Shape.bare() : Otherwise;
  };
  if (Name == "Parent")
    return C.Parent ? nodeFor(*C.Parent) : Node::null();
  if (Name == "ParentField")
    return Node::string(C.Key.isString() ? C.Key.getString() : "");
  if (Name == "ParentIndex")
    return positionInParent(M, C);
  if (Name == "Type")
    return Node::string(typeName(shapeOf(M, C)));
  if (Name == "String")
    return ScalarOr(Kind::String, Node::string(""));
  if (Name == "Int64" || Name == "Float64")
    return ScalarOr(Name == "Int64" ? Kind::Int : Kind::Float, Node::null());
  if (Name == "Bool")
    return ScalarOr(Kind::Bool, Node::boolean(false));
  if (Name == "Values" || Name == "Fields")
    return listOnce(M, C, Name,
                    [&] { return childNodes(M, C, Name == "Fields"); });
  if (Name == "Tag") {
    StringRef Tag = shapeOf(M, C).tag();
    return M.makeString(Tag.empty() ? "" : "!" + Tag.str());
  }
  Cell *Child = childNamed(M, C, Name);
  return Child ? nodeFor(*Child) : Node::null();
}

void tony::addDocumentFunctions(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"whereami", 0, 0, whereami, NativeInfo::Placed},
      {"getpath", 1, 1, getpath, NativeInfo::Placed},
      {"listpath", 1, 1, listpath, NativeInfo::Placed},
      {"getenv", 1, 1, getVariable, 0, OSEnvEffect},
  };
  R.add(Vocabulary::Expression, Functions);
  static constexpr NativeInfo Methods[] = {
      {"Path", 1, 1, pathOfNode, NativeInfo::Lazy},
      {"KPath", 1, 1, shortPathOfNode, NativeInfo::Lazy},
      {"GetPath", 2, 2, nodeBelow, NativeInfo::Lazy | NativeInfo::Placed},
      {"GetKPath", 2, 2, nodeBelow, NativeInfo::Lazy | NativeInfo::Placed},
      {"Root", 1, 1, rootOfNode, NativeInfo::Lazy | NativeInfo::Placed},
      {"Clone", 1, 1, cloneNode, NativeInfo::Lazy},
  };
  R.add(Vocabulary::Method, Methods);
  R.add(Vocabulary::Internal,
        NativeInfo{"lint.null-text", 2, 2, lintNullText,
                   NativeInfo::Lazy | NativeInfo::Placed});
}
