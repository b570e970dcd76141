//===- Source.cpp - Source files and positions in them --------------------===//

#include "tony/IR/Source.h"
#include "tony/IR/Diagnostic.h"

using namespace tony;

struct SourceManager::Record {
  SourceFile File;
  std::once_flag LinesFound;
  std::vector<uint32_t> LineStarts;
};

SourceManager::SourceManager(const SourceManager *Parent)
    : Parent(Parent), NextOffset(Parent ? Parent->NextOffset : 1) {}

SourceManager::~SourceManager() = default;

const SourceFile &SourceManager::add(std::string Name, StringRef Text,
                                     bool Secret) {
  auto New = std::make_unique<Record>();
  std::lock_guard Guard(Lock);
  if (NextOffset + Text.size() >= UINT32_MAX)
    fail("cannot read '" + Name + "': the inputs together pass 4 GiB");
  New->File = {std::move(Name), Text, {uint32_t(NextOffset)}, Secret};
  // The end of a file is a position too.
  NextOffset += Text.size() + 1;
  return Records.emplace_back(std::move(New))->File;
}

SourceManager::Record *SourceManager::recordOf(SourceLoc Loc) const {
  if (Parent && Loc.Offset < Parent->NextOffset)
    return Parent->recordOf(Loc);
  std::lock_guard Guard(Lock);
  auto After = llvm::partition_point(Records, [&](const auto &R) {
    return R->File.Start.Offset <= Loc.Offset;
  });
  if (After == Records.begin() || !After[-1]->File.contains(Loc))
    return nullptr;
  return After[-1].get();
}

const SourceFile *SourceManager::fileOf(SourceLoc Loc) const {
  Record *R = recordOf(Loc);
  return R ? &R->File : nullptr;
}

LineColumn SourceManager::resolve(SourceLoc Loc) const {
  Record *R = recordOf(Loc);
  if (!R)
    return {};
  StringRef Text = R->File.Text;
  std::call_once(R->LinesFound, [&] {
    R->LineStarts.push_back(0);
    for (size_t I = Text.find('\n'); I != StringRef::npos;
         I = Text.find('\n', I + 1))
      R->LineStarts.push_back(I + 1);
  });

  uint32_t Offset = Loc.Offset - R->File.Start.Offset;
  auto After = llvm::upper_bound(R->LineStarts, Offset);
  LineColumn Result;
  Result.File = &R->File;
  Result.Line = After - R->LineStarts.begin();
  Result.LineText = Text.drop_front(After[-1]).split('\n').first;
  Result.Offset = Offset - After[-1];
  Result.Column = 1 + llvm::count_if(Result.LineText.take_front(Result.Offset),
                                     [](char C) { return (C & 0xC0) != 0x80; });
  return Result;
}

std::string SourceManager::describe(SourceLoc Loc) const {
  LineColumn At = resolve(Loc);
  if (!At.File)
    return "";
  return (At.File->Name + ":" + Twine(At.Line) + ":" + Twine(At.Column)).str();
}

std::vector<const SourceFile *> SourceManager::files() const {
  std::lock_guard Guard(Lock);
  std::vector<const SourceFile *> Files;
  Files.reserve(Records.size());
  for (const auto &R : Records)
    Files.push_back(&R->File);
  return Files;
}

LineColumn SourceManager::resolveEnd(SourceRange Range) const {
  LineColumn Start = resolve(Range.Loc);
  if (!Start.File)
    return Start;
  StringRef Rest = Start.LineText.substr(Start.Offset);
  size_t Length = Range.Length
                      ? Range.Length
                      : Rest.take_front(Rest.find_first_of(" \t,")).size();
  return Start.File->contains(Range.Loc + Length) ? resolve(Range.Loc + Length)
                                                  : Start;
}
