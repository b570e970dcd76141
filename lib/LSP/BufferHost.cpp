//===- BufferHost.cpp - The files as the editor has them ------------------===//

#include "BufferHost.h"
#include "tony/Link/FileCache.h"

#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::lsp;

llvm::Error BufferHost::refusal() {
  return llvm::createStringError(std::errc::operation_not_permitted,
                                 "the language server only reads plain files");
}

std::string BufferHost::absolute(StringRef Path) const {
  return startsWith(Path, "/") ? Path.str() : joinPath(Working, Path);
}

const std::string *BufferHost::findBuffer(StringRef Path) {
  // Comparing names spares most files the search for their real path.
  StringRef Name = llvm::sys::path::filename(Path);
  if (llvm::none_of(Buffers, [&](const auto &Open) {
        return llvm::sys::path::filename(Open.first) == Name;
      }))
    return nullptr;
  auto Found = Buffers.find(realPath(Path));
  return Found == Buffers.end() ? nullptr : &Found->second;
}

llvm::Expected<PaddedText> BufferHost::readFile(StringRef Path, Arena &Memory,
                                                uint64_t MaxBytes) {
  if (const std::string *Text = findBuffer(Path))
    return Memory.savePadded(*Text);
  // A pipe or a device may never end, and `/dev/stdin` has the next message.
  std::string Whole = absolute(Path);
  if (Disk.status(Whole).Kind == FileKind::Other)
    return refusal();
  return Disk.readFile(Whole, Memory, MaxBytes);
}

FileStatus BufferHost::status(StringRef Path) {
  if (const std::string *Text = findBuffer(Path))
    return {FileKind::File, Text->size()};
  return Disk.status(absolute(Path));
}

llvm::Expected<std::vector<FolderEntry>> BufferHost::list(StringRef Folder) {
  llvm::Expected<std::vector<FolderEntry>> Entries =
      Disk.list(absolute(Folder));
  if (!Entries)
    return Entries;
  std::string Real = realPath(Folder);
  for (const auto &Open : Buffers) {
    if (llvm::sys::path::parent_path(Open.first) != Real)
      continue;
    StringRef Name = llvm::sys::path::filename(Open.first);
    auto Place = llvm::partition_point(
        *Entries, [&](const FolderEntry &E) { return E.Name < Name; });
    if (Place == Entries->end() || Place->Name != Name)
      Entries->insert(Place, {Name.str(), FileKind::File});
  }
  return Entries;
}

std::optional<std::string> BufferHost::getVariable(StringRef Name) {
  // This layer is how secrets are given to a build, and a hover would show it.
  if (Name == "TONY_DIRBUILD_ENV")
    return std::nullopt;
  return Disk.getVariable(Name);
}
