//===- RewriteTags.cpp - The patch operators that compute -----------------===//

#include "EditBuilder.h"
#include "tony/Diff/JSONPatch.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Merge.h"
#include "tony/VM/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

//===--- Keys -------------------------------------------------------------===//

static std::string quoteKey(Node Key) {
  return Key.has(Node::Data) ? "a key"
                             : ("the key '" + Key.getString() + "'").str();
}

/// ([{from, to}…]): an object from each old name to the new one.
static Node prepareRenames(Machine &M, ArrayRef<Node> Args) {
  if (!Args[0].isArray())
    fail("'!rename' takes a list, not " + describe(Args[0]));
  ObjectBuilder Renames;
  for (Node Pair : Args[0].elements()) {
    Node From = Pair.lookup("from"), To = Pair.lookup("to");
    if (!From.isString() || !To.isString() || Pair.size() != 2)
      fail(Pair.loc(),
           "each element of '!rename' has two strings, 'from' and 'to'");
    if (!Renames.insert(From.bare(), To.bare()))
      fail(From.loc(), quoteKey(From) + " is renamed twice");
  }
  return Renames.finish(M.Memory);
}

static Node renameKeys(Machine &M, ArrayRef<Node> Args) {
  Node Object = readSubject(M, Args[0]), Renames = Args[1];
  if (!Object.isObject())
    fail("only an object has keys to rename, and the node is " +
         describe(Object));
  SmallVector<Entry, 12> Entries(Object.entries().begin(),
                                 Object.entries().end());
  for (Entry E : Renames.entries()) {
    size_t Position = Object.find(E.name());
    if (Position == Node::NotFound)
      fail(E.Key.loc(), "the object lacks " + quoteKey(E.Key));
    Entries[Position].Key = E.Value;
  }
  ObjectBuilder Taken;
  for (Entry E : Renames.entries())
    if (StringRef New = E.Value.getString();
        !Taken.insert(E.Value, E.Key) || (Object.find(New) != Node::NotFound &&
                                          Renames.find(New) == Node::NotFound))
      fail("after renaming, the object would have " + quoteKey(E.Value) +
           " twice");
  return inheritAttachments(M.Memory, Object,
                            M.Drafting
                                ? M.Drafting->replaceEntries(Object, Entries)
                                : makeObject(M.Memory, Entries));
}

static Operand lowerRename(PatchSite &S) {
  return S.op("rename",
              S.B.data(S.fixed(), EvalTags::Keep, "rename.check", S.Range));
}

static Operand lowerField(PatchSite &S) {
  Entry Rename{Node::string(S.Args[0], S.Range.Loc),
               Node::string(S.Args[1], S.Range.Loc)};
  return S.patchUnlessNull(
      S.op("rename", S.B.constant(makeObject(S.B.M.Memory, Rename))));
}

//===--- Values and text --------------------------------------------------===//

/// Merges each mapping that has come to stand under a `<<` of \p Object.
static Node mergeEmbedded(Arena &A, Node Object) {
  auto Merges = [](Entry E) {
    return E.isMerge() && !E.Key.has(Node::Waiting) && E.Value.isObject();
  };
  if (!Object.isObject() || llvm::none_of(Object.entries(), Merges))
    return Object;
  ObjectBuilder Merged;
  for (Entry E : Object.entries()) {
    if (Merges(E))
      spliceEntries(Merged, Object, E.Value, E.Key.loc());
    else
      Merged.insert(E.Key, E.Value);
  }
  return inheritAttachments(A, Object, Merged.finish(A));
}

static Node substitute(Machine &M, Node In, StringRef Word, Node Value) {
  if (In.isContainer())
    return mergeEmbedded(
        M.Memory,
        mapChildrenKeepingStyle(M.Memory, In, [&](Node Child, size_t) {
          return substitute(M, Child, Word, Value);
        }));
  if (!In.isString() || In.getString() != Word)
    return In;
  if (In.hasCode()) {
    requireNoInertTag(M, Value);
    Value = Value.set(M.Memory, Node::Attachment::Code, Node::integer(0));
  }
  return retag(M.Memory, Value, joinLabels(In.tag(), Value.tag()),
               In.tagRange().Loc);
}

/// (node, [word, value]).
static Node embed(Machine &M, ArrayRef<Node> Args) {
  return substitute(M, Args[1].elements()[1], Args[1].elements()[0].getString(),
                    readSubject(M, Args[0]));
}

static Operand lowerEmbed(PatchSite &S) {
  Operand Value = S.B.data(S.Arg, EvalTags::Land);
  return S.op("embed", emitList(S.B, S.Range.Loc, {S.text(S.Args[0]), Value}));
}

/// Text cannot wait, so all that waits in the node is evaluated first.
static Node quote(Machine &M, ArrayRef<Node> Args) {
  Node N = M.evaluateAtPlace(readSubject(M, Args[0]));
  if (N.isString())
    return N;
  return writeDocumentToString(M, N, Format::Tony)
      .withLoc(N.loc())
      .with(Node::Data);
}

static Operand lowerQuote(PatchSite &S) {
  S.ignoreOperand();
  return S.op("quote", S.Subject);
}

static Node readText(Machine &M, StringRef Text, const Twine &Subject) {
  Node Document = readDocument(M, Text, Subject);
  if (Document.isAbsent())
    fail(Subject + " holds no document");
  return Document.with(Node::Data);
}

static Node unquote(Machine &M, ArrayRef<Node> Args) {
  return readText(M, textOperand(readSubject(M, Args[0]), "unquote"),
                  "the string under '!unquote'");
}

static Operand lowerUnquote(PatchSite &S) {
  S.ignoreOperand();
  return S.op("unquote", S.Subject);
}

static Node checkCommand(Machine &, ArrayRef<Node> Args) {
  if (textOperand(Args[0], "pipe").trim().empty())
    fail("the command of '!pipe' is empty");
  return Args[0];
}

static Node pipe(Machine &M, ArrayRef<Node> Args) {
  Node N = M.evaluateAtPlace(readSubject(M, Args[0]));
  StringRef Line = checkCommand(M, Args[1]).getString();
  SmallVector<StringRef> Words;
  llvm::SplitString(Line, Words);
  Command C{{Words.begin(), Words.end()}};
  C.Input = (N.isString() ? N : writeDocumentToString(M, N, Format::Tony))
                .getString();

  std::string Subject = Args[1].has(Node::Data)
                            ? "the command of '!pipe'"
                            : ("the command '" + Line + "'").str();
  StringRef Output = runCommand(M, std::move(C), Subject).str();
  if (!N.isString())
    return readText(M, Output, "the output of " + Subject);
  return requireUTF8(Output, "the output of " + Subject)
      .withLoc(N.loc())
      .with(Node::Data);
}

static Operand lowerPipe(PatchSite &S) {
  Operand Line = S.B.data(S.fixed(), EvalTags::Keep, "pipe.check", S.Range);
  return S.B.op(S.B.native(Vocabulary::Tag, "pipe"), S.Range, S.Subject, Line);
}

static Node orRejection(function_ref<Node()> Step) {
  try {
    return Step();
  } catch (const Failure &Error) {
    throw JSONPatchRejection(Error);
  }
}

static Node prepareJSONPatch(Machine &, ArrayRef<Node> Args) {
  return orRejection([&] {
    checkJSONPatch(Args[0]);
    return Args[0];
  });
}

/// Returns \p N with each string that waits on the way down \p Pointer
/// evaluated, and the node at its end too if the operation \p Reads that.
static Node settleAlong(Machine &M, Node N, ArrayRef<PathStep> Pointer,
                        bool Reads) {
  if (!N.has(Node::Waiting) || Pointer.empty())
    return Reads ? M.evaluateAtPlace(N) : N;
  N = M.settle(N);
  StringRef Token = Pointer[0].Name;
  size_t Position = N.isObject() ? N.find(Token) : Node::NotFound;
  if (int64_t Index = 0; N.isArray() && !Token.getAsInteger(10, Index))
    Position = Index < 0 ? N.size() + Index : Index;
  if (Position == Node::NotFound)
    return N;
  return mapChildrenKeepingStyle(M.Memory, N, [&](Node Child, size_t I) {
    if (I != Position)
      return Child;
    return M.under(keyAt(N, I), [&] {
      return settleAlong(M, Child, Pointer.drop_front(), Reads);
    });
  });
}

static Node runJSONPatch(Machine &M, ArrayRef<Node> Args) {
  Node Target = readSubject(M, Args[0]);
  for (Node Operation : Args[1].elements()) {
    if (!Target.has(Node::Waiting))
      break;
    auto PointerAt = [&](StringRef Key) {
      return Path::parse(Operation.lookup(Key).getString(),
                         PathSyntax::Pointer);
    };
    StringRef Op = Operation.lookup("op").getString();
    if (Op == "copy" || Op == "move")
      Target = settleAlong(M, Target, PointerAt("from").steps(), Op == "copy");
    Target = settleAlong(M, Target, PointerAt("path").steps(), Op == "test");
  }
  return orRejection([&] {
    return applyJSONPatch(M.Memory, Target, Args[1], M.Run.Max.Elements,
                          &M.Run.Sources, M.Drafting);
  });
}

static Operand lowerJSONPatch(PatchSite &S) {
  return S.op("json-patch",
              S.B.data(S.fixed(), EvalTags::Land, "json-patch.check", S.Range));
}

void tony::addRewriteTags(Registry &R) {
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  static constexpr NativeInfo Natives[] = {
      {"rename.check", 1, 1, prepareRenames},
      {"rename", 2, 2, renameKeys, Runs | NativeInfo::Moves},
      {"embed", 2, 2, embed, Runs},
      {"quote", 2, 2, quote, Runs},
      {"unquote", 2, 2, unquote, Runs},
      {"pipe.check", 1, 1, checkCommand},
      {"json-patch.check", 1, 1, prepareJSONPatch, NativeInfo::Lazy},
      {"json-patch", 2, 2, runJSONPatch, Runs | NativeInfo::Moves},
  };
  static constexpr NativeInfo Pipe[] = {{"pipe", 2, 2, pipe, Runs, ExecEffect}};
  static constexpr TagInfo Tags[] = {
      patchTag("rename", " [{from: a, to: b}…]",
               "rename keys, each in its place and all at once", lowerRename),
      patchTag("field", "(OLD,NEW) P", "rename one key, then apply P",
               lowerField, 2, 2),
      patchTag("embed", "(WORD) V",
               "V, with the node in place of each string that is WORD",
               lowerEmbed, 1, 1),
      patchTag("quote", " null", "the node as Tony text", lowerQuote),
      patchTag("unquote", " null",
               "the document that the node, a string, holds", lowerUnquote),
      patchTag("pipe", " COMMAND",
               "send the node through a program, with no shell", lowerPipe, 0,
               0, Pipe),
      patchTag("json-patch", " [OP…]", "apply an RFC 6902 patch",
               lowerJSONPatch),
  };
  R.add(Vocabulary::Internal, Natives);

  R.add(Tags);
}
