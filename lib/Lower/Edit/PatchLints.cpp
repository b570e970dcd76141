//===- PatchLints.cpp - Likely mistakes in a patch ------------------------===//

#include "EditBuilder.h"
#include "tony/IR/Lint.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

/// Visits the nodes of \p Patch, but none under a tag that gives the text a
/// meaning of its own.
template <typename Fn>
static void forEachPlainPart(Machine &M, Node Patch, const Fn &Visit) {
  for (StringRef Rest = Patch.tag(); !Rest.empty();) {
    StringRef Name = M.Run.Natives.takeLabel(Rest).Name;
    if (Name == "raw" || Name == "strategic" ||
        M.Run.Natives.findTag(TagContext::Eval, Name))
      return;
  }
  checkStack();
  Visit(Patch);
  if (Patch.isArray())
    for (Node Element : Patch.elements())
      forEachPlainPart(M, Element, Visit);
  else if (Patch.isObject())
    for (Entry E : Patch.entries())
      forEachPlainPart(M, E.Value, Visit);
}

static void lintDirectives(Machine &M, Node N) {
  if (!N.isObject())
    return;
  for (Entry E : N.entries())
    if (StringRef Key = E.name();
        Key == "$patch" || startsWith(Key, "$setElementOrder"))
      lint(M.Warnings, Lint::ForeignSyntax, E.Key.loc(),
           "this directive of a strategic merge is only data in a plain "
           "patch; tag the patch '!strategic', or use '!delete'");
}

Node tony::lintForeignSyntax(Machine &M, Node Patch) {
  SmallVector<Node> Names;
  forEachPlainPart(M, Patch, [&](Node N) {
    if (!N.isString())
      return lintDirectives(M, N);
    StringRef Text = N.getString();
    for (size_t At = 0; (At = Text.find('{', At + 1)) != StringRef::npos;) {
      StringRef Rest = Text.substr(At + 1);
      if (Text[At - 1] == '{')
        Rest = Rest.ltrim("- ");
      if (Text[At - 1] == '{' ? !Rest.consume_front(".") : Text[At - 1] != '$')
        continue;
      StringRef Name =
          Rest.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
      if (!Name.empty() && Name.size() != Rest.size() &&
          StringRef("}. ").contains(Rest[Name.size()]))
        Names.push_back(Node::string(Name, N.loc()));
    }
  });
  return makeArray(M.Memory, Names);
}

/// (old, new).
static Node lintReplacement(Machine &M, ArrayRef<Node> Args) {
  if (Args[0].isObject() && !Args[1].isObject())
    lint(M.Warnings, Lint::ReplacesDocument, M.site(),
         Twine("this patch takes the place of the whole document; ") +
             (Args[1].isArray() ? "'!json-patch' applies a list of operations"
                                : "'!include FILE' merges a file") +
             ", and '!insert' replaces on purpose");
  return Node();
}

void tony::lintWholePatch(EditBuilder &B, Node Patch, Operand Old,
                          Operand New) {
  if (B.Unit.Mode == EditMode::Verb)
    lintForeignSyntax(B.M, Patch);
  if (Patch.hasTag() ? Patch.tag() == "tovalue.file" || Patch.tag() == "include"
                     : Patch.isString() || Patch.isArray())
    B.call("lint.replaces", Patch.tagRange(), {Old, New});
}

void PatchSite::ignoreOperand() {
  if (!Arg.N.isNull())
    lint(B.M.Warnings, Lint::IgnoredOperand, Arg.N.loc(),
         "'!" + Self.Name +
             "' ignores its operand, which should be null; '!within(yaml)' "
             "patches the document in a string");
}

void tony::addPatchLints(Registry &R) {
  R.add(Vocabulary::Internal,
        NativeInfo{"lint.replaces", 2, 2, lintReplacement,
                   NativeInfo::Lazy | NativeInfo::Impure});
}
