//===- Workspace.cpp - The open files, and what is wrong with them --------===//

#include "Workspace.h"
#include "tony/IR/Lint.h"
#include "tony/VM/Effects.h"

using namespace tony;
using namespace tony::lsp;

//===--- Buffers ----------------------------------------------------------===//

/// The protocol has three kinds of line end. Making them one moves no position.
static std::string withLineFeeds(StringRef Text) {
  std::string Result;
  Result.reserve(Text.size());
  for (size_t I = 0; I != Text.size(); ++I)
    if (Text[I] != '\r' || Text.substr(I, 2) != "\r\n")
      Result += Text[I] == '\r' ? '\n' : Text[I];
  return Result;
}

void Workspace::setRoot(StringRef Folder) {
  HasRoot = World.status(Folder).Kind == FileKind::Folder;
  if (HasRoot)
    World.Working = World.realPath(Folder);
}

OpenFile *Workspace::find(StringRef URI) {
  auto Found = Files.find(URI);
  return Found == Files.end() ? nullptr : &Found->second;
}

void Workspace::noteEdit(const OpenFile &File) {
  HasChanged = true;
  Results.remove_if(
      [&](const Result &R) { return holdsPath(World, R.Read, File.Real); });
  Edited.insert(File.URI);
}

void Workspace::open(StringRef URI, StringRef Text) {
  std::optional<std::string> Path = pathOfURI(URI);
  if (!Path)
    return;
  std::string Real = World.realPath(*Path);
  // A new file may be just what some target was missing.
  if (World.status(Real).Kind == FileKind::Missing)
    Results.clear();
  World.Buffers[Real] = withLineFeeds(Text);
  noteEdit(Files[URI.str()] = {URI.str(), Real,
                               liesWithin(World, Real, ".")
                                   ? relativePath(World.Working, Real)
                                   : Real});
}

void Workspace::change(StringRef URI, std::optional<Range> Old,
                       StringRef Text) {
  OpenFile *File = find(URI);
  if (!File)
    return;
  std::string &Buffer = World.Buffers[File->Real];
  size_t Begin = Old ? offsetOf(Buffer, Old->Start) : 0,
         End = Old ? offsetOf(Buffer, Old->End) : Buffer.size();
  Buffer.replace(Begin, std::max(Begin, End) - Begin, withLineFeeds(Text));
  noteEdit(*File);
}

void Workspace::close(StringRef URI) {
  OpenFile *File = find(URI);
  if (!File)
    return;
  noteEdit(*File);
  std::string Real = File->Real;
  Files.erase(URI.str());
  if (llvm::none_of(Files,
                    [&](auto &Other) { return Other.second.Real == Real; }))
    World.Buffers.erase(Real);
}

void Workspace::forgetDisk() {
  HasChanged = true;
  Results.clear();
}

//===--- Diagnostics ------------------------------------------------------===//

std::string Workspace::uriOf(StringRef Path) {
  std::string Real = World.realPath(Path);
  for (const auto &[URI, File] : Files)
    if (File.Real == Real)
      return URI;
  return uriOfPath(Real);
}

std::optional<Location> Workspace::locate(const SourceManager &Sources,
                                          SourceRange Range) {
  const SourceFile *File = Sources.fileOf(Range.Loc);
  if (!File || World.status(File->Name).Kind != FileKind::File)
    return std::nullopt;
  return Location{uriOf(File->Name), rangeOf(Sources, Range)};
}

/// A diagnostic that lies in no real file goes where its first note does, or
/// else at the start of \p File.
void Workspace::addDiagnostic(const Diagnostic &D, const SourceManager &Sources,
                              const OpenFile &File, Result &Into) {
  std::optional<Location> Place = locate(Sources, D.Range);
  Problem Item{
      {}, D.Level, D.Message, D.Guess ? lints()[size_t(*D.Guess)].Name : ""};
  if (!Place && D.Range.Loc)
    Item.Message = Sources.describe(D.Range.Loc) + ": " + D.Message;
  for (const Diagnostic::Note &Note : D.Notes)
    if (std::optional<Location> At = locate(Sources, Note.Range))
      Item.Notes.emplace_back(*At, Note.Message);
    else
      Item.Message += "\n" + Note.Message;
  if (!Place)
    Place = Item.Notes.empty() ? Location{File.URI} : Item.Notes[0].first;
  Item.Span = Place->Span;
  Into.Found[Place->URI].push_back(std::move(Item));
  Into.HasErrors |= D.Level == Severity::Error;
}

Workspace::Result &Workspace::resultOf(const Target &Subject,
                                       const OpenFile &File) {
  for (Result &Known : Results)
    if (Known.Of == Subject)
      return Known;
  Inspection Run(Context, Subject);
  Result &New = Results.emplace_back(Result{Subject, Run.pathsRead().vec()});
  New.HasProfiles = Run.hasProfiles();
  for (const Diagnostic &D : Run.diagnostics())
    addDiagnostic(D, Run.sources(), File, New);
  return New;
}

/// A base may make sense only under its overlay. So if the owner of \p File has
/// errors, a target that uses it and has none takes its place.
void Workspace::preferUserOfOwner(OpenFile &File) {
  const Result &Own = resultOf(*File.Owner, File);
  if (Own.Of.Kind != Target::Build || !Own.HasErrors || Own.HasProfiles)
    return;
  for (const Target &Next : findTargets(World, "."))
    if (Next.Kind == Target::Build)
      if (const Result &User = resultOf(Next, File);
          !User.HasErrors && holdsPath(World, User.Read, File.Real)) {
        File.Owner = Next;
        return;
      }
}

void Workspace::findOwnerOf(OpenFile &File) {
  bool Searches = std::exchange(File.NeedsSearch, false) && HasRoot;
  std::optional<Target> Found = findOwner(Context, File.Path, [&] {
    std::vector<Target> Others;
    for (const Result &Known : Results)
      if (Known.Of.Kind != Target::Fragment &&
          holdsPath(World, Known.Read, File.Real))
        Others.push_back(Known.Of);
    if (Searches)
      llvm::append_range(Others, findTargets(World, "."));
    return Others;
  });
  // An owner that is being edited may fail to read the file for a while.
  if (Found)
    File.Owner = Found;
  if (Found && Searches)
    preferUserOfOwner(File);
}

/// Two targets that share a file find the same mistakes in it.
static void addNewProblems(std::vector<Problem> &All, ArrayRef<Problem> More) {
  size_t Earlier = All.size();
  for (const Problem &Next : More)
    if (llvm::none_of(ArrayRef<Problem>(All).take_front(Earlier),
                      [&](const Problem &Old) {
                        return Old.Span == Next.Span &&
                               Old.Message == Next.Message;
                      }))
      All.push_back(Next);
}

ProblemsByURI Workspace::refresh() {
  if (!std::exchange(HasChanged, false))
    return {};
  for (auto &Open : Files) {
    OpenFile &File = Open.second;
    auto IsRead = [&] {
      return File.Owner &&
             holdsPath(World, resultOf(*File.Owner, File).Read, File.Real);
    };
    // Only an edit, or a change on the disk, can give a file a new owner.
    if (!IsRead() && llvm::none_of(Results, [&](const Result &R) {
          return R.Of == File.alone();
        }))
      findOwnerOf(File);
    if (File.Owner)
      resultOf(*File.Owner, File).IsWanted = true;
    if (!IsRead())
      resultOf(File.alone(), File).IsWanted = true;
  }
  Results.remove_if(
      [](Result &R) { return !std::exchange(R.IsWanted, false); });

  ProblemsByURI Now, Updates;
  for (const Result &R : Results)
    for (const auto &[URI, Items] : R.Found)
      addNewProblems(Now[URI], Items);
  for (const std::string &URI : std::exchange(Edited, {}))
    Updates[URI];
  for (const auto &Shown : Published)
    if (!Now.count(Shown.first))
      Updates[Shown.first];
  for (const auto &[URI, Items] : Now)
    if (Updates.count(URI) || Published[URI] != Items)
      Updates[URI] = Items;
  Published = std::move(Now);
  return Updates;
}
