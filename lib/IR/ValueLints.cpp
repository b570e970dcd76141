//===- ValueLints.cpp - The lints that look only at values ----------------===//

#include "tony/IR/ValueLints.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

bool tony::isPlainListOfMappings(Node N) {
  return N.isArray() && !N.empty() && !N.hasCode() &&
         llvm::all_of(N.elements(), [](Node Element) {
           return Element.isObject() && !Element.hasTag();
         });
}

/// Says what is suspect about \p Old having \p New, or Absent, in its place.
static StringRef findMismatch(Node Old, Node New, bool IsLayer) {
  Node Was = Old.lookup("name"), Is = New.lookup("name");
  if (New.isAbsent())
    return Was.isAbsent() ? "" : "cuts off an element that has a name";
  if (!Was.isAbsent() && !Is.isAbsent() && !Was.has(Node::Waiting) &&
      !Is.has(Node::Waiting) && !equalValues(Was, Is))
    return "pairs two elements with different names";
  auto IsKept = [&](Entry E) { return New.find(E.name()) == Node::NotFound; };
  if (IsLayer && Old.isObject() && llvm::any_of(Old.entries(), IsKept))
    return "keeps a key from the element beneath";
  return "";
}

void tony::lintPositional(Diagnostics &Warnings, Node Old, Node New,
                          bool IsLayer) {
  for (size_t I = 0; Old.isArray() && I != Old.size(); ++I) {
    Node Element = Old.elements()[I];
    StringRef Fault =
        findMismatch(Element, childUnder(New, Node::integer(I)), IsLayer);
    if (Fault.empty())
      continue;
    lint(Warnings, Lint::Positional, New.loc(),
         "this list merges by position, and so " + Fault +
             "; '!key(name)' pairs by name, and '!insert' replaces the list")
        .note(Element.loc(), "that element is here");
    return;
  }
}

/// Returns what YAML 1.1 reads \p N as, if it is a word such as `yes`, or "".
static StringRef booleanInOldYAML(Node N) {
  static constexpr StringLiteral True[] = {"y",   "Y",  "yes", "Yes",
                                           "YES", "on", "On",  "ON"},
                                 False[] = {"n",  "N",   "no",  "No",
                                            "NO", "off", "Off", "OFF"};
  if (!N.isString() || !mayBeYAMLBoolean(N) || N.hasTag())
    return "";
  return llvm::is_contained(True, N.getString())    ? "true"
         : llvm::is_contained(False, N.getString()) ? "false"
                                                    : "";
}

bool tony::isBooleanInOldYAML(Node N) { return !booleanInOldYAML(N).empty(); }

static void lintBoolean(Diagnostics &Warnings, Node N, StringRef Where) {
  if (StringRef Meaning = booleanInOldYAML(N); !Meaning.empty() && N.loc())
    lint(Warnings, Lint::YAMLBoolean, {N.loc(), N.size()},
         "Kubernetes reads this word as a boolean, but it is a string " +
             Where + "; write '" + Meaning + "', or put it in quotes");
}

void tony::lintComparison(Diagnostics &Warnings, Node A, Node B) {
  if (A.isBool() != B.isBool())
    lintBoolean(Warnings, A.isBool() ? B : A,
                "to the pattern that compares it with one");
}

static StringRef spellingOf(Node Number) {
  Node Text = Number.get(Node::Attachment::Spelling);
  return Number.isNumber() && Text.isString() ? Text.getString() : "";
}

/// \p Key is the nearest key above \p N. File modes are octal by design.
static void lintAsJSON(Diagnostics &Warnings, Node N, StringRef Key) {
  checkStack();
  for (size_t I = 0; N.isContainer() && I != N.size(); ++I)
    lintAsJSON(Warnings, childAt(N, I),
               N.isObject() ? keyAt(N, I).getString() : Key);
  lintBoolean(Warnings, N, "in JSON");
  StringRef Digits = spellingOf(N).ltrim("+-");
  if (Digits.size() > 1 && Digits[0] == '0' &&
      llvm::all_of(Digits, llvm::isDigit) && !endsWith(Key, "mode") &&
      !endsWith(Key, "Mode"))
    lint(Warnings, Lint::Respelled, N.loc(),
         "JSON has no leading zero, so this number is written with other "
         "digits; put it in quotes to keep it as text");
}

void tony::lintWrittenAsJSON(Diagnostics &Warnings, Node Tree) {
  lintAsJSON(Warnings, Tree, "");
}

void tony::lintRespelling(Diagnostics &Warnings, Node Number, StringRef Text) {
  if (StringRef Written = spellingOf(Number);
      !Written.empty() && Written != Text)
    lint(Warnings, Lint::Respelled, {Number.loc(), Written.size()},
         "this number is spliced into text, and does not come out as it is "
         "written; put it in quotes to keep it as text");
}
