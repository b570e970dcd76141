//===- MappingTags.cpp - !files and !dotenv -------------------------------===//

#include "InputTags.h"
#include "tony/IR/Glob.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Host.h"
#include "tony/VM/Text.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace tony;

/// Appends the files that \p Glob names in \p Folder.
static void findFiles(Machine &M, const std::string &Folder, StringRef Glob,
                      std::vector<std::string> &Found) {
  checkStack();
  auto [Step, Rest] = Glob.split('/');
  Host &World = M.Run.World;
  auto Visit = [&, Rest = Rest](StringRef Name, FileKind Kind) {
    if (Rest.empty() && Kind == FileKind::File)
      Found.push_back(pathFromRoot(Folder, Name));
    else if (!Rest.empty() && Kind == FileKind::Folder)
      findFiles(M, pathFromRoot(Folder, Name), Rest.ltrim('/'), Found);
  };
  if (Step.find_first_of("*?[\\") == StringRef::npos) {
    StringRef Name = Step.empty() ? "/" : Step;
    if (Rest.empty())
      requirePath(M.Run, pathFromRoot(Folder, Name), "'!files'");
    return Visit(Name, Rest.empty()
                           ? World.status(pathFromRoot(Folder, Name)).Kind
                           : FileKind::Folder);
  }
  requirePath(M.Run, Folder, "'!files'");
  if (World.status(Folder).Kind != FileKind::Folder)
    return;
  if (M.Run.OnRead)
    M.Run.OnRead(Folder.empty() ? "." : Folder);
  llvm::Expected<std::vector<FolderEntry>> Entries = World.list(Folder);
  check(Entries.takeError(), "'!files' cannot read a folder: ");
  M.chargeSteps(Entries->size());
  for (const FolderEntry &E : *Entries)
    if ((E.Name[0] != '.' || Step[0] == '.') &&
        !startsWith(E.Name, ".tonyc-") && matchesGlob(Step, E.Name))
      Visit(E.Name, E.Kind);
}

/// (globs, whether any bytes will do).
static Node readFiles(Machine &M, ArrayRef<Node> Args) {
  M.beforeReading();
  Node Globs = Args[0].isArray() ? Args[0] : makeArray(M.Memory, Args[0]);
  std::map<std::string, std::string> ByName;
  for (Node Glob : Globs.elements()) {
    checkGlob(textOperand(Glob, "files"));
    std::vector<std::string> Found;
    findFiles(M, M.root().str(), Glob.getString(), Found);
    if (Found.empty())
      fail(Glob.loc(), "this glob of '!files' matches no file");
    for (const std::string &Path : Found) {
      auto [Old, IsNew] =
          ByName.emplace(Path.substr(Path.rfind('/') + 1), Path);
      if (!IsNew && Old->second != Path)
        fail(Glob.loc(), "'!files' finds two files named '" + Old->first + "'");
    }
  }
  ObjectBuilder Texts;
  for (const auto &[Name, Path] : ByName) {
    std::string Subject = "the file '" + Name + "' of '!files'";
    StringRef Bytes = readFile(M, Path, Subject).str();
    Texts.set(requireUTF8(M.Memory.save(Name), "a file's name"),
              Args[1].getBool() ? Node::string(Bytes)
                                : requireUTF8(Bytes, Subject));
  }
  return Texts.finish(M.Memory);
}

static Operand lowerFiles(EvalSite &S) {
  return S.call("files",
                {S.Input, S.B.constant(Node::boolean(S.Outer == "b64enc"))});
}

/// (text, whether quotes stay). No message quotes a line, which may be a
/// secret.
static Node readVariables(Machine &M, ArrayRef<Node> Args) {
  StringRef Text = textOperand(Args[0], "dotenv");
  Text.consume_front("\xEF\xBB\xBF");
  bool IsRaw = Args[1].getBool();
  ObjectBuilder Variables;
  size_t Number = 0;
  for (StringRef Line : llvm::split(Text, '\n')) {
    ++Number;
    Line = Line.ltrim().rtrim('\r');
    if (Line.empty() || Line[0] == '#')
      continue;
    if (startsWith(Line, "export ") || startsWith(Line, "export\t"))
      Line = Line.drop_front(6).ltrim();
    auto [Name, Value] = Line.split('=');
    if (!Line.contains('=') || Name.empty())
      fail("line " + Twine(Number) +
           " of the text of '!dotenv' is not NAME=value");
    if (StringRef Quoted = Value.trim();
        !IsRaw && Quoted.size() > 1 && Quoted[0] == Quoted.back() &&
        (Quoted[0] == '"' || Quoted[0] == '\''))
      Value = Quoted.drop_front().drop_back();
    if (!Variables.insert(Node::string(Name.rtrim()), Node::string(Value)))
      fail("line " + Twine(Number) +
           " of the text of '!dotenv' repeats a name");
  }
  return Variables.finish(M.Memory);
}

static Operand lowerDotenv(EvalSite &S) {
  return S.call(
      "dotenv",
      {S.Input, S.B.constant(Node::boolean(!S.option({"raw"}).empty()))});
}

void tony::addMappingTags(Registry &R) {
  static constexpr NativeInfo Files[] = {{"files", 2, 2, readFiles,
                                          NativeInfo::ReadsPath}},
                              Dotenv[] = {{"dotenv", 2, 2, readVariables}};
  static constexpr TagInfo Tags[] = {
      {.Name = "files",
       .Usage = " GLOB|[GLOB…]",
       .Help = "a mapping from the name of each file that matches to its text",
       .Natives = Files,
       .Traits = TagInfo::GivesTexts,
       .LowerEval = lowerFiles},
      {.Name = "dotenv",
       .Usage = "(raw) TEXT",
       .Help = "a mapping from NAME=value lines, less their quotes unless raw",
       .MaxArgs = 1,
       .Natives = Dotenv,
       .Traits = TagInfo::GivesTexts,
       .LowerEval = lowerDotenv},
  };
  R.add(Tags);
}
