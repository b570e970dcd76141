//===- Context.cpp - Templates that run as a file is read -----------------===//
//
// What comes out is ordinary source, so none of it is marked as data.
//
//===----------------------------------------------------------------------===//

#include "Load/Layer.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Template.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Text.h"

using namespace tony;
using namespace tony::stack;

namespace {

class ContextRenderer {
public:
  ContextRenderer(Loader &Load, const ReadContext &Context)
      : Load(Load), M(Load.M), IgnoreMissing(Context.IgnoreMissing ||
                                             Load.Code.Settings.IgnoreMissing),
        Data(*Load.Code
                  .makeScope(Context.Data.isAbsent() ? makeObject(M.Memory, {})
                                                     : Context.Data)
                  .Environment) {}

  Node renderTree(Node N);
  const SourceFile &renderFile(const SourceFile &File);

private:
  Node compile(Node String, bool KeepsType);
  Node render(Node String, bool KeepsType);
  Node renderKeys(Node Map);
  Node renderValue(Node String);
  Node readScalar(StringRef Text);
  bool isTemplate(StringRef Text) const {
    return Text.contains(Load.Code.Settings.Marks.Open);
  }

  Loader &Load;
  Machine &M;
  bool IgnoreMissing;
  Cell &Data;
};

} // namespace

Node ContextRenderer::compile(Node String, bool KeepsType) {
  auto Key = std::tuple(String.getString().data(), IgnoreMissing, KeepsType);
  if (auto Known = Load.ContextTemplates.find(Key);
      Known != Load.ContextTemplates.end())
    return Known->second;
  FunctionBuilder B(M, String.loc(), 0);
  TemplateOptions Options = Load.Code.Settings.templateOptions(
      KeepsType ? TemplateOptions::KeepAnyType : TemplateOptions::Printed);
  Options.IgnoreMissing = IgnoreMissing;
  Operand Result = lowerTemplate(B, String, Options);
  return Load.ContextTemplates[Key] = B.finish(Result, "context");
}

static Node asSource(Arena &A, Node N) {
  N = N.without(Node::Data);
  return N.isContainer()
             ? mapChildrenKeepingStyle(
                   A, N, [&](Node Child, size_t) { return asSource(A, Child); })
             : N;
}

Node ContextRenderer::render(Node String, bool KeepsType) {
  if (!isTemplate(String.getString()))
    return String;
  Node Value = M.evaluate(compile(String.bare(), KeepsType), Data);
  return asSource(M.Memory, Value)
      .withLoc(String.loc())
      .withTag(M.Memory, String.tag(), String.tagRange().Loc);
}

/// Returns the scalar that \p Text is as the value of a key in YAML, or Absent.
Node ContextRenderer::readScalar(StringRef Text) {
  Node Map;
  attempt(M, Restraint::None, [&] {
    Map = readDocument(M, M.Memory.savePadded("k: " + Text.str()), "<rendered>",
                       FormatChoice::exactly(Format::YAML), /*Secret=*/true,
                       "the rendered text");
  });
  Node Value = Map.lookup("k");
  return Value.isAbsent() || Map.size() != 1 || Value.isContainer() ||
                 Value.hasTag()
             ? Node::absent()
             : Value.bare();
}

/// Returns the source of \p String, from its `|` or `>`, if it is a block
/// scalar.
static StringRef blockSourceOf(const SourceManager &Sources, Node String) {
  const SourceFile *File = Sources.fileOf(String.loc());
  StringRef Text =
      File ? File->Text.substr(String.loc().Offset - File->Start.Offset) : "";
  auto [Header, Rest] = Text.split('\n');
  if (Header.find_first_of("|>") != 0 ||
      Header.take_front(3).find_first_of("123456789") != StringRef::npos)
    return "";
  for (size_t Indent = 0; !Rest.empty(); Rest = Rest.split('\n').second) {
    StringRef Line = Rest.split('\n').first;
    if (Line.trim().empty())
      continue;
    size_t Spaces = Line.find_first_not_of(' ');
    Indent = Indent ? Indent : Spaces;
    if (Spaces < Indent)
      break;
  }
  return Text.drop_back(Rest.size());
}

/// Gives what rendering the file as one text would give for \p String, wherever
/// that is still one scalar. Going a scalar at a time keeps the positions.
Node ContextRenderer::renderValue(Node String) {
  if (!isTemplate(String.getString()))
    return String;
  bool IsLone = loneFieldReference(String.getString(), Load.Code.Settings.Marks)
                    .has_value();
  Node Value = render(String, /*KeepsType=*/!String.hasTag()),
       AsText = Node::absent();
  if (IsLone || !Value.isString())
    return Value;
  if (StringRef Block = blockSourceOf(M.Run.Sources, String); !Block.empty()) {
    AsText = readScalar(
        render(Node::string(Block, String.loc()), /*KeepsType=*/false)
            .getString());
  } else if (String.has(Node::Plain) && !String.hasTag()) {
    AsText = readScalar(Value.getString());
    if (AsText.isString())
      return Value;
  }
  return AsText.isAbsent()
             ? Value
             : asSource(M.Memory, AsText)
                   .withLoc(String.loc())
                   .withTag(M.Memory, String.tag(), String.tagRange().Loc);
}

Node ContextRenderer::renderKeys(Node Map) {
  if (llvm::none_of(Map.entries(),
                    [&](Entry E) { return isTemplate(E.name()); }))
    return Map;
  ObjectBuilder Result;
  for (Entry E : Map.entries())
    if (!Result.insert(render(E.Key, /*KeepsType=*/false), E.Value))
      fail(E.Key.loc(),
           "with this context, two keys of this mapping become equal");
  return inheritAttachments(M.Memory, Map, Result.finish(M.Memory));
}

Node ContextRenderer::renderTree(Node N) {
  if (N.hasTag() && !findLabel(N.tag(), "literal").Text.empty())
    return N;
  if (N.isString())
    return renderValue(N);
  if (!N.isContainer())
    return N;
  N = mapChildrenKeepingStyle(
      M.Memory, N, [&](Node Child, size_t) { return renderTree(Child); });
  return N.isObject() ? renderKeys(N) : N;
}

const SourceFile &ContextRenderer::renderFile(const SourceFile &File) {
  Node Function =
      compile(Node::string(File.Text, File.Start), /*KeepsType=*/false);
  PaddedText Text = M.Memory.savePadded(M.evaluate(Function, Data).getString());
  ReadOptions Options = readOptionsOf(M);
  // A template that reads the process environment may have printed a secret.
  return Reader(M.Run.Sources, M.Memory, M.Warnings, Options)
      .open(File.Name + " (as rendered)", Text,
            /*Secret=*/CompiledFunction(Function).effects());
}

Node stack::readWithContext(Loader &Load, const SourceFile &File,
                            const ReadContext &Context) {
  Machine &M = Load.M;
  bool MayBeText =
      !Context.SkipTemplates &&
      StringRef(File.Name).take_back(5).equals_insensitive(".tmpl") &&
      File.Text.contains(Load.Code.Settings.Marks.Open);
  // A template that is no YAML until it is rendered is kept as null.
  Node Document = Load.Parsed.find(File.Name);
  if (Document.isAbsent() || (!MayBeText && !Document.isObject())) {
    Attempt Read =
        attempt(M, Restraint::None, [&] { Document = parseFile(M, File); });
    if (Read.Error && MayBeText)
      Document = Node::null();
    else
      Read.replay(M);
    Load.Parsed.add(M.Memory, File.Name, Document);
  }
  if (MayBeText && !Document.isObject())
    return parseFile(M, ContextRenderer(Load, Context).renderFile(File));
  if (Context.SkipTemplates || Context.Data.isAbsent() || Document.isAbsent())
    return Document;
  return ContextRenderer(Load, Context).renderTree(Document);
}
