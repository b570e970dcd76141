//===- EntryValues.cpp - The keys of an entry, evaluated ------------------===//

#include "EntryValues.h"
#include "Checks.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/Tag.h"
#include "tony/Lower/Eval.h"
#include "tony/Parse/Marker.h"
#include "tony/VM/Values.h"

using namespace tony;

/// No message shows a value that was computed, which may be a secret.
static WrittenPath asText(Node Written, Node Value, StringRef Key) {
  requireKind(Value, Kind::String, "'" + Key + "'", Written.loc());
  bool IsWritten = Written.isString() && !Written.has(Node::Data);
  return {Value.getString(), IsWritten ? Written.getString() : "…",
          Written.loc()};
}

std::optional<WrittenPath> EntryValues::text(Node Object, StringRef Key) const {
  Node Written = Object.lookup(Key);
  if (Written.isAbsent())
    return std::nullopt;
  return asText(Written, evaluate(Written), Key);
}

SmallVector<WrittenPath, 2> EntryValues::texts(Node Object,
                                               StringRef Key) const {
  Node Written = Object.lookup(Key), Value = evaluate(Written);
  if (Value.isAbsent() || Value.isNull())
    return {};
  if (!Value.isArray())
    return {asText(Written, Value, Key)};
  SmallVector<WrittenPath, 2> Texts;
  for (size_t I = 0; I != Value.size(); ++I)
    Texts.push_back(asText(Written.isArray() && !Written.hasCode()
                               ? Written.elements()[I]
                               : Written,
                           Value.elements()[I], Key));
  return Texts;
}

std::optional<bool> EntryValues::flag(Node Object, StringRef Key) const {
  Node Written = Object.lookup(Key);
  if (Written.isAbsent())
    return std::nullopt;
  return requireKind(evaluate(Written), Kind::Bool, "'" + Key + "'",
                     Written.loc())
      .getBool();
}

std::optional<Format> EntryValues::format(Node Object) const {
  std::optional<WrittenPath> Name = text(Object, "format");
  if (Name && !formatNamed(Name->Value))
    fail(Name->Range, "'format' must be tony, yaml or json");
  return Name ? formatNamed(Name->Value) : std::nullopt;
}

Node tony::expandFileName(Machine &M, Node Document, const Scope &Names) {
  if (!Document.hasTag())
    return Document;
  Label Old = findLabel(Document.tag(), "filename");
  if (!mayHoldMarkers(Old.Text))
    return Document;
  SourceRange Range = Document.tagRange();
  StringRef Written = Old.Text.drop_front(Old.Name.size() + 1).drop_back();
  Scope &Home = makeDocumentScope(M, Names);
  Cell &Root = setDocument(M, Home, Document);
  Node Code = lowerEval(M, Node::string(Written, Range.Loc, Node::Data),
                        {.Live = true, .Rescan = Range.Loc});
  if (Code.hasCode())
    Code = force(M, makeCellBeside(M, Root, Code));
  std::string Name;
  appendAsText(M, Code, Name);
  if (Name.empty() || Name.find_first_of("(),") != std::string::npos ||
      mayHoldMarkers(Name))
    fail(Range, "the name that '!filename' is given is empty, or holds a "
                "comma, a bracket or a marker");
  std::string Tag = dropLabel(Document.tag(), "filename");
  appendLabels(Tag, "filename(" + Name + ")");
  return retag(M.Memory, Document, Tag, Range.Loc);
}
