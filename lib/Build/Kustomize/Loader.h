//===- Loader.h - The files of a kustomization ----------------------------===//
//
// A file is kept in the build's table of sources, under its path from the root,
// so a base that is used twice is read once and a .tbc file needs no other.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_BUILD_KUSTOMIZE_LOADER_H
#define TONY_LIB_BUILD_KUSTOMIZE_LOADER_H

#include "Data.h"

#include "tony/Build/Build.h"

namespace tony::kustomize {

inline constexpr StringRef FileNames[] = {"kustomization.yaml",
                                          "kustomization.yml", "Kustomization"};

/// A git repository, in a temporary folder that lasts as long as this does.
struct Checkout {
  Checkout() = default;
  Checkout(const Checkout &) = delete;
  ~Checkout();

  std::string Folder, URL, Ref;
};

/// A file or a folder, with every link followed.
struct Location {
  std::string Real;
  /// The repository that it lies in, or null.
  const Checkout *Remote = nullptr;
};

class Loader {
public:
  /// If \p ReadsAhead is set, files are named and kept as a .tbc file needs.
  Loader(Machine &M, Build &B, bool ReadsAhead);

  /// Returns what \p Path, a string of the kustomization in \p From, names.
  Location locate(const Location &From, Node Path);
  FileKind kindOf(const Location &Place);

  /// Returns the file of the kustomization in \p Folder, if it has one.
  std::optional<Location> findKustomization(const Location &Folder);

  /// Returns the documents of \p File, as they are written.
  std::vector<Node> read(const Location &File);
  /// The same for a file or a URL that \p From names, and may read.
  std::vector<Node> read(const Location &From, Node Path);
  /// The same, for one document with no tags. It is null if there is none.
  Node readOne(const Location &From, Node Path);
  StringRef readBytes(const Location &From, Node Path);
  /// Returns the documents in the string \p Text.
  std::vector<Node> readInline(Node Text, bool KeepsComments = false);
  std::vector<Node> parse(std::string Name, PaddedText Bytes, bool Secret);

  /// As locate(), for a file that \p From must be allowed to read.
  Location locateFile(const Location &From, Node Path);

  /// The path from the root, or from the top of its repository.
  std::string keyOf(const Location &Place) const;
  /// The path from the working folder.
  std::string pathOf(const Location &Place) const;

  Machine &M;
  Build &B;
  const Location Root;
  std::deque<Checkout> Checkouts;

  /// Call this before an effect. Reading ahead ends there.
  void beforeEffect() const {
    if (ReadsAhead)
      throw Handoff{Handoff::Effect};
  }

private:
  bool isStored(const Location &File);
  PaddedText fetch(StringRef URL);
  PaddedText readRemote(const Location &File);

  const bool ReadsAhead;
  const std::string WorkingFolder;
};

/// Whether \p Text has the form of a git repository's address.
bool isRepository(StringRef Text);

/// Returns the folder that \p Address names, fetching its repository.
Location fetchRepository(Loader &Files, Node Address);

} // namespace tony::kustomize

#endif // TONY_LIB_BUILD_KUSTOMIZE_LOADER_H
