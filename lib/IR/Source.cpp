//===- Source.cpp - Source files and positions in them --------------------===//

#include "tony/IR/Source.h"
#include "tony/IR/Diagnostic.h"

using namespace tony;

static bool startsCharacter(char C) { return (C & 0xC0) != 0x80; }

struct SourceManager::Record {
  static constexpr size_t BlockSize = 256;

  void findLines();
  /// How many characters lie before the byte at \p Offset.
  size_t charactersBefore(size_t Offset);

  SourceFile File;
  std::once_flag LinesFound, BlocksCounted;
  std::vector<uint32_t> LineStarts;
  /// The characters before each block of bytes. With these, a column far along
  /// a very long line is found without reading all of that line.
  std::vector<uint32_t> BeforeBlock;
};

void SourceManager::Record::findLines() {
  std::call_once(LinesFound, [&] {
    LineStarts.push_back(0);
    for (size_t I = File.Text.find('\n'); I != StringRef::npos;
         I = File.Text.find('\n', I + 1))
      LineStarts.push_back(I + 1);
  });
}

size_t SourceManager::Record::charactersBefore(size_t Offset) {
  std::call_once(BlocksCounted, [&] {
    BeforeBlock.push_back(0);
    for (size_t At = 0; At < File.Text.size(); At += BlockSize)
      BeforeBlock.push_back(
          BeforeBlock.back() +
          llvm::count_if(File.Text.substr(At, BlockSize), startsCharacter));
  });
  size_t Block = Offset / BlockSize;
  return BeforeBlock[Block] +
         llvm::count_if(File.Text.slice(Block * BlockSize, Offset),
                        startsCharacter);
}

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
  R->findLines();

  uint32_t Offset = Loc.Offset - R->File.Start.Offset;
  auto After = llvm::upper_bound(R->LineStarts, Offset);
  LineColumn Result;
  Result.File = &R->File;
  Result.Line = After - R->LineStarts.begin();
  Result.LineText = R->File.Text.slice(
      After[-1], After == R->LineStarts.end() ? StringRef::npos : *After - 1);
  Result.Offset = Offset - After[-1];
  Result.Column =
      1 + (Result.Offset <= Record::BlockSize
               ? llvm::count_if(Result.LineText.take_front(Result.Offset),
                                startsCharacter)
               : R->charactersBefore(Offset) - R->charactersBefore(After[-1]));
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
