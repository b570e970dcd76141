//===- Container.cpp - The outer form of a .tbc file ----------------------===//

#include "Precompiled/Container.h"
#include "tony/IR/Arena.h"
#include "tony/IR/Diagnostic.h"

#include "llvm/Support/xxhash.h"

using namespace tony;

namespace {

struct FileHeader {
  char Magic[8];
  /// Of all that follows this field.
  uint64_t Checksum;
  uint64_t Size;
  uint32_t ContainerVersion;
  uint32_t BytecodeVersion;
  uint64_t Fingerprint;
  uint64_t Reserved;
};
static_assert(sizeof(FileHeader) == 48);

struct SectionHeader {
  SectionKind Kind;
  uint32_t NameSize;
  uint64_t DataSize;
};
static_assert(sizeof(SectionHeader) == 16);

} // namespace

/// As PNG's does, it shows up a transfer that took the file for text.
static constexpr StringLiteral Magic = "\x89TBC\r\n\x1a\n";
static constexpr uint32_t ContainerVersion = 1;

static size_t roundUp(size_t Size) { return (Size + 15) / 16 * 16; }

static size_t paddingOf(SectionKind Kind) {
  return Kind == SectionKind::File || Kind == SectionKind::Text
             ? PaddedText::Padding
             : 0;
}

/// The hash of the hashes of chunks, so that threads can share the work.
static uint64_t checksumOf(StringRef File, ForEachFn ForEach) {
  constexpr size_t Chunk = 256 << 10;
  StringRef Covered = File.drop_front(offsetof(FileHeader, Size));
  SmallVector<uint64_t, 64> Hashes((Covered.size() + Chunk - 1) / Chunk);
  ForEach(Hashes.size(), [&](size_t I) {
    Hashes[I] = llvm::xxHash64(Covered.substr(I * Chunk, Chunk));
  });
  return llvm::xxHash64(StringRef(reinterpret_cast<char *>(Hashes.data()),
                                  Hashes.size_in_bytes()));
}

ContainerWriter::ContainerWriter() : File(sizeof(FileHeader), '\0') {}

size_t ContainerWriter::add(SectionKind Kind, StringRef Name,
                            function_ref<void(std::string &)> Append) {
  size_t Start = File.size();
  File.append(sizeof(SectionHeader), '\0').append(Name);
  File.resize(roundUp(File.size()));
  size_t Data = File.size();
  Append(File);
  SectionHeader Header{Kind, uint32_t(Name.size()), File.size() - Data};
  std::memcpy(&File[Start], &Header, sizeof(Header));
  File.resize(roundUp(File.size() + paddingOf(Kind)));
  return Data;
}

size_t ContainerWriter::add(SectionKind Kind, StringRef Name, StringRef Data) {
  return add(Kind, Name, [&](std::string &Out) { Out += Data; });
}

void tony::seal(std::string &File) {
  File.resize(std::max(File.size(), sizeof(FileHeader)));
  uint64_t Size = File.size();
  std::memcpy(&File[offsetof(FileHeader, Size)], &Size, sizeof(Size));
  uint64_t Checksum =
      checksumOf(File, [](size_t Count, function_ref<void(size_t)> Body) {
        for (size_t I = 0; I != Count; ++I)
          Body(I);
      });
  std::memcpy(&File[offsetof(FileHeader, Checksum)], &Checksum,
              sizeof(Checksum));
}

std::string ContainerWriter::finish(CodeVersion Version) {
  FileHeader Header{
      {}, 0, 0, ContainerVersion, Version.Bytecode, Version.Fingerprint, 0};
  llvm::copy(Magic, Header.Magic);
  std::memcpy(File.data(), &Header, sizeof(Header));
  seal(File);
  return std::move(File);
}

static Section takeSection(StringRef &Rest) {
  SectionHeader Header{};
  if (Rest.size() >= sizeof(Header))
    std::memcpy(&Header, Rest.data(), sizeof(Header));
  size_t Data = sizeof(Header) + roundUp(Header.NameSize),
         Padding = paddingOf(Header.Kind);
  if (Header.DataSize > Rest.size() ||
      Data + roundUp(Header.DataSize + Padding) > Rest.size() ||
      Rest.substr(Data + Header.DataSize, Padding).find_first_not_of('\0') !=
          StringRef::npos)
    fail("it is damaged: a section is malformed");
  Section Taken{Header.Kind, Rest.substr(sizeof(Header), Header.NameSize),
                Rest.substr(Data, Header.DataSize)};
  Rest = Rest.drop_front(Data + roundUp(Header.DataSize + Padding));
  return Taken;
}

Container Container::read(StringRef File, ForEachFn ForEach) {
  if (File.empty() || !startsWith(Magic, File.take_front(Magic.size())))
    fail("it is not a precompiled file");
  FileHeader Header{};
  std::memcpy(&Header, File.data(), std::min(File.size(), sizeof(Header)));
  if (File.size() < sizeof(Header) || File.size() < Header.Size)
    fail("it has been cut short");
  if (Header.ContainerVersion > ContainerVersion)
    fail("its container has version " + Twine(Header.ContainerVersion) +
         ", which needs a newer tonyc");
  if (File.size() != Header.Size ||
      Header.Checksum != checksumOf(File, ForEach))
    fail("it is damaged: the checksum does not match");

  Container Result{{Header.BytecodeVersion, Header.Fingerprint}, {}};
  for (StringRef Rest = File.drop_front(sizeof(Header)); !Rest.empty();)
    Result.Sections.push_back(takeSection(Rest));
  return Result;
}
