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

/// Returns zero if a source has no exact time of change that is before \p
/// Start.
static uint64_t digestOf(Host &World, StringRef Bytes, const Container &Parts,
                         StringRef Root, int64_t Start) {
  // The header holds the checksum of the whole file.
  std::string Facts = Bytes.take_front(64).str();
  for (const Section &Part : Parts.Sections) {
    if (Part.Kind != SectionKind::File)
      continue;
    FileStatus Status = World.status(pathFromRoot(Root, Part.Name));
    if (Status.Changed >= Start || Status.Changed % 1'000'000'000 == 0)
      return 0;

    uint64_t Words[] = {Status.Identity, Status.Size, uint64_t(Status.Changed)};
    Facts.append(reinterpret_cast<const char *>(Words), sizeof(Words));
  }
  return llvm::xxHash64(Facts);
}

void tony::stampTBCFile(Host &World, StringRef Path, StringRef Bytes,
                        StringRef Root, int64_t Start) {
  Container Parts =
      Container::read(Bytes, [](size_t Count, function_ref<void(size_t)> Body) {
        for (size_t I = 0; I != Count; ++I)
          Body(I);
      });
  if (uint64_t Digest = digestOf(World, Bytes, Parts, Root, Start))
    setxattr(Path.str().c_str(), AttributeName, &Digest, sizeof(Digest), 0);
}

bool tony::hasValidStamp(Host &World, StringRef Path, StringRef Bytes,
                         const Container &Parts, StringRef Root) {
  uint64_t Digest = 0;
  getxattr(Path.str().c_str(), AttributeName, &Digest, sizeof(Digest));
  return Digest && Digest == digestOf(World, Bytes, Parts, Root, INT64_MAX);
}
