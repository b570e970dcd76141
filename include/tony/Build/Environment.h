//===- Environment.h - The layers that a run puts on a build --------------===//

#ifndef TONY_BUILD_ENVIRONMENT_H
#define TONY_BUILD_ENVIRONMENT_H

#include "tony/Build/LinkedBuild.h"

namespace tony {

/// Lowest first, these are the build's `env:`, each profile, the values of the
/// command line, those of a variant, and $TONY_DIRBUILD_ENV.
class EnvironmentLayers {
public:
  /// Each of \p Settings is `path=value`.
  EnvironmentLayers(Build &B, ArrayRef<std::string> Profiles,
                    ArrayRef<std::string> Settings);

  /// The layers of a build that another uses, which sees nothing of the command
  /// line. \p Values are those of the entry's `env:`, or Absent.
  EnvironmentLayers(Machine &M, Build &B, ArrayRef<WrittenPath> Profiles,
                    Node Values);

  /// The layers up to those of the command line, which a .tbc file keeps.
  ArrayRef<Node> given() const { return Given; }

  /// Returns all the layers. A variant adds a \p Layer and \p Values of its
  /// own.
  SmallVector<Node> complete(Node Layer = Node::absent(),
                             Node Values = Node::absent());

  /// Warns, once, of each name that no lower layer declares and no code reads,
  /// in the build, the files of \p Linked or \p Documents. Without \p Linked,
  /// only the top-level names of the command line are checked.
  void warnOfUnusedNames(const LinkedBuild *Linked,
                         ArrayRef<Document> Documents);

private:
  void stack(Node Values);
  Node lowerValues(Node Values);
  Node readVariable();
  Node lay(Node Layer, Node Below, bool IsCommandLine = false);
  void lintLayer(Node Layer, Node Below, SmallVectorImpl<StringRef> &Path,
                 bool IsCommandLine);

  Build &B;
  Machine &M;
  bool IsInner = false;
  SmallVector<Node> Given;
  /// The layer of $TONY_DIRBUILD_ENV, once it has been read.
  std::optional<Node> Highest;
  /// The merged layers beneath the command line's.
  Node Declared;
  /// The layers of variants, whose code may read names too.
  std::vector<Node> VariantLayers;

  /// A name that a layer sets, and those beneath it lack.
  struct NewName {
    SmallVector<StringRef, 4> Path;
    SourceLoc Loc;
    /// The mapping beneath, which lacks it.
    Node Beneath;
    bool IsFromCommandLine;
  };
  std::vector<NewName> Undeclared;
};

} // namespace tony

#endif // TONY_BUILD_ENVIRONMENT_H
