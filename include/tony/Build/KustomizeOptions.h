//===- KustomizeOptions.h - kustomize's own options -----------------------===//

#ifndef TONY_BUILD_KUSTOMIZEOPTIONS_H
#define TONY_BUILD_KUSTOMIZEOPTIONS_H

#include <string>

namespace tony {

struct KustomizeOptions {
  /// A kustomization may read files that lie outside its folder.
  bool LoadsAnywhere = false;
  bool EnablesHelm = false;
  std::string HelmCommand = "helm";
};

} // namespace tony

#endif // TONY_BUILD_KUSTOMIZEOPTIONS_H
