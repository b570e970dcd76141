//===- Fields.h - Where each kind keeps what ------------------------------===//
//
// An edit is told where to work by a list of *field specs*. The built-in ones
// are tables, and a user's `configurations` add to them.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_KUBERNETES_FIELDS_H
#define TONY_KUBERNETES_FIELDS_H

#include "tony/Kubernetes/Settings.h"

#include "llvm/ADT/StringSet.h"

#include <vector>

namespace tony::k8s {

struct FieldSpec {
  /// A pattern for the objects that have the field.
  TypeName Type;
  /// Keys between slashes. A list on the way stands for each of its elements.
  std::string Path;
  /// Whether a field that is missing is made.
  bool Creates = false;
  SourceLoc Loc;
};
using FieldSpecs = std::vector<FieldSpec>;

/// A field that names an object of the type \c Target.
struct Reference {
  TypeName Target;
  FieldSpec Field;
};

enum class FieldUse : uint8_t {
  Prefix,
  Suffix,
  Namespace,
  /// The labels that every entry of `labels` sets.
  Labels,
  /// Those of the object and its templates.
  TemplateLabels,
  /// Those, and its selectors.
  CommonLabels,
  Annotations,
  Variables,
  Images,
  Replicas,
};

/// The built-in fields, and those that have been taught.
class Configuration {
public:
  /// Adds what \p Tree, the content of a file of `configurations`, says.
  void teach(Arena &A, Node Tree);
  void teach(const Configuration &Other);

  /// In kustomize's dialect, a taught spec takes the place of one for more
  /// types that has its path.
  FieldSpecs fields(FieldUse Use, Dialect Rules) const;
  /// Returns at least those that objects of \p Kinds hold.
  std::vector<Reference> references(Dialect Rules,
                                    const llvm::StringSet<> &Kinds) const;

  /// What teach() has been given.
  ArrayRef<Node> lessons() const { return Lessons; }

private:
  std::vector<Node> Lessons;
  std::vector<std::pair<FieldUse, FieldSpec>> Taught;
  std::vector<Reference> TaughtReferences;
};

/// Reads the list of field specs under \p Key.
FieldSpecs readFieldSpecs(const Settings &From, StringRef Key);

/// Adds each of \p More that \p Specs lacks.
void addFieldSpecs(FieldSpecs &Specs, const FieldSpecs &More);

/// Returns \p Object with \p Change applied to each field at the path of \p
/// Spec. Where one is missing and \p Creates is set, \p Change is given Absent.
Node changeFields(Machine &M, Node Object, const FieldSpec &Spec, bool Creates,
                  Dialect Rules, function_ref<Node(Node)> Change);

} // namespace tony::k8s

#endif // TONY_KUBERNETES_FIELDS_H
