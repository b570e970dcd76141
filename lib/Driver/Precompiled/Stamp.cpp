//===- Stamp.cpp - Proof that no source of a .tbc file has changed --------===//

#include "Precompiled/Stamp.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Host.h"

#include "llvm/Support/xxhash.h"

#include <ctime>
#include <sys/xattr.h>

using namespace tony;

static constexpr char AttributeName[] = "user.tonyc.sources";

int64_t tony::readFileClock() {
  timespec Now;
  clock_gettime(CLOCK_REALTIME_COARSE, &Now);
  return Now.tv_sec * 1'000'000'000 + Now.tv_nsec;
}

namespace {
/// The digests of the files and of the folders. The .tbc file may itself be put
/// in one of the folders, which must not cost the files their proof.
struct Stamp {
  uint64_t Files = 0, Folders = 0;
};
} // namespace

/// Returns zero if a section of the kind \p Wanted has no exact time of change
/// that is before \p Start.
static uint64_t digestOf(Session &S, StringRef Bytes, const Container &Parts,
                         SectionKind Wanted, StringRef Root, int64_t Start) {
  std::vector<std::array<uint64_t, 3>> Facts(Parts.Sections.size() + 1);
  std::atomic<bool> IsExact = true;
  S.Threads.forEach(
      S.Main, Parts.Sections.size(),
      Wanted == SectionKind::File && Facts.size() > 64,
      [&](Machine &, size_t I) {
        if (Parts.Sections[I].Kind != Wanted)
          return;
        FileStatus Status =
            S.Run.World.status(pathFromRoot(Root, Parts.Sections[I].Name));
        if (Status.Changed >= Start || Status.Changed % 1'000'000'000 == 0)
          IsExact = false;
        Facts[I] = {Status.Identity, Status.Size, uint64_t(Status.Changed)};
      });
  // The header holds the checksum of the whole file.
  Facts.back()[0] = llvm::xxHash64(Bytes.take_front(64));
  StringRef All(reinterpret_cast<const char *>(Facts.data()),
                Facts.size() * sizeof(Facts[0]));
  return IsExact ? llvm::xxHash64(All) : 0;
}

void tony::stampTBCFile(Session &S, StringRef Path, StringRef Bytes,
                        StringRef Root, int64_t Start) {
  Container Parts =
      Container::read(Bytes, [](size_t Count, function_ref<void(size_t)> Body) {
        for (size_t I = 0; I != Count; ++I)
          Body(I);
      });
  Stamp Made{digestOf(S, Bytes, Parts, SectionKind::File, Root, Start),
             digestOf(S, Bytes, Parts, SectionKind::Folder, Root, Start)};
  setxattr(Path.str().c_str(), AttributeName, &Made, sizeof(Made), 0);
}

Unchanged tony::checkStamp(Session &S, StringRef Path, StringRef Bytes,
                           const Container &Parts, StringRef Root) {
  Stamp Found;
  getxattr(Path.str().c_str(), AttributeName, &Found, sizeof(Found));
  auto Fits = [&](uint64_t Digest, SectionKind Kind) {
    return Digest && Digest == digestOf(S, Bytes, Parts, Kind, Root, INT64_MAX);
  };
  if (!Fits(Found.Files, SectionKind::File))
    return Unchanged::Nothing;
  return Fits(Found.Folders, SectionKind::Folder) ? Unchanged::FilesAndFolders
                                                  : Unchanged::Files;
}
