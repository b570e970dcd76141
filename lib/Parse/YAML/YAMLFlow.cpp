//===- YAMLFlow.cpp - YAML's tags, anchors and flow style -----------------===//

#include "YAML/YAMLReader.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

//===--- Properties -------------------------------------------------------===//

WrittenTag YAMLReader::readTag() {
  const char *Bang = P;
  WrittenTag Tag = readTagText();
  if (Tag.Text.empty())
    return Tag;
  // The handle is `!`, `!!` or `!name!`. A verbatim tag has none.
  size_t Name =
      Tag.Text.take_while([](char C) { return llvm::isAlnum(C) || C == '-'; })
          .size();
  StringRef Handle(Bang, Bang[Name + 1] == '!' ? Name + 2 : 1);
  auto Declared = Tag.Text[0] == '<' ? Handles.end() : Handles.find(Handle);
  if (Declared != Handles.end()) {
    StringRef Suffix = between(Handle.end(), P);
    Tag.Text = tagOfURI(Memory, (Declared->second + Suffix).str(), Tag.Loc);
    std::string Written = ("!" + Tag.Text).str();
    if (findTagEnd(Written.c_str()) != Written.c_str() + Written.size())
      fail(Tag.Loc, "this tag expands to one that cannot be written");
  } else if (Handle.size() > 2) {
    fail({Tag.Loc, Handle.size()}, "no '%TAG' directive declares this handle");
  }
  checkChain(Tag);
  return Tag;
}

StringRef YAMLReader::readAnchorName() {
  const char *Name = ++P;
  while (!isSeparator(*P) && !IsFlowIndicator(*P))
    ++P;
  if (P == Name)
    failAt(Name - 1, "expected the name of an anchor; put a string that "
                     "starts so in quotes");
  return between(Name, P);
}

void YAMLReader::addProperties(Properties &Into, Properties More,
                               const char *At) {
  addTag(Into.Tag, More.Tag);
  if (Into.Anchor && More.Anchor)
    failAt(At, "a value has one anchor");
  Into.Anchor |= More.Anchor;
}

void YAMLReader::readProperty(Properties &Into) {
  const char *Start = P;
  markIrregular(P);
  if (*P == '!')
    addProperties(Into, {.Tag = readTag()}, Start);
  else
    addProperties(Into, {.Anchor = Anchored.open(readAnchorName())}, Start);
}

Node YAMLReader::finish(Node Value, Properties With) {
  if (With.Tag)
    Value = applyTag(Memory, Value, With.Tag,
                     /*IsLeftOut=*/Value.isNull() && !Value.has(Node::Plain));
  if (With.Anchor)
    Anchored.close(With.Anchor, Value);
  return Value;
}

//===--- Flow style -------------------------------------------------------===//

/// Reads a node that is neither plain nor in block style: a quoted scalar, a
/// flow collection, an alias, or the nothing before a colon.
Node YAMLReader::readInlineNode(Column Bound, Properties With) {
  const char *Start = P;
  if (*P == '"' || *P == '\'')
    return readQuotedScalar(Bound);
  if (*P == '[' || *P == '{') {
    Node Collection = readFlowCollection(Bound);
    if (P != Start + 2 || !Collection.empty())
      markIrregular(Start);
    return Collection;
  }
  markIrregular(Start);
  if (*P == ':')
    return Node::null(loc(P));
  if (*P != '*')
    failExpected("a value", isSeparator(*P) || IsFlowIndicator(*P)
                                ? ""
                                : "; put a string that starts so in quotes");
  if (With)
    failAt(P, "an alias cannot have a tag or an anchor");
  StringRef Name = readAnchorName();
  return Anchored.resolve(Name, {loc(Start), Name.size() + 1});
}

void YAMLReader::skipSpaceIn(const Flow &In) {
  if (!atLineEnd())
    return;
  nextLine();
  if (Indent == DocumentEnd)
    failUnclosed(In.Opener);
  if (Indent + (*P == ']' || *P == '}') <= In.Bound)
    allowOutdented(In.Opener);
}

/// Reads a node, which may be empty, and the space after it.
Node YAMLReader::readFlowNode(const Flow &In) {
  Properties With;
  for (; atProperty(); skipSpaceIn(In))
    readProperty(With);
  Node Value = Node::null(loc(P));
  if (*P != ',' && *P != ']' && *P != '}') {
    Comments.demoteLineEnd();
    Value = startsPlain<true>(P) ? readFlowPlain(In)
                                 : readInlineNode(In.Bound, With);
    skipSpaceIn(In);
  }
  return With ? finish(Value, With) : Value;
}

/// Reads the colon and value after a key. Both may be left out.
Node YAMLReader::readFlowValue(const Flow &In) {
  if (*P != ':')
    return Node::null(loc(P));
  ++P;
  skipSpaceIn(In);
  return readFlowNode(In);
}

Node YAMLReader::readFlowKey(const Flow &In) {
  if (isIndicator(P, '?')) {
    ++P;
    skipSpaceIn(In);
  }
  SourceLoc Loc = loc(P);
  return makeKey(Memory, readFlowNode(In), Loc);
}

/// An element that has a `?` or a colon is a mapping of that one entry.
Node YAMLReader::readFlowElement(const Flow &In) {
  const char *Start = P, *Line = LineStart;
  if (isIndicator(P, '?')) {
    TreeBuilder::Open Pair = Tree.open(loc(Start));
    Tree.addKey(Pair, readFlowKey(In));
    Tree.add(readFlowValue(In));
    return Tree.closeObject(Pair).with(Node::Bracket);
  }
  Node First = readFlowNode(In);
  if (*P != ':')
    return First;
  if (Line != LineStart)
    failAt(P, "a key must be on one line with its colon, or come after '? '");
  TreeBuilder::Open Pair = Tree.open(loc(Start));
  Tree.addKey(Pair, makeKey(Memory, First, loc(Start)));
  Tree.add(readFlowValue(In));
  return Tree.closeObject(Pair).with(Node::Bracket);
}

Node YAMLReader::readFlowCollection(Column Bound) {
  Flow In{P++, Bound};
  bool IsMapping = *In.Opener == '{';
  char Closer = IsMapping ? '}' : ']';
  TreeBuilder::Open Items = Tree.open(loc(In.Opener));
  skipSpaceIn(In);
  Comments.demoteLineEnd();
  while (*P != Closer) {
    if (*P == ',' || *P == ']' || *P == '}')
      failExpected(IsMapping ? "a key or '}'" : "a value or ']'");
    Node Above = Comments.takeWaiting();
    ItemHead Head{Node::absent(), P, P};
    if (IsMapping) {
      Head.Key = readFlowKey(In);
      Tree.addKey(Items, Head.Key);
      Head.ValueFrom = *P == ':' ? P + 1 : nullptr;
    }
    Node Value = IsMapping ? readFlowValue(In) : readFlowElement(In);
    const char *ValueEnd = P;
    if (*P == ',') {
      ++P;
      skipSpaceIn(In);
    } else if (*P != Closer) {
      failExpected(IsMapping ? "',' or '}'" : "',' or ']'");
    }
    addItem(Items, Value, Above, Head, ValueEnd);
  }
  ++P;
  if (LooseOpener == In.Opener)
    LooseOpener = nullptr;
  return (IsMapping ? Tree.closeObject(Items) : Tree.closeArray(Items))
      .with(Node::Bracket);
}
