//===- Settings.h - Reading a mapping of settings -------------------------===//

#ifndef TONY_KUBERNETES_SETTINGS_H
#define TONY_KUBERNETES_SETTINGS_H

#include "tony/Kubernetes/Object.h"

#include <optional>

namespace tony::k8s {

/// Reads a boolean of YAML 1.1, which has `yes` and `off` too.
std::optional<bool> readBoolean(Node Value);

/// Returns \p Mapping with keys that every parser reads as strings.
Node withStringKeys(Arena &A, Node Mapping);

/// Whether some parser would read the key \p Key as no string.
bool isDoubtfulKey(Node Key);

/// A mapping that a user wrote. Each accessor takes null for absent, and fails
/// at a value of the wrong kind.
class Settings {
public:
  enum Strictness : uint8_t {
    /// In `!k8s`, any scalar serves as a string.
    Operator,
    /// In a kustomization none does, and keys match in any letter case.
    Kustomization,
    /// In a plugin's configuration any does, and unknown keys are ignored.
    Plugin,
  };

  /// \p Keys are those that \p Tree may have, with spaces between them. \p What
  /// names it in messages.
  Settings(Arena &A, Node Tree, Strictness Mode, StringRef What,
           StringRef Keys);

  /// Returns other settings that are read as these are.
  Settings nested(Node Other, StringRef What, StringRef Keys) const {
    return {A, Other, Mode, What, Keys};
  }
  Settings section(StringRef Key, StringRef Keys) const;

  Node get(StringRef Key) const;
  bool has(StringRef Key) const { return !get(Key).isAbsent(); }
  /// A string with its position, which is empty if the key is absent.
  Node string(StringRef Key) const { return asString(get(Key), Key); }
  StringRef text(StringRef Key) const { return string(Key).getString(); }
  bool flag(StringRef Key) const;
  int64_t number(StringRef Key) const;
  SmallVector<Node, 4> list(StringRef Key) const;
  SmallVector<Node, 4> strings(StringRef Key) const;
  /// A mapping of strings, which is empty if the key is absent.
  Node pairs(StringRef Key) const;
  /// The keys `group`, `version` and `kind`.
  TypeName type() const {
    return {text("group"), text("version"), text("kind")};
  }

  Arena &A;
  const Node Tree;
  const Strictness Mode;

private:
  Node asString(Node Value, StringRef Key) const;
};

} // namespace tony::k8s

#endif // TONY_KUBERNETES_SETTINGS_H
