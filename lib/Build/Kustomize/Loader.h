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
#include "tony/Link/Reachability.h"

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

/// Why a kustomization is read.
enum class Purpose : uint8_t {
  Run,
  /// To list its effects. No step runs, and what needs an effect is left out.
  Survey,
  /// The same, to fill a .tbc file, whose files are named from the root.
  Store,
};

class Loader {
public:
  Loader(Machine &M, Build &B, Purpose Aim);

  /// Returns what \p Path, a string of the kustomization in \p From, names.
  Location locate(const Location &From, Node Path);
  FileKind kindOf(const Location &Place);

  /// Returns the file of the kustomization in \p Folder, if it has one.
  std::optional<Location> findKustomization(const Location &Folder);

  /// Returns the documents of \p File, as they are written.
  std::vector<Node> read(const Location &File);
  /// The same for a file or a URL that \p From names, and may read.
  std::vector<Node> read(const Location &From, Node Path);
  /// The same, where locate() has given \p File for the path.
  std::vector<Node> read(const Location &From, Node Path, const Location &File);
  /// The same, for one document with no tags. It is null if there is none.
  Node readOne(const Location &From, Node Path);
  StringRef readBytes(const Location &From, Node Path);
  /// Returns the documents in the string \p Text.
  std::vector<Node> readInline(Node Text, bool KeepsComments = false);
  std::vector<Node> parse(std::string Name, PaddedText Bytes, bool Secret);

  /// Fails unless \p File, which \p Path leads to, is a file that \p From may
  /// read.
  void requireFile(const Location &From, Node Path, const Location &File);

  /// The path from the root, or from the top of its repository.
  std::string keyOf(const Location &Place) const;
  /// The path from the working folder.
  std::string pathOf(const Location &Place) const;

  Machine &M;
  Build &B;
  const Location Root;
  std::deque<Checkout> Checkouts;

  const Purpose Aim;
  std::vector<EffectUse> LeftOut;

  /// Whether \p Use is to be left out, in which case it is noted.
  bool leavesOut(EffectUse Use) {
    if (Aim != Purpose::Run)
      LeftOut.push_back(std::move(Use));
    return Aim != Purpose::Run;
  }

private:
  Location follow(const Location &From, StringRef Path);
  bool isStored(const Location &File);
  PaddedText fetch(Node URL);
  PaddedText readRemote(const Location &File);

  const std::string WorkingFolder;
};

/// Whether \p Text has the form of a git repository's address.
bool isRepository(StringRef Text);

/// Returns the folder that \p Address names, fetching its repository.
Location fetchRepository(Loader &Files, Node Address);

} // namespace tony::kustomize

#endif // TONY_LIB_BUILD_KUSTOMIZE_LOADER_H
